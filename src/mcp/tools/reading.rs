//! The tool that reads a file, as text, as bytes or as a picture.

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::documents::{Document, LARGEST_DRAWN};
use super::notice;
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::Refusal;
use crate::mcp::reply::{bytes_in_message, room_for_text};
use crate::mcp::resources;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::sandbox::whole_characters;
use crate::session::{Excerpt, Limits, quoted};

/// The size of a read that asks for none, which spares the model's context.
const READ_KB: u64 = 64;
/// The most that one read gives, and the largest image that hosts take.
const MAX_READ_BYTES: u64 = 4 << 20;
/// A smaller read might not hold one character, and so could not move on.
const LONGEST_CHARACTER: u64 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(super) enum Encoding {
    #[default]
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "base64")]
    Base64,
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
    #[serde(default)]
    page: u32,
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Contents {
    path: String,
    /// Of the whole file.
    size: u64,
    /// Of a PDF that was drawn.
    pages: Option<u32>,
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
         come as base64. To just look at a picture, an SVG or a PDF's page (from 1) set as_image. To analyse a large file use execute_code."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Contents> {
        if self.as_image {
            return self.look(call).await;
        }
        let wanted = if self.max_bytes == 0 {
            call.host.text_kb(READ_KB) << 10
        } else {
            self.max_bytes.min(MAX_READ_BYTES)
        };
        let offset = self.offset;
        let (caller, id) = (call.caller().await?, self.session_id.as_deref());
        let taken = wanted.max(LONGEST_CHARACTER);
        let mut file = if offset == 0 {
            // A picture is sent whole.
            let count = move |start: &[u8]| image_type(start).map_or(taken, |_| MAX_READ_BYTES);
            call.keeper.files.read_by_kind(&caller, id, &self.path, count).await?
        } else {
            call.keeper.files.read(&caller, id, &self.path, offset, taken).await?
        };
        let bytes = std::mem::take(&mut file.bytes);
        let image = image_type(&bytes).filter(|_| offset == 0);
        let is_shown = image.is_some() && file.size <= MAX_READ_BYTES;
        let mut notices = Vec::new();
        let unread = file.size.saturating_sub(offset + bytes.len() as u64);
        let (mut content, mut encoding, mut used) = encode(&bytes, wanted, unread, self.encoding);
        let room = room_for_text(&call.keeper.settings().limits);
        while bytes_in_message(&content) > room {
            (content, encoding, used) = encode(&bytes, used as u64 / 4 * 3, unread, self.encoding);
        }
        if encoding != self.encoding {
            notices.push("The bytes are not UTF-8, so `content` is base64.".into());
        }
        notices.extend(
            (image.is_some() && !is_shown)
                .then(|| "The image is larger than 4 MiB, too large to show.".into()),
        );
        // One who asks for base64 wants the bytes.
        if offset == 0 && self.encoding == Encoding::Utf8 {
            notices.extend(Document::of(&self.path, &bytes).and_then(Document::advice));
        }
        let next_offset = Some(offset + used as u64).filter(|end| *end < file.size);
        if let Some(mime) = image.filter(|_| is_shown) {
            call.attach(bytes, mime);
        }
        Ok(Contents {
            content: Some(content),
            encoding: Some(encoding),
            truncated: next_offset.is_some(),
            next_offset,
            notice: notice(notices),
            ..Contents::about(&file)
        })
    }
}

impl SessionReadFile {
    /// Attaches the file as a picture, and gives none of its bytes.
    async fn look(self, call: &ToolCall) -> Result<Contents> {
        let (caller, id, path) =
            (call.caller().await?, self.session_id.as_deref(), self.path.clone());
        let count = move |start: &[u8]| match (image_type(start), Document::of(&path, start)) {
            (Some(_), _) => MAX_READ_BYTES,
            (_, Some(Document::Pdf | Document::Svg)) => LARGEST_DRAWN,
            _ => 0,
        };
        let mut file = call.keeper.files.read_by_kind(&caller, id, &self.path, count).await?;
        let image = image_type(&file.bytes);
        let document = Document::of(&self.path, &file.bytes).filter(|_| image.is_none());
        let why = match (image, document) {
            (Some(_), _) | (_, Some(Document::Svg)) if self.page > 1 => {
                let cause = format!("{} is not a PDF, so it has no pages.", quoted(&self.path));
                return Err(Refusal::invalid(cause, "Leave page out."));
            }
            (Some(mime), _) if file.size <= MAX_READ_BYTES => {
                call.attach(std::mem::take(&mut file.bytes), mime);
                return Ok(Contents::about(&file));
            }
            (_, Some(document)) => {
                let drawing = document.draw(call, &mut file, self.page.max(1)).await?;
                call.attach(drawing.png, "image/png");
                let pages = (document == Document::Pdf).then_some(drawing.pages);
                return Ok(Contents { pages, notice: drawing.flaws, ..Contents::about(&file) });
            }
            (Some(_), None) => "is larger than 4 MiB",
            (None, None) => "is not a PNG, JPEG, GIF or WebP image, an SVG or a PDF",
        };
        Err(Refusal::invalid(
            format!("{} {why}.", quoted(&self.path)),
            "Convert or shrink it with code, or read it without as_image.",
        ))
    }
}

impl Contents {
    fn about(file: &Excerpt) -> Self {
        let resource = file.artifact.as_ref().map(resources::uri);
        Self { path: file.path.to_string(), size: file.size, resource, ..Self::default() }
    }
}

/// Encodes about `wanted` of `bytes`, and gives how many that took. Text ends between characters.
/// `unread` is how many bytes of the file follow `bytes`.
fn encode(bytes: &[u8], wanted: u64, unread: u64, asked: Encoding) -> (String, Encoding, usize) {
    let part = &bytes[..bytes.len().min(usize::try_from(wanted).unwrap_or(usize::MAX))];
    let whole = if unread > 0 || part.len() < bytes.len() { whole_characters(part) } else { part };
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
