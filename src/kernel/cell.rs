//! Runs one job in an interpreter that is ready. Every guest request goes through here.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use super::variables::{Given, note_old_driver};
use super::{CellReport, Environment, JobContext};
use crate::bundle::{Loaded, Request};
use crate::process::Family;
use crate::sandbox::{CellContext, Ended, Interpreter, Streams};
use crate::store::random_hex;
use crate::workspace::{FdTable, Files};

/// An interpreter that is ready for a job.
pub(super) struct Ready<'a> {
    pub(super) interpreter: &'a mut Interpreter,
    pub(super) bundle: &'a Loaded,
    pub(super) given: &'a mut Given,
}

/// A job that has run, with the files that it was given.
pub(super) struct FinishedCell {
    pub(super) report: CellReport,
    pub(super) files: Arc<FdTable>,
    /// False if the interpreter ended in the middle of the cell, and cannot be used again.
    pub(super) survived: bool,
}

/// Runs the job, whose time counts from here.
///
/// `is_undisturbed` is asked afterwards whether the checkpoint under the interpreter is unchanged.
/// If it is not, the cell's result cannot be trusted, and the interpreter counts as ended.
pub(super) fn run_cell(
    environment: &Environment,
    Ready { interpreter, bundle, given }: Ready<'_>,
    context: JobContext<'_>,
    files: Files,
    seed: Option<String>,
    is_undisturbed: impl FnOnce() -> bool,
) -> FinishedCell {
    let JobContext { job, stop, installer, .. } = context;
    let streams =
        Streams::new(job.stdin.clone().into(), job.progress.output.clone(), job.figure_limit)
            .with_console(job.console.clone());
    let cell = CellContext::new(files, streams, stop.clone(), job.memory_limit);
    let processes =
        Family::new(environment.launcher.clone(), installer.cloned(), job.access.clone(), &cell);
    let request = Request { language: job.language.name, seed, task: &job.task };
    let started = Instant::now();
    stop.allow(job.timeout);
    let (ending, cell) = interpreter.run(cell, |guest| {
        processes.open(guest, job.language.name)?;
        let notices = given.update(guest, context)?;
        let mut completion = job.runtime.handle(guest, &request)?;
        completion.notices.splice(..0, notices);
        Ok(completion)
    });
    processes.finish();
    let ending = if is_undisturbed() { ending } else { Err(Ended::Undermined) };
    let survived = ending.is_ok();
    let peak_memory = interpreter.memory().len() as u64;
    let mut report = CellReport::new(job, ending, &cell, started.elapsed(), peak_memory);
    note_old_driver(job, bundle, &mut report);
    FinishedCell { report, files: cell.fds, survived }
}

/// A seed for an interpreter that is fresh from the image.
pub(super) fn new_seed() -> io::Result<String> {
    random_hex::<32>()
}
