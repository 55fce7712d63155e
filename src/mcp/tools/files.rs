//! The tools for a session's files.

use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ran::Made;
use super::{Paging, cursor, notice};
use crate::mcp::call::Call;
use crate::mcp::reply::{bytes_in_message, room_for_text};
use crate::mcp::resources;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::sandbox::whole_characters;
use crate::session::{Edit, Limits, Refusal, Result, quoted};
use crate::workspace::{Entry, Kind};

const READ_KB: u64 = 64;
/// The most that one read gives, and the largest image that hosts take.
const MAX_READ_BYTES: u64 = 4 << 20;
/// A smaller read might not hold one character, and so could not move on.
const LONGEST_CHARACTER: u64 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
enum Encoding {
    #[default]
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "base64")]
    Base64,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Listed {
    path: String,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
}

impl From<(Entry, u64)> for Listed {
    fn from((entry, size): (Entry, u64)) -> Self {
        match entry.kind {
            Kind::Folder => Self { path: entry.name + "/", kind: "dir", size: None },
            _ => Self { path: entry.name, kind: "file", size: Some(size) },
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionFiles {
    session_id: Option<String>,
    #[serde(default)]
    path: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Folder {
    path: String,
    files: Vec<Listed>,
    next_cursor: Option<String>,
}

impl Tool for SessionFiles {
    const NAME: &str = "session_files";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    type Output = Folder;

    fn description(_: &Limits) -> String {
        "List one folder, with sizes: by default the workspace. The file tools also take the paths of /tmp, /packages and mounts. For every file at any depth use session_artifacts.".into()
    }

    async fn call(self, call: &Call) -> Result<Folder> {
        let (after, size) = (self.paging.after()?, self.paging.size());
        let (caller, id) = (call.caller().await?, self.session_id.as_deref());
        let (path, page) = call.keeper.list_files(&caller, id, &self.path, after, size).await?;
        Ok(Folder {
            path: path.to_string(),
            files: page.items.into_iter().map(Listed::from).collect(),
            next_cursor: cursor(page.next),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionArtifacts {
    session_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Artifacts {
    session_id: String,
    artifacts: Vec<Made>,
    next_cursor: Option<String>,
}

impl Tool for SessionArtifacts {
    const NAME: &str = "session_artifacts";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    type Output = Artifacts;

    fn description(_: &Limits) -> String {
        "List every workspace file at any depth, with its resource URI, to hand results to the user. For one folder use session_files.".into()
    }

    async fn call(self, call: &Call) -> Result<Artifacts> {
        let (id, page) = call
            .keeper
            .artifacts(
                &call.caller().await?,
                self.session_id.as_deref(),
                self.paging.after()?,
                self.paging.size(),
            )
            .await?;
        Ok(Artifacts {
            session_id: id.to_string(),
            artifacts: page.items.iter().map(Made::from).collect(),
            next_cursor: cursor(page.next),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionReadFile {
    path: String,
    session_id: Option<String>,
    #[serde(default)]
    offset: u64,
    #[serde(default)]
    max_bytes: u64,
    #[serde(default)]
    encoding: Encoding,
    #[serde(default)]
    as_image: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Contents {
    path: String,
    /// Of the whole file.
    size: u64,
    content: Option<String>,
    encoding: Option<Encoding>,
    truncated: bool,
    next_offset: Option<u64>,
    resource: Option<String>,
    notice: Option<String>,
}

impl Tool for SessionReadFile {
    const NAME: &str = "session_read_file";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    type Output = Contents;

    fn description(_: &Limits) -> String {
        "Read a file: max_bytes (64 KiB, up to 4 MiB) from offset; go on from next_offset. Bytes that are not UTF-8 \
         come as base64. To just look at a picture set as_image. To analyse a large file use execute_code."
            .into()
    }

    async fn call(self, call: &Call) -> Result<Contents> {
        let wanted = if self.max_bytes == 0 {
            call.host.text_kb(READ_KB) << 10
        } else {
            self.max_bytes.min(MAX_READ_BYTES)
        };
        let offset = if self.as_image { 0 } else { self.offset };
        let (caller, id) = (call.caller().await?, self.session_id.as_deref());
        let taken = wanted.max(LONGEST_CHARACTER);
        let file = if offset == 0 {
            // A picture is sent whole.
            let count = move |start: &[u8]| image_type(start).map_or(taken, |_| MAX_READ_BYTES);
            call.keeper.read_file_by_kind(&caller, id, &self.path, count).await?
        } else {
            call.keeper.read_file(&caller, id, &self.path, offset, taken).await?
        };
        let bytes = file.bytes;
        let image = image_type(&bytes).filter(|_| offset == 0);
        let is_shown = image.is_some() && file.size <= MAX_READ_BYTES;
        if self.as_image && !is_shown {
            let why = if image.is_some() {
                "is larger than 4 MiB"
            } else {
                "is not a PNG, JPEG, GIF or WebP image"
            };
            return Err(Refusal::invalid(
                format!("{} {why}.", quoted(&self.path)),
                "Convert or shrink it with code, or read it without as_image.",
            ));
        }
        let mut notices = Vec::new();
        let more_follow = offset + (bytes.len() as u64) < file.size;
        let (mut content, mut encoding, mut used) =
            encode(&bytes, wanted, more_follow, self.encoding);
        let room = room_for_text(&call.keeper.settings().limits);
        while bytes_in_message(&content) > room {
            (content, encoding, used) =
                encode(&bytes, used as u64 / 4 * 3, more_follow, self.encoding);
        }
        if encoding != self.encoding && !self.as_image {
            notices.push("The bytes are not UTF-8, so `content` is base64.".into());
        }
        notices.extend(
            (image.is_some() && !is_shown)
                .then(|| "The image is larger than 4 MiB, too large to show.".into()),
        );
        let next_offset =
            Some(offset + used as u64).filter(|end| *end < file.size && !self.as_image);
        if let Some(mime) = image.filter(|_| is_shown) {
            call.attach(bytes, mime);
        }
        let (content, encoding) = (!self.as_image).then_some((content, encoding)).unzip();
        let (path, resource) = (file.path.to_string(), file.artifact.as_ref().map(resources::uri));
        Ok(Contents {
            path,
            size: file.size,
            content,
            encoding,
            truncated: next_offset.is_some(),
            next_offset,
            resource,
            notice: notice(notices),
        })
    }
}

/// Encodes about `wanted` of `bytes`, and gives how many that took. Text ends between characters.
fn encode(
    bytes: &[u8],
    wanted: u64,
    more_follow: bool,
    asked: Encoding,
) -> (String, Encoding, usize) {
    let part = &bytes[..bytes.len().min(usize::try_from(wanted).unwrap_or(usize::MAX))];
    let whole = if more_follow || part.len() < bytes.len() { whole_characters(part) } else { part };
    let text = match whole {
        [] => bytes
            .utf8_chunks()
            .next()
            .map_or(Some(""), |chunk| chunk.valid().split_inclusive(|_| true).next()),
        _ => std::str::from_utf8(whole).ok(),
    };
    match text.filter(|_| asked == Encoding::Utf8) {
        Some(text) => (text.into(), Encoding::Utf8, text.len()),
        None => (BASE64_STANDARD.encode(part), Encoding::Base64, part.len()),
    }
}

/// Goes by the contents, since a host may reject a whole reply over a mislabelled image.
fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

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

    async fn call(self, call: &Call) -> Result<Written> {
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
        let (path, size) = call
            .keeper
            .write_file(
                &call.caller().await?,
                self.session_id.as_deref(),
                &self.path,
                bytes,
                self.append,
            )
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

    async fn call(self, call: &Call) -> Result<Replaced> {
        let Self { path, old_text, new_text, replace_all, session_id } = self;
        let (caller, edit) = (call.caller().await?, Edit { old_text, new_text, replace_all });
        let (path, edited) =
            call.keeper.edit_file(&caller, session_id.as_deref(), &path, edit).await?;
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

    async fn call(self, call: &Call) -> Result<Deleted> {
        let path = call
            .keeper
            .delete_file(&call.caller().await?, self.session_id.as_deref(), &self.path)
            .await?;
        Ok(Deleted { path: path.to_string(), deleted: "file" })
    }
}
