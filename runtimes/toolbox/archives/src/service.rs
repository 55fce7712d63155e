//! Calls the services of `docs/lending-services.md`.
//!
//! `posix::host::call` makes an `io::Error` of a failure, which has no room for these services' codes.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[link(wasm_import_module = "cellkeep")]
unsafe extern "C" {
    /// Sends a frame to the services, and gives the length of the answer.
    fn send(frame: *const u8, length: usize) -> usize;
}

#[derive(Debug, Clone)]
pub struct ServiceError {
    pub code: String,
    pub message: String,
}

impl From<serde_json::Error> for ServiceError {
    fn from(error: serde_json::Error) -> Self {
        Self { code: String::new(), message: format!("cannot read the host's answer: {error}") }
    }
}

/// Gives the header and the body of the answer.
pub fn call<T: DeserializeOwned>(
    service: &str,
    header: &Value,
    body: &[u8],
) -> Result<(T, Vec<u8>), ServiceError> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(default)]
        header: Value,
        error: Option<String>,
        #[serde(default)]
        code: String,
    }
    let frame = [format!("call {service}\n{header}\n").as_bytes(), body].concat();
    // SAFETY: the host only reads the frame.
    let mut answer = posix::host::received(unsafe { send(frame.as_ptr(), frame.len()) });
    let end = memchr::memchr(b'\n', &answer).map_or(answer.len(), |end| end + 1);
    let line = serde_json::from_slice(&answer[..end])?;
    answer.drain(..end);
    match line {
        Line { error: Some(message), code, .. } => Err(ServiceError { code, message }),
        Line { header, .. } => Ok((serde_json::from_value(header)?, answer)),
    }
}
