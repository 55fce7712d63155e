//! Writes messages to standard output, each whole on its line.
//!
//! A client may stop reading, so a thread of its own does any writing that might block. Waking it
//! is a good part of a small call's time, so a message is first offered to the system directly.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;

/// Bytes that wait for the writing thread.
pub(super) struct Line {
    bytes: Vec<u8>,
    /// Keeps later messages from passing this one.
    _queued: Option<Arc<()>>,
}

impl Line {
    /// A line that others may pass.
    pub(super) fn new(mut message: Vec<u8>) -> Self {
        message.push(b'\n');
        Self { bytes: message, _queued: None }
    }
}

#[derive(Default)]
pub(super) struct Stdout {
    /// The rest of a line that a direct write has begun. Whoever writes holds this lock.
    unfinished: Mutex<Vec<u8>>,
    /// Each line that must not be passed holds a clone, until it has been written.
    queued: Arc<()>,
}

impl Stdout {
    /// Writes `message` after those sent before, or else puts it in the writing thread's `queue`.
    pub(super) async fn send(
        &self,
        message: Vec<u8>,
        queue: &mpsc::Sender<Line>,
    ) -> io::Result<()> {
        let line = Line::new(message);
        if let Some(mut unfinished) = self.unfinished.try_lock()
            && unfinished.is_empty()
            && Arc::strong_count(&self.queued) == 1
            && let Some(written) = write_without_waiting(&line.bytes)
        {
            if written < line.bytes.len() {
                *unfinished = line.bytes;
                unfinished.drain(..written);
                // This only wakes the thread, which a full queue does too.
                let _ = queue.try_send(Line { bytes: Vec::new(), _queued: None });
            }
            return Ok(());
        }
        let line = Line { _queued: Some(self.queued.clone()), ..line };
        queue.send(line).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    /// The writing thread's work. It returns when the queue is closed, or the output is.
    pub(super) fn write_queued(&self, mut queue: mpsc::Receiver<Line>) {
        let mut stdout = io::stdout().lock();
        while let Some(line) = queue.blocking_recv() {
            let mut unfinished = self.unfinished.lock();
            let parts = [&std::mem::take(&mut *unfinished), &line.bytes];
            let written = parts.into_iter().try_for_each(|part| stdout.write_all(part));
            if written.and_then(|()| stdout.flush()).is_err() {
                return;
            }
        }
    }
}

/// Gives how many bytes were taken. After any error the thread tries, and so meets a lasting one.
#[cfg(target_os = "linux")]
fn write_without_waiting(bytes: &[u8]) -> Option<usize> {
    use rustix::io::{ReadWriteFlags, pwritev2};
    const AT_ITS_POSITION: u64 = u64::MAX;
    pwritev2(io::stdout(), &[io::IoSlice::new(bytes)], AT_ITS_POSITION, ReadWriteFlags::NOWAIT).ok()
}

/// Here only the descriptor itself can be made not to block, and other programs may share it.
#[cfg(not(target_os = "linux"))]
fn write_without_waiting(_: &[u8]) -> Option<usize> {
    None
}
