//! Finds what a program's name stands for: a command of some runtime, or a script for one.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::bundle::{Runtime, sources};
use crate::language::{Language, SEARCH_PATH};
use crate::workspace::{
    Commands, Errno, FdTable, GuestPath, Kind, Links, OpenMode, Purpose, Transfer,
};

/// The launchers that an install writes. Windows has no way to mark them as executable.
const INSTALLED_COMMANDS: &str = "/packages/bin/";
/// As on Linux: how much of a `#!` line is read, and how many scripts may name one another.
const LONGEST_FIRST_LINE: usize = 256;
const MAX_SCRIPTS: usize = 4;
/// `X_OK`.
const MAY_RUN: u32 = 1;

static COMMANDS: LazyLock<BTreeMap<&str, &dyn Runtime>> = LazyLock::new(|| {
    let named = |runtime| sources::commands(runtime).map(move |name| (name, runtime));
    Language::runtimes().into_iter().flat_map(named).collect()
});

pub(crate) fn command_names() -> Commands {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| COMMANDS.keys().copied().collect());
    &NAMES
}

pub(super) struct Program {
    pub(super) command: &'static str,
    pub(super) runtime: &'static dyn Runtime,
    pub(super) arguments: Vec<Vec<u8>>,
}

/// Looks for programs as a process in `folder` would.
pub(super) struct Search<'a> {
    pub(super) fds: &'a FdTable,
    pub(super) folder: &'a GuestPath,
}

impl Search<'_> {
    /// Does what `execvp` does, but leaves a script without `#!` to its caller.
    pub(super) fn find(
        &self,
        name: &[u8],
        arguments: &[&[u8]],
        environment: &[&[u8]],
    ) -> Result<Program, Errno> {
        let arguments = || arguments.iter().map(|argument| argument.to_vec()).collect();
        if name.contains(&b'/') || name.is_empty() {
            return self.at(name, arguments(), 0);
        }
        let given = environment.iter().find_map(|variable| variable.strip_prefix(b"PATH="));
        let mut failure = Errno::NotFound;
        for folder in given.unwrap_or(SEARCH_PATH.as_bytes()).split(|byte| *byte == b':') {
            let path = [if folder.is_empty() { b"." } else { folder }, b"/", name].concat();
            match self.at(&path, arguments(), 0) {
                Err(Errno::NotFound | Errno::NotFolder) => {}
                Err(Errno::Access) => failure = Errno::Access,
                other => return other,
            }
        }
        Err(failure)
    }

    fn at(&self, text: &[u8], arguments: Vec<Vec<u8>>, scripts: usize) -> Result<Program, Errno> {
        let path = self.fds.files().resolve(self.folder, text, Purpose::Find)?;
        let command = self.fds.files().command_at(&path);
        if let Some((&command, &runtime)) = command.and_then(|name| COMMANDS.get_key_value(name)) {
            return Ok(Program { command, runtime, arguments });
        }
        if scripts == MAX_SCRIPTS {
            return Err(Errno::Loop);
        }
        let line = self.first_line(&path)?;
        let (interpreter, option) = interpreter_of(&line).ok_or(Errno::NotProgram)?;
        let leading = [interpreter].into_iter().chain(option).chain([text]).map(<[u8]>::to_vec);
        self.at(interpreter, leading.chain(arguments.into_iter().skip(1)).collect(), scripts + 1)
    }

    /// The start of a file that may be run.
    fn first_line(&self, path: &GuestPath) -> Result<Vec<u8>, Errno> {
        if self.fds.stat(path, Links::Follow)?.kind != Kind::File {
            return Err(Errno::Access);
        }
        if cfg!(unix) && !path.as_str().starts_with(INSTALLED_COMMANDS) {
            self.fds.check_access(path, MAY_RUN)?;
        }
        let fd = self.fds.open(path, OpenMode { read: true, ..OpenMode::default() })?;
        let mut start = vec![0; LONGEST_FIRST_LINE];
        let read = self.fds.read(fd, &mut start, Some(0));
        self.fds.close(fd)?;
        start.truncate(if let Transfer::Done(count) = read? { count } else { 0 });
        Ok(start)
    }
}

/// The program on a `#!` line, and the rest of the line, which is one argument. An editor on Windows
/// may have put a byte-order mark before the line, and a carriage return after it.
fn interpreter_of(start: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).strip_prefix(b"#!")?;
    let line = start.split(|byte| matches!(byte, b'\n' | 0)).next()?.trim_ascii();
    let mut parts = line.splitn(2, u8::is_ascii_whitespace);
    let program = parts.next().filter(|program| !program.is_empty())?;
    Some((program, parts.next().map(<[u8]>::trim_ascii)))
}
