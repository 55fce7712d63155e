//! Gives a failure on the network the code that guests know it by, and words that name the cause.

use std::error::Error;
use std::time::Duration;
use std::{fmt, io};

use super::origins::Origin;
use super::proxies::Proxy;
use super::roots;
use crate::services::ServiceError;

/// Whom a request is sent to.
#[derive(Clone)]
pub(super) struct Peer {
    pub(super) origin: Origin,
    pub(super) proxy: Option<Proxy>,
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.proxy {
            Some(proxy) => write!(f, "{} (through the proxy {})", self.origin, proxy.url),
            None => self.origin.fmt(f),
        }
    }
}

impl Peer {
    pub(super) fn failure(&self, error: &reqwest::Error) -> ServiceError {
        let causes = || std::iter::successors(Some(error as &dyn Error), |&cause| below(cause));
        if let Some(tls) = causes().find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
            return ServiceError::refused("ERR_TLS", self.tls_failure(tls));
        }
        let code = if error.is_dns() { Some("ENOTFOUND") } else { causes().find_map(code_of) };
        let cause = causes().last().map(ToString::to_string).unwrap_or_default();
        let message = match code {
            _ if error.is_connect() => format!("cannot connect to {self}: {cause}"),
            Some("ECONNRESET") => format!("{self} hung up before its response was whole: {cause}"),
            _ => format!("the request to {self} failed: {cause}"),
        };
        ServiceError::refused(code.unwrap_or("ERR_HTTP"), message)
    }

    fn tls_failure(&self, error: &rustls::Error) -> String {
        match error {
            rustls::Error::InvalidCertificate(
                cause @ (rustls::CertificateError::UnknownIssuer
                | rustls::CertificateError::Other(_)),
            ) => format!("the certificate of {self} is not trusted ({cause}). {}", roots::remedy()),
            rustls::Error::InvalidMessage(_) => {
                format!("{self} did not answer in TLS ({error}). It may serve plain http")
            }
            _ => format!("TLS with {self} failed: {error}"),
        }
    }

    pub(super) fn timed_out(&self, code: &'static str, after: Duration) -> ServiceError {
        let seconds = after.as_secs_f64();
        ServiceError::refused(code, format!("timed out after {seconds} s of waiting for {self}"))
    }
}

/// The `source` of an `io::Error` skips the error that it wraps.
fn below<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &dyn Error),
        None => error.source(),
    }
}

fn code_of(error: &(dyn Error + 'static)) -> Option<&'static str> {
    use io::ErrorKind::{
        BrokenPipe, ConnectionAborted, ConnectionRefused, ConnectionReset, TimedOut, UnexpectedEof,
    };
    if let Some(error) = error.downcast_ref::<hyper::Error>() {
        return (error.is_incomplete_message() || error.is_canceled()).then_some("ECONNRESET");
    }
    match error.downcast_ref::<io::Error>()?.kind() {
        ConnectionRefused => Some("ECONNREFUSED"),
        ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof => Some("ECONNRESET"),
        TimedOut => Some("ETIMEDOUT"),
        _ => None,
    }
}
