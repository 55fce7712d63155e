//! Prints two files side by side.

use std::io::{Result, Write};

use support::stdio::Stdout;
use unicode_width::UnicodeWidthChar;

use super::changes::{Change, Lines};
use super::options::Options;

pub const TAB: usize = 8;
const GUTTER: usize = 3;

struct Columns<'a> {
    options: &'a Options,
    /// The room for each side's text.
    half: usize,
    /// Where the right side begins.
    right: usize,
}

pub fn print(lines: Lines, changes: &[Change], options: &Options) -> Result<()> {
    let step = if options.expand_tabs { 1 } else { TAB };
    let right = (options.width + step + GUTTER) / (2 * step) * step;
    let half = right.saturating_sub(GUTTER).min(options.width.saturating_sub(right));
    let columns = Columns { options, half, right: if half == 0 { options.width } else { right } };
    let ([old, new], mut x, mut y) = (lines, 0, 0);
    for change in changes.iter().filter(|change| !change.is_ignored) {
        columns.common(&old[x..change.old.start], &new[y..change.new.start])?;
        columns.rows(&old[change.old.clone()], &new[change.new.clone()], *b"|<>")?;
        (x, y) = (change.old.end, change.new.end);
    }
    columns.common(&old[x..], &new[y..])
}

impl Columns<'_> {
    fn common(&self, old: &[&[u8]], new: &[&[u8]]) -> Result<()> {
        match self.options {
            Options { suppress_common: true, .. } => Ok(()),
            Options { left_column: true, .. } => self.rows(old, &[], *b" ()"),
            _ => self.rows(old, new, *b" ()"),
        }
    }

    /// The marks are for a row with both sides, with the left only, and with the right only.
    fn rows(&self, old: &[&[u8]], new: &[&[u8]], marks: [u8; 3]) -> Result<()> {
        for index in 0..old.len().max(new.len()) {
            let (left, right) = (old.get(index), new.get(index));
            let ends = [left, right].map(|line| line.is_some_and(|line| line.ends_with(b"\n")));
            let mark = match (left, right, marks[0], ends) {
                (_, None, ..) => marks[1],
                (None, ..) => marks[2],
                (_, _, b'|', [true, false]) => b'/',
                (_, _, b'|', [false, true]) => b'\\',
                _ => marks[0],
            };
            let color = [(b'<', "31"), (b'>', "32")].into_iter().find(|(own, _)| *own == mark);
            let color = color.filter(|_| self.options.color);
            let mut row = color.map_or(Vec::new(), |(_, code)| format!("\x1b[{code}m").into());
            let mut column = left.map_or(0, |line| self.cell(line, 0, &mut row));
            if mark != b' ' {
                let middle = (self.half + self.right).saturating_sub(1) / 2;
                self.pad(column, middle, &mut row);
                row.push(mark);
                column = middle + 1;
            }
            if let Some(line) = right.filter(|line| **line != b"\n") {
                self.pad(column, self.right, &mut row);
                self.cell(line, self.right, &mut row);
            }
            row.extend(ends.contains(&true).then_some(b'\n'));
            row.extend(color.iter().flat_map(|_| b"\x1b[0m"));
            Stdout.write_all(&row)?;
        }
        Ok(())
    }

    fn pad(&self, mut column: usize, goal: usize, row: &mut Vec<u8>) {
        while !self.options.expand_tabs && (column + 1).next_multiple_of(TAB) <= goal {
            row.push(b'\t');
            column = (column + 1).next_multiple_of(TAB);
        }
        row.resize(row.len() + goal.saturating_sub(column), b' ');
    }

    /// Adds as much of `line` as fits, and gives the width of that.
    fn cell(&self, line: &[u8], indent: usize, row: &mut Vec<u8>) -> usize {
        let (mut wanted, mut shown) = (0_usize, 0);
        for chunk in line.strip_suffix(b"\n").unwrap_or(line).utf8_chunks() {
            for c in chunk.valid().chars() {
                if c == '\r' {
                    row.push(b'\r');
                    self.pad(0, indent, row);
                    (wanted, shown) = (0, 0);
                } else if c == '\t' {
                    let stop = (wanted + 1).next_multiple_of(TAB);
                    if wanted == shown && (self.options.expand_tabs || stop < self.half) {
                        self.pad(shown, stop.min(self.half), row);
                        shown = stop.min(self.half);
                    }
                    wanted = stop;
                } else {
                    wanted += c.width().unwrap_or(0);
                    if wanted <= self.half {
                        row.extend(c.encode_utf8(&mut [0; 4]).bytes());
                        shown = wanted;
                    }
                }
            }
            if wanted < self.half {
                row.extend(chunk.invalid());
            }
        }
        shown
    }
}
