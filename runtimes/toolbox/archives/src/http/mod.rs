//! One HTTP request and its response, which the host carries.

mod body;
mod cookies;
mod encoding;
mod url;

use std::io::{self, Cursor, Read};
use std::time::{Duration, Instant};

use posix::host::{ServiceError, call_service};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

pub use body::Body;
pub use cookies::Jar;
pub use encoding::decompress;
pub use url::{Url, decode, encode};

use crate::console::reason;

/// A longer body is sent in pieces of this size.
const PIECE_BYTES: u64 = 1 << 20;
/// The code for a request's body that cannot be read. The host never gives it.
pub const UNREADABLE_BODY: &str = "ERR_UNREADABLE_BODY";

pub type Header = (String, String);

pub struct Request<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    pub headers: Vec<Header>,
    pub body: Option<&'a Body>,
}

#[derive(Clone, Copy, Default)]
pub struct Timeouts {
    pub connect: Option<Duration>,
    /// For each wait.
    pub idle: Option<Duration>,
    pub deadline: Option<Instant>,
}

impl Timeouts {
    /// The seconds that the next call may take.
    fn left(self) -> Result<Option<f64>, ServiceError> {
        let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        if left.is_some_and(|left| left.is_zero()) {
            return Err(ServiceError { code: "ETIMEDOUT".into(), message: "timed out".into() });
        }
        Ok(left.into_iter().chain(self.idle).min().map(|time| time.as_secs_f64()))
    }
}

/// The host's name for an unfinished exchange, which it is told to drop when this is dropped.
#[derive(Deserialize)]
struct Id(String);

impl Drop for Id {
    fn drop(&mut self) {
        let _ = call_service::<IgnoredAny>("http_close", &json!({ "id": self.0 }), &[]);
    }
}

impl Request<'_> {
    /// Adds the body's bytes to `sent` as they go.
    pub fn send(&self, timeouts: Timeouts, sent: &mut u64) -> Result<Response, ServiceError> {
        let headers = self.headers.iter().map(|(name, value)| [name, value].map(|it| widen(it)));
        let mut header = json!({
            "method": self.method,
            "url": self.url.to_send(),
            "headers": headers.collect::<Vec<_>>(),
            "connect_timeout": timeouts.connect.map(|time| time.as_secs_f64()),
            "timeout": timeouts.left()?,
        });
        let none = Body::default();
        let body = self.body.unwrap_or(&none);
        let mut reader = body.reader().map_err(unreadable)?;
        let mut next_piece = || {
            let mut piece = Vec::new();
            reader.by_ref().take(PIECE_BYTES).read_to_end(&mut piece).map(|_| piece)
        };
        if body.length().is_some_and(|length| length <= PIECE_BYTES) {
            let whole = next_piece().map_err(unreadable)?;
            let response = Response::ask("http_request", &header, &whole, timeouts)?;
            *sent += whole.len() as u64;
            return Ok(response);
        }
        #[derive(Deserialize)]
        struct Opened {
            id: Id,
        }
        header["length"] = json!(body.length());
        let (Opened { id }, _) = call_service("http_open", &header, &[])?;
        loop {
            let piece = next_piece().map_err(unreadable)?;
            let header = json!({ "id": id.0, "timeout": timeouts.left()? });
            if piece.is_empty() {
                return Response::ask("http_finish", &header, &[], timeouts);
            }
            call_service::<IgnoredAny>("http_write", &header, &piece)?;
            *sent += piece.len() as u64;
        }
    }
}

fn unreadable(error: io::Error) -> ServiceError {
    ServiceError { code: UNREADABLE_BODY.into(), message: reason(&error) }
}

#[derive(Deserialize)]
pub struct Head {
    pub status: u16,
    reason: Option<String>,
    version: String,
    /// Each character stands for a byte.
    headers: Vec<Header>,
}

impl Head {
    pub fn headers(&self) -> impl Iterator<Item = (&str, String)> {
        let text = |value| crate::files::name_from_bytes(&narrow(value));
        self.headers.iter().map(move |(name, value)| (name.as_str(), text(value)))
    }

