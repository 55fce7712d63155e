//! Where files cannot be mapped into linear memory, wasmtime owns it and its contents are copied.

use std::fs::File;
use std::io;

pub(super) fn own_memory(_: &mut wasmtime::Config) -> bool {
    false
}

pub(super) fn can_map(_: u64) -> bool {
    false
}

/// # Safety
///
/// Unsafe only to match its counterpart.
pub(super) unsafe fn map(_: &mut [u8], _: Option<(&File, u64)>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
