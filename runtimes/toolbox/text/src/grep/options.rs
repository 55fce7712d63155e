//! The command line of grep.

use std::ffi::OsString;

use patterns::{Extent, Glob, Newlines, Syntax};

use crate::Result;
use crate::arguments::{Arguments, lines_of, unknown};

const USAGE: &str = "grep [OPTION]... PATTERNS [FILE]...
Patterns: -E -F -G -P  -e PATTERNS  -f FILE  -i -w -x -v -z
Output:   -c -l -L -o -q -s  -n -b -H -h -T -Z  -m NUM  --label=NAME  --color[=WHEN]
          --line-buffered
Context:  -A NUM  -B NUM  -C NUM  -NUM  --group-separator=TEXT  --no-group-separator
Files:    -r -R  --include=GLOB  --exclude=GLOB  --exclude-from=FILE  --exclude-dir=GLOB
          -a -I  --binary-files=TYPE  -d ACTION  -D ACTION";

/// What is printed for each file. Where two are asked for, the later in this list wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    #[default]
    Lines,
    Count,
    Name {
        if_matched: bool,
    },
    Nothing,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Binary {
    /// Says that the file matches, and prints no line.
    #[default]
    Mention,
    AsText,
    Skip,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Folders {
    #[default]
    Read,
    Skip,
    Recurse,
}

#[derive(Default)]
pub struct Options {
    pub patterns: Vec<Vec<u8>>,
    pub regex: patterns::Options,
    pub invert: bool,
    pub line_end: u8,
    pub max_count: Option<u64>,

    pub files: Vec<OsString>,
    pub folders: Folders,
    pub follow_links: bool,
    pub skip_devices: bool,
    pub binary: Binary,
    /// Each is true for `--include`, and false for `--exclude`.
    pub filters: Vec<(bool, Glob)>,
    pub excluded_folders: Vec<Glob>,

    pub report: Report,
    pub only_matching: bool,
    pub with_names: Option<bool>,
    pub label: Option<OsString>,
    pub line_numbers: bool,
    pub byte_offsets: bool,
    pub initial_tab: bool,
    pub null_after_name: bool,
    pub before: usize,
    pub after: usize,
    /// Present only if context was asked for, though that may be of 0 lines.
    pub group_separator: Option<Vec<u8>>,
    pub color: bool,
    pub line_buffered: bool,
    pub no_messages: bool,
}

impl Options {
    pub fn parse(mut syntax: Option<Syntax>) -> Result<Self> {
        let (mut arguments, mut o) = (Arguments::new(USAGE), Self::default());
        let (mut before, mut after, mut around) = (None, None, None);
        let (mut has_patterns, mut in_number) = (false, false);
        let mut separator = Some(b"--".to_vec());
        o.line_end = b'\n';
        while let Some(option) = arguments.next_option()? {
            let mut choose = |chosen| match syntax.replace(chosen) {
                Some(other) if other != chosen => Err("conflicting matchers specified"),
                _ => Ok(()),
            };
            let continues_number = std::mem::take(&mut in_number);
            match &*option {
                "-E" | "--extended-regexp" => choose(Syntax::Extended)?,
                "-F" | "--fixed-strings" => choose(Syntax::Fixed)?,
                "-G" | "--basic-regexp" => choose(Syntax::Basic)?,
                "-P" | "--perl-regexp" => choose(Syntax::Perl)?,
                "-e" | "--regexp" => {
                    o.add_patterns(&arguments.bytes()?);
                    has_patterns = true;
                }
                "-f" | "--file" => {
                    o.patterns.extend(lines_of(&arguments.value()?)?);
                    has_patterns = true;
                }
                "-A" | "--after-context" => after = Some(arguments.number("context length")?),
                "-B" | "--before-context" => before = Some(arguments.number("context length")?),
                "-C" | "--context" => around = Some(arguments.number("context length")?),
                "--group-separator" => separator = Some(arguments.bytes()?),
                "--no-group-separator" => separator = None,
                _ if let [b'-', digit @ b'0'..=b'9'] = option.as_bytes() => {
                    let tens: usize = around.filter(|_| continues_number).unwrap_or(0);
                    around = Some(tens.saturating_mul(10).saturating_add((digit - b'0').into()));
                    in_number = arguments.is_within_word();
                }
                _ => o.set(&option, &mut arguments)?,
            }
        }
        o.files = arguments.operands;
        if !has_patterns && o.files.is_empty() {
            return Err(format!("no pattern\nUsage: {USAGE}").into());
        } else if !has_patterns {
            let patterns = o.files.remove(0);
            o.add_patterns(patterns.as_encoded_bytes());
        }
        o.regex.syntax = syntax.unwrap_or_default();
        if o.regex.syntax == Syntax::Perl && o.patterns.len() > 1 {
            return Err("the -P option only supports a single pattern".into());
        }
        (o.regex.bytes, o.regex.lenient) = (patterns::locale_is_bytes(), true);
        o.regex.newlines = if o.line_end == 0 { Newlines::Ordinary } else { Newlines::Separate };
        if o.report == Report::Lines {
            (o.before, o.after) = (before.or(around).unwrap_or(0), after.or(around).unwrap_or(0));
            o.group_separator = before.or(after).or(around).and(separator);
        }
        Ok(o)
    }

    pub fn detects_binary(&self) -> bool {
        self.binary != Binary::AsText && self.line_end != 0
    }

    fn add_patterns(&mut self, lines: &[u8]) {
        self.patterns.extend(lines.split(|byte| *byte == b'\n').map(Vec::from));
    }

    /// Takes an option that depends on no other.
    fn set(&mut self, option: &str, arguments: &mut Arguments) -> Result<()> {
        let invalid =
            |value: &str| Err(format!("invalid argument '{value}' for '{option}'").into());
        match option {
            "-i" | "-y" | "--ignore-case" => self.regex.ignore_case = true,
            "--no-ignore-case" => self.regex.ignore_case = false,
            "-w" | "--word-regexp" if self.regex.extent == Extent::Whole => {}
            "-w" | "--word-regexp" => self.regex.extent = Extent::Words,
            "-x" | "--line-regexp" => self.regex.extent = Extent::Whole,
            "-v" | "--invert-match" | "--invert" => self.invert = true,
            "-z" | "--null-data" => self.line_end = 0,
            "-m" | "--max-count" => {
                self.max_count = arguments.number::<i64>("max count")?.try_into().ok();
            }
            "-c" | "--count" => self.report = self.report.max(Report::Count),
            "-l" | "--files-with-matches" | "-L" | "--files-without-match" => {
                if self.report != Report::Nothing {
                    let if_matched = matches!(option, "-l" | "--files-with-matches");
                    self.report = Report::Name { if_matched };
                }
            }
            "-q" | "--quiet" | "--silent" => self.report = Report::Nothing,
            "-o" | "--only-matching" => self.only_matching = true,
            "-s" | "--no-messages" => self.no_messages = true,
            "-n" | "--line-number" => self.line_numbers = true,
            "-b" | "--byte-offset" => self.byte_offsets = true,
            "-H" | "--with-filename" => self.with_names = Some(true),
            "-h" | "--no-filename" => self.with_names = Some(false),
            "-T" | "--initial-tab" => self.initial_tab = true,
            "-Z" | "--null" => self.null_after_name = true,
            "--label" => self.label = Some(arguments.value()?),
            "--line-buffered" => self.line_buffered = true,
            "--color" | "--colour" => match arguments.attached().as_deref().unwrap_or("auto") {
                "always" | "yes" | "force" => self.color = true,
                "never" | "no" | "none" | "auto" | "tty" | "if-tty" => self.color = false,
                other => return invalid(other),
            },
            "-r" | "--recursive" => self.folders = Folders::Recurse,
            "-R" | "--dereference-recursive" => {
                (self.folders, self.follow_links) = (Folders::Recurse, true);
            }
            "-d" | "--directories" => match &*arguments.text()? {
                "read" => self.folders = Folders::Read,
                "skip" => self.folders = Folders::Skip,
                "recurse" => self.folders = Folders::Recurse,
                other => return invalid(other),
            },
            "-D" | "--devices" => match &*arguments.text()? {
                action @ ("read" | "skip") => self.skip_devices = action == "skip",
                other => return invalid(other),
            },
            "--include" | "--exclude" => {
                self.filters.push((option == "--include", Glob::new(arguments.bytes()?, false)));
            }
            "--exclude-from" => {
                let globs = lines_of(&arguments.value()?)?;
                self.filters.extend(globs.iter().map(|glob| (false, Glob::new(glob, false))));
            }
            "--exclude-dir" => {
                let glob = arguments.text()?;
                self.excluded_folders.push(Glob::new(glob.trim_end_matches('/'), false));
            }
            "-a" | "--text" => self.binary = Binary::AsText,
            "-I" => self.binary = Binary::Skip,
            "--binary-files" => match &*arguments.text()? {
                "binary" => self.binary = Binary::Mention,
                "text" => self.binary = Binary::AsText,
                "without-match" => self.binary = Binary::Skip,
                other => return invalid(other),
            },
            // Every file is opened as binary.
            "-U" | "--binary" => {}
            _ => return unknown(option),
        }
        Ok(())
    }
}
