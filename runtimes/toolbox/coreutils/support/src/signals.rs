//! The host's signals, as `uucore::signals` offers them.

use std::cell::RefCell;
use std::io::Result;

use posix::host::{self, Handling};

pub const SIGHUP: i32 = 1;
pub const SIGINT: i32 = 2;
pub const SIGKILL: i32 = 9;
pub const SIGPIPE: i32 = 13;

const NAMES: &str = "EXIT HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM \
    STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS";

/// Reads `9`, `kill` or `SIGKILL`.
pub fn number(name: &str) -> Option<i32> {
    let name = name.to_ascii_uppercase();
    let name = name.strip_prefix("SIG").unwrap_or(&name);
    let mut known = (0..).zip(NAMES.split(' '));
    known.find(|&(number, known)| known == name || name.parse() == Ok(number)).map(|found| found.0)
}

pub fn name(number: i32) -> &'static str {
    NAMES.split(' ').nth(number as usize).unwrap_or_default()
}

pub fn ignore(signal: i32) -> Result<()> {
    thread_local!(static IGNORED: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) });
    IGNORED.with_borrow_mut(|ignored| {
        ignored.push(signal);
        host::signals(Some(&Handling { catch: Vec::new(), ignore: ignored.clone() })).map(drop)
    })
}

pub fn disable_pipe_errors() -> Result<()> {
    ignore(SIGPIPE)
}

pub fn ignore_interrupts() -> Result<()> {
    ignore(SIGINT)
}

/// Nothing opens `/dev/null` in the place of a closed stream, so using it fails by itself.
pub fn stdin_was_closed() -> bool {
    false
}

pub use stdin_was_closed as stderr_was_closed;
