//! Calls on files that uutils makes through crates with no code for WASI.

use std::fs::{self, File, FileTimes, Permissions};
use std::io::{self, BufWriter, Error, ErrorKind, Read, Result, StdoutLock, Write};
use std::path::Path;

use posix::os::unix::prelude::*;

/// Each read or write is a call of the host, so few and large ones are best.
pub const BUFFER_BYTES: usize = 64 << 10;

/// `io::copy`, with a larger buffer.
pub fn copy(from: &mut (impl Read + ?Sized), to: &mut (impl Write + ?Sized)) -> Result<u64> {
    io::copy(&mut io::BufReader::with_capacity(BUFFER_BYTES, from), to)
}

/// Standard output for a command that would write each line by itself, and never flush.
pub struct Buffered(BufWriter<StdoutLock<'static>>);

pub fn buffered_stdout() -> Buffered {
    Buffered(BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock()))
}

impl Write for Buffered {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.0.flush()
    }
}

impl Drop for Buffered {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            eprintln!("write error: {error}");
            std::process::exit(1);
        }
    }
}

pub fn set_mode(path: impl AsRef<Path>, mode: u32) -> Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Gives the copy `to`, and all that is in it, the modes and times of `from`.
pub fn copy_attributes(from: &Path, to: &Path) -> Result<()> {
    let about = from.symlink_metadata()?;
    if about.is_dir() {
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy_attributes(&from.join(&name), &to.join(name))?;
        }
    }
    let copy = File::open(to)?;
    copy.set_times(
        FileTimes::new().set_accessed(about.accessed()?).set_modified(about.modified()?),
    )?;
    copy.set_permissions(about.permissions())
}

/// The answer to making a FIFO, a socket or a device.
pub fn refuse_special_file() -> Result<()> {
    Err(Error::new(ErrorKind::Unsupported, "special files cannot be made here"))
}
