//! The tools for cells that run in the background.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::code::{CODECALC_ONLY, ExecuteCode};
use super::period;
use super::ran::{Ran, advise_session};
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::Refusal;
use crate::mcp::reply::{bytes_in_message, room_for_text};
use crate::mcp::tool::{Effect, Group, Tool};
use crate::sandbox::Captured;
use crate::session::{
    CellResult, Limits, Printed, RunResult, RunState, SessionError, WordedResult,
};
use crate::store::RunRecord;

#[derive(Serialize, JsonSchema)]
pub(super) struct RunStatus {
    run_id: String,
    state: &'static str,
    session_id: Option<String>,
    /// Seconds since 1970.
    started_at: f64,
    deadline: f64,
}

impl RunStatus {
    fn of(run: &RunRecord, state: RunState) -> Self {
        let state = match state {
            RunState::Running => "running",
            RunState::Finished => "finished",
            RunState::Cancelled => "cancelled",
        };
        let [started_at, deadline] =
            [run.started_at, run.deadline].map(|time| time.as_duration().as_secs_f64());
        Self {
            run_id: run.id.to_string(),
            state,
            session_id: run.session.as_ref().map(ToString::to_string),
            started_at,
            deadline,
        }
    }
}

/// A run's result as it is stored, for whichever server is asked about it.
fn in_words(result: std::result::Result<CellResult, SessionError>) -> WordedResult {
    result.map(advise_session).map_err(|error| Refusal::from(error).into())
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RunSubmit(ExecuteCode);

impl Tool for RunSubmit {
    const NAME: &str = "run_submit";
    const GROUP: Group = Group::Runs;
    const EFFECT: Effect = Effect::RunsCode;
    const TOLERATED: &[&str] = CODECALC_ONLY;
    type Output = RunStatus;

    fn description(limits: &Limits) -> String {
        format!(
            "Start a cell in the background, and get a run_id for run_inspect and run_cancel. For work too \
             long for execute_code: set `timeout` ({} s unless given, up to {}). The session's other cells wait behind it; \
             its files stay usable. It is cancelled if this server exits. Its result is kept {}.",
            limits.timeout_seconds,
            limits.max_timeout_seconds,
            period(limits.run_keep_seconds)
        )
    }

    async fn call(mut self, call: &ToolCall) -> Result<RunStatus> {
        let job = self.0.background_job(call)?;
        let run = call
            .keeper
            .runs
            .submit(&call.caller().await?, self.0.session_id(), job, in_words)
            .await?;
        // However quick the cell, its result is for run_inspect to give.
        Ok(RunStatus::of(&run, RunState::Running))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RunInspect {
    run_id: String,
    /// Seconds to wait for the end
    #[serde(default)]
    wait: f64,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RunReport {
    #[serde(flatten)]
    status: RunStatus,
    #[serde(flatten)]
    so_far: Option<SoFar>,
    #[serde(flatten)]
    ran: Option<Ran>,
}

#[derive(Serialize, JsonSchema)]
struct SoFar {
    stdout: String,
    stderr: String,
    output_truncated: bool,
    notice: Option<String>,
}

impl Tool for RunInspect {
    const NAME: &str = "run_inspect";
    const GROUP: Group = Group::Runs;
    const EFFECT: Effect = Effect::Reads;
    type Output = RunReport;

    fn description(_: &Limits) -> String {
        "Look at a run from run_submit, or wait for it. `state` is running (with the output so far), finished or cancelled \
         (with execute_code's reply). Can be repeated."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<RunReport> {
        let limits = &call.keeper.settings().limits;
        let longest = limits.max_timeout_seconds.max(limits.timeout_seconds) as f64;
        let wait = Duration::try_from_secs_f64(self.wait.min(longest)).map_err(|_| {
            Refusal::invalid(format!("`wait` is {}.", self.wait), "Give 0 or more seconds.")
        })?;
        let report =
            call.keeper.run_monitor.inspect(&call.caller().await?, &self.run_id, wait).await?;
        let status = RunStatus::of(&report.record, report.state);
        let (Printed { mut stdout, mut stderr }, notice) = match report.result {
            RunResult::Ran(result) => {
                return Ok(RunReport { status, so_far: None, ran: Some(Ran::of(*result, call)) });
            }
            RunResult::NotRun(error) if report.state == RunState::Cancelled => {
                (Printed::default(), Some(Refusal::from(error).error))
            }
            RunResult::NotRun(error) => return Err(error.into()),
            RunResult::Partial { printed, notice } => (printed, notice),
        };
        let mut streams = [&mut stdout, &mut stderr];
        Captured::cut_together(&mut streams, room_for_text(limits), bytes_in_message);
        let output_truncated = stdout.cut_from.or(stderr.cut_from).is_some();
        let so_far = SoFar { stdout: stdout.text, stderr: stderr.text, output_truncated, notice };
        Ok(RunReport { status, so_far: Some(so_far), ran: None })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RunCancel {
    run_id: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Cancelled {
    run_id: String,
    cancelled: bool,
    state: &'static str,
}

impl Tool for RunCancel {
    const NAME: &str = "run_cancel";
    const GROUP: Group = Group::Runs;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: true };
    type Output = Cancelled;

    fn description(_: &Limits) -> String {
        "Stop a run from run_submit; it has stopped when this answers. The session lives on, and run_inspect still gives the \
         output. `cancelled` is false if the run had already ended."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Cancelled> {
        let stopped = call.keeper.run_monitor.cancel(&call.caller().await?, &self.run_id).await?;
        let RunStatus { run_id, state, .. } =
            RunStatus::of(&stopped.report.record, stopped.report.state);
        Ok(Cancelled { run_id, cancelled: stopped.by_this_call, state })
    }
}
