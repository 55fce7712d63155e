//! Corrections to wasi-libc, which the standard library and every other crate then see.
//!
//! The builder has the linker send each call of `name` to `__wrap_name` here. The host's side is
//! `src/sandbox/wasi/extensions.rs`.
//!
//! # Safety
//!
//! Each function asks of its caller what the C function of that name does.

use std::ffi::{CStr, c_char, c_int};

use ::libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, mode_t, stat, timespec};

const FOLLOW_LINKS: u32 = 1;
const ACCESS_SHIFT: u32 = 8;
const PERMISSIONS_ADVICE: u32 = 255;
const REAL_PATH: c_int = -1;
/// More than the longest path of a guest.
const PATH_ROOM: usize = 4097;
const BLOCK_BYTES: u64 = 4096;

/// WASI's `filestat`, with the padding that the host fills.
#[repr(C)]
#[derive(Default)]
struct Filestat {
    device: u64,
    inode: u64,
    kind: u8,
    permissions: u16,
    links: u64,
    size: u64,
    times: [u64; 3],
}

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn fd_filestat_get(fd: c_int, out: *mut Filestat) -> c_int;
    fn path_filestat_get(
        folder: c_int,
        flags: u32,
        path: *const c_char,
        length: usize,
        out: *mut Filestat,
    ) -> c_int;
    safe fn fd_advise(fd: c_int, offset: u64, length: u64, advice: u32) -> c_int;
    fn path_readlink(
        folder: c_int,
        path: *const c_char,
        length: usize,
        out: *mut c_char,
        room: usize,
        used: *mut usize,
    ) -> c_int;
}

unsafe extern "C" {
    safe fn __errno_location() -> *mut c_int;
    fn __real_chdir(path: *const c_char) -> c_int;
    safe fn __real_strerror(number: c_int) -> *const c_char;
    fn __real___wasilibc_find_relpath_alloc(
        path: *const c_char,
        prefix: *mut *const c_char,
        relative: *mut *mut c_char,
        room: *mut usize,
        can_grow: c_int,
    ) -> c_int;
}

/// Turns WASI's answer into C's.
fn outcome(error: c_int) -> c_int {
    if error == 0 {
        return 0;
    }
    // SAFETY: that is the address of `errno`.
    unsafe { *__errno_location() = error };
    -1
}

