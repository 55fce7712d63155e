//! Reads server-sent events. An event's data goes straight into an [`Incoming`], which bounds it.

use std::sync::Arc;

use futures_util::{StreamExt, TryStream, stream};
use reqwest::Response;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;

use super::Failure;
use super::incoming::Incoming;
use super::wire::Wire;

const DATA: &[u8] = b"data:";
/// Any other line holds only an id, a type or a time.
const LONGEST_FIELD: usize = 4096;
/// In milliseconds. A server that asks for no wait must not make us spin.
const SHORTEST_RETRY: u64 = 100;

/// rmcp does not export the name.
type Event = <BoxedSseResponse as TryStream>::Ok;

/// The events of a response, as rmcp is to see them. `request` is the one that it answers.
pub(super) fn read(response: Response, request: Option<i64>, wire: Arc<Wire>) -> BoxedSseResponse {
    let parser = Parser {
        line: Vec::new(),
        data: wire.incoming(),
        event: Event::default(),
        is_after_return: false,
        wire,
    };
    let batches = stream::unfold(Some((response, parser)), move |state| async move {
        let (mut response, mut parser) = state?;
        let Ok(Some(piece)) = response.chunk().await else {
            // The server's own stream has ended, so it may have restarted, or changed unseen.
            if request.is_none() {
                parser.wire.note_change();
            }
            return None;
        };
        let mut events = parser.feed(&piece);
        if let Some(id) = request.filter(|_| parser.data.excess() > 0) {
            let answer = parser.wire.answer(id, Err(Failure::TooLarge));
            events.push(parser.end_event(Some(answer)));
            return Some((events, None));
        }
        Some((events, Some((response, parser))))
    });
    batches.flat_map(stream::iter).map(Ok).boxed()
}

struct Parser {
    /// The line so far, but only the start of one that holds data.
    line: Vec<u8>,
    data: Incoming,
    event: Event,
    /// Whether a line has just ended with a carriage return, which a line feed may follow.
    is_after_return: bool,
    wire: Arc<Wire>,
}

impl Parser {
    fn feed(&mut self, mut piece: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        while !piece.is_empty() {
            if std::mem::take(&mut self.is_after_return) {
                piece = piece.strip_prefix(b"\n").unwrap_or(piece);
            }
            let Some(end) = memchr::memchr2(b'\r', b'\n', piece) else {
                self.extend_line(piece);
                break;
            };
            self.extend_line(&piece[..end]);
            events.extend(self.end_line());
            self.is_after_return = piece[end] == b'\r';
            piece = &piece[end + 1..];
        }
        events
    }

    fn extend_line(&mut self, piece: &[u8]) {
        let wanted = DATA.len().saturating_sub(self.line.len());
        let (start, rest) = piece.split_at(piece.len().min(wanted));
        self.line.extend_from_slice(start);
        if self.line == DATA {
            self.data.push(rest);
        } else {
            self.line.extend(rest.iter().take(LONGEST_FIELD.saturating_sub(self.line.len())));
        }
    }

    /// An empty line ends an event.
    fn end_line(&mut self) -> Option<Event> {
        let line = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&line);
        match line.split_once(':').map(|(field, value)| (field, value.trim())) {
            Some(("data", _)) => self.data.push(b"\n"),
            Some(("id", id)) => self.event.id = Some(id.into()),
            Some(("retry", time)) => {
                self.event.retry = time.parse().ok().map(|time: u64| time.max(SHORTEST_RETRY));
            }
            None if line.is_empty() => {
                let message = self.wire.decode(self.data.take());
                return Some(self.end_event(message));
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self, message: Option<ServerJsonRpcMessage>) -> Event {
        self.event.data = message.and_then(|message| serde_json::to_string(&message).ok());
        std::mem::take(&mut self.event)
    }
}
