//! Work on whole byte arrays, which would take the engine a step for each byte.

use encoding_rs::{Encoding, UTF_8};
use serde_json::json;

use super::services::{self, Body};
use super::{Function, HostCall, Returned, STEP};
use crate::language::javascript::quickjs::JsResult;

pub(super) const FUNCTIONS: &[Function] = &[
    ("compareBytes", compare),
    ("encodeUtf8", |call| Ok(Returned::Bytes(call.text(0)?.into_bytes()))),
    ("decode", decode),
];

/// The engine reads valid UTF-8 where it lies, with no copy in the host. The service reads the rest.
fn decode(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (label, (address, length)) = (call.text(1)?, call.view(0)?);
    if Encoding::for_label_no_replacement(label.as_bytes()) == Some(UTF_8)
        && Encoding::utf8_valid_up_to(call.js.guest.bytes(address, length)?) == length as usize
    {
        return call.js.make("qjs_new_string", (address, length)).map(Returned::Value);
    }
    let header = json!({ "encoding": label, "fatal": call.flag(2)? }).to_string();
    services::ask(call, "decode_text", &header, Body::Argument(0)).map(services::text)
}

/// Gives -1, 0 or 1, as two `Uint8Array`s sort.
fn compare(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let ((left, left_length), (right, right_length)) = (call.view(0)?, call.view(1)?);
    let shared = left_length.min(right_length);
    let mut order = left_length.cmp(&right_length);
    for done in (0..shared as usize).step_by(STEP) {
        if done > 0 {
            call.check_stop()?;
        }
        let range = done..(shared as usize).min(done + STEP);
        let piece = call.js.guest.bytes(left, shared)?[range.clone()].to_vec();
        let pieces = piece[..].cmp(&call.js.guest.bytes(right, shared)?[range]);
        if pieces.is_ne() {
            order = pieces;
            break;
        }
    }
    Ok(Returned::Number((order as i8).into()))
}
