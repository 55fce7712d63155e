//! The reply to code that has run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::notice;
use crate::kernel::{CellReport, Verdict};
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::{Code, Refusal};
use crate::mcp::reply::{bytes_in_message, room_for_text};
use crate::mcp::resources;
use crate::session::{Artifact, CellResult, SessionState};

#[derive(Serialize, JsonSchema)]
pub(in crate::mcp) struct Ran {
    ok: bool,
    #[schemars(with = "String")]
    verdict: Verdict,
    stdout: String,
    stderr: String,
    result: Option<String>,
    exit_code: i32,
    timed_out: bool,
    output_truncated: bool,
    duration_ms: u128,
    peak_memory_kb: u64,
    session_id: Option<String>,
    #[schemars(with = "Option<String>")]
    session_state: Option<SessionState>,
    artifacts_created: Option<Vec<Made>>,
    lost_cells: Option<u64>,
    notice: Option<String>,
    // The rest are rare, and left out of the schema to keep the tool list small.
    #[schemars(skip)]
    tool_calls: Option<BTreeMap<String, u64>>,
    #[schemars(skip)]
    requests: Option<BTreeMap<String, u64>>,
    #[schemars(skip)]
    stdout_bytes: Option<u64>,
    #[schemars(skip)]
    stderr_bytes: Option<u64>,
    #[schemars(skip)]
    result_bytes: Option<u64>,
    #[serde(flatten)]
    #[schemars(skip)]
    timeout: Option<Refusal>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::mcp) struct Made {
    path: String,
    size: u64,
    mime: &'static str,
    resource: String,
}

impl From<&Artifact> for Made {
    fn from(file: &Artifact) -> Self {
        Self {
            path: file.path.to_string(),
            size: file.size,
            mime: resources::mime(file),
            resource: resources::uri(file),
        }
    }
}

/// Tells the model how to keep its work, if the code ran in no session.
pub(super) fn advise_session(mut result: CellResult) -> CellResult {
    if result.session.is_none() {
        result.report.notices.push("Nothing was kept: to keep variables and files, call session_start and pass its session_id.".into());
    }
    result
}

impl Ran {
    /// Also attaches the cell's figures to the call.
    pub(super) fn of(result: CellResult, call: &ToolCall) -> Self {
        let CellResult { mut report, session, artifacts, more_artifacts, kept_figures } = result;
        report.cut_to(room_for_text(&call.keeper.settings().limits), bytes_in_message);
        let (ok, timed_out) = (report.is_ok(), report.verdict == Verdict::OutOfTime);
        let CellReport { verdict, exit_code, stdout, stderr, result, .. } = report;
        let mut kept_figures = kept_figures.into_iter();
        report.figures.into_iter().for_each(|png| call.attach_figure(png, kept_figures.next()));
        let (stdout_bytes, stderr_bytes, result_bytes) =
            (stdout.cut_from, stderr.cut_from, result.as_ref().and_then(|result| result.cut_from));
        let (session_id, session_state) =
            session.map(|(id, state)| (id.to_string(), state)).unzip();
        let timeout = timed_out.then(|| {
            let longest = call.keeper.settings().limits.max_timeout_seconds;
            Refusal::new(
                Code::Timeout,
                format!("The code was stopped after its timeout of {} s.", report.timeout.as_secs_f64()),
                format!("Pass a larger `timeout` (up to {longest}), use run_submit for long work, or do less in one cell."),
            )
        });
        let unlisted = (more_artifacts > 0).then(|| {
            format!("{more_artifacts} more files were written; session_artifacts lists them all.")
        });
        Self {
            ok,
            verdict,
            stdout: stdout.text,
            stderr: stderr.text,
            result: result.map(|result| result.text),
            exit_code,
            timed_out,
            output_truncated: stdout_bytes.or(stderr_bytes).or(result_bytes).is_some(),
            duration_ms: report.duration.as_millis(),
            peak_memory_kb: report.peak_memory >> 10,
            session_id,
            session_state,
            artifacts_created: (!artifacts.is_empty())
                .then(|| artifacts.iter().map(Made::from).collect()),
            lost_cells: Some(report.lost_cells).filter(|lost| *lost > 0),
            notice: notice(report.notices.into_iter().chain(unlisted)),
            tool_calls: Some(report.calls.tool_calls).filter(|counts| !counts.is_empty()),
            requests: Some(report.calls.requests).filter(|counts| !counts.is_empty()),
            stdout_bytes,
            stderr_bytes,
            result_bytes,
            timeout,
        }
    }
}
