//! Gives the system back the pages of memory whose contents no longer matter.

use std::io;

/// Afterwards `range` holds anything, and takes no memory until it is touched.
///
/// # Safety
///
/// `range` must be whole blocks of a guest's memory, beyond its image. After an error the memory
/// may have a hole, and must not be touched again.
pub(super) unsafe fn discard(range: &mut [u8]) -> io::Result<()> {
    let (address, length) = (range.as_mut_ptr().cast(), range.len());
    // SAFETY: the range is whole pages of a private mapping and is borrowed exclusively, so
    // replacing its pages is no more than writing to them.
    unsafe {
        cfg_select! {
            // This splits no mapping, of which Linux allows only so many.
            target_os = "linux" => {
                Ok(rustix::mm::madvise(address, length, rustix::mm::Advice::LinuxDontNeed)?)
            }
            unix => {
                use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};
                let flags = MapFlags::PRIVATE | MapFlags::FIXED;
                mmap_anonymous(address, length, ProtFlags::READ | ProtFlags::WRITE, flags)?;
                Ok(())
            }
            _ => {
                use windows_sys::Win32::System::Memory::{
                    MEM_COMMIT, MEM_DECOMMIT, PAGE_READWRITE, VirtualAlloc, VirtualFree,
                };
                let failed = VirtualFree(address, length, MEM_DECOMMIT) == 0
                    || VirtualAlloc(address, length, MEM_COMMIT, PAGE_READWRITE).is_null();
                if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
            }
        }
    }
}
