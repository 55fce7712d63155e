//! Tells HTTP clients apart, so that each can cancel its own calls and answer its own questions,
//! and no other's.
//!
//! Before the revision of 2026-07-28, a client cancels by a notification with the call's id, and
//! every client counts its ids from the same start. So the handshake gives each a random
//! `Mcp-Session-Id`, which it sends from then on. Nothing is stored for it, and any server takes it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, InitializeRequestParams, RequestId,
};
use rmcp::service::RequestContext;
use tokio_util::sync::CancellationToken;

use super::consent::{EventStream, OpenQuestions, interleave, offers_forms};
use super::envelope::Envelope;
use super::hosts::Host;
use crate::store::random_hex;

pub(super) const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
/// Begins the `Mcp-Session-Id` of a client whose handshake offered to ask its user.
const CAN_ASK: &str = "ask-";
/// rmcp refuses an answer, so it is given this to check instead. It does nothing with it.
const IN_PLACE_OF_AN_ANSWER: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

/// A client's `Mcp-Session-Id`, and the id of one of its calls.
type Key = (HeaderValue, RequestId);

pub(super) struct Clients {
    calls: Mutex<HashMap<Key, Weak<HttpCall>>>,
    questions: Arc<OpenQuestions>,
    largest_message: usize,
}

/// What a tool call is told of its HTTP client. It can be cancelled for as long as this lives.
pub(super) struct HttpCall {
    /// Cancelled by the client's notification, and not by the end of its connection.
    pub(super) cancel: CancellationToken,
    /// A handshake of those revisions is the only place where a client gives its name.
    pub(super) host: Option<Host>,
    /// Present if that handshake offered to ask the user.
    pub(super) events: Option<EventStream>,
    registered: Option<(Arc<Clients>, Key)>,
}

impl HttpCall {
    pub(super) fn of(context: &RequestContext<RoleServer>) -> Option<&Self> {
        Some(context.extensions.get::<Parts>()?.extensions.get::<Arc<Self>>()?)
    }
}

impl Drop for HttpCall {
    fn drop(&mut self) {
        if let Some((clients, key)) = &self.registered {
            let mut calls = clients.calls.lock();
            // The client may have used the id again.
            if calls.get(key).is_some_and(|call| call.strong_count() == 0) {
                calls.remove(key);
            }
        }
    }
}

impl Clients {
    pub(super) fn new(largest_message: usize) -> Arc<Self> {
        Arc::new(Self { calls: Mutex::default(), questions: Arc::default(), largest_message })
    }

    fn begin(
        self: &Arc<Self>,
        client: Option<HeaderValue>,
        id: RequestId,
        events: Option<EventStream>,
    ) -> Arc<HttpCall> {
        let name =
            client.as_ref().and_then(|client| Some(client.to_str().ok()?.split_once('.')?.1));
        let host = name.and_then(Host::named);
        let registered = client.map(|client| (self.clone(), (client, id)));
        let call =
            Arc::new(HttpCall { cancel: CancellationToken::new(), host, events, registered });
        if let Some((_, key)) = &call.registered {
            self.calls.lock().insert(key.clone(), Arc::downgrade(&call));
        }
        call
    }

    fn cancel(&self, key: &Key) {
        let call = self.calls.lock().get(key).and_then(Weak::upgrade);
        call.iter().for_each(|call| call.cancel.cancel());
    }
}

/// Random digits, with what later calls need to know of the handshake: whether the client can ask
/// its user, and after a dot its name if it is one of the known hosts.
fn new_session_id(handshake: &InitializeRequestParams) -> Option<HeaderValue> {
    let prefix = if offers_forms(&handshake.capabilities) { CAN_ASK } else { "" };
    let suffix = Host::named(&handshake.client_info.name).map(|host| format!(".{}", host.name));
    format!("{prefix}{}{}", random_hex::<16>().ok()?, suffix.unwrap_or_default()).try_into().ok()
}

/// Reads each message before rmcp does, which has no sessions here and so drops notifications.
pub(super) async fn follow(
    State(clients): State<Arc<Clients>>,
    request: Request,
    next: Next,
) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (mut head, body) = request.into_parts();
    let Ok(mut body) = to_bytes(body, clients.largest_message).await else {
        let most = clients.largest_message >> 20;
        let why = format!(
            "The body was cut short, or is larger than {most} MiB (the limit `message_mb`).\n"
        );
        return (StatusCode::PAYLOAD_TOO_LARGE, why).into_response();
    };
    let client = head.headers.get(SESSION_HEADER).cloned();
    let (mut session_id, mut cancelled, mut answer, mut questions) = (None, None, None, None);
    match serde_json::from_slice(&body) {
        Ok(ClientJsonRpcMessage::Request(request)) => match request.request {
            ClientRequest::InitializeRequest(handshake) => {
                session_id = new_session_id(&handshake.params);
            }
            _ => {
                let asks =
                    client.clone().filter(|id| id.as_bytes().starts_with(CAN_ASK.as_bytes()));
                let events;
                (events, questions) = asks.map(|id| clients.questions.stream_to(id)).unzip();
                head.extensions.insert(clients.begin(client, request.id, events));
            }
        },
        Ok(ClientJsonRpcMessage::Notification(message)) => {
            if let ClientNotification::CancelledNotification(cancel) = message.notification {
                cancelled = client.zip(cancel.params.request_id);
            }
        }
        Ok(message) => {
            answer = client.zip(OpenQuestions::answer_in(message));
            if answer.is_some() {
                body = Bytes::from_static(IN_PLACE_OF_AN_ANSWER.as_bytes());
            }
        }
        Err(error) => {
            let answer =
                Envelope::salvage(&*body).unreadable(&error).map(|answer| answer.to_string());
            let json = [(header::CONTENT_TYPE, "application/json")];
            return (
                StatusCode::BAD_REQUEST,
                answer.is_some().then_some(json),
                answer.unwrap_or_default(),
            )
                .into_response();
        }
    }
    let reply = next.run(Request::from_parts(head, Body::from(body)));
    let mut response = match questions {
        Some(questions) => interleave(Box::pin(reply), questions).await,
        None => reply.await,
    };
    // Only now, since rmcp is what checks the request's `Host` and `Origin`.
    if response.status().is_success() {
        cancelled.iter().for_each(|key| clients.cancel(key));
        if let Some((client, (id, approval))) = answer {
            clients.questions.settle(client, id, approval);
        }
        response.headers_mut().extend(session_id.map(|id| (SESSION_HEADER, id)));
    }
    response
}
