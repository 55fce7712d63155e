//! Linear memory that we own, so that files can be mapped into it copy-on-write, and its pages
//! protected.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io;
use std::ptr::NonNull;
use std::sync::Arc;

use wasmtime::{Config, LinearMemory, MemoryCreator, MemoryType};

pub(super) use self::system::{map, map_image, page_size, protect};
use super::{BLOCK, protection};

/// What is mapped into guests' memory. All else is copied there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Maps {
    /// The memory is wasmtime's own.
    Nothing,
    Images,
    ImagesAndCheckpoints,
}

impl Maps {
    /// The most that this system allows.
    pub(super) fn most() -> Self {
        if cfg!(unix) {
            Self::ImagesAndCheckpoints
        } else if AddressRange::for_trial().is_ok() {
            // Windows lets no one cut, replace or delete a mapped file, and a log needs all three.
            Self::Images
        } else {
            Self::Nothing
        }
    }
}

/// Makes the engine take its memories from us.
pub(super) fn own_memory(config: &mut Config) {
    config.with_host_memory(Arc::new(Creator));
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
        let mut memory = AddressRange::reserve(capacity, guard).map_err(|error| {
            format!("cannot reserve {} MiB of address space: {error}", capacity >> 20)
        })?;
        memory.grow_to(minimum).map_err(|error| error.to_string())?;
        Ok(Box::new(memory))
    }
}

/// `length` bytes of address space that begin `guard` bytes before `base`. Only the `size` bytes
/// from `base` are accessible.
pub(super) struct AddressRange {
    base: NonNull<u8>,
    guard: usize,
    size: usize,
    capacity: usize,
    length: usize,
}

impl AddressRange {
    fn reserve(capacity: usize, guard: usize) -> io::Result<Self> {
        let length = capacity.checked_add(2 * guard).ok_or(io::ErrorKind::OutOfMemory)?;
        let start = system::reserve(length, guard)?;
        let base = NonNull::new(start.wrapping_add(guard)).ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(Self { base, guard, size: 0, capacity, length })
    }

    /// A memory of two blocks, laid out as a guest's is. The image in its first block is the start
    /// of this program's own file.
    pub(super) fn for_trial() -> io::Result<Self> {
        let mut memory = Self::reserve(2 * BLOCK, BLOCK)?;
        memory.grow_to(2 * BLOCK).map_err(io::Error::other)?;
        match std::env::current_exe().and_then(File::open) {
            // SAFETY: the memory is new, and a running program's file cannot be written.
            Ok(file) => unsafe { map_image(memory.bytes(), &file, BLOCK)? },
            // Linux without `/proc` cannot find the file. It protects zeros in the same way.
            Err(_) if cfg!(unix) => {}
            Err(error) => return Err(error),
        }
        Ok(memory)
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: that much is accessible, and is ours alone.
        unsafe { std::slice::from_raw_parts_mut(self.base.as_ptr(), self.size) }
    }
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
            let (base, more) = (self.base.as_ptr(), size - self.size);
            // SAFETY: both ends lie within the reservation, as checked above.
            unsafe {
                system::commit(base.add(self.size), more)?;
                protection::extend(base, size);
            }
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
        unsafe { system::release(self.base.as_ptr().sub(self.guard), self.length) };
    }
}
