//! Headers that the host adds for one origin, and the watch for a response that gives one back.

use std::ffi::OsString;

use memchr::memmem;
use reqwest::header::{HeaderName, HeaderValue};
use serde::Deserialize;

use super::origins::{Allowed, Origin, Rule};
use super::request::HOST_HEADERS;
use crate::access::SettingError;
use crate::services::{Result, ServiceError};

/// A shorter last word of a value is too likely to be in a response by chance.
const SHORTEST_TOKEN: usize = 8;

/// One of `network.secrets`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SecretEntry {
    origin: String,
    header: String,
    /// The variable that holds the header's whole value.
    env: String,
}

pub(super) struct Secret {
    origin: Origin,
    pub(super) header: HeaderName,
    pub(super) value: HeaderValue,
}

#[derive(Default)]
pub(super) struct Secrets(Vec<Secret>);

impl Secrets {
    pub(super) fn new(
        entries: &[SecretEntry],
        allowed: &Allowed,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> std::result::Result<Self, SettingError> {
        let mut secrets = Self::default();
        for entry in entries {
            let wrong = |cause| SettingError(format!("network.secrets: {cause}"));
            let secret = entry.read(allowed, variable(&entry.env)).map_err(wrong)?;
            if secrets.of(&secret.origin).any(|other| other.header == secret.header) {
                return Err(wrong(format!("{} has two for {}", secret.origin, entry.header)));
            }
            secrets.0.push(secret);
        }
        Ok(secrets)
    }

    pub(super) fn of(&self, origin: &Origin) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(move |secret| secret.origin == *origin)
    }
}

impl SecretEntry {
    fn read(
        &self,
        allowed: &Allowed,
        value: Option<OsString>,
    ) -> std::result::Result<Secret, String> {
        let Self { origin, header, env } = self;
        let Rule::Exact(origin) = Rule::parse(origin).map_err(|error| error.0)? else {
            return Err(format!("{origin} is a wildcard, and a secret goes to one origin"));
        };
        if !allowed.covers(&origin) {
            return Err(format!("{origin} is not allowed. Add it to network.allow"));
        }
        let header = HeaderName::try_from(header.trim())
            .ok()
            .filter(|name| !HOST_HEADERS.contains(&name.as_str()))
            .ok_or_else(|| {
                format!("{header:?} cannot carry a secret. Name a header such as Authorization")
            })?;
        let unusable = |cause| format!("the environment variable {env}, for {origin}, {cause}");
        let value = value.ok_or_else(|| unusable("is not set"))?;
        let value = value.to_str().ok_or_else(|| unusable("is not UTF-8"))?.trim();
        if value.is_empty() {
            return Err(unusable("is empty"));
        }
        let mut value = HeaderValue::from_str(value)
            .map_err(|_| unusable("holds a line break or another control character"))?;
        value.set_sensitive(true);
        Ok(Secret { origin, header, value })
    }
}

/// Looks for secrets in one response.
#[derive(Default)]
pub(super) struct Watch {
    /// None holds a line break, since each comes from a header.
    needles: Vec<Vec<u8>>,
    /// The end of the body so far, with which a secret might begin.
    held: Vec<u8>,
}

impl Watch {
    /// Looks for a value without its scheme, such as `Bearer`, and as JSON and URLs often spell it.
    pub(super) fn add(&mut self, value: &HeaderValue) {
        let value = String::from_utf8_lossy(value.as_bytes());
        let token = value.split_once(' ').map(|(_, token)| token.trim_start());
        let token = token.filter(|token| token.len() >= SHORTEST_TOKEN).unwrap_or(&value);
        let in_url = url::form_urlencoded::byte_serialize(token.as_bytes()).collect();
        for needle in [token.into(), token.replace('/', "\\/"), in_url].map(String::into_bytes) {
            if !self.needles.contains(&needle) {
                self.needles.push(needle);
            }
        }
    }

    pub(super) fn check(&self, bytes: &[u8]) -> Result<()> {
        if self.needles.iter().any(|needle| memmem::find(bytes, needle).is_some()) {
            return Err(ServiceError::refused(
                "ERR_SECRET_IN_RESPONSE",
                "the response is withheld, because it holds a secret that was added to the request \
                 outside the sandbox. The request was sent. Use a URL that does not echo headers",
            ));
        }
        Ok(())
    }

    /// Takes the body's next piece, and adds to `released` what cannot be part of a secret.
    pub(super) fn pass(&mut self, piece: &[u8], released: &mut Vec<u8>) -> Result<()> {
        let Some(longest) = self.needles.iter().map(Vec::len).max() else {
            released.extend_from_slice(piece);
            return Ok(());
        };
        self.held.extend_from_slice(piece);
        self.check(&self.held)?;
        // Holding back only what matches would let code guess a secret a byte at a time, from the
        // sizes of the pieces. A whole line is never held, so a stream of events is not delayed.
        let last_line = memchr::memrchr(b'\n', &self.held).map_or(0, |at| at + 1);
        let safe = last_line.max((self.held.len() + 1).saturating_sub(longest));
        released.extend(self.held.drain(..safe));
        Ok(())
    }

    /// The body has ended whole.
    pub(super) fn finish(mut self, released: &mut Vec<u8>) {
        released.append(&mut self.held);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watch() -> Watch {
        let mut watch = Watch::default();
        watch.add(&HeaderValue::from_static("Bearer open/sesame"));
        watch
    }

    #[test]
    fn no_part_of_a_secret_is_released_wherever_the_pieces_end() {
        for spelling in ["open/sesame", "open\\/sesame", "open%2Fsesame"] {
            let body = format!("{}{spelling}...", "-".repeat(40));
            for size in 1..body.len() {
                let (mut watch, mut released) = (watch(), Vec::new());
                let mut pieces = body.as_bytes().chunks(size);
                assert!(pieces.try_for_each(|piece| watch.pass(piece, &mut released)).is_err());
                assert!(released.iter().all(|&byte| byte == b'-'), "{spelling} in {size}s");
            }
        }
    }

    #[test]
    fn any_other_body_passes_unchanged() {
        let body = b"open/sesam\nopen/sesamE and so on, up to open/ses";
        for size in 1..body.len() {
            let (mut watch, mut released) = (watch(), Vec::new());
            body.chunks(size).try_for_each(|piece| watch.pass(piece, &mut released)).unwrap();
            watch.finish(&mut released);
            assert_eq!(released, body);
        }
    }

    #[test]
    fn what_is_held_back_tells_nothing_of_the_secret() {
        let released = |piece: &str| {
            let mut released = Vec::new();
            watch().pass(piece.as_bytes(), &mut released).unwrap();
            released.len()
        };
        assert_eq!(released("a long guess: open"), released("a long guess: shut"));
        assert_eq!(released("data: open\n\n"), 12);
    }
}
