//! MCP over standard input and output, one message a line.
//!
//! rmcp's own transport drops a bad line without a word, which leaves its sender waiting. This one
//! answers every line, and stamps requests with their order of arrival.

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Server;
use super::envelope::Envelope;
use super::server::Arrival;
use super::stdout::{Line, Stdout};
use crate::session::Queue;

/// Messages that may wait on either side before the other is held up.
const BACKLOG: usize = 32;
/// Time for calls that were sent just before the end of input, as by a script, to finish.
const LAST_CALLS: Duration = Duration::from_millis(500);
/// Time for the last replies to be written, to a client that may have stopped reading.
const LAST_REPLIES: Duration = Duration::from_secs(1);
/// How far into an oversized message to look for its id, as a multiple of the limit.
const SALVAGE_FACTOR: u64 = 16;

/// Serves until the input ends or `stop` is cancelled, and then closes the keeper.
pub(crate) async fn serve_stdio(server: Server, stop: CancellationToken) -> io::Result<()> {
    let keeper = server.keeper.clone();
    let (outgoing, to_write) = mpsc::channel(BACKLOG);
    let (received, incoming) = mpsc::channel(BACKLOG);
    let (written, all_written) = oneshot::channel::<()>();
    let stdout = Arc::<Stdout>::default();
    let writer = stdout.clone();
    let (answers, limit, broken) =
        (outgoing.downgrade(), keeper.settings().limits.message_bytes(), stop.clone());
    std::thread::Builder::new()
        .name("stdin".into())
        .spawn(move || read_lines(&mut io::stdin().lock(), limit, &received, &answers))?;
    std::thread::Builder::new().name("stdout".into()).spawn(move || {
        writer.write_queued(to_write);
        broken.cancel();
        drop(written);
    })?;

    let requests = TaskTracker::new();
    let transport = Stdio {
        incoming,
        outgoing,
        stdout,
        arrivals: Queue::default(),
        requests: requests.clone(),
        stop: stop.clone(),
        has_asked: false,
    };
    let serving = tokio::spawn(async move {
        match server.serve(transport).await {
            Ok(service) => drop(service.waiting().await),
            Err(error) => tracing::debug!("the client left before the handshake: {error}"),
        }
    });
    stop.cancelled().await;
    requests.close();
    let _ = tokio::time::timeout(LAST_CALLS, requests.wait()).await;
    keeper.close().await;
    let _ = tokio::time::timeout(LAST_REPLIES, async { tokio::join!(serving, all_written) }).await;
    Ok(())
}

struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: mpsc::Sender<Line>,
    stdout: Arc<Stdout>,
    arrivals: Queue,
    requests: TaskTracker,
    stop: CancellationToken,
    /// Until we send a request, an answer is dropped. rmcp would take it for a failed handshake.
    has_asked: bool,
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, ServerJsonRpcMessage::Request(_));
        let (stdout, outgoing) = (self.stdout.clone(), self.outgoing.clone());
        async move { stdout.send(serde_json::to_vec(&message)?, &outgoing).await }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut message = loop {
            match self.stop.run_until_cancelled(self.incoming.recv()).await.flatten() {
                Some(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_))
                    if !self.has_asked => {}
                Some(message) => break message,
                None => {
                    self.stop.cancel();
                    return None;
                }
            }
        };
        if let ClientJsonRpcMessage::Request(request) = &mut message {
            request.request.extensions_mut().insert(self.requests.token());
            if matches!(
                request.request.method(),
                "tools/call" | "resources/read" | "resources/list"
            ) {
                request
                    .request
                    .extensions_mut()
                    .insert(Arrival(Arc::new(Mutex::new(Some(self.arrivals.join())))));
            }
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_lines(
    input: &mut impl BufRead,
    limit: usize,
    received: &mpsc::Sender<ClientJsonRpcMessage>,
    answers: &mpsc::WeakSender<Line>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let answer = if line.len() > limit && !line.ends_with(b"\n") {
            let mut rest = RestOfLine { input, ended: false };
            let envelope = Envelope::salvage(io::BufReader::new(
                line.chain(rest.by_ref().take(SALVAGE_FACTOR * limit as u64)),
            ));
            io::copy(&mut rest, &mut io::sink())?;
            Some(envelope.oversized(limit))
        } else {
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            match serde_json::from_slice(text) {
                _ if text.is_empty() => None,
                Ok(message) => received
                    .blocking_send(message)
                    .map(|()| None)
                    .map_err(|_| io::ErrorKind::BrokenPipe)?,
                Err(error) => Envelope::salvage(text).unreadable(&error),
            }
        };
        if let Some((answer, answers)) = answer.zip(answers.upgrade()) {
            let _ = answers.blocking_send(Line::new(answer.to_string().into()));
        }
    }
}

struct RestOfLine<'a, R> {
    input: &'a mut R,
    ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let buffered = self.input.fill_buf()?;
        let offered = &buffered[..buffered.len().min(into.len())];
        let newline = offered.iter().position(|byte| *byte == b'\n');
        let count = newline.map_or(offered.len(), |at| at + 1);
        into[..count].copy_from_slice(&offered[..count]);
        self.input.consume(count);
        self.ended = newline.is_some();
        Ok(count)
    }
}
