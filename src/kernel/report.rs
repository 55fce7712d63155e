//! What came of running code.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::access::CallCounts;
use crate::bundle::{Completion, Variable};
use crate::sandbox::{Captured, CellContext, Ended, Reason, Stream};
use crate::workspace::Activity;

/// The statuses that a native process would have had.
const KILLED: i32 = -9;
const INTERRUPTED: i32 = 130;
const ABORTED: i32 = 134;
/// A driver's notices pass through user code, so they are bounded like any output.
const MAX_DRIVER_NOTICES: usize = 8;
const MAX_NOTICE_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    #[serde(rename = "OK")]
    Finished,
    #[serde(rename = "OLE")]
    OutputCut,
    #[serde(rename = "RTE")]
    Failed,
    #[serde(rename = "TLE")]
    OutOfTime,
    #[serde(rename = "MLE")]
    OutOfMemory,
}

/// A job that has run: its report, and what it did to the files and the variables.
pub(crate) struct Execution {
    pub(crate) report: CellReport,
    pub(crate) activity: Activity,
    /// Whether the variables went back to the last checkpoint.
    pub(crate) rolled_back: bool,
}

impl Execution {
    pub(super) fn new(mut report: CellReport, activity: Activity) -> Self {
        report.notices.extend(activity.notices.iter().cloned());
        Self { report, activity, rolled_back: false }
    }
}

/// How a job ended and what it printed. Part of the stored format, in a background run's result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CellReport {
    pub(crate) verdict: Verdict,
    pub(crate) exit_code: i32,
    pub(crate) cancelled: bool,
    pub(crate) stdout: Captured,
    pub(crate) stderr: Captured,
    pub(crate) result: Option<Captured>,
    #[serde(with = "in_base64")]
    pub(crate) figures: Vec<Vec<u8>>,
    pub(crate) variables: Vec<Variable>,
    /// The time that the code was allowed, and the time that it took.
    pub(crate) timeout: Duration,
    pub(crate) duration: Duration,
    /// The size of the interpreter's memory, which never shrinks.
    pub(crate) peak_memory: u64,
    /// How many earlier cells were found never to have been saved.
    pub(crate) lost_cells: u64,
    #[serde(default, skip_serializing_if = "CallCounts::is_empty")]
    pub(crate) calls: CallCounts,
    /// A sentence on each unusual thing. Every face shows them as they are.
    pub(crate) notices: Vec<String>,
}

impl CellReport {
    pub(super) fn new(
        job: &Job,
        ending: Result<Completion, Ended>,
        cell: &CellContext,
        duration: Duration,
        peak_memory: u64,
    ) -> Self {
        let mut notices = Vec::new();
        let (calls, has_ended) = (job.access.finish(), ending.is_err());
        let completion = ending.unwrap_or_else(|ended| {
            let exit_code = if let Ended::Exited(status) = ended { status } else { ABORTED };
            if matches!(ended, Ended::Crashed(_)) {
                let _ = cell.print(Stream::Stderr, format!("Fatal: {ended}\n").as_bytes());
            }
            // A person at a console has already seen an exit or a crash, and needs no notice.
            if job.console.is_none() || ended == Ended::Stopped {
                notices.push(format!("The cell ended because {ended}."));
            }
            Completion {
                exit_code,
                // Out of memory, Ruby exits and the others crash. The verdict below also requires
                // that memory was in fact refused.
                out_of_memory: matches!(ended, Ended::Crashed(_) | Ended::Exited(_)),
                ..Completion::default()
            }
        });
        notices.extend(
            completion
                .notices
                .iter()
                .take(MAX_DRIVER_NOTICES)
                .map(|notice| Captured::of(notice, MAX_NOTICE_BYTES).text),
        );
        let (stdout, stderr) = (
            job.progress.output.so_far(Stream::Stdout),
            job.progress.output.so_far(Stream::Stderr),
        );
        let result = completion
            .result
            .map(|text| Captured::of_ends(&text, completion.result_bytes, job.output_limit));
        let is_cut =
            [&stdout, &stderr].into_iter().chain(&result).any(|text| text.cut_from.is_some());
        let stopped = cell.interrupted.map(|(reason, _)| reason);
        let (verdict, exit_code) = match (stopped, completion.exit_code) {
            (Some(Reason::Timeout), _) => (Verdict::OutOfTime, KILLED),
            (Some(Reason::Cancelled), _) => (Verdict::Failed, INTERRUPTED),
            (None, 0) if is_cut => (Verdict::OutputCut, 0),
            (None, 0) => (Verdict::Finished, 0),
            (None, status) if completion.out_of_memory && cell.shortage.is_some() => {
                (Verdict::OutOfMemory, status)
            }
            (None, status) => (Verdict::Failed, status),
        };
        let cancelled = stopped == Some(Reason::Cancelled);
        if cancelled && job.console.is_none() {
            notices.push("The cell was cancelled.".into());
        }
        if !calls.is_empty() && (has_ended || stopped.is_some()) && job.console.is_none() {
            notices.push("The tool calls and requests that it had sent are not undone, and any that were cut short may still have taken effect.".into());
        }
        notices.extend(cell.shortage.map(|limit| format!("Memory was refused: {limit}.")));
        let figures = cell.shared.streams.take_figures();
        if figures.dropped > 0 {
            notices.push(format!("{} figures were left out, as too many for one reply (the limit `images`) or too large: save them as files.", figures.dropped));
        }
        Self {
            verdict,
            exit_code,
            cancelled,
            stdout,
            stderr,
            result,
            figures: figures.kept,
            variables: completion.variables,
            timeout: job.timeout,
            duration,
            peak_memory,
            lost_cells: 0,
            calls,
            notices,
        }
    }

    pub(super) fn note_lost(&mut self, lost: u64) {
        self.lost_cells = lost;
        if lost > 0 {
            let cells = if lost == 1 { "earlier cell was" } else { "earlier cells were" };
            self.notices.push(format!("{lost} {cells} never saved, and the variables went back to before that. Files written then are still there."));
        }
    }

    pub(crate) fn is_ok(&self) -> bool {
        matches!(self.verdict, Verdict::Finished | Verdict::OutputCut)
    }

    /// Cuts the outputs further, until their `cost` together is within `room`.
    pub(crate) fn cut_to(&mut self, room: usize, cost: fn(&str) -> usize) {
        let mut texts = Vec::from_iter(
            [&mut self.stdout, &mut self.stderr].into_iter().chain(&mut self.result),
        );
        if Captured::cut_together(&mut texts, room, cost) {
            self.notices
                .push("The output was cut to fit in one reply (the limit `reply_mb`).".into());
            if self.verdict == Verdict::Finished {
                self.verdict = Verdict::OutputCut;
            }
        }
    }
}

mod in_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(all: &[Vec<u8>], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(all.iter().map(|bytes| BASE64_STANDARD.encode(bytes)))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Vec<Vec<u8>>, D::Error> {
        let texts = Vec::<String>::deserialize(input)?;
        texts.iter().map(|text| BASE64_STANDARD.decode(text).map_err(de::Error::custom)).collect()
    }
}
