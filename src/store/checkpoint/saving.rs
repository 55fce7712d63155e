//! Writes a checkpoint: at the end of its log, or as a new log that holds nothing else.
//!
//! Such a new log is written from the interpreter's memory, beside the old one. So a state can always be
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
    Appended {
        bytes: u64,
    },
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

/// Whether so much of a log of `length` bytes has been superseded or freed that a compaction would
/// pay. That is sooner on a disk that is short, where the state could outgrow the room for one.
pub(super) fn is_bloated(length: u64, live: u64, free: u64) -> bool {
    let tolerated = if free < 2 * live { live / 8 } else { live / 2 };
    length > live + SLACK.max(tolerated)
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
        // A checkpoint has more right to the disk than a compaction has.
        let is_crowded = self.would_crowd_the_disk(&delta, memory.bytes.len() as u64, free);
        if let Some(compaction) = self.store.compactions.of(&self.path)
            && (is_crowded || self.is_short_of_room(delta.stored_bytes(), free))
        {
            compaction.abandon(self.store);
            return self.save(state, delta, memory, fs4::available_space(self.store.root())?);
        }
        if is_crowded {
            return self.rewrite(state, &delta, memory);
        }
        let ranges = delta.ranges().collect();
        let record = Record { generation: self.log.started, checkpoint: Some((state, delta)) };
        let error = match self.write(&record, |sink| memory.write(ranges, sink)) {
            Ok(placed) => {
                let bytes = placed.tip.end - self.log.tip.end;
                self.add(record, &placed);
                return Ok(Saved::Appended { bytes });
            }
            Err(error) => error,
        };
        // A quota, or a limit on the size of a file, does not show in the free space.
        match record.checkpoint {
            Some((state, delta)) if self.store.abandon_all_compactions() => {
                self.save(state, delta, memory, free)
            }
            Some((state, delta)) if self.superseded_by(&delta) > SLACK => {
                self.rewrite(state, &delta, memory).map_err(|_| error)
            }
            _ => Err(error),
        }
    }

    /// Records a checkpoint that differs from the last in `state` alone.
    pub(crate) fn settle(&mut self, state: State) -> io::Result<()> {
        let free = self.log.pages.free.clone();
        let checkpoint = Some((state, Delta { free, ..Delta::default() }));
        self.append(Record { generation: self.log.started, checkpoint })
    }

    pub(crate) fn live_bytes(&self) -> u64 {
        self.log.pages.live_bytes()
    }

    /// Whether a compaction would pay, if the log holds `live` bytes and the disk has `free`.
    pub(crate) fn is_bloated(&self, live: u64, free: u64) -> bool {
        is_bloated(self.log.tip.end, live, free)
    }

    /// The room that a compaction needs.
    pub(super) fn compacted_bytes(&self) -> u64 {
        self.log.pages.compacted().stored_bytes() + OVERHEAD
    }

    /// Whether `free` bytes may not hold both a compaction and the checkpoints that come meanwhile,
    /// the first of which has `appended` bytes.
    pub(super) fn is_short_of_room(&self, appended: u64, free: u64) -> bool {
        free < 3 * (self.live_bytes() + appended + SLACK + OVERHEAD)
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
        self.store.syncer.flush_files();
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
