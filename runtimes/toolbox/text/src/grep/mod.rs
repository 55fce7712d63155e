//! GNU's grep, as a front end to the searcher of ripgrep.

mod options;
mod printer;

use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::os::wasi::ffi::OsStrExt;
use std::path::Path;

use grep_matcher::LineTerminator;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};
use patterns::{Extent, Glob, Regex, Syntax};
use support::error::complain;
use support::find::FileInformation;
use support::stdio::{self, BUFFER_BYTES};
use walkdir::WalkDir;

use crate::Result;
use options::{Folders, Options, Report};
use printer::Printer;

struct Grep<'a> {
    options: &'a Options,
    regex: &'a Regex,
    searcher: Searcher,
    printer: Printer<'a>,
    /// The file that the lines go to. To search it might never end.
    output: Option<FileInformation>,
    has_matched: bool,
    has_failed: bool,
}

/// Seems to end once, after some bytes, and then goes on.
struct Pausing<R> {
    reader: R,
    pause_after: Option<usize>,
}

impl<R: Read> Read for Pausing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pause_after.take_if(|left| *left == 0).is_some() {
            return Ok(0);
        }
        let count = self.reader.read(buffer)?;
        self.pause_after = self.pause_after.map(|left| left.saturating_sub(count));
        Ok(count)
    }
}

pub fn main(syntax: Option<Syntax>) -> Result<i32> {
    let options = &Options::parse(syntax)?;
    let regex = &Regex::any_of(&options.patterns, options.regex)?;
    regex.warnings.iter().for_each(|warning| complain(format_args!("warning: {warning}")));
    let selects_nothing = match &options.patterns[..] {
        [] => !options.invert,
        [only] => only.is_empty() && options.invert && options.regex.extent == Extent::Any,
        _ => false,
    };
    if (selects_nothing || options.max_count == Some(0))
        && options.report != (Report::Name { if_matched: false })
    {
        return Ok(1);
    }
    let searcher = SearcherBuilder::new()
        .line_terminator(LineTerminator::byte(options.line_end))
        .binary_detection(match options.detects_binary() {
            true => BinaryDetection::convert(0),
            false => BinaryDetection::none(),
        })
        .bom_sniffing(false)
        .invert_match(options.invert)
        .line_number(options.line_numbers)
        .before_context(options.before)
        .after_context(options.after)
        .max_matches(options.max_count)
        .build();
    let output = stdio::standard(1).metadata().ok();
    let output = output.filter(|about| about.is_file() && options.report == Report::Lines);
    let (output, printer) =
        (output.as_ref().map(FileInformation::of), Printer::new(options, regex)?);
    let mut grep =
        Grep { options, regex, searcher, printer, output, has_matched: false, has_failed: false };
    let flow = match &options.files[..] {
        [] if options.folders == Folders::Recurse => grep.walk(None),
        [] => grep.operand("-".as_ref()),
        files => files.iter().try_for_each(|file| grep.operand(file.as_ref())),
    };
    Ok(if grep.has_failed && flow.is_continue() { 2 } else { i32::from(!grep.has_matched) })
}

