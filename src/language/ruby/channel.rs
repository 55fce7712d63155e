//! Carries the driver's [`frames`] to the services, and their answers back.
//!
//! Ruby code can call no import, but it can call `ioctl`. The rewrite makes `ioctl` hand two requests
//! of our own to the host. All of this is part of the stored format.

use std::io::Write;

use wasm_encoder::BlockType;
use wasmtime::{Caller, Linker, Result};

use super::{pair, word};
use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;
use crate::sandbox::{Guest, Host};
use crate::services::door::Span;
use crate::services::{ServiceError, frames};

/// Taken over from the `js` gem, as in [`super::time_zone`].
const IMPORT: (&str, &str) = (
    "rb-js-abi-host",
    "js-value-strictly-equal: func(lhs: handle<js-abi-value>, rhs: handle<js-abi-value>) -> bool",
);
const IMPORT_IN_MODULE: &str = "__wasm_import_rb_js_abi_host_js_value_strictly_equal";

/// Takes the address of two words, which are a frame's address and length. It gives the length of
/// the answer.
const SEND: i32 = 0x434b_0000;
/// Takes the address of room for that answer, and copies it there.
const RECEIVE: i32 = SEND + 1;

/// The answer that the driver has yet to receive: its first line and its body.
#[derive(Default)]
struct Unreceived([Vec<u8>; 2]);

impl Unreceived {
    /// Nothing if it is more than a Ruby string can hold.
    fn length(&self) -> Option<i32> {
        self.0.iter().map(Vec::len).sum::<usize>().try_into().ok()
    }
}

pub(super) fn connect(rewrite: &mut Rewrite<'_>) -> Result<()> {
    // The arguments of `ioctl`, after the descriptor. The last is the address of the variadic ones.
    const REQUEST: u32 = 1;
    const REST: u32 = 2;
    let import = rewrite.function(IMPORT_IN_MODULE)?;
    let ask_host = code!(
        .local_get(REQUEST).i32_const(1).i32_or().i32_const(RECEIVE).i32_eq()
        .if_(BlockType::Empty)
        .local_get(REQUEST).local_get(REST).i32_load(word(0)).call(import).return_()
        .end()
    );
    Editor::open(rewrite, "ioctl")?.prepend(&ask_host).save(rewrite);
    Ok(())
}

pub(super) fn link(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap(
        IMPORT.0,
        IMPORT.1,
        |mut caller: Caller<'_, Host>, request: i32, address: u32| {
            let guest = &mut Guest::of(&mut caller);
            if request == SEND { send(guest, address) } else { receive(guest, address) }
        },
    )?;
    Ok(())
}

fn send(guest: &mut Guest<'_>, record: u32) -> Result<i32> {
    let (address, length) = pair(guest, record)?;
    let answer = frames::serve(guest, Span { address, length })?
        .unwrap_or_else(|| Err(ServiceError::invalid("the frame is malformed")));
    let unreceived = guest.scratch::<Unreceived>()?;
    unreceived.0 = frames::encode(answer);
    if unreceived.length().is_none() {
        unreceived.0 = frames::encode(Err(ServiceError::NoRoomForAnswer));
    }
    Ok(unreceived.length().unwrap_or_default())
}

fn receive(guest: &mut Guest<'_>, address: u32) -> Result<i32> {
    let answer = std::mem::take(guest.scratch::<Unreceived>()?);
    let mut room = guest.bytes(address, answer.length().unwrap_or_default().cast_unsigned())?;
    for part in answer.0 {
        room.write_all(&part)?;
    }
    Ok(0)
}
