//! Draws an SVG or a page of a PDF. The file may be hostile, so a command of the toolbox does that
//! inside the sandbox, in a shell that runs once and is given none of the session's other files.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio_util::sync::CancellationToken;

use super::cells::Cells;
use super::jobs::JobFactory;
use super::permit::Permit;
use super::{Caller, JobOptions, SessionError, language_named};
use crate::bundle::Task;
use crate::kernel::{CellReport, Job, Progress, Verdict};
use crate::sandbox::{Captured, OutputMode};

/// Bounds on the picture's longer side, in pixels. Models shrink larger ones.
const SIZE: &str = "--at-least 800 --at-most 1600";
/// For the wait to start, and again for the work. Together they stay under the 60 s of many hosts.
const TIMEOUT: Duration = Duration::from_secs(25);
/// Enough for the largest picture in base64, even if it cannot be compressed.
const OUTPUT_BYTES: usize = 12 << 20;
/// What the command says may quote the file, so it is bounded like any output.
const LONGEST_MESSAGE: usize = 1024;
/// The shell's status for a command that was refused memory.
const KILLED: i32 = 137;

#[derive(Clone, Copy)]
pub(crate) enum Drawable {
    Svg,
    /// Counted from 1.
    PdfPage(u32),
}

pub(crate) struct Drawing {
    pub(crate) png: Vec<u8>,
    /// How many pages the file has.
    pub(crate) pages: u32,
    /// A sentence on what could not be drawn.
    pub(crate) flaws: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DrawError {
    #[error(transparent)]
    NotRun(#[from] SessionError),
    #[error("it takes more than {} s", TIMEOUT.as_secs())]
    OutOfTime,
    #[error("it needs more memory than a cell may use")]
    OutOfMemory,
    /// With what the command said.
    #[error("{0}")]
    Failed(String),
}

pub(crate) struct PageDrawer {
    pub(super) jobs: Arc<JobFactory>,
    pub(super) cells: Arc<Cells>,
    pub(super) closing: CancellationToken,
}

impl PageDrawer {
    pub(crate) async fn draw(
        &self,
        file: Vec<u8>,
        what: Drawable,
        cancel: CancellationToken,
    ) -> Result<Drawing, DrawError> {
        let choice = match what {
            Drawable::Svg => "--svg".into(),
            Drawable::PdfPage(number) => format!("--page {number}"),
        };
        let task = Task::Cell { code: format!("base64 -d | cellkeep-draw {choice} {SIZE}") };
        let options = JobOptions { stdin: BASE64_STANDARD.encode(file), ..JobOptions::default() };
        let job = Job {
            timeout: TIMEOUT,
            progress: Progress::new(OUTPUT_BYTES, OutputMode::Collected),
            ..self.jobs.create(language_named("bash")?, task, options)?
        };
        let permit = Permit::without_session(&Caller::new(None, cancel), &self.closing);
        read_answer(&self.cells.run(None, permit, Some(TIMEOUT), job).await?.report)
    }
}

fn read_answer(report: &CellReport) -> Result<Drawing, DrawError> {
    let said = report.stderr.text.trim().trim_start_matches("cellkeep-draw: ");
    let said = Captured::of(said, LONGEST_MESSAGE).text;
    let answer =
        report.stdout.text.trim_end().split_once('\n').and_then(|(pages, png)| {
            Some((pages.parse().ok()?, BASE64_STANDARD.decode(png).ok()?))
        });
    match (report.verdict, answer) {
        (Verdict::Finished, Some((pages, png))) => {
            Ok(Drawing { png, pages, flaws: Some(said).filter(|said| !said.is_empty()) })
        }
        _ if report.cancelled => Err(SessionError::Cancelled.into()),
        (Verdict::OutOfTime, _) => Err(DrawError::OutOfTime),
        (Verdict::OutOfMemory, _) => Err(DrawError::OutOfMemory),
        _ if report.exit_code == KILLED => Err(DrawError::OutOfMemory),
        _ => Err(DrawError::Failed(said)),
    }
}
