//! A session's history: a file of lines, each with a checksum of its own.
//!
//! ```text
//! checksum, in 8 hex digits | space | cell number | space | "event" or "output" | space | JSON
//! ```
//!
//! Lines are only appended, and a shorter file takes its place by a rename. So a reader needs no
//! lock, and a torn or damaged line loses only itself.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{SessionId, SessionLock, Store, StoreError};
use crate::workspace::{if_present, persist};

const CHECKSUM_DIGITS: usize = 8;
/// Holds the line that ends a cell, so that the next cell's number is found without a scan.
const TAIL_BYTES: u64 = 256;
const BUFFER: usize = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineKind {
    Event,
    /// These are the first to go when the history is too large.
    Output,
}

impl LineKind {
    fn word(self) -> &'static str {
        match self {
            Self::Event => "event",
            Self::Output => "output",
        }
    }
}

/// A line whose checksum is right.
pub(crate) struct HistoryLine<'a> {
    pub(crate) number: u64,
    pub(crate) kind: LineKind,
    json: &'a str,
}

impl<'a> HistoryLine<'a> {
    fn read(line: &'a [u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?;
        let (checksum, rest) = line.strip_suffix('\n').unwrap_or(line).split_once(' ')?;
        if u32::from_str_radix(checksum, 16).ok()? != crc32fast::hash(rest.as_bytes()) {
            return None;
        }
        let (number, rest) = rest.split_once(' ')?;
        let (word, json) = rest.split_once(' ')?;
        let kind =
            [LineKind::Event, LineKind::Output].into_iter().find(|kind| kind.word() == word)?;
        Some(Self { number: number.parse().ok()?, kind, json })
    }

    /// Gives `None` for what only a later release understands.
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.json).ok()
    }
}

/// Where a line begins, for as long as its [`HistoryReader`] is open.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LineOffset(u64);

/// A history that is open for reading. A session that has none reads as empty.
pub(crate) struct HistoryReader(Option<File>);

impl HistoryReader {
    pub(crate) fn for_each(
        &self,
        mut visit: impl FnMut(HistoryLine<'_>, LineOffset),
    ) -> io::Result<()> {
        let Some(file) = &self.0 else { return Ok(()) };
        let mut offset = 0;
        for_each_line(file, |bytes| {
            if let Some(line) = HistoryLine::read(bytes) {
                visit(line, LineOffset(offset));
            }
            offset += bytes.len() as u64;
            Ok(())
        })
    }

    pub(crate) fn parse_at<T: DeserializeOwned>(&self, at: LineOffset) -> io::Result<Option<T>> {
        let Some(mut file) = self.0.as_ref() else { return Ok(None) };
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(at.0))?;
        BufReader::new(file).read_until(b'\n', &mut bytes)?;
        Ok(HistoryLine::read(&bytes).and_then(|line| line.parse()))
    }
}

fn for_each_line(
    mut file: &File,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    file.rewind()?;
    let (mut input, mut line) = (BufReader::with_capacity(BUFFER, file), Vec::new());
    while input.read_until(b'\n', &mut line)? > 0 {
        visit(&line)?;
        line.clear();
    }
    Ok(())
}

/// A history that is open for appending, under its session's lock.
pub(crate) struct HistoryWriter<'a> {
    store: &'a Store,
    path: PathBuf,
    file: File,
    length: u64,
    /// Whether the last line may lack its end, so that the next must not run on from it.
    is_torn: bool,
    /// The number of the last cell when the file was opened, or 0.
    pub(crate) last_number: u64,
}

