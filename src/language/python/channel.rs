//! The one function that the module imports from the host. The driver sends it frames: a verb, a
//! newline and a payload. Any cell can send them too, so nothing in one is trusted.
//!
//! | Verb | Payload | Answer |
//! |---|---|---|
//! | `request` | | The request, as JSON |
//! | `complete` | The completion, as JSON | |
//! | `figure` | A PNG image | `full`, if the reply has room for no more |
//! | `reserve_taken` | | |
//!
//! Any other frame is for a service: see [`frames`].

use std::io::Write;

use wasmtime::{Caller, Linker, Result, ensure};

use crate::bundle::Completion;
use crate::bundle::runtime::LARGEST_COMPLETION;
use crate::sandbox::{Guest, Host};
use crate::services::door::Span;
use crate::services::{self, Answer, ServiceError, frames};

/// The module raises `OSError` when the host returns this.
const FAULT: i32 = -2;

/// What passes between adapter and driver in one request.
#[derive(Default)]
pub(super) struct Exchange {
    pub(super) request: Vec<u8>,
    pub(super) completion: Option<Completion>,
    /// Whether the driver has had to take its reserve of memory back, and so is known to keep one.
    pub(super) has_reserve: bool,
}

/// How the drivers of one protocol call services.
pub(super) struct ServiceFrames {
    /// Gives nothing for a frame that makes no sense.
    pub(super) serve: fn(&mut Guest<'_>, Span) -> Result<Option<services::Result<Answer>>>,
    /// Gives an answer's first line and its body.
    pub(super) encode: fn(services::Result<Answer>) -> [Vec<u8>; 2],
}

pub(super) const SERVICE_FRAMES: ServiceFrames =
    ServiceFrames { serve: frames::serve, encode: frames::encode };

pub(super) fn link(linker: &mut Linker<Host>, services: &'static ServiceFrames) -> Result<()> {
    linker.func_wrap(
        "host",
        "call",
        |mut caller: Caller<'_, Host>, address: u32, length: u32, out: u32, out_length: u32| {
            let guest = &mut Guest::of(&mut caller);
            let Some(answer) = answer(guest, Span { address, length }, services)? else {
                return Ok(FAULT);
            };
            guest.write(out, &answer.address.to_le_bytes())?;
            guest.write(out_length, &answer.length.to_le_bytes())?;
            Ok(0)
        },
    )?;
    Ok(())
}

/// Puts the answer to a frame into the guest's memory. A frame that makes no sense has none.
fn answer(guest: &mut Guest<'_>, frame: Span, services: &ServiceFrames) -> Result<Option<Span>> {
    if let Some(answer) = answer_own_verb(guest, frame)? {
        return give_parts(guest, &[answer]).map(Some);
    }
    let Some(answer) = (services.serve)(guest, frame)? else { return Ok(None) };
    match try_give(guest, &(services.encode)(answer))? {
        None => give_parts(guest, &(services.encode)(Err(ServiceError::NoRoomForAnswer))).map(Some),
        given => Ok(given),
    }
}

fn answer_own_verb(guest: &mut Guest<'_>, frame: Span) -> Result<Option<Vec<u8>>> {
    let Some((verb, payload)) = frames::first_line(guest, frame)? else { return Ok(None) };
    let (payload, cell) = guest.bytes_and_cell(payload.address, payload.length)?;
    Ok(Some(match &*verb {
        "request" => std::mem::take(&mut guest.scratch::<Exchange>()?.request),
        "complete" if payload.len() <= LARGEST_COMPLETION as usize => {
            let Ok(completion) = serde_json::from_slice(payload) else { return Ok(None) };
            guest.scratch::<Exchange>()?.completion = Some(completion);
            Vec::new()
        }
        "figure" => {
            cell.add_figure(payload);
            if cell.shared.streams.has_room_for_figure() { Vec::new() } else { b"full".into() }
        }
        "reserve_taken" => {
            // Whatever has been refused so far was refused to the driver, and not to the cell.
            cell.shortage = None;
            guest.scratch::<Exchange>()?.has_reserve = true;
            Vec::new()
        }
        _ => return Ok(None),
    }))
}

/// Copies `bytes` into memory that the guest will free, and gives their address.
pub(super) fn give(guest: &mut Guest<'_>, bytes: &[u8]) -> Result<u32> {
    Ok(give_parts(guest, &[bytes])?.address)
}

fn give_parts(guest: &mut Guest<'_>, parts: &[impl AsRef<[u8]>]) -> Result<Span> {
    let given = try_give(guest, parts)?.unwrap_or_default();
    ensure!(given.address != 0, "the interpreter is out of memory");
    Ok(given)
}

fn try_give(guest: &mut Guest<'_>, parts: &[impl AsRef<[u8]>]) -> Result<Option<Span>> {
    let length: usize = parts.iter().map(|part| part.as_ref().len()).sum();
    // A Python object holds less than 2 GiB here.
    let Ok(length) = i32::try_from(length) else { return Ok(None) };
    let address: u32 = guest.call("host_alloc", length.max(1))?;
    if address == 0 {
        return Ok(None);
    }
    let length = length.cast_unsigned();
    let mut room = guest.bytes(address, length)?;
    for part in parts {
        room.write_all(part.as_ref())?;
    }
    Ok(Some(Span { address, length }))
}
