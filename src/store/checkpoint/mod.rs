//! An interpreter on disk: an append-only log of what each cell changed.
//!
//! Committed bytes are never overwritten, since live interpreters map them. Compaction writes a
//! new log, whose first record is the whole state, and renames it over the old.

mod bundles;
mod checked;
mod compactions;
mod format;
mod replacement;
#[cfg(test)]
mod replacement_tests;
mod saving;
#[cfg(test)]
mod tests;
mod trust;

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use bundles::bundles_in_use;
pub(super) use compactions::Compactions;
use format::{BadHeader, EachPage, HEADER_BYTES, Header, MARK_OFFSET, Placed, Record, Sink, Tip};
pub(crate) use replacement::{LogOwner, Swapped};
pub(crate) use saving::{Memory, Saved};
use trust::{Trusted, changed_by_another};

use super::{SessionId, SessionLock, Store, StoreError};
use crate::bundle::BundleId;
use crate::sandbox::{Machine, Pages, Stored};
use crate::workspace::{FileVersion, OpenFiles, if_present, rename};

/// A log is alone in its language's folder, which shows that there should be one.
const LOG: &str = "log";
const INTERPRETERS: &str = "interpreters";
/// A log has many small records, and this lets them share a system call.
const BUFFER: usize = 256 << 10;

/// An interpreter between two cells, apart from the contents of its memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) machine: Machine,
    pub(crate) open_files: OpenFiles,
    /// False while it is still the bare image, whose random numbers are everyone's.
    pub(crate) seeded: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LogError {
    #[error("{0}")]
    Damaged(String),
    #[error("it has format {0}, from a newer cellkeep")]
    Newer(u32),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What has been read of a log. It holds no descriptor, and can be kept from cell to cell.
pub(crate) struct Log {
    pub(crate) bundle: BundleId,
    tip: Tip,
    /// How many cells have started, and how many had when the last checkpoint was taken.
    started: u64,
    settled: u64,
    state: Option<State>,
    pages: Pages,
    /// Which file it was read from.
    identity: (u64, u64),
    trusted: Trusted,
}

/// How a log that has been opened compares with what this process knew of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Found {
    Same,
    /// Nothing was known, or another server has carried it on.
    Different,
    /// A backup or a snapshot has taken its place.
    Earlier,
}

/// The part of a log that is waiting to be flushed.
pub(super) struct Unflushed {
    tip: Tip,
    trusted: Trusted,
}

/// A log in use, under its session's lock.
pub(crate) struct OpenLog<'a> {
    store: &'a Store,
    path: PathBuf,
    file: File,
    log: &'a mut Log,
}

impl Log {
    fn empty(bundle: BundleId, tip: Tip, file: FileVersion) -> Self {
        let (pages, identity, trusted) = (Pages::default(), file.identity, Trusted::default());
        trusted.set(Some(file));
        Self { bundle, tip, started: 0, settled: 0, state: None, pages, identity, trusted }
    }

    fn add(&mut self, record: Record, placed: &Placed) {
        (self.started, self.tip) = (record.generation, placed.tip);
        if let Some((state, delta)) = record.checkpoint {
            self.pages.apply(delta, placed.contents);
            (self.settled, self.state) = (record.generation, Some(state));
        }
    }

    /// Reads and checks every record, and cuts off a torn last one.
    fn read(file: &File, header: &Header) -> Result<Self, LogError> {
        let version = FileVersion::of(file)?;
        let mut log = Self::empty(header.bundle, header.tip, version);
        log.read_whole_records(file, header, version.length, None)?;
        if version.length > log.tip.end {
            log.trusted.writing(file, || file.set_len(log.tip.end))?;
            log.started = log.started.max(log.settled + 1);
        }
        Ok(log)
    }

