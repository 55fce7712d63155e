//! What a POSIX library needs and WASI lacks, carried in parts of WASI's calls that are not used.
//!
//! A module cannot be given new imports, so `language/libc.rs` makes wasi-libc use these. All are
//! part of the stored format.

use super::abi::WasiCall;
use crate::workspace::{Errno, GuestPath, Purpose};

/// The two bytes at offset 18 of a `filestat` are padding. They hold this bit and the permissions.
pub(crate) const PERMISSIONS_GIVEN: u32 = 1 << 15;

/// As the advice of `fd_advise`, this makes it `fchmod`. The offset is the mode.
pub(crate) const PERMISSIONS_ADVICE: u32 = 255;

/// The bits of `access`, shifted by this in the flags of `path_filestat_get`, make it fail unless
/// they are allowed.
pub(crate) const ACCESS_SHIFT: u32 = 8;

/// As the descriptor of `path_readlink`, this asks for an absolute path without links, `.` or `..`,
/// as a C string.
pub(crate) const REAL_PATH: u32 = u32::MAX;

/// The same, but `..` is resolved by name and no file is looked at.
pub(crate) const TIDY_PATH: u32 = u32::MAX - 1;

/// Answers [`REAL_PATH`] or [`TIDY_PATH`].
pub(super) fn rewrite_path(
    call: &mut WasiCall<'_>,
    request: u32,
    (address, length): (u32, u32),
    (buffer, room): (u32, u32),
) -> Result<(), Errno> {
    let (text, files) = (call.memory.read(address, length)?, call.cell.fds.files());
    let mut path = GuestPath::root().join_bytes(text)?;
    if request == REAL_PATH {
        let found = files.resolve(&GuestPath::root(), text, Purpose::Find);
        // Ruby's library is inside its module, where the host cannot look.
        path = found.and_then(|found| files.real_path(&found)).unwrap_or(path);
    }
    drop(files);
    let answer = [&path.to_bytes()[..], &[0]].concat();
    if answer.len() > room as usize {
        Err(Errno::NameTooLong)
    } else {
        call.memory.put(buffer, &answer)
    }
}