impl HistoryWriter<'_> {
    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    pub(crate) fn append(
        &mut self,
        number: u64,
        kind: LineKind,
        value: &impl Serialize,
    ) -> io::Result<()> {
        let mut line = Vec::with_capacity(256);
        line.extend(self.is_torn.then_some(b'\n'));
        let start = line.len();
        write!(line, "{:CHECKSUM_DIGITS$} {number} {} ", "", kind.word())?;
        serde_json::to_writer(&mut line, value)?;
        let checksum = crc32fast::hash(&line[start + CHECKSUM_DIGITS + 1..]);
        write!(&mut line[start..], "{checksum:0CHECKSUM_DIGITS$x}")?;
        line.push(b'\n');
        let written = self.file.write_all(&line);
        self.is_torn = written.is_err();
        match written {
            Ok(()) => self.length += line.len() as u64,
            // On a full disk, give back what the partial line took.
            Err(_) => drop(self.file.set_len(self.length)),
        }
        written
    }

    /// Has the new lines flushed soon. A history over `limit` bytes is cut to three quarters of
    /// that, so that it is seldom rewritten.
    pub(crate) fn close(self, limit: u64) -> Result<(), StoreError> {
        let Self { store, path, file, length, .. } = self;
        store.syncer.add(path.clone());
        let wanted = limit / 4 * 3;
        if length <= limit || fs4::available_space(&store.root)? < wanted {
            return Ok(());
        }
        let shorter = tempfile::NamedTempFile::new_in(store.staging_folder()?)?;
        copy_without_oldest(&file, shorter.as_file(), length - wanted)?;
        shorter.as_file().sync_data()?;
        drop(file);
        persist(shorter.into_temp_path(), &path)?;
        store.sync_soon(&path);
        Ok(())
    }
}

/// Leaves out `excess` bytes: damaged lines, then the oldest outputs, then the oldest events.
fn copy_without_oldest(from: &File, to: &File, excess: u64) -> io::Result<()> {
    let (mut damaged, mut outputs) = (0, 0);
    for_each_line(from, |bytes| {
        match HistoryLine::read(bytes).map(|line| line.kind) {
            None => damaged += bytes.len() as u64,
            Some(LineKind::Output) => outputs += bytes.len() as u64,
            Some(LineKind::Event) => {}
        }
        Ok(())
    })?;
    let mut outputs_to_drop = excess.saturating_sub(damaged);
    let mut events_to_drop = outputs_to_drop.saturating_sub(outputs);
    let mut out = BufWriter::with_capacity(BUFFER, to);
    for_each_line(from, |bytes| {
        let to_drop = match HistoryLine::read(bytes).map(|line| line.kind) {
            None => return Ok(()),
            Some(LineKind::Output) => &mut outputs_to_drop,
            Some(LineKind::Event) => &mut events_to_drop,
        };
        if *to_drop == 0 {
            return out.write_all(bytes);
        }
        *to_drop = to_drop.saturating_sub(bytes.len() as u64);
        Ok(())
    })?;
    out.flush()
}

impl Store {
    /// Among the contents, so that forks, snapshots and restores carry it, also in older releases.
    fn history_file(&self, session: &SessionId) -> PathBuf {
        self.contents(session).join("history")
    }

    pub(crate) fn read_history(&self, session: &SessionId) -> io::Result<HistoryReader> {
        if_present(File::open(self.history_file(session))).map(HistoryReader)
    }

    pub(crate) fn write_history(&self, session: &SessionLock) -> io::Result<HistoryWriter<'_>> {
        let path = self.history_file(&session.id);
        let mut file = File::options().read(true).append(true).create(true).open(&path)?;
        let length = file.seek(SeekFrom::End(0))?;
        if length == 0 {
            self.sync_soon(&path);
        }
        let mut tail = vec![0; usize::try_from(length.min(TAIL_BYTES)).unwrap_or_default()];
        file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
        file.read_exact(&mut tail)?;
        let last_line = tail.split_inclusive(|byte| *byte == b'\n').next_back();
        let mut last_number = last_line.and_then(HistoryLine::read).map_or(0, |line| line.number);
        if last_number == 0 && length > 0 {
            for_each_line(&file, |bytes| {
                last_number = HistoryLine::read(bytes).map_or(last_number, |line| line.number);
                Ok(())
            })?;
        }
        let is_torn = tail.last().is_some_and(|byte| *byte != b'\n');
        Ok(HistoryWriter { store: self, path, file, length, is_torn, last_number })
    }

    pub(crate) fn delete_history(&self, session: &SessionLock) -> io::Result<()> {
        if_present(fs::remove_file(self.history_file(&session.id))).map(drop)
    }
}
