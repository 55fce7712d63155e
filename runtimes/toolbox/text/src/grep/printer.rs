//! Prints what the searcher finds, in the form of GNU's grep.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use grep_searcher::{Searcher, Sink, SinkContext, SinkMatch};
use patterns::Regex;
use support::error::complain;
use support::stdio::Stdout;

use super::options::{Binary, Options, Report};

const SELECTED: u8 = b':';
const CONTEXT: u8 = b'-';
const DEFAULT_COLORS: &str = "ms=01;31:mc=01;31:fn=35:ln=32:bn=32:se=36";

/// A line with its end, if it has one.
struct Line<'a> {
    bytes: &'a [u8],
    number: Option<u64>,
    offset: u64,
    separator: u8,
}

pub struct Printer<'a> {
    options: &'a Options,
    regex: &'a Regex,
    /// As in `GREP_COLORS`, where later settings win. Empty without `--color`.
    colors: String,
    has_printed: bool,

    // The rest is about the current file.
    name: OsString,
    with_name: bool,
    number_width: usize,
    count: u64,
    /// The offset of the line that would continue the last group.
    group_end: Option<u64>,
    has_nul: bool,
    has_hidden_lines: bool,
    pub offset_after_limit: Option<u64>,
}

impl<'a> Printer<'a> {
    pub fn new(options: &'a Options, regex: &'a Regex) -> crate::Result<Self> {
        let own = std::env::var("GREP_COLORS").unwrap_or_default();
        let is_absent = |setting: &&str| match setting.split_once('=') {
            Some((name, color)) => matches!(name, "sl" | "cx") && !color.is_empty(),
            None => matches!(*setting, "rv" | "ne"),
        };
        if let Some(setting) = own.split(':').find(is_absent).filter(|_| options.color) {
            return Err(format!("{setting} in GREP_COLORS is not available here").into());
        }
        Ok(Self {
            options,
            regex,
            colors: if options.color { format!("{DEFAULT_COLORS}:{own}") } else { String::new() },
            has_printed: false,
            name: OsString::new(),
            with_name: false,
            number_width: 0,
            count: 0,
            group_end: None,
            has_nul: false,
            has_hidden_lines: false,
            offset_after_limit: None,
        })
    }

    pub fn begin_file(&mut self, name: &OsStr, with_name: bool, file: &File) {
        (self.name, self.with_name) = (name.into(), with_name);
        (self.count, self.group_end, self.offset_after_limit) = (0, None, None);
        (self.has_nul, self.has_hidden_lines) = (false, false);
        if self.options.initial_tab {
            let size = file.metadata().ok().filter(|about| about.is_file()).map(|a| a.len());
            let most = size.map_or(i64::MAX as u64, |n| n + u64::from(self.options.line_numbers));
            self.number_width = most.to_string().len();
        }
    }

    /// Gives whether the search of the file should go on.
    pub fn note_nul(&mut self) -> bool {
        self.has_nul = true;
        if self.options.binary == Binary::Skip {
            self.count = 0;
        }
        self.options.binary != Binary::Skip
    }

    /// Gives whether a line was selected.
    pub fn end_file(&mut self) -> io::Result<bool> {
        match self.options.report {
            Report::Count => {
                self.print_name(SELECTED)?;
                writeln!(Stdout, "{}", self.count)?;
            }
            Report::Name { if_matched } if if_matched == (self.count > 0) => {
                self.paint("fn", self.name.as_encoded_bytes())?;
                Stdout.write_all(if self.options.null_after_name { b"\0" } else { b"\n" })?;
            }
            _ if self.has_hidden_lines && self.options.binary == Binary::Mention => {
                complain(format_args!("{}: binary file matches", self.name.display()));
            }
            _ => {}
        }
        if self.options.line_buffered {
            Stdout.flush()?;
        }
        Ok(self.count > 0)
    }

    fn paint(&self, part: &str, text: &[u8]) -> io::Result<()> {
        if self.colors.is_empty() {
            return Stdout.write_all(text);
        }
        let mut settings = self.colors.rsplit(':').filter_map(|setting| setting.split_once('='));
        match settings.find(|(name, _)| *name == part || *name == "mt" && part.starts_with('m')) {
            Some((_, "")) | None => Stdout.write_all(text),
            Some((_, color)) => {
                write!(Stdout, "\x1b[{color}m\x1b[K")?;
                Stdout.write_all(text)?;
                Stdout.write_all(b"\x1b[m\x1b[K")
            }
        }
    }

