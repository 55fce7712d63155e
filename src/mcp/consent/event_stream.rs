//! Carries our requests over HTTP, as events before the call's reply. The client posts its answer.
//!
//! Without sessions, rmcp takes no answer, and gives the first request of every call the same id.
//! A client with two calls could then agree to the wrong question, so these have random ids.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use futures_util::future::{BoxFuture, ready};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, interval_at};
use tokio_util::sync::CancellationToken;

use super::requests::{unless_withdrawn, withdrawal};
use super::{Asked, HOST_GONE, approval_of, failure, unasked};
use crate::access::Approval;
use crate::store::random_hex;

const ID_PREFIX: &str = "consent-";
const EVENT_STREAM: &str = "text/event-stream";
/// A client that leaves this many events unread is taken to have gone.
const BACKLOG: usize = 16;
/// Keeps a proxy from closing the stream while the user thinks.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The questions that await an answer, by their client's `Mcp-Session-Id` and their id.
#[derive(Default)]
pub(in crate::mcp) struct OpenQuestions(
    Mutex<HashMap<(HeaderValue, RequestId), oneshot::Sender<Approval>>>,
);

/// The way to one call's client.
pub(in crate::mcp) struct EventStream {
    open: Arc<OpenQuestions>,
    client: HeaderValue,
    events: mpsc::Sender<Bytes>,
}

impl OpenQuestions {
    /// Also gives the events, for [`interleave`].
    pub(in crate::mcp) fn stream_to(
        self: &Arc<Self>,
        client: HeaderValue,
    ) -> (EventStream, mpsc::Receiver<Bytes>) {
        let (events, sent) = mpsc::channel(BACKLOG);
        (EventStream { open: self.clone(), client, events }, sent)
    }

    /// The question that `message` answers, and its answer. That may have been withdrawn.
    pub(in crate::mcp) fn answer_in(
        message: ClientJsonRpcMessage,
    ) -> Option<(RequestId, Approval)> {
        let (id, approval) = match message {
            ClientJsonRpcMessage::Response(response) => {
                (response.id, approval_of(&serde_json::to_value(response.result).ok()?))
            }
            ClientJsonRpcMessage::Error(error) => (error.id?, failure(&error.error.message)),
            _ => return None,
        };
        matches!(&id, RequestId::String(id) if id.starts_with(ID_PREFIX)).then_some((id, approval))
    }

    pub(in crate::mcp) fn settle(&self, client: HeaderValue, id: RequestId, approval: Approval) {
        if let Some(answer) = self.0.lock().remove(&(client, id)) {
            let _ = answer.send(approval);
        }
    }
}

impl EventStream {
    /// Gives `None` if the question was withdrawn.
    pub(super) async fn ask(
        &self,
        asked: &mut Asked,
        ended: &CancellationToken,
    ) -> Option<Approval> {
        let id = match random_hex::<16>() {
            Ok(digits) => RequestId::String(format!("{ID_PREFIX}{digits}").into()),
            Err(error) => return Some(Approval::Unasked(error.to_string())),
        };
        let (key, (answer, answered)) = ((self.client.clone(), id.clone()), oneshot::channel());
        self.open.0.lock().insert(key.clone(), answer);
        let request = ServerJsonRpcMessage::request(asked.request.clone().into(), id.clone());
        let approval = match self.send(&request) {
            Some(()) => unless_withdrawn(answered, asked, ended).await.and_then(Result::ok),
            None => Some(unasked(HOST_GONE)),
        };
        self.open.0.lock().remove(&key);
        if approval.is_none() {
            self.send(&ServerJsonRpcMessage::notification(withdrawal(id).into()));
        }
        approval
    }

    fn send(&self, message: &ServerJsonRpcMessage) -> Option<()> {
        self.events.try_send(event(&serde_json::to_vec(message).ok()?)).ok()
    }
}

/// Gives a call's `reply` as it is, unless it is a stream or a question comes before it.
pub(in crate::mcp) async fn interleave(
    mut reply: BoxFuture<'static, Response>,
    mut sent: mpsc::Receiver<Bytes>,
) -> Response {
    let (first, reply) = tokio::select! {
        Some(question) = sent.recv() => (Some(Ok(question)), reply),
        response = &mut reply => {
            if !is_stream(&response) {
                return response;
            }
            (None, ready(response).boxed())
        }
    };
    let mut rest = Box::pin(reply.map(events_of).flatten_stream().peekable());
    let mut keep_alive = interval_at(Instant::now() + KEEP_ALIVE, KEEP_ALIVE);
    let merged = stream::poll_fn(move |waker| {
        // Looked at first, so that whatever was sent before the reply goes out before it.
        let has_more = rest.as_mut().poll_peek(waker).is_ready();
        match sent.poll_recv(waker) {
            Poll::Ready(Some(event)) => Poll::Ready(Some(Ok(event))),
            _ if has_more => rest.poll_next_unpin(waker),
            _ => keep_alive.poll_tick(waker).map(|_| Some(Ok(Bytes::from_static(b":\n\n")))),
        }
    });
    let headers = [
        (header::CONTENT_TYPE.as_str(), EVENT_STREAM),
        (header::CACHE_CONTROL.as_str(), "no-cache"),
        ("x-accel-buffering", "no"),
    ];
    (headers, Body::from_stream(stream::iter(first).chain(merged))).into_response()
}

fn is_stream(response: &Response) -> bool {
    response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == EVENT_STREAM)
}

/// rmcp writes each event of a stream as one piece, so ours can go between any two.
fn events_of(response: Response) -> BoxStream<'static, Result<Bytes, axum::Error>> {
    if is_stream(&response) {
        return response.into_body().into_data_stream().boxed();
    }
    let message = to_bytes(response.into_body(), usize::MAX);
    message.map(|message| Ok(event(&message?))).into_stream().boxed()
}

fn event(message: &[u8]) -> Bytes {
    [b"data: ", message, b"\n\n"].concat().into()
}
