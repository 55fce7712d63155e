//! The command of `find -exec ... +`.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use posix::process::{Command, ExitStatus};

use crate::xargs::COMMAND_BYTES;

/// A command that takes arguments until it is as long as GNU's find would let it be.
pub struct Batch {
    command: Command,
    bytes: usize,
}

impl Batch {
    pub fn new(program: &str) -> Self {
        Self { command: Command::new(program), bytes: program.len() + 1 }
    }

    /// The fixed arguments always fit.
    pub fn try_args(&mut self, arguments: &[OsString]) -> io::Result<()> {
        self.bytes += arguments.iter().map(|argument| argument.len() + 1).sum::<usize>();
        self.command.args(arguments);
        Ok(())
    }

    pub fn try_arg(&mut self, argument: impl AsRef<OsStr>) -> io::Result<()> {
        let bytes = self.bytes + argument.as_ref().len() + 1;
        if bytes > COMMAND_BYTES {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        self.bytes = bytes;
        self.command.arg(argument);
        Ok(())
    }

    pub fn current_dir(&mut self, folder: impl AsRef<Path>) {
        self.command.current_dir(folder);
    }

    pub fn status(&mut self) -> io::Result<ExitStatus> {
        self.command.status()
    }
}
