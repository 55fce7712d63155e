//! GNU tar's command line.

use std::ffi::OsString;
use std::io::Read;
use std::os::wasi::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use lexopt::Error;
use lexopt::prelude::*;

use super::names::{Matching, Operand, Pattern};
use crate::console::{Standard, reason};

const VCS_FILES: &str = "CVS .cvsignore RCS SCCS .svn .git .gitignore .gitattributes .gitmodules \
                         .arch-ids {arch} .bzr .bzrignore .bzrtags .hg .hgignore .hgtags _darcs";

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Append,
    Create,
    Extract,
    List,
    Update,
    Help,
    Version,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    #[default]
    Gnu,
    Pax,
    Ustar,
}

/// What to do about a file that is already there.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Existing {
    #[default]
    Replace,
    ReplaceOlder,
    Refuse,
    Skip,
}

#[derive(Default)]
pub struct Options {
    pub task: Option<Task>,
    /// Standard input or output, if there is none.
    pub archive: Option<PathBuf>,
    pub compressor: Option<String>,
    pub compressor_by_suffix: bool,
    pub verbosity: u8,
    /// Where the `-C` options so far lead.
    pub folder: PathBuf,
    pub operands: Vec<Operand>,
    pub has_name_list: bool,
    pub excludes: Vec<Pattern>,
    /// Options that came after the last operand, and so apply to none.
    pub trailing: Vec<String>,
    pub transforms: Vec<String>,
    pub strip_components: usize,
    pub top_level: Option<Option<PathBuf>>,
    pub layout: Layout,
    pub existing: Existing,
    pub mode: Option<u32>,
    pub modified: Option<String>,
    pub owner: Option<String>,
    pub group: Option<String>,
    pub absolute_names: bool,
    pub dereference: bool,
    pub full_time: bool,
    pub ignore_failed_read: bool,
    pub ignore_zeros: bool,
    pub numeric_owner: bool,
    pub remove_files: bool,
    pub same_permissions: bool,
    pub to_stdout: bool,
    pub touch: bool,
    matching: Matching,
    null: bool,
    no_recursion: bool,
}

impl Options {
    pub fn parse() -> Result<Self, Error> {
        let mut options = Self::default();
        let mut parser = lexopt::Parser::from_args(with_dashes(std::env::args_os().skip(1))?);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(name) => options.add_operand(name.into_vec()),
                Short(letter) => options.set(long_name(letter)?, &mut parser)?,
                Long(name) => options.set(&String::from(name), &mut parser)?,
            }
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, parser: &mut lexopt::Parser) -> Result<(), Error> {
        match name {
            "append" => self.choose(Task::Append)?,
            "create" => self.choose(Task::Create)?,
            "extract" | "get" => self.choose(Task::Extract)?,
            "list" => self.choose(Task::List)?,
            "update" => self.choose(Task::Update)?,
            "help" | "usage" => self.task = Some(Task::Help),
            "version" => self.task = Some(Task::Version),
            "file" => self.archive = Some(parser.value()?.into()).filter(|path| path != "-"),
            "verbose" => self.verbosity = self.verbosity.saturating_add(1),
            "gzip" | "gunzip" | "ungzip" => self.compressor = Some("gzip".into()),
            "bzip2" | "lzma" | "xz" | "zstd" => self.compressor = Some(name.into()),
            "use-compress-program" => self.compressor = Some(parser.value()?.string()?),
            "auto-compress" | "no-auto-compress" => {
                self.compressor_by_suffix = name == "auto-compress"
            }
            "directory" => {
                let folder = parser.value()?;
                self.trailing.push(format!("-C {folder:?}"));
                self.folder.push(folder);
            }
            "files-from" => {
                self.has_name_list = true;
                let names = read_list(parser.value()?, if self.null { 0 } else { b'\n' })?;
                names.into_iter().for_each(|name| self.add_operand(name));
            }
            "exclude" => self.exclude(parser.value()?.into_vec()),
            "exclude-from" => {
                read_list(parser.value()?, b'\n')?.into_iter().for_each(|line| self.exclude(line))
            }
            "exclude-vcs" => VCS_FILES.split(' ').for_each(|name| self.exclude(name.into())),
            "exclude-backups" => {
                [".#*", "*~", "#*#"].into_iter().for_each(|name| self.exclude(name.into()))
            }
            "wildcards" | "no-wildcards" => self.matching.wildcards = Some(name == "wildcards"),
            "anchored" | "no-anchored" => self.matching.anchored = Some(name == "anchored"),
            "ignore-case" | "no-ignore-case" => self.matching.ignore_case = name == "ignore-case",
            "wildcards-match-slash" | "no-wildcards-match-slash" => {
                self.matching.within_components = name.starts_with("no");
            }
            "recursion" | "no-recursion" => self.no_recursion = name == "no-recursion",
            "null" | "no-null" => self.null = name == "null",
            "strip-components" | "strip-component" | "strip" => {
                self.strip_components = parser.value()?.parse()?
            }
            "transform" | "xform" => self.transforms.push(parser.value()?.string()?),
            "one-top-level" => self.top_level = Some(parser.optional_value().map(Into::into)),
            "posix" => self.layout = Layout::Pax,
            "format" => {
                self.layout = match &*parser.value()?.string()? {
                    "gnu" | "oldgnu" => Layout::Gnu,
                    "pax" | "posix" => Layout::Pax,
                    "ustar" => Layout::Ustar,
                    other => return Err(format!("{other}: Invalid archive format").into()),
                }
            }
            "keep-old-files" => self.existing = Existing::Refuse,
            "keep-newer-files" => self.existing = Existing::ReplaceOlder,
            "skip-old-files" => self.existing = Existing::Skip,
            "overwrite" | "unlink-first" => self.existing = Existing::Replace,
            "mode" => {
                self.mode = Some(parser.value()?.parse_with(|mode| {
                    u32::from_str_radix(mode, 8).map_err(|_| "--mode must be in octal here")
                })?)
            }
            "mtime" => self.modified = Some(parser.value()?.string()?),
            "owner" => self.owner = Some(parser.value()?.string()?),
            "group" => self.group = Some(parser.value()?.string()?),
            "absolute-names" => self.absolute_names = true,
            "dereference" => self.dereference = true,
            "full-time" => self.full_time = true,
            "ignore-failed-read" => self.ignore_failed_read = true,
            "ignore-zeros" => self.ignore_zeros = true,
            "numeric-owner" => self.numeric_owner = true,
            "remove-files" => self.remove_files = true,
            "preserve-permissions" | "same-permissions" => self.same_permissions = true,
            "no-same-permissions" => self.same_permissions = false,
            "to-stdout" => self.to_stdout = true,
            "touch" => self.touch = true,
            "utc" => {
                crate::time::use_utc();
                self.verbosity = self.verbosity.max(1);
            }
            // Names are always sorted, and none of the warnings that can be turned off is given.
            "sort" | "warning" => drop(parser.value()?),
            // These ask for what is always so here.
            "force-local"
            | "hard-dereference"
            | "no-acls"
            | "no-same-owner"
            | "no-selinux"
            | "no-xattrs"
            | "verbatim-files-from" => {}
            _ => return Err(Long(name).unexpected()),
        }
        Ok(())
    }

    fn choose(&mut self, task: Task) -> Result<(), Error> {
        match self.task.replace(task) {
            Some(other) if other != task => {
                Err("You may not specify more than one '-ctrux' option".into())
            }
            _ => Ok(()),
        }
    }

    fn add_operand(&mut self, name: Vec<u8>) {
        self.trailing.clear();
        self.operands.push(Operand {
            pattern: Pattern::member(&name, self.matching, !self.no_recursion),
            name,
            folder: self.folder.clone(),
            excludes: self.excludes.len(),
            recursive: !self.no_recursion,
        });
    }

    fn exclude(&mut self, pattern: Vec<u8>) {
        self.trailing.push(format!("--exclude '{}'", String::from_utf8_lossy(&pattern)));
        self.excludes.push(Pattern::exclusion(&pattern, self.matching));
    }
}

