//! The command line of diff.

use std::ffi::OsString;

use patterns::{Glob, Regex};

use crate::Result;
use crate::arguments::{Arguments, lines_of, parse_number, unknown};

const USAGE: &str = "diff [OPTION]... OLD NEW
Formats:  -u -U NUM  -c -C NUM  -e  -q -s  -p -F REGEX  -t -T  --label=NAME  --color[=WHEN]
          -y  -W WIDTH  --left-column  --suppress-common-lines
          --{old,new,unchanged}-line-format=FORMAT
          --{old,new,changed,unchanged}-group-format=FORMAT
Ignoring: -i -b -w -Z -B  -I REGEX  --strip-trailing-cr  -a -d
Folders:  -r -N  -x GLOB  -X FILE  --unidirectional-new-file  --no-dereference";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Normal,
    Unified,
    Context,
    Ed,
    SideBySide,
    Custom,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spaces {
    #[default]
    Exact,
    IgnoreTrailing,
    IgnoreAmount,
    IgnoreAll,
}

#[derive(Default)]
pub struct Options {
    pub operands: Vec<OsString>,
    pub recursive: bool,
    /// Whether an absent file counts as empty, on the old side and on the new.
    pub absent_is_empty: [bool; 2],
    pub no_dereference: bool,
    pub excluded: Vec<Glob>,

    pub spaces: Spaces,
    pub ignore_case: bool,
    pub ignore_blank_lines: bool,
    pub ignored: Vec<Regex>,
    pub strip_cr: bool,
    pub as_text: bool,
    pub minimal: bool,

    pub format: Format,
    pub context: usize,
    pub brief: bool,
    pub report_same: bool,
    pub labels: Vec<String>,
    pub headings: Vec<Regex>,
    pub color: bool,
    pub expand_tabs: bool,
    pub initial_tab: bool,
    pub width: usize,
    pub left_column: bool,
    pub suppress_common: bool,
    /// For old, new and unchanged lines.
    pub line_formats: [Option<String>; 3],
    /// For groups of old, new, unchanged and changed lines.
    pub group_formats: [Option<String>; 4],
}

impl Options {
    pub fn parse() -> Result<Self> {
        let (mut arguments, mut o) = (Arguments::new(USAGE), Self::default());
        let (mut format, mut context, mut shows_functions) = (None, None, false);
        o.width = 130;
        while let Some(option) = arguments.next_option()? {
            let mut length = None;
            let chosen = match &*option {
                "-u" => Format::Unified,
                "-c" => Format::Context,
                "-U" | "-C" | "--unified" | "--context" => {
                    let is_short = option.len() == 2;
                    length = if is_short { Some(arguments.text()?) } else { arguments.attached() };
                    if option.contains(['U', 'u']) { Format::Unified } else { Format::Context }
                }
                "--normal" => Format::Normal,
                "-e" | "--ed" => Format::Ed,
                "-y" | "--side-by-side" => Format::SideBySide,
                _ if option.ends_with("-format") => {
                    o.set_format(&option, arguments.text()?)?;
                    Format::Custom
                }
                _ if let [b'-', b'0'..=b'9'] = option.as_bytes() => {
                    let digits = option[1..].to_owned() + &arguments.attached().unwrap_or_default();
                    context = Some(parse_number(&digits, "context length")?);
                    continue;
                }
                _ => {
                    shows_functions |= matches!(&*option, "-p" | "--show-c-function");
                    o.set(&option, &mut arguments)?;
                    continue;
                }
            };
            if let Some(length) = length {
                context = context.max(Some(parse_number(&length, "context length")?));
            }
            if format.replace(chosen).is_some_and(|other| other != chosen) {
                return Err("conflicting output style options".into());
            }
        }
        o.format = format.unwrap_or(if shows_functions { Format::Context } else { Format::Normal });
        if matches!(o.format, Format::Unified | Format::Context) {
            o.context = context.unwrap_or(3).min(usize::MAX / 4);
        }
        o.operands = arguments.operands;
        Ok(o)
    }

