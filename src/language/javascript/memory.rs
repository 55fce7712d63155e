//! What happens when the engine is refused memory: its garbage cycles are collected, and it tries again.
//!
//! The collector cannot run everywhere that the engine allocates. A small request is therefore served
//! from the [`reserve`], and the collector runs at the next call, loop or new object. Other requests
//! run it on the spot, where their [`Site`] allows.

use wasmtime::Result;

use super::quickjs::QuickJs;
use super::{Scratch, reserve};
use crate::sandbox::{Guest, Shortage};
use crate::services::Garbage;

/// The import that the [patched](super::patch) allocators call.
pub(super) const MAKE_ROOM: &str = "host_make_room";
/// The export that the patch adds. It gives the bytes in the engine's objects.
pub(super) const USED_BYTES: &str = "cellkeep_used_bytes";

/// A collection that frees less than one part in this many is futile.
const WORTHWHILE_SHARE: u32 = 64;
/// Between two collections that are brought forward, the heap grows by at least one part in this many.
const LEAST_GROWTH_SHARE: u32 = 16;
/// Each collection visits every object, so after this many futile ones in a row memory is full.
const MOST_FUTILE_COLLECTIONS: u32 = 3;
/// How much of the reserve the user's code may take before a collection has to make it good.
const MOST_BORROWED_BLOCKS: u32 = 8;
/// The part of the reserve that only the driver may take.
const DRIVERS_BLOCKS: u32 = 96;
/// An upper bound on memory that is neither free nor the engine's: stacks, data and the reserve.
const FIXED_BYTES: u64 = 6 << 20;

/// Whether the collector may run at the place where an allocation failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Unsafe,
    /// Small requests come from everywhere. Large ones are only for tables, texts and buffers.
    SafeIfLarge,
    Safe,
    /// Safe, and the engine has already thrown its error, which has to be taken back.
    SafeAfterThrow,
}

impl Site {
    pub(super) fn from_number(number: u32) -> Self {
        [Self::SafeIfLarge, Self::Safe, Self::SafeAfterThrow]
            .into_iter()
            .find(|site| *site as u32 == number)
            .unwrap_or(Self::Unsafe)
    }
}

/// One request's dealings with a full heap.
#[derive(Default, Clone, Copy)]
pub(super) struct Pressure {
    in_users_code: bool,
    /// While a collection is due, the bytes that were in use when memory was refused.
    due: Option<u32>,
    /// The engine is throwing its error from a place where the collector must not run.
    paused: bool,
    futile_collections: u32,
    borrowed_blocks: u32,
    /// Nothing more is tried until the user's code has ended.
    exhausted: bool,
    /// The refusal that stood, which the reply must tell of whatever succeeds later.
    refusal: Option<Shortage>,
}

fn pressure<'j>(js: &'j mut QuickJs<'_, '_>) -> Result<&'j mut Pressure> {
    Ok(&mut js.guest.scratch::<Scratch>()?.pressure)
}

/// Gives whether the allocation is worth trying again. `attempts` counts the earlier calls for it.
pub(super) fn make_room(
    js: &mut QuickJs<'_, '_>,
    size: u32,
    site: Site,
    attempts: u32,
) -> Result<bool> {
    let state = *pressure(js)?;
    let is_small = size <= reserve::BLOCK_BYTES - 64;
    let is_safe = match site {
        Site::Unsafe => false,
        Site::SafeIfLarge => !is_small,
        Site::Safe | Site::SafeAfterThrow => true,
    };
    let may_collect =
        is_safe && attempts == 0 && state.futile_collections < MOST_FUTILE_COLLECTIONS;
    let made = if state.exhausted {
        false
    } else if is_small && !(may_collect && state.due.is_some()) && borrow_block(js)? {
        true
    } else if may_collect {
        collect(js)?;
        true
    } else {
        false
    };
    if made {
        js.guest.cell()?.shortage = state.refusal;
        if site == Site::SafeAfterThrow {
            js.discard_exception()?;
        }
        return Ok(true);
    }
    // The engine now makes an error, and making any object can start the collector.
    js.guest.call::<u32, ()>("qjs_set_gc_threshold", u32::MAX)?;
    mark_due(js)?;
    pressure(js)?.paused = true;
    // A caller further out may yet repeat what is too large for the reserve.
    if is_safe || is_small {
        let refusal = js.guest.cell()?.shortage;
        let state = pressure(js)?;
        (state.exhausted, state.refusal) = (true, refusal);
    }
    Ok(false)
}

