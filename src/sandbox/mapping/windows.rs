//! Address space on Windows. Each function does what its namesake in `unix.rs` does.
//!
//! Windows maps a file only into free address space, or in place of a *placeholder*. Free space
//! could be taken by another thread, and would then be within a guest's reach. So a memory is
//! reserved as a placeholder and split into at most three allocations: the guard before it, which
//! stays a placeholder, the view of the image, and all the rest.

use std::fs::File;
use std::ops::Range;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, MEM_COMMIT, MEM_MAPPED, MEM_PRESERVE_PLACEHOLDER, MEM_RELEASE,
    MEM_REPLACE_PLACEHOLDER, MEM_RESERVE, MEM_RESERVE_PLACEHOLDER, MEMORY_BASIC_INFORMATION,
    MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFile3, PAGE_NOACCESS, PAGE_READONLY, PAGE_READWRITE,
    PAGE_WRITECOPY, UnmapViewOfFile, VirtualAlloc, VirtualAlloc2, VirtualFree, VirtualProtect,
    VirtualQuery,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// It is the same on every processor that Windows runs on.
pub(crate) fn page_size() -> usize {
    4096
}

pub(super) fn reserve(length: usize, guard: usize) -> io::Result<*mut u8> {
    // SAFETY: a new reservation, at an address of the system's choosing, aliases nothing.
    unsafe {
        let start = allocate(ptr::null_mut(), length, MEM_RESERVE_PLACEHOLDER)?;
        let split = if guard > 0 { make_placeholder(start, guard) } else { Ok(()) };
        split
            .and_then(|()| allocate(start.add(guard), length - guard, MEM_REPLACE_PLACEHOLDER))
            .inspect_err(|_| release(start, length))?;
        Ok(start)
    }
}

/// # Safety
///
/// The pages must lie in a reservation of the caller's own, past its image.
pub(super) unsafe fn commit(start: *mut u8, length: usize) -> io::Result<()> {
    // SAFETY: the caller vouches for the pages.
    check(!unsafe { VirtualAlloc(start.cast(), length, MEM_COMMIT, PAGE_READWRITE) }.is_null())
}

/// # Safety
///
/// The range must be a whole reservation, which nothing uses any more.
pub(super) unsafe fn release(start: *mut u8, length: usize) {
    // All are found before any is freed, since another thread may take its place at once.
    let (mut allocations, mut done) = (Vec::new(), 0);
    while done < length
        && let Ok(region) = region_at(start.wrapping_add(done))
    {
        allocations.push((region.AllocationBase, region.Type == MEM_MAPPED));
        done += region.RegionSize;
    }
    allocations.dedup_by_key(|(base, _)| *base);
    for (base, is_view) in allocations {
        // SAFETY: each lies within the range that the caller vouches for.
        unsafe {
            if is_view {
                UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: base });
            } else {
                VirtualFree(base, 0, MEM_RELEASE);
            }
        }
    }
}

/// # Safety
///
/// The range must be whole pages of a memory of ours, whose image has `image_bytes`.
pub(crate) unsafe fn protect(
    base: *mut u8,
    range: Range<usize>,
    image_bytes: usize,
    writable: bool,
) -> io::Result<()> {
    // One call cannot cover two allocations.
    let border = image_bytes.clamp(range.start, range.end);
    let parts = [(range.start..border, PAGE_WRITECOPY), (border..range.end, PAGE_READWRITE)];
    parts.into_iter().filter(|(part, _)| !part.is_empty()).try_for_each(|(part, for_writing)| {
        let (wanted, mut old) = (if writable { for_writing } else { PAGE_READONLY }, 0);
        // SAFETY: the caller vouches for the range, and its contents stay as they are.
        check(
            unsafe { VirtualProtect(base.add(part.start).cast(), part.len(), wanted, &mut old) }
                != 0,
        )
    })
}

/// # Safety
///
/// `memory` must be all of a memory of ours that holds only zeros and has a guard after it. After an
/// error it may have a hole, and must not be touched again.
pub(crate) unsafe fn map_image(memory: &mut [u8], file: &File, length: usize) -> io::Result<()> {
    let (base, rest) = (memory.as_mut_ptr(), memory[length..].len());
    let reserved = memory.len() + region_at(memory.as_mut_ptr_range().end)?.RegionSize;
    // SAFETY: the memory is borrowed exclusively, and its addresses stay reserved throughout. The
    // section's handle is new, and the view keeps the section alive without it.
    unsafe {
        let section = CreateFileMappingW(
            file.as_raw_handle(),
            ptr::null(),
            PAGE_WRITECOPY,
            0,
            0,
            ptr::null(),
        );
        check(!section.is_null())?;
        let section = OwnedHandle::from_raw_handle(section);
        make_placeholder(base, reserved)?;
        make_placeholder(base, length)?;
        let view = MapViewOfFile3(
            section.as_raw_handle(),
            GetCurrentProcess(),
            base.cast(),
            0,
            length,
            MEM_REPLACE_PLACEHOLDER,
            PAGE_WRITECOPY,
            ptr::null_mut(),
            0,
        );
        check(!view.Value.is_null())?;
        allocate(base.add(length), reserved - length, MEM_REPLACE_PLACEHOLDER)?;
        if rest > 0 { commit(base.add(length), rest) } else { Ok(()) }
    }
}

/// Nothing but an image is mapped here.
///
/// # Safety
///
/// Unsafe only to match its namesake.
pub(crate) unsafe fn map(_: &mut [u8], _: Option<(&File, u64)>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Reserves inaccessible address space, as a placeholder or in place of one.
///
/// # Safety
///
/// `start` must be null, or the range must be a placeholder of the caller's own.
unsafe fn allocate(start: *mut u8, length: usize, how: u32) -> io::Result<*mut u8> {
    let (how, none) = (MEM_RESERVE | how, ptr::null_mut());
    // SAFETY: the caller vouches for the range.
    let start = unsafe {
        VirtualAlloc2(GetCurrentProcess(), start.cast(), length, how, PAGE_NOACCESS, none, 0)
    };
    check(!start.is_null()).map(|()| start.cast())
}

/// Turns a whole allocation back into a placeholder, or splits the start off a placeholder.
///
/// # Safety
///
/// The range must be the caller's own. Its contents are lost.
unsafe fn make_placeholder(start: *mut u8, length: usize) -> io::Result<()> {
    // SAFETY: the caller vouches for the range.
    check(unsafe { VirtualFree(start.cast(), length, MEM_RELEASE | MEM_PRESERVE_PLACEHOLDER) } != 0)
}

/// The pages from `address` on that are alike, and belong to one allocation.
fn region_at(address: *mut u8) -> io::Result<MEMORY_BASIC_INFORMATION> {
    let mut region = MEMORY_BASIC_INFORMATION::default();
    // SAFETY: the call only looks the address up, and writes no more than it is told to.
    check(unsafe { VirtualQuery(address.cast(), &mut region, size_of_val(&region)) } != 0)?;
    Ok(region)
}

fn check(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}
