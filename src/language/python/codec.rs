//! Runs a file format's codec for a cell, within the cell's time and memory.
//!
//! A request and its answer are each a line of JSON followed by bytes. A failure's line has `error`.
//!
//! The work has a thread of its own. The guest's thread waits for it, grants it memory and watches
//! the deadline; so a codec that is slow cannot delay a stop, and one that panics on a damaged file
//! gives only an exception in the guest.

use std::fmt::Display;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::sandbox::{Guest, Shortage, catch_panic};

const STOP_CHECK: Duration = Duration::from_millis(20);
/// Enough to parse a Parquet schema in which every field is inside the one before.
const STACK: usize = 64 << 20;
const LARGEST_HEADER: usize = 16 << 20;
/// What a byte of JSON can grow to once it is parsed.
const PARSED_JSON: u64 = 16;
/// Memory is asked for this far ahead, to keep the requests few.
const AHEAD: u64 = 1 << 20;

pub(super) type Work = fn(Bytes, &Meter) -> Result<Vec<u8>, Failure>;

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Failure {
    #[error("{0}")]
    Invalid(String),
    #[error("it needs {} MiB more, and {shortage}", .needed >> 20)]
    Memory { needed: u64, shortage: Shortage },
    #[error("the result does not fit in the interpreter's memory")]
    NoRoomForAnswer,
    #[error("the cell was stopped")]
    Stopped,
}

impl Failure {
    pub(super) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }
}

enum Message {
    /// Count this many bytes in all, and say whether they may be had.
    Reserve(u64, Sender<Result<(), Shortage>>),
    Done(Result<Vec<u8>, Failure>),
}

/// A codec tells this of memory before it allocates it.
#[derive(Clone)]
pub(super) struct Meter {
    guest: Sender<Message>,
    awaited: Weak<()>,
    tally: Arc<Mutex<Tally>>,
}

#[derive(Default)]
struct Tally {
    used: u64,
    reserved: u64,
}

impl Meter {
    /// Fails if the cell may not have `bytes` more, or has stopped.
    pub(super) fn take(&self, bytes: u64) -> Result<(), Failure> {
        self.awaited.upgrade().ok_or(Failure::Stopped)?;
        let mut tally = self.tally.lock();
        let used = tally.used.saturating_add(bytes);
        if used > tally.reserved {
            let needed = used.saturating_add(AHEAD);
            let (answer, answered) = mpsc::channel();
            self.guest.send(Message::Reserve(needed, answer)).map_err(|_| Failure::Stopped)?;
            let granted = answered.recv().map_err(|_| Failure::Stopped)?;
            granted.map_err(|shortage| Failure::Memory { needed, shortage })?;
            tally.reserved = needed;
        }
        tally.used = used;
        Ok(())
    }

    pub(super) fn give_back(&self, bytes: u64) {
        let mut tally = self.tally.lock();
        tally.used = tally.used.saturating_sub(bytes);
    }

    /// Splits a request into its header and its bytes.
    pub(super) fn parse<T: DeserializeOwned>(
        &self,
        request: &Bytes,
    ) -> Result<(T, Bytes), Failure> {
        let end = request.iter().take(LARGEST_HEADER).position(|&byte| byte == b'\n');
        let end = end.ok_or_else(|| Failure::invalid("its description is over 16 MiB"))?;
        self.take(end as u64 * PARSED_JSON)?;
        let header = serde_json::from_slice(&request[..end]).map_err(Failure::invalid)?;
        Ok((header, request.slice(end + 1..)))
    }

    /// Joins a header and bytes into an answer.
    pub(super) fn answer(
        &self,
        header: &impl Serialize,
        body: &[&[u8]],
    ) -> Result<Vec<u8>, Failure> {
        let mut answer = serde_json::to_vec(header).map_err(Failure::invalid)?;
        answer.push(b'\n');
        let size: usize = body.iter().map(|part| part.len()).sum();
        self.take(size as u64)?;
        answer.reserve_exact(size);
        body.iter().for_each(|part| answer.extend_from_slice(part));
        Ok(answer)
    }
}

/// Does `work` on the request at `address`, and gives the answer for the driver.
pub(super) fn run(
    guest: &mut Guest<'_>,
    work: Work,
    address: u32,
    length: u32,
) -> wasmtime::Result<Vec<u8>> {
    let copy = u64::from(length);
    let outcome = match guest.reserve_for_host(copy)? {
        Err(shortage) => Err(Failure::Memory { needed: copy, shortage }),
        Ok(()) => {
            let request = Bytes::copy_from_slice(guest.bytes(address, length)?);
            let (sender, messages) = mpsc::channel();
            let awaited = Arc::new(());
            let tally = Arc::new(Mutex::new(Tally { used: copy, reserved: copy }));
            let meter = Meter { guest: sender, awaited: Arc::downgrade(&awaited), tally };
            thread::Builder::new().name("codec".into()).stack_size(STACK).spawn(move || {
                let outcome = catch_panic(|| work(request, &meter)).unwrap_or_else(|cause| {
                    Err(Failure::Invalid(format!("the data is damaged ({cause})")))
                });
                // No one is listening if the cell has stopped.
                let _ = meter.guest.send(Message::Done(outcome));
            })?;
            supervise(guest, &messages)?
        }
    };
    // The answer is about to be counted as the guest's own memory.
    let _ = guest.reserve_for_host(0)?;
    Ok(outcome.unwrap_or_else(|failure| refusal(&failure)))
}

fn supervise(
    guest: &mut Guest<'_>,
    messages: &Receiver<Message>,
) -> wasmtime::Result<Result<Vec<u8>, Failure>> {
    while !guest.stopping()? {
        match messages.recv_timeout(STOP_CHECK) {
            Ok(Message::Reserve(bytes, answer)) => {
                let _ = answer.send(guest.reserve_for_host(bytes)?);
            }
            Ok(Message::Done(outcome)) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Ok(Err(Failure::invalid("the codec ended without an answer")));
            }
        }
    }
    Ok(Err(Failure::Stopped))
}

pub(super) fn refusal(failure: &Failure) -> Vec<u8> {
    let out_of_memory = matches!(failure, Failure::Memory { .. } | Failure::NoRoomForAnswer);
    format!("{}\n", json!({ "error": failure.to_string(), "out_of_memory": out_of_memory })).into()
}
