//! The command's log, on standard error.
//!
//! A host may give us a pipe that it never reads, so nothing here waits for the reader. Lines are
//! queued for a thread of their own, and dropped when the queue is full.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, IsTerminal, Write};
use std::panic::PanicHookInfo;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use tracing_subscriber::EnvFilter;

use super::outbox::Outbox;
use crate::sandbox::{Stream, is_catching_panics};

/// Started by the first line, since most runs log nothing. `None` if it could not have a thread.
static OUTBOX: OnceLock<Option<Arc<Outbox>>> = OnceLock::new();
/// The lines that have been dropped since the last one that was queued.
static DROPPED: AtomicU64 = AtomicU64::new(0);

/// Sends `tracing`'s events and the reports of panics to the log. Dropping it flushes the log.
pub(super) struct Log;

impl Log {
    pub(super) fn start() -> Self {
        let filter = EnvFilter::try_from_env("CELLKEEP_LOG")
            .unwrap_or_else(|_| "error,cellkeep=info".into());
        tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(|| EventWriter)
            .with_ansi(io::stderr().is_terminal())
            .log_internal_errors(false)
            .init();
        std::panic::set_hook(Box::new(report_panic));
        Self
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        flush();
    }
}

/// Waits until the log is written, or its reader has stalled for a second.
pub(super) fn flush() {
    if let Some(Some(outbox)) = OUTBOX.get() {
        outbox.flush(|| true);
    }
}

/// Queues whole lines, and never waits.
pub(super) fn write(lines: &[u8]) {
    let Some(outbox) = OUTBOX.get_or_init(|| Outbox::start().ok()) else { return };
    if outbox.is_full() {
        DROPPED.fetch_add(1, Ordering::Relaxed);
        return;
    }
    // A closed standard error leaves nowhere to report that.
    let send = |bytes: &[u8]| _ = outbox.send(Stream::Stderr, bytes, || true);
    if let dropped @ 1.. = DROPPED.swap(0, Ordering::Relaxed) {
        let notice = format!("cellkeep: {dropped} log lines were dropped while none was read\n");
        send(notice.as_bytes());
    }
    send(lines);
}

/// Takes the place of Rust's own report, which would wait for room in the pipe.
fn report_panic(panic: &PanicHookInfo<'_>) {
    if is_catching_panics() {
        tracing::debug!("a guest was given an error, because a library {panic}");
        return;
    }
    let mut report = format!("cellkeep: {panic}\n");
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        report += &backtrace.to_string();
    }
    write(report.as_bytes());
}

/// `tracing` gives this one whole event in each write.
struct EventWriter;

impl Write for EventWriter {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        write(event);
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
