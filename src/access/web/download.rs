//! A response: its head, and a body that a task reads a little ahead of the guest.
//!
//! So a small body frees its connection whether or not it is ever read, and many small chunks
//! become one piece.

use std::time::Duration;

use hyper::ext::ReasonPhrase;
use reqwest::{Response, StatusCode};
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::failures::Peer;
use super::secrets::Watch;
use crate::services::{Call, Meter, Result, ServiceError};

/// How far a body is read ahead at first, and once the guest is reading a large one.
const FIRST_AHEAD: usize = 128 << 10;
const LATER_AHEAD: usize = 1 << 20;
/// What is counted for a byte read ahead, which covers the connection's own buffers.
const ROOM_FOR_A_BYTE: u64 = 4;
/// What is counted for a response apart from its body.
const RECORD: u64 = 2 << 10;
/// How long the head waits for a body that is said to be small. That outlasts a delayed ACK.
const LINGER_IF_SMALL: Duration = Duration::from_millis(50);
/// The same for one that may be a stream.
const LINGER: Duration = Duration::from_millis(5);

#[derive(Serialize)]
pub(super) struct Head {
    status: u16,
    reason: String,
    version: String,
    headers: Vec<(String, String)>,
    pub(super) id: Option<String>,
}

impl Head {
    pub(super) fn of(response: &Response, watch: &Watch, peer: &Peer) -> Result<Self> {
        let status = response.status();
        if status == StatusCode::SWITCHING_PROTOCOLS {
            return Err(ServiceError::refused("ERR_HTTP", format!("{peer} stopped speaking HTTP")));
        }
        let text = |bytes: &[u8]| -> Result<String> {
            watch.check(bytes)?;
            Ok(bytes.iter().copied().map(char::from).collect())
        };
        let reason = response.extensions().get::<ReasonPhrase>().map(ReasonPhrase::as_bytes);
        let usual_reason = status.canonical_reason().unwrap_or_default().as_bytes();
        let headers = (response.headers().iter())
            .map(|(name, value)| Ok((text(name.as_ref())?, text(value.as_bytes())?)));
        Ok(Self {
            status: status.as_u16(),
            reason: text(reason.unwrap_or(usual_reason))?,
            version: format!("{:?}", response.version()),
            headers: headers.collect::<Result<_>>()?,
            id: None,
        })
    }
}

/// A response's share of the cell's memory. It is taken before the request is sent.
#[derive(Clone)]
pub(super) struct Room {
    while_arriving: Option<Meter>,
    afterwards: Meter,
}

impl Room {
    pub(super) fn take(call: &mut Call<'_>) -> Result<Self> {
        let while_arriving = Some(call.take_lasting(FIRST_AHEAD as u64 * ROOM_FOR_A_BYTE)?);
        Ok(Self { while_arriving, afterwards: call.take_lasting(RECORD)? })
    }
}

/// Dropping it closes the connection.
pub(super) struct Download {
    pub(super) peer: Peer,
    buffer: watch::Sender<Buffer>,
    _reader: AbortOnDropHandle<()>,
}

struct Buffer {
    bytes: Vec<u8>,
    /// How much the guest has been given.
    given: u64,
    ahead: usize,
    /// Why nothing more will come.
    end: Option<Result<()>>,
    room: Room,
}

impl Buffer {
    fn is_full(&self) -> bool {
        self.bytes.len() >= self.ahead
    }

    fn is_too_narrow(&self) -> bool {
        self.end.is_none() && self.is_full() && self.ahead < LATER_AHEAD
    }

    fn has_news(&self) -> bool {
        !self.bytes.is_empty() || self.end.is_some()
    }

    fn finish(&mut self, end: Result<()>) {
        self.end = Some(end);
        self.bytes.shrink_to_fit();
        if self.room.afterwards.take(self.bytes.len() as u64).is_ok() {
            self.room.while_arriving = None;
        }
    }
}

pub(super) struct Piece {
    pub(super) bytes: Vec<u8>,
    pub(super) is_last: bool,
}

impl Download {
    /// Starts to read the body, and gives a small one a moment to arrive.
    pub(super) async fn start(response: Response, watch: Watch, peer: Peer, room: Room) -> Self {
        let is_small = response.content_length().is_some_and(|bytes| bytes <= FIRST_AHEAD as u64);
        let empty = Buffer { bytes: Vec::new(), given: 0, ahead: FIRST_AHEAD, end: None, room };
        let (buffer, mut changes) = watch::channel(empty);
        let reader = tokio::spawn(read_ahead(response, watch, peer.clone(), buffer.clone()));
        let download = Self { peer, buffer, _reader: AbortOnDropHandle::new(reader) };
        let arrived = changes.wait_for(|buffer| buffer.end.is_some() || buffer.is_full());
        let _ =
            tokio::time::timeout(if is_small { LINGER_IF_SMALL } else { LINGER }, arrived).await;
        download
    }

    pub(super) fn is_connected(&self) -> bool {
        self.buffer.borrow().end.is_none()
    }

    /// Reads further ahead from now on, if the body comes faster than the guest takes it.
    pub(super) fn widen(&self, call: &mut Call<'_>) -> Result<()> {
        if self.buffer.borrow().is_too_narrow() {
            let room = call.take_lasting(LATER_AHEAD as u64 * ROOM_FOR_A_BYTE)?;
            self.buffer.send_modify(|buffer| {
                (buffer.ahead, buffer.room.while_arriving) = (LATER_AHEAD, Some(room));
            });
        }
        Ok(())
    }

    pub(super) fn given(&self) -> u64 {
        self.buffer.borrow().given
    }

    /// Waits for bytes or the body's end. It takes nothing, so giving up on it loses nothing.
    pub(super) async fn news(&self) {
        let _ = self.buffer.subscribe().wait_for(Buffer::has_news).await;
    }

    /// The failure that ended the body, once all that came before it has been taken.
    pub(super) fn require_no_failure(&self) -> Result<()> {
        let buffer = self.buffer.borrow();
        buffer.end.clone().filter(|_| buffer.bytes.is_empty()).unwrap_or(Ok(()))
    }

    /// Takes what has arrived, which may be nothing. A call that was abandoned takes nothing.
    pub(super) fn take(&self, call: &mut Call<'_>) -> Result<Piece> {
        let length = self.buffer.borrow().bytes.len();
        call.take(length as u64)?;
        let mut piece = Piece { bytes: Vec::new(), is_last: false };
        self.buffer.send_modify(|buffer| {
            piece.bytes = std::mem::take(&mut buffer.bytes);
            piece.is_last = buffer.end == Some(Ok(()));
            buffer.given += piece.bytes.len() as u64;
        });
        Ok(piece)
    }
}

async fn read_ahead(
    mut response: Response,
    mut watch: Watch,
    peer: Peer,
    buffer: watch::Sender<Buffer>,
) {
    let mut changes = buffer.subscribe();
    let mut end = Ok(());
    while end.is_ok() {
        let _ = changes.wait_for(|buffer| !buffer.is_full()).await;
        match response.chunk().await {
            Ok(Some(chunk)) => buffer.send_modify(|it| end = watch.pass(&chunk, &mut it.bytes)),
            Ok(None) => break,
            Err(error) => end = Err(peer.failure(&error)),
        }
    }
    buffer.send_modify(|buffer| {
        if end.is_ok() {
            watch.finish(&mut buffer.bytes);
        }
        buffer.finish(end);
    });
}
