//! Asks Linux which pages of a memory have been written since they were mapped.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::Range;

use super::pages::{BLOCK, PAGE, PAGES_PER_BLOCK, PageSet, read_at};

const ENTRY: usize = size_of::<u64>();
const PRESENT: u64 = 1 << 63;
const SWAPPED: u64 = 1 << 62;
const FILE_BACKED: u64 = 1 << 61;
/// Blocks asked about in one read.
const BATCH: usize = 512;
/// Past this many lent pages, asking the kernel is cheaper than comparing them.
const MAX_LENT: usize = 1024;

thread_local! {
    /// The pages that this thread's cell has lent to host code. Absent if there is no use in knowing.
    static LENT: RefCell<Option<Vec<usize>>> = const { RefCell::new(None) };
}

pub(super) struct Pagemap(File);

/// The private pages of one memory, if they are known.
///
/// A page becomes private only by a page fault. Another thread can reach only the bytes that a
/// [`GuestMemory`](super::guest_memory::GuestMemory) has lent. So after a cell whose own thread had
/// no fault, those are counted as private, and the kernel need not be asked again.
#[derive(Default)]
pub(super) struct Private(Option<Vec<(u32, PageSet)>>);

impl Private {
    /// Runs `work`, which may write to the memory.
    pub(super) fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (known, before) = (self.0.take(), faults_of_this_thread());
        LENT.set(known.as_ref().map(|_| Vec::new()));
        let result = work();
        self.0 = known
            .filter(|_| before.is_some() && before == faults_of_this_thread())
            .zip(LENT.take())
            .and_then(|(known, lent)| with_pages(known, &lent));
        result
    }

    pub(super) fn pages(&mut self, pagemap: &Pagemap, memory: &[u8]) -> Option<&[(u32, PageSet)]> {
        if self.0.is_none() {
            self.0 = pagemap.private_pages(memory).ok();
        }
        self.0.as_deref()
    }
}

/// Notes that host code may write to `range` of the running guest's memory, on any thread.
pub(super) fn note_loan(range: Range<usize>) {
    let pages = range.start / PAGE..range.end.div_ceil(PAGE);
    LENT.with_borrow_mut(|lent| match lent {
        Some(lent) if lent.len() + pages.len() <= MAX_LENT => lent.extend(pages),
        _ => *lent = None,
    });
}

fn with_pages(mut blocks: Vec<(u32, PageSet)>, pages: &[usize]) -> Option<Vec<(u32, PageSet)>> {
    for page in pages {
        let (block, bit) =
            (u32::try_from(page / PAGES_PER_BLOCK).ok()?, 1 << (page % PAGES_PER_BLOCK));
        match blocks.binary_search_by_key(&block, |(block, _)| *block) {
            Ok(index) => blocks[index].1 |= bit,
            Err(index) => blocks.insert(index, (block, bit)),
        }
    }
    Some(blocks)
}

#[cfg(target_os = "linux")]
fn faults_of_this_thread() -> Option<(libc::c_long, libc::c_long)> {
    let mut usage = std::mem::MaybeUninit::uninit();
    // SAFETY: the call fills `usage` when it succeeds, and only then is that read.
    let usage = unsafe {
        (libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) == 0)
            .then(|| usage.assume_init())?
    };
    Some((usage.ru_minflt, usage.ru_majflt))
}

#[cfg(not(target_os = "linux"))]
fn faults_of_this_thread() -> Option<()> {
    None
}

impl Pagemap {
    /// Gives `None` unless the kernel's answers prove right on a trial mapping. Some sandboxes and
    /// emulators have the file but fill it with zeros, which would lose every change.
    pub(super) fn open() -> Option<Self> {
        let pagemap = Self(File::open("/proc/self/pagemap").ok()?);
        let file = File::open("/proc/self/exe").ok()?;
        // SAFETY: a running program's file cannot be written, and the mapping is private.
        let mut trial = unsafe { memmap2::MmapOptions::new().len(BLOCK).map_copy(&file) }.ok()?;
        std::hint::black_box(trial[PAGE]);
        let faults = faults_of_this_thread();
        std::hint::black_box(&mut trial)[2 * PAGE] ^= 1;
        std::hint::black_box(&trial);
        let counts_faults = faults != faults_of_this_thread();
        (counts_faults && pagemap.private_pages(&trial).ok()? == [(0, 1 << 2)]).then_some(pagemap)
    }

    /// Each block of `memory` that has private pages, and which they are.
    fn private_pages(&self, memory: &[u8]) -> io::Result<Vec<(u32, PageSet)>> {
        let mut found = Vec::new();
        let mut buffer = vec![0; BATCH * PAGES_PER_BLOCK * ENTRY];
        let mut blocks = 0..;
        for span in memory.chunks(BATCH * BLOCK) {
            let entries = &mut buffer[..span.len() / PAGE * ENTRY];
            read_at(&self.0, entries, (span.as_ptr().addr() / PAGE * ENTRY) as u64)?;
            for (entries, block) in
                entries.as_chunks::<ENTRY>().0.chunks(PAGES_PER_BLOCK).zip(&mut blocks)
            {
                // Most blocks have never been touched, and this test of them is quick.
                let any = entries.iter().fold(0, |any, entry| any | u64::from_ne_bytes(*entry));
                if any & (PRESENT | SWAPPED) == 0 {
                    continue;
                }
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
