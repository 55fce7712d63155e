//! Reads a log without its session's lock, and believes no byte that a checksum does not cover.
//!
//! A record has one checksum, and a compaction needs only parts of it, some time after that was
//! checked. So each page gets a checksum of its own as its record is read. Damage at any later
//! moment is then found, and is never copied under a good checksum.

use std::fs::File;
use std::io;

use super::format::Header;
use super::{Log, LogError, reaches};
use crate::sandbox::{PAGE, read_at};
use crate::workspace::FileVersion;

pub(super) struct CheckedLog {
    pub(super) log: Log,
    /// The offset and the checksum of each page of contents, in order.
    checksums: Vec<(u64, u32)>,
    /// The file's length when it was last read. A record may have been only partly written then.
    pub(super) length: u64,
}

impl CheckedLog {
    pub(super) fn new(header: &Header, file: FileVersion) -> Self {
        Self { log: Log::empty(header.bundle, header.tip, file), checksums: Vec::new(), length: 0 }
    }

    /// Reads the whole records that have been added since the last call. An error from `go_on`,
    /// which is called often, ends that.
    pub(super) fn read_on(
        &mut self,
        file: &File,
        header: &Header,
        go_on: &dyn Fn() -> io::Result<()>,
    ) -> Result<(), LogError> {
        if !reaches(file, self.log.tip, header) {
            return Err(LogError::Damaged("its log has been replaced".into()));
        }
        self.length = FileVersion::of(file)?.length;
        let mut note = |offset, page: &[u8]| {
            self.checksums.push((offset, crc32fast::hash(page)));
            go_on()
        };
        self.log.read_whole_records(file, header, self.length, Some(&mut note))?;
        let whole = self.checksums.partition_point(|(offset, _)| *offset < self.log.tip.end);
        self.checksums.truncate(whole);
        Ok(())
    }

    /// Reads pages of contents that lie end to end from `offset`.
    pub(super) fn read_pages(&self, file: &File, into: &mut [u8], offset: u64) -> io::Result<()> {
        read_at(file, into, offset)?;
        let first = self.checksums.partition_point(|(noted, _)| *noted < offset);
        let found = (offset..).step_by(PAGE).zip(into.chunks(PAGE).map(crc32fast::hash));
        if found.eq(self.checksums[first..].iter().copied().take(into.len() / PAGE)) {
            return Ok(());
        }
        Err(io::Error::new(io::ErrorKind::InvalidData, "its log has changed since it was checked"))
    }
}
