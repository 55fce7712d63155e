//! Workspace files, and the figures in a history, as MCP resources.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    CacheScope, ListResourceTemplatesResult, ListResourcesResult, ReadResourceResult, Resource,
    ResourceContents, ResourceTemplate,
};
use serde_json::json;

use super::Result;
use super::refusal::{Code, Refusal};
use super::reply::ENVELOPE_BYTES;
use crate::session::{Artifact, Excerpt, Identity, Keeper, KeptFigure, Settings, quoted};
use crate::workspace::escape;

const PREFIX: &str = "cellkeep://files/";
const FIGURE_PREFIX: &str = "cellkeep://figures/";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Keeps a page of resources small enough for a host to show.
const FILES_PER_PAGE: usize = 200;
/// Bounds the work for one page when most sessions have no files.
const SESSIONS_PER_PAGE: usize = 50;

pub(super) fn uri(file: &Artifact) -> String {
    format!("{PREFIX}{}/{}", file.token, utf8_percent_encode(file.path.as_str(), ESCAPED))
}

pub(super) fn figure_uri(figure: &KeptFigure) -> String {
    format!("{FIGURE_PREFIX}{}/{}", figure.token, figure.id)
}

pub(super) fn mime(file: &Artifact) -> &'static str {
    mime_guess::from_path(file.path.as_str()).first_raw().unwrap_or("application/octet-stream")
}

pub(super) fn templates() -> ListResourceTemplatesResult {
    let template = ResourceTemplate::new(format!("{PREFIX}{{token}}/{{+path}}"), "workspace-file")
        .with_description("A file in a session's workspace. Tool replies give these URIs; the token lets its holder read that workspace.");
    ListResourceTemplatesResult::with_all_items(vec![template])
}

/// The files of the caller's sessions. A cursor is the last whole session and a slash. If the page
/// ended within another session, that one's id, a slash and its last file given follow.
pub(super) async fn list(
    keeper: &Arc<Keeper>,
    identity: &Identity,
    cursor: Option<String>,
) -> Result<ListResourcesResult> {
    let mut result = ListResourcesResult::with_all_items(Vec::new());
    (result.ttl_ms, result.cache_scope) = (Some(0), Some(CacheScope::Private));
    let Some(caller) = keeper.conversations.identify_existing(identity).await? else {
        return Ok(result);
    };
    let cursor = cursor.unwrap_or_else(|| "/".into());
    let (after_session, within) = cursor.split_once('/').ok_or_else(|| {
        Refusal::invalid(
            format!("{} is not a cursor.", quoted(&cursor)),
            "Pass the last nextCursor.",
        )
    })?;
    let (mut after_session, within) = (after_session.to_owned(), within.split_once('/'));
    let sessions = keeper.sessions.list(&caller, after_session.clone(), SESSIONS_PER_PAGE).await?;
    for session in sessions.items {
        let (id, room) = (
            session.record.id.to_string(),
            FILES_PER_PAGE.saturating_sub(result.resources.len()).max(1),
        );
        // A session may be stopped between two pages, or while it is being listed.
        let after_file = within.filter(|(begun, _)| *begun == id).map_or("", |(_, file)| file);
        let listed = keeper.files.artifacts(&caller, Some(&id), after_file.into(), room).await;
        let files = match listed.map_err(Refusal::from) {
            Err(unknown) if unknown.code == Code::Validation => continue,
            listed => listed?.1,
        };
        result.resources.extend(files.items.iter().map(|file| {
            Resource::new(uri(file), file.path.as_str())
                .with_mime_type(mime(file))
                .with_size(file.size)
        }));
        if let Some(last) = files.next {
            result.next_cursor = Some(format!("{after_session}/{id}/{last}"));
            return Ok(result);
        }
        after_session = session.record.listing_key();
    }
    result.next_cursor = sessions.next.map(|last| format!("{last}/"));
    Ok(result)
}

pub(super) async fn read(keeper: &Arc<Keeper>, uri: &str) -> Result<ReadResourceResult> {
    if let Some((token, id)) = uri.strip_prefix(FIGURE_PREFIX).and_then(|rest| rest.split_once('/'))
    {
        let png = keeper.histories.figure(token, id).await?;
        let contents = ResourceContents::blob(BASE64_STANDARD.encode(png), uri);
        return within_limit(keeper, contents.with_mime_type("image/png"), "Export the history.");
    }
    let malformed = || {
        Refusal::invalid(
            format!("{} is not a workspace file's URI.", quoted(uri)),
            format!("They have the form {PREFIX}TOKEN/PATH."),
        )
    };
    let (token, path) =
        uri.strip_prefix(PREFIX).and_then(|rest| rest.split_once('/')).ok_or_else(malformed)?;
    // A name that is not UTF-8 may be given as a listing shows it, or as its very bytes.
    let path = String::from_utf8(percent_decode_str(path).collect())
        .unwrap_or_else(|name| escape(name.as_bytes()).into_owned());
    // As base64 it must still fit in a message of the size that we accept ourselves.
    let most = keeper.settings().limits.message_bytes() as u64 / 10 * 7;
    let Excerpt { bytes, size, artifact, .. } =
        keeper.files.read_by_token(token, &path, most).await?;
    let file = artifact.ok_or_else(malformed)?;
    if size > most {
        return Err(Refusal::exhausted(
            format!(
                "The file is {} bytes, and a resource may be {most} (from the limit `message_mb`).",
                file.size
            ),
            "Read it in parts with session_read_file.",
        ));
    }
    let contents = match String::from_utf8(bytes) {
        Ok(text) => ResourceContents::text(text, uri),
        Err(binary) => ResourceContents::blob(BASE64_STANDARD.encode(binary.as_bytes()), uri),
    };
    let remedy = "Read it in parts with session_read_file.";
    within_limit(keeper, contents.with_mime_type(mime(&file)), remedy)
}

fn within_limit(
    keeper: &Keeper,
    contents: ResourceContents,
    remedy: &str,
) -> Result<ReadResourceResult> {
    let Settings { limits, single_client, .. } = keeper.settings();
    let message_bytes =
        || serde_json::to_vec(&contents).map_or(0, |json| json.len()) + ENVELOPE_BYTES;
    if *single_client && message_bytes() >= limits.reply_bytes() {
        return Err(Refusal::exhausted(
            format!(
                "The file would take over {} MiB to send (the limit `reply_mb`).",
                limits.reply_mb
            ),
            remedy,
        ));
    }
    let mut result = ReadResourceResult::new(vec![contents]);
    (result.ttl_ms, result.cache_scope) = (Some(0), Some(CacheScope::Private));
    Ok(result)
}

pub(super) fn error(refusal: &Refusal, uri: Option<&str>) -> ErrorData {
    match (refusal.code, uri) {
        (Code::Validation | Code::PermissionDenied, Some(uri)) => {
            ErrorData::resource_not_found(refusal.to_string(), Some(json!({"uri": uri})))
        }
        (Code::Validation, None) => ErrorData::invalid_params(refusal.to_string(), None),
        _ => ErrorData::internal_error(refusal.to_string(), None),
    }
}
