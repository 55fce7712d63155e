//! Accepts HTTP connections, as many at once as there are descriptors for, and closes idle ones.
//!
//! Clients beyond that number wait in the kernel's queue. While there may be any, each reply closes
//! its connection, and an idle connection is closed much sooner.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use axum::Router;
use axum::http::{HeaderValue, Request, header};
use hyper::body::{Body, Frame, Incoming, SizeHint};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::session::Descriptors;

/// Connections that may wait to be accepted. The system may allow fewer.
const BACKLOG: u32 = 4096;
/// How long a connection may be idle while others wait for its place.
const IDLE_WHEN_CROWDED: Duration = Duration::from_secs(2);
/// Short beside [`IDLE_WHEN_CROWDED`], so that an idle connection is closed soon after that.
const IDLE_CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// Keeps a lasting failure to accept, such as a lack of descriptors, from using a whole core.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

/// Listens on the first address that `name` stands for and that can be bound.
pub(super) async fn listen(name: &str) -> io::Result<TcpListener> {
    let bind = |address: SocketAddr| {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let another program take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let mut bound = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in tokio::net::lookup_host(name).await? {
        bound = bound.or_else(|_| bind(address));
    }
    bound
}

/// What all connections share.
pub(super) struct Connections {
    routes: Router,
    descriptors: Arc<Descriptors>,
    idle: Duration,
    stop: CancellationToken,
}

impl Connections {
    pub(super) fn new(
        routes: Router,
        descriptors: Arc<Descriptors>,
        idle: Duration,
        stop: CancellationToken,
    ) -> Self {
        Self { routes, descriptors, idle, stop }
    }

    /// Serves until told to stop, and then until the calls in progress have been answered.
    pub(super) async fn serve(self, listener: TcpListener) {
        let (shared, open) = (Arc::new(self), TaskTracker::new());
        let next = async || (shared.descriptors.for_connection().await, listener.accept().await);
        while let Some((place, accepted)) = shared.stop.run_until_cancelled(next()).await {
            match accepted {
                Ok((stream, _)) => {
                    let connection = shared.clone().serve_one(stream);
                    open.spawn(async move { drop((connection.await, place)) });
                }
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
        drop(listener);
        open.close();
        open.wait().await;
    }

    async fn serve_one(self: Arc<Self>, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let usage = Arc::new(Usage::default());
        let service = service_fn(|request: Request<Incoming>| {
            let (shared, call) = (self.clone(), Counted::new(&usage.calls));
            let request = request.map(|body| Holding::new(body, Counted::new(&usage.uploads)));
            async move {
                let response = TowerToHyperService::new(shared.routes.clone()).call(request).await;
                response.map(|mut response| {
                    if shared.descriptors.are_scarce() {
                        let close = HeaderValue::from_static("close");
                        response.headers_mut().insert(header::CONNECTION, close);
                    }
                    response.map(|body| Holding::new(body, call))
                })
            }
        });
        let stream = TokioIo::new(Watched { stream, usage: usage.clone() });
        let mut connection =
            std::pin::pin!(http1::Builder::new().serve_connection(stream, service));
        let mut is_draining = false;
        loop {
            tokio::select! {
                biased;
                _ = &mut connection => return,
                () = self.stop.cancelled(), if !is_draining => {
                    is_draining = true;
                    connection.as_mut().graceful_shutdown();
                }
                () = tokio::time::sleep(IDLE_CHECK_INTERVAL) => {
                    let allowed =
                        if self.descriptors.are_scarce() { self.idle.min(IDLE_WHEN_CROWDED) } else { self.idle };
                    if usage.idle_for() >= allowed {
                        return;
                    }
                }
            }
        }
    }
}

/// What one connection is doing.
struct Usage {
    /// When bytes last went either way, or it was last seen to wait for a call.
    last_active: Mutex<Instant>,
    calls: Arc<AtomicUsize>,
    /// Calls whose body has not all come.
    uploads: Arc<AtomicUsize>,
}

impl Default for Usage {
    fn default() -> Self {
        let (calls, uploads) = Default::default();
        Self { last_active: Mutex::new(Instant::now()), calls, uploads }
    }
}

impl Usage {
    fn touch(&self) {
        *self.last_active.lock() = Instant::now();
    }

    /// How long it has been the client's turn to send or to read, without its doing so.
    fn idle_for(&self) -> Duration {
        if self.calls.load(Ordering::Relaxed) > self.uploads.load(Ordering::Relaxed) {
            self.touch();
        }
        self.last_active.lock().elapsed()
    }
}

/// One in a count, until it is dropped.
struct Counted(Arc<AtomicUsize>);

impl Counted {
    fn new(count: &Arc<AtomicUsize>) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// A body that is counted until its end.
struct Holding<B> {
    body: B,
    counted: Option<Counted>,
}

impl<B: Body> Holding<B> {
    fn new(body: B, counted: Counted) -> Self {
        Self { counted: Some(counted).filter(|_| !body.is_end_stream()), body }
    }
}

impl<B: Body + Unpin> Body for Holding<B> {
    type Data = B::Data;
    type Error = B::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, B::Error>>> {
        let polled = Pin::new(&mut self.body).poll_frame(context);
        if matches!(polled, Poll::Ready(None)) || self.body.is_end_stream() {
            self.counted = None;
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A stream that notes each time that bytes move.
struct Watched {
    stream: TcpStream,
    usage: Arc<Usage>,
}

impl Watched {
    fn noting<T>(&mut self, transfer: impl FnOnce(Pin<&mut TcpStream>) -> Poll<T>) -> Poll<T> {
        let polled = transfer(Pin::new(&mut self.stream));
        if polled.is_ready() {
            self.usage.touch();
        }
        polled
    }
}

impl AsyncRead for Watched {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.noting(|stream| stream.poll_read(context, buffer))
    }
}

impl AsyncWrite for Watched {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.noting(|stream| stream.poll_write(context, bytes))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
