//! Reads and writes whole files. The path `-` is a standard stream.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Result;

pub const STANDARD_STREAM: &str = "-";

pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    let read = if path == STANDARD_STREAM {
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    read.map_err(|error| failure("read", path, &error))
}

pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result {
    let path = path.as_ref();
    let written = if path == STANDARD_STREAM {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else {
        fs::write(path, bytes)
    };
    written.map_err(|error| failure("write", path, &error))
}

pub fn print(text: &str) -> Result {
    write(STANDARD_STREAM, text.as_bytes())
}

fn failure(action: &str, path: &Path, error: &io::Error) -> Box<dyn std::error::Error> {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    format!("cannot {action} '{}': {reason}", path.display()).into()
}