    /// `name` is in lower case.
    pub fn all(&self, name: &str) -> impl Iterator<Item = String> {
        self.headers().filter(move |(known, _)| *known == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.all(name).next()
    }

    pub fn length(&self) -> Option<u64> {
        self.get("content-length")?.parse().ok()
    }

    /// As `1.1` or `2`.
    pub fn version(&self) -> &str {
        match self.version.trim_start_matches("HTTP/") {
            "2.0" => "2",
            other => other,
        }
    }

    /// The status line, the headers and the empty line after them.
    pub fn to_bytes(&self) -> Vec<u8> {
        let is_text = self.version().starts_with('1');
        let reason = self.reason.as_deref().filter(|_| is_text).unwrap_or_default();
        let mut text = format!("HTTP/{} {} {reason}\r\n", self.version(), self.status);
        for (name, value) in &self.headers {
            let name = if is_text { usual_case(name) } else { name.clone() };
            text += &format!("{name}: {value}\r\n");
        }
        narrow(&(text + "\r\n"))
    }
}

/// The host gives names in lower case, and scripts look for them as most servers write them.
fn usual_case(name: &str) -> String {
    let word = |word: &str| match word {
        "etag" => "ETag".into(),
        "ratelimit" => "RateLimit".into(),
        "md5" | "www" | "xss" => word.to_ascii_uppercase(),
        _ => word.split_at_checked(1).map_or(word.into(), |(a, b)| a.to_ascii_uppercase() + b),
    };
    name.split('-').map(word).collect::<Vec<String>>().join("-")
}

fn widen(text: &str) -> String {
    text.bytes().map(char::from).collect()
}

fn narrow(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect()
}

pub struct Response {
    pub head: Head,
    pub body: Incoming,
}

impl Response {
    fn ask(
        service: &str,
        header: &Value,
        body: &[u8],
        timeouts: Timeouts,
    ) -> Result<Self, ServiceError> {
        #[derive(Deserialize)]
        struct Answer {
            #[serde(flatten)]
            head: Head,
            id: Option<Id>,
        }
        let (Answer { head, id }, piece) = call_service(service, header, body)?;
        let (received, piece) = (piece.len() as u64, Cursor::new(piece));
        let body = Incoming { id, piece, timeouts, received, failure: None };
        Ok(Self { head, body })
    }
}

/// A response's body.
pub struct Incoming {
    id: Option<Id>,
    piece: Cursor<Vec<u8>>,
    timeouts: Timeouts,
    pub received: u64,
    /// Why reading failed. It is kept here since a decoder may put an error of its own in its place.
    pub failure: Option<ServiceError>,
}

impl Incoming {
    fn fetch(&mut self) -> Result<(), ServiceError> {
        #[derive(Deserialize)]
        struct Progress {
            done: bool,
        }
        let Some(id) = self.id.take() else { return Ok(()) };
        let header = json!({ "id": id.0, "timeout": self.timeouts.left()? });
        let (Progress { done }, piece) = call_service("http_read", &header, &[])?;
        self.received += piece.len() as u64;
        self.piece = Cursor::new(piece);
        self.id = (!done).then_some(id);
        Ok(())
    }
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.id.is_some() && self.piece.position() == self.piece.get_ref().len() as u64 {
            self.failure = self.fetch().err();
        }
        match &self.failure {
            Some(failure) => Err(io::Error::other(failure.message.clone())),
            None => self.piece.read(buffer),
        }
    }
}

/// The moment that a date in a header names, in seconds since 1970 began.
pub fn parse_date(text: &str) -> Option<i64> {
    // Cookies often have dashes, and the day of the week is often wrong.
    let date = text.split_once(',').map_or(text, |(_, date)| date).trim();
    let parse = |date: &str| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok();
    let date = date.replace("UTC", "GMT");
    let as_in_c = || {
        let time =
            jiff::civil::DateTime::strptime("%b %e %T %Y", date.get("Mon ".len()..)?).ok()?;
        jiff::tz::Offset::UTC.to_timestamp(time).ok()
    };
    Some(parse(&date).or_else(|| parse(&date.replacen('-', " ", 2))).or_else(as_in_c)?.as_second())
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
