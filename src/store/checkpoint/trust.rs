//! Whether a log is still what this process has read and written.
//!
//! Checksums are read once, and a live interpreter then maps the file. So any write that was not
//! ours, whether by another server or by a person's `cp`, has them all read again.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Seek, SeekFrom};
use std::sync::Arc;

use parking_lot::Mutex;

use super::format::Record;
use super::{BUFFER, OpenLog, read_header};
use crate::workspace::FileVersion;

/// A log's file as this process left it, unless someone else has written to it since. The thread
/// that flushes the log shares this, since it writes too.
#[derive(Clone, Default)]
pub(super) struct Trusted(Arc<Mutex<Option<FileVersion>>>);

impl Trusted {
    pub(super) fn set(&self, version: Option<FileVersion>) {
        *self.0.lock() = version;
    }

    /// Whether `file` is the trusted one, unchanged.
    pub(super) fn covers(&self, file: &File) -> bool {
        let trusted = self.0.lock();
        trusted.is_some() && *trusted == FileVersion::of(file).ok()
    }

    /// Runs `write`, a change of our own to `file`, which stays trusted if it was.
    pub(super) fn writing<T>(&self, file: &File, write: impl FnOnce() -> T) -> T {
        let mut trusted = self.0.lock();
        let was_trusted = trusted.is_some() && *trusted == FileVersion::of(file).ok();
        let result = write();
        *trusted = FileVersion::of(file).ok().filter(|_| was_trusted);
        result
    }
}

pub(super) fn changed_by_another() -> io::Error {
    io::Error::other("another program has changed the checkpoint or the runtime under it")
}

impl OpenLog<'_> {
    /// Whether the log still has its name, and holds just what it did when it was opened and what
    /// has been appended since.
    pub(crate) fn is_undisturbed(&self) -> bool {
        let has_its_name = match FileVersion::at(&self.path) {
            Ok(named) => named.identity == self.log.identity,
            Err(error) => error.kind() != ErrorKind::NotFound,
        };
        has_its_name && self.is_unchanged()
    }

    pub(super) fn is_unchanged(&self) -> bool {
        self.log.trusted.covers(&self.file) || self.verify()
    }

    /// Reads the whole file, and gives whether it is as it should be.
    pub(super) fn verify(&self) -> bool {
        let version = FileVersion::of(&self.file).ok();
        let verified = version.filter(|version| {
            version.length == self.log.tip.end && self.checksums_hold().unwrap_or(false)
        });
        self.log.trusted.set(verified);
        verified.is_some()
    }

    fn checksums_hold(&self) -> io::Result<bool> {
        let mut input = BufReader::with_capacity(BUFFER, &self.file);
        input.seek(SeekFrom::Start(0))?;
        let mut tip = read_header(&mut input).map_err(io::Error::other)?.tip;
        while let Some((_, placed)) = Record::read(&mut input, tip, self.log.tip.end, &mut None)? {
            tip = placed.tip;
        }
        Ok(tip == self.log.tip)
    }
}
