//! Looking at a background run, waiting for it and stopping it, whichever server has taken it.

use std::sync::Arc;
use std::time::Duration;

use super::clock::WallClock;
use super::permit::Cancellation;
use super::run_table::{Run, RunEnd, RunTable};
use super::scheduler::Scheduler;
use super::{Caller, CellResult, Printed, Result, SessionError, WordedError};
use crate::store::{AiSessionId, FoundRun, RunId, RunRecord, Store};

/// How often another server's run is looked at, while it is waited for. Each look reads a few
/// small files.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A cell stops within about two seconds, so a longer wait means that its server is stuck.
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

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
    Ran(Box<CellResult>),
    /// Its cell never started.
    NotRun(WordedError),
    /// It is still running, or its server was killed.
    Partial {
        printed: Printed,
        notice: Option<String>,
    },
}

/// A run after a request to stop it.
pub(crate) struct StoppedRun {
    pub(crate) report: RunReport,
    /// False if it ended by itself, or had been stopped before.
    pub(crate) by_this_call: bool,
}

impl RunReport {
    fn ended(record: RunRecord, RunEnd { cancelled, result, .. }: RunEnd) -> Self {
        let result = match result {
            Ok(result) => RunResult::Ran(Box::new(result)),
            Err(error) => RunResult::NotRun(error),
        };
        let state = if cancelled { RunState::Cancelled } else { RunState::Finished };
        Self { record, state, result }
    }

    fn of(run: &Run) -> Self {
        let record = run.record.clone();
        if let Some(end) = run.end() {
            return Self::ended(record, end.clone());
        }
        let notice = run.progress.setup.lock().take();
        let result = RunResult::Partial { printed: run.printed(), notice };
        Self { record, state: RunState::Running, result }
    }
}

pub(crate) struct RunMonitor {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) table: Arc<RunTable>,
    /// How long a run is kept after its end.
    pub(super) keep_seconds: u64,
    pub(super) clock: WallClock,
}

impl RunMonitor {
    /// Reports on a run once it has ended, or `wait` has passed.
    pub(crate) async fn inspect(
        self: &Arc<Self>,
        caller: &Caller,
        run_id: &str,
        wait: Duration,
    ) -> Result<RunReport> {
        caller.let_later_calls_pass();
        let id = RunId::parse(run_id).ok_or_else(|| self.unknown(run_id))?;
        let cancellation = Cancellation::by_client_only(caller);
        if let Some(run) = self.table.get(caller.owner.as_ref(), &id) {
            let _ = tokio::time::timeout(wait, cancellation.or_cancelled(run.wait_for_end())).await;
            return Ok(RunReport::of(&run));
        }
        let deadline = tokio::time::Instant::now() + wait;
        loop {
            let (this, owner, id) = (self.clone(), caller.owner.clone(), id.clone());
            let read = move || this.read_stored(owner.as_ref(), &id);
            let report = self.scheduler.run_blocking(read).await?;
            let pause = POLL_INTERVAL.min(deadline.duration_since(tokio::time::Instant::now()));
            let is_cancelled = cancellation.is_cancelled() || self.scheduler.closing.is_cancelled();
            if report.state != RunState::Running || pause.is_zero() || is_cancelled {
                return Ok(report);
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// Stops a run, and waits for it to end.
    pub(crate) async fn cancel(
        self: &Arc<Self>,
        caller: &Caller,
        run_id: &str,
    ) -> Result<StoppedRun> {
        let report = self.inspect(caller, run_id, Duration::ZERO).await?;
        if report.state != RunState::Running {
            return Ok(StoppedRun { report, by_this_call: false });
        }
        match self.table.get(caller.owner.as_ref(), &report.record.id) {
            Some(run) => run.cancel.cancel(),
            None => {
                let store = self.store.clone();
                let ask = move || Ok(store.ask_run_to_stop(&report.record)?);
                self.scheduler.run_blocking(ask).await?;
            }
        }
        let report = self.inspect(caller, run_id, STOP_TIMEOUT).await?;
        match report.state {
            RunState::Running => Err(SessionError::RunNotStopped),
            state => Ok(StoppedRun { report, by_this_call: state == RunState::Cancelled }),
        }
    }

    fn read_stored(&self, owner: Option<&AiSessionId>, id: &RunId) -> Result<RunReport> {
        let unknown = || self.unknown(&id.to_string());
        let found = self.store.find_run(id)?.filter(|found| found.record.owner.as_ref() == owner);
        let FoundRun { record, has_server } = found.ok_or_else(unknown)?;
        if let Some(end) = self.store.run_end::<RunEnd>(&record)? {
            let is_kept = end.at > self.clock.seconds_ago(self.keep_seconds);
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

    fn unknown(&self, id: &str) -> SessionError {
        SessionError::UnknownRun { id: id.into(), keep_seconds: self.keep_seconds }
    }
}
