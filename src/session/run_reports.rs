//! Looking at a background run, waiting for it and stopping it, whichever server has taken it.

use std::sync::Arc;
use std::time::Duration;

use super::handle::Cancellation;
use super::runs::{End, Printed, Run};
use super::{Caller, Code, Keeper, Outcome, Refusal, Result, quoted};
use crate::store::{AiSessionId, FoundRun, RunId, RunRecord};

/// How often another server's run is looked at, while it is waited for.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A cell stops within about two seconds, so a longer wait means that its server is stuck.
const STOPPING_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunState {
    Running,
    Finished,
    Cancelled,
}

pub(crate) struct RunReport {
    pub(crate) record: RunRecord,
    pub(crate) state: RunState,
    pub(crate) result: RunResult,
}

pub(crate) enum RunResult {
    Ran(Box<Outcome>),
    Refused(Refusal),
    /// It is still running, or was stopped without a result.
    Partial {
        printed: Printed,
        notice: Option<String>,
    },
}

impl RunReport {
    fn ended(record: RunRecord, End { cancelled, result, .. }: End) -> Self {
        let result = match result {
            Ok(outcome) => RunResult::Ran(Box::new(outcome)),
            Err(refusal) if cancelled => {
                RunResult::Partial { printed: Printed::default(), notice: Some(refusal.error) }
            }
            Err(refusal) => RunResult::Refused(refusal),
        };
        Self {
            record,
            state: if cancelled { RunState::Cancelled } else { RunState::Finished },
            result,
        }
    }

    fn of(run: &Run) -> Self {
        let record = run.record.clone();
        if let Some(end) = run.end() {
            return Self::ended(record, end.clone());
        }
        let notice = run.watch.setup.lock().take();
        Self {
            record,
            state: RunState::Running,
            result: RunResult::Partial { printed: run.printed(), notice },
        }
    }
}

impl Keeper {
    /// Tells of a run once it has ended, or `wait` has passed.
    pub(crate) async fn inspect_run(
        self: &Arc<Self>,
        caller: &Caller,
        run_id: &str,
        wait: Duration,
    ) -> Result<RunReport> {
        caller.let_later_calls_pass();
        let id = RunId::parse(run_id).ok_or_else(|| self.unknown_run(run_id))?;
        let cancellation = Cancellation::by_client(caller);
        if let Some(run) = self.own_run(caller, &id) {
            let _ = tokio::time::timeout(wait, cancellation.unless(run.ended())).await;
            return Ok(RunReport::of(&run));
        }
        let deadline = tokio::time::Instant::now() + wait;
        loop {
            let (owner, id) = (caller.owner.clone(), id.clone());
            let report =
                self.off_thread(move |keeper| keeper.stored_run(owner.as_ref(), &id)).await?;
            let pause = POLL_INTERVAL.min(deadline.duration_since(tokio::time::Instant::now()));
            let is_over = pause.is_zero() || cancellation.has_come() || self.closing.is_cancelled();
            if report.state != RunState::Running || is_over {
                return Ok(report);
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// Stops a run, waits for it to end, and gives whether this call is what stopped it.
    pub(crate) async fn cancel_run(
        self: &Arc<Self>,
        caller: &Caller,
        run_id: &str,
    ) -> Result<(RunReport, bool)> {
        let before = self.inspect_run(caller, run_id, Duration::ZERO).await?;
        if before.state != RunState::Running {
            return Ok((before, false));
        }
        match self.own_run(caller, &before.record.id) {
            Some(run) => run.cancel.cancel(),
            None => {
                self.off_thread(move |keeper| Ok(keeper.store.ask_run_to_stop(&before.record)?))
                    .await?
            }
        }
        let after = self.inspect_run(caller, run_id, STOPPING_PATIENCE).await?;
        match after.state {
            RunState::Running => Err(Refusal::new(
                Code::Timeout,
                "The run has been asked to stop, but has not yet done so.",
                "Look at it again with run_inspect. Its server may have been suspended.",
            )),
            state => Ok((after, state == RunState::Cancelled)),
        }
    }

    fn own_run(&self, caller: &Caller, id: &RunId) -> Option<Arc<Run>> {
        self.runs.get(id).filter(|run| run.record.owner == caller.owner)
    }

    fn stored_run(&self, owner: Option<&AiSessionId>, id: &RunId) -> Result<RunReport> {
        let unknown = || self.unknown_run(&id.to_string());
        let found = self.store.find_run(id)?.filter(|found| found.record.owner.as_ref() == owner);
        let FoundRun { record, has_server } = found.ok_or_else(unknown)?;
        if let Some(end) = self.store.run_end::<End>(&record)? {
            let is_kept = end.at > self.ago(self.settings.limits.run_keep_seconds);
            return if is_kept { Ok(RunReport::ended(record, end)) } else { Err(unknown()) };
        }
        let printed = self.store.run_output(&record)?.unwrap_or_default();
        let notice = (!has_server).then(|| {
            "The server that had this run was killed before the run's end was stored. Its session has the variables of the last cell that was saved, and any files that the run wrote."
                .into()
        });
        let state = if has_server { RunState::Running } else { RunState::Cancelled };
        Ok(RunReport { record, state, result: RunResult::Partial { printed, notice } })
    }

    fn unknown_run(&self, id: &str) -> Refusal {
        Refusal::invalid(
            format!("There is no run {} in this conversation.", quoted(id)),
            format!(
                "A run is kept for {} minutes after its end, or until its session is stopped. What it left in its session is still there.",
                self.settings.limits.run_keep_seconds.div_ceil(60)
            ),
        )
    }
}
