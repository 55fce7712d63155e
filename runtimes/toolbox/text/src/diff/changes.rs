//! Decides which lines of two files count as changed.
//!
//! Two files often have several equally short sets of changes. This makes the same choices among
//! them as GNU diff does, so that the hunks equal the native ones.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::myers::{self, common};
use super::options::{Options, Spaces};

/// The lines of the old file and the new, each with its end if it has one.
pub type Lines<'a> = [&'a [&'a [u8]]; 2];

pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// `-B` or `-I` covers all its lines, so it is shown only beside another change.
    pub is_ignored: bool,
}

pub fn changes(lines: Lines, options: &Options) -> Vec<Change> {
    // A change can slide only as far into the common start and end as the context reaches.
    let [old, new] = lines;
    let head = common(old.iter(), new.iter()).saturating_sub(options.context);
    let tail = common(old[head..].iter().rev(), new[head..].iter().rev());
    let tail = tail.saturating_sub(options.context);

    let mut numbers = HashMap::new();
    let sides = lines.map(|side| {
        Vec::from_iter(side[head..side.len() - tail].iter().map(|line| {
            let next = numbers.len() as u32;
            *numbers.entry(essence(line, options)).or_insert(next)
        }))
    });
    let [mut deleted, mut inserted] = marks(&sides, numbers.len(), options.minimal);
    slide(&sides[0], &mut deleted, &inserted);
    slide(&sides[1], &mut inserted, &deleted);

    let (mut changes, mut x, mut y) = (Vec::new(), 0, 0);
    while x < deleted.len() || y < inserted.len() {
        let (x_end, y_end) = (run_end(&deleted, x), run_end(&inserted, y));
        if (x_end, y_end) != (x, y) {
            let (a, b) = (head + x..head + x_end, head + y..head + y_end);
            let mut both = old[a.clone()].iter().chain(&new[b.clone()]);
            let is_ignored = both.all(|line| is_ignored(line, options));
            changes.push(Change { old: a, new: b, is_ignored });
        }
        (x, y) = (x_end + 1, y_end + 1);
    }
    changes
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn trim_end(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// What is left of a line once the options have had their say.
fn essence<'a>(line: &'a [u8], options: &Options) -> Cow<'a, [u8]> {
    let mut line: Cow<[u8]> = match options.spaces {
        Spaces::Exact => line.into(),
        Spaces::IgnoreTrailing => trim_end(line).into(),
        Spaces::IgnoreAmount => {
            let runs = trim_end(line).chunk_by(|a, b| is_space(a) && is_space(b));
            runs.map(|run| if is_space(&run[0]) { b' ' } else { run[0] }).collect()
        }
        Spaces::IgnoreAll => line.iter().copied().filter(|byte| !is_space(byte)).collect(),
    };
    if options.ignore_case {
        line.to_mut().make_ascii_lowercase();
    }
    line
}

fn is_ignored(line: &[u8], options: &Options) -> bool {
    let text = line.strip_suffix(b"\n").unwrap_or(line);
    let is_blank = text.is_empty() || options.spaces != Spaces::Exact && trim_end(text).is_empty();
    options.ignore_blank_lines && is_blank
        || options.ignored.iter().any(|regex| regex.is_match(text) == Ok(true))
}

/// Searches only among the lines that are worth matching. The others are changed.
fn marks(sides: &[Vec<u32>; 2], kinds: usize, minimal: bool) -> [Vec<bool>; 2] {
    let mut marks = [0, 1].map(|side| {
        let mut counts = vec![0; kinds];
        sides[1 - side].iter().for_each(|line| counts[*line as usize] += 1);
        let matches = Vec::from_iter(sides[side].iter().map(|line| counts[*line as usize]));
        if minimal { vec![false; matches.len()] } else { not_worth_matching(&matches) }
    });
    let kept = [0, 1].map(|side| {
        let lines = sides[side].iter().zip(&marks[side]);
        Vec::from_iter(lines.filter(|(_, is_marked)| !**is_marked).map(|(line, _)| *line))
    });
    for (marks, found) in marks.iter_mut().zip(myers::changed([&kept[0], &kept[1]], minimal)) {
        let open = marks.iter_mut().filter(|is_marked| !**is_marked);
        open.zip(found).for_each(|(mark, found)| *mark = found);
    }
    marks
}

