//! `std::fs`, with permissions.

use std::ffi::CString;
use std::io::{Error, ErrorKind, Result};
use std::os::wasi::ffi::OsStrExt;
use std::path::Path;

pub use std::fs::*;

pub use libc::{R_OK, W_OK, X_OK};

use crate::os::unix::fs::PermissionsExt;

/// The bits that a new file does not get.
pub const UMASK: u32 = 0o022;

/// Fails unless `path` may be used as `wanted` says, in [`R_OK`], [`W_OK`] and [`X_OK`].
pub fn access(path: impl AsRef<Path>, wanted: i32) -> Result<()> {
    let path = CString::new(path.as_ref().as_os_str().as_bytes())?;
    // SAFETY: `path` is a C string.
    match unsafe { libc::access(path.as_ptr(), wanted) } {
        0 => Ok(()),
        _ => Err(Error::last_os_error()),
    }
}

/// Opens a file, and gives it `mode` if it is new. WASI's `OpenOptions` has no room for a mode.
pub fn open_with_mode(options: &OpenOptions, path: impl AsRef<Path>, mode: u32) -> Result<File> {
    let is_new = !path.as_ref().exists();
    let file = options.open(path)?;
    if is_new {
        file.set_permissions(Permissions::from_mode(mode & !UMASK))?;
    }
    Ok(file)
}

/// Copies a file's content and its permissions.
pub fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<u64> {
    let source = File::open(from)?;
    let about = source.metadata()?;
    if about.is_dir() {
        return Err(Error::new(ErrorKind::InvalidInput, "the source is a folder"));
    }
    let mut target = File::create(to)?;
    if target.metadata()?.is_file() {
        target.set_permissions(about.permissions())?;
    }
    std::io::copy(&mut std::io::BufReader::with_capacity(256 << 10, source), &mut target)
}
