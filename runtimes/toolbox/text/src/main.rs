//! The commands that search, edit and compare text.

mod arguments;
mod cmp;
mod diff;
mod find;
mod grep;
mod patch;
mod sed;

use std::error::Error;
use std::io::Write;
use std::process::{ExitCode, exit};

use patterns::Syntax;
use posix::host::{Handling, signals};
use support::error::complain;
use support::stdio::Stdout;

const SIGPIPE: i32 = 13;

/// An error ends the command, with a message.
type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let (outcome, status_of_error) = match support::util_name() {
        "cmp" => (cmp::main(), 2),
        "diff" => (diff::main(), 2),
        "egrep" => (grep::main(Some(Syntax::Extended)), 2),
        "fgrep" => (grep::main(Some(Syntax::Fixed)), 2),
        "find" => (find::find(), 1),
        "grep" => (grep::main(None), 2),
        "patch" => (patch::main(), 2),
        "rg" => {
            // Like every native program in Rust it ignores the signal, and sees the failed write.
            let _ = signals(Some(&Handling { ignore: vec![SIGPIPE], ..Handling::default() }));
            return ripgrep::main();
        }
        "sed" => (sed::main(), 1),
        "xargs" => (find::xargs(), 1),
        _ => (Err("not a command of this module".into()), 127),
    };
    let flushed = |status| match Stdout.flush() {
        Ok(()) => Ok(status),
        Err(error) => Err(format!("write error: {error}").into()),
    };
    exit(outcome.and_then(flushed).unwrap_or_else(|error| {
        complain(error);
        status_of_error
    }))
}
