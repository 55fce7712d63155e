//! Runs one job in an interpreter that is ready. Every guest request goes through here.

use std::io;
use std::time::Instant;

use super::{CellReport, JobContext};
use crate::bundle::Request;
use crate::sandbox::{CellContext, Ended, Interpreter};
use crate::services::{Services, door};
use crate::store::random_hex;
use crate::workspace::Files;

/// A job that has run, with the files that it was given.
pub(super) struct FinishedCell {
    pub(super) report: CellReport,
    pub(super) files: Files,
    /// False if the interpreter ended in the middle of the cell, and cannot be used again.
    pub(super) survived: bool,
}

/// Runs the job, whose time counts from here.
///
/// `is_undisturbed` is asked afterwards whether the checkpoint under the interpreter is unchanged.
/// If it is not, the cell's result cannot be trusted, and the interpreter counts as ended.
pub(super) fn run_cell(
    interpreter: &mut Interpreter,
    JobContext { job, stop, .. }: JobContext<'_>,
    files: Files,
    seed: Option<String>,
    is_undisturbed: impl FnOnce() -> bool,
) -> FinishedCell {
    let cell = CellContext::new(
        files,
        job.stdin.clone().into(),
        job.progress.output.clone(),
        stop.clone(),
        job.memory_limit,
        job.figure_limit,
    )
    .with_console(job.console.clone());
    let request = Request { language: job.language.name, seed, task: &job.task };
    let started = Instant::now();
    stop.allow(job.timeout);
    let (ending, mut cell) = interpreter.run(cell, |guest| {
        door::open(guest, Services::standard())?;
        job.runtime.handle(guest, &request)
    });
    let ending = if is_undisturbed() { ending } else { Err(Ended::Undermined) };
    let survived = ending.is_ok();
    let peak_memory = interpreter.memory().len() as u64;
    let report = CellReport::new(job, ending, &mut cell, started.elapsed(), peak_memory);
    FinishedCell { report, files: cell.files, survived }
}

/// A seed for an interpreter that is fresh from the image.
pub(super) fn new_seed() -> io::Result<String> {
    random_hex::<32>()
}