    fn print_name(&self, separator: u8) -> io::Result<()> {
        if !self.with_name {
            return Ok(());
        }
        self.paint("fn", self.name.as_encoded_bytes())?;
        match self.options.null_after_name {
            true => Stdout.write_all(b"\0"),
            false => self.paint("se", &[separator]),
        }
    }

    /// Prints what comes before `text`, which is `skipped` bytes into `line`. Gives false and
    /// prints nothing if `text` is not valid in the locale.
    fn print_head(&mut self, line: &Line, skipped: usize, text: &[u8]) -> io::Result<bool> {
        let options = self.options;
        let may_be_invalid = options.binary != Binary::AsText && !options.regex.bytes;
        if may_be_invalid && str::from_utf8(text).is_err() {
            self.has_hidden_lines = true;
            return Ok(false);
        }
        self.print_name(line.separator)?;
        let offset = options.byte_offsets.then_some(line.offset + skipped as u64);
        for (part, number) in [("ln", line.number), ("bn", offset)] {
            if let Some(number) = number {
                self.paint(part, format!("{number:0$}", self.number_width).as_bytes())?;
                self.paint("se", &[line.separator])?;
            }
        }
        let has_head = self.with_name || options.line_numbers || options.byte_offsets;
        if options.initial_tab && has_head && !text.is_empty() {
            Stdout.write_all(b"\t")?;
        }
        Ok(true)
    }

    /// The next match in `text` that is not empty.
    fn next_match(&self, text: &[u8], mut start: usize) -> io::Result<Option<Range<usize>>> {
        while start < text.len() {
            match self.regex.find_at(text, start).map_err(io::Error::other)? {
                Some(found) if found.is_empty() => start = self.regex.resume_after(text, &found),
                found => return Ok(found),
            }
        }
        Ok(None)
    }

    fn print_line(&mut self, line: &Line) -> io::Result<()> {
        let options = self.options;
        let continues = self.group_end.replace(line.offset + line.bytes.len() as u64);
        if let Some(separator) = &options.group_separator
            && std::mem::replace(&mut self.has_printed, true)
            && continues != Some(line.offset)
        {
            self.paint("se", separator)?;
            Stdout.write_all(b"\n")?;
        }
        let text = line.bytes.strip_suffix(&[options.line_end]).unwrap_or(line.bytes);
        if !options.only_matching && !self.print_head(line, 0, text)? {
            return Ok(());
        }
        let shows_matches = (options.only_matching || options.color)
            && (line.separator == SELECTED) != options.invert;
        let (part, mut done) = (if line.separator == SELECTED { "ms" } else { "mc" }, 0);
        while shows_matches && let Some(found) = self.next_match(text, done)? {
            let matched = &text[found.clone()];
            if !options.only_matching {
                Stdout.write_all(&text[done..found.start])?;
                self.paint(part, matched)?;
            } else if self.print_head(line, found.start, matched)? {
                self.paint(part, matched)?;
                Stdout.write_all(&[options.line_end])?;
            }
            done = found.end;
        }
        if !options.only_matching {
            Stdout.write_all(&text[done..])?;
            Stdout.write_all(&[options.line_end])?;
        }
        if options.line_buffered { Stdout.flush() } else { Ok(()) }
    }
}

/// Each method gives whether the search of the file should go on.
impl Sink for Printer<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        let (bytes, offset) = (found.bytes(), found.absolute_byte_offset());
        // Past the limit, a line that matches is only context.
        let separator = if self.offset_after_limit.is_some() { CONTEXT } else { SELECTED };
        self.count += u64::from(separator == SELECTED);
        if separator == SELECTED && self.options.max_count == Some(self.count) {
            self.offset_after_limit = Some(offset + bytes.len() as u64);
        }
        if self.options.report != Report::Lines {
            return Ok(self.options.report == Report::Count);
        }
        if self.has_nul {
            self.has_hidden_lines = true;
            return Ok(false);
        }
        self.print_line(&Line { bytes, number: found.line_number(), offset, separator })?;
        Ok(true)
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext) -> io::Result<bool> {
        let (bytes, offset) = (context.bytes(), context.absolute_byte_offset());
        if !self.has_nul {
            let number = context.line_number();
            self.print_line(&Line { bytes, number, offset, separator: CONTEXT })?;
        }
        Ok(true)
    }

    fn binary_data(&mut self, _: &Searcher, _: u64) -> io::Result<bool> {
        Ok(self.note_nul())
    }
}
