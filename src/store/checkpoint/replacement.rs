//! Builds the log that will take the place of one that is still in use.
//!
//! The first round copies the old log's last checkpoint, and each later round appends what cells
//! have changed since. Rounds need no lock, and end with a flush. The swap, under the session's
//! lock, appends the little that is still missing and renames. No file stays open between rounds.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::{NamedTempFile, TempPath};

use super::checked::CheckedLog;
use super::format::{self, Record, Sink, Tip};
use super::saving::is_bloated;
use super::trust::changed_by_another;
use super::{BUFFER, Log, LogError, OpenTo, open, write_mark};
use crate::bundle::BundleId;
use crate::sandbox::{Delta, Pages, StoredMemory};
use crate::store::Store;
use crate::workspace::{FileVersion, persist};

/// The kernel that a log belongs to.
pub(crate) trait LogOwner: Send + Sync {
    /// The image that the log's checkpoints differ from.
    fn image(&self) -> &[u8];
    /// Asked after the image has been read, since a mapped file can be cut at any moment.
    fn is_image_intact(&self) -> bool;
    /// Called under the session's lock, when the log has been replaced between two cells.
    fn adopt(&self, swapped: Swapped);
}

/// The log to be replaced.
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) bundle: BundleId,
    pub(super) owner: Arc<dyn LogOwner>,
    /// Where the new log is built.
    pub(super) staging: PathBuf,
    pub(super) is_abandoned: AtomicBool,
}

/// A log that has just taken another's place. Whatever maps the old one should be dropped first.
pub(crate) struct Swapped {
    old_tip: Tip,
    pub(super) log: Log,
    /// Whether the last cells superseded or freed so much that another compaction is due.
    pub(super) is_bloated: bool,
    /// Keeps the rename from deleting the old log, which takes long if that is large.
    old_file: Option<File>,
}

impl Swapped {
    /// Puts the new log in the place of `known`, if that was the whole of the old one. Gives
    /// whether it was, and so whether an interpreter that matched `known` matches the new log.
    pub(crate) fn update(&mut self, known: &mut Option<Log>) -> bool {
        let known = known.as_mut().filter(|known| known.tip == self.old_tip);
        known.map(|known| std::mem::swap(known, &mut self.log)).is_some()
    }
}

impl Drop for Swapped {
    fn drop(&mut self) {
        let Some(file) = self.old_file.take() else { return };
        // If there can be no thread, the file is closed here.
        let _ = std::thread::Builder::new().name("delete".into()).spawn(move || drop(file));
    }
}

#[derive(Default)]
pub(super) struct Replacement {
    /// Both are absent before the first round.
    old: Option<CheckedLog>,
    new: Option<NewLog>,
}

struct NewLog {
    path: TempPath,
    log: Log,
    /// The old log as it was when it was last copied.
    copied: Pages,
    copied_tip: Tip,
}

/// The error of a compaction that is not wanted any more.
pub(super) fn given_up() -> io::Error {
    ErrorKind::Interrupted.into()
}

impl Source {
    /// The source for another compaction of the same log.
    pub(super) fn again(&self) -> Self {
        let (path, owner, staging) = (self.path.clone(), self.owner.clone(), self.staging.clone());
        Self { path, bundle: self.bundle, owner, staging, is_abandoned: false.into() }
    }

    pub(super) fn go_on(&self) -> io::Result<()> {
        if self.is_abandoned.load(Ordering::Relaxed) { Err(given_up()) } else { Ok(()) }
    }
}

impl Replacement {
    pub(super) fn has_copy(&self) -> bool {
        self.new.is_some()
    }

    /// Copies and flushes all that the old log now holds, after the files that its cells wrote.
    pub(super) fn copy_round(&mut self, store: &Store, source: &Source) -> Result<(), LogError> {
        let (old_file, header) = open(&source.path, OpenTo::Read)?;
        if header.bundle != source.bundle {
            return Err(given_up().into());
        }
        let version = FileVersion::of(&old_file)?;
        let old = self.old.get_or_insert_with(|| CheckedLog::new(&header, version));
        old.read_on(&old_file, &header, &|| source.go_on())?;
        if self.new.as_ref().is_some_and(|new| new.copied_tip == old.log.tip) {
            return Ok(());
        }
        let missing = self.new.take().map(|new| (new.missing(&old.log), new));
        let (delta, mut new) = match missing.filter(|(delta, new)| !new.would_be_bloated(delta)) {
            Some(carried_on) => carried_on,
            None => (old.log.pages.compacted(), NewLog::create(source)?),
        };
        let file = new.open()?;
        new.append(&file, delta, source, old, &old_file)?;
        // Windows moves no folder in which a file is open, and the flush may be long.
        drop(old_file);
        store.syncer.flush_files();
        source.go_on()?;
        new.log.trusted.writing(&file, || write_mark(&file, new.log.tip.end))?;
        file.sync_data()?;
        self.new = Some(new);
        Ok(())
    }

