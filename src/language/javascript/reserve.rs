//! Memory that is held back from the user's code, so that a full interpreter can still report its
//! error, collect its garbage and run the cell that lets go of what filled it.
//!
//! It is a list of blocks in the guest's heap, each of which begins with the next one's address and
//! the length of the list. The engine's runtime keeps the first address for the host, with its lowest
//! bit set. An image of protocol 1 keeps a single block there instead, with that bit clear.

use wasmtime::Result;

use super::quickjs::QuickJs;

/// The largest request that one block can serve. The engine takes its small objects from pages that
/// are just under this size.
pub(super) const BLOCK_BYTES: u32 = 4224;
const BLOCKS: u32 = 256;
const IS_LIST: u32 = 1;
const SINGLE_BLOCK_BYTES: u32 = 256 << 10;

pub(super) fn create(js: &mut QuickJs<'_, '_>) -> Result<()> {
    store(js, IS_LIST)?;
    refill(js)
}

/// Frees one block if more than `keep` are held, and gives whether it did.
pub(super) fn release_block(js: &mut QuickJs<'_, '_>, keep: u32) -> Result<bool> {
    let first = load(js)? & !IS_LIST;
    if length(js, first)? <= keep {
        return Ok(false);
    }
    let next = js.word(first)?;
    store(js, next | IS_LIST)?;
    js.guest.call::<u32, ()>("wasm_free", first)?;
    Ok(true)
}

/// Takes back as many blocks as there is room for.
pub(super) fn refill(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let stored = load(js)?;
    if stored & IS_LIST == 0 {
        return Ok(());
    }
    let mut first = stored & !IS_LIST;
    let shortage = js.guest.cell()?.shortage;
    for length in length(js, first)?..BLOCKS {
        // Unlike `wasm_malloc`, this does not ask the host for room.
        let block: u32 = js.guest.call("realloc", (0_u32, BLOCK_BYTES))?;
        if block == 0 {
            break;
        }
        js.guest.write(block, [first, length + 1].map(u32::to_le_bytes).as_flattened())?;
        first = block;
        store(js, first | IS_LIST)?;
    }
    js.guest.cell()?.shortage = shortage;
    Ok(())
}

/// In an image of protocol 1, gives up the single block if memory has run out, and otherwise takes it
/// back if as much again would be left.
pub(super) fn settle_single_block(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let (held, had_room) = (load(js)?, js.guest.cell()?.shortage.is_none());
    if held & IS_LIST != 0 || had_room == (held != 0) {
        return Ok(());
    }
    let mut block = 0_u32;
    if had_room {
        let both: u32 = js.guest.call("wasm_malloc", 2 * SINGLE_BLOCK_BYTES)?;
        if both != 0 {
            block = js.guest.call("realloc", (both, SINGLE_BLOCK_BYTES))?;
        }
    } else {
        js.guest.call::<u32, ()>("wasm_free", held)?;
    }
    store(js, block)
}

fn length(js: &mut QuickJs<'_, '_>, first: u32) -> Result<u32> {
    if first == 0 { Ok(0) } else { js.word(first.wrapping_add(4)) }
}

fn load(js: &mut QuickJs<'_, '_>) -> Result<u32> {
    let runtime: u32 = js.guest.call("qjs_get_runtime_ptr", ())?;
    js.guest.call("JS_GetRuntimeOpaque", runtime)
}

fn store(js: &mut QuickJs<'_, '_>, word: u32) -> Result<()> {
    let runtime: u32 = js.guest.call("qjs_get_runtime_ptr", ())?;
    js.guest.call("JS_SetRuntimeOpaque", (runtime, word))
}
