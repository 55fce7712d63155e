//! WHATWG URLs.

use serde::Deserialize;
use serde_json::json;
use url::{Url, quirks};

use super::{Answer, Call, Result, Service, ServiceError};

/// Room for a `data:` URL that holds a large image.
const LONGEST_URL: usize = 16 << 20;

pub(super) fn services() -> Vec<Service> {
    vec![Service::inline("parse_url", parse), Service::inline("change_url", change)]
}

#[derive(Deserialize)]
struct Parsing {
    base: Option<String>,
}

/// Gives the parts of the URL in the body, or `null` if it is not one.
fn parse(call: &mut Call<'_>) -> Result<Answer> {
    let input = call.text(LONGEST_URL)?;
    let parsed = match call.header::<Parsing>()?.base {
        Some(base) => Url::parse(&base).and_then(|base| base.join(&input)),
        None => Url::parse(&input),
    };
    Answer::header(&parsed.ok().map(|url| parts(&url)))
}

#[derive(Deserialize)]
struct Change {
    part: String,
    value: String,
}

fn change(call: &mut Call<'_>) -> Result<Answer> {
    let url = &mut Url::parse(&call.text(LONGEST_URL)?)
        .map_err(|error| ServiceError::refused("ERR_INVALID_URL", error))?;
    let Change { part, value } = &call.header()?;
    // By the standard, a setter that is given a bad value does nothing.
    match part.as_str() {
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
    Answer::header(&parts(url))
}

fn parts(url: &Url) -> serde_json::Value {
    // `Url::origin` recurses once for each `blob:`, and the standard looks only behind the first.
    let inner = if url.scheme() == "blob" { Url::parse(url.path()).ok() } else { None };
    let origin = match &inner {
        Some(inner) if matches!(inner.scheme(), "http" | "https") => quirks::origin(inner),
        _ if url.scheme() == "blob" => "null".into(),
        _ => quirks::origin(url),
    };
    json!({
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
    })
}
