//! Finds the binary files that ripgrep's reader would take for text at first.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// The reader takes this much by itself, to look for a byte order mark.
const FIRST_READ: usize = 3;
/// How far into a mapped file ripgrep looks for a NUL.
const SNIFFED: u64 = 64 << 10;

/// The content of a binary file whose first line ends within the first read.
pub fn with_short_first_line(path: &Path) -> Option<Vec<u8>> {
    // What is read from a pipe or a shared descriptor cannot be read again.
    if path.starts_with("/dev") || !fs::metadata(path).ok()?.is_file() {
        return None;
    }
    let mut start = Vec::new();
    File::open(path).ok()?.take(SNIFFED).read_to_end(&mut start).ok()?;
    let is_short = start.iter().take(FIRST_READ).any(|byte| *byte == b'\n');
    (is_short && start.contains(&0)).then(|| fs::read(path).ok())?
}
