//! The proxies that the environment or the system names.

use std::sync::OnceLock;

use hyper::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::HeaderValue;

use super::origins::Origin;
use crate::services::{Result, ServiceError};

/// The settings are read on first use.
#[derive(Default)]
pub(super) struct Proxies(OnceLock<Matcher>);

#[derive(Clone)]
pub(super) struct Proxy {
    /// Without a user name or a password, so an error may show it.
    pub(super) url: String,
    pub(super) credentials: Option<HeaderValue>,
}

impl Proxies {
    pub(super) fn for_origin(&self, origin: &Origin) -> Result<Option<Proxy>> {
        let uri: Uri = origin.to_string().parse().map_err(ServiceError::invalid)?;
        let Some(found) = self.0.get_or_init(Matcher::from_system).intercept(&uri) else {
            return match unreadable_setting(origin, &uri) {
                Some(name) => Err(unusable(origin, format!("{name} is not a proxy's URL"))),
                None => Ok(None),
            };
        };
        let (scheme, host) = (found.uri().scheme_str(), found.uri().host().unwrap_or_default());
        let Some(scheme @ ("http" | "https")) = scheme else {
            return Err(unusable(origin, "a SOCKS proxy is set for it".into()));
        };
        let port = found.uri().port().map(|port| format!(":{port}")).unwrap_or_default();
        let url = format!("{scheme}://{host}{port}");
        Ok(Some(Proxy { url, credentials: found.basic_auth().cloned() }))
    }
}

/// The matcher skips a variable that it cannot read, and a request would then go round the proxy.
fn unreadable_setting(origin: &Origin, uri: &Uri) -> Option<&'static str> {
    let read =
        |name: &str| std::env::var(name).or_else(|_| std::env::var(name.to_lowercase())).ok();
    let names = [if origin.is_https { "HTTPS_PROXY" } else { "HTTP_PROXY" }, "ALL_PROXY"];
    let is_unreadable = |value: String| Matcher::builder().all(value).build_strict().is_err();
    let name = names.into_iter().find(|name| read(name).is_some_and(is_unreadable))?;
    let exceptions = read("NO_PROXY").unwrap_or_default();
    Matcher::builder().all("stand-in").no(exceptions).build_lossy().intercept(uri).map(|_| name)
}

fn unusable(origin: &Origin, cause: String) -> ServiceError {
    let message = format!(
        "cannot reach {origin}: {cause}. The user can name a proxy such as http://proxy:3128 in \
         cellkeep's environment, or add {} to NO_PROXY there",
        origin.host
    );
    ServiceError::refused("ERR_HTTP", message)
}