/// Frees a block of the reserve, if that is allowed, and has the collector run as soon as it can.
fn borrow_block(js: &mut QuickJs<'_, '_>) -> Result<bool> {
    let state = *pressure(js)?;
    let may_collect = state.futile_collections < MOST_FUTILE_COLLECTIONS;
    if state.in_users_code && !(may_collect && state.borrowed_blocks < MOST_BORROWED_BLOCKS) {
        return Ok(false);
    }
    if !reserve::release_block(js, if state.in_users_code { DRIVERS_BLOCKS } else { 0 })? {
        return Ok(false);
    }
    pressure(js)?.borrowed_blocks += 1;
    // The driver mostly needs too little to be worth a collection.
    if state.in_users_code || state.borrowed_blocks == DRIVERS_BLOCKS / 2 {
        mark_due(js)?;
        if !state.paused {
            js.guest.call::<u32, ()>("qjs_set_gc_threshold", 0)?;
        }
    }
    Ok(true)
}

fn mark_due(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let used = js.guest.call(USED_BYTES, ())?;
    pressure(js)?.due.get_or_insert(used);
    Ok(())
}

/// Called between two steps of the engine's code, where the collector may always run.
pub(super) fn collect_if_due(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let state = *pressure(js)?;
    if state.exhausted {
        return Ok(());
    }
    if state.due.is_none() {
        return bring_collection_forward(js);
    }
    // The engine moves its threshold when it has collected by itself.
    let threshold: u32 = js.guest.call("qjs_get_gc_threshold", ())?;
    if state.paused || threshold == 0 { collect(js) } else { judge_collection(js) }
}

/// Near the limit, has the engine collect when it has used a third of the room that is left. Otherwise
/// garbage would fill all of it, and the few objects that survive would leave no large block free.
fn bring_collection_forward(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let allocated: u32 = js.guest.call("qjs_get_allocated_size", ())?;
    let room = js.guest.cell()?.memory_limit.saturating_sub(FIXED_BYTES + u64::from(allocated));
    let step = u32::try_from(room / 3).unwrap_or(u32::MAX).max(allocated / LEAST_GROWTH_SHARE);
    let latest = allocated.saturating_add(step);
    if step < allocated / 2 && js.guest.call::<(), u32>("qjs_get_gc_threshold", ())? > latest {
        js.guest.call::<u32, ()>("qjs_set_gc_threshold", latest)?;
    }
    Ok(())
}

fn collect(js: &mut QuickJs<'_, '_>) -> Result<()> {
    mark_due(js)?;
    js.guest.call::<(), ()>("qjs_run_gc", ())?;
    judge_collection(js)
}

fn judge_collection(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let used = resume_collector(js)?;
    let state = pressure(js)?;
    let before = state.due.take().unwrap_or(used);
    if before.saturating_sub(used) < used / WORTHWHILE_SHARE {
        state.futile_collections += 1;
        return Ok(());
    }
    (state.futile_collections, state.borrowed_blocks) = (0, 0);
    reserve::refill(js)
}

/// Gives the engine its usual threshold again, and gives the bytes in use.
fn resume_collector(js: &mut QuickJs<'_, '_>) -> Result<u32> {
    let used: u32 = js.guest.call(USED_BYTES, ())?;
    js.guest.call::<u32, ()>("qjs_set_gc_threshold", used.saturating_add(used / 2))?;
    pressure(js)?.paused = false;
    Ok(used)
}

/// From here on, what is allocated may be kept for good.
pub(super) fn begin_users_code(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let state = pressure(js)?;
    if state.in_users_code {
        return Ok(());
    }
    (state.in_users_code, state.borrowed_blocks, state.futile_collections) = (true, 0, 0);
    reserve::refill(js)
}

/// Lets the driver have the whole reserve, to account for the request with.
pub(super) fn end_users_code(js: &mut QuickJs<'_, '_>) -> Result<()> {
    let refusal = js.guest.cell()?.shortage;
    let before = std::mem::replace(pressure(js)?, Pressure { refusal, ..Pressure::default() });
    if before.due.is_some() {
        resume_collector(js)?;
    }
    reserve::settle_single_block(js)
}

/// The part of linear memory that the engine is not using. Linear memory never shrinks, so the
/// host's work may take its place in the cell's limit.
pub(super) fn unused_heap(guest: &mut Guest<'_>, garbage: Garbage) -> Result<u64> {
    if garbage == Garbage::Collect {
        guest.call::<(), ()>("qjs_run_gc", ())?;
    }
    let allocated: u32 = guest.call("qjs_get_allocated_size", ())?;
    Ok(guest.memory_size().saturating_sub(FIXED_BYTES + u64::from(allocated)))
}

/// Keeps the limit that has just refused the host's work, for the reply to name.
pub(super) fn note_refusal(js: &mut QuickJs<'_, '_>) -> Result<()> {
    pressure(js)?.refusal = js.guest.cell()?.shortage;
    Ok(())
}
