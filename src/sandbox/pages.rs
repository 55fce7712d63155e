//! How a memory differs from its image, and where in a checkpoint file each difference lies.
//!
//! There are three grains. A *block* is a whole wasm page, and can be mapped from the file. A
//! *page* lies over its block. A *patch* lies over its page, and holds the few bytes that most
//! cells change there: reference counts and free lists.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::{Range, RangeBounds};

use super::BlockSet;

pub(crate) const PAGE: usize = 4096;
pub(crate) const BLOCK: usize = 65536;
pub(super) const PAGES_PER_BLOCK: usize = BLOCK / PAGE;

/// Some of a block's pages, one bit each.
pub(super) type PageSet = u16;

/// Past this size a page is stored whole.
const MAX_PATCH: usize = 1024;
/// With more loose pages than this, compaction gathers them into blocks.
const MANY_LOOSE: usize = 1024;
/// A block with this many loose pages is worth storing whole.
pub(super) const WORTH_A_BLOCK: u32 = 4;

/// Runs of bytes within a page: each a 16-bit offset and length, then the bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Patch(Box<[u8]>);

impl Patch {
    /// What turns `old` into `new`, if that is little.
    pub(super) fn between(old: &[u8], new: &[u8]) -> Option<Self> {
        const WORD: usize = 4;
        const LINE: usize = 64;
        let lines = old.as_chunks::<LINE>().0.iter().zip(new.as_chunks::<LINE>().0).enumerate();
        let mut differing = lines
            .filter(|(_, (old, new))| old != new)
            .flat_map(|(line, (old, new))| {
                let words = (0..LINE).step_by(WORD);
                words
                    .filter(|&at| old[at..at + WORD] != new[at..at + WORD])
                    .map(move |at| line * LINE + at)
            })
            .peekable();
        let mut bytes = Vec::new();
        while let Some(start) = differing.next() {
            let mut end = start + WORD;
            while let Some(next) = differing.next_if(|next| *next <= end + WORD) {
                end = next + WORD;
            }
            if bytes.len() + 4 + end - start > MAX_PATCH {
                return None;
            }
            bytes.extend(u16::try_from(start).ok()?.to_le_bytes());
            bytes.extend(u16::try_from(end - start).ok()?.to_le_bytes());
            bytes.extend(&new[start..end]);
        }
        Some(Self(bytes.into()))
    }

    /// Takes stored bytes, if every run lies within a page.
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let patch = Self(bytes.into());
        let used: usize = patch.runs().map(|(_, run)| 4 + run.len()).sum();
        (used == bytes.len()).then_some(patch)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether applying this to `old` would give `new`.
    pub(super) fn gives(&self, old: &[u8], new: &[u8]) -> bool {
        let mut done = 0;
        self.runs().all(|(offset, run)| {
            let gap = std::mem::replace(&mut done, offset + run.len())..offset;
            new[offset..done] == *run && old.get(gap.clone()).is_some_and(|old| *old == new[gap])
        }) && old[done..] == new[done..]
    }

    pub(super) fn apply(&self, page: &mut [u8]) {
        for (offset, run) in self.runs() {
            page[offset..offset + run.len()].copy_from_slice(run);
        }
    }

    fn runs(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let mut rest = &*self.0;
        std::iter::from_fn(move || {
            let (&[a, b, c, d], after) = rest.split_first_chunk()?;
            let offset = usize::from(u16::from_le_bytes([a, b]));
            let (run, after) = after.split_at_checked(u16::from_le_bytes([c, d]).into())?;
            rest = after;
            (offset + run.len() <= PAGE).then_some((offset, run))
        })
    }
}

/// What one checkpoint stores, by number. The blocks' contents, then the pages', lie end to end.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Delta {
    pub(crate) blocks: Vec<u32>,
    pub(crate) pages: Vec<u32>,
    /// Each replaces the page's earlier patch.
    pub(crate) patches: Vec<(u32, Patch)>,
    /// All the blocks that are free at this checkpoint. Their contents do not matter.
    pub(crate) free: BlockSet,
}

impl Delta {
    /// The ranges of memory whose contents are stored, in their stored order.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let blocks =
            self.blocks.chunk_by(|a, b| a + 1 == *b).map(|run| block_range(run[0], run.len()));
        blocks.chain(self.pages.iter().map(|page| page_range(*page)))
    }

    /// About the size of its record.
    pub(crate) fn stored_bytes(&self) -> u64 {
        let patches: usize = self.patches.iter().map(|(_, patch)| patch.0.len() + 8).sum();
        self.content_bytes() + (4 * (self.blocks.len() + self.pages.len()) + patches) as u64
    }

    pub(crate) fn content_bytes(&self) -> u64 {
        (self.blocks.len() * BLOCK + self.pages.len() * PAGE) as u64
    }
}

/// A page that differs from its block.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Loose {
    pub(super) whole: Option<u64>,
    pub(super) patch: Patch,
}

/// The sum of an interpreter's deltas.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pages {
    pub(super) blocks: BTreeMap<u32, u64>,
    pub(super) loose: BTreeMap<u32, Loose>,
    /// What is stored of these blocks stays until a compaction, since they may come back into use
    /// with much the same contents.
    pub(crate) free: BlockSet,
}

impl Pages {
    /// Adds a delta whose contents begin at `offset` in the file.
    pub(crate) fn apply(&mut self, delta: Delta, mut offset: u64) {
        self.free = delta.free;
        for block in delta.blocks {
            self.blocks.insert(block, offset);
            self.loose.extract_if(pages_of(block, 1), |_, _| true).for_each(drop);
            offset += BLOCK as u64;
        }
        for page in delta.pages {
            self.loose.insert(page, Loose { whole: Some(offset), patch: Patch::default() });
            offset += PAGE as u64;
        }
        for (page, patch) in delta.patches {
            let loose = self.loose.entry(page).or_default();
            loose.patch = patch;
            if loose.whole.is_none() && loose.patch.0.is_empty() {
                self.loose.remove(&page);
            }
        }
    }

