//! Tells whether a mapped file has been cut short, even if it has been written again since.
//!
//! Cutting a file drops the pages that are mapped from the lost part, and with them the private
//! copies that a guest has changed. `cp` does that to a file that it overwrites, and may leave the
//! same bytes and times. So one more private page is kept, at the end of the mapped part, and marked.

use std::fs::File;
use std::io;

use memmap2::{MmapMut, MmapOptions};

use super::bus_errors::Guarded;

/// Pages are at most this large on any system, and files are mapped in multiples of it.
const LARGEST_PAGE: u64 = 65536;

pub(super) struct Tripwire {
    // Before `page`, so that it is dropped first.
    guarded: Guarded,
    page: MmapMut,
    mark: u64,
    /// The file is watched up to here.
    pub(super) end: u64,
}

impl Tripwire {
    /// Watches the first `end` bytes of `file`, of which there must be at least eight.
    pub(super) fn new(file: &File, end: u64) -> io::Result<Self> {
        let mark = getrandom::u64().map_err(io::Error::other)? | 1;
        let start = (end - 8) / LARGEST_PAGE * LARGEST_PAGE;
        let length = usize::try_from(end - start).map_err(io::Error::other)?;
        // SAFETY: the mapping is private, and only its mark is read, whatever happens to the file.
        let mut page = unsafe { MmapOptions::new().offset(start).len(length).map_copy(file)? };
        // SAFETY: it is a mapping of our own, and the fields' order makes it the last to go.
        let guarded = unsafe { Guarded::new(&page) };
        page[length - 8..].copy_from_slice(&mark.to_ne_bytes());
        Ok(Self { guarded, page, mark, end })
    }

    pub(super) fn is_tripped(&self) -> bool {
        // SAFETY: it is a reference. The read is volatile because the kernel changes these bytes.
        let found =
            self.page.last_chunk::<8>().map(|mark| unsafe { std::ptr::read_volatile(mark) });
        found != Some(self.mark.to_ne_bytes()) || self.guarded.has_faulted()
    }
}