    /// Reads and checks the records after those that are known, and writes nothing.
    fn read_whole_records(
        &mut self,
        mut file: &File,
        header: &Header,
        length: u64,
        mut each_page: Option<EachPage<'_>>,
    ) -> Result<(), LogError> {
        if length > self.tip.end {
            file.seek(SeekFrom::Start(self.tip.end))?;
            let mut input = BufReader::with_capacity(BUFFER, file);
            while let Some((record, placed)) =
                Record::read(&mut input, self.tip, length, &mut each_page)?
            {
                // Memory never shrinks, so pages of earlier records lie within it too.
                if record
                    .checkpoint
                    .as_ref()
                    .zip(self.state.as_ref())
                    .is_some_and(|((now, _), then)| now.machine.blocks < then.machine.blocks)
                {
                    break;
                }
                self.add(record, &placed);
            }
        }
        if self.tip.end < header.durable {
            let how = if length < header.durable { "is cut short" } else { "fails its checksum" };
            return Err(LogError::Damaged(format!(
                "its log {how} after byte {} of {}",
                self.tip.end, header.durable
            )));
        }
        Ok(())
    }
}

/// Whether `file` holds the record that ends at `tip`, and so all that came before it.
fn reaches(mut file: &File, tip: Tip, header: &Header) -> bool {
    let mut checksum = [0; 4];
    tip == header.tip
        || file
            .seek(SeekFrom::Start(tip.end - 4))
            .and_then(|_| file.read_exact(&mut checksum))
            .is_ok_and(|()| u32::from_le_bytes(checksum) == tip.checksum)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OpenTo {
    /// Every write goes to the end, so one that follows a cut shows in the file's length.
    Append,
    Mark,
    Read,
}

fn open(path: &Path, purpose: OpenTo) -> Result<(File, Header), LogError> {
    // Windows cannot cut back a file that was opened for appending.
    let appends = purpose == OpenTo::Append && cfg!(unix);
    let writes = purpose != OpenTo::Read;
    let mut file = if_present(File::options().read(true).write(writes).append(appends).open(path))?
        .ok_or(LogError::Damaged("its log is missing".into()))?;
    read_header(&mut file).map(|header| (file, header))
}

fn read_header(file: &mut impl Read) -> Result<Header, LogError> {
    let mut bytes = [0; HEADER_BYTES];
    let header = match file.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(BadHeader::Damaged),
        read => read.map(|()| format::read_header(&bytes))?,
    };
    header.map_err(|bad| match bad {
        BadHeader::Newer(format) => LogError::Newer(format),
        BadHeader::Damaged => LogError::Damaged("its log's header fails its checksum".into()),
    })
}

fn write_mark(mut file: &File, durable: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(MARK_OFFSET))?;
    file.write_all(&format::mark(durable))
}

impl Unflushed {
    /// Flushes the log and then records how much of it is safe, unless it has been replaced.
    pub(super) fn flush(&self, path: &Path) -> io::Result<()> {
        let Self { tip, trusted } = self;
        match open(path, OpenTo::Mark) {
            Ok((file, header)) if reaches(&file, *tip, &header) && header.durable < tip.end => {
                file.sync_data()?;
                trusted.writing(&file, || write_mark(&file, tip.end))
            }
            Err(LogError::Io(error)) => Err(error),
            _ => Ok(()),
        }
    }
}

impl Store {
    fn interpreter_folder(&self, session: &SessionId, language: &str) -> PathBuf {
        self.contents(session).join(INTERPRETERS).join(language)
    }

    /// Whether `language` has ever run in the session.
    pub(crate) fn has_log(&self, session: &SessionLock, language: &str) -> io::Result<bool> {
        self.interpreter_folder(&session.id, language).try_exists()
    }

    pub(crate) fn create_log(
        &self,
        session: &SessionLock,
        language: &str,
        bundle: BundleId,
    ) -> Result<(), StoreError> {
        let (built, folder) = (self.scratch()?, self.interpreter_folder(&session.id, language));
        format::write_header(&mut File::create(built.path().join(LOG))?, bundle)?;
        fs::create_dir_all(self.contents(&session.id).join(INTERPRETERS))?;
        rename(built.path(), &folder)?;
        folder.ancestors().take(2).for_each(|folder| self.sync_soon(folder));
        Ok(())
    }

    /// The bundle that `language` began on in the session, if it has run there and its log says.
    pub(crate) fn bundle_of(&self, session: &SessionLock, language: &str) -> Option<BundleId> {
        let path = self.interpreter_folder(&session.id, language).join(LOG);
        open(&path, OpenTo::Mark).ok().map(|(_, header)| header.bundle)
    }

