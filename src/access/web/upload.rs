//! A request on its way: its connection, its body, and the wait for the head of its response.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, MaybeDone, maybe_done};
use hyper::body::{Body, Frame, SizeHint};
use reqwest::{Client, Response};
use tokio::sync::{mpsc, oneshot};

use super::failures::Peer;
use super::request::{Request, invalid};
use super::secrets::Watch;
use crate::services::{Meter, Result};

/// Dropping it closes the connection, so a server never takes part of a body for all of it.
pub(super) struct Upload {
    pub(super) peer: Peer,
    watch: Watch,
    /// `None` is sent to end the body. This is `None` once that has been done.
    pieces: Option<mpsc::Sender<Option<Bytes>>>,
    /// How much of the body is still to be written, if its length is known.
    left: Option<u64>,
    response: MaybeDone<BoxFuture<'static, reqwest::Result<Response>>>,
}

impl Upload {
    /// Returns once there is a connection.
    pub(super) async fn connect(client: &Client, request: Request) -> Result<Self> {
        let Request { mut head, peer, length, watch } = request;
        let ((pieces, receiver), (unstarted, started)) = (mpsc::channel(1), oneshot::channel());
        let body = Outgoing { pieces: receiver, length, unstarted: Some(unstarted) };
        *head.body_mut() = Some(reqwest::Body::wrap(body));
        let response = maybe_done(client.execute(head).boxed());
        let mut upload = Self { peer, watch, pieces: Some(pieces), left: length, response };
        tokio::select! {
            biased;
            () = &mut upload.response => {}
            _ = started => {}
        }
        upload.require_no_failure().map(|()| upload)
    }

    fn require_no_failure(&mut self) -> Result<()> {
        match Pin::new(&mut self.response).output_mut() {
            Some(Err(error)) => Err(self.peer.failure(error)),
            _ => Ok(()),
        }
    }

    pub(super) async fn write(&mut self, piece: Bytes) -> Result<()> {
        let pieces = self.pieces.as_ref().ok_or_else(|| invalid("the body has been ended"))?;
        if let Some(left) = &mut self.left {
            *left = (left.checked_sub(piece.len() as u64))
                .ok_or_else(|| invalid("the body is longer than its Content-Length"))?;
        }
        if piece.is_empty() || pieces.send(Some(piece)).await.is_ok() {
            return Ok(());
        }
        // A server may answer and hang up before it has the whole body. Its answer then stands.
        (&mut self.response).await;
        self.require_no_failure()
    }

    /// Ends the body, and waits for the response's head. If this is dropped it may be called again.
    pub(super) async fn finish(&mut self) -> Result<(Response, Watch)> {
        if let Some(left @ 1..) = self.left {
            return Err(invalid(format!("the body is {left} bytes short of its Content-Length")));
        }
        if let Some(pieces) = &self.pieces {
            // A body of a known length ends by itself. Sending fails only if it is no longer read.
            if self.left.is_none() {
                let _ = pieces.send(None).await;
            }
            self.pieces = None;
        }
        // Polling it panics once its output has been taken.
        if matches!(self.response, MaybeDone::Future(_)) {
            (&mut self.response).await;
        }
        let response = Pin::new(&mut self.response).take_output();
        let response = response.ok_or_else(|| invalid("the request has been finished"))?;
        Ok((response.map_err(|error| self.peer.failure(&error))?, std::mem::take(&mut self.watch)))
    }
}

/// Keeps a call's count of memory until its body has left, which may be after the call has ended.
pub(super) fn counted(body: Bytes, meter: &Meter) -> Bytes {
    struct Counted {
        body: Bytes,
        _meter: Meter,
    }
    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.body
        }
    }
    Bytes::from_owner(Counted { body, _meter: meter.clone() })
}

/// The body, as the connection reads it.
struct Outgoing {
    pieces: mpsc::Receiver<Option<Bytes>>,
    length: Option<u64>,
    /// Dropped when the body is first read, or with a body that is empty. reqwest has no other sign
    /// that one request has its connection.
    unstarted: Option<oneshot::Sender<()>>,
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.unstarted = None;
        Poll::Ready(match ready!(self.pieces.poll_recv(context)) {
            Some(Some(piece)) => {
                self.length = self.length.map(|left| left.saturating_sub(piece.len() as u64));
                Some(Ok(Frame::data(piece)))
            }
            Some(None) => None,
            None => Some(Err(io::Error::other("the body was abandoned"))),
        })
    }

    fn is_end_stream(&self) -> bool {
        self.length == Some(0)
    }

    fn size_hint(&self) -> SizeHint {
        self.length.map_or_else(SizeHint::new, SizeHint::with_exact)
    }
}
