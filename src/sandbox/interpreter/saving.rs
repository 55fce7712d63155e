//! What an interpreter does around a checkpoint: finds its changes, and then tidies its memory.

use std::fs::File;
use std::io;

use super::Interpreter;
use crate::sandbox::discard::discard;
use crate::sandbox::mapping::Maps;
use crate::sandbox::pages::block_range;
use crate::sandbox::tracking::Tracker;
use crate::sandbox::{Changes, Pages, Shortage, changes, protection};

impl Interpreter {
    /// Until its first cell, the memory equals its checkpoint. A process is never saved.
    pub(super) fn begin_tracking(&mut self, is_process: bool) {
        let Self { tracker: tracker @ Tracker::Unused, program, memory, store, .. } = self else {
            return;
        };
        let (memory, image_bytes) = (memory.data_mut(store), program.image.bytes().len());
        *tracker = if is_process {
            Tracker::Untracked
        } else {
            // SAFETY: the memory comes from that engine.
            unsafe { Tracker::new(&program.engine.tracking, memory, image_bytes) }
        };
    }

    /// How memory differs from the checkpoint `pages` in `file`.
    pub(crate) fn changes(&mut self, pages: &Pages, file: &File) -> io::Result<Changes> {
        let memory = self.memory.data(&self.store);
        let suspects = self.tracker.suspects(&self.program.engine.tracking, memory);
        let free = self.program.free_blocks(memory);
        self.freed.note(&free, suspects.known());
        changes::find(memory, &suspects, free, self.program.image.bytes(), pages, file)
    }

    /// Gives the system, and the budget, the free blocks that [`Self::changes`] found. Memory must
    /// equal the checkpoint. [`Self::reserve_freed`] must come before the next cell.
    pub(crate) fn release_freed(mut self) -> io::Result<Self> {
        let surplus = self.freed.take_surplus();
        for run in surplus.runs() {
            let range =
                &mut self.memory.data_mut(&mut self.store)[block_range(run.start, run.len())];
            protection::open(range);
            // SAFETY: free blocks lie beyond the image, and an error drops the interpreter.
            unsafe { discard(range)? };
        }
        if surplus.bytes() > 0 {
            self.tracker.begin_again();
        }
        self.store.data_mut().charge.lend(self.freed.discarded_bytes());
        Ok(self)
    }

    /// Pays again for the free blocks, which a cell can fill without asking the host.
    pub(crate) fn reserve_freed(&mut self) -> Result<(), Shortage> {
        self.store.data_mut().charge.take_back()
    }

    /// About what it will be charged once its free blocks are released.
    pub(crate) fn idle_bytes(&self) -> u64 {
        self.charged_bytes().saturating_sub(self.program.free_blocks(self.memory()).bytes())
    }

    /// Whether stored blocks are mapped into its memory, which ties it to the log's file.
    pub(crate) fn maps_its_log(&self) -> bool {
        self.program.engine.maps == Maps::ImagesAndCheckpoints
    }

    /// Notes that memory equals the checkpoint, and maps `blocks` afresh from that. Also gives the
    /// number of blocks that had to stay private, and so will be compared after every cell.
    pub(crate) fn remap(
        mut self,
        blocks: &[u32],
        pages: &Pages,
        file: &File,
    ) -> io::Result<(Self, usize)> {
        let left = self.layer.remap(
            self.memory.data_mut(&mut self.store),
            blocks,
            &self.program.image,
            pages,
            file,
        )?;
        if blocks.is_empty() {
            self.tracker.saved();
        } else {
            self.tracker.begin_again();
        }
        let compared = if matches!(self.tracker, Tracker::Private(_)) { left } else { 0 };
        Ok((self, compared))
    }
}
