//! The standard library, with the parts that WASI lacks and cellkeep has: processes, pipes and
//! permissions.
//!
//! A port that says `posix = true` gets this crate under the name `std`, so its source needs no
//! edit to start a program.

pub use std::*;

pub mod env;
pub mod fs;
pub mod host;
pub mod io;
mod libc;
pub mod os;
pub mod process;

/// The one user, who owns every file. The group has the same name and number.
pub const USER_NAME: &str = "user";
pub const USER_ID: u32 = 1000;
pub const HOST_NAME: &str = "sandbox";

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