    /// Replaces the old log, whose session must be locked. Gives `None` if another round must come
    /// first: if more than `most_bytes` would have to be copied, or anything flushed.
    pub(super) fn swap(
        &mut self,
        source: &Source,
        most_bytes: u64,
    ) -> Result<Option<Swapped>, LogError> {
        let (Some(old), Some(new)) = (&mut self.old, &self.new) else { return Ok(None) };
        let (old_file, header) = open(&source.path, OpenTo::Read)?;
        let length = FileVersion::of(&old_file)?.length;
        let is_far_behind = length.saturating_sub(old.log.tip.end) > most_bytes;
        // What is safe from a loss of power in the old log must be safe in the new.
        if header.durable > new.copied_tip.end || is_far_behind && length != old.length {
            return Ok(None);
        }
        // If it is far behind though the log has not grown, the last round met a bad record.
        if !is_far_behind {
            old.read_on(&old_file, &header, &|| source.go_on())?;
        }
        if old.log.tip.end != length {
            return Err(LogError::Damaged("its log ends in a bad record".into()));
        }
        // Some server may hold variables that it could not save, and a new log would cost it them.
        if old.log.started != old.log.settled {
            return Err(given_up().into());
        }
        let delta = new.missing(&old.log);
        let Some(mut new) = self.new.take_if(|_| delta.stored_bytes() <= most_bytes) else {
            return Ok(None);
        };
        let file = new.open()?;
        let has_more = new.copied_tip != old.log.tip;
        let is_bloated = has_more && new.would_be_bloated(&delta);
        if has_more {
            new.append(&file, delta, source, old, &old_file)?;
        }
        // Windows replaces no file that is open.
        drop(file);
        let old_file = cfg!(unix).then_some(old_file);
        persist(new.path, &source.path)?;
        Ok(Some(Swapped { old_tip: old.log.tip, log: new.log, is_bloated, old_file }))
    }
}

impl NewLog {
    fn create(source: &Source) -> io::Result<Self> {
        let (mut file, path) = NamedTempFile::new_in(&source.staging)?.into_parts();
        let tip = format::write_header(&mut file, source.bundle)?;
        let log = Log::empty(source.bundle, tip, FileVersion::of(&file)?);
        Ok(Self { path, log, copied: Pages::default(), copied_tip: tip })
    }

    /// A backup that has taken the state folder's place may have an earlier copy of the file.
    fn open(&self) -> io::Result<File> {
        let file = File::options().read(true).write(true).open(&self.path)?;
        if self.log.trusted.covers(&file) { Ok(file) } else { Err(changed_by_another()) }
    }

    fn missing(&self, old: &Log) -> Delta {
        old.pages.missing_from(&self.log.pages, &self.copied)
    }

    fn would_be_bloated(&self, delta: &Delta) -> bool {
        let mut pages = self.log.pages.clone();
        pages.apply(delta.clone(), 0);
        is_bloated(self.log.tip.end + delta.stored_bytes(), pages.live_bytes(), u64::MAX)
    }

    /// Appends the old log's last checkpoint, of which `delta` is the part that this log lacks.
    fn append(
        &mut self,
        mut file: &File,
        mut delta: Delta,
        source: &Source,
        old: &CheckedLog,
        old_file: &File,
    ) -> io::Result<()> {
        let state = old.log.state.clone().ok_or_else(given_up)?;
        let read_log = |into: &mut [u8], offset| {
            source.go_on().and_then(|()| old.read_pages(old_file, into, offset))
        };
        let memory = StoredMemory {
            pages: &old.log.pages,
            image: source.owner.image(),
            read_log: &read_log,
        };
        if self.log.state.is_some() {
            memory.prefer_patches(&mut delta, &self.log.pages, file)?;
        }
        let contents = |sink: Sink<'_>| memory.read_contents(&delta, sink);
        let checkpoint = Some((state, delta.clone()));
        let mut records = vec![Record { generation: old.log.settled, checkpoint }];
        if old.log.started > old.log.settled {
            records.push(Record { generation: old.log.started, checkpoint: None });
        }
        file.seek(SeekFrom::Start(self.log.tip.end))?;
        self.log.trusted.clone().writing(file, || {
            let mut out = BufWriter::with_capacity(4 * BUFFER, file);
            for record in records {
                let placed = match record.checkpoint {
                    Some(_) => record.write(&mut out, self.log.tip, contents)?,
                    None => record.write(&mut out, self.log.tip, |_| Ok(()))?,
                };
                self.log.add(record, &placed);
            }
            out.flush()
        })?;
        (self.copied, self.copied_tip) = (old.log.pages.clone(), old.log.tip);
        if source.owner.is_image_intact() { Ok(()) } else { Err(changed_by_another()) }
    }
}
