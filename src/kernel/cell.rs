//! Runs one job in an interpreter that is ready. Every guest request goes through here.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use super::{CellReport, Environment, JobContext};
use crate::bundle::Request;
use crate::process::Family;
use crate::sandbox::{CellContext, Ended, Interpreter, Streams};
use crate::store::random_hex;
use crate::workspace::{FdTable, Files};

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
    interpreter: &mut Interpreter,
    JobContext { job, stop, installer, .. }: JobContext<'_>,
    files: Files,
    seed: Option<String>,
    is_undisturbed: impl FnOnce() -> bool,
) -> FinishedCell {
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
        job.runtime.handle(guest, &request)
    });
    processes.finish();
    let ending = if is_undisturbed() { ending } else { Err(Ended::Undermined) };
    let survived = ending.is_ok();
    let peak_memory = interpreter.memory().len() as u64;
    let report = CellReport::new(job, ending, &cell, started.elapsed(), peak_memory);
    FinishedCell { report, files: cell.fds, survived }
}

/// A seed for an interpreter that is fresh from the image.
pub(super) fn new_seed() -> io::Result<String> {
    random_hex::<32>()
}
