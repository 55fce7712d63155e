//! The parts of sed that its crate lacks, or has in a form that differs from GNU's.

mod input;
mod output;
mod regex;
mod replacement;

use std::sync::atomic::{AtomicU8, Ordering};

pub use input::{Input, Space};
pub use output::Output;
pub use regex::{Regex, delimited_regex};
pub use replacement::{Part, substitute};

static LINE_END: AtomicU8 = AtomicU8::new(b'\n');

/// The byte that ends a line: NUL with `-z`.
pub fn line_end() -> u8 {
    LINE_END.load(Ordering::Relaxed)
}

pub fn set_line_end(byte: u8) {
    LINE_END.store(byte, Ordering::Relaxed);
}
