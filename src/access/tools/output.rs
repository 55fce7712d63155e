//! What code gets of a tool's result. JSON stays the server's own text, so no number is rounded.

use std::fmt;

use serde::de::{Deserializer, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::services::well_formed;

pub(super) struct Output {
    pub(super) kind: Kind,
    pub(super) body: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Structured,
    Text,
    Blocks,
}

#[derive(Deserialize)]
struct Response<T> {
    result: Option<T>,
    error: Option<ResponseError>,
}

#[derive(Deserialize)]
struct ResponseError {
    message: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    is_error: Option<bool>,
    result_type: Option<String>,
}

#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type")]
    kind: String,
    text: Option<Text>,
}

/// The result in a JSON-RPC response, or else what went wrong.
pub(super) fn result_of<'a, T: Deserialize<'a>>(response: &'a [u8]) -> Result<T, String> {
    match serde_json::from_slice(response).map_err(unreadable)? {
        Response { error: Some(error), .. } => Err(error.message.0),
        Response { result, .. } => result.ok_or_else(|| unreadable("it has no result")),
    }
}

fn unreadable(cause: impl fmt::Display) -> String {
    format!(
        "the server's answer is not valid JSON for MCP ({cause:.200})",
        cause = cause.to_string()
    )
}

impl Output {
    /// Reads the response to a call. The error is why the tool failed.
    pub(super) fn of_response(response: &[u8]) -> Result<Self, String> {
        let ToolResult { content, structured_content, is_error, result_type } =
            result_of(response)?;
        if let Some(kind) = result_type.filter(|kind| kind != "complete") {
            return Err(format!(
                "it wants more from its client ({kind:.40}), and cellkeep answers no requests \
                 of a lent server"
            ));
        }
        let json = |kind, text: &str| Self { kind, body: text.into() };
        let (structured, is_error) =
            (structured_content.map(RawValue::get), is_error == Some(true));
        if let (Some(structured), false) = (structured, is_error) {
            return Ok(json(Kind::Structured, structured));
        }
        let content = content.map_or("[]", RawValue::get);
        let blocks: Vec<Block> = serde_json::from_str(content).map_err(unreadable)?;
        let texts: Vec<&str> = blocks
            .iter()
            .filter(|block| block.kind == "text")
            .filter_map(|block| Some(&*block.text.as_ref()?.0))
            .collect();
        match texts.len() {
            0 if is_error => Err(structured.unwrap_or("it gave no cause").into()),
            _ if is_error => Err(texts.join("\n")),
            1.. if texts.len() == blocks.len() => {
                Ok(Self { kind: Kind::Text, body: texts.join("\n") })
            }
            // Text alone would lose the pictures and resources beside it.
            _ => Ok(json(Kind::Blocks, content)),
        }
    }
}

/// A string in which half of a surrogate pair becomes U+FFFD. A server in JavaScript sends such
/// halves when it cuts a text short.
pub(super) struct Text(pub(super) String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(well_formed(bytes.to_vec())))
            }
        }
        json.deserialize_bytes(Bytes)
    }
}
