//! Runs the commands of xargs, several at once with `-P`.

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::wasi::ffi::{OsStrExt, OsStringExt};

use posix::host::{self, Exit};
use posix::process::Command;

use crate::error::complain;

/// How long GNU's xargs and find let a command be, unless told otherwise.
pub const COMMAND_BYTES: usize = 128 << 10;

#[derive(Default)]
struct Jobs {
    program: String,
    running: usize,
    /// 0 is for as many as the host allows.
    most: usize,
    status: i32,
}

thread_local! {
    static JOBS: RefCell<Jobs> = RefCell::default();
}

pub fn set_most_jobs(most: usize) {
    JOBS.with_borrow_mut(|jobs| jobs.most = most);
}

/// Starts `command`, and waits until there is room for another. Ends xargs if that is called for.
pub fn run(command: &mut Command) {
    JOBS.with_borrow_mut(|jobs| {
        jobs.program = command.get_program().to_string_lossy().into();
        while let Err(error) = command.spawn() {
            // An error with no number is one of the host's limits, so room may come.
            if error.raw_os_error().is_none() && jobs.running > 0 {
                jobs.wait();
            } else {
                complain(format_args!("{}: {error}", jobs.program));
                jobs.abort(if error.kind() == ErrorKind::NotFound { 127 } else { 126 });
            }
        }
        jobs.running += 1;
        if jobs.running == jobs.most {
            jobs.wait();
        }
    });
}

/// Waits for every command, and gives the status of xargs.
pub fn finish() -> i32 {
    JOBS.with_borrow_mut(|jobs| {
        while jobs.running > 0 {
            jobs.wait();
        }
        jobs.status
    })
}

impl Jobs {
    fn wait(&mut self) {
        self.running -= 1;
        match host::wait(None, None) {
            Ok(Some(Exit { code: Some(0), .. })) => {}
            Ok(Some(Exit { code: Some(255), .. })) => {
                complain(format_args!("{}: exited with status 255; aborting", self.program));
                self.abort(124);
            }
            Ok(Some(Exit { signal: Some(signal), .. })) => {
                complain(format_args!("{}: terminated by signal {signal}", self.program));
                self.abort(125);
            }
            Ok(_) => self.status = 123,
            Err(error) => {
                complain(format_args!("cannot wait for {}: {error}", self.program));
                self.abort(1);
            }
        }
    }

    fn abort(&self, status: i32) -> ! {
        for _ in 0..self.running {
            let _ = host::wait(None, None);
        }
        std::process::exit(status)
    }
}

/// The line that `-t` shows.
pub fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(crate::quote).collect::<Vec<_>>().join(" ")
}

/// Puts `item` in the place of each `mark`, as `-I` does.
pub fn replace(argument: &OsStr, mark: &str, item: &OsStr) -> OsString {
    let (argument, mut result, mut copied) = (argument.as_bytes(), Vec::new(), 0);
    for at in memchr::memmem::find_iter(argument, mark) {
        result.extend([&argument[copied..at], item.as_bytes()].concat());
        copied = at + mark.len();
    }
    result.extend(&argument[copied..]);
    OsString::from_vec(result)
}
