//! The one function that the module imports from the host. The driver sends it frames: a verb, a
//! newline and a payload. Any cell can send them too, so nothing in one is trusted.
//!
//! | Verb | Payload | Answer |
//! |---|---|---|
//! | `request` | | The request, as JSON |
//! | `complete` | The completion, as JSON | |
//! | `figure` | A PNG image | `full`, if the reply has room for no more |
//! | `reserve_taken` | | |
//! | `read_parquet`, `write_parquet`, `decode_image`, `encode_image` | See [`codec`] | |

use std::time::Instant;

use wasmtime::{Caller, Linker, Result, ensure};

use super::{codec, parquet, photos};
use crate::bundle::Completion;
use crate::bundle::runtime::LARGEST_COMPLETION;
use crate::sandbox::{Guest, Host};

const LONGEST_VERB: usize = 32;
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

pub(super) fn link(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap(
        "host",
        "call",
        |mut caller: Caller<'_, Host>, frame: u32, length: u32, out: u32, out_length: u32| {
            let guest = &mut Guest::of(&mut caller);
            let Some(answer) = answer(guest, frame, length)? else { return Ok(FAULT) };
            let (address, length) = match try_give(guest, &answer)? {
                Some(address) => (address, answer.len()),
                None => {
                    let refusal = codec::refusal(&codec::Failure::NoRoomForAnswer);
                    (give(guest, &refusal)?, refusal.len())
                }
            };
            guest.write(out, &address.to_le_bytes())?;
            guest.write(out_length, &u32::try_from(length)?.to_le_bytes())?;
            Ok(0)
        },
    )?;
    Ok(())
}

/// Gives nothing for a frame that makes no sense.
fn answer(guest: &mut Guest<'_>, address: u32, length: u32) -> Result<Option<Vec<u8>>> {
    let (frame, cell) = guest.bytes_and_cell(address, length)?;
    let Some(end) = frame.iter().take(LONGEST_VERB).position(|&byte| byte == b'\n') else {
        return Ok(None);
    };
    let payload = &frame[end + 1..];
    let work: codec::Work = match &frame[..end] {
        b"request" => return Ok(Some(std::mem::take(&mut guest.scratch::<Exchange>()?.request))),
        b"complete" if payload.len() <= LARGEST_COMPLETION as usize => {
            let Ok(completion) = serde_json::from_slice(payload) else { return Ok(None) };
            guest.scratch::<Exchange>()?.completion = Some(completion);
            return Ok(Some(Vec::new()));
        }
        b"figure" => {
            cell.add_figure(payload);
            return Ok(Some(if cell.has_room_for_figure() { Vec::new() } else { b"full".into() }));
        }
        b"reserve_taken" => {
            // Whatever has been refused so far was refused to the driver, and not to the cell.
            cell.shortage = None;
            guest.scratch::<Exchange>()?.has_reserve = true;
            return Ok(Some(Vec::new()));
        }
        b"read_parquet" => parquet::read,
        b"write_parquet" => parquet::write,
        b"decode_image" => photos::decode,
        b"encode_image" => photos::encode,
        _ => return Ok(None),
    };
    let skipped = u32::try_from(end + 1)?;
    let started = Instant::now();
    let answer = codec::run(guest, work, address.saturating_add(skipped), length - skipped)?;
    guest.count_work_elsewhere(started.elapsed());
    Ok(Some(answer))
}

/// Copies `bytes` into memory that the guest will free, and gives their address.
pub(super) fn give(guest: &mut Guest<'_>, bytes: &[u8]) -> Result<u32> {
    let address = try_give(guest, bytes)?.unwrap_or(0);
    ensure!(address != 0, "the interpreter is out of memory");
    Ok(address)
}

fn try_give(guest: &mut Guest<'_>, bytes: &[u8]) -> Result<Option<u32>> {
    // A Python object holds less than 2 GiB here.
    let Ok(length) = i32::try_from(bytes.len()) else { return Ok(None) };
    let address: u32 = guest.call("host_alloc", length.max(1))?;
    if address == 0 {
        return Ok(None);
    }
    guest.write(address, bytes)?;
    Ok(Some(address))
}
