//! The address of a server on HTTP, and the credentials that go to it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

/// The headers that the protocol decides.
const RESERVED: [&str; 5] = [
    "content-length",
    "transfer-encoding",
    "mcp-session-id",
    "mcp-protocol-version",
    "last-event-id",
];
/// A shorter value is no credential, and hiding it would garble ordinary words.
const SHORTEST_SECRET: usize = 6;

pub(crate) struct Endpoint {
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    /// The longest first, since one may hold another.
    secrets: Vec<String>,
}

impl Endpoint {
    /// No error quotes the URL or a header's value.
    pub(crate) fn new(url: &str, given: &BTreeMap<String, String>) -> Result<Self, String> {
        let form = "Write it as in https://example.com/mcp";
        let url = Url::parse(url).map_err(|error| format!("its url is wrong: {error}. {form}"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(format!("its url is not http or https. {form}"));
        }
        let mut headers = HeaderMap::new();
        let mut secrets = secrets_in(&url);
        for (name, text) in given {
            let shown = name.split([':', ' ']).next().unwrap_or_default();
            let name = HeaderName::try_from(name).map_err(|_| {
                format!("in headers, the name that begins {shown:?} is no header's")
            })?;
            if RESERVED.contains(&name.as_str()) {
                return Err(format!("the header {shown} is set by cellkeep. Leave it out"));
            }
            // A token that was read from a file often ends with its line.
            let text = text.trim();
            let mut value = HeaderValue::try_from(text).map_err(|_| {
                format!("the header {shown} has a line break or a control character")
            })?;
            value.set_sensitive(true);
            headers.try_insert(name, value).map_err(|_| "it has too many headers")?;
            // As in `Bearer TOKEN` and `a=TOKEN; b=TOKEN`.
            let parts =
                text.split(';').filter_map(|part| Some(part.trim().split_once([' ', '='])?.1));
            secrets.extend(parts.chain([text]).map(String::from));
        }
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(Self { url, headers, secrets })
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        self.url.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        })
    }

    pub(super) fn redacted(&self, text: &str) -> String {
        self.secrets.iter().fold(text.into(), |text, secret| text.replace(secret, "[hidden]"))
    }
}

/// A URL's credentials and query, as they are written and as the server reads them.
fn secrets_in(url: &Url) -> Vec<String> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (user, password) = (url.username(), url.password().unwrap_or_default());
    let query = url.query().unwrap_or_default();
    let values = query.split('&').filter_map(|pair| pair.splitn(2, '=').last());
    let written = values.chain([user, password, query]);
    let mut secrets: Vec<_> = written.flat_map(|text| [text.into(), decoded(text)]).collect();
    secrets.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
    secrets.push(BASE64_STANDARD.encode(format!("{}:{}", decoded(user), decoded(password))));
    secrets
}
