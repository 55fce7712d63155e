//! A hunk, and the search for its place in a file.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Context,
    Removed,
    Added,
}

/// The text has its end, unless it is the last of a file that has none.
pub type Line = (Kind, Vec<u8>);

#[derive(Clone, Default)]
pub struct Hunk {
    /// The index in the old file and in the new at which it begins.
    pub starts: [usize; 2],
    pub lines: Vec<Line>,
    /// What follows the second `@@`.
    pub heading: Vec<u8>,
}

/// Where a hunk may go.
pub struct Search<'a> {
    pub file: &'a [&'a [u8]],
    /// The lines before this are past changing.
    pub settled: usize,
    /// How far from its stated place the last hunk was.
    pub offset: isize,
    pub ignore_spaces: bool,
}

impl Hunk {
    pub fn reverse(&mut self) {
        self.starts.reverse();
        for (kind, _) in &mut self.lines {
            *kind = match *kind {
                Kind::Context => Kind::Context,
                Kind::Removed => Kind::Added,
                Kind::Added => Kind::Removed,
            };
        }
        let is_change = |line: &(Kind, _)| line.0 != Kind::Context;
        for change in self.lines.chunk_by_mut(|a, b| is_change(a) && is_change(b)) {
            change.sort_by_key(|(kind, _)| *kind == Kind::Added);
        }
    }

    /// The lines of the old file, or those of the new.
    pub fn side(&self, side: usize) -> impl Iterator<Item = &[u8]> {
        let other = [Kind::Added, Kind::Removed][side];
        self.lines.iter().filter(move |(kind, _)| *kind != other).map(|(_, text)| &text[..])
    }

    /// Whether it says that the file is empty on that side.
    pub fn is_void(&self, side: usize) -> bool {
        self.starts[side] == 0 && self.side(side).next().is_none()
    }

    /// How many lines of context it begins and ends with.
    pub fn margins(&self) -> [usize; 2] {
        let is_context = |(kind, _): &&(Kind, _)| *kind == Kind::Context;
        let lines = || self.lines.iter();
        [lines().take_while(is_context).count(), lines().rev().take_while(is_context).count()]
    }

    /// The nearest index at which it fits, if up to `fuzz` lines of context at each end need not.
    pub fn locate(&self, search: &Search, fuzz: usize) -> Option<usize> {
        let (old, file) = (Vec::from_iter(self.side(0)), search.file);
        let guess = self.starts[0].saturating_add_signed(search.offset);
        if old.is_empty() {
            return Some(guess).filter(|guess| *guess >= search.settled);
        }
        // A margin that is shorter than the other was cut off by an end of the file.
        let [before, after] = self.margins();
        let [head, tail] = [before, after].map(|own| (own + fuzz).checked_sub(before.max(after)));
        let compared = head.unwrap_or(0)..old.len() - tail.unwrap_or(0);
        let same = |a: &[u8], b: &[u8]| a == b || search.ignore_spaces && words(a).eq(words(b));
        let fits = |at: &usize| {
            let matches = |n: usize| file.get(at + n).is_some_and(|line| same(line, old[n]));
            at + before >= search.settled
                && at + compared.end <= file.len()
                && compared.clone().all(matches)
        };
        if head.is_none() && self.starts[0] == 0 {
            Some(0).filter(fits)
        } else if tail.is_none() {
            file.len().checked_sub(old.len()).filter(fits)
        } else {
            let guess = guess.min(file.len());
            let around = (0..=file.len()).flat_map(|n| [Some(guess + n), guess.checked_sub(n)]);
            around.flatten().find(|at| (*at >= guess || *at >= search.settled) && fits(at))
        }
    }

    /// Adds it to a file of rejects, as if it began `growth` lines later.
    pub fn write(&self, growth: isize, out: &mut Vec<u8>) {
        let [old, new] = [0, 1].map(|side| {
            let start = self.starts[side].saturating_add_signed(growth);
            match self.side(side).count() {
                0 => format!("{start},0"),
                1 => format!("{}", start + 1),
                length => format!("{},{length}", start + 1),
            }
        });
        out.extend([format!("@@ -{old} +{new} @@").as_bytes(), &self.heading, b"\n"].concat());
        for (kind, text) in &self.lines {
            out.push(b" -+"[*kind as usize]);
            out.extend(text);
        }
    }
}

/// The words of a line, after an empty one if it is indented.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = line.split(|byte| b" \t\n".contains(byte)).enumerate();
    pieces.filter(|(index, word)| *index == 0 || !word.is_empty()).map(|(_, word)| word)
}
