//! One run of a server's process, or one session with a server on HTTP.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ClientRequest,
    GetExtensions, Implementation, ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
    SubscriptionFilter,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, PeerRequestOptions, RequestHandle, RunningService,
    serve_client_with_lifecycle,
};
use serde_json::value::RawValue;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::process::{Exit, Process};
use super::stdio::Pipes;
use super::wire::{Exchange, Wire};
use super::{Failure, Peer, Target, http};

/// Time to tell a server on HTTP that its session is over.
const GOODBYE: Duration = Duration::from_secs(1);
/// The wait before listening again, after a server has ended its stream of changes.
const LISTEN_AGAIN: Duration = Duration::from_secs(5);

type Client = rmcp::Peer<RoleClient>;

/// Dropping it ends the process or the session.
pub(crate) struct Connection {
    client: Client,
    wire: Arc<Wire>,
    /// Only a process has one.
    exit: Option<Exit>,
    stop: CancellationToken,
    _stop_on_drop: DropGuard,
}

struct HandshakeError {
    cause: String,
    /// Whether the server answered with an error, and so may speak another revision.
    is_refusal: bool,
}

/// Tells the server if it is dropped before the response has come.
struct Pending(Option<RequestHandle<RoleClient>>);

impl Connection {
    /// Tries `initialize` first, which servers of several revisions also take. Some old servers
    /// end or fall silent if anything else comes first, while a new one refuses it plainly.
    pub(crate) async fn open(peer: &Peer) -> Result<Self, String> {
        let first = match Self::start(peer, ClientLifecycleMode::Initialize).await {
            Err(HandshakeError { cause, is_refusal: true }) => cause,
            opened => return opened.map_err(|error| error.cause),
        };
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        match Self::start(peer, ClientLifecycleMode::Discover { preferred_versions }).await {
            Ok(connection) => Ok(connection),
            Err(second) if second.cause == first => Err(first),
            Err(second) => Err(format!("{first} (and with the newest protocol: {})", second.cause)),
        }
    }

    async fn start(peer: &Peer, mode: ClientLifecycleMode) -> Result<Self, HandshakeError> {
        let failed = |cause| HandshakeError { cause, is_refusal: false };
        let stop = peer.lifetime.closing.child_token();
        let stop_on_drop = stop.clone().drop_guard();
        let wire = Arc::new(Wire::new(peer.limit));
        let us = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let (started, exit) = match &peer.target {
            Target::Program(program) => {
                let Process { input, output, exit } =
                    program.start(&peer.name, &peer.lifetime, stop.clone()).map_err(failed)?;
                let pipes = Pipes::new(input, output, wire.clone(), stop.clone());
                (serve_client_with_lifecycle(config, pipes, mode).await, Some(exit))
            }
            Target::Endpoint(endpoint) => {
                let transport = http::transport(endpoint, wire.clone()).map_err(failed)?;
                (serve_client_with_lifecycle(config, transport, mode).await, None)
            }
        };
        match started {
            Ok(service) => {
                let client = service.peer().clone();
                peer.lifetime.tasks.spawn(keep_open(service, wire.clone(), stop.clone()));
                Ok(Self { client, wire, exit, stop, _stop_on_drop: stop_on_drop })
            }
            Err(error) => {
                // The next process must not meet this one's locks or ports.
                stop.cancel();
                Err(HandshakeError::new(error, ending(exit.as_ref()).await))
            }
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.stop.is_cancelled()
            && !self.client.is_transport_closed()
            && self.exit.as_ref().is_none_or(|exit| !exit.initialized())
    }

    /// How often there has been reason to ask for the tools again.
    pub(crate) fn changes(&self) -> u64 {
        self.wire.changes()
    }

    /// The whole response for one page of tools.
    pub(crate) async fn list(&self, cursor: Option<String>) -> Result<Vec<u8>, Failure> {
        let page = PaginatedRequestParams::default().with_cursor(cursor);
        self.request(ListToolsRequest::with_param(page).into(), None).await
    }

    pub(crate) async fn call(
        &self,
        tool: &str,
        arguments: Box<RawValue>,
        has_header_arguments: bool,
    ) -> Result<Vec<u8>, Failure> {
        let mut params = CallToolRequestParams::new(tool.to_owned());
        if has_header_arguments {
            params.arguments = serde_json::from_str(arguments.get()).ok();
        }
        self.request(CallToolRequest::new(params).into(), Some(arguments)).await
    }

    async fn request(
        &self,
        mut request: ClientRequest,
        arguments: Option<Box<RawValue>>,
    ) -> Result<Vec<u8>, Failure> {
        let exchange = Arc::new(Exchange { arguments, ..Exchange::default() });
        request.extensions_mut().insert(Arc::downgrade(&exchange));
        let sent = self.client.send_cancellable_request(request, PeerRequestOptions::no_options());
        Pending(sent.await.ok()).finish().await;
        let response = exchange.response.lock().take();
        if let Some(response) = response {
            return response;
        }
        self.wire.note_change();
        let cause = match &self.exit {
            Some(_) if self.is_alive() => "it dropped the request".into(),
            exit => ending(exit.as_ref()).await,
        };
        Err(match exchange.is_sent.load(Ordering::Acquire) {
            true => Failure::Unanswered(cause),
            false => Failure::NotSent(cause),
        })
    }
}

/// How a connection that has been lost came to its end.
async fn ending(exit: Option<&Exit>) -> String {
    match exit {
        Some(exit) => {
            format!("its process ended ({}); cellkeep's log may say why", exit.wait().await)
        }
        None => "its connection was lost".into(),
    }
}

impl HandshakeError {
    fn new(error: ClientInitializeError, ending: String) -> Self {
        let is_refusal = matches!(error, ClientInitializeError::JsonRpcError(_));
        let cause = match error {
            ClientInitializeError::JsonRpcError(error) => error.message.into(),
            ClientInitializeError::ConnectionClosed(_)
            | ClientInitializeError::TransportError { .. } => ending,
            ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
                let versions: Vec<_> = server_supported.iter().map(|it| it.as_str()).collect();
                format!("it speaks only MCP {}, and cellkeep does not", versions.join(", "))
            }
            _ => "its answer to the handshake is not MCP".into(),
        };
        Self { cause, is_refusal }
    }
}

impl Pending {
    async fn finish(mut self) {
        if let Some(request) = &mut self.0 {
            let _ = (&mut request.rx).await;
        }
        self.0 = None;
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if let (Some(request), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(request.cancel(Some("the code no longer waits for it".into())));
        }
    }
}

async fn keep_open(
    mut service: RunningService<RoleClient, ClientConfig>,
    wire: Arc<Wire>,
    stop: CancellationToken,
) {
    stop.run_until_cancelled(listen_for_changes(service.peer(), &wire)).await;
    stop.cancelled().await;
    let _ = service.close_with_timeout(GOODBYE).await;
}

/// From the revision 2026-07-28 on, a server tells of changes only to a client that asks.
async fn listen_for_changes(client: &Client, wire: &Wire) {
    let must_ask = client.peer_info().is_some_and(|server| {
        let tools = server.capabilities.tools.as_ref();
        !server.protocol_version.has_initialize()
            && tools.is_some_and(|tools| tools.list_changed == Some(true))
    });
    let filter = SubscriptionFilter::builder().tools_list_changed().build();
    while must_ask && let Ok(mut subscription) = client.listen(filter.clone()).await {
        // What changed before now went untold. The wire notes each later change as it passes.
        wire.note_change();
        while let Ok(Some(_)) = subscription.next().await {}
        wire.note_change();
        tokio::time::sleep(LISTEN_AGAIN).await;
    }
}
