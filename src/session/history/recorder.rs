//! Writes a job into its session's history. A failure here never fails the job.
//!
//! A cell's start is written before it runs, and its end before its reply, so that a kill leaves
//! every answered cell and the code of the running one. Flushing and trimming follow the reply.

use std::borrow::Cow;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;

use super::entries::{End, Event, Figure, Origin, Output, Start};
use crate::bundle::Task;
use crate::kernel::{Execution, Job, Step};
use crate::packages::Release;
use crate::session::Limits;
use crate::store::{FigureId, HistoryWriter, LineKind, SessionLock, Store};

/// An output of this size is kept only if it leaves the disk's reserve to the checkpoints. Smaller
/// ones do not pay for that check.
const LARGE_OUTPUT: u64 = 16 << 10;
pub(super) const SHOWN_AT_CONSOLE: &str = "What it printed went to a terminal, and was not kept.";

pub(in crate::session) struct Recorder<'a> {
    store: &'a Store,
    lock: &'a SessionLock,
    limits: &'a Limits,
    /// Opened by the first line, since most inspections write none.
    writer: Option<HistoryWriter<'a>>,
    /// The job's number, once its start has been written.
    number: Option<u64>,
    earlier_cells: u64,
    /// The first failure to write.
    failure: Option<io::Error>,
}

impl<'a> Recorder<'a> {
    pub(in crate::session) fn new(
        store: &'a Store,
        lock: &'a SessionLock,
        limits: &'a Limits,
    ) -> Self {
        Self { store, lock, limits, writer: None, number: None, earlier_cells: 0, failure: None }
    }

    /// Follows a job that runs in a kernel.
    pub(in crate::session) fn note_step(&mut self, job: &Job, step: Step, now: Timestamp) {
        match step {
            Step::Started { earlier_cells } => {
                self.earlier_cells = earlier_cells;
                if let Task::Cell { code } = &job.task {
                    self.note_start(job, code, Origin::Cell { earlier_cells }, now);
                }
            }
            Step::Settled if self.number.is_some() => self.note(&Event::Settled),
            Step::Settled => {}
        }
    }

    pub(in crate::session) fn note_start(
        &mut self,
        job: &Job,
        code: &str,
        origin: Origin,
        at: Timestamp,
    ) {
        if self.limits.history_mb == 0 {
            self.failure = self.store.delete_history(self.lock).err();
            return;
        }
        let (language, stdin) = (job.language.name.into(), job.stdin.as_str().into());
        let start = Event::Started(Start { language, code: code.into(), at, stdin, origin });
        self.number = self.write(|writer| {
            let number = writer.last_number + 1;
            writer.append(number, LineKind::Event, &start).map(|()| number)
        });
    }

    /// Gives the ids of the figures, if they were kept. Adds a notice if anything could not be written.
    pub(in crate::session) fn note_end(
        &mut self,
        job: &Job,
        execution: &mut Execution,
    ) -> Vec<FigureId> {
        if execution.report.lost_cells > 0 {
            let from = self.earlier_cells.saturating_sub(execution.report.lost_cells);
            let (language, cells) = (job.language.name.into(), from..self.earlier_cells);
            self.note(&Event::Lost { language, cells });
        }
        let figures = self.number.and_then(|number| self.write_end(number, job, execution));
        if let Some(error) = self.failure.take() {
            let notice = format!("The session's history could not be written ({error}).");
            execution.report.notices.push(notice);
        }
        figures.unwrap_or_default()
    }

    pub(in crate::session) fn note_installed(&mut self, python_packages: &[Release]) {
        self.note(&Event::Installed(python_packages.into()));
    }

    fn write_end(
        &mut self,
        number: u64,
        job: &Job,
        execution: &Execution,
    ) -> Option<Vec<FigureId>> {
        let Execution { report, rolled_back, .. } = execution;
        let encode = |png: &Vec<u8>| {
            Some(Figure { id: FigureId::random().ok()?, png: BASE64_STANDARD.encode(png) })
        };
        let mut output = Output {
            stdout: report.stdout.text.as_str().into(),
            stderr: report.stderr.text.as_str().into(),
            result: report.result.as_ref().map(|result| result.text.as_str().into()),
            notices: Cow::Borrowed(&report.notices),
            figures: report.figures.iter().map(encode).collect::<Option<_>>()?,
        };
        if job.console.is_some() {
            output.notices.to_mut().push(SHOWN_AT_CONSOLE.into());
        }
        let bytes = output.bytes();
        self.note(&Event::Ended(End {
            verdict: report.verdict,
            exit_code: report.exit_code,
            cancelled: report.cancelled,
            rolled_back: *rolled_back,
            had_output: bytes > 0,
        }));
        if bytes == 0 || !self.has_room_for(bytes) {
            return None;
        }
        self.write(|writer| writer.append(number, LineKind::Output, &output))?;
        Some(output.figures.into_iter().map(|figure| figure.id).collect())
    }

    /// An output that would push out all the others, and then itself, is not written.
    fn has_room_for(&self, bytes: u64) -> bool {
        let limit = self.limits.history_mb << 20;
        // It is far over its limit only if the disk had no room to trim it.
        let is_within_limit = self.writer.as_ref().is_some_and(|file| file.length() <= 2 * limit);
        let has_disk = || self.limits.files().check_disk(self.store.root(), bytes).is_ok();
        is_within_limit && bytes <= limit / 3 * 2 && (bytes < LARGE_OUTPUT || has_disk())
    }

    /// Writes an event of this job's cell, or else of the last one.
    fn note(&mut self, event: &Event<'_>) {
        let number = self.number;
        self.write(|writer| {
            writer.append(number.unwrap_or(writer.last_number), LineKind::Event, event)
        });
    }

    fn write<T>(
        &mut self,
        work: impl FnOnce(&mut HistoryWriter<'_>) -> io::Result<T>,
    ) -> Option<T> {
        if self.limits.history_mb == 0 {
            return None;
        }
        let writer = self.writer.take().map_or_else(|| self.store.write_history(self.lock), Ok);
        match writer.and_then(|writer| work(self.writer.insert(writer))) {
            Ok(done) => Some(done),
            Err(error) => {
                self.failure.get_or_insert(error);
                None
            }
        }
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        let closed = self.writer.take().map(|writer| writer.close(self.limits.history_mb << 20));
        if let Some(Err(error)) = closed {
            tracing::warn!("cannot trim a session's history: {error}");
        }
    }
}
