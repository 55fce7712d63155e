//! Turns rmcp's messages into bytes and back, for both transports.
//!
//! A call's arguments and its response pass by rmcp as text, in an [`Exchange`]. rmcp sees a call
//! with no arguments, and an empty result.

use std::collections::HashMap;
use std::sync::Weak;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, ErrorData, GetExtensions, GetMeta, JsonRpcMessage,
    RequestId, RequestMetaObject, ServerJsonRpcMessage, ServerResult,
};
use serde::Serialize;
use serde_json::value::RawValue;

use super::Failure;
use super::incoming::Incoming;
use crate::access::tools::catalog::HEADER_MARK;

/// The largest message that rmcp is given to parse.
const LARGEST_PARSED: usize = 4 << 20;
const LIST_CHANGED: &str = "notifications/tools/list_changed";

/// One request of ours. Its message carries a `Weak` to this, which only the caller keeps alive.
#[derive(Default)]
pub(super) struct Exchange {
    /// Only a call has them.
    pub(super) arguments: Option<Box<RawValue>>,
    pub(super) is_sent: AtomicBool,
    pub(super) response: Mutex<Option<Result<Vec<u8>, Failure>>>,
}

pub(super) struct Wire {
    limit: usize,
    waiting: Mutex<HashMap<i64, Weak<Exchange>>>,
    changes: AtomicU64,
}

#[derive(Serialize)]
struct CallRequest<'a> {
    jsonrpc: &'static str,
    id: &'a RequestId,
    method: &'static str,
    params: CallParams<'a>,
}

#[derive(Serialize)]
struct CallParams<'a> {
    name: &'a str,
    arguments: &'a RawValue,
    #[serde(rename = "_meta")]
    meta: &'a RequestMetaObject,
}

/// The id of a message that is a request. rmcp numbers ours.
pub(super) fn request_id(message: &ClientJsonRpcMessage) -> Option<i64> {
    let JsonRpcMessage::Request(request) = message else { return None };
    if let RequestId::Number(id) = request.id { Some(id) } else { None }
}

impl Wire {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, waiting: Mutex::default(), changes: AtomicU64::new(0) }
    }

    pub(super) fn incoming(&self) -> Incoming {
        Incoming::new(self.limit)
    }

    /// How often there has been reason to ask for the tools again.
    pub(super) fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    pub(super) fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::Release);
    }

    /// A message that is about to be sent. `None` if its caller has given up meanwhile.
    pub(super) fn encode(&self, message: &ClientJsonRpcMessage) -> Option<Vec<u8>> {
        if let JsonRpcMessage::Request(outer) = message
            && let Some(weak) = outer.request.extensions().get::<Weak<Exchange>>()
        {
            let exchange = weak.upgrade()?;
            {
                let mut waiting = self.waiting.lock();
                waiting.retain(|_, exchange| exchange.strong_count() > 0);
                waiting.insert(request_id(message)?, weak.clone());
            }
            exchange.is_sent.store(true, Ordering::Release);
            if let (ClientRequest::CallToolRequest(call), Some(arguments)) =
                (&outer.request, &exchange.arguments)
            {
                let meta = outer.request.get_meta();
                let params = CallParams { name: &call.params.name, arguments, meta };
                let call =
                    CallRequest { jsonrpc: "2.0", id: &outer.id, method: "tools/call", params };
                return serde_json::to_vec(&call).ok();
            }
        }
        serde_json::to_vec(message).ok()
    }

    /// What rmcp is to see of a whole message. `None` if it is not one.
    pub(super) fn decode(&self, message: Incoming) -> Option<ServerJsonRpcMessage> {
        let outline = message.outline()?;
        if let Some(id) = outline.answered() {
            return Some(self.answer(id, message.into_bytes().ok_or(Failure::TooLarge)));
        }
        // rmcp's handlers run later, when the next call may have used the old list.
        if outline.method.as_deref() == Some(LIST_CHANGED) {
            self.note_change();
        }
        parse(&message.into_bytes()?)
    }

    /// Hands a response to its caller, and gives the message that ends the request for rmcp.
    pub(super) fn answer(
        &self,
        id: i64,
        response: Result<Vec<u8>, Failure>,
    ) -> ServerJsonRpcMessage {
        let exchange = self.waiting.lock().remove(&id).and_then(|weak| weak.upgrade());
        let id = RequestId::Number(id);
        let error = |cause: String| ErrorData::internal_error(cause, None);
        let Some(exchange) = exchange else {
            // It answers a request of rmcp's own, or one that was cancelled.
            return match response.map(|bytes| parse(&bytes)) {
                Ok(Some(JsonRpcMessage::Response(it))) => JsonRpcMessage::response(it.result, id),
                Ok(Some(JsonRpcMessage::Error(it))) => JsonRpcMessage::error(it.error, Some(id)),
                Ok(_) => JsonRpcMessage::error(error("its answer is not MCP".into()), Some(id)),
                Err(failure) => JsonRpcMessage::error(error(failure.to_string()), Some(id)),
            };
        };
        // From a list, rmcp learns which arguments to repeat in headers.
        let list = response.as_ref().ok().filter(|bytes| {
            exchange.arguments.is_none()
                && memchr::memmem::find(bytes, HEADER_MARK.as_bytes()).is_some()
        });
        let result = match list.and_then(|bytes| parse(bytes)) {
            Some(JsonRpcMessage::Response(parsed)) => parsed.result,
            _ => ServerResult::empty(()),
        };
        *exchange.response.lock() = Some(response);
        JsonRpcMessage::response(result, id)
    }
}

fn parse(bytes: &[u8]) -> Option<ServerJsonRpcMessage> {
    (bytes.len() <= LARGEST_PARSED).then(|| serde_json::from_slice(bytes).ok())?
}
