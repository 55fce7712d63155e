//! A set of a memory's blocks, kept as runs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pages::BLOCK;

/// Its runs are in order, and none is empty or touches another. It is stored as a list of pairs:
/// a run's first block, and the block after its last.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, u32)>", into = "Vec<(u32, u32)>")]
pub(crate) struct BlockSet(Vec<Range<u32>>);

impl BlockSet {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The block after the last one in the set.
    pub(crate) fn end(&self) -> u32 {
        self.0.last().map_or(0, |run| run.end)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.runs().map(|run| run.len() as u64 * BLOCK as u64).sum()
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().cloned()
    }

    pub(super) fn contains(&self, block: u32) -> bool {
        self.runs_from(block).first().is_some_and(|run| run.start <= block)
    }

    /// The blocks that are not also in `other`.
    pub(super) fn without(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for Range { mut start, end } in self.runs() {
            for gap in other.runs_from(start).iter().take_while(|gap| gap.start < end) {
                left.push(start..gap.start);
                start = gap.end;
            }
            left.push(start..end);
        }
        left.into_iter().collect()
    }

    /// The runs that hold `block` or come after it.
    fn runs_from(&self, block: u32) -> &[Range<u32>] {
        &self.0[self.0.partition_point(|run| run.end <= block)..]
    }
}

impl FromIterator<Range<u32>> for BlockSet {
    fn from_iter<T: IntoIterator<Item = Range<u32>>>(runs: T) -> Self {
        let mut runs: Vec<_> = runs.into_iter().filter(|run| !run.is_empty()).collect();
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            if touches {
                run.end = run.end.max(next.end);
            }
            touches
        });
        Self(runs)
    }
}

impl From<Vec<(u32, u32)>> for BlockSet {
    fn from(pairs: Vec<(u32, u32)>) -> Self {
        pairs.into_iter().map(|(start, end)| start..end).collect()
    }
}

impl From<BlockSet> for Vec<(u32, u32)> {
    fn from(set: BlockSet) -> Self {
        set.runs().map(|run| (run.start, run.end)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_just_the_blocks_of_its_runs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [ours, theirs] = [(); 2].map(|()| {
                Vec::from_iter((0..random.u8(..6)).map(|_| random.u32(..30)..random.u32(..30)))
            });
            let holds = |runs: &[Range<u32>], block| runs.iter().any(|run| run.contains(block));
            let left = BlockSet::from_iter(ours.clone()).without(&theirs.iter().cloned().collect());
            let all = Vec::from_iter(0..31);
            let expected = all.iter().filter(|block| holds(&ours, block) && !holds(&theirs, block));
            assert!(left.runs().flatten().eq(expected.clone().copied()));
            assert!(all.iter().filter(|block| left.contains(**block)).eq(expected));
        }
    }
}
