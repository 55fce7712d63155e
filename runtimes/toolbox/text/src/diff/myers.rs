//! Finds a short edit script, by the linear-space method of Myers' "An O(ND) Difference Algorithm
//! and Its Variations". Ties are broken so that the script is the one that GNU's diff prints.

use std::ops::Range;

/// After this many edits the search settles for the furthest point so far, to bound its time.
const PATIENCE: isize = 4096;

/// Marks the items of each side that are not in a longest common subsequence.
pub fn changed(sides: [&[u32]; 2], minimal: bool) -> [Vec<bool>; 2] {
    let [old, new] = sides;
    let mut marks = sides.map(|side| vec![false; side.len()]);
    let mut fronts = [(); 2].map(|()| Front::new(old.len(), new.len()));
    let mut pending = vec![(0..old.len(), 0..new.len())];
    while let Some((mut a, mut b)) = pending.pop() {
        let head = common(old[a.clone()].iter(), new[b.clone()].iter());
        (a.start, b.start) = (a.start + head, b.start + head);
        let tail = common(old[a.clone()].iter().rev(), new[b.clone()].iter().rev());
        (a.end, b.end) = (a.end - tail, b.end - tail);
        if a.is_empty() || b.is_empty() {
            marks[0][a].fill(true);
            marks[1][b].fill(true);
        } else {
            let (x, y) = middle(&old[a.clone()], &new[b.clone()], &mut fronts, minimal);
            let (x, y) = (a.start + x as usize, b.start + y as usize);
            pending.extend([(a.start..x, b.start..y), (x..a.end, y..b.end)]);
        }
    }
    marks
}

/// How many items two sequences begin with in common.
pub fn common<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// How far a search from one corner has come on each diagonal. Both the distance `x` and the
/// diagonal `x - y` count from that corner.
struct Front {
    reach: Vec<isize>,
    /// The index of diagonal 0.
    origin: isize,
    /// Every second one of these has been reached.
    diagonals: Range<isize>,
}

impl Front {
    fn new(old: usize, new: usize) -> Self {
        Self { reach: vec![0; old + new + 3], origin: new as isize + 1, diagonals: 0..1 }
    }

    fn at(&mut self, diagonal: isize) -> &mut isize {
        &mut self.reach[(self.origin + diagonal) as usize]
    }

    /// Spends one more edit on every diagonal, and follows the items that then match.
    fn advance(&mut self, width: isize, height: isize, same: impl Fn(isize, isize) -> bool) {
        let Range { start, end } = self.diagonals;
        (*self.at(start - 1), *self.at(end)) = (-1, -1);
        let first = if start > -height { start - 1 } else { start + 1 };
        let last = if end <= width { end } else { end - 2 };
        for diagonal in (first..=last).step_by(2) {
            let by_deletion = if diagonal > start { *self.at(diagonal - 1) + 1 } else { -1 };
            let by_insertion = if diagonal < end - 1 { *self.at(diagonal + 1) } else { -1 };
            let mut x = by_deletion.max(by_insertion);
            while x < width && x - diagonal < height && same(x, x - diagonal) {
                x += 1;
            }
            *self.at(diagonal) = x;
        }
        self.diagonals = first..last + 1;
    }

    fn furthest(&mut self, width: isize, height: isize) -> (isize, isize) {
        let points = self.diagonals.clone().step_by(2).map(|diagonal| {
            let x = (*self.at(diagonal)).min(width).min(height + diagonal);
            (x, x - diagonal)
        });
        points.max_by_key(|(x, y)| x + y).unwrap_or_default()
    }
}

/// A point half way along a shortest script. The sides differ at both ends, and are not empty.
fn middle(old: &[u32], new: &[u32], fronts: &mut [Front; 2], minimal: bool) -> (isize, isize) {
    let (width, height) = (old.len() as isize, new.len() as isize);
    let (skew, [forward, backward]) = (width - height, fronts);
    for front in [&mut *forward, &mut *backward] {
        (front.diagonals, *front.at(0)) = (0..1, 0);
    }
    // The highest diagonal, as seen from the start, on which the two searches have met.
    let meeting = |forward: &mut Front, backward: &mut Front| {
        forward.diagonals.clone().step_by(2).rev().find(|&diagonal| {
            backward.diagonals.contains(&(skew - diagonal))
                && *forward.at(diagonal) + *backward.at(skew - diagonal) >= width
        })
    };
    for _ in 0..if minimal { isize::MAX } else { PATIENCE } {
        forward.advance(width, height, |x, y| old[x as usize] == new[y as usize]);
        if skew % 2 != 0
            && let Some(diagonal) = meeting(forward, backward)
        {
            let x = *forward.at(diagonal);
            return (x, x - diagonal);
        }
        backward.advance(width, height, |x, y| {
            old[(width - 1 - x) as usize] == new[(height - 1 - y) as usize]
        });
        if skew % 2 == 0
            && let Some(diagonal) = meeting(forward, backward)
        {
            let x = width - *backward.at(skew - diagonal);
            return (x, x - diagonal);
        }
    }
    let ((x, y), (back_x, back_y)) =
        (forward.furthest(width, height), backward.furthest(width, height));
    if x + y > back_x + back_y { (x, y) } else { (width - back_x, height - back_y) }
}