impl Grep<'_> {
    /// Each search breaks once `-q` has its answer.
    fn operand(&mut self, path: &Path) -> ControlFlow<()> {
        let options = self.options;
        let with_name = options.files.len() > 1;
        if path.as_os_str() == "-" {
            let label = options.label.as_deref().unwrap_or("(standard input)".as_ref());
            return self.search(stdio::open(path), label, with_name);
        }
        // A wildcard may match any end of an operand that begins after a slash.
        let name = path.as_os_str().as_encoded_bytes();
        let starts = [0].into_iter().chain(memchr::memchr_iter(b'/', name).map(|slash| slash + 1));
        let matches = |glob: &Glob| starts.clone().any(|start| glob.matches(&name[start..]));
        let is_wanted = match fs::metadata(path) {
            Ok(about) if about.is_dir() => match options.folders {
                _ if options.excluded_folders.iter().any(matches) => false,
                Folders::Recurse => {
                    let slashes = name.iter().rev().take_while(|byte| **byte == b'/').count();
                    let root = &name[..name.len() - slashes.saturating_sub(1)];
                    return self.walk(Some(OsStr::from_bytes(root).as_ref()));
                }
                folders => folders == Folders::Read,
            },
            Ok(about) => (about.is_file() || !options.skip_devices) && self.is_included(matches),
            Err(_) => true,
        };
        if !is_wanted {
            return ControlFlow::Continue(());
        }
        self.search(File::open(path), path.as_ref(), with_name)
    }

    /// The last filter that matches decides. If none does, the first one's opposite holds.
    fn is_included(&self, matches: impl Fn(&Glob) -> bool) -> bool {
        let filters = &self.options.filters;
        match filters.iter().rfind(|(_, glob)| matches(glob)) {
            Some((includes, _)) => *includes,
            None => filters.first().is_none_or(|(includes, _)| !includes),
        }
    }

    /// Searches below `root`, or else below the working folder, with no `./` before the names.
    fn walk(&mut self, root: Option<&Path>) -> ControlFlow<()> {
        let options = self.options;
        let start = root.unwrap_or(".".as_ref());
        let mut entries =
            WalkDir::new(start).min_depth(1).follow_links(options.follow_links).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    match (error.path().unwrap_or(start).as_os_str(), error.io_error()) {
                        (path, Some(cause)) => self.fail(path, cause),
                        (path, None) => complain(format_args!(
                            "{}: warning: recursive directory loop",
                            path.display()
                        )),
                    }
                    continue;
                }
            };
            let matches = |glob: &Glob| glob.matches(entry.file_name().as_encoded_bytes());
            if entry.file_type().is_dir() && options.excluded_folders.iter().any(matches) {
                entries.skip_current_dir();
            } else if entry.file_type().is_file() && self.is_included(matches) {
                let path = entry.path();
                let name = path.strip_prefix(".").ok().filter(|_| root.is_none()).unwrap_or(path);
                self.search(File::open(path), name.as_ref(), true)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn search(&mut self, file: io::Result<File>, name: &OsStr, with_name: bool) -> ControlFlow<()> {
        if let Err(error) = file.and_then(|file| self.search_open(file, name, with_name)) {
            self.fail(name, error);
        }
        match self.has_matched && self.options.report == Report::Nothing {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn search_open(&mut self, mut file: File, name: &OsStr, with_name: bool) -> io::Result<()> {
        if self.output.is_some() && self.output == Some(FileInformation::of(&file.metadata()?)) {
            return Err(io::Error::other("input file is also the output"));
        }
        let start = self.options.max_count.and_then(|_| file.stream_position().ok());
        self.printer.begin_file(name, self.options.with_names.unwrap_or(with_name), &file);
        let searched = self.search_lines(&file);
        self.has_matched |= self.printer.end_file()?;
        // After `-m`, a command that shares the file reads on from the last match.
        if let (Some(start), Some(offset)) = (start, self.printer.offset_after_limit) {
            let _ = file.seek(SeekFrom::Start(start + offset));
        }
        searched
    }

    /// The searcher begins by reading exactly three bytes, to look for a byte order mark.
    fn search_lines(&mut self, file: &File) -> io::Result<()> {
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file);
        let first = reader.fill_buf()?;
        // It would print a line that ends within them before it saw that the file is binary.
        let has_nul = self.options.detects_binary() && memchr::memchr(0, first).is_some();
        if has_nul && !self.printer.note_nul() {
            return Ok(());
        }
        // And it would keep a shorter line of a pipe waiting.
        let pause_after = Some(first.len()).filter(|length| *length < 3);
        self.searcher.search_reader(self.regex, Pausing { reader, pause_after }, &mut self.printer)
    }

    fn fail(&mut self, name: &OsStr, error: impl Display) {
        self.has_failed = true;
        if !self.options.no_messages {
            complain(format_args!("{}: {error}", name.display()));
        }
    }
}
