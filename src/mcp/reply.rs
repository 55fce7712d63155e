//! Every reply is one JSON object, given as structured content and again as text, since hosts
//! differ in which of the two they show the model.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Serialize;
use serde_json::Value;

use super::Result;
use super::hosts::Host;
use super::refusal::Refusal;
use crate::session::{Limits, Picture, SessionError};

/// The fields that are given as `null`. Any other is left out when it does not apply.
pub(super) const NULLABLE: [&str; 3] = ["next_cursor", "next_offset", "label"];

/// More than the JSON-RPC around a reply takes, with an id of any usual length.
pub(super) const ENVELOPE_BYTES: usize = 512;

pub(super) struct Reply {
    fields: JsonObject,
    is_refusal: bool,
}

/// The bytes of a message that `text` takes in a reply's field: once as JSON, and once as JSON
/// within the JSON of the text block.
pub(super) fn bytes_in_message(text: &str) -> usize {
    let cost = |byte| match byte {
        b'"' | b'\\' => 6,
        b'\n' | b'\r' | b'\t' | 8 | 12 => 5,
        ..b' ' => 13,
        _ => 2,
    };
    text.bytes().map(cost).sum()
}

/// The bytes of a message that are left for the long texts in its reply.
pub(super) fn room_for_text(limits: &Limits) -> usize {
    limits.reply_bytes() / 8 * 7
}

impl Reply {
    /// `ok` comes first, and is true unless `output` says otherwise.
    pub(super) fn of(output: &impl Serialize) -> Result<Self> {
        let Ok(Value::Object(given)) = serde_json::to_value(output) else {
            return Err(SessionError::Panicked.into());
        };
        let mut fields = JsonObject::from_iter([("ok".into(), true.into())]);
        fields.extend(
            given
                .into_iter()
                .filter(|(name, value)| !value.is_null() || NULLABLE.contains(&name.as_str())),
        );
        Ok(Self { fields, is_refusal: false })
    }

    pub(super) fn refusal(refusal: &Refusal) -> Self {
        let mut fields = Self::of(refusal).map(|reply| reply.fields).unwrap_or_default();
        fields.insert("ok".into(), false.into());
        Self { fields, is_refusal: true }
    }

    /// Adds a field, unless it is there.
    pub(super) fn add(&mut self, name: &str, value: Value) {
        self.fields.entry(name).or_insert(value);
    }

    pub(super) fn add_notice(&mut self, sentence: &str) {
        let notice = self.fields.entry("notice").or_insert(Value::Null);
        *notice =
            notice.as_str().map_or(sentence.into(), |text| format!("{text} {sentence}")).into();
    }

    /// The size of its message, without images.
    pub(super) fn message_bytes(&self) -> usize {
        let text = serde_json::to_string(&self.fields).unwrap_or_default();
        let escaped = text.bytes().filter(|byte| matches!(byte, b'"' | b'\\')).count();
        2 * text.len() + escaped + ENVELOPE_BYTES
    }

    pub(super) fn into_result(self, images: Vec<Picture>, host: Host) -> CallToolResult {
        let is_structured = images.is_empty() || !host.hides_images_behind_structure;
        let object = Value::from(self.fields);
        let images = images
            .into_iter()
            .map(|image| ContentBlock::image(BASE64_STANDARD.encode(image.bytes), image.mime));
        let content =
            std::iter::once(ContentBlock::text(object.to_string())).chain(images).collect();
        let mut result = if self.is_refusal {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        result.structured_content = is_structured.then_some(object);
        result
    }
}
