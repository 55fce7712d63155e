//! Decides when scattered private pages make a compaction worth its cost.
//!
//! Private pages are compared with the log after every cell. A compaction gathers them into blocks
//! that can be mapped, which need no comparing. One is due when the comparisons since the last have
//! cost as much as it would.

use crate::sandbox::PAGE;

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
    /// Whether a compaction was due after the last cell, so that the next count is the baseline.
    was_due: bool,
}

impl CompactionPolicy {
    /// Counts one cell's comparisons, and gives whether a compaction is now due.
    pub(super) fn is_due_after(&mut self, private_pages: u64, live_bytes: u64) -> bool {
        if self.was_due {
            self.baseline = private_pages;
        }
        self.comparisons += private_pages.saturating_sub(self.baseline + FREE_PRIVATE_PAGES);
        self.was_due =
            self.comparisons > REWRITE_COST * (live_bytes / PAGE as u64 + FREE_PRIVATE_PAGES);
        if self.was_due {
            self.comparisons = 0;
        }
        self.was_due
    }
}
