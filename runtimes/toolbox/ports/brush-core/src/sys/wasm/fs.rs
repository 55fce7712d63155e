//! The tests of files, with the sandbox's permissions.

use std::path::{Path, PathBuf};

use posix::fs::{R_OK, W_OK, X_OK, access};
pub(crate) use posix::os::unix::fs::MetadataExt;
use posix::os::unix::fs::{FileTypeExt, PermissionsExt};

pub use crate::sys::stubs::fs::*;

pub fn get_default_standard_utils_paths() -> Vec<PathBuf> {
    vec!["/usr/bin".into()]
}

/// An empty entry is the working folder.
pub fn split_paths(paths: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let folders = paths.split(':').map(|path| if path.is_empty() { "." } else { path });
    folders.map(PathBuf::from).collect::<Vec<_>>().into_iter()
}

fn has_bit(path: &Path, bit: u32) -> bool {
    path.metadata().is_ok_and(|about| about.permissions().mode() & bit != 0)
}

impl crate::sys::fs::PathExt for Path {
    fn readable(&self) -> bool {
        access(self, R_OK).is_ok()
    }

    fn writable(&self) -> bool {
        access(self, W_OK).is_ok()
    }

    fn executable(&self) -> bool {
        access(self, X_OK).is_ok()
    }

    fn exists_and_is_block_device(&self) -> bool {
        self.metadata().is_ok_and(|about| about.file_type().is_block_device())
    }

    fn exists_and_is_char_device(&self) -> bool {
        self.metadata().is_ok_and(|about| about.file_type().is_char_device())
    }

    fn exists_and_is_fifo(&self) -> bool {
        self.metadata().is_ok_and(|about| about.file_type().is_fifo())
    }

    fn exists_and_is_socket(&self) -> bool {
        self.metadata().is_ok_and(|about| about.file_type().is_socket())
    }

    fn exists_and_is_setgid(&self) -> bool {
        has_bit(self, 0o2000)
    }

    fn exists_and_is_setuid(&self) -> bool {
        has_bit(self, 0o4000)
    }

    fn exists_and_is_sticky_bit(&self) -> bool {
        has_bit(self, 0o1000)
    }

    fn get_device_and_inode(&self) -> Result<(u64, u64), crate::Error> {
        Ok(self.metadata().map(|about| (about.dev(), about.ino()))?)
    }
}
