//! A kernel's part in compaction: when scattered private pages call for one, and taking over the
//! new log.
//!
//! Private pages are compared with the log after every cell. A compaction gathers them into blocks
//! that can be mapped, which need no comparing. One is due when the comparisons since the last have
//! cost as much as it would.

use std::sync::{Arc, Weak};

use super::{KernelKey, KernelPool};
use crate::sandbox::{PAGE, Program};
use crate::store::{LogOwner, Swapped};

/// This many private pages cost too little to compare to be worth a compaction.
const FREE_PRIVATE_PAGES: u64 = 1024;
/// Rewriting a page costs about this many comparisons of it.
const REWRITE_COST: u64 = 8;

#[derive(Default)]
pub(super) struct CompactionPolicy {
    /// The page comparisons that a compaction could have saved since the last one.
    comparisons: u64,
    /// The private pages that were left after the last compaction. Another would not remove them.
    baseline: u64,
    stage: Stage,
}

#[derive(Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Counting,
    /// A compaction has been asked for.
    Waiting,
    /// It has been made, so the next count is the baseline.
    Compacted,
}

impl CompactionPolicy {
    /// Counts one cell's comparisons, and gives whether a compaction is now due.
    pub(super) fn is_due_after(&mut self, private_pages: u64, live_bytes: u64) -> bool {
        if self.stage == Stage::Compacted {
            (self.baseline, self.stage) = (private_pages, Stage::Counting);
        }
        self.comparisons += private_pages.saturating_sub(self.baseline + FREE_PRIVATE_PAGES);
        let is_due =
            self.comparisons > REWRITE_COST * (live_bytes / PAGE as u64 + FREE_PRIVATE_PAGES);
        if is_due {
            (self.comparisons, self.stage) = (0, Stage::Waiting);
        }
        is_due
    }

    pub(super) fn note_compaction(&mut self) {
        if self.stage == Stage::Waiting {
            (self.comparisons, self.stage) = (0, Stage::Compacted);
        }
    }
}

/// What a compaction knows of its kernel, which may be hibernated before it ends.
pub(super) struct CompactedKernel {
    pub(super) pool: Weak<KernelPool>,
    pub(super) key: KernelKey,
    pub(super) program: Arc<Program>,
}

impl LogOwner for CompactedKernel {
    fn image(&self) -> &[u8] {
        self.program.image.bytes()
    }

    fn is_image_intact(&self) -> bool {
        self.program.image.is_intact()
    }

    fn adopt(&self, mut swapped: Swapped) {
        if let Some(pool) = self.pool.upgrade() {
            drop(pool.with_idle(&self.key, |kernel| kernel.adopt(&mut swapped)));
        }
    }
}
