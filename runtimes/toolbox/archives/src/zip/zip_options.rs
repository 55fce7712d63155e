//! zip's command line.

use std::io::BufRead;

use lexopt::prelude::*;

use super::reader::{BZIP2, DEFLATED, STORED};

pub const USAGE: &str = "\
Usage: zip [-0 to -9] [-DjmqrTXy] [-d | -f | -u | -FS | -sf] [-P PASSWORD] [-Z METHOD] [-@]
           ZIPFILE [FILE...] [-x PATTERN...] [-i PATTERN...]";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Task {
    #[default]
    Add,
    Delete,
    Freshen,
    Show,
    Sync,
    Update,
}

#[derive(Default)]
pub struct Options {
    pub task: Task,
    pub archive: Option<String>,
    pub names: Vec<String>,
    pub excluded: Vec<String>,
    pub included: Vec<String>,
    pub level: u32,
    pub method: u16,
    pub password: Option<String>,
    pub junk_paths: bool,
    pub keep_links: bool,
    pub no_extra: bool,
    pub no_folders: bool,
    pub quiet: bool,
    pub recursive: bool,
    pub remove: bool,
    pub test: bool,
    pub wants_help: bool,
}

impl Options {
    pub fn parse() -> Result<Self, lexopt::Error> {
        let mut options = Self { level: 6, method: DEFLATED, ..Self::default() };
        let spelled_out = std::env::args_os().skip(1).map(|argument| match argument.to_str() {
            Some("-FS") => "--filesync".into(),
            Some("-sf") => "--show-files".into(),
            _ => argument,
        });
        let mut parser = lexopt::Parser::from_args(spelled_out);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(name) if options.archive.is_none() => options.archive = Some(name.string()?),
                Value(name) => options.names.push(name.string()?),
                Short('x') | Long("exclude") => options.excluded.extend(patterns(&mut parser)?),
                Short('i') | Long("include") => options.included.extend(patterns(&mut parser)?),
                Short('@') | Long("names-stdin") => {
                    for line in std::io::stdin().lock().lines() {
                        options.names.push(line.map_err(|error| error.to_string())?);
                    }
                }
                Short('d') | Long("delete") => options.task = Task::Delete,
                Short('f') | Long("freshen") => options.task = Task::Freshen,
                Short('u') | Long("update") => options.task = Task::Update,
                Long("filesync") => options.task = Task::Sync,
                Long("show-files") => options.task = Task::Show,
                Short('0') => options.method = STORED,
                Short(digit @ '1'..='9') => options.level = digit.to_digit(10).unwrap_or(6),
                Short('Z') | Long("compression-method") => {
                    options.method = match &*parser.value()?.string()? {
                        "store" => STORED,
                        "deflate" => DEFLATED,
                        "bzip2" => BZIP2,
                        _ => return Err("the methods are store, deflate and bzip2".into()),
                    }
                }
                Short('P') | Long("password") => options.password = Some(parser.value()?.string()?),
                Short('j') | Long("junk-paths") => options.junk_paths = true,
                Short('y') | Long("symlinks") => options.keep_links = true,
                Short('X') | Long("strip-extra" | "no-extra") => options.no_extra = true,
                Short('D') | Long("no-dir-entries") => options.no_folders = true,
                Short('q') | Long("quiet") => options.quiet = true,
                Short('r') | Long("recurse-paths") => options.recursive = true,
                Short('m') | Long("move") => options.remove = true,
                Short('T') | Long("test") => options.test = true,
                Short('h') | Long("help" | "version") => options.wants_help = true,
                // Growing in place makes the same archive as copying does.
                Short('g') | Long("grow") => {}
                _ => return Err(argument.unexpected()),
            }
        }
        options.names.retain(|name| !name.is_empty());
        Ok(options)
    }
}

/// The patterns up to the next option. `@FILE` stands for the lines of that file.
fn patterns(parser: &mut lexopt::Parser) -> Result<Vec<String>, lexopt::Error> {
    let mut patterns = Vec::new();
    for value in parser.values()? {
        let value = value.string()?;
        let text = match value.strip_prefix('@') {
            Some(file) => {
                std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?
            }
            None => value,
        };
        patterns.extend(text.lines().map(|line| super::selection::entry_name(line).into()));
    }
    Ok(patterns)
}
