//! The heap that Python's objects come from.
//!
//! The module was built without CPython's own allocator for small objects, and
//! `runtimes/python/linked/allocator.wat` stands in for it.

use wasmtime::Result;

use crate::bundle::rewrite::Rewrite;
use crate::sandbox::Guest;

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    super::link_file(module, "allocator.wat")
}

/// Gives empty pools back to the heap, and has the next request begin without pools. The modules of
/// older sessions have none.
pub(super) fn after_request(guest: &mut Guest<'_>) -> Result<()> {
    const RESET: &str = "reset_pools";
    if guest.has_function(RESET)? { guest.call(RESET, ()) } else { Ok(()) }
}

/// Fills the holes that booting left in the heap. A cell's objects then lie together after it, and
/// do not each copy a page of the image.
pub(super) fn plug_the_heap(guest: &mut Guest<'_>) -> Result<()> {
    const SMALLEST: u32 = 8;
    /// Lets a small cell run even under a memory limit that refuses all growth.
    const ROOM: u32 = 4 << 20;
    let end = guest.memory_size();
    while (1..end).contains(&guest.call::<u32, u32>("host_alloc", SMALLEST)?.into()) {}
    let room = guest.call("host_alloc", ROOM)?;
    guest.call::<u32, ()>("free", room)
}
