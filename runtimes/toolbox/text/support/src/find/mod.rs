//! The parts of find that its crate takes from Unix.

mod batch;
pub mod owners;
pub mod permissions;

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::wasi::ffi::OsStrExt;
use std::path::Path;

use posix::os::unix::fs::MetadataExt;

pub use batch::Batch;

thread_local! {
    /// The operand that find is searching below.
    pub static STARTING_POINT: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The folder and the name in `path`, as they are written. `Path` would drop a last `.`.
pub fn split_path(path: &Path) -> (&OsStr, &OsStr) {
    let bytes = path.as_os_str().as_bytes();
    let Some(last) = bytes.iter().rposition(|byte| *byte != b'/') else {
        return ("".as_ref(), "/".as_ref());
    };
    match memchr::memrchr(b'/', &bytes[..last]) {
        Some(at) => (OsStr::from_bytes(&bytes[..at]), OsStr::from_bytes(&bytes[at + 1..=last])),
        None => (".".as_ref(), OsStr::from_bytes(&bytes[..=last])),
    }
}

/// What tells a file from every other.
#[derive(PartialEq, Eq)]
pub struct FileInformation {
    pub device: u64,
    inode: u64,
}

impl FileInformation {
    pub fn from_path(path: impl AsRef<Path>, follow: bool) -> io::Result<Self> {
        let about = if follow { fs::metadata(path) } else { fs::symlink_metadata(path) }?;
        Ok(Self::of(&about))
    }

    pub fn of(about: &fs::Metadata) -> Self {
        Self { device: about.dev(), inode: about.ino() }
    }
}
