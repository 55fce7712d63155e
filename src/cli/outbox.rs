//! This process's standard output and error, written by a thread of their own.
//!
//! A write to a full pipe cannot be interrupted, and a cell must be. One queue holds both streams,
//! so they keep their order where they meet.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::sandbox::Stream;
use crate::workspace::Errno;

/// How often a wait checks whether it should end.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How much may be unwritten before a cell waits for its reader.
const CAPACITY: usize = 128 << 10;
/// A cell that has been told to stop does not wait for room, and needs some for its trace.
const RESERVE: usize = 1 << 20;
/// How many times a stopped flush finds the reader stalled before it gives up. That is one second.
const MAX_STALLS: u32 = 50;
/// Native Python buffers this much, so that a short report piped to `head` runs to its end. Ours
/// buffers a line, and is likewise not told of a closed pipe before this much or this long.
const UNNOTICED: (usize, Duration) = (8 << 10, Duration::from_secs(1));

#[derive(Default)]
pub(super) struct Outbox {
    state: Mutex<State>,
    filled: Condvar,
    drained: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<(Stream, Vec<u8>)>,
    /// The bytes in the queue, and those being written.
    unwritten: usize,
    /// For each stream, why it takes no more.
    broken: [Option<Broken>; 2],
    is_mid_line: bool,
}

impl State {
    fn is_full(&self) -> bool {
        self.unwritten >= CAPACITY + RESERVE
    }
}

struct Broken {
    error: io::Error,
    since: Instant,
    lost: usize,
}

impl Broken {
    fn refuse(&mut self, bytes: usize) -> Result<(), Errno> {
        self.lost = self.lost.saturating_add(bytes);
        let kind = self.error.kind();
        let is_early = self.lost < UNNOTICED.0 && self.since.elapsed() < UNNOTICED.1;
        if kind == ErrorKind::BrokenPipe && is_early {
            Ok(())
        } else {
            Err(io::Error::from(kind).into())
        }
    }
}

impl Outbox {
    pub(super) fn start() -> io::Result<Arc<Self>> {
        let outbox = Arc::<Self>::default();
        let theirs = outbox.clone();
        std::thread::Builder::new().name("output".into()).spawn(move || theirs.deliver())?;
        Ok(outbox)
    }

    /// Queues `bytes`, and waits for room unless `is_stopped`.
    pub(super) fn send(
        &self,
        stream: Stream,
        bytes: &[u8],
        is_stopped: impl Fn() -> bool,
    ) -> Result<(), Errno> {
        let mut state = self.state.lock();
        for piece in bytes.chunks(CAPACITY) {
            while state.unwritten >= CAPACITY && !is_stopped() {
                self.drained.wait_for(&mut state, POLL_INTERVAL);
            }
            if let Some(broken) = &mut state.broken[stream as usize] {
                broken.refuse(piece.len())?;
            } else if !state.is_full() {
                match state.queue.back_mut() {
                    Some((last, queued)) if *last == stream => queued.extend(piece),
                    _ => state.queue.push_back((stream, piece.into())),
                }
                state.unwritten += piece.len();
                state.is_mid_line = !piece.ends_with(b"\n");
                self.filled.notify_one();
            }
        }
        Ok(())
    }

    /// Waits until all is written. Once `is_stopped`, a reader that has stalled is given up on.
    pub(super) fn flush(&self, is_stopped: impl Fn() -> bool) {
        let (mut state, mut stalls_left) = (self.state.lock(), MAX_STALLS);
        while state.unwritten > 0 && stalls_left > 0 {
            let stalled = self.drained.wait_for(&mut state, POLL_INTERVAL).timed_out();
            stalls_left -= u32::from(stalled && is_stopped());
        }
    }

    /// Whether [`Self::send`] would drop bytes that do not wait for room.
    pub(super) fn is_full(&self) -> bool {
        self.state.lock().is_full()
    }

    /// Whether the last thing sent did not end its line.
    pub(super) fn is_mid_line(&self) -> bool {
        self.state.lock().is_mid_line
    }

    /// The terminal has ended the line itself, by echoing what was typed.
    pub(super) fn note_line_end(&self) {
        self.state.lock().is_mid_line = false;
    }

    /// Why standard output takes no more, if it does not.
    pub(super) fn failure(&self) -> Option<io::Error> {
        let broken = &self.state.lock().broken[Stream::Stdout as usize];
        broken.as_ref().map(|broken| io::Error::new(broken.error.kind(), broken.error.to_string()))
    }

    fn deliver(&self) {
        loop {
            let mut state = self.state.lock();
            let Some((stream, bytes)) = state.queue.pop_front() else {
                self.filled.wait(&mut state);
                continue;
            };
            drop(state);
            let written = match stream {
                Stream::Stdout => {
                    io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
                }
                Stream::Stderr => io::stderr().write_all(&bytes),
            };
            let mut state = self.state.lock();
            state.unwritten -= bytes.len();
            if let Err(error) = written {
                let broken = Broken { error, since: Instant::now(), lost: bytes.len() };
                state.broken[stream as usize].get_or_insert(broken);
            }
            self.drained.notify_all();
        }
    }
}
