//! Connects cells to this process's standard streams.

mod consent;

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{RwLock, RwLockReadGuard};

use super::outbox::{Outbox, POLL_INTERVAL};
use super::signals::Signals;
use super::{CommandError, platform};
use crate::api::{Outcome, Session, Verdict};
use crate::bundle::Task;
use crate::language::Language;
use crate::sandbox::{Console, Stop, Stream, wait_for};
use crate::workspace::Errno;

/// More time than a question takes to notice that its cell has ended.
const WITHDRAWAL: Duration = Duration::from_secs(5);

/// How long [`Streams::flush`] waits for a slow reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wait {
    UntilSignalled,
    Briefly,
}

/// Whether anything still reads standard output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stdout {
    Open,
    Closed,
}

pub(super) struct Streams {
    outbox: Arc<Outbox>,
    pub(super) signals: Signals,
    /// The host folder that cells see as their workspace, unless that is about to be moved.
    workspace: Option<PathBuf>,
    /// Input that a prompt has read ahead, if it takes its code from the same pipe as cells read.
    pub(super) read_ahead: Mutex<Option<Vec<u8>>>,
    /// Shared by the code's reads and writes. A question holds it alone, so that the code can neither
    /// draw over it nor take its answer.
    terminal: RwLock<()>,
    /// What was typed for the running cell, and still unread when a question was asked.
    typed_ahead: Mutex<Vec<u8>>,
}

impl Streams {
    pub(super) fn new(workspace: Option<PathBuf>, signals: Signals) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            outbox: Outbox::start()?,
            signals,
            workspace,
            read_ahead: Mutex::default(),
            terminal: RwLock::default(),
            typed_ahead: Mutex::default(),
        }))
    }

    /// Runs code on these streams, and tells of anything unusual in how it ended.
    pub(super) fn run(
        self: &Arc<Self>,
        session: &Session,
        language: &'static Language,
        task: Task,
        timeout: Option<f64>,
    ) -> Result<Outcome, CommandError> {
        self.await_turn(session);
        let ran = session.execute(language, task, timeout, Some(self.clone()), Some(self.clone()));
        // A question that is still open would take what is typed next.
        drop(wait_for(WITHDRAWAL, || self.terminal.try_write().ok()));
        self.typed_ahead.lock().clear();
        let outcome = ran?;
        if outcome.verdict == Verdict::TimedOut {
            self.say("the code ran out of time and was stopped; --timeout gives it longer");
        }
        outcome.notices.iter().for_each(|notice| self.say(notice));
        Ok(outcome)
    }

    /// Lets a signal stop the session's next call, and explains the wait if there will be one.
    pub(super) fn await_turn(&self, session: &Session) {
        session.obey(self.signals.token());
        if session.is_busy() {
            self.say("waiting for a cell that is already running in this session");
        }
    }

    /// Writes a line to standard output.
    pub(super) fn print(&self, line: impl Display) {
        let _ = self
            .outbox
            .send(Stream::Stdout, format!("{line}\n").as_bytes(), || self.is_signalled());
    }

    /// Writes a line of cellkeep's own to standard error.
    pub(super) fn say(&self, message: impl Display) {
        self.end_line();
        let _ =
            self.outbox.send(Stream::Stderr, format!("cellkeep: {message}\n").as_bytes(), || true);
    }

    /// On a terminal, ends a line that a cell left open.
    pub(super) fn end_line(&self) {
        if self.outbox.is_mid_line() && io::stderr().is_terminal() {
            let _ = self.outbox.send(Stream::Stderr, b"\n", || true);
        }
    }

    /// Waits until all output is written.
    pub(super) fn flush(&self, wait: Wait) -> Result<Stdout, CommandError> {
        self.outbox.flush(|| wait == Wait::Briefly || self.is_signalled());
        match self.outbox.failure() {
            None => Ok(Stdout::Open),
            Some(error) if error.kind() == ErrorKind::BrokenPipe => Ok(Stdout::Closed),
            Some(error) => Err(format!("cannot write to standard output: {error}").into()),
        }
    }

    fn is_signalled(&self) -> bool {
        self.signals.status().is_some()
    }

    /// Waits until no question is open. Gives `None` if the code is to stop while one is.
    fn share_terminal(&self, stop: &Stop) -> Option<RwLockReadGuard<'_, ()>> {
        loop {
            if let Ok(shared) = self.terminal.try_read() {
                return Some(shared);
            }
            stop.sleep(POLL_INTERVAL).ok()?;
        }
    }
}

/// Adds what standard input has to `bytes`, and gives how much, or `None` if nothing came in time.
pub(super) fn read_more(bytes: &mut Vec<u8>, patience: Duration) -> io::Result<Option<usize>> {
    let mut more = [0; 8 << 10];
    Ok(platform::read_input(&mut more, patience)?.inspect(|count| bytes.extend(&more[..*count])))
}

/// Moves at most one line, since the guest would keep the rest, which may be code, in its buffer.
fn take_line(unread: &mut Vec<u8>, buffer: &mut [u8]) -> io::Result<usize> {
    let mut line = unread.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
    let count = line.read(buffer)?;
    Ok(unread.drain(..count).len())
}

impl Console for Streams {
    fn read(&self, buffer: &mut [u8], stop: &Stop) -> Result<usize, Errno> {
        let mut ahead = self.read_ahead.lock();
        while stop.reason().is_none()
            && let Some(_terminal) = self.share_terminal(stop)
        {
            let mut typed = self.typed_ahead.lock();
            let count = match &mut *ahead {
                None if !typed.is_empty() => return Ok(take_line(&mut typed, buffer)?),
                None => platform::read_input(buffer, POLL_INTERVAL)?,
                Some(ahead) if ahead.is_empty() => {
                    read_more(ahead, POLL_INTERVAL)?.filter(|count| *count == 0)
                }
                Some(ahead) => Some(take_line(ahead, buffer)?),
            };
            if let Some(count) = count {
                if buffer[..count].ends_with(b"\n") && io::stdin().is_terminal() {
                    self.outbox.note_line_end();
                }
                return Ok(count);
            }
        }
        Err(Errno::Interrupted)
    }

    fn write(&self, stream: Stream, bytes: &[u8], stop: &Stop) -> Result<(), Errno> {
        // Code that is to stop may still print its trace, once its question has been withdrawn.
        let _terminal = self
            .share_terminal(stop)
            .or_else(|| wait_for(WITHDRAWAL, || self.terminal.try_read().ok()))
            .ok_or(Errno::Interrupted)?;
        self.outbox.send(stream, bytes, || stop.reason().is_some())
    }

    fn note_figure(&self, name: Result<&str, Errno>) {
        match (name, &self.workspace) {
            (Ok(name), Some(folder)) => {
                self.say(format_args!("saved a figure as {}", folder.join(name).display()))
            }
            (Ok(_), None) => {}
            (Err(errno), _) => self.say(format_args!("a figure could not be saved: {errno}")),
        }
    }
}
