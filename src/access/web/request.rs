//! Turns what a guest asks for into a request that may be sent.

use base64::Engine;
use percent_encoding::percent_decode_str;
use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::Web;
use super::failures::Peer;
use super::origins::Origin;
use super::secrets::Watch;
use crate::services::{Result, ServiceError};

/// These say where a request goes and where it ends, so only the host writes them.
pub(super) const HOST_HEADERS: &[&str] = &[
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
    "proxy-authorization",
];
/// One opens a tunnel, and the others ask for the request back, secrets and all.
const REFUSED_METHODS: &[&str] = &["CONNECT", "TRACE", "TRACK"];
/// Both are more than any server takes.
const MOST_HEADERS: usize = 1000;
const LARGEST_HEADERS: usize = 256 << 10;

pub(super) struct Request {
    /// It has no body yet.
    pub(super) head: reqwest::Request,
    pub(super) peer: Peer,
    /// Of the body, if it is known.
    pub(super) length: Option<u64>,
    pub(super) watch: Watch,
}

impl Request {
    pub(super) fn new(
        web: &Web,
        method: &str,
        url: &str,
        given: &[(String, String)],
        length: Option<u64>,
    ) -> Result<Self> {
        web.allowed.require_any()?;
        let (url, origin, login) = parse_url(url)?;
        web.allowed.require(&origin)?;
        let method = parse_method(method)?;

        let mut headers = HeaderMap::new();
        add(&mut headers, header::HOST, &origin.authority())?;
        let has_length = add_given(&mut headers, given, &origin, length)?;
        if let Some(login) = login.filter(|_| !headers.contains_key(header::AUTHORIZATION)) {
            add(&mut headers, header::AUTHORIZATION, &login)?;
        }
        let expects_body = [Method::POST, Method::PUT, Method::PATCH].contains(&method);
        match length {
            Some(0) if !expects_body && !has_length => {}
            Some(length) => add(&mut headers, header::CONTENT_LENGTH, &length.to_string())?,
            None => add(&mut headers, header::TRANSFER_ENCODING, "chunked")?,
        }

        let mut watch = Watch::default();
        for secret in web.secrets.of(&origin) {
            watch.add(&secret.value);
            // The watch cannot see into a compressed body.
            headers.remove(header::TE);
            let identity = HeaderValue::from_static("identity");
            headers.try_insert(header::ACCEPT_ENCODING, identity).map_err(invalid)?;
            headers.try_insert(&secret.header, secret.value.clone()).map_err(invalid)?;
        }
        let proxy = web.proxies.for_origin(&origin)?;
        // Without a tunnel, the proxy's credentials travel in the request itself.
        let credentials = proxy.as_ref().and_then(|proxy| proxy.credentials.as_ref());
        if let Some(credentials) = credentials.filter(|_| !origin.is_https) {
            watch.add(credentials);
        }

        let mut head = reqwest::Request::new(method, url);
        *head.headers_mut() = headers;
        Ok(Self { head, peer: Peer { origin, proxy }, length, watch })
    }
}

/// Gives the URL to send, its origin, and the `Authorization` that its user name stands for.
fn parse_url(text: &str) -> Result<(Url, Origin, Option<String>)> {
    let wrong = |cause: &dyn std::fmt::Display| {
        ServiceError::refused("ERR_INVALID_URL", format!("cannot request \"{text:.200}\": {cause}"))
    };
    let given = Url::parse(text).map_err(|error| wrong(&error))?;
    let origin = Origin::of(&given)
        .ok_or_else(|| wrong(&"a URL needs http:// or https://, and a valid host and port"))?;
    // It is made anew, so that nothing but the checked origin can say where it goes.
    let path = &given[url::Position::BeforePath..url::Position::AfterQuery];
    let url = Url::parse(&format!("{origin}{path}")).map_err(|error| wrong(&error))?;
    hyper::Uri::try_from(url.as_str()).map_err(|error| wrong(&error))?;

    let has_login = !given.username().is_empty() || given.password().is_some();
    let login = has_login.then(|| {
        let pair = format!("{}:{}", given.username(), given.password().unwrap_or_default());
        let pair: Vec<u8> = percent_decode_str(&pair).collect();
        format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(pair))
    });
    Ok((url, origin, login))
}

