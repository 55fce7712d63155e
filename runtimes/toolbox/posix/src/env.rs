//! `std::env`, with the functions that panic or fail on WASI.

use std::ffi::OsStr;
use std::os::wasi::ffi::OsStrExt;
use std::path::PathBuf;

pub use std::env::*;

pub fn temp_dir() -> PathBuf {
    var_os("TMPDIR").filter(|folder| !folder.is_empty()).map_or_else(|| "/tmp".into(), Into::into)
}

pub fn home_dir() -> Option<PathBuf> {
    var_os("HOME").map(Into::into)
}

pub fn split_paths<T: AsRef<OsStr> + ?Sized>(paths: &T) -> impl Iterator<Item = PathBuf> {
    paths.as_ref().as_bytes().split(|byte| *byte == b':').map(|path| OsStr::from_bytes(path).into())
}
