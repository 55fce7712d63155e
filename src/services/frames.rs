//! The [`door`] for a driver that can only send the host bytes and get bytes back.
//!
//! | First line | Then | The answer's header |
//! |---|---|---|
//! | `call SERVICE` | The header, a newline and the body | The service's, and then its body |
//! | `submit ID SERVICE` | The same | `null` |
//! | `wait SECONDS ID ID ...` | | The ids that are ready. The time may be `inf` |
//! | `collect ID` | | The service's, and then its body |
//! | `cancel ID` | | `null` |
//!
//! An answer is a line of JSON and then the body. The line has `header`, or else `error` and `code`.

use std::time::Duration;

use serde_json::json;

use super::call::{LARGEST_HEADER, header_too_large};
use super::door::{self, ServiceRequest, Span};
use super::{Answer, Result};
use crate::sandbox::Guest;

const LONGEST_FIRST_LINE: usize = 4096;

/// Does what the frame at `frame` asks. It gives nothing for a frame that is none of the above.
pub(crate) fn serve(
    guest: &mut Guest<'_>,
    frame: Span,
) -> wasmtime::Result<Option<Result<Answer>>> {
    let Some((line, rest)) = first_line(guest, frame)? else { return Ok(None) };
    let nothing = || Answer::body([]);
    let answer = match line.split(' ').collect::<Vec<_>>()[..] {
        ["call", service] => call(guest, service, rest),
        ["submit", id, service] if let Ok(id) = id.parse() => {
            with_request(guest, service, rest, |guest, request| {
                Ok(door::submit(guest, id, request)?.map(|()| nothing()))
            })
        }
        ["wait", seconds, ref ids @ ..] => {
            let ids: std::result::Result<Vec<_>, _> = ids.iter().map(|id| id.parse()).collect();
            let (Ok(seconds), Ok(ids)) = (seconds.parse::<f64>(), ids) else { return Ok(None) };
            let time = Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX);
            Ok(Answer::header(&door::wait(guest, &ids, time)?))
        }
        ["collect", id] if let Ok(id) = id.parse() => door::collect(guest, id),
        ["cancel", id] if let Ok(id) = id.parse() => {
            door::cancel(guest, id).map(|()| Ok(nothing()))
        }
        _ => return Ok(None),
    };
    answer.map(Some)
}

/// A frame's first line, and where the rest lies.
pub(crate) fn first_line(
    guest: &mut Guest<'_>,
    frame: Span,
) -> wasmtime::Result<Option<(String, Span)>> {
    let split = split_line(guest, frame, LONGEST_FIRST_LINE)?;
    Ok(split.map(|(line, rest)| (String::from_utf8_lossy(&line).into_owned(), rest)))
}

/// Calls `service` with `payload`, which is a header, a newline and a body.
pub(crate) fn call(
    guest: &mut Guest<'_>,
    service: &str,
    payload: Span,
) -> wasmtime::Result<Result<Answer>> {
    with_request(guest, service, payload, door::call)
}

/// The two parts of an answer's frame: its line and its body.
pub(crate) fn encode(answer: Result<Answer>) -> [Vec<u8>; 2] {
    match answer {
        Ok(Answer { header, body }) => [format!("{{\"header\":{header}}}\n").into(), body],
        Err(error) => {
            let line = json!({ "error": error.to_string(), "code": error.code() });
            [format!("{line}\n").into(), Vec::new()]
        }
    }
}

fn with_request(
    guest: &mut Guest<'_>,
    service: &str,
    payload: Span,
    send: impl FnOnce(&mut Guest<'_>, &ServiceRequest<'_>) -> wasmtime::Result<Result<Answer>>,
) -> wasmtime::Result<Result<Answer>> {
    match split_line(guest, payload, LARGEST_HEADER)? {
        Some((header, body)) => send(guest, &ServiceRequest { service, header: &header, body }),
        None => Ok(Err(header_too_large())),
    }
}

/// A copy of the first line, if that is shorter than `limit`, and where the rest lies.
fn split_line(
    guest: &mut Guest<'_>,
    Span { address, length }: Span,
    limit: usize,
) -> wasmtime::Result<Option<(Vec<u8>, Span)>> {
    let bytes = guest.bytes(address, length)?;
    let Some(end) = memchr::memchr(b'\n', &bytes[..bytes.len().min(limit)]) else {
        return Ok(None);
    };
    let skipped = u32::try_from(end + 1)?;
    let rest = Span { address: address.saturating_add(skipped), length: length - skipped };
    Ok(Some((bytes[..end].to_vec(), rest)))
}