fn long_name(letter: char) -> Result<&'static str, Error> {
    Ok(match letter {
        'a' => "auto-compress",
        'c' => "create",
        'C' => "directory",
        'f' => "file",
        'h' => "dereference",
        'H' => "format",
        'i' => "ignore-zeros",
        'I' => "use-compress-program",
        'j' => "bzip2",
        'J' => "xz",
        'k' => "keep-old-files",
        'm' => "touch",
        'o' => "no-same-owner",
        'O' => "to-stdout",
        'p' => "same-permissions",
        'P' => "absolute-names",
        'r' => "append",
        't' => "list",
        'T' => "files-from",
        'u' => "update",
        'U' => "unlink-first",
        'v' => "verbose",
        'x' => "extract",
        'X' => "exclude-from",
        'z' => "gzip",
        _ => return Err(Short(letter).unexpected()),
    })
}

/// Rewrites the old style, in which `cfC a b` means `-c -f a -C b`.
fn with_dashes(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let (mut arguments, mut rewritten) = (arguments.peekable(), Vec::new());
    let letters =
        arguments.next_if(|first| !first.as_bytes().starts_with(b"-")).unwrap_or_default();
    for letter in letters.to_string_lossy().chars() {
        rewritten.push(format!("-{letter}").into());
        if "CfHITX".contains(letter) {
            let missing = || format!("Old option '{letter}' requires an argument.");
            rewritten.push(arguments.next().ok_or_else(missing)?);
        }
    }
    rewritten.extend(arguments);
    Ok(rewritten)
}

fn read_list(path: OsString, separator: u8) -> Result<Vec<Vec<u8>>, Error> {
    let mut text = Vec::new();
    let read = match path.to_str() {
        Some("-") => Standard::new(0).read_to_end(&mut text),
        _ => std::fs::File::open(&path).and_then(|mut file| file.read_to_end(&mut text)),
    };
    read.map_err(|error| format!("{}: Cannot open: {}", path.display(), reason(&error)))?;
    Ok(text
        .split(|byte| *byte == separator)
        .filter(|line| !line.is_empty())
        .map(Vec::from)
        .collect())
}
