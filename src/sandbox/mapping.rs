//! Linear memory that we own, so that files can be mapped into it copy-on-write.

use std::fs::File;
use std::io;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{Config, LinearMemory, MemoryCreator, MemoryType};

const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);
const PRIVATE: MapFlags = MapFlags::PRIVATE.union(MapFlags::NORESERVE);

/// Makes the engine take its memories from us. Gives whether it will.
pub(super) fn own_memory(config: &mut Config) -> bool {
    config.with_host_memory(Arc::new(Creator));
    true
}

/// Whether a file can be mapped from `offset`.
pub(super) fn can_map(offset: u64) -> bool {
    offset.is_multiple_of(rustix::param::page_size() as u64)
}

/// Replaces `range` with a private view of a file from an offset, or with zeros.
///
/// # Safety
///
/// `range` must be whole wasm pages of a memory made by an engine that [`own_memory`] configured.
/// The range must be guarded against bus errors, and not be believed if the file changes. After an
/// error the memory may have a hole, and must not be touched again.
pub(super) unsafe fn map(range: &mut [u8], source: Option<(&File, u64)>) -> io::Result<()> {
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
unsafe fn use_small_pages(address: *mut std::ffi::c_void, length: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents. It fails only on a kernel without huge pages.
    let _ = unsafe { mm::madvise(address, length, mm::Advice::LinuxNoHugepage) };
}

struct Creator;

// SAFETY: each memory is zeroed, never moves, and is followed by the inaccessible reservation and
// guard that wasmtime asks for, on which its elided bounds checks rely. As in wasmtime's own
// memories, an equal guard lies before it, in case the compiler ever computes a negative offset.
unsafe impl MemoryCreator for Creator {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let capacity = reserved.unwrap_or(0).max(minimum);
        let length = capacity.checked_add(2 * guard).ok_or("the memory is too large")?;
        // SAFETY: a new mapping, at an address of the kernel's choosing, aliases nothing.
        let base =
            unsafe { mm::mmap_anonymous(ptr::null_mut(), length, ProtFlags::empty(), PRIVATE) };
        let base = base.map_err(|error| {
            format!("cannot reserve {} MiB of address space: {error}", length >> 20)
        })?;
        // SAFETY: it has just been mapped.
        unsafe { use_small_pages(base, length) };
        let mut memory = AddressRange {
            base: NonNull::new(base.cast::<u8>().wrapping_add(guard)).ok_or("mapped at zero")?,
            guard,
            size: 0,
            capacity,
            length,
        };
        memory.grow_to(minimum).map_err(|error| error.to_string())?;
        Ok(Box::new(memory))
    }
}

/// `length` bytes of address space that begin `guard` bytes before `base`. Only the `size` bytes
/// from `base` are accessible.
struct AddressRange {
    base: NonNull<u8>,
    guard: usize,
    size: usize,
    capacity: usize,
    length: usize,
}

// SAFETY: the reservation is owned, like a `Box<[u8]>`, and belongs to no thread.
unsafe impl Send for AddressRange {}
// SAFETY: no method that takes `&self` touches the memory.
unsafe impl Sync for AddressRange {}

// SAFETY: see `Creator`.
unsafe impl LinearMemory for AddressRange {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        wasmtime::ensure!(size <= self.capacity, "the memory cannot grow past its reservation");
        if size > self.size {
            let flags = MprotectFlags::READ | MprotectFlags::WRITE;
            // SAFETY: both ends lie within the reservation, as checked above.
            unsafe {
                mm::mprotect(self.base.as_ptr().add(self.size).cast(), size - self.size, flags)?
            };
            self.size = size;
        }
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.base.as_ptr()
    }
}

impl Drop for AddressRange {
    fn drop(&mut self) {
        // SAFETY: this is the whole reservation, and the store that used it is being dropped.
        let _ = unsafe { mm::munmap(self.base.as_ptr().sub(self.guard).cast(), self.length) };
    }
}
