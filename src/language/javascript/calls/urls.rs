//! WHATWG URLs.

use serde_json::json;
use url::{Url, quirks};

use super::{Call, Function, Reply};
use crate::language::javascript::quickjs::{Fault, Outcome};

/// Room for a `data:` URL that holds a large image.
const LONGEST_URL: usize = 16 << 20;

pub(super) const FUNCTIONS: &[Function] = &[("parseUrl", parse), ("changeUrl", change)];

fn parse(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let input = call.short_text(0, LONGEST_URL)?;
    let parsed = if call.is_given(1)? {
        Url::parse(&call.short_text(1, LONGEST_URL)?).and_then(|base| base.join(&input))
    } else {
        Url::parse(&input)
    };
    parsed.map_or(Ok(Reply::Nothing), |url| parts(&url))
}

fn change(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let url = &mut Url::parse(&call.short_text(0, LONGEST_URL)?)
        .map_err(|error| Fault::error("ERR_INVALID_URL", error))?;
    let value = &call.short_text(2, LONGEST_URL)?;
    // By the standard, a setter that is given a bad value does nothing.
    match &*call.text(1)? {
        "protocol" => _ = quirks::set_protocol(url, value),
        "username" => _ = quirks::set_username(url, value),
        "password" => _ = quirks::set_password(url, value),
        "host" => _ = quirks::set_host(url, value),
        "hostname" => _ = quirks::set_hostname(url, value),
        "port" => _ = quirks::set_port(url, value),
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        _ => quirks::set_hash(url, value),
    }
    parts(url)
}

fn parts(url: &Url) -> Outcome<Reply> {
    // `Url::origin` recurses once for each `blob:`, and the standard looks only behind the first.
    let inner = if url.scheme() == "blob" { Url::parse(url.path()).ok() } else { None };
    let origin = match &inner {
        Some(inner) if matches!(inner.scheme(), "http" | "https") => quirks::origin(inner),
        _ if url.scheme() == "blob" => "null".into(),
        _ => quirks::origin(url),
    };
    Reply::json(&json!({
        "href": quirks::href(url),
        "origin": origin,
        "protocol": quirks::protocol(url),
        "username": quirks::username(url),
        "password": quirks::password(url),
        "host": quirks::host(url),
        "hostname": quirks::hostname(url),
        "port": quirks::port(url),
        "pathname": quirks::pathname(url),
        "search": quirks::search(url),
        "hash": quirks::hash(url),
    }))
}
