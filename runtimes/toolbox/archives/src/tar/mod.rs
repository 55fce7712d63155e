//! tar. As GNU's does, it runs a compressor as another process.

mod create;
mod extract;
mod member;
mod names;
mod options;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use posix::process::{Child, Command};

use member::{Lister, Member};
use names::quoted;
use options::{Options, Task};

use crate::Status;
use crate::compressor::Format;
use crate::console::reason;

const FAILED: Status = 2;
const BAD_OPTION: Status = 64;
const HELP: &str = "\
Usage: tar {-c|-x|-t|-r|-u} [OPTION...] [FILE]...
  -f ARCHIVE  -C DIR  -v  -O  -T LIST  --null  -X LIST  --exclude=PATTERN  --exclude-vcs
  -z  -j  -J  --zstd  --lzma  -a  -I PROGRAM  --format=gnu|pax|ustar
  --strip-components=N  --transform=EXPRESSION  --one-top-level  --wildcards  --no-anchored
  -k  --skip-old-files  --keep-newer-files  -m  -p  -P  -h  -i  --no-recursion  --remove-files
  --mtime=DATE  --mode=OCTAL  --owner=NAME  --group=NAME  --numeric-owner  --full-time";

/// What has been said on the way. An error about one member does not stop the others.
struct Report<'a> {
    options: &'a Options,
    lister: Lister,
    /// Whether standard output is taken by data.
    to_stderr: bool,
    removed_prefixes: BTreeSet<Vec<u8>>,
    failed: bool,
}

pub fn run() -> Status {
    let usage = |words: &dyn std::fmt::Display| {
        warn!("tar: {words}\nTry 'tar --help' for more information.");
        FAILED
    };
    let options = match Options::parse() {
        Ok(options) => options,
        Err(error @ lexopt::Error::Custom(_)) => return usage(&error),
        Err(error) => return usage(&error).max(BAD_OPTION),
    };
    let mut report = Report {
        options: &options,
        lister: Lister::new(),
        to_stderr: options.to_stdout,
        removed_prefixes: BTreeSet::new(),
        failed: false,
    };
    let result = match options.task {
        None => return usage(&"You must specify one of the '-ctrux' options"),
        Some(Task::Create) if options.operands.is_empty() && !options.has_name_list => {
            return usage(&"Cowardly refusing to create an empty archive");
        }
        Some(Task::Append | Task::Create | Task::Update) => create::run(&mut report),
        Some(Task::Extract | Task::List) => extract::run(&mut report),
        Some(task @ (Task::Help | Task::Version)) => {
            say!(
                "{}",
                if task == Task::Help { HELP } else { "tar (cellkeep), with GNU tar's options" }
            );
            Ok(())
        }
    };
    match result {
        Ok(()) if !report.failed => return 0,
        Ok(()) => warn!("tar: Exiting with failure status due to previous errors"),
        Err(error) => warn!("tar: {}\ntar: Error is not recoverable: exiting now", reason(&error)),
    }
    FAILED
}

impl Report<'_> {
    fn show(&mut self, member: &Member) {
        let line = match self
            .options
            .verbosity
            .saturating_add(u8::from(self.options.task == Some(Task::List)))
        {
            0 => return,
            1 => quoted(&member.name),
            _ => self.lister.long_line(member, self.options),
        };
        if self.to_stderr { warn!("{line}") } else { say!("{line}") }
    }

    fn fail(&mut self, name: &[u8], words: &str) {
        warn!("tar: {}: {words}", quoted(name));
        self.failed = true;
    }

    /// Gives the name without a start that leads out of the folder, and says so once.
    fn inside<'n>(&mut self, name: &'n [u8]) -> &'n [u8] {
        let (prefix, rest) = names::split_outside(name);
        if self.options.absolute_names {
            return name;
        }
        if !prefix.is_empty() && self.removed_prefixes.insert(prefix.into()) {
            warn!("tar: Removing leading `{}' from member names", quoted(prefix));
        }
        if rest.is_empty() { b"." } else { rest }
    }
}

fn cannot_open(path: &Path, error: io::Error) -> io::Error {
    io::Error::other(format!("{}: Cannot open: {}", path.display(), reason(&error)))
}

/// Fails unless each `-C` names a folder.
fn check_folders(options: &Options) -> io::Result<()> {
    let named = options.operands.iter().map(|operand| &operand.folder);
    let mut folders =
        BTreeSet::from_iter(named.chain(options.operands.is_empty().then_some(&options.folder)));
    folders.retain(|folder| !folder.as_os_str().is_empty());
    folders
        .iter()
        .try_for_each(|path| path.read_dir().map(drop).map_err(|error| cannot_open(path, error)))
}

fn format_by_suffix(archive: &Path) -> Option<Format> {
    let name = archive.to_str()?;
    let formats = [Format::Gzip, Format::Bzip2, Format::Lzma, Format::Xz, Format::Zstd];
    formats
        .into_iter()
        .find(|format| format.suffixes().iter().any(|(suffix, _)| name.ends_with(suffix)))
}

/// The command for `-z`, or for the words of `-I`.
fn compressor(words: &str) -> Command {
    let mut words = words.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

fn start(command: &mut Command) -> io::Result<Child> {
    let name = command.get_program().to_string_lossy().into_owned();
    command
        .spawn()
        .map_err(|error| io::Error::other(format!("{name}: Cannot exec: {}", reason(&error))))
}

fn wait(child: Option<Child>) -> io::Result<()> {
    match child.map(|mut child| child.wait()).transpose()? {
        Some(status) if !status.success() => {
            Err(io::Error::other(format!("Child returned status {}", status.in_shell())))
        }
        _ => Ok(()),
    }
}
