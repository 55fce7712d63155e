//! The heap that Python's objects come from.

use wasmtime::Result;

use crate::bundle::rewrite::Rewrite;
use crate::sandbox::Guest;

pub(super) fn apply(_: &mut Rewrite<'_>) -> Result<()> {
    Ok(())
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
