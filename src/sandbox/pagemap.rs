//! Asks Linux which pages of a memory have been written since they were mapped.

use std::fs::File;
use std::io;

use super::pages::{BLOCK, PAGE, PAGES_PER_BLOCK, PageSet, read_at};

const ENTRY: usize = size_of::<u64>();
const PRESENT: u64 = 1 << 63;
const SWAPPED: u64 = 1 << 62;
const FILE_BACKED: u64 = 1 << 61;
/// Blocks asked about in one read.
const BATCH: usize = 512;

pub(super) struct Pagemap(File);

impl Pagemap {
    /// Gives `None` unless the kernel's answers prove right on a trial mapping. Some sandboxes and
    /// emulators have the file but fill it with zeros, which would lose every change.
    pub(super) fn open() -> Option<Self> {
        let pagemap = Self(File::open("/proc/self/pagemap").ok()?);
        let file = File::open("/proc/self/exe").ok()?;
        // SAFETY: a running program's file cannot be written, and the mapping is private.
        let mut trial = unsafe { memmap2::MmapOptions::new().len(BLOCK).map_copy(&file) }.ok()?;
        std::hint::black_box(trial[PAGE]);
        trial[2 * PAGE] ^= 1;
        (pagemap.private_pages(std::hint::black_box(&trial)).ok()? == [(0, 1 << 2)])
            .then_some(pagemap)
    }

    /// Each block of `memory` that has private pages, and which they are.
    pub(super) fn private_pages(&self, memory: &[u8]) -> io::Result<Vec<(u32, PageSet)>> {
        let mut found = Vec::new();
        let mut buffer = vec![0; BATCH * PAGES_PER_BLOCK * ENTRY];
        let mut blocks = 0..;
        for span in memory.chunks(BATCH * BLOCK) {
            let entries = &mut buffer[..span.len() / PAGE * ENTRY];
            read_at(&self.0, entries, (span.as_ptr().addr() / PAGE * ENTRY) as u64)?;
            for (entries, block) in
                entries.as_chunks::<ENTRY>().0.chunks(PAGES_PER_BLOCK).zip(&mut blocks)
            {
                let private = entries.iter().rev().fold(0, |set: PageSet, entry| {
                    let entry = u64::from_ne_bytes(*entry);
                    set << 1
                        | PageSet::from(
                            entry & SWAPPED != 0 || entry & (PRESENT | FILE_BACKED) == PRESENT,
                        )
                });
                if private != 0 {
                    found.push((block, private));
                }
            }
        }
        Ok(found)
    }
}
