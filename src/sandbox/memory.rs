//! Lays an image and a checkpoint into linear memory, by mapping where it can and else by copying.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::bus_errors::Guarded;
use super::mapping::Maps;
use super::pages::{BLOCK, Pages, block_range, read_at};
use super::tracking::Tracking;
use super::tripwire::Tripwire;
use super::{Engine, Image, mapping, protection};

/// Linux gives a process 65,530 mappings by default, and each of ours can split another in two.
const MAX_MAPPINGS: usize = 20_000;
const MAX_MAPPINGS_EACH: usize = 2_000;

static MAPPINGS: AtomicUsize = AtomicUsize::new(0);

/// Fills one interpreter's memory, and counts the mappings that it has made there.
pub(super) struct Layer {
    maps: Maps,
    /// Whether the memory's pages are going to be protected.
    protects: bool,
    mappings: usize,
    /// Absent until something is mapped.
    pub(super) backing: Option<Backing>,
}

/// Watches the files that one memory is mapped from. It must not outlive that memory.
#[derive(Clone)]
pub(super) struct Backing {
    memory: Arc<Guarded>,
    image: Arc<Tripwire>,
    log: Option<Arc<Tripwire>>,
}

impl Backing {
    /// Whether the memory has lost pages. This makes no system call.
    pub(super) fn is_broken(&self) -> bool {
        self.memory.has_faulted()
            || self.image.is_tripped()
            || self.log.as_ref().is_some_and(|log| log.is_tripped())
    }
}

/// What lies under a block's loose pages.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Image,
    Zeros,
    /// The checkpoint file, at this offset less the block's address: neighbours that can share a
    /// mapping compare equal.
    Stored(u64),
}

impl Layer {
    /// # Safety
    ///
    /// The layer must be given only one memory: a whole one from `engine`. It must outlive the
    /// layer, and be dropped untouched after an error.
    pub(super) unsafe fn new(engine: &Engine) -> Self {
        let protects = matches!(engine.tracking, Tracking::Protection { .. });
        Self { maps: engine.maps, protects, mappings: 0, backing: None }
    }

    /// Fills a new memory from the image.
    pub(super) fn lay_image(&mut self, memory: &mut [u8], image: &Image) -> io::Result<()> {
        let length = image.bytes().len();
        if self.maps != Maps::Nothing {
            // SAFETY: `new` vouches for the memory.
            let guarded = Arc::new(unsafe { Guarded::new(&memory[..length]) });
            self.backing =
                Some(Backing { memory: guarded, image: image.tripwire.clone(), log: None });
            // SAFETY: an image is whole blocks, and the backing tells if it loses any.
            unsafe { mapping::map_image(memory, &image.file, length)? };
            if self.protects {
                protection::touch(memory);
                protection::touch(&mut memory[length..]);
            }
            return Ok(());
        }
        // Zeros are skipped so that their pages are never touched.
        static ZEROS: [u8; BLOCK] = [0; BLOCK];
        for (to, from) in memory
            .chunks_mut(BLOCK)
            .zip(image.bytes().chunks(BLOCK))
            .filter(|(_, from)| *from != ZEROS)
        {
            to.copy_from_slice(from);
        }
        Ok(())
    }

    /// Lays a checkpoint over the image.
    pub(super) fn lay_checkpoint(
        &mut self,
        memory: &mut [u8],
        image: &Image,
        pages: &Pages,
        file: &File,
    ) -> io::Result<()> {
        let blocks: Vec<u32> = pages.blocks_in_use().collect();
        self.watch(memory, &blocks, pages, file)?;
        for (first, count, source) in runs(&blocks, image, pages) {
            if !self.map(memory, first, count, source, image, file)? {
                read_at(file, &mut memory[block_range(first, count)], pages.blocks[&first])?;
            }
        }
        pages.lay_loose(0, memory, file)
    }

    /// Maps `blocks` afresh from what is stored, which makes their pages shared and clean again.
    /// Gives the number of blocks that stay as they were, for want of mappings.
    pub(super) fn remap(
        &mut self,
        memory: &mut [u8],
        blocks: &[u32],
        image: &Image,
        pages: &Pages,
        file: &File,
    ) -> io::Result<usize> {
        let mut left = 0;
        self.watch(memory, blocks, pages, file)?;
        for (first, count, source) in runs(blocks, image, pages) {
            if self.map(memory, first, count, source, image, file)? {
                pages.lay_loose(first, &mut memory[block_range(first, count)], file)?;
            } else {
                left += count;
            }
        }
        Ok(left)
    }

    /// Extends the backing over `blocks`, which are about to be mapped.
    fn watch(
        &mut self,
        memory: &[u8],
        blocks: &[u32],
        pages: &Pages,
        file: &File,
    ) -> io::Result<()> {
        let (Some(backing), Maps::ImagesAndCheckpoints) = (&mut self.backing, self.maps) else {
            return Ok(());
        };
        // SAFETY: `new` vouches that this is the same memory.
        unsafe { backing.memory.extend_to(memory) };
        let last = blocks.iter().filter_map(|block| pages.blocks.get(block)).max();
        let Some(end) = last.map(|offset| offset + BLOCK as u64) else { return Ok(()) };
        if backing.log.as_ref().is_none_or(|log| log.end < end) {
            let farther = Arc::new(Tripwire::new(file, end)?);
            // One that has tripped stays, so that the loss is not forgotten.
            if !backing.is_broken() {
                backing.log = Some(farther);
            }
        }
        Ok(())
    }

    fn map(
        &mut self,
        memory: &mut [u8],
        first: u32,
        count: usize,
        source: Source,
        image: &Image,
        file: &File,
    ) -> io::Result<bool> {
        let range = block_range(first, count);
        let source = match source {
            Source::Image => Some((&image.file, range.start as u64)),
            Source::Zeros => None,
            Source::Stored(shift) => Some((file, shift.wrapping_add(range.start as u64))),
        };
        let page = mapping::page_size() as u64;
        if self.maps != Maps::ImagesAndCheckpoints
            || source.is_some_and(|(_, offset)| !offset.is_multiple_of(page))
            || self.mappings >= MAX_MAPPINGS_EACH
            || MAPPINGS.load(Ordering::Relaxed) >= MAX_MAPPINGS
        {
            return Ok(false);
        }
        MAPPINGS.fetch_add(1, Ordering::Relaxed);
        self.mappings += 1;
        let range = &mut memory[range];
        protection::open(range);
        // SAFETY: `new` vouches for the memory and the range is whole blocks. `pages` names only
        // committed bytes of the checkpoint file, and the backing tells if it loses any.
        unsafe { mapping::map(range, source)? };
        if self.protects {
            protection::touch(range);
        }
        Ok(true)
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        MAPPINGS.fetch_sub(self.mappings, Ordering::Relaxed);
    }
}

/// Groups sorted `blocks` into runs that one mapping can cover: first block, count and source.
fn runs(blocks: &[u32], image: &Image, pages: &Pages) -> Vec<(u32, usize, Source)> {
    let source = |block: u32| match pages.blocks.get(&block) {
        Some(offset) => Source::Stored(offset.wrapping_sub(block_range(block, 1).start as u64)),
        None if block < image.machine.blocks => Source::Image,
        None => Source::Zeros,
    };
    blocks
        .chunk_by(|a, b| a + 1 == *b && source(*a) == source(*b))
        .map(|run| (run[0], run.len(), source(run[0])))
        .collect()
}
