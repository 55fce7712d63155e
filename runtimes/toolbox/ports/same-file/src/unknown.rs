//! A file's identity on WASI: its device and inode.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::path::Path;

#[derive(Debug)]
pub struct Handle {
    file: ManuallyDrop<File>,
    /// False for the standard streams, which must stay open.
    owned: bool,
    identity: (u64, u64),
}

impl Handle {
    pub fn from_path<P: AsRef<Path>>(path: P) -> io::Result<Self> {
        Self::from_file(File::open(path)?)
    }

    pub fn from_file(file: File) -> io::Result<Self> {
        let identity = identity(file.as_raw_fd())?;
        Ok(Self { file: ManuallyDrop::new(file), owned: true, identity })
    }

    fn standard(fd: RawFd) -> io::Result<Self> {
        let identity = identity(fd)?;
        // SAFETY: the descriptor is open, and this file never closes it.
        let file = ManuallyDrop::new(unsafe { File::from_raw_fd(fd) });
        Ok(Self { file, owned: false, identity })
    }

    pub fn stdin() -> io::Result<Self> {
        Self::standard(0)
    }

    pub fn stdout() -> io::Result<Self> {
        Self::standard(1)
    }

    pub fn stderr() -> io::Result<Self> {
        Self::standard(2)
    }

    pub fn as_file(&self) -> &File {
        &self.file
    }

    pub fn as_file_mut(&mut self) -> &mut File {
        &mut self.file
    }
}

fn identity(fd: RawFd) -> io::Result<(u64, u64)> {
    let mut status = MaybeUninit::uninit();
    // SAFETY: `fstat` has filled `status` when it gives 0.
    unsafe {
        if libc::fstat(fd, status.as_mut_ptr()) != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok((status.assume_init_ref().st_dev, status.assume_init_ref().st_ino))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: nothing uses the file after this.
            unsafe { ManuallyDrop::drop(&mut self.file) }
        }
    }
}

impl Eq for Handle {}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}
