//! Reads a memory out of its checkpoints, with no interpreter, to copy it from one log to another.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::ops::Range;

use super::pages::{BLOCK, Delta, PAGE, Pages, Patch, block_of, page_range, pages_of};

/// A memory as its log holds it.
pub(crate) struct StoredMemory<'a> {
    pub(crate) pages: &'a Pages,
    pub(crate) image: &'a [u8],
    /// Reads whole pages of the log's contents, from an offset in its file.
    pub(crate) read_log: &'a dyn Fn(&mut [u8], u64) -> io::Result<()>,
}

impl StoredMemory<'_> {
    /// Gives `sink` the contents that `delta` names, in their stored order.
    pub(crate) fn read_contents(
        &self,
        delta: &Delta,
        sink: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut buffer = vec![0; BLOCK];
        let blocks = delta.blocks.iter().map(|block| pages_of(*block, 1));
        for pages in blocks.chain(delta.pages.iter().map(|page| *page..page + 1)) {
            let bytes = &mut buffer[..pages.len() * PAGE];
            self.read(pages, bytes)?;
            sink(bytes)?;
        }
        Ok(())
    }

    /// Turns those of the delta's pages into patches that differ little from `copy` in `file`.
    pub(crate) fn prefer_patches(
        &self,
        delta: &mut Delta,
        copy: &Pages,
        file: &File,
    ) -> io::Result<()> {
        let (mut now, mut buffer) = ([0; PAGE], [0; PAGE]);
        for page in std::mem::take(&mut delta.pages) {
            self.read(page..page + 1, &mut now)?;
            match Patch::between(copy.under_patch(page, &mut buffer, self.image, file)?, &now) {
                Some(patch) => delta.patches.push((page, patch)),
                None => delta.pages.push(page),
            }
        }
        Ok(())
    }

    /// Reads `pages`, which lie within one block.
    fn read(&self, pages: Range<u32>, into: &mut [u8]) -> io::Result<()> {
        let start = page_range(pages.start).start;
        let in_image = self.image.get(start..start + into.len());
        match (self.pages.blocks.get(&block_of(pages.start)), in_image) {
            (Some(offset), _) => (self.read_log)(into, offset + (start % BLOCK) as u64)?,
            (None, Some(bytes)) => into.copy_from_slice(bytes),
            (None, None) => into.fill(0),
        }
        for (page, loose) in self.pages.loose.range(pages.clone()) {
            let target = &mut into[page_range(page - pages.start)];
            if let Some(offset) = loose.whole {
                (self.read_log)(target, offset)?;
            }
            loose.patch.apply(target);
        }
        Ok(())
    }
}

impl Pages {
    /// The blocks and pages that `copy` lacks. That is another log, which equals this one as it was
    /// `earlier`, except in the blocks that were free then.
    pub(crate) fn missing_from(&self, copy: &Self, earlier: &Self) -> Delta {
        let reused = earlier.free.without(&self.free);
        let reused = reused.runs().flatten().filter(|block| self.has(*block) || copy.has(*block));
        let rewritten = self
            .blocks_in_use()
            .filter(|block| self.blocks.get(block) != earlier.blocks.get(block));
        let blocks: BTreeSet<u32> = rewritten.chain(reused).collect();
        let pages: BTreeSet<u32> = (self.loose.keys().chain(earlier.loose.keys()).copied())
            .filter(|page| self.loose.get(page) != earlier.loose.get(page))
            .filter(|page| !self.free.contains(block_of(*page)))
            .filter(|page| !blocks.contains(&block_of(*page)))
            .collect();
        let (blocks, pages) = (Vec::from_iter(blocks), Vec::from_iter(pages));
        Delta { blocks, pages, patches: Vec::new(), free: self.free.clone() }
    }

    /// Whether anything of the block is stored.
    fn has(&self, block: u32) -> bool {
        self.blocks.contains_key(&block) || self.loose.range(pages_of(block, 1)).next().is_some()
    }
}
