//! URLs. The host parses them, so they mean the same here as where they are checked.

use posix::host::call_service;
use serde::Deserialize;
use serde_json::json;

#[derive(Clone, Deserialize)]
pub struct Url {
    pub href: String,
    pub origin: String,
    protocol: String,
    username: String,
    password: String,
    /// With the port, unless that is the usual one.
    pub host: String,
    pub hostname: String,
    port: String,
    pub pathname: String,
    pub search: String,
}

impl Url {
    pub fn parse(text: &str, base: Option<&Self>) -> Option<Self> {
        let header = json!({ "base": base.map(|base| &base.href) });
        call_service("parse_url", &header, text.as_bytes()).ok()?.0
    }

    /// As [`Self::parse`], for what a user typed, whose scheme is `http` unless it has another.
    pub fn typed(text: &str) -> Option<Self> {
        let is_scheme = |start: &str| {
            start.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        };
        // The parser would take a backslash for a slash.
        let (path, query) = text.split_at(text.find('?').unwrap_or(text.len()));
        let text = &(path.replace('\\', "%5C") + query);
        match text.split_once(":/") {
            Some((start, _)) if is_scheme(start) => Self::parse(text, None),
            // The parser would take the path's first part for the host.
            _ if text.starts_with('/') => None,
            _ => Self::parse(&format!("http://{text}"), None),
        }
    }

    pub fn scheme(&self) -> &str {
        self.protocol.trim_end_matches(':')
    }

    pub fn is_secure(&self) -> bool {
        self.scheme() == "https"
    }

    pub fn port(&self) -> u16 {
        self.port.parse().unwrap_or(if self.is_secure() { 443 } else { 80 })
    }

    /// As `user:password`.
    pub fn credentials(&self) -> Option<Vec<u8>> {
        let both = format!("{}:{}", self.username, self.password);
        (both != ":").then(|| decode(&both))
    }

    /// Without credentials or a fragment.
    pub fn to_send(&self) -> String {
        format!("{}//{}{}{}", self.protocol, self.host, self.pathname, self.search)
    }

    /// The path's last part, still encoded.
    pub fn file_name(&self) -> &str {
        self.pathname.rsplit('/').next().unwrap_or_default()
    }
}

pub fn encode(bytes: &[u8]) -> String {
    let one = |byte: &u8| match byte {
        b'-' | b'.' | b'_' | b'~' => char::from(*byte).into(),
        _ if byte.is_ascii_alphanumeric() => char::from(*byte).into(),
        _ => format!("%{byte:02X}"),
    };
    bytes.iter().map(one).collect()
}

pub fn decode(text: &str) -> Vec<u8> {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let digits = part.get(..2).filter(|digits| !digits.starts_with('+'));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part.bytes().skip(2))),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    bytes
}
