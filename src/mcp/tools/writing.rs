//! The tools that write, edit and delete a file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reading::Encoding;
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::Refusal;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::session::{Edit, Limits};
use crate::workspace::WriteMode;

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionWriteFile {
    path: String,
    content: String,
    session_id: Option<String>,
    #[serde(default)]
    encoding: Encoding,
    #[serde(default)]
    append: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Written {
    path: String,
    size: u64,
}

impl Tool for SessionWriteFile {
    const NAME: &str = "session_write_file";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: false };
    type Output = Written;

    fn description(limits: &Limits) -> String {
        format!(
            "Write a file for execute_code to use, making its folders. Replaces an existing file unless append. Send \
             binary data as base64, and a file over {} MiB in parts. A session holds {} MiB.",
            limits.message_mb * 5 / 8,
            limits.workspace_mb
        )
    }

    async fn call(self, call: &ToolCall) -> Result<Written> {
        let mut bytes = self.content.into_bytes();
        if self.encoding == Encoding::Base64 {
            bytes.retain(|byte| !byte.is_ascii_whitespace());
            bytes = STANDARD_PAD_INDIFFERENT.decode(bytes).map_err(|error| {
                Refusal::invalid(
                    format!("`content` is not base64: {error}"),
                    "Send standard base64, or leave `encoding` out for text.",
                )
            })?;
        }
        let mode = if self.append { WriteMode::Append } else { WriteMode::Replace };
        let (path, size) = call
            .keeper
            .files
            .write(&call.caller().await?, self.session_id.as_deref(), &self.path, bytes, mode)
            .await?;
        Ok(Written { path: path.to_string(), size })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionEditFile {
    path: String,
    old_text: String,
    new_text: String,
    #[serde(default)]
    replace_all: bool,
    session_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Replaced {
    path: String,
    replaced: usize,
    notice: Option<&'static str>,
}

impl Tool for SessionEditFile {
    const NAME: &str = "session_edit_file";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: false };
    type Output = Replaced;

    fn description(_: &Limits) -> String {
        "Edit a text file: replace old_text, which must match exactly and once unless replace_all, with new_text. Keeps \
         every other byte. For a new file use session_write_file."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Replaced> {
        let Self { path, old_text, new_text, replace_all, session_id } = self;
        let (caller, edit) = (call.caller().await?, Edit { old_text, new_text, replace_all });
        let (path, edited) =
            call.keeper.files.edit(&caller, session_id.as_deref(), &path, edit).await?;
        let notice = edited.converted_line_ends.then_some(
            "The file's lines end in CRLF, so the texts' line ends were taken as CRLF too.",
        );
        Ok(Replaced { path: path.to_string(), replaced: edited.replaced, notice })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionDeleteFile {
    path: String,
    session_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Deleted {
    path: String,
    deleted: &'static str,
}

impl Tool for SessionDeleteFile {
    const NAME: &str = "session_delete_file";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: true };
    type Output = Deleted;

    fn description(_: &Limits) -> String {
        "Delete one file for good. Not for a folder (use execute_code) or a whole session (session_stop).".into()
    }

    async fn call(self, call: &ToolCall) -> Result<Deleted> {
        let path = call
            .keeper
            .files
            .delete(&call.caller().await?, self.session_id.as_deref(), &self.path)
            .await?;
        Ok(Deleted { path: path.to_string(), deleted: "file" })
    }
}