    fn set_format(&mut self, option: &str, format: String) -> Result<()> {
        let kinds = ["--old", "--new", "--unchanged", "--changed"];
        let kind = |suffix| kinds.iter().position(|kind| option.strip_suffix(suffix) == Some(kind));
        match (kind("-line-format"), kind("-group-format")) {
            (Some(index @ 0..3), _) => self.line_formats[index] = Some(format),
            (_, Some(index)) => self.group_formats[index] = Some(format),
            _ if option == "--line-format" => self.line_formats.fill(Some(format)),
            _ => return unknown(option),
        }
        Ok(())
    }

    fn set(&mut self, option: &str, arguments: &mut Arguments) -> Result<()> {
        let syntax = patterns::Options { bytes: patterns::locale_is_bytes(), ..Default::default() };
        match option {
            "-r" | "--recursive" => self.recursive = true,
            "-N" | "--new-file" => self.absent_is_empty = [true; 2],
            "-P" | "--unidirectional-new-file" => self.absent_is_empty[0] = true,
            "--no-dereference" => self.no_dereference = true,
            "-x" | "--exclude" => self.excluded.push(Glob::new(arguments.bytes()?, false)),
            "-X" | "--exclude-from" => {
                let globs = lines_of(&arguments.value()?)?;
                self.excluded.extend(globs.iter().map(|glob| Glob::new(glob, false)));
            }
            "-Z" | "--ignore-trailing-space" => self.ignore_spaces(Spaces::IgnoreTrailing),
            "-b" | "--ignore-space-change" => self.ignore_spaces(Spaces::IgnoreAmount),
            "-w" | "--ignore-all-space" => self.ignore_spaces(Spaces::IgnoreAll),
            "-i" | "--ignore-case" => self.ignore_case = true,
            "-B" | "--ignore-blank-lines" => self.ignore_blank_lines = true,
            "-I" | "--ignore-matching-lines" => {
                self.ignored.push(Regex::new(&arguments.bytes()?, syntax)?);
            }
            "--strip-trailing-cr" => self.strip_cr = true,
            "-a" | "--text" => self.as_text = true,
            "-d" | "--minimal" => self.minimal = true,
            "-q" | "--brief" => self.brief = true,
            "-s" | "--report-identical-files" => self.report_same = true,
            "-L" | "--label" if self.labels.len() == 2 => Err("too many file label options")?,
            "-L" | "--label" => self.labels.push(arguments.text()?),
            "-p" | "--show-c-function" => {
                self.headings.push(Regex::new(b"^[[:alpha:]$_]", syntax)?)
            }
            "-F" | "--show-function-line" => {
                self.headings.push(Regex::new(&arguments.bytes()?, syntax)?);
            }
            "--color" => match arguments.attached().as_deref().unwrap_or("auto") {
                when @ ("always" | "never" | "auto") => self.color = when == "always",
                other => return Err(format!("invalid color '{other}'").into()),
            },
            "-t" | "--expand-tabs" => self.expand_tabs = true,
            "-T" | "--initial-tab" => self.initial_tab = true,
            "-W" | "--width" => self.width = arguments.number::<u16>("width")?.into(),
            "--left-column" => self.left_column = true,
            "--suppress-common-lines" => self.suppress_common = true,
            // Every file is opened as binary.
            "--binary" => {}
            _ => return unknown(option),
        }
        Ok(())
    }

    fn ignore_spaces(&mut self, spaces: Spaces) {
        self.spaces = self.spaces.max(spaces);
    }

    /// Whether files with different bytes are sure to differ.
    pub fn is_exact(&self) -> bool {
        self.spaces == Spaces::Exact
            && !(self.ignore_case || self.ignore_blank_lines || self.strip_cr)
            && self.ignored.is_empty()
    }
}
