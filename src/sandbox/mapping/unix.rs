//! Address space on Linux and macOS.

use std::ffi::c_void;
use std::fs::File;
use std::ops::Range;
use std::{io, ptr};

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);
const PRIVATE: MapFlags = MapFlags::PRIVATE.union(MapFlags::NORESERVE);

pub(crate) fn page_size() -> usize {
    rustix::param::page_size()
}

/// Reserves `length` inaccessible bytes, of which the first `_guard` will always stay so.
pub(super) fn reserve(length: usize, _guard: usize) -> io::Result<*mut u8> {
    // SAFETY: a new mapping, at an address of the kernel's choosing, aliases nothing.
    unsafe {
        let start = mm::mmap_anonymous(ptr::null_mut(), length, ProtFlags::empty(), PRIVATE)?;
        use_small_pages(start, length);
        Ok(start.cast())
    }
}

/// Makes reserved pages readable and writable.
///
/// # Safety
///
/// They must lie in a reservation of the caller's own.
pub(super) unsafe fn commit(start: *mut u8, length: usize) -> io::Result<()> {
    // SAFETY: the caller vouches for the pages.
    unsafe { protect(start, 0..length, 0, true) }
}

/// # Safety
///
/// The range must be a whole reservation, which nothing uses any more.
pub(super) unsafe fn release(start: *mut u8, length: usize) {
    // SAFETY: the caller vouches for the range.
    let _ = unsafe { mm::munmap(start.cast(), length) };
}

/// Allows or forbids writes to `range` of the memory at `base`, which begins with an image of
/// `_image_bytes`. A signal handler may call this.
///
/// # Safety
///
/// The range must be whole pages of a memory of ours.
pub(crate) unsafe fn protect(
    base: *mut u8,
    range: Range<usize>,
    _image_bytes: usize,
    writable: bool,
) -> io::Result<()> {
    let write = if writable { MprotectFlags::WRITE } else { MprotectFlags::empty() };
    // SAFETY: the caller vouches for the range, and its contents stay as they are.
    unsafe {
        mm::mprotect(base.add(range.start).cast(), range.len(), MprotectFlags::READ | write)?
    };
    Ok(())
}

/// Replaces the first `length` bytes of a whole, new `memory` with a private view of `file`.
///
/// # Safety
///
/// As for [`map`].
pub(crate) unsafe fn map_image(memory: &mut [u8], file: &File, length: usize) -> io::Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe { map(&mut memory[..length], Some((file, 0))) }
}

/// Replaces `range` with a private view of a file from an offset, or with zeros. It can then be
/// written.
///
/// # Safety
///
/// `range` must be whole wasm pages of a memory of ours. It must be guarded against bus errors, and
/// not be believed if the file changes. After an error the memory may have a hole, and must not be
/// touched again.
pub(crate) unsafe fn map(range: &mut [u8], source: Option<(&File, u64)>) -> io::Result<()> {
    let (address, length, flags) =
        (range.as_mut_ptr().cast(), range.len(), PRIVATE | MapFlags::FIXED);
    // SAFETY: the range lies within our own reservation and is borrowed exclusively, so replacing
    // its pages is no more than writing to them.
    unsafe {
        match source {
            Some((file, offset)) => mm::mmap(address, length, READ_WRITE, flags, file, offset)?,
            None => {
                let zeros = mm::mmap_anonymous(address, length, READ_WRITE, flags)?;
                use_small_pages(zeros, length);
                zeros
            }
        };
    }
    Ok(())
}

/// With huge pages, one written byte would make 2 MiB private, to be held and compared.
///
/// # Safety
///
/// The range must be mapped.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
unsafe fn use_small_pages(address: *mut c_void, length: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents. It fails only on a kernel without huge pages.
    let _ = unsafe { mm::madvise(address, length, mm::Advice::LinuxNoHugepage) };
}
