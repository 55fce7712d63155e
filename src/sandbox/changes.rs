//! Finds what a cell changed in memory.
//!
//! [Tracking](super::tracking) tells only which pages may have changed, so those are compared with
//! what is stored. Blocks that are mostly written are stored whole and then mapped afresh, which
//! keeps private pages few.
//!
//! Free blocks are passed over, so what they hold may differ from what is stored. When a block
//! comes back into use, all its pages are therefore compared.

use std::fs::File;
use std::io;

use super::BlockSet;
use super::pages::{
    BLOCK, Delta, PAGE, PageSet, Pages, Patch, WORTH_A_BLOCK, page_range, pages_of,
};

/// A block with this many private pages is worth mapping afresh.
const MOSTLY: u32 = 8;
/// Fewer such blocks than this are left alone: they are the stack and the allocator's own, which
/// the next cell would only make private again.
const FEW_BLOCKS: usize = 16;

/// The pages that may differ from what is stored, by block.
pub(super) enum Suspects<'a> {
    /// Those that are private. They stay suspects until they are mapped afresh.
    Private(&'a [(u32, PageSet)]),
    /// Those written since the last checkpoint, among others that were not.
    Written(Vec<(u32, PageSet)>),
    All,
}

impl Suspects<'_> {
    pub(super) fn known(&self) -> Option<&[(u32, PageSet)]> {
        match self {
            Self::Private(blocks) => Some(blocks),
            Self::Written(blocks) => Some(blocks),
            Self::All => None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub(crate) delta: Delta,
    /// Blocks to map afresh once the delta is stored.
    pub(crate) to_remap: Vec<u32>,
    /// Pages that will still be private after that, and so compared after every cell.
    pub(crate) still_private: usize,
}

impl Changes {
    #[cfg(test)]
    pub(crate) fn by_comparison(
        memory: &[u8],
        free: BlockSet,
        image: &[u8],
        pages: &Pages,
        file: &File,
    ) -> io::Result<Self> {
        find(memory, &Suspects::All, free, image, pages, file)
    }
}

/// Compares `memory` with its stored state, but for the blocks that are `free`.
pub(super) fn find(
    memory: &[u8],
    suspects: &Suspects<'_>,
    free: BlockSet,
    image: &[u8],
    pages: &Pages,
    file: &File,
) -> io::Result<Changes> {
    let (tracked, are_private) =
        (suspects.known().is_some(), matches!(suspects, Suspects::Private(_)));
    let every_page = || (0..).zip(memory.chunks(BLOCK)).map(|(block, _)| (block, PageSet::MAX));
    let mut suspects: Vec<_> = match suspects.known() {
        Some(known) => {
            let reused = pages.free.without(&free);
            let others = known.iter().copied().filter(|(block, _)| !reused.contains(*block));
            others.chain(reused.runs().flatten().map(|block| (block, PageSet::MAX))).collect()
        }
        None => every_page().collect(),
    };
    suspects.retain(|(block, _)| !free.contains(*block));
    suspects.sort_unstable();
    let in_bulk =
        suspects.iter().filter(|(_, set)| set.count_ones() >= MOSTLY).count() >= FEW_BLOCKS;
    let mut changes = Changes { delta: Delta { free, ..Delta::default() }, ..Changes::default() };
    let mut buffer = [0; PAGE];
    for (block, suspect) in suspects {
        let written =
            |changed: usize| if are_private { suspect.count_ones() as usize } else { changed };
        let is_heavy = |changed| in_bulk && written(changed) >= MOSTLY as usize;
        let mut changed = Vec::new();
        let (mut would_be_loose, mut whole) = (0, false);
        for page in pages_of(block, 1).filter(|page| suspect >> (page % PageSet::BITS) & 1 == 1) {
            let under = pages.under_patch(page, &mut buffer, image, file)?;
            let (loose, now) = (pages.loose.get(&page), &memory[page_range(page)]);
            let differs =
                loose.map_or_else(|| under != now, |loose| !loose.patch.gives(under, now));
            if differs {
                changed.push((page, Patch::between(under, now)));
            }
            would_be_loose += u32::from(differs || loose.is_some());
            whole = would_be_loose >= WORTH_A_BLOCK && is_heavy(changed.len());
            if whole {
                break;
            }
        }
        let (written, heavy) = (written(changed.len()), is_heavy(changed.len()));
        if whole {
            changes.delta.blocks.push(block);
        } else {
            for (page, patch) in changed {
                match patch {
                    Some(patch) => changes.delta.patches.push((page, patch)),
                    None => changes.delta.pages.push(page),
                }
            }
        }
        match (tracked, heavy) {
            (true, true) => changes.to_remap.push(block),
            (true, false) if are_private => changes.still_private += written,
            _ => {}
        }
    }
    Ok(changes)
}
