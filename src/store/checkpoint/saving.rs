//! Writes a checkpoint: at the end of its log, or as a new log that holds nothing else.
//!
//! A new log is written from the interpreter's memory, beside the old one. So a state can always be
//! saved on a disk that holds two copies of it, as long as the log is rewritten before it has grown
//! into the room for the second.

use std::io::{self, BufWriter};
use std::ops::Range;

use super::format::{self, Record, Sink};
use super::trust::changed_by_another;
use super::{BUFFER, Log, OpenLog, State, write_mark};
use crate::sandbox::Delta;
use crate::workspace::{FileVersion, persist};

/// Superseded bytes that any log may carry before it is compacted.
const SLACK: u64 = 3 << 19;
/// More than a log takes beyond its pages and patches.
const OVERHEAD: u64 = 1 << 20;

/// An interpreter's memory, for as long as it is being stored.
#[derive(Clone, Copy)]
pub(crate) struct Memory<'a> {
    pub(crate) bytes: &'a [u8],
    /// Asked after the bytes have been read, since a mapped file can be cut at any moment.
    pub(crate) is_intact: &'a dyn Fn() -> bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Saved {
    Appended,
    /// The log is a new file, and must be opened again before more is added. An interpreter that
    /// was started from the old one keeps that alive, and should be dropped.
    Rewritten,
}

impl Memory<'_> {
    fn write(self, ranges: Vec<Range<usize>>, sink: Sink<'_>) -> io::Result<()> {
        ranges.into_iter().try_for_each(|range| sink(&self.bytes[range]))?;
        if (self.is_intact)() { Ok(()) } else { Err(changed_by_another()) }
    }
}

impl OpenLog<'_> {
    /// Stores a checkpoint: `state`, and the parts of `memory` that `delta` names. The disk has
    /// `free` bytes. After an error, the log must be opened again.
    pub(crate) fn save(
        &mut self,
        state: State,
        delta: Delta,
        memory: Memory<'_>,
        free: u64,
    ) -> io::Result<Saved> {
        if self.would_crowd_the_disk(&delta, memory.bytes.len() as u64, free) {
            return self.rewrite(state, &delta, memory);
        }
        let ranges = delta.ranges().collect();
        let record = Record { generation: self.log.started, checkpoint: Some((state, delta)) };
        let error = match self.write(&record, |sink| memory.write(ranges, sink)) {
            Ok(placed) => {
                self.add(record, &placed);
                return Ok(Saved::Appended);
            }
            Err(error) => error,
        };
        // A quota, or a limit on the size of a file, does not show in the free space.
        match record.checkpoint.filter(|(_, delta)| self.superseded_by(delta) > SLACK) {
            Some((state, delta)) => self.rewrite(state, &delta, memory).map_err(|_| error),
            None => Err(error),
        }
    }

    /// Records a checkpoint that differs from the last in `state` alone.
    pub(crate) fn settle(&mut self, state: State) -> io::Result<()> {
        let checkpoint = Some((state, self.no_change()));
        self.append(Record { generation: self.log.started, checkpoint })
    }

    fn no_change(&self) -> Delta {
        Delta { free: self.log.pages.free.clone(), ..Delta::default() }
    }

    pub(crate) fn live_bytes(&self) -> u64 {
        self.log.pages.live_bytes()
    }

    /// Whether so much has been superseded that a compaction would pay. That is sooner on a disk
    /// that is short, where the state could otherwise outgrow the room for one.
    pub(crate) fn is_bloated(&self, free: u64) -> bool {
        let live = self.live_bytes();
        let tolerated = if free < 2 * live { live / 8 } else { live / 2 };
        self.log.tip.end > live + SLACK.max(tolerated)
    }

    /// Replaces the log with one that holds only its last checkpoint, which `memory` must equal.
    /// Gives `None` if there is no room for that. After an error, the log must be opened again.
    pub(crate) fn compact(&mut self, memory: Memory<'_>, free: u64) -> io::Result<Option<Saved>> {
        let nothing = self.no_change();
        let state = self.log.state.clone().filter(|_| free >= self.rewritten_bytes(&nothing));
        state.map(|state| self.rewrite(state, &nothing, memory)).transpose()
    }

    /// Whether there is room for a new log now, and would be none after appending `delta`.
    fn would_crowd_the_disk(&self, delta: &Delta, memory_bytes: u64, free: u64) -> bool {
        let appended = delta.stored_bytes();
        // No rewrite is larger than the memory, and this is quicker to know than its size.
        if free > memory_bytes + appended + SLACK + 2 * OVERHEAD {
            return false;
        }
        let rewritten = self.rewritten_bytes(delta);
        (rewritten..rewritten + appended + SLACK).contains(&free)
            && self.superseded_by(delta) > SLACK
    }

    /// The bytes that a rewrite would save over appending `delta`.
    fn superseded_by(&self, delta: &Delta) -> u64 {
        (self.log.tip.end + delta.stored_bytes()).saturating_sub(self.rewritten_bytes(delta))
    }

    fn rewritten_bytes(&self, delta: &Delta) -> u64 {
        self.merged_with(delta).stored_bytes() + OVERHEAD
    }

    /// One delta that stands for the whole log and then `delta`.
    fn merged_with(&self, delta: &Delta) -> Delta {
        let mut pages = self.log.pages.clone();
        pages.apply(delta.clone(), 0);
        pages.compacted()
    }

    fn rewrite(&mut self, state: State, delta: &Delta, memory: Memory<'_>) -> io::Result<Saved> {
        // Much of the memory is mapped from the old log, whose damage would get a good checksum.
        if !self.verify() {
            return Err(changed_by_another());
        }
        let staging = self.store.staging_folder().map_err(io::Error::other)?;
        let (file, path) = tempfile::NamedTempFile::new_in(staging)?.into_parts();
        let mut out = BufWriter::with_capacity(BUFFER, &file);
        let header = format::write_header(&mut out, self.log.bundle)?;
        let merged = self.merged_with(delta);
        let ranges = merged.ranges().collect();
        let record = Record { generation: self.log.started, checkpoint: Some((state, merged)) };
        let placed = record.write(&mut out, header, |sink| memory.write(ranges, sink))?;
        drop(out);
        write_mark(&file, placed.tip.end)?;
        file.sync_data()?;
        if !self.is_undisturbed() {
            return Err(changed_by_another());
        }
        let version = FileVersion::of(&file)?;
        // Windows replaces no file that is open.
        self.file = file;
        persist(path, &self.path)?;
        *self.log = Log::empty(self.log.bundle, header, version);
        self.log.add(record, &placed);
        self.store.syncer.add(self.path.with_file_name(""));
        Ok(Saved::Rewritten)
    }
}
