//! The tools, a file for each family.

mod ai_sessions;
mod code;
mod documents;
mod history;
mod languages;
mod listing;
mod package_errors;
mod packages;
mod ran;
mod reading;
mod runs;
mod sessions;
mod state;
mod writing;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::Definition;
use crate::mcp::Result;
use crate::mcp::refusal::Refusal;
use crate::session::{Limits, quoted};

/// The default and the largest page, which spare the model's context.
const PAGE_SIZE: usize = 200;
const MAX_PAGE_SIZE: usize = 1000;
/// Marks our cursors, so that other text is refused rather than taken for a position.
const CURSOR_PREFIX: &str = "after:";

pub(super) fn all(limits: &Limits) -> Vec<Definition> {
    let definitions = [
        Definition::of::<code::ExecuteCode>,
        Definition::of::<sessions::SessionStart>,
        Definition::of::<sessions::SessionList>,
        Definition::of::<sessions::SessionStop>,
        Definition::of::<listing::SessionFiles>,
        Definition::of::<listing::SessionArtifacts>,
        Definition::of::<reading::SessionReadFile>,
        Definition::of::<writing::SessionWriteFile>,
        Definition::of::<writing::SessionEditFile>,
        Definition::of::<writing::SessionDeleteFile>,
        Definition::of::<languages::ListLanguages>,
        Definition::of::<state::SessionInspect>,
        Definition::of::<history::SessionHistory>,
        Definition::of::<state::SessionFork>,
        Definition::of::<state::SessionSnapshot>,
        Definition::of::<code::ExecuteCodeStream>,
        Definition::of::<code::SessionRun>,
        Definition::of::<runs::RunSubmit>,
        Definition::of::<runs::RunInspect>,
        Definition::of::<runs::RunCancel>,
        Definition::of::<ai_sessions::StartAiSession>,
        Definition::of::<ai_sessions::AiSessionHeartbeat>,
        Definition::of::<ai_sessions::GetAiSessionStatus>,
        Definition::of::<ai_sessions::EndAiSession>,
        Definition::of::<packages::InstallPackage>,
    ];
    definitions.map(|define| define(limits)).into()
}

/// The arguments of a tool whose answer comes in pages.
#[derive(Deserialize, JsonSchema)]
struct Paging {
    page_size: Option<usize>,
    /// Last next_cursor
    cursor: Option<String>,
}

impl Paging {
    fn size(&self) -> usize {
        self.page_size.unwrap_or(PAGE_SIZE).min(MAX_PAGE_SIZE)
    }

    /// The key that the page begins after.
    fn after(&self) -> Result<String> {
        let Some(cursor) = self.cursor.as_deref() else {
            return Ok(String::new());
        };
        let text = BASE64_URL_SAFE_NO_PAD
            .decode(cursor)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let key = text.and_then(|text| text.strip_prefix(CURSOR_PREFIX).map(String::from));
        key.ok_or_else(|| {
            Refusal::invalid(
                format!("{} is not a cursor.", quoted(cursor)),
                "Pass the next_cursor of the last page, or none for the first.",
            )
        })
    }
}

fn cursor(after: Option<String>) -> Option<String> {
    after.map(|key| BASE64_URL_SAFE_NO_PAD.encode(format!("{CURSOR_PREFIX}{key}")))
}

/// A time in replies: ISO 8601, in UTC.
fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// A period in descriptions.
fn period(seconds: u64) -> String {
    if seconds >= 120 && seconds.is_multiple_of(60) {
        format!("{} min", seconds / 60)
    } else {
        format!("{seconds} s")
    }
}

/// Sentences for a reply's `notice`.
fn notice(sentences: impl IntoIterator<Item = String>) -> Option<String> {
    sentences.into_iter().reduce(|text, next| format!("{text} {next}"))
}
