//! Which of a guest's free blocks still take the machine's memory.

use super::BlockSet;
use super::pages::PageSet;

/// Up to this much stays in memory, and is paid for. The next cell would most likely touch it
/// again, as even a trivial one writes a chunk's head here and there.
const KEPT_BYTES: u64 = 2 << 20;

#[derive(Default)]
pub(super) struct Freed {
    /// Free blocks that may have pages in memory.
    held: BlockSet,
    /// Free blocks that have been discarded, and not touched since.
    discarded: BlockSet,
}

impl Freed {
    /// Takes the blocks that are free after a cell, and the pages that may have been written.
    /// Without `written`, any may have been.
    pub(super) fn note(&mut self, free: &BlockSet, written: Option<&[(u32, PageSet)]>) {
        let untouched = written.map_or_else(BlockSet::default, |written| {
            let touched = written.iter().filter(|(block, _)| self.discarded.contains(*block));
            self.discarded.without(&touched.map(|&(block, _)| block..block + 1).collect())
        });
        self.held = free.without(&untouched);
        self.discarded = free.without(&self.held);
    }

    /// The blocks that the caller must now discard.
    pub(super) fn take_surplus(&mut self) -> BlockSet {
        if self.held.bytes() <= KEPT_BYTES {
            return BlockSet::default();
        }
        self.discarded = self.discarded.runs().chain(self.held.runs()).collect();
        std::mem::take(&mut self.held)
    }

    pub(super) fn discarded_bytes(&self) -> u64 {
        self.discarded.bytes()
    }
}