/// The power of two at or below the square root of `number`, and at least 1.
fn rough_root(number: usize) -> usize {
    1 << (number.max(1).ilog2() / 2)
}

/// Given how often each line is in the other file, marks those that never are. It also marks very
/// common lines, such as empty ones, that are scattered deep inside a passage of those: to match
/// them would cut one change into many.
fn not_worth_matching(matches: &[usize]) -> Vec<bool> {
    let often = 5 * rough_root(matches.len() / 64);
    let mut marks = Vec::from_iter(matches.iter().map(|count| *count == 0));
    let mut start = 0;
    for run in matches.chunk_by(|a, b| [a, b].iter().all(|n| **n == 0 || **n > often)) {
        let own = &mut marks[start..start + run.len()];
        start += run.len();
        let (Some(first), Some(last)) = (own.iter().position(|m| *m), own.iter().rposition(|m| *m))
        else {
            continue;
        };
        let passage = &mut own[first..=last];
        let length = passage.len();
        if passage.iter().filter(|is_unique| !**is_unique).count() * 4 > length {
            continue;
        }
        let inner = margin(passage.iter())..length - margin(passage.iter().rev());
        let mut at = 0;
        for group in passage.chunk_by_mut(|a, b| a == b) {
            if inner.contains(&at) && group.len() <= rough_root(length / 4) {
                group.fill(true);
            }
            at += group.len();
        }
    }
    marks
}

/// How far into a passage common lines are still matched: up to three unique lines in a row, or to
/// the first one after eight lines.
fn margin<'a>(unique: impl ExactSizeIterator<Item = &'a bool>) -> usize {
    let (length, mut in_a_row) = (unique.len(), 0);
    let end = unique.enumerate().position(|(index, is_unique)| {
        in_a_row = if *is_unique { in_a_row + 1 } else { 0 };
        in_a_row == 3 || *is_unique && index >= 8
    });
    end.unwrap_or(length)
}

fn run_end(marks: &[bool], start: usize) -> usize {
    start + marks.iter().skip(start).take_while(|is_marked| **is_marked).count()
}

/// A run of changed lines, and how many unchanged ones come before it.
struct Run<'a> {
    lines: &'a [u32],
    marks: &'a mut [bool],
    range: Range<usize>,
    unchanged: usize,
}

impl Run<'_> {
    /// Moves up a line if the files would read the same, and joins a run that it then touches.
    fn up(&mut self) -> bool {
        let Range { start, end } = self.range;
        let can_move = start > 0 && self.lines[start - 1] == self.lines[end - 1];
        if can_move {
            self.marks.swap(start - 1, end - 1);
            let joined = self.marks[..start].iter().rev().take_while(|mark| **mark).count();
            (self.range, self.unchanged) = (start - joined..end - 1, self.unchanged - 1);
        }
        can_move
    }

    fn down(&mut self) -> bool {
        let Range { start, end } = self.range;
        let can_move = self.lines.get(end) == Some(&self.lines[start]);
        if can_move {
            self.marks.swap(start, end);
            (self.range, self.unchanged) =
                (start + 1..run_end(self.marks, end), self.unchanged + 1);
        }
        can_move
    }
}

/// Joins the runs that can be joined. Each then goes to the last place where it faces a change in
/// the other file, or else as far down as it can.
fn slide(lines: &[u32], marks: &mut [bool], other: &[bool]) {
    let faces_change = Vec::from_iter(other.split(|mark| !mark).map(|run| !run.is_empty()));
    let mut run = Run { lines, marks, range: 0..0, unchanged: 0 };
    while let Some(gap) = run.marks[run.range.end..].iter().position(|mark| *mark) {
        let start = run.range.end + gap;
        (run.range, run.unchanged) = (start..run_end(run.marks, start), run.unchanged + gap);
        let best = loop {
            let length = run.range.len();
            while run.up() {}
            let mut best = faces_change[run.unchanged].then_some(run.unchanged);
            while run.down() {
                best = faces_change[run.unchanged].then_some(run.unchanged).or(best);
            }
            if run.range.len() == length {
                break best;
            }
        };
        while best.is_some_and(|best| best < run.unchanged) && run.up() {}
    }
}
