//! Every reply is one JSON object, given as structured content and again as text, since hosts
//! differ in which of the two they show the model.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Serialize;
use serde_json::Value;

use crate::session::{Refusal, Result};

/// The fields that are given as `null`. Any other is left out when it does not apply.
pub(super) const NULLABLE: [&str; 3] = ["next_cursor", "next_offset", "label"];

pub(super) struct Reply {
    fields: JsonObject,
    is_refusal: bool,
}

pub(super) struct Image {
    pub(super) bytes: Vec<u8>,
    pub(super) mime: &'static str,
}

impl Reply {
    /// `ok` comes first, and is true unless `output` says otherwise.
    pub(super) fn of(output: &impl Serialize) -> Result<Self> {
        let Ok(Value::Object(given)) = serde_json::to_value(output) else {
            return Err(Refusal::panicked());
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

    pub(super) fn into_result(self, images: Vec<Image>) -> CallToolResult {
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
        result.structured_content = Some(object);
        result
    }
}
