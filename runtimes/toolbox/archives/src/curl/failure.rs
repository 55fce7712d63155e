//! Why a transfer failed, with curl's status and words.

use std::time::Instant;

use posix::host::ServiceError;

use crate::Status;
use crate::http::{UNREADABLE_BODY, Url};

/// curl's exit statuses.
pub mod status {
    use crate::Status;

    pub const UNSUPPORTED_PROTOCOL: Status = 1;
    pub const USAGE: Status = 2;
    pub const BAD_URL: Status = 3;
    pub const UNKNOWN_HOST: Status = 6;
    pub const NO_CONNECTION: Status = 7;
    pub const WEIRD_REPLY: Status = 8;
    pub const PARTIAL_FILE: Status = 18;
    pub const HTTP_ERROR: Status = 22;
    pub const WRITE_ERROR: Status = 23;
    pub const READ_ERROR: Status = 26;
    pub const TIMED_OUT: Status = 28;
    pub const RANGE_ERROR: Status = 33;
    pub const TLS_ERROR: Status = 35;
    pub const BAD_ARGUMENT: Status = 43;
    pub const TOO_MANY_REDIRECTS: Status = 47;
    pub const EMPTY_REPLY: Status = 52;
    pub const RECEIVE_ERROR: Status = 56;
    pub const UNTRUSTED_PEER: Status = 60;
    pub const BAD_ENCODING: Status = 61;
    pub const FILE_TOO_LARGE: Status = 63;
}

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    pub message: String,
    /// The cause lies in the sandbox, and the status alone would not tell it. So it is shown even
    /// with `-s`, and trying again cannot help.
    pub is_refusal: bool,
}

impl Failure {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), is_refusal: false }
    }

    pub fn refusal(status: Status, message: impl Into<String>) -> Self {
        Self { is_refusal: true, ..Self::new(status, message) }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(status::USAGE, message)
    }

    pub fn bad_url() -> Self {
        Self::new(status::BAD_URL, "URL using bad/illegal format or missing URL")
    }

    /// No response came. `changes_trust` is whether the user gave an option such as `-k`.
    pub fn of_request(error: ServiceError, url: &Url, began: Instant, changes_trust: bool) -> Self {
        let ServiceError { code, message } = error;
        let (host, port, time) = (&url.hostname, url.port(), began.elapsed().as_millis());
        let failed = format!("Failed to connect to {host} port {port} after {time} ms");
        match code.as_str() {
            "ENOTFOUND" => {
                Self::new(status::UNKNOWN_HOST, format!("Could not resolve host: {host}"))
            }
            "ECONNREFUSED" => {
                Self::new(status::NO_CONNECTION, failed + ": Couldn't connect to server")
            }
            "ERR_CONNECT_TIMEOUT" => Self::new(status::TIMED_OUT, failed + ": Timeout was reached"),
            "ETIMEDOUT" => Self::timed_out(began, "0"),
            "ECONNRESET" => Self::new(status::EMPTY_REPLY, "Empty reply from server"),
            "ERR_HTTP" => Self::new(status::WEIRD_REPLY, message),
            "ERR_TLS" => Self::of_tls(message, changes_trust),
            "ERR_NO_NETWORK" | "ERR_ORIGIN_REFUSED" => {
                Self::refusal(status::NO_CONNECTION, message)
            }
            "ERR_INVALID_URL" => Self::refusal(status::BAD_URL, message),
            "ERR_INVALID_REQUEST" => Self::refusal(status::BAD_ARGUMENT, message),
            UNREADABLE_BODY => Self::refusal(status::READ_ERROR, message),
            _ => Self::refusal(status::RECEIVE_ERROR, message),
        }
    }

    /// The body ended after `received` of its `length` bytes.
    pub fn of_body(
        error: ServiceError,
        received: u64,
        length: Option<u64>,
        began: Instant,
    ) -> Self {
        let closed = |rest| Self::new(status::PARTIAL_FILE, format!("transfer closed with {rest}"));
        match (error.code.as_str(), length) {
            ("ETIMEDOUT", Some(all)) => Self::timed_out(began, &format!("{received} out of {all}")),
            ("ETIMEDOUT", None) => Self::timed_out(began, &received.to_string()),
            ("ECONNRESET", Some(all)) => {
                closed(format!("{} bytes remaining to read", all.saturating_sub(received)))
            }
            ("ECONNRESET", None) => closed("outstanding read data remaining".into()),
            ("ERR_HTTP" | "ERR_TLS", _) => Self::new(status::RECEIVE_ERROR, error.message),
            _ => Self::refusal(status::RECEIVE_ERROR, error.message),
        }
    }

    fn timed_out(began: Instant, count: &str) -> Self {
        let time = began.elapsed().as_millis();
        let words =
            format!("Operation timed out after {time} milliseconds with {count} bytes received");
        Self::new(status::TIMED_OUT, words)
    }

    fn of_tls(message: String, changes_trust: bool) -> Self {
        if !message.to_ascii_lowercase().contains("certificate") {
            return Self::new(status::TLS_ERROR, message);
        }
        if !changes_trust {
            return Self::new(status::UNTRUSTED_PEER, message);
        }
        let note = "The host checks certificates, and no option such as -k or --cacert changes \
                    that. Only the operator can add one to trust.";
        Self::refusal(status::UNTRUSTED_PEER, format!("{message}\n{note}"))
    }
}
