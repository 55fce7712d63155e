//! The requests that rmcp's Streamable HTTP transport makes.
//!
//! rmcp logs its errors whole, so it is given neither the URL nor the operator's headers.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::{
    ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION, USER_AGENT,
};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_LAST_EVENT_ID, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};
use url::Url;

use super::wire::{Wire, request_id};
use super::{Endpoint, Failure, events};
use crate::access::web::client_builder;

/// Node and uvicorn close an idle connection after five seconds. A call that met that moment
/// would be lost, since it is not sent again.
const IDLE_TIME: Duration = Duration::from_secs(4);
const CONNECT_TIME: Duration = Duration::from_secs(15);
/// For all sessions together. Each cell has its own limit.
const MOST_AT_ONCE: usize = 1024;

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<Failure>>;

#[derive(Clone)]
pub(super) struct Client(Arc<Shared>);

struct Shared {
    http: reqwest::Client,
    url: Url,
    /// Where the handshake was answered, after any redirect.
    settled_url: OnceLock<Url>,
    headers: HeaderMap,
    wire: Arc<Wire>,
}

pub(super) fn transport(
    endpoint: &Endpoint,
    wire: Arc<Wire>,
) -> Result<StreamableHttpClientTransport<Client>, String> {
    let builder = client_builder().pool_idle_timeout(IDLE_TIME).connect_timeout(CONNECT_TIME);
    // A proxy would take the address for its own.
    let builder = if endpoint.is_on_this_machine() { builder.no_proxy() } else { builder };
    let http =
        builder.build().map_err(|error| format!("HTTP cannot be set up: {}", cause(error)))?;
    let mut headers = endpoint.headers.clone();
    let us = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
    headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(us));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    headers.remove(CONTENT_TYPE);
    let shared =
        Shared { http, url: endpoint.url.clone(), settled_url: OnceLock::new(), headers, wire };
    // With a new session rmcp would send the call again.
    let config = StreamableHttpClientTransportConfig::default()
        .reinit_on_expired_session(false)
        .max_concurrent_requests(MOST_AT_ONCE);
    Ok(StreamableHttpClientTransport::with_client(Client(Arc::new(shared)), config))
}

impl Shared {
    fn request(&self, method: Method, session: Option<&str>, headers: &Headers) -> RequestBuilder {
        let url = self.settled_url.get().unwrap_or(&self.url).clone();
        let request = self.http.request(method, url).headers(self.headers.clone());
        let request = headers.iter().fold(request, |it, (name, value)| it.header(name, value));
        session.into_iter().fold(request, |it, session| it.header(HEADER_SESSION_ID, session))
    }

    async fn post(
        &self,
        body: Vec<u8>,
        session: Option<&str>,
        headers: &Headers,
    ) -> Result<Response, Failure> {
        let body = bytes::Bytes::from(body);
        let send = || {
            let request = self.request(Method::POST, session, headers);
            request.header(CONTENT_TYPE, JSON_MIME_TYPE).body(body.clone()).send()
        };
        let response = send().await.map_err(failure)?;
        // Many servers move `/mcp` to `/mcp/`. Only the handshake, which comes first, follows that.
        let moved = self.moved_within_origin(&response);
        let is_moved = moved.is_some();
        if self.settled_url.set(moved.unwrap_or_else(|| self.url.clone())).is_ok() && is_moved {
            return send().await.map_err(failure);
        }
        Ok(response)
    }

    fn moved_within_origin(&self, response: &Response) -> Option<Url> {
        let location = response.headers().get(LOCATION)?.to_str().ok()?;
        let moved = self.url.join(location).ok()?;
        if !matches!(response.status().as_u16(), 307 | 308) || moved.origin() != self.url.origin() {
            return None;
        }
        // The operator's credentials and query stay.
        let mut url = self.url.clone();
        url.set_path(moved.path());
        Some(url)
    }

