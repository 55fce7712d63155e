//! The command lines of unzip and zipinfo.

use lexopt::prelude::*;

use super::listing::Detail;

pub const USAGE: &str = "\
Usage: unzip [-cflptuvz] [-CDjnoq] [-P PASSWORD] FILE[.zip] [NAME...] [-x NAME...] [-d DIR]
       zipinfo [-12hlst] FILE[.zip] [NAME...] [-x NAME...]    (or unzip -Z)";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Task {
    #[default]
    Extract,
    Comment,
    Info,
    List,
    Print,
    Test,
}

#[derive(Default)]
pub struct Options {
    pub task: Task,
    pub archive: Option<String>,
    pub names: Vec<String>,
    pub excluded: Vec<String>,
    pub folder: Option<String>,
    pub password: Option<String>,
    /// Whether to replace files, unless the user is to be asked.
    pub overwrite: Option<bool>,
    pub quiet: u8,
    /// 1 leaves the times of folders alone, and 2 those of files too.
    pub skip_times: u8,
    pub ignore_case: bool,
    pub junk_paths: bool,
    pub only_existing: bool,
    pub only_newer: bool,
    pub verbose: bool,
    pub detail: Option<Detail>,
    pub header: bool,
    pub totals: bool,
}

impl Options {
    pub fn parse(is_zipinfo: bool) -> Result<Self, lexopt::Error> {
        let mut options =
            Self { task: if is_zipinfo { Task::Info } else { Task::Extract }, ..Self::default() };
        let (mut parser, mut excluding) = (lexopt::Parser::from_env(), false);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(name) if options.archive.is_none() => options.archive = Some(name.string()?),
                Value(name) if excluding => options.excluded.push(name.string()?),
                Value(name) => options.names.push(name.string()?),
                Short('x') => excluding = options.archive.is_some(),
                Short('C') => options.ignore_case = true,
                Short('d') => {
                    (options.folder, excluding) = (Some(parser.value()?.string()?), false)
                }
                // As in Info-ZIP, any other option after the archive is the name of an entry.
                Short(letter) if options.archive.is_some() => {
                    let rest = parser.optional_value().unwrap_or_default();
                    options.names.push(format!("-{letter}{}", rest.display()));
                }
                Short('P') => options.password = Some(parser.value()?.string()?),
                Short(letter) if options.task == Task::Info => options.set_for_info(letter)?,
                Short('h') | Long("help") => return Ok(Self::default()),
                Short(letter) => options.set(letter)?,
                Long(_) => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }

    fn set(&mut self, letter: char) -> Result<(), lexopt::Error> {
        match letter {
            'c' => self.task = Task::Print,
            'p' => (self.task, self.quiet) = (Task::Print, 2),
            'l' => self.task = Task::List,
            'v' if self.task == Task::Extract || self.task == Task::List => {
                (self.task, self.verbose) = (Task::List, true)
            }
            't' => self.task = Task::Test,
            'z' => self.task = Task::Comment,
            'Z' => self.task = Task::Info,
            'f' => (self.only_newer, self.only_existing) = (true, true),
            'u' => self.only_newer = true,
            'j' => self.junk_paths = true,
            'n' => self.overwrite = Some(false),
            'o' => self.overwrite = self.overwrite.or(Some(true)),
            'q' => self.quiet = self.quiet.saturating_add(1),
            'D' => self.skip_times = self.skip_times.saturating_add(1),
            // Files are always extracted as binary.
            'b' => {}
            _ => return Err(Short(letter).unexpected()),
        }
        Ok(())
    }

    fn set_for_info(&mut self, letter: char) -> Result<(), lexopt::Error> {
        match letter {
            '1' | '2' => self.detail = Some(Detail::Name),
            's' => self.detail = Some(Detail::Short),
            'l' => self.detail = Some(Detail::Long),
            'h' => self.header = true,
            't' => self.totals = true,
            _ => return Err(Short(letter).unexpected()),
        }
        Ok(())
    }
}
