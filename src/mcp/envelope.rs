//! Answers a message that is too large or too malformed to be read as a request.

use std::io::Read;

use rmcp::model::ErrorCode;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

use super::hosts::Host;
use super::refusal::Refusal;
use super::reply::Reply;

/// As much of a message that cannot be used as is needed to answer it.
#[derive(Default)]
pub(super) struct Envelope {
    id: Value,
    method: Value,
}

impl Envelope {
    pub(super) fn salvage(message: impl Read) -> Self {
        let mut envelope = Self::default();
        // What was read before an error is kept.
        let _ = serde_json::Deserializer::from_reader(message).deserialize_map(&mut envelope);
        envelope
    }

    pub(super) fn oversized(self, limit: usize) -> Value {
        let refusal = Refusal::exhausted(
            format!(
                "The message is larger than {} MiB (the limit `message_mb`), and was not read.",
                limit >> 20
            ),
            "Send a large file in parts, with session_write_file and `append`.",
        );
        if self.method == "tools/call" && self.has_id() {
            return json!({"jsonrpc": "2.0", "id": self.id, "result": Reply::refusal(&refusal).into_result(Vec::new(), Host::default())});
        }
        self.error(ErrorCode::INVALID_REQUEST, &refusal.to_string())
    }

    /// A notification gets no answer, even when it is wrong.
    pub(super) fn unreadable(self, error: &serde_json::Error) -> Option<Value> {
        if !error.is_data() {
            return Some(self.error(
                ErrorCode::PARSE_ERROR,
                &format!("The message is not JSON that can be read: {error}."),
            ));
        }
        let is_notification = self.id.is_null()
            && self.method.as_str().is_some_and(|method| method.starts_with("notifications/"));
        (!is_notification).then(|| {
            self.error(
                ErrorCode::INVALID_REQUEST,
                "The message is not one JSON-RPC 2.0 request or notification.",
            )
        })
    }

    fn error(self, code: ErrorCode, message: &str) -> Value {
        let error = json!({"code": code, "message": message});
        // JSON-RPC would have null for an id that could not be read, but MCP's schema has none.
        if self.has_id() {
            json!({"jsonrpc": "2.0", "id": self.id, "error": error})
        } else {
            json!({"jsonrpc": "2.0", "error": error})
        }
    }

    fn has_id(&self) -> bool {
        self.id.is_string() || self.id.is_i64() || self.id.is_u64()
    }
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            match name.as_str() {
                "id" => self.id = fields.next_value_seed(Scalar)?,
                "method" => self.method = fields.next_value_seed(Scalar)?,
                _ => fields.next_value().map(|IgnoredAny| ())?,
            }
            // The rest may be vast, and is skipped far faster than it is parsed.
            if !self.id.is_null() && !self.method.is_null() {
                break;
            }
        }
        Ok(())
    }
}

/// Reads a string, a number or null. As a `Value`, a vast list would take many times its own size.
struct Scalar;

impl<'de> DeserializeSeed<'de> for Scalar {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_any(self)
    }
}

impl Visitor<'_> for Scalar {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string or a number")
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_that_is_a_list_is_not_read() {
        let mut zeros = "0,".repeat(1 << 20).into_bytes();
        zeros.splice(..0, *br#"{"method": "ping", "id": ["#);
        let mut rest = &zeros[..];
        let envelope = Envelope::salvage(&mut rest);
        assert_eq!((envelope.id, envelope.method), (Value::Null, json!("ping")));
        assert!(rest.len() > 1 << 20);
    }
}
