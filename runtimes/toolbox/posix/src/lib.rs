//! The standard library, with the parts that WASI lacks and cellkeep has: processes and pipes.
//!
//! A port that says `posix = true` gets this crate under the name `std`, so its source needs no
//! edit to start a program.

pub use std::*;

pub mod env;
pub mod host;
pub mod io;
pub mod process;

/// Takes up the working folder and the signals of a new process, and gives the command that it is
/// to be. Call it first in `main`.
pub fn begin() -> String {
    let begun = host::this_process().and_then(|process| {
        std::env::set_current_dir(process.folder)?;
        host::signals(Some(&host::Handling::default()))?;
        Ok(process.command)
    });
    begun.unwrap_or_else(|error| {
        eprintln!("cannot start: {error}");
        std::process::exit(126)
    })
}
