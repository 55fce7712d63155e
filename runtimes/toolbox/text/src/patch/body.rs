//! Reads hunks in the unified, context and normal formats.

use super::hunk::{Hunk, Kind, Line};
use crate::Result;

/// An editor may have dropped this many empty lines of context from the end of a patch.
const MAX_LOST_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Unified,
    Context,
    Normal,
}

pub struct Reader<'a> {
    pub lines: Vec<&'a [u8]>,
    pub next: usize,
    pub strips_cr: bool,
}

/// Reads `first` or `first,second`.
fn pair(text: &str) -> Option<(usize, Option<usize>)> {
    // The limit leaves room to add to them.
    let number = |digits: &str| digits.parse().ok().filter(|number| *number < 1 << 30);
    match text.split_once(',') {
        Some((first, second)) => Some((number(first)?, Some(number(second)?))),
        None => Some((number(text)?, None)),
    }
}

/// Reads a line such as `2,3c4`, and gives the index and the length of each side.
fn normal_command(line: &[u8]) -> Option<[(usize, usize); 2]> {
    let line = str::from_utf8(line).ok()?.trim_end();
    let (old, new) = line.split_once(['a', 'c', 'd'])?;
    let side = |text, empty_if| match pair(text)? {
        (line_before, _) if line.contains(empty_if) => Some((line_before, 0)),
        (first, last) => {
            Some((first.checked_sub(1)?, last.unwrap_or(first).checked_sub(first)? + 1))
        }
    };
    Some([side(old, 'a')?, side(new, 'd')?])
}

impl Reader<'_> {
    pub fn peek(&self, ahead: usize) -> &[u8] {
        self.lines.get(self.next + ahead).copied().unwrap_or_default()
    }

    /// The format of the hunk that begins here, if one does.
    pub fn format(&self) -> Option<Format> {
        let (line, next) = (self.peek(0), self.peek(1));
        if line.starts_with(b"@@ -") {
            Some(Format::Unified)
        } else if line.starts_with(b"********") && next.starts_with(b"*** ") {
            Some(Format::Context)
        } else {
            let has_text = next.starts_with(b"< ") || next.starts_with(b"> ");
            normal_command(line).filter(|_| has_text).map(|_| Format::Normal)
        }
    }

    pub fn hunk(&mut self, format: Format) -> Result<Hunk> {
        match format {
            Format::Unified => self.unified(),
            Format::Context => self.context(),
            Format::Normal => self.normal(),
        }
    }

    fn malformed(&self) -> String {
        let line = String::from_utf8_lossy(self.peek(0));
        format!("malformed patch at line {}: {line}", self.next + 1)
    }

    /// Takes a line without its first `skipped` bytes, and the note after it that it has no end.
    fn text(&mut self, skipped: usize) -> Vec<u8> {
        let line = self.peek(0);
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").filter(|_| self.strips_cr).unwrap_or(line);
        let mut text = line.get(skipped..).unwrap_or_default().to_vec();
        self.next += 1;
        if self.peek(0).starts_with(b"\\") {
            self.next += 1;
        } else {
            text.push(b'\n');
        }
        text
    }

    fn unified(&mut self) -> Result<Hunk> {
        let header = self.peek(0)[4..].trim_ascii_end();
        let end = header.iter().position(|byte| *byte == b'@').ok_or_else(|| self.malformed())?;
        let heading = header.get(end + 2..).unwrap_or_default().into();
        let ranges = String::from_utf8_lossy(&header[..end]);
        let ranges = ranges.split_once('+').and_then(|(a, b)| pair(a.trim()).zip(pair(b.trim())));
        let ranges: [_; 2] = ranges.ok_or_else(|| self.malformed())?.into();
        let mut left = ranges.map(|(_, length)| length.unwrap_or(1));
        let starts = [0, 1].map(|side| ranges[side].0.saturating_sub(left[side].min(1)));
        let mut lines = Vec::new();
        self.next += 1;
        while left != [0, 0] {
            let (kind, skipped) = match self.peek(0) {
                [] if left[1] > MAX_LOST_LINES => Err("unexpected end of file in patch")?,
                [b' ', ..] => (Kind::Context, 1),
                [] | [b'\n' | b'\t', ..] | b"\r\n" => (Kind::Context, 0),
                [b'-', ..] => (Kind::Removed, 1),
                [b'+', ..] => (Kind::Added, 1),
                _ => return Err(self.malformed().into()),
            };
            for (count, other) in left.iter_mut().zip([Kind::Added, Kind::Removed]) {
                *count =
                    count.checked_sub((kind != other).into()).ok_or_else(|| self.malformed())?;
            }
            lines.push((kind, self.text(skipped)));
        }
        if lines.iter().all(|(kind, _)| *kind == Kind::Context) {
            self.next -= 1;
            return Err(self.malformed().into());
        }
        Ok(Hunk { starts, lines, heading })
    }

    fn normal(&mut self) -> Result<Hunk> {
        let sides = normal_command(self.peek(0)).ok_or_else(|| self.malformed())?;
        let mut hunk = Hunk { starts: sides.map(|(start, _)| start), ..Hunk::default() };
        self.next += 1;
        for (side, (mark, kind)) in [(b'<', Kind::Removed), (b'>', Kind::Added)].iter().enumerate()
        {
            let is_divided = side == 1 && sides.iter().all(|(_, length)| *length > 0);
            self.next += usize::from(is_divided && self.peek(0).starts_with(b"---"));
            for _ in 0..sides[side].1 {
                if self.peek(0).first() != Some(mark) {
                    return Err(self.malformed().into());
                }
                hunk.lines.push((*kind, self.text(2)));
            }
        }
        Ok(hunk)
    }

    fn context(&mut self) -> Result<Hunk> {
        self.next += 1;
        let (old_first, old) = self.context_side(b"*** ", Kind::Removed)?;
        let (new_first, new) = self.context_side(b"--- ", Kind::Added)?;
        // A side with no changes is left out, so either may have to supply the context.
        let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
        let mut hunk = Hunk::default();
        while let Some(line) = (old.next_if(|line| line.0 != Kind::Context))
            .or_else(|| new.next_if(|line| line.0 != Kind::Context))
            .or_else(|| old.next().or(new.next()))
        {
            hunk.lines.push(line);
        }
        for (side, first) in [old_first, new_first].into_iter().enumerate() {
            hunk.starts[side] = first.saturating_sub(hunk.side(side).count().min(1));
        }
        Ok(hunk)
    }

    /// Gives the number of its first line, and its lines.
    fn context_side(&mut self, rule: &[u8], change: Kind) -> Result<(usize, Vec<Line>)> {
        let range = self.peek(0).strip_prefix(rule).map(String::from_utf8_lossy);
        let range = range.and_then(|range| pair(range.split(' ').next()?));
        let (first, last) = range.ok_or_else(|| self.malformed())?;
        let (length, mut lines) = ((last.unwrap_or(first) + 1).saturating_sub(first), Vec::new());
        self.next += 1;
        while lines.len() < length {
            let kind = match self.peek(0) {
                [b' ', b' ' | b'\t', ..] => Kind::Context,
                [b'!' | b'-' | b'+', b' ' | b'\t', ..] => change,
                _ if lines.is_empty() => break,
                b"\n" => Kind::Context,
                _ => return Err(self.malformed().into()),
            };
            lines.push((kind, self.text(2)));
        }
        Ok((first, lines))
    }
}
