//! Errors that end a command, and messages that do not.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::atomic::{AtomicI32, Ordering};

static EXIT_CODE: AtomicI32 = AtomicI32::new(0);

pub type UResult<T> = Result<T, USimpleError>;

#[derive(Debug)]
pub struct USimpleError {
    pub status: i32,
    pub message: String,
}

impl USimpleError {
    pub fn new(status: i32, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }
}

impl Display for USimpleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Only sed uses this, and 4 is its status for a failure to read or write.
impl From<io::Error> for USimpleError {
    fn from(error: io::Error) -> Self {
        Self::new(4, strip_errno(&error))
    }
}

pub trait FromIo<T> {
    fn map_err_context(self, context: impl FnOnce() -> String) -> UResult<T>;
}

impl<T> FromIo<T> for io::Result<T> {
    fn map_err_context(self, context: impl FnOnce() -> String) -> UResult<T> {
        self.map_err(|error| {
            USimpleError::new(1, format!("{}: {}", context(), strip_errno(&error)))
        })
    }
}

pub fn set_exit_code(status: i32) {
    EXIT_CODE.store(status, Ordering::Relaxed);
}

pub fn get_exit_code() -> i32 {
    EXIT_CODE.load(Ordering::Relaxed)
}

/// The error's text, without the number that Rust adds.
pub fn strip_errno(error: &impl Display) -> String {
    let mut text = error.to_string();
    text.truncate(text.find(" (os error ").unwrap_or(text.len()));
    text
}

/// Writes a line to standard error, after the output so far, in case both go to one place.
pub fn complain(message: impl Display) {
    let _ = crate::stdio::Stdout.flush();
    let line = format!("{}: {}\n", crate::util_name(), strip_errno(&message));
    let _ = io::stderr().write_all(line.as_bytes());
}
