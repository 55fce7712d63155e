//! Sees to it that a full interpreter can still run the cell that frees its memory.
//!
//! The driver keeps a reserve for that (`runtimes/python/driver/reserve.py`). An old session's
//! driver has none, so its heap may grow a little past the limit instead. A cell that has used up
//! either is rolled back.

use wasmtime::{Result, ensure};

use super::channel::Exchange;
use crate::sandbox::Guest;

/// A small cell needs about this many free pieces of this size, wherever they lie.
const PIECES: u32 = 8;
const PIECE_BYTES: u32 = 16 << 10;
/// How much the heap of a driver without a reserve grows at a time.
const EXTRA_BYTES: u32 = 512 << 10;

/// An old session may have been stored with no room at all.
pub(super) fn before_request(guest: &mut Guest<'_>) -> Result<()> {
    if guest.memory_left()? < u64::from(PIECES * PIECE_BYTES) && !has_room(guest)? {
        grow_past_the_limit(guest)?;
    }
    Ok(())
}

/// Fails if the request has left no room for another.
pub(super) fn after_request(guest: &mut Guest<'_>) -> Result<()> {
    if guest.cell()?.shortage.is_none() || has_room(guest)? {
        return Ok(());
    }
    ensure!(
        !guest.scratch::<Exchange>()?.has_reserve && grow_past_the_limit(guest)?,
        "the cell left no memory for another to run in; free some first, as with `del`"
    );
    Ok(())
}

fn has_room(guest: &mut Guest<'_>) -> Result<bool> {
    can_allocate(guest, PIECES, PIECE_BYTES)
}

/// What is allocated and freed stays in the heap, for the next request.
fn grow_past_the_limit(guest: &mut Guest<'_>) -> Result<bool> {
    guest.past_the_memory_limit(|guest| can_allocate(guest, 1, EXTRA_BYTES))
}

fn can_allocate(guest: &mut Guest<'_>, count: u32, bytes: u32) -> Result<bool> {
    // A refusal here is not the cell's.
    let shortage = guest.cell()?.shortage;
    let addresses: Vec<u32> =
        (0..count).map(|_| guest.call("host_alloc", bytes)).collect::<Result<_>>()?;
    for &address in &addresses {
        guest.call::<u32, ()>("free", address)?;
    }
    guest.cell()?.shortage = shortage;
    Ok(!addresses.contains(&0))
}
