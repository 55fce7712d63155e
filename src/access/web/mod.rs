//! HTTP to the origins that the operator allows.

use serde::Deserialize;

use super::SettingError;
use super::cell::Serve;

pub(super) const SERVICES: &[(&str, Serve)] = &[];

/// The `[network]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Network {
    pub(crate) allow: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Web {}

impl Web {
    pub(crate) fn new(_network: &Network) -> Result<Self, SettingError> {
        Ok(Self {})
    }

    /// What is allowed, as in `https://*.example.org`.
    pub(crate) fn origins(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A client with cellkeep's TLS, which follows no redirect and repeats no request.
pub(super) fn client_builder() -> reqwest::ClientBuilder {
    // It fails only if there is a provider already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
}

/// One cell's requests and responses that are still open.
#[derive(Default)]
pub(super) struct Exchanges {}

impl Exchanges {
    pub(super) fn close_all(&self) {}
}