fn parse_method(text: &str) -> Result<Method> {
    if REFUSED_METHODS.iter().any(|refused| refused.eq_ignore_ascii_case(text)) {
        return Err(invalid(format!("the method {text} is not available in this sandbox")));
    }
    let method = text.parse().ok().filter(|_| text.len() <= 64);
    method.ok_or_else(|| invalid(format!("{:?} is not a method", start_of(text))))
}

/// Adds the guest's headers, and tells whether it gave a `Content-Length`.
fn add_given(
    headers: &mut HeaderMap,
    given: &[(String, String)],
    origin: &Origin,
    length: Option<u64>,
) -> Result<bool> {
    let size: usize = given.iter().map(|(name, value)| name.len() + value.len() + 4).sum();
    if size > LARGEST_HEADERS || given.len() > MOST_HEADERS {
        let kib = LARGEST_HEADERS >> 10;
        return Err(invalid(format!(
            "a request may have {MOST_HEADERS} headers, of {kib} KiB in all"
        )));
    }
    let mut has_length = false;
    for (name, value) in given {
        let name = HeaderName::try_from(name)
            .map_err(|_| invalid(format!("{:?} is not the name of a header", start_of(name))))?;
        if HOST_HEADERS.contains(&name.as_str()) {
            has_length |= name == header::CONTENT_LENGTH;
            require_agreement(name.as_str(), value.trim_matches([' ', '\t']), origin, length)?;
        } else {
            add(headers, name, value)?;
        }
    }
    Ok(has_length)
}

/// Libraries write some of the host's headers as a matter of course, and those do no harm.
fn require_agreement(name: &str, value: &str, origin: &Origin, length: Option<u64>) -> Result<()> {
    let is = |word: &str| value.eq_ignore_ascii_case(word);
    let cause = match name {
        "host" if names(origin, value) => return Ok(()),
        "host" => format!("it must be the URL's, {}", origin.authority()),
        "content-length" => match length {
            Some(length) if value.parse() == Ok(length) => return Ok(()),
            Some(length) => format!("the body has {length} bytes"),
            None => "the body's length is not known".into(),
        },
        "transfer-encoding" if is("chunked") => return Ok(()),
        "transfer-encoding" => "it can only be chunked".into(),
        "connection" if is("close") || is("keep-alive") => return Ok(()),
        "connection" | "upgrade" => {
            "a connection cannot be changed, so WebSockets are not available in this sandbox".into()
        }
        _ => "only the user can set a proxy, in cellkeep's environment".into(),
    };
    Err(invalid(format!("the header {name} cannot be {:?}: {cause}", start_of(value))))
}

/// Whether a `Host` is some spelling of the origin.
fn names(origin: &Origin, host: &str) -> bool {
    let url = Url::parse(&format!("{}://{host}", origin.scheme())).ok();
    !host.contains(|letter: char| letter.is_control() || "/\\?#@".contains(letter))
        && url.as_ref().and_then(Origin::of).as_ref() == Some(origin)
}

/// Each character of `value` stands for one byte.
fn add(headers: &mut HeaderMap, name: HeaderName, value: &str) -> Result<()> {
    let bytes: Option<Vec<u8>> = value.chars().map(|letter| u8::try_from(letter).ok()).collect();
    let value = bytes.and_then(|bytes| HeaderValue::from_bytes(&bytes).ok()).ok_or_else(|| {
        invalid(format!(
            "the header {name} has a line break, a control character or a character beyond Latin-1"
        ))
    })?;
    headers.try_append(name, value).map(drop).map_err(invalid)
}

fn start_of(text: &str) -> String {
    text.chars().take(64).collect()
}

pub(super) fn invalid(cause: impl std::fmt::Display) -> ServiceError {
    ServiceError::refused("ERR_INVALID_REQUEST", cause)
}