impl Filestat {
    fn to_stat(&self) -> stat {
        // SAFETY: all its fields are numbers.
        let mut out: stat = unsafe { std::mem::zeroed() };
        let kind = match self.kind {
            1 => ::libc::S_IFBLK,
            2 => ::libc::S_IFCHR,
            3 => ::libc::S_IFDIR,
            4 => ::libc::S_IFREG,
            7 => ::libc::S_IFLNK,
            // WASI has no name for a pipe, and a guest has no sockets.
            _ => ::libc::S_IFIFO,
        };
        out.st_mode = kind | mode_t::from(self.permissions & 0o7777);
        (out.st_dev, out.st_ino, out.st_nlink) = (self.device, self.inode, self.links);
        (out.st_uid, out.st_gid) = (crate::USER_ID, crate::USER_ID);
        out.st_size = self.size.cast_signed();
        out.st_blksize = BLOCK_BYTES as _;
        if kind != ::libc::S_IFLNK {
            out.st_blocks = (self.size.next_multiple_of(BLOCK_BYTES) / 512).cast_signed();
        }
        [out.st_atim, out.st_mtim, out.st_ctim] = self.times.map(|nanoseconds| timespec {
            tv_sec: (nanoseconds / 1_000_000_000) as _,
            tv_nsec: (nanoseconds % 1_000_000_000) as _,
        });
        out
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_fstat(fd: c_int, out: *mut stat) -> c_int {
    let mut found = Filestat::default();
    // SAFETY: both structures may be written.
    unsafe {
        let error = fd_filestat_get(fd, &raw mut found);
        out.write(found.to_stat());
        outcome(error)
    }
}

/// Serves `stat`, `lstat` and `fstatat`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap___wasilibc_nocwd_fstatat(
    folder: c_int,
    path: *const c_char,
    out: *mut stat,
    flags: c_int,
) -> c_int {
    let flags = if flags & AT_SYMLINK_NOFOLLOW == 0 { FOLLOW_LINKS } else { 0 };
    let mut found = Filestat::default();
    // SAFETY: `path` is a C string, and both structures may be written.
    unsafe {
        let error = path_filestat_get(folder, flags, path, ::libc::strlen(path), &raw mut found);
        out.write(found.to_stat());
        outcome(error)
    }
}

/// Serves `access` and `faccessat`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap___wasilibc_nocwd_faccessat(
    folder: c_int,
    path: *const c_char,
    wanted: c_int,
    _flags: c_int,
) -> c_int {
    let flags = FOLLOW_LINKS | wanted.cast_unsigned() << ACCESS_SHIFT;
    let mut found = Filestat::default();
    // SAFETY: `path` is a C string.
    outcome(unsafe { path_filestat_get(folder, flags, path, ::libc::strlen(path), &raw mut found) })
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_fchmod(fd: c_int, mode: mode_t) -> c_int {
    outcome(fd_advise(fd, (mode & 0o7777).into(), 0, PERMISSIONS_ADVICE))
}

/// The host lets an owner read any file, so the file can always be opened.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_fchmodat(
    folder: c_int,
    path: *const c_char,
    mode: mode_t,
    flags: c_int,
) -> c_int {
    let links = if flags & AT_SYMLINK_NOFOLLOW == 0 { 0 } else { ::libc::O_NOFOLLOW };
    // SAFETY: `path` is a C string, and the descriptor is our own.
    unsafe {
        let fd = ::libc::openat(folder, path, ::libc::O_RDONLY | links);
        if fd < 0 {
            return -1;
        }
        let result = __wrap_fchmod(fd, mode);
        ::libc::close(fd);
        result
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_chmod(path: *const c_char, mode: mode_t) -> c_int {
    // SAFETY: `path` is a C string.
    unsafe { __wrap_fchmodat(AT_FDCWD, path, mode, 0) }
}

/// wasi-libc only joins the argument to the old path, so `getcwd` would give `/workspace/a/..`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_chdir(path: *const c_char) -> c_int {
    let (mut joined, mut real) = ([0; PATH_ROOM], [0; PATH_ROOM]);
    let (joined, real) = (joined.as_mut_ptr(), real.as_mut_ptr());
    // SAFETY: each buffer is as long as is said, and holds a C string once it is filled.
    unsafe {
        if __real_chdir(path) != 0 {
            return -1;
        }
        let differs = !::libc::getcwd(joined, PATH_ROOM).is_null()
            && path_readlink(REAL_PATH, joined, ::libc::strlen(joined), real, PATH_ROOM, &mut 0)
                == 0
            && ::libc::strcmp(joined, real) != 0;
        if differs { __real_chdir(real) } else { 0 }
    }
}

/// Makes a path absolute, for every call that takes one. wasi-libc would put the working folder's
/// path in the place of the empty path, and of `.`, which must not be removed or renamed.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap___wasilibc_find_relpath_alloc(
    path: *const c_char,
    prefix: *mut *const c_char,
    relative: *mut *mut c_char,
    room: *mut usize,
    can_grow: c_int,
) -> c_int {
    // SAFETY: `path` is a C string, and the rest is passed on.
    unsafe {
        let path = match CStr::from_ptr(path).to_bytes() {
            b"" => return outcome(::libc::ENOENT),
            b"." | b"./" => c"./.".as_ptr(),
            _ => path,
        };
        __real___wasilibc_find_relpath_alloc(path, prefix, relative, room, can_grow)
    }
}

/// Scripts and their authors know glibc's words.
#[unsafe(no_mangle)]
extern "C" fn __wrap_strerror(number: c_int) -> *const c_char {
    let words = match number {
        ::libc::EBUSY => c"Device or resource busy",
        ::libc::ECHILD => c"No child processes",
        ::libc::EDQUOT => c"Disk quota exceeded",
        ::libc::EIO => c"Input/output error",
        ::libc::ELOOP => c"Too many levels of symbolic links",
        ::libc::EMFILE => c"Too many open files",
        ::libc::ENAMETOOLONG => c"File name too long",
        ::libc::ENOMEM => c"Cannot allocate memory",
        ::libc::ENOTSUP => c"Operation not supported",
        ::libc::ENOTTY => c"Inappropriate ioctl for device",
        ::libc::EOVERFLOW => c"Value too large for defined data type",
        ::libc::ERANGE => c"Numerical result out of range",
        ::libc::ESPIPE => c"Illegal seek",
        ::libc::EXDEV => c"Invalid cross-device link",
        _ => return __real_strerror(number),
    };
    words.as_ptr()
}
