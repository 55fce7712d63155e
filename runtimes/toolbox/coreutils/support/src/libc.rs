//! The `libc` crate, with what it lacks for WASI.

pub use ::libc::*;

pub fn major(device: dev_t) -> u32 {
    ((device >> 8) & 0xfff | (device >> 32) & 0xffff_f000) as u32
}

pub fn minor(device: dev_t) -> u32 {
    (device & 0xff | (device >> 12) & 0xffff_ff00) as u32
}

pub fn makedev(major: u32, minor: u32) -> dev_t {
    let (major, minor) = (dev_t::from(major), dev_t::from(minor));
    (major & 0xfff) << 8 | (major & !0xfff) << 32 | minor & 0xff | (minor & !0xff) << 12
}

/// The one user owns every file, and may not give one away. Callers have already found the file.
pub fn chown(_path: *const c_char, user: uid_t, group: gid_t) -> c_int {
    if [user, group].iter().all(|id| [posix::USER_ID, u32::MAX].contains(id)) {
        return 0;
    }
    // SAFETY: that is the address of `errno`.
    unsafe { *__errno_location() = EPERM };
    -1
}

pub use chown as lchown;
