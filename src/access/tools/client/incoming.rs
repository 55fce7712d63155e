//! One message from a server, as its pieces arrive.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// Far more than a message's top level needs, once what is nested in it is left out.
const LONGEST_OUTLINE: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Keeps the bytes while they are within the limit, and the top level in any case. So even a
/// response that is too large or malformed tells which request it answers. Its id often comes last.
pub(super) struct Incoming {
    limit: usize,
    length: usize,
    bytes: Vec<u8>,
    outline: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

/// The top level of a JSON-RPC message.
#[derive(Deserialize)]
pub(super) struct Outline {
    /// Tells a message from a line of a log that is written as JSON.
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
    id: Option<Value>,
    pub(super) method: Option<String>,
    pub(super) error: Option<IgnoredAny>,
}

impl Outline {
    /// The id of our request that this answers. Some servers give a number back as a string.
    pub(super) fn answered(&self) -> Option<i64> {
        let id = self.id.as_ref().filter(|_| self.method.is_none())?;
        id.as_i64().or_else(|| id.as_str()?.parse().ok())
    }
}

impl Incoming {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            length: 0,
            bytes: Vec::new(),
            outline: Vec::new(),
            depth: 0,
            is_in_string: false,
            is_escaped: false,
        }
    }

    /// Gives the message so far, and begins the next.
    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.limit))
    }

    pub(super) fn push(&mut self, piece: &[u8]) {
        self.length = self.length.saturating_add(piece.len());
        if self.excess() > 0 {
            self.bytes = Vec::new();
        } else {
            self.bytes.extend_from_slice(piece);
        }
        for &byte in piece {
            let depth_before = self.depth;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.is_in_string => self.is_escaped = true,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if self.depth.min(depth_before) <= 1 && self.outline.len() < LONGEST_OUTLINE {
                self.outline.push(byte);
            }
        }
    }

    /// By how many bytes it is over the limit.
    pub(super) fn excess(&self) -> usize {
        self.length.saturating_sub(self.limit)
    }

    /// `None` if it is not JSON-RPC.
    pub(super) fn outline(&self) -> Option<Outline> {
        let outline = self.outline.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.outline);
        // serde would also read a struct from a list.
        serde_json::from_slice(outline).ok().filter(|_| outline.trim_ascii().starts_with(b"{"))
    }

    /// `None` if it is over the limit.
    pub(super) fn into_bytes(mut self) -> Option<Vec<u8>> {
        if self.bytes.starts_with(BYTE_ORDER_MARK) {
            self.bytes.drain(..BYTE_ORDER_MARK.len());
        }
        (self.excess() == 0).then_some(self.bytes)
    }
}
