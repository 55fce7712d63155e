//! `std::io`, with pipes.

use std::os::fd::OwnedFd;

pub use std::io::*;

/// WASI's own pipe types cannot hold a descriptor.
pub type PipeReader = std::fs::File;
pub type PipeWriter = std::fs::File;

pub fn pipe() -> Result<(PipeReader, PipeWriter)> {
    let (reader, writer): (OwnedFd, OwnedFd) = crate::host::pipe(&[])?;
    Ok((reader.into(), writer.into()))
}