    /// The stored blocks that are not free.
    pub(super) fn blocks_in_use(&self) -> impl Iterator<Item = u32> {
        self.blocks.keys().copied().filter(|block| !self.free.contains(*block))
    }

    /// The loose pages among `pages` that are not free.
    fn loose_in_use(&self, pages: impl RangeBounds<u32>) -> impl Iterator<Item = (&u32, &Loose)> {
        self.loose.range(pages).filter(|(page, _)| !self.free.contains(block_of(**page)))
    }

    /// About the size of a file that held only what is current and in use.
    pub(crate) fn live_bytes(&self) -> u64 {
        let loose: usize = self
            .loose_in_use(..)
            .map(|(_, loose)| loose.whole.map_or(0, |_| PAGE) + loose.patch.0.len() + 8)
            .sum();
        let freed: usize = self.free.runs().map(|run| self.blocks.range(run).count()).sum();
        ((self.blocks.len() - freed) * BLOCK + loose) as u64
    }

    /// One delta that stands for all of them, with as few loose pages as is reasonable.
    pub(crate) fn compacted(&self) -> Delta {
        let mut blocks: Vec<u32> = self.blocks_in_use().collect();
        let homes: Vec<u32> = self.loose_in_use(..).map(|(page, _)| block_of(*page)).collect();
        if homes.len() > MANY_LOOSE {
            blocks.extend(
                homes
                    .chunk_by(|a, b| a == b)
                    .filter(|run| run.len() >= WORTH_A_BLOCK as usize)
                    .map(|run| run[0]),
            );
            blocks.sort_unstable();
            blocks.dedup();
        }
        let rest = || {
            self.loose_in_use(..)
                .filter(|(page, _)| blocks.binary_search(&block_of(**page)).is_err())
        };
        let pages =
            rest().filter(|(_, loose)| loose.whole.is_some()).map(|(page, _)| *page).collect();
        let patches = rest()
            .filter(|(_, loose)| !loose.patch.0.is_empty())
            .map(|(page, loose)| (*page, loose.patch.clone()))
            .collect();
        Delta { blocks, pages, patches, free: self.free.clone() }
    }

    /// The whole of a memory of `blocks` blocks.
    #[cfg(test)]
    pub(crate) fn restore(&self, blocks: u32, image: &[u8], file: &File) -> io::Result<Vec<u8>> {
        let mut memory = image.to_vec();
        memory.resize(blocks as usize * BLOCK, 0);
        for (&block, &offset) in &self.blocks {
            read_at(file, &mut memory[block_range(block, 1)], offset)?;
        }
        self.lay_loose(0, &mut memory, file).map(|()| memory)
    }

    /// Writes the loose pages into `memory`, which holds blocks from `first` on.
    pub(super) fn lay_loose(&self, first: u32, memory: &mut [u8], file: &File) -> io::Result<()> {
        let pages = pages_of(first, memory.len() / BLOCK);
        for (page, loose) in self.loose_in_use(pages.clone()) {
            let target = &mut memory[page_range(page - pages.start)];
            if let Some(offset) = loose.whole {
                read_at(file, target, offset)?;
            }
            loose.patch.apply(target);
        }
        Ok(())
    }

    /// What a page's patch lies over. It is read into `buffer` if it is in the file.
    pub(super) fn under_patch<'a>(
        &self,
        page: u32,
        buffer: &'a mut [u8],
        image: &'a [u8],
        file: &File,
    ) -> io::Result<&'a [u8]> {
        static ZEROS: [u8; PAGE] = [0; PAGE];
        let in_block =
            || Some(self.blocks.get(&block_of(page))? + (page_range(page).start % BLOCK) as u64);
        match self.loose.get(&page).and_then(|loose| loose.whole).or_else(in_block) {
            Some(offset) => read_at(file, buffer, offset).map(|()| &*buffer),
            None => Ok(image.get(page_range(page)).unwrap_or(&ZEROS)),
        }
    }
}

pub(super) fn block_of(page: u32) -> u32 {
    page / PageSet::BITS
}

pub(super) fn pages_of(first_block: u32, blocks: usize) -> Range<u32> {
    let start = first_block * PageSet::BITS;
    start..start.saturating_add(u32::try_from(blocks * PAGES_PER_BLOCK).unwrap_or(u32::MAX))
}

pub(super) fn page_range(page: u32) -> Range<usize> {
    page as usize * PAGE..(page as usize + 1) * PAGE
}

pub(super) fn block_range(first: u32, count: usize) -> Range<usize> {
    first as usize * BLOCK..(first as usize + count) * BLOCK
}

pub(crate) fn read_at(file: &File, into: &mut [u8], offset: u64) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, into, offset);
    #[cfg(not(unix))]
    {
        use std::io::{Read, Seek};
        let mut file = file;
        file.seek(io::SeekFrom::Start(offset))?;
        file.read_exact(into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_just_the_page_that_applying_it_makes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut changed = |page: &[u8], count| {
            let mut page = page.to_vec();
            (0..count).for_each(|_| page[random.usize(..PAGE)] ^= random.u8(1..));
            page
        };
        for round in 0..2000 {
            let old = changed(&[0; PAGE], 500);
            let new = changed(&old, round % 40);
            let patch = Patch::between(&old, &new).unwrap();
            let mut applied = old.clone();
            patch.apply(&mut applied);
            assert!(applied == new && patch.gives(&old, &new));
            assert!(!patch.gives(&old, &changed(&new, 1)));
        }
    }
}
