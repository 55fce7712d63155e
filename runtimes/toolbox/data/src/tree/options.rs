//! tree's command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use lexopt::prelude::*;

use crate::Outcome;

pub const USAGE: &str =
    "tree [-adfFhiDnpQrstv] [-L LEVELS] [-P PATTERN] [-I PATTERN] [-o FILE] [--du] [--si]
            [--prune] [--ignore-case] [--dirsfirst] [--filesfirst] [--noreport]
            [--sort name|size|mtime|version] [--timefmt FORMAT] [--charset NAME] [FOLDER...]";

#[derive(Default)]
pub enum Order {
    #[default]
    Name,
    Size,
    Time,
    Version,
}

#[derive(Default)]
pub struct Options {
    pub roots: Vec<PathBuf>,
    pub output: Option<OsString>,
    pub levels: Option<usize>,
    pub only_folders: bool,
    pub prune: bool,
    pub order: Order,
    pub reverse: bool,
    /// `Some(false)` puts the files first.
    pub folders_first: Option<bool>,
    pub full_paths: bool,
    pub classify: bool,
    pub quote: bool,
    pub permissions: bool,
    pub sizes: bool,
    pub sum_sizes: bool,
    /// The bytes in a kilobyte, if sizes have units.
    pub size_step: Option<u64>,
    pub dates: bool,
    pub date_format: Option<String>,
    pub no_report: bool,
    all: bool,
    wanted: Vec<Glob>,
    unwanted: Vec<Glob>,
    ignore_case: bool,
    no_lines: bool,
    ascii: bool,
}

impl Options {
    /// Gives `None` for a request for help.
    pub fn parse(mut arguments: lexopt::Parser) -> Outcome<Option<Self>> {
        let mut options = Self { ascii: support::has_c_locale(), ..Self::default() };
        while let Some(argument) = arguments.next()? {
            match argument {
                Short('a') => options.all = true,
                Short('d') => options.only_folders = true,
                Short('f') => options.full_paths = true,
                Short('F') => options.classify = true,
                Short('i') => options.no_lines = true,
                Short('Q') => options.quote = true,
                Short('p') => options.permissions = true,
                Short('s') => options.sizes = true,
                Short('h') => options.size_step = Some(1024),
                Long("si") => options.size_step = Some(1000),
                Long("du") => options.sum_sizes = true,
                Short('D') => options.dates = true,
                Long("timefmt") => options.date_format = Some(arguments.value()?.string()?),
                // There are never colours.
                Short('n') => {}
                Short('r') => options.reverse = true,
                Short('t') => options.order = Order::Time,
                Short('v') => options.order = Order::Version,
                Long("sort") => {
                    options.order = match &arguments.value()?.string()?[..] {
                        "name" => Order::Name,
                        "size" => Order::Size,
                        "mtime" => Order::Time,
                        "version" => Order::Version,
                        other => return Err(format!("cannot sort by '{other}'").into()),
                    }
                }
                Long("dirsfirst") => options.folders_first = Some(true),
                Long("filesfirst") => options.folders_first = Some(false),
                Short('L') => options.levels = Some(arguments.value()?.parse()?),
                Short('P') => options.wanted.extend(patterns(&arguments.value()?.string()?)?),
                Short('I') => options.unwanted.extend(patterns(&arguments.value()?.string()?)?),
                Long("ignore-case") => options.ignore_case = true,
                Long("prune") => options.prune = true,
                Long("noreport") => options.no_report = true,
                Long("charset") => {
                    options.ascii = match &arguments.value()?.string()?.to_lowercase()[..] {
                        "ascii" | "us-ascii" | "unicode" => true,
                        "utf-8" | "utf8" => false,
                        other => {
                            return Err(format!("the charset '{other}' is not supported").into());
                        }
                    }
                }
                Short('o') => options.output = Some(arguments.value()?),
                Long("help") => return Ok(None),
                Value(root) => options.roots.push(root.into()),
                other => return Err(other.unexpected().into()),
            }
        }
        if options.levels == Some(0) {
            return Err("Invalid level, must be greater than 0.".into());
        }
        options.sizes |= options.sum_sizes || options.size_step.is_some();
        options.dates |= options.date_format.is_some();
        options.prune &= !options.only_folders;
        if options.roots.is_empty() {
            options.roots.push(".".into());
        }
        if options.full_paths {
            options.roots.iter_mut().for_each(|root| *root = root.components().as_path().into());
        }
        Ok(Some(options))
    }

    pub fn shows(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let how = MatchOptions { case_sensitive: !self.ignore_case, ..MatchOptions::new() };
        let matches = |pattern: &Glob| {
            (is_folder || !pattern.only_folders) && pattern.name.matches_with(&name, how)
        };
        let is_wanted = self.wanted.is_empty() || self.wanted.iter().any(matches);
        (self.all || !name.starts_with('.'))
            && (is_folder || is_wanted && !self.only_folders)
            && !self.unwanted.iter().any(matches)
    }

    /// What is drawn before an entry, and before the entries below it.
    pub fn lines(&self, is_last: bool) -> [&'static str; 2] {
        match (self.ascii, is_last) {
            _ if self.no_lines => ["", ""],
            (true, true) => ["`-- ", "    "],
            (true, false) => ["|-- ", "|   "],
            (false, true) => ["└── ", "    "],
            (false, false) => ["├── ", "│\u{a0}\u{a0} "],
        }
    }
}

struct Glob {
    name: Pattern,
    only_folders: bool,
}

fn patterns(alternatives: &str) -> Outcome<Vec<Glob>> {
    let glob = |text: &str| {
        let name =
            Pattern::new(&text.trim_end_matches('/').replace("[^", "[!").replace("**", "*"))?;
        Ok(Glob { name, only_folders: text.ends_with('/') })
    };
    alternatives.split('|').map(glob).collect()
}
