//! The standard streams, without the small buffers of `std`: each read or write is a host call.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, RawFd};
use std::path::Path;

use posix::os::unix::fs::FileTypeExt;

/// As much as a pipe holds.
pub const BUFFER_BYTES: usize = 64 << 10;

thread_local! {
    static STDOUT: RefCell<BufWriter<Standard>> =
        RefCell::new(BufWriter::with_capacity(BUFFER_BYTES, Standard(standard(1))));
}

/// One of the three standard descriptors, which stays open.
pub fn standard(fd: RawFd) -> ManuallyDrop<File> {
    // SAFETY: the file never closes the descriptor, and its calls just fail if that is not open.
    ManuallyDrop::new(unsafe { File::from_raw_fd(fd) })
}

struct Standard(ManuallyDrop<File>);

impl Write for Standard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Standard output, behind one buffer for the whole process. `main` flushes it.
#[derive(Debug)]
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        STDOUT.with_borrow_mut(|out| out.write_all(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        STDOUT.with_borrow_mut(Write::flush)
    }
}

pub fn send_stdout_to_stderr() {
    STDOUT.with_borrow_mut(|out| out.get_mut().0 = standard(2));
}

/// Opens a file to read. `-` is standard input.
pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
    match path.as_ref() {
        path if path.as_os_str() == "-" => Ok(posix::host::dup(0)?.into()),
        path => File::open(path),
    }
}

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether standard input is a file or a pipe, and not a device or a cell's own empty input.
pub fn stdin_is_redirected() -> bool {
    standard(0).metadata().is_ok_and(|about| about.is_file() || about.file_type().is_fifo())
}
