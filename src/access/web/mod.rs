//! HTTP to the origins that the operator allows.
//!
//! A [`request`] is checked against the [`origins`], and gets a client from its cell's [`routes`]
//! that can connect only to checked [`addresses`]. An [`upload`] sends it, and a [`download`] reads
//! the response.

mod addresses;
mod download;
mod exchanges;
mod failures;
mod origins;
mod proxies;
mod request;
mod roots;
mod routes;
mod secrets;
mod services;
mod upload;

use serde::Deserialize;

use super::SettingError;
pub(super) use exchanges::Exchanges;
use origins::Allowed;
use proxies::Proxies;
use secrets::{SecretEntry, Secrets};
pub(super) use services::SERVICES;

/// The `[network]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Network {
    pub(crate) allow: Vec<String>,
    secrets: Vec<SecretEntry>,
}

#[derive(Default)]
pub(crate) struct Web {
    allowed: Allowed,
    secrets: Secrets,
    proxies: Proxies,
}

impl Web {
    /// Reads the secrets from this process's environment.
    pub(crate) fn new(network: &Network) -> Result<Self, SettingError> {
        let allowed = Allowed::new(&network.allow)?;
        let secrets = Secrets::new(&network.secrets, &allowed, |name| std::env::var_os(name))?;
        Ok(Self { allowed, secrets, proxies: Proxies::default() })
    }

    /// What is allowed, as in `https://*.example.org`.
    pub(crate) fn origins(&self) -> Vec<String> {
        self.allowed.names()
    }
}

/// A client with cellkeep's TLS, which follows no redirect and repeats no request. The first call
/// reads the root certificates from the disk.
pub(super) fn client_builder() -> reqwest::ClientBuilder {
    roots::trust(builder_without_roots())
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but is quick to build")]
fn builder_without_roots() -> reqwest::ClientBuilder {
    // It fails only if there is a provider already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
}
