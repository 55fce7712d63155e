//! Serves the drivers of protocol 1, which stored sessions keep. Nothing here may change.
//!
//! Such a driver has a function for each service, with arguments of its own.

use serde_json::{Value, json};

use super::services::{self, Body, text};
use super::{Function, HostCall, Returned};
use crate::bundle::Description;
use crate::language::javascript::quickjs::JsResult;
use crate::services::Answer;

const MODULES: &str = "assert buffer crypto events fs fs/promises module os path perf_hooks \
    process querystring readline stream string_decoder timers url util zlib";

pub(in crate::language::javascript) fn describe() -> Description {
    let modules: Vec<_> = MODULES.split(' ').collect();
    Description::new("QuickJS-NG 0.18.0, with Node 20's APIs", "node_modules", &modules)
}

pub(in crate::language::javascript) const FUNCTIONS: &[Function] = &[
    ("encodingName", |call| without_header(call, "encoding_name").map(value)),
    ("textWidth", |call| without_header(call, "text_width").map(value)),
    ("digest", |call| {
        let header = json!({ "algorithm": call.text(0)? });
        ask(call, "digest", &header, Body::Argument(1)).map(bytes)
    }),
    ("crc32", |call| {
        let header = json!({ "initial": call.integer::<u32>(1)? });
        ask(call, "crc32", &header, Body::Argument(0)).map(value)
    }),
    ("randomBytes", |call| {
        let header = json!({ "length": call.integer::<usize>(0)? });
        ask(call, "random_bytes", &header, Body::Empty).map(bytes)
    }),
    ("compress", |call| {
        let header = json!({ "format": call.text(0)?, "level": call.integer::<u32>(2)? });
        ask(call, "compress", &header, Body::Argument(1)).map(bytes)
    }),
    ("decompress", |call| {
        let header = json!({ "format": call.text(0)?, "limit": call.integer::<usize>(2)? });
        ask(call, "decompress", &header, Body::Argument(1)).map(bytes)
    }),
    ("parseUrl", |call| {
        let base = call.is_given(1)?.then(|| call.text(1)).transpose()?;
        ask(call, "parse_url", &json!({ "base": base }), Body::Argument(0)).map(value)
    }),
    ("changeUrl", |call| {
        let header = json!({ "part": call.text(1)?, "value": call.text(2)? });
        ask(call, "change_url", &header, Body::Argument(0)).map(value)
    }),
    ("sortKey", |call| with_options(call, "sort_key").map(text)),
    ("formatList", |call| with_options(call, "format_list").map(text)),
    ("locale", |call| without_header(call, "describe_locale").map(value)),
    ("formatNumber", |call| with_options(call, "format_number").map(value)),
    ("currencyDigits", |call| without_header(call, "currency_digits").map(value)),
    ("pluralCategory", |call| with_options(call, "plural_category").map(text)),
    ("formatRelativeTime", |call| with_options(call, "format_relative_time").map(text)),
    ("datePattern", |call| with_options(call, "date_pattern").map(text)),
    ("formatDate", |call| {
        let (options, time) = (call.text(0)?, call.integer::<i64>(1)?.to_string());
        services::ask(call, "format_date", &options, Body::Text(&time)).map(value)
    }),
    ("timeZoneName", |call| without_header(call, "time_zone_name").map(value)),
    ("prepareCell", |call| {
        let header = json!({ "dialect": if call.flag(1)? { "typescript" } else { "javascript" } });
        ask(call, "prepare_cell", &header, Body::Argument(0)).map(value)
    }),
    ("stripTypes", |call| without_header(call, "strip_types").map(value)),
];

fn ask(
    call: &mut HostCall<'_, '_, '_>,
    service: &str,
    header: &Value,
    body: Body<'_>,
) -> JsResult<Answer> {
    services::ask(call, service, &header.to_string(), body)
}

/// The function's one argument is the body.
fn without_header(call: &mut HostCall<'_, '_, '_>, service: &str) -> JsResult<Answer> {
    services::ask(call, service, "{}", Body::Argument(0))
}

/// The function's arguments are the header, as JSON, and the body.
fn with_options(call: &mut HostCall<'_, '_, '_>, service: &str) -> JsResult<Answer> {
    let options = call.text(0)?;
    services::ask(call, service, &options, Body::Argument(1))
}

fn bytes(answer: Answer) -> Returned {
    Returned::Bytes(answer.body)
}

/// The header as a number, a string or `undefined`. A list or an object stays JSON.
fn value(answer: Answer) -> Returned {
    let header = answer.header;
    if header == "null" {
        Returned::Nothing
    } else if let Ok(number) = serde_json::from_str(&header) {
        Returned::Number(number)
    } else {
        Returned::Text(serde_json::from_str(&header).unwrap_or(header))
    }
}
