//! Applies one file's hunks to its text, and says how each fared.

use std::io::{Result, Write};

use support::stdio::Stdout;

use super::header::Header;
use super::hunk::{Hunk, Kind, Search};
use super::options::Options;

/// The patch of one file.
pub struct Patch {
    pub header: Header,
    pub hunks: Vec<Hunk>,
    pub is_reversed: bool,
    pub is_skipped: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub text: Vec<u8>,
    pub rejects: Vec<u8>,
    pub failures: usize,
    /// Some hunk failed or was not exactly where it said, or the patch had to be reversed.
    pub is_inexact: bool,
}

impl Patch {
    pub fn reverse(&mut self) {
        self.is_reversed ^= true;
        self.header.sides.reverse();
        self.hunks.iter_mut().for_each(Hunk::reverse);
    }

    /// Says why the patch looks reversed, and reverses or skips it as the options say. There is no
    /// terminal, so each question gets its default answer.
    pub fn doubt(&mut self, reason: &str, options: &Options) -> Result<()> {
        let verb = if self.is_reversed { "Ignor" } else { "Assum" };
        let decision = match options {
            Options { forward: true, .. } => "Skipping patch.".into(),
            Options { force: true, .. } => "Applying it anyway.".into(),
            Options { batch: true, .. } => format!("{verb}ing -R."),
            _ => {
                let last = if options.silent { "" } else { "\nSkipping patch." };
                format!("{verb}e -R? [n] \nApply anyway? [n] {last}")
            }
        };
        self.is_skipped = options.forward || !options.force && !options.batch;
        if !self.is_skipped && !options.force {
            self.reverse();
        }
        match options.silent && (options.forward || options.force || options.batch) {
            true => Ok(()),
            false => writeln!(Stdout, "{reason}  {decision}"),
        }
    }

    /// Gives the place of a hunk, and the fuzz that it needs.
    fn locate(
        &mut self,
        index: usize,
        search: &Search,
        options: &Options,
    ) -> Result<Option<(usize, usize)>> {
        let [before, after] = self.hunks[index].margins();
        for fuzz in 0..=options.fuzz.min(before.max(after)) {
            if let Some(at) = self.hunks[index].locate(search, fuzz) {
                return Ok(Some((at, fuzz)));
            }
            if index == 0 && !options.force && self.is_reversed == options.reverse {
                let mut reversed = self.hunks[0].clone();
                reversed.reverse();
                if let Some(at) = reversed.locate(search, fuzz) {
                    let reason = match self.is_reversed {
                        true => "Unreversed patch detected!",
                        false => "Reversed (or previously applied) patch detected!",
                    };
                    self.doubt(reason, options)?;
                    return Ok((!self.is_skipped).then_some((at, fuzz)));
                }
            }
        }
        Ok(None)
    }

    pub fn apply(&mut self, text: &[u8], options: &Options) -> Result<Outcome> {
        let file = &Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n'));
        let ignore_spaces = options.ignore_spaces;
        let mut search = Search { file, settled: 0, offset: 0, ignore_spaces };
        let (mut outcome, mut growth) = (Outcome::default(), 0);
        for index in 0..self.hunks.len() {
            let found = if self.is_skipped { None } else { self.locate(index, &search, options)? };
            let hunk = &self.hunks[index];
            let would_overwrite = self.header.sides[0].is_absent && !file.is_empty();
            let found = found.filter(|_| !(would_overwrite && hunk.is_void(0)));
            let is_insertion = hunk.side(0).next().is_none();
            let line =
                (found.map_or(hunk.starts[0], |(at, _)| at) + 1).saturating_add_signed(growth);
            let report = if let Some((at, fuzz)) = found {
                search.offset = at as isize - hunk.starts[0] as isize;
                splice(hunk, at, &mut search, &mut outcome.text);
                growth += hunk.side(1).count() as isize - hunk.side(0).count() as isize;
                if fuzz == 0 && search.offset == 0 {
                    continue;
                }
                format!("succeeded at {line}{}", inexactness(fuzz, search.offset))
            } else {
                hunk.write(growth, &mut outcome.rejects);
                outcome.failures += 1;
                let has_cr = |line: Option<&[u8]>| line.map(|line| line.ends_with(b"\r\n"));
                let near = file.get(hunk.starts[0]).or(file.last()).copied();
                let ends_differ = !is_insertion
                    && has_cr(near).is_some_and(|cr| Some(cr) != has_cr(hunk.side(0).next()));
                let cause = if ends_differ { " (different line endings)" } else { "" };
                format!("FAILED at {line}{cause}")
            };
            outcome.is_inexact = true;
            if !options.silent && !self.is_skipped {
                writeln!(Stdout, "Hunk #{} {report}.", index + 1)?;
            }
        }
        outcome.is_inexact |= self.is_reversed != options.reverse;
        copy_up_to(file.len(), &mut search, &mut outcome.text);
        Ok(outcome)
    }
}

fn inexactness(fuzz: usize, offset: isize) -> String {
    let fuzz = if fuzz == 0 { String::new() } else { format!(" with fuzz {fuzz}") };
    match offset {
        0 => fuzz,
        1 => format!("{fuzz} (offset 1 line)"),
        _ => format!("{fuzz} (offset {offset} lines)"),
    }
}

/// Writes the file up to the hunk's last change. The context comes from the file, as it may differ.
fn splice(hunk: &Hunk, mut at: usize, search: &mut Search, out: &mut Vec<u8>) {
    for (kind, text) in &hunk.lines {
        if *kind != Kind::Context {
            copy_up_to(at, search, out);
        }
        match kind {
            Kind::Added => push_line(text, out),
            Kind::Removed => (at, search.settled) = (at + 1, at + 1),
            Kind::Context => at += 1,
        }
    }
}

fn copy_up_to(end: usize, search: &mut Search, out: &mut Vec<u8>) {
    let lines = search.file.get(search.settled..end.min(search.file.len()));
    lines.unwrap_or_default().iter().for_each(|line| push_line(line, out));
    search.settled = search.settled.max(end);
}

/// A line with no end gets one if another follows it.
fn push_line(line: &[u8], out: &mut Vec<u8>) {
    if out.last().is_some_and(|byte| *byte != b'\n') {
        out.push(b'\n');
    }
    out.extend_from_slice(line);
}
