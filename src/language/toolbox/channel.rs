//! The functions that the toolbox's modules import. They are part of the stored format.
//!
//! | Import | Does |
//! |---|---|
//! | `send(frame, length)` | Serves one of the [`frames`], and gives the length of the answer |
//! | `fork(work, descriptors, length)` | Starts a copy of the guest, and gives the length of the answer, which is its pid |
//! | `receive(room)` | Copies out the latest answer, or the request |
//! | `complete(completion, length)` | Takes the shell's account of the request |

use std::sync::Arc;

use serde::Serialize;
use wasmtime::{Caller, Linker, Result, ensure, format_err};

use crate::bundle::Completion;
use crate::bundle::runtime::LARGEST_COMPLETION;
use crate::sandbox::{Guest, Host};
use crate::services::door::Span;
use crate::services::{self, Answer, ServiceError, frames};
use crate::workspace::Fd;

const MODULE: &str = "cellkeep";
/// Enough for the numbers of all the descriptors that a process can have.
const LONGEST_DESCRIPTOR_LIST: u32 = 1 << 20;

type Copy = dyn Fn(&mut Guest<'_>, u32, &[Fd]) -> services::Result<u32> + Send + Sync;

/// How the running guest is copied. The process layer, which lies above this folder, provides it.
#[derive(Clone, Default)]
pub(crate) struct Fork(Option<Arc<Copy>>);

impl Fork {
    pub(crate) fn new(
        copy: impl Fn(&mut Guest<'_>, u32, &[Fd]) -> services::Result<u32> + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Arc::new(copy)))
    }
}

#[derive(Default)]
struct Exchange {
    unreceived: Vec<u8>,
    completion: Option<Completion>,
}

pub(super) fn exchange(guest: &mut Guest<'_>, request: &impl Serialize) -> Result<Completion> {
    let length = offer(guest, serde_json::to_vec(request)?)?;
    guest.call::<u32, ()>("cellkeep_handle", length)?;
    let completion = guest.scratch::<Exchange>()?.completion.take();
    completion.ok_or_else(|| format_err!("the shell did not report on the cell"))
}

pub(super) fn link(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap(MODULE, "send", |mut caller: Caller<'_, Host>, address, length| {
        let guest = &mut Guest::of(&mut caller);
        let answer = frames::serve(guest, Span { address, length })?
            .unwrap_or_else(|| Err(ServiceError::invalid("the frame is malformed")));
        offer(guest, frames::encode(answer).concat())
    })?;
    linker.func_wrap(MODULE, "fork", |mut caller: Caller<'_, Host>, work, address, length| {
        fork(&mut Guest::of(&mut caller), work, Span { address, length })
    })?;
    linker.func_wrap(MODULE, "receive", |mut caller: Caller<'_, Host>, room: u32| {
        let guest = &mut Guest::of(&mut caller);
        let bytes = std::mem::take(&mut guest.scratch::<Exchange>()?.unreceived);
        guest.write(room, &bytes)
    })?;
    linker.func_wrap(
        MODULE,
        "complete",
        |mut caller: Caller<'_, Host>, address, length: u32| {
            let guest = &mut Guest::of(&mut caller);
            ensure!(length <= LARGEST_COMPLETION, "the shell's report is too large");
            let completion = serde_json::from_slice(guest.bytes(address, length)?)?;
            guest.scratch::<Exchange>()?.completion = Some(completion);
            Ok(())
        },
    )?;
    Ok(())
}

fn fork(guest: &mut Guest<'_>, work: u32, kept: Span) -> Result<u32> {
    ensure!(kept.length <= LONGEST_DESCRIPTOR_LIST, "the list of descriptors is too long");
    let kept: Vec<Fd> = serde_json::from_slice(guest.bytes(kept.address, kept.length)?)?;
    let Fork(copy) = guest.scratch::<Fork>()?.clone();
    let copy = copy.ok_or_else(|| format_err!("a guest cannot be copied while it boots"))?;
    let answer = copy(guest, work, &kept).and_then(|pid| Answer::header(&pid));
    guest.stopping()?;
    offer(guest, frames::encode(answer).concat())
}

/// Keeps `bytes` for `receive`, and gives their length.
fn offer(guest: &mut Guest<'_>, bytes: Vec<u8>) -> Result<u32> {
    let length = bytes.len().try_into()?;
    guest.scratch::<Exchange>()?.unreceived = bytes;
    Ok(length)
}
