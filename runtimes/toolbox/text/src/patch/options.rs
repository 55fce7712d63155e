//! The command line of patch.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Result;
use crate::arguments::{Arguments, unknown};

const USAGE: &str = "patch [OPTION]... [FILE [PATCH]]
Input:    -i PATCH  -p NUM  -d FOLDER  -R  --binary
Matching: -F NUM  -l  -N -t -f
Output:   -o FILE  -r FILE  -E  -s  --dry-run
Backups:  -b  -z SUFFIX  --backup-if-mismatch  --no-backup-if-mismatch";

#[derive(Default)]
pub struct Options {
    pub file: Option<PathBuf>,
    pub patch: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub rejects: Option<PathBuf>,
    pub strip: Option<usize>,
    pub fuzz: usize,
    pub reverse: bool,
    pub forward: bool,
    pub force: bool,
    pub batch: bool,
    pub ignore_spaces: bool,
    pub binary: bool,
    pub dry_run: bool,
    pub silent: bool,
    pub remove_empty: bool,
    pub backup: bool,
    pub backup_if_mismatch: bool,
    pub suffix: OsString,
}

impl Options {
    /// Also changes the working folder, if `-d` says so.
    pub fn parse() -> Result<Self> {
        let mut arguments = Arguments::new(USAGE);
        let mut o =
            Self { fuzz: 2, backup_if_mismatch: true, suffix: ".orig".into(), ..Self::default() };
        while let Some(option) = arguments.next_option()? {
            match &*option {
                "-i" | "--input" => o.patch = Some(arguments.value()?.into()),
                "-o" | "--output" => o.output = Some(arguments.value()?.into()),
                "-r" | "--reject-file" => o.rejects = Some(arguments.value()?.into()),
                "-p" | "--strip" => o.strip = Some(arguments.number("strip count")?),
                "-F" | "--fuzz" => o.fuzz = arguments.number("fuzz factor")?,
                "-d" | "--directory" => {
                    let folder = arguments.value()?;
                    std::env::set_current_dir(&folder).map_err(|error| {
                        format!("Can't change to directory {} : {error}", folder.display())
                    })?;
                }
                "-R" | "--reverse" => o.reverse = true,
                "-N" | "--forward" => o.forward = true,
                "-f" | "--force" => o.force = true,
                "-t" | "--batch" => o.batch = true,
                "-l" | "--ignore-whitespace" => o.ignore_spaces = true,
                "--binary" => o.binary = true,
                "--dry-run" => o.dry_run = true,
                "-s" | "--silent" | "--quiet" => o.silent = true,
                "-E" | "--remove-empty-files" => o.remove_empty = true,
                "-b" | "--backup" => o.backup = true,
                "--backup-if-mismatch" => o.backup_if_mismatch = true,
                "--no-backup-if-mismatch" => o.backup_if_mismatch = false,
                "-z" | "--suffix" => o.suffix = arguments.value()?,
                // Each hunk shows its format.
                "-u" | "--unified" | "-c" | "--context" | "-n" | "--normal" => {}
                _ => return unknown(&option),
            }
        }
        let mut operands = arguments.operands.into_iter().map(PathBuf::from);
        (o.file, o.patch) = (operands.next(), operands.next().or(o.patch));
        match operands.next() {
            Some(extra) => Err(format!("{}: extra operand", extra.display()).into()),
            None => Ok(o),
        }
    }
}
