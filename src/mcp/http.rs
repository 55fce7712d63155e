//! MCP over Streamable HTTP. No state is tied to a connection, so any server over the same state
//! folder can take a conversation's next call.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use super::Server;
use super::clients::{self, Clients};
use super::connections::{self, Connections};
use super::cors;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
/// Time for the replies to cancelled calls to be written.
const LAST_REPLIES: Duration = Duration::from_secs(2);
/// The largest body that is read before its request is checked.
const SMALL_BODY: usize = 64 << 10;

pub(super) type Service = StreamableHttpService<Server, NeverSessionManager>;

/// Deliberately not `Debug`, so that the token cannot reach a log.
pub(crate) struct HttpSettings {
    pub(crate) address: String,
    pub(crate) token: String,
    /// Beyond the loopback names, and for hosts the address that is listened on.
    pub(crate) allowed_hosts: Vec<String>,
    pub(crate) allowed_origins: Vec<String>,
    /// How long calls in progress may go on after a signal.
    pub(crate) drain: Duration,
    /// How long a connection may stay open with no call in progress.
    pub(crate) idle: Duration,
}

/// Serves until `stop` is cancelled, then drains and closes the keeper.
pub(crate) async fn serve_http(
    server: Server,
    settings: HttpSettings,
    stop: CancellationToken,
) -> io::Result<()> {
    let keeper = server.keeper.clone();
    let listener = connections::listen(&settings.address).await.map_err(|error| {
        io::Error::other(format!("cannot listen on {}: {error}", settings.address))
    })?;
    let address = listener.local_addr()?;
    let hosts = LOOPBACK
        .map(String::from)
        .into_iter()
        .chain([address.to_string()])
        .chain(settings.allowed_hosts);
    let origins =
        LOOPBACK.map(|host| format!("http://{host}:*")).into_iter().chain(settings.allowed_origins);
    let largest_message = keeper.settings().limits.message_bytes();
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_hosts(hosts)
        .with_allowed_origins(origins)
        .with_max_request_body_bytes(largest_message);
    let mcp = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let routes = Router::new()
        .route_service("/mcp", mcp.clone())
        .route_layer(middleware::from_fn_with_state(Clients::new(largest_message), clients::follow))
        .route_layer(middleware::from_fn_with_state(
            digest(settings.token.as_bytes()),
            require_token,
        ))
        .route_layer(middleware::from_fn_with_state(mcp, cors::allow_origins))
        .route("/health", get("ok\n"))
        .layer(middleware::from_fn(read_small_body));
    tracing::info!("listening on http://{address}/mcp");

    let connections = Connections::new(routes, keeper.descriptors(), settings.idle, stop.clone());
    let mut serving = tokio::spawn(connections.serve(listener));
    stop.cancelled().await;
    let drained = tokio::time::timeout(settings.drain, &mut serving).await.is_ok();
    keeper.close().await;
    if !drained {
        let _ = tokio::time::timeout(LAST_REPLIES, serving).await;
    }
    Ok(())
}

/// A refusal that leaves a body unread closes the connection, and the client may then see a reset
/// in place of the reason.
async fn read_small_body(request: Request, next: Next) -> Response {
    if request.body().size_hint().exact().is_none_or(|size| size > SMALL_BODY as u64) {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    match to_bytes(body, SMALL_BODY).await {
        Ok(bytes) => next.run(Request::from_parts(head, Body::from(bytes))).await,
        Err(_) => (StatusCode::BAD_REQUEST, "The request's body was cut short.\n").into_response(),
    }
}

/// Tokens are compared by their hashes, so that not even a length shows in the time taken.
fn digest(token: &[u8]) -> [u8; 32] {
    Sha256::digest(token).into()
}

async fn require_token(State(expected): State<[u8; 32]>, request: Request, next: Next) -> Response {
    let credentials = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, token))
            if scheme.eq_ignore_ascii_case("bearer")
                && digest(token.trim().as_bytes()).ct_eq(&expected).into() =>
        {
            next.run(request).await
        }
        _ => (
            StatusCode::UNAUTHORIZED,
            [(header::WWW_AUTHENTICATE, "Bearer")],
            "This server needs the header `Authorization: Bearer TOKEN`.\n",
        )
            .into_response(),
    }
}
