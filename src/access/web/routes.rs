//! One cell's ways to its origins.
//!
//! Each cell has its own clients, because a server may tie a login to a connection or to a TLS
//! session, and another session must not inherit that.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::Client;
use tokio::sync::OnceCell;

use super::addresses::{Checked, check_beside_proxy, look_up};
use super::failures::Peer;
use super::origins::Origin;
use super::{Web, builder_without_roots, client_builder};
use crate::services::Result;

/// These two bound a cell's idle connections, however many origins a wildcard gives it.
const MOST_ROUTES: usize = 8;
const MOST_IDLE: usize = 16;
/// A request on a connection that the server is just closing fails, and may not be repeated. So
/// this is less than any common server's wait, of which gunicorn's 2 s is the shortest.
const IDLE_TIME: Duration = Duration::from_secs(1);
/// After this a name is looked up and checked again.
const LIFETIME: Duration = Duration::from_secs(60);

/// The most recently used is last.
#[derive(Default)]
pub(super) struct Routes(Mutex<VecDeque<Arc<Route>>>);

struct Route {
    origin: Origin,
    made: Instant,
    client: OnceCell<Client>,
}

impl Routes {
    /// A client for this peer alone, whose origin must be allowed.
    pub(super) async fn client(&self, web: &Web, peer: &Peer) -> Result<Client> {
        let route = self.route(&peer.origin);
        route.client.get_or_try_init(|| build(web, peer)).await.cloned()
    }

    fn route(&self, origin: &Origin) -> Arc<Route> {
        let mut routes = self.0.lock();
        let known = routes.iter().position(|route| route.origin == *origin);
        let known = known.and_then(|index| routes.remove(index));
        let route = known.filter(|route| route.made.elapsed() < LIFETIME).unwrap_or_else(|| {
            Arc::new(Route {
                origin: origin.clone(),
                made: Instant::now(),
                client: OnceCell::new(),
            })
        });
        if routes.len() >= MOST_ROUTES {
            routes.pop_front();
        }
        routes.push_back(route.clone());
        route
    }

    pub(super) fn clear(&self) {
        self.0.lock().clear();
    }
}

async fn build(web: &Web, peer: &Peer) -> Result<Client> {
    let Peer { origin, proxy } = peer;
    let has_tls = origin.is_https || proxy.iter().any(|proxy| proxy.url.starts_with("https:"));
    let builder =
        if has_tls { client_builder() } else { builder_without_roots().tls_certs_only([]) };
    let builder = builder
        .no_proxy()
        .pool_idle_timeout(IDLE_TIME)
        .pool_max_idle_per_host(MOST_IDLE)
        .http1_only()
        .http1_title_case_headers()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true);
    let builder = match proxy {
        None => builder.dns_resolver(Checked::find(origin, &web.allowed, look_up).await?),
        // This client connects only to the proxy, whose address is the operator's choice.
        Some(proxy) => {
            check_beside_proxy(origin, &web.allowed, look_up).await?;
            let through = reqwest::Proxy::all(&proxy.url).map_err(|error| peer.failure(&error))?;
            builder.proxy(match proxy.credentials.clone() {
                Some(credentials) => through.custom_http_auth(credentials),
                None => through,
            })
        }
    };
    builder.build().map_err(|error| peer.failure(&error))
}
