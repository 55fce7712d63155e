//! The fast path of `decimal`: the arithmetic.
//!
//! `runtimes/python/linked/decimal/` brings the operands, and knows how Python keeps them. This
//! side answers only for finite numbers of ordinary size, with no signal but `Inexact` and `Rounded`.
//! A function that gives `None` declines, and `_pydecimal` then does the whole operation.
//!
//! A call allocates nothing, and its work has a small fixed bound, so it need not poll for a stop.

mod arithmetic;
mod conversions;
mod digits;
mod frame;
mod limbs;
mod operations;

use wasmtime::error::Context;
use wasmtime::{Caller, Linker, Result};

use crate::bundle::link::link;
use crate::bundle::rewrite::Rewrite;
use crate::bundle::sources;
use crate::sandbox::{Guest, Host};

const DECLINED: i32 = -1;
const WASM_PAGE_BYTES: u32 = 1 << 16;

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    let mut files: Vec<_> = sources::files(&super::Python, "linked/decimal/").collect();
    // It has the imports, which must come first.
    files.sort_by_key(|(name, _)| (*name != "names.wat", *name));
    let text: Vec<u8> = files.into_iter().flat_map(|(_, text)| text).copied().collect();
    link(module, &text).context("cannot link the fast path of decimal")
}

pub(super) fn define(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap("decimal", "calculate", calculate)?;
    Ok(())
}

/// Puts the answer in the frame, and gives the signals or [`DECLINED`]. Borrowing memory costs as
/// much as a small sum, so all of it is borrowed once.
fn calculate(mut caller: Caller<'_, Host>, operation: u32, frame: u32, pages: u32) -> Result<i32> {
    let mut guest = Guest::of(&mut caller);
    let memory = guest.bytes(0, pages.saturating_mul(WASM_PAGE_BYTES))?;
    Ok(operations::perform(operation, memory, frame).map_or(DECLINED, |signals| signals as i32))
}
