//! Finds the pages that a cell writes by protecting them, which works on every system.
//!
//! A page is *closed* while it is read-only, and then equals the last checkpoint. A write to it
//! faults, whichever code or thread makes it, and the handler *opens* it: marks it, and then makes it
//! writable. So no page can be written unless it is marked, and opening too many costs only the time
//! to compare them. Whenever the system refuses a change of protection, all pages are opened.

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};

use super::mapping::{self, AddressRange};
use super::pages::{BLOCK, PAGE, PAGES_PER_BLOCK, PageSet};
use super::registry::{Entry, Registered, Registry};

/// Each run of open pages takes two of the 65,530 mappings that Linux gives a process. Past these
/// counts a page is opened with all that lie between it and the nearest run, which takes none.
const MAX_RUNS: usize = 8_000;
const MAX_RUNS_EACH: usize = 3_000;
/// A run that is being extended is opened ahead of the writes, by half its length up to this.
const MAX_AHEAD: usize = 1 << 20;
/// Most cells write the same few pages, and comparing one costs much less than a fault. So up to
/// this much stays open after a checkpoint.
const MAX_KEPT: usize = 4 << 20;
/// They are closed after this many checkpoints all the same, to be rid of those no longer written.
const MAX_KEPT_CHECKPOINTS: u32 = 32;
const WORD: usize = u64::BITS as usize;

static MEMORIES: Registry<Marks> = Registry::new();
static RUNS: AtomicUsize = AtomicUsize::new(0);

/// What the handler knows of one memory.
struct Marks {
    /// A bit for each page of the largest memory, which is set while the page is open.
    open: Box<[AtomicU64]>,
    /// Pages here are the system's, which may be larger than [`PAGE`].
    page_size: AtomicUsize,
    image_bytes: AtomicUsize,
    /// At least the number of runs of open pages.
    runs: AtomicUsize,
    /// The address of the last fault in a page that was already marked.
    retried: AtomicUsize,
}

impl Default for Marks {
    fn default() -> Self {
        let open = (0..(1 << 32) / PAGE / WORD).map(|_| AtomicU64::new(0)).collect();
        let (page_size, image_bytes, runs, retried) = Default::default();
        Self { open, page_size, image_bytes, runs, retried }
    }
}

/// Keeps one memory protected. Once this is dropped, that must not be written again.
pub(super) struct Protection {
    memory: Registered<Marks>,
    /// The checkpoints since all pages were last closed.
    checkpoints: u32,
}

impl Protection {
    /// Whether just the written pages are reported on a trial memory, round after round. Some
    /// emulators accept a protection and do not enforce it, which would lose every change.
    pub(super) fn works(page_size: usize) -> bool {
        let Ok(mut trial) = AddressRange::for_trial() else { return false };
        let memory = trial.bytes();
        // SAFETY: it is such a memory, and is dropped after the protection.
        let mut protection = unsafe { Self::new(memory, BLOCK, page_size) };
        [0, BLOCK, 0, BLOCK].into_iter().all(|at| {
            touch(&mut memory[at..]);
            let is_right = protection.memory.open_pages().eq([at / page_size]);
            protection.close();
            is_right
        })
    }

    /// Closes all of `memory`, which begins with an image of `image_bytes`.
    ///
    /// # Safety
    ///
    /// It must be the whole of a memory from [`mapping`], and outlive the result. `page_size` must
    /// be a multiple of the system's, and [the handler](super::faults) must be installed.
    pub(super) unsafe fn new(memory: &mut [u8], image_bytes: usize, page_size: usize) -> Self {
        let memory = MEMORIES.add(memory);
        memory.value.page_size.store(page_size, SeqCst);
        memory.value.image_bytes.store(image_bytes, SeqCst);
        if !memory.protect(0..memory.page_count(), false) {
            memory.open_all();
        }
        Self { memory, checkpoints: 0 }
    }

    /// Each block that may differ from the last checkpoint, and which of its pages may.
    pub(super) fn written(&self) -> Vec<(u32, PageSet)> {
        let parts = self.memory.page_size() / PAGE;
        let mut found: Vec<(u32, PageSet)> = Vec::new();
        for page in self.memory.open_pages().flat_map(|page| page * parts..(page + 1) * parts) {
            let block = u32::try_from(page / PAGES_PER_BLOCK).unwrap_or(u32::MAX);
            let bit = 1 << (page % PAGES_PER_BLOCK);
            match found.last_mut() {
                Some((last, set)) if *last == block => *set |= bit,
                _ => found.push((block, bit)),
            }
        }
        found
    }

    /// Notes that the memory now equals its checkpoint.
    pub(super) fn saved(&mut self) {
        self.checkpoints += 1;
        if self.checkpoints >= MAX_KEPT_CHECKPOINTS
            || self.memory.open_pages().nth(MAX_KEPT / self.memory.page_size()).is_some()
            // Idle interpreters must leave runs for those that are running.
            || RUNS.load(SeqCst) > MAX_RUNS / 2
        {
            self.close();
        }
    }

    /// Closes every page. The memory must equal its checkpoint.
    pub(super) fn close(&mut self) {
        self.memory.close_all();
        self.checkpoints = 0;
    }
}

impl Drop for Protection {
    fn drop(&mut self) {
        self.memory.clear_marks();
    }
}

/// Opens the page at `address`, and gives whether the access that faulted should be tried again.
/// This takes no lock and allocates nothing.
pub(super) fn answer_fault(address: usize) -> bool {
    MEMORIES.find(address).is_some_and(|memory| {
        let page = (address - memory.start().addr()) / memory.page_size();
        // Another thread may just have opened it. A second such fault has some other cause.
        let is_repeated =
            memory.is_open(page) && memory.value.retried.swap(address, SeqCst) == address;
        !is_repeated && memory.open(page..page + 1)
    })
}

