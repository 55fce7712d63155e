//! Messages to and from a server's process, one on each line.

use std::io;
use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::incoming::Incoming;
use super::wire::Wire;

/// Messages that may wait for a server that is not reading. One with more is taken for dead.
const BACKLOG: usize = 4096;
/// As much as a pipe holds.
const READ_SIZE: usize = 64 << 10;
/// A line that is this far over the limit is taken never to end.
const MOST_SKIPPED: usize = 1 << 30;

pub(super) struct Pipes {
    /// Dropping it closes the server's input, after what is queued.
    queue: Option<mpsc::Sender<ClientJsonRpcMessage>>,
    output: BufReader<ChildStdout>,
    /// rmcp drops a `receive` whenever it has something else to do, so the line is kept here.
    line: Incoming,
    wire: Arc<Wire>,
    stop: CancellationToken,
}

impl Pipes {
    /// `stop` is cancelled when either pipe fails.
    pub(super) fn new(
        input: ChildStdin,
        output: ChildStdout,
        wire: Arc<Wire>,
        stop: CancellationToken,
    ) -> Self {
        let (queue, queued) = mpsc::channel(BACKLOG);
        tokio::spawn(write_lines(input, queued, wire.clone(), stop.clone()));
        let output = BufReader::with_capacity(READ_SIZE, output);
        Self { queue: Some(queue), output, line: wire.incoming(), wire, stop }
    }

    async fn read_message(&mut self) -> Option<ServerJsonRpcMessage> {
        while self.line.excess() < MOST_SKIPPED {
            let piece = self.output.fill_buf().await.ok().filter(|piece| !piece.is_empty())?;
            let end = memchr::memchr(b'\n', piece);
            self.line.push(&piece[..end.unwrap_or(piece.len())]);
            let used = end.map_or(piece.len(), |end| end + 1);
            self.output.consume(used);
            if let Some(message) = end.and_then(|_| self.wire.decode(self.line.take())) {
                return Some(message);
            }
        }
        None
    }
}

async fn write_lines(
    mut input: ChildStdin,
    mut queued: mpsc::Receiver<ClientJsonRpcMessage>,
    wire: Arc<Wire>,
    stop: CancellationToken,
) {
    let _stop_on_return = stop.drop_guard();
    while let Some(message) = queued.recv().await {
        let Some(mut line) = wire.encode(&message) else { continue };
        line.push(b'\n');
        if input.write_all(&line).await.is_err() || input.flush().await.is_err() {
            return;
        }
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    /// Queues the message at once, so that a cancellation cannot overtake its call.
    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if self.queue.as_ref().is_some_and(|queue| queue.try_send(message).is_ok()) {
            return std::future::ready(Ok(()));
        }
        self.stop.cancel();
        std::future::ready(Err(io::ErrorKind::BrokenPipe.into()))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let stop = self.stop.clone();
        let message = stop.run_until_cancelled(self.read_message()).await.flatten();
        if message.is_none() {
            stop.cancel();
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.queue = None;
        Ok(())
    }
}
