//! `std::io`, with pipes.

use std::os::fd::OwnedFd;

pub use std::io::*;

pub fn pipe() -> Result<(PipeReader, PipeWriter)> {
    let (reader, writer): (OwnedFd, OwnedFd) = crate::host::pipe(&[])?;
    Ok((reader.into(), writer.into()))
}
