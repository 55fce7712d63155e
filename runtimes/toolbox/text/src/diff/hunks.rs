//! Prints changes in the formats that patch and ed read.

use std::io::{Result, Write};
use std::ops::Range;

use support::stdio::Stdout;

use super::changes::{Change, Lines};
use super::columns::TAB;
use super::options::{Format, Options};

const MAX_HEADING_BYTES: usize = 40;
const BOLD: &str = "1";
const RED: &str = "31";
const GREEN: &str = "32";
const CYAN: &str = "36";
const PLAIN: &str = "";

pub struct Printer<'a> {
    pub lines: Lines<'a>,
    pub options: &'a Options,
}

impl Printer<'_> {
    /// `titles` name the two files and give their times.
    pub fn print(&self, changes: &[Change], titles: [String; 2]) -> Result<()> {
        let mut shown = changes.iter().filter(|change| !change.is_ignored);
        let marks = match self.options.format {
            Format::Unified => ["---", "+++"],
            Format::Context => ["***", "---"],
            Format::Ed => return shown.rev().try_for_each(|change| self.ed(change)),
            _ => return shown.try_for_each(|change| self.normal(change)),
        };
        for (mark, title) in marks.iter().zip(titles) {
            self.paint(BOLD, format!("{mark} {title}").as_bytes())?;
            writeln!(Stdout)?;
        }
        let context = self.options.context;
        let is_near = |a: &Change, b: &Change| {
            b.old.start - a.old.end < if b.is_ignored { context } else { 2 * context + 1 }
        };
        for hunk in changes.chunk_by(is_near).filter(|hunk| hunk.iter().any(|c| !c.is_ignored)) {
            let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
            let before = context.min(first.old.start);
            let after = context.min(self.lines[0].len() - last.old.end);
            let old = first.old.start - before..last.old.end + after;
            let new = first.new.start - before..last.new.end + after;
            match self.options.format {
                Format::Unified => self.unified(hunk, old, new)?,
                _ => self.context(hunk, [old, new])?,
            }
        }
        Ok(())
    }

    fn paint(&self, color: &str, text: &[u8]) -> Result<()> {
        if !self.options.color || color.is_empty() {
            return Stdout.write_all(text);
        }
        Stdout.write_all(&[b"\x1b[", color.as_bytes(), b"m", text, b"\x1b[0m"].concat())
    }

    fn passage(&self, side: usize, range: Range<usize>, mark: &str, color: &str) -> Result<()> {
        let mark = match self.options.initial_tab {
            true => mark.strip_suffix(' ').unwrap_or(mark).to_owned() + "\t",
            false => mark.into(),
        };
        let mut shown = Vec::new();
        for line in &self.lines[side][range] {
            let text = line.strip_suffix(b"\n").unwrap_or(line);
            shown.clear();
            shown.extend(mark.bytes());
            if self.options.expand_tabs {
                expand_tabs(text, &mut shown);
            } else {
                shown.extend_from_slice(text);
            }
            self.paint(color, &shown)?;
            let is_ended = text.len() < line.len();
            Stdout.write_all(if is_ended { b"\n" } else { b"\n\\ No newline at end of file\n" })?;
        }
        Ok(())
    }

    fn normal(&self, change: &Change) -> Result<()> {
        let Change { old, new, .. } = change;
        self.paint(CYAN, format!("{}{}{}", span(old), letter(change), span(new)).as_bytes())?;
        writeln!(Stdout)?;
        self.passage(0, old.clone(), "< ", RED)?;
        if letter(change) == 'c' {
            writeln!(Stdout, "---")?;
        }
        self.passage(1, new.clone(), "> ", GREEN)
    }

    fn ed(&self, change: &Change) -> Result<()> {
        writeln!(Stdout, "{}{}", span(&change.old), letter(change))?;
        for index in change.new.clone() {
            let is_last = index + 1 == change.new.end;
            // A dot alone would end the text.
            if self.lines[1][index] == b".\n" {
                write!(Stdout, "..\n.\ns/.//\n{}", if is_last { "" } else { "a\n" })?;
            } else {
                self.passage(1, index..index + 1, "", PLAIN)?;
                write!(Stdout, "{}", if is_last { ".\n" } else { "" })?;
            }
        }
        Ok(())
    }

    fn unified(&self, hunk: &[Change], old: Range<usize>, new: Range<usize>) -> Result<()> {
        let place = |range: &Range<usize>| match range.len() {
            0 => format!("{},0", range.start),
            1 => range.end.to_string(),
            length => format!("{},{length}", range.start + 1),
        };
        self.paint(CYAN, format!("@@ -{} +{} @@", place(&old), place(&new)).as_bytes())?;
        self.heading(old.start)?;
        let mut next = old.start;
        for change in hunk {
            self.passage(0, next..change.old.start, " ", PLAIN)?;
            self.passage(0, change.old.clone(), "-", RED)?;
            self.passage(1, change.new.clone(), "+", GREEN)?;
            next = change.old.end;
        }
        self.passage(0, next..old.end, " ", PLAIN)
    }

    fn context(&self, hunk: &[Change], ranges: [Range<usize>; 2]) -> Result<()> {
        write!(Stdout, "***************")?;
        self.heading(ranges[0].start)?;
        for (side, range) in ranges.into_iter().enumerate() {
            let (rule, alone, color) = [("*", "- ", RED), ("-", "+ ", GREEN)][side];
            let title = format!("{} {} {}", rule.repeat(3), span(&range), rule.repeat(4));
            self.paint(CYAN, title.as_bytes())?;
            writeln!(Stdout)?;
            let own = |change: &Change| [&change.old, &change.new][side].clone();
            if hunk.iter().all(|change| own(change).is_empty()) {
                continue;
            }
            let mut next = range.start;
            for change in hunk {
                self.passage(side, next..own(change).start, "  ", color)?;
                let mark = if letter(change) == 'c' { "! " } else { alone };
                self.passage(side, own(change), mark, color)?;
                next = own(change).end;
            }
            self.passage(side, next..range.end, "  ", color)?;
        }
        Ok(())
    }

    /// Ends a hunk's first line, with the nearest line above `start` that `-p` or `-F` matches.
    fn heading(&self, start: usize) -> Result<()> {
        let headings = &self.options.headings;
        let above = &self.lines[0][..if headings.is_empty() { 0 } else { start }];
        let mut above = above.iter().map(|line| line.strip_suffix(b"\n").unwrap_or(line));
        if let Some(line) =
            above.rfind(|line| headings.iter().any(|r| r.is_match(line) == Ok(true)))
        {
            let line = line.trim_ascii_start();
            let line = line[..line.len().min(MAX_HEADING_BYTES)].trim_ascii_end();
            Stdout.write_all(&[b" ", line].concat())?;
        }
        writeln!(Stdout)
    }
}

fn letter(change: &Change) -> char {
    match change {
        _ if change.old.is_empty() => 'a',
        _ if change.new.is_empty() => 'd',
        _ => 'c',
    }
}

/// The first and last line, from 1. An empty range is named by the line before it.
fn span(range: &Range<usize>) -> String {
    match range.len() {
        0 | 1 => range.end.to_string(),
        _ => format!("{},{}", range.start + 1, range.end),
    }
}

fn expand_tabs(text: &[u8], out: &mut Vec<u8>) {
    let mut column = 0;
    for &byte in text {
        if byte == b'\t' {
            out.resize(out.len() + TAB - column % TAB, b' ');
            column = 0;
        } else {
            out.push(byte);
            column += usize::from(matches!(byte, b' '..=b'~'));
        }
    }
}
