//! The headers of a request.

use base64::prelude::*;

use super::options::{BodyKind, Options};
use crate::http::{Header, Url};

pub const AGENT: &str = "curl/7.88.1";

/// What differs from one request of a transfer to the next.
pub struct Hop<'a> {
    pub url: &'a Url,
    /// Whether it may have the user's credentials and cookies.
    pub is_trusted: bool,
    pub referer: Option<&'a str>,
    pub resumes_at: u64,
    pub cookies: Vec<String>,
    /// Whether it has the body of `-d` or `-F`.
    pub is_post: bool,
    pub length: Option<u64>,
}

pub fn for_hop(options: &Options, mut hop: Hop<'_>) -> Vec<Header> {
    let from_jar = hop.cookies.join("; ");
    let mut given: Vec<_> = options.headers.iter().filter_map(|line| parse(line)).collect();
    if hop.is_trusted {
        hop.cookies.extend(options.cookies.iter().cloned());
    } else {
        let is_private = |name| ["authorization", "cookie", "host"].iter().any(|it| is(name, it));
        given.retain(|(name, _)| !is_private(name));
    }
    // A `Cookie` header takes the place of `-b NAME=VALUE`, but not of the jar.
    if !from_jar.is_empty() && given.iter().any(|(name, _)| is(name, "cookie")) {
        given.insert(0, ("Cookie", Some(&from_jar)));
    }
    let is_json = options.body_kind == BodyKind::Json;
    let content_type = match &options.body_kind {
        BodyKind::Json => Some("application/json".into()),
        _ if !hop.is_post => None,
        BodyKind::Fields => Some("application/x-www-form-urlencoded".into()),
        BodyKind::Multipart { boundary } => {
            // The user cannot know the boundary, so it is added to their own type too.
            let own = given.extract_if(.., |(name, _)| is(name, "content-type")).last();
            let own = own.and_then(|(_, value)| value);
            Some(format!("{}; boundary={boundary}", own.unwrap_or("multipart/form-data")))
        }
    };
    let resumed = (hop.resumes_at > 0).then(|| format!("{}-", hop.resumes_at));
    let usual = [
        ("Authorization", authorization(options, &hop)),
        ("Range", resumed.or(options.range.clone()).map(|range| format!("bytes={range}"))),
        ("User-Agent", Some(options.agent.as_deref().unwrap_or(AGENT).into())),
        ("Accept", Some(if is_json { "application/json" } else { "*/*" }.into())),
        ("Accept-Encoding", options.compressed.then(|| "deflate, gzip, zstd".into())),
        ("Referer", hop.referer.map(Into::into)),
        ("Cookie", Some(hop.cookies.join("; "))),
        ("Content-Length", hop.length.map(|length| length.to_string())),
        ("Content-Type", content_type),
    ];
    let is_given = |name| given.iter().any(|(given, _)| is(given, name));
    let usual = usual.into_iter().filter(|(name, _)| !is_given(name));
    let usual =
        usual.filter_map(|(name, value)| Some((name.into(), value.filter(|it| !it.is_empty())?)));
    let given = given.iter().filter_map(|(name, value)| Some(((*name).into(), (*value)?.into())));
    usual.chain(given).collect()
}

fn is(name: &str, other: &str) -> bool {
    name.eq_ignore_ascii_case(other)
}

/// `Name:` has no value, and takes curl's own header away. `Name;` has an empty one.
pub fn parse(line: &str) -> Option<(&str, Option<&str>)> {
    // A value that was read from a file saved on Windows ends in a carriage return.
    let line = line.trim_ascii_end();
    match line.split_once(':') {
        Some((name, value)) => Some((name, Some(value.trim_ascii()).filter(|it| !it.is_empty()))),
        None => Some((line.strip_suffix(';')?, Some(""))),
    }
}

fn authorization(options: &Options, hop: &Hop<'_>) -> Option<String> {
    if let Some(token) = options.bearer.as_ref().filter(|_| hop.is_trusted) {
        return Some(format!("Bearer {}", token.trim_ascii_end()));
    }
    let user = options.user.clone().filter(|_| hop.is_trusted).map(String::into_bytes);
    Some(format!("Basic {}", BASE64_STANDARD.encode(user.or_else(|| hop.url.credentials())?)))
}
