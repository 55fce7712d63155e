//! Lets pages of the allowed origins call the server from a browser.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::http::Service;

/// Answers a preflight, which carries no token, and lets the page read every other response.
pub(super) async fn allow_origins(
    State(mcp): State<Service>,
    request: Request,
    next: Next,
) -> Response {
    let Some(origin) = request.headers().get(header::ORIGIN).cloned() else {
        return next.run(request).await;
    };
    let is_preflight = request.method() == Method::OPTIONS;
    let is_allowed = is_allowed(&mcp, probe_like(&request)).await;
    let mut response = match (is_preflight, is_allowed) {
        (true, true) => preflight(&request),
        (true, false) => (StatusCode::FORBIDDEN, "This origin is not allowed.\n").into_response(),
        (false, _) => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.append(header::VARY, HeaderValue::from_static("Origin"));
    if is_allowed {
        let exposed = HeaderValue::from_static("Mcp-Session-Id, WWW-Authenticate");
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    }
    response
}

/// A request that does nothing, with the same `Host` and `Origin`.
fn probe_like(request: &Request) -> Request {
    let mut probe = Request::new(Body::empty());
    *probe.method_mut() = Method::OPTIONS;
    for name in [header::HOST, header::ORIGIN] {
        let value = request.headers().get(&name).cloned();
        probe.headers_mut().extend(value.map(|value| (name, value)));
    }
    probe
}

/// rmcp is asked, so that one set of rules judges both the preflight and the call. It checks the
/// two headers first, and only then refuses the probe's method.
async fn is_allowed(mcp: &Service, probe: Request) -> bool {
    mcp.handle(probe).await.status() == StatusCode::METHOD_NOT_ALLOWED
}

fn preflight(request: &Request) -> Response {
    // The protocol's headers grow with each revision, and some are named after arguments.
    let asked = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let headers = asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked)]);
    let always = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    (StatusCode::NO_CONTENT, always, headers, ()).into_response()
}