/// Opens `bytes`, if they are protected. Call this before a system call writes to them or maps over
/// them, since the kernel's own writes fail instead of faulting.
pub(super) fn open(bytes: &mut [u8]) {
    if let Some(memory) = MEMORIES.find(bytes.as_ptr().addr()) {
        let (start, size) = (bytes.as_ptr().addr() - memory.start().addr(), memory.page_size());
        let pages = start / size..(start + bytes.len()).div_ceil(size);
        if !pages.clone().all(|page| memory.is_open(page)) {
            memory.open(pages);
        }
    }
}

/// Extends the protection of the memory at `base`, if it has any, to `length` bytes.
///
/// # Safety
///
/// The memory must just have grown to that length, by pages that are writable and unused.
pub(super) unsafe fn extend(base: *mut u8, length: usize) {
    let Some(memory) = MEMORIES.find(base.addr()) else { return };
    let (old_length, old_pages) = (memory.length(), memory.page_count());
    // SAFETY: the caller vouches for these bytes.
    touch(unsafe { std::slice::from_raw_parts_mut(base.add(old_length), length - old_length) });
    memory.set_length(length);
    let pages = old_pages..memory.page_count();
    // A small growth is about to be written. Of a large one, much may never be.
    if length - old_length <= MAX_AHEAD {
        memory.open(pages);
    } else if !memory.protect(pages, false) {
        memory.open_all();
    }
}

/// Writes the first of `bytes` without changing it. Do that to a new mapping before it is protected:
/// Linux joins the parts of a mapping again only if it was written before it was split.
pub(super) fn touch(bytes: &mut [u8]) {
    if let Some(first) = bytes.first_mut() {
        // SAFETY: it is a reference.
        unsafe { std::ptr::write_volatile(first, *first) };
    }
}

impl Entry<Marks> {
    fn page_size(&self) -> usize {
        self.value.page_size.load(SeqCst)
    }

    fn page_count(&self) -> usize {
        self.length() / self.page_size()
    }

    fn words(&self) -> &[AtomicU64] {
        &self.value.open[..self.page_count().div_ceil(WORD)]
    }

    fn is_open(&self, page: usize) -> bool {
        let word = self.value.open.get(page / WORD);
        word.is_some_and(|word| word.load(SeqCst) >> (page % WORD) & 1 == 1)
    }

    fn open_pages(&self) -> impl Iterator<Item = usize> {
        let words = self.words().iter().map(|word| word.load(SeqCst)).enumerate();
        words.filter(|(_, word)| *word != 0).flat_map(|(index, word)| {
            (0..WORD).filter(move |bit| word >> bit & 1 == 1).map(move |bit| index * WORD + bit)
        })
    }

    /// Opens at least `pages`, and gives whether they can now be written.
    fn open(&self, pages: Range<usize>) -> bool {
        let pages = self.widened(pages);
        if !self.is_open(pages.start.wrapping_sub(1)) && !self.is_open(pages.end) {
            self.value.runs.fetch_add(1, SeqCst);
            RUNS.fetch_add(1, SeqCst);
        }
        self.mark(pages.clone());
        self.protect(pages, true) || self.open_all()
    }

    /// `pages`, joined to the nearest run if there may be no more, and with some ahead of the writes
    /// if they extend a run. So the faults of a cell are few, however much it writes.
    fn widened(&self, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
        let count = self.page_count();
        if self.value.runs.load(SeqCst) >= MAX_RUNS_EACH || RUNS.load(SeqCst) >= MAX_RUNS {
            for gap in 0..count {
                if self.is_open(start.wrapping_sub(gap + 1)) {
                    start -= gap;
                    break;
                } else if self.is_open(end + gap) {
                    end += gap;
                    break;
                }
            }
        }
        let longest = 2 * MAX_AHEAD / self.page_size();
        let below = (0..start).rev().take(longest).take_while(|page| self.is_open(*page)).count();
        let above = (end..count).take(longest).take_while(|page| self.is_open(*page)).count();
        start.saturating_sub(above / 2)..(end + below / 2).min(count)
    }

    /// This splits no mapping, so the limit on those cannot refuse it.
    fn open_all(&self) -> bool {
        self.mark(0..self.page_count());
        self.protect(0..self.page_count(), true)
    }

    fn close_all(&self) {
        let mut pages = self.open_pages().peekable();
        while let Some(start) = pages.next() {
            let mut end = start + 1;
            while pages.next_if_eq(&end).is_some() {
                end += 1;
            }
            if !self.protect(start..end, false) {
                self.open_all();
                return;
            }
        }
        self.clear_marks();
    }

    fn mark(&self, pages: Range<usize>) {
        for page in pages {
            self.value.open[page / WORD].fetch_or(1 << (page % WORD), SeqCst);
        }
    }

    fn clear_marks(&self) {
        self.words().iter().for_each(|word| word.store(0, SeqCst));
        self.value.retried.store(0, SeqCst);
        RUNS.fetch_sub(self.value.runs.swap(0, SeqCst), SeqCst);
    }

    fn protect(&self, pages: Range<usize>, writable: bool) -> bool {
        let range = pages.start * self.page_size()..pages.end * self.page_size();
        let image_bytes = self.value.image_bytes.load(SeqCst);
        // SAFETY: `Protection::new` vouches for the memory, and the pages lie within it.
        unsafe { mapping::protect(self.start(), range, image_bytes, writable) }.is_ok()
    }
}