    /// Reads the response to the request `id`.
    async fn read(
        &self,
        id: i64,
        mut response: Response,
        has_session: bool,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let status = response.status();
        let session = response.headers().get(HEADER_SESSION_ID);
        let session = session.and_then(|value| value.to_str().ok()).map(String::from);
        if status == StatusCode::NOT_FOUND && has_session {
            let cause = "it has forgotten its session with cellkeep. The next call opens another";
            return Err(Failure::Rejected(cause.into()));
        }
        if status == StatusCode::ACCEPTED {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        if status.is_success() && has_type(&response, EVENT_STREAM_MIME_TYPE) {
            let events = events::read(response, Some(id), self.wire.clone());
            return Ok(StreamableHttpPostResponse::Sse(events, session));
        }
        if !has_type(&response, JSON_MIME_TYPE) || matches!(status.as_u16(), 401 | 403) {
            return Err(refusal(status));
        }
        let mut message = self.wire.incoming();
        while let Some(piece) = response.chunk().await.map_err(failure)? {
            message.push(&piece);
            if message.excess() > 0 {
                return Err(Failure::TooLarge);
            }
        }
        // An error from before the request was parsed does not have its id.
        let is_answer = message.outline().is_some_and(|outline| {
            outline.error.is_some() || (status.is_success() && outline.answered() == Some(id))
        });
        if !is_answer {
            return Err(refusal(status));
        }
        if !status.is_success() {
            self.wire.note_change();
        }
        let answer = self.wire.answer(id, message.into_bytes().ok_or(Failure::TooLarge));
        Ok(StreamableHttpPostResponse::Json(answer, session))
    }
}

impl StreamableHttpClient for Client {
    type Error = Failure;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let Some(body) = self.0.wire.encode(&message) else {
            return Ok(StreamableHttpPostResponse::Accepted);
        };
        let response = self.0.post(body, session.as_deref(), &headers).await;
        // If a notification is lost, the next request finds out why.
        let Some(id) = request_id(&message) else {
            return Ok(StreamableHttpPostResponse::Accepted);
        };
        let read = async { self.0.read(id, response?, session.is_some()).await };
        Ok(read.await.unwrap_or_else(|failure| {
            // The next call asks for the tools first, and opens a new session if that fails.
            self.0.wire.note_change();
            StreamableHttpPostResponse::Json(self.0.wire.answer(id, Err(failure)), None)
        }))
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        let _ = self.0.request(Method::DELETE, Some(&session), &headers).send().await;
        Ok(())
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<BoxedSseResponse> {
        let mut request = self.0.request(Method::GET, session.as_deref(), &headers);
        if let Some(id) = last_event {
            request = request.header(HEADER_LAST_EVENT_ID, id);
        }
        match request.send().await {
            Ok(it) if it.status().is_success() && has_type(&it, EVENT_STREAM_MIME_TYPE) => {
                Ok(events::read(it, None, self.0.wire.clone()))
            }
            // After any other error rmcp tries for ever, and a call on that stream waits as long.
            _ => Err(StreamableHttpError::ServerDoesNotSupportSse),
        }
    }
}

fn has_type(response: &Response, wanted: &str) -> bool {
    let value = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let kind = value.and_then(|value| value.split(';').next());
    kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case(wanted))
}

/// A response that is not MCP. Its body is left out, since an error page may repeat the request.
fn refusal(status: StatusCode) -> Failure {
    let hint = match status.as_u16() {
        200..=299 => ", but not with MCP",
        300..=399 => ". The operator must write the url that it redirects to",
        401 | 403 => ". The operator must check the credentials in its headers",
        404 | 405 => ". The operator must check that its url is one for Streamable HTTP",
        _ => "",
    };
    let cause = format!("it answered HTTP {status}{hint}");
    match status.as_u16() {
        307 | 308 | 401 | 403..=405 | 413 | 429 => Failure::Rejected(cause),
        _ => Failure::Unanswered(cause),
    }
}

fn failure(error: reqwest::Error) -> Failure {
    if error.is_connect() {
        Failure::NotSent(format!("it could not be reached: {}", cause(error)))
    } else {
        Failure::Unanswered(format!("its connection was lost: {}", cause(error)))
    }
}

/// The innermost cause, which has no URL.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