    /// Opens a log, and brings `known` up to date with it.
    pub(crate) fn open_log<'a>(
        &'a self,
        session: &SessionLock,
        language: &str,
        known: &'a mut Option<Log>,
    ) -> Result<(OpenLog<'a>, Found), LogError> {
        let path = self.interpreter_folder(&session.id, language).join(LOG);
        let (file, header) = open(&path, OpenTo::Append)?;
        let (log, found) = match known.take() {
            Some(log) if log.trusted.covers(&file) => (log, Found::Same),
            before => {
                let log = Log::read(&file, &header)?;
                let found = match before {
                    Some(old) if (old.tip, old.identity) == (log.tip, log.identity) => Found::Same,
                    Some(old) if old.started > log.started => Found::Earlier,
                    _ => Found::Different,
                };
                (log, found)
            }
        };
        Ok((OpenLog { store: self, path, file, log: known.insert(log) }, found))
    }

    /// Moves a damaged log out of the way, and gives where it now is.
    pub(crate) fn set_log_aside(
        &self,
        session: &SessionLock,
        language: &str,
    ) -> io::Result<PathBuf> {
        let shelf = self.session_folder(&session.id).join("damaged");
        let aside = shelf.join(format!("{language}-{}", super::random_hex::<4>()?));
        fs::create_dir_all(shelf)?;
        rename(self.interpreter_folder(&session.id, language), &aside)?;
        Ok(aside)
    }
}

impl OpenLog<'_> {
    pub(crate) fn bundle(&self) -> BundleId {
        self.log.bundle
    }

    /// The last checkpoint, if there has been one.
    pub(crate) fn state(&self) -> Option<&State> {
        self.log.state.as_ref()
    }

    pub(crate) fn stored(&self) -> Option<Stored<'_>> {
        self.state().map(|state| Stored {
            machine: &state.machine,
            pages: &self.log.pages,
            file: &self.file,
        })
    }

    pub(crate) fn pages(&self) -> (&Pages, &File) {
        (&self.log.pages, &self.file)
    }

    /// Cells that have ever started.
    pub(crate) fn started_cells(&self) -> u64 {
        self.log.started
    }

    /// Cells that have started since the last checkpoint.
    pub(crate) fn unsettled_cells(&self) -> u64 {
        self.log.started.saturating_sub(self.log.settled)
    }

    pub(crate) fn start_cell(&mut self) -> io::Result<()> {
        self.append(Record { generation: self.log.started + 1, checkpoint: None })
    }

    /// Appends a record that has no contents.
    fn append(&mut self, record: Record) -> io::Result<()> {
        self.write(&record, |_| Ok(())).map(|placed| self.add(record, &placed))
    }

    /// Writes a record after the last. [`Self::add`] must follow.
    fn write(
        &self,
        record: &Record,
        contents: impl FnOnce(Sink<'_>) -> io::Result<()>,
    ) -> io::Result<Placed> {
        if !self.is_unchanged() {
            return Err(changed_by_another());
        }
        let (mut file, tip) = (&self.file, self.log.tip);
        file.seek(SeekFrom::Start(tip.end))?;
        let (written, length) = self.log.trusted.writing(file, || {
            let written =
                record.write(&mut BufWriter::with_capacity(BUFFER / 4, file), tip, contents);
            // On a full disk, give back what the partial record took.
            if written.is_err() && file.seek(SeekFrom::End(0)).is_ok_and(|end| end > tip.end) {
                let _ = file.set_len(tip.end);
            }
            (written, file.seek(SeekFrom::End(0)))
        });
        if length? != written.as_ref().map_or(tip.end, |placed| placed.tip.end) {
            self.log.trusted.set(None);
            return written.and(Err(changed_by_another()));
        }
        written
    }

    fn add(&mut self, record: Record, placed: &Placed) {
        self.log.add(record, placed);
        let unflushed = Unflushed { tip: placed.tip, trusted: self.log.trusted.clone() };
        self.store.syncer.add_log(self.path.clone(), unflushed);
    }
}
