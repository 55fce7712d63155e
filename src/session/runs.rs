//! Cells that run in the background. They belong to this process and are not stored.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use super::handle::Need;
use super::{Caller, Job, Keeper, Limits, Outcome, Refusal, Result, Watch, quoted};
use crate::store::{AiSessionId, RunId, SessionId};

#[derive(Default)]
pub(super) struct Runs {
    all: Mutex<HashMap<RunId, Arc<Run>>>,
    /// The size of the results that are held.
    bytes: Arc<AtomicU64>,
}

/// One result's part of [`Runs::bytes`], given back when dropped.
struct Share {
    total: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for Share {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

pub(crate) struct Run {
    pub(crate) id: RunId,
    pub(crate) session: Option<SessionId>,
    pub(crate) started_at: Timestamp,
    /// When it runs out of time if it does not have to wait for its session.
    pub(crate) deadline: Timestamp,
    pub(crate) watch: Arc<Watch>,
    owner: Option<AiSessionId>,
    cancel: CancellationToken,
    end: SetOnce<End>,
}

pub(crate) struct End {
    at: Timestamp,
    pub(crate) cancelled: bool,
    pub(crate) result: Result<Outcome>,
    _share: Share,
}

impl Run {
    pub(crate) fn end(&self) -> Option<&End> {
        self.end.get()
    }
}

impl Runs {
    fn count(&self, result: &Result<Outcome>) -> Share {
        let bytes = result.as_ref().map_or(0, |outcome| {
            // The run's `Watch` holds the streams too.
            let streams = 2 * (outcome.stdout.text.len() + outcome.stderr.text.len());
            let echoed = outcome.result.as_ref().map_or(0, |result| result.text.len());
            (streams + echoed + outcome.figures.iter().map(Vec::len).sum::<usize>()) as u64
        });
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        Share { total: self.bytes.clone(), bytes }
    }

    pub(super) fn forget_ended(&self, before: Timestamp) {
        self.all.lock().retain(|_, run| run.end().is_none_or(|end| end.at > before));
    }

    /// Drops the runs of an AI session that has ended. They are cancelled with its sessions.
    pub(super) fn forget_all_of(&self, owner: &AiSessionId) {
        self.all.lock().retain(|_, run| run.owner.as_ref() != Some(owner));
    }
}

impl Keeper {
    pub(crate) async fn submit(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        job: Job,
    ) -> Result<Arc<Run>> {
        let session = self.session_for(caller, session_id, &job).await?;
        if let Some(id) =
            session.as_ref().map(|session| &session.record.id).filter(|id| !self.store.is_live(id))
        {
            return Err(super::lifecycle::unknown_session(&id.to_string()));
        }
        let mut runs = self.runs.all.lock();
        let Limits { runs: most, runs_mb, .. } = self.settings.limits;
        let full = if runs.len() as u64 >= most {
            Some(format!("{most} runs already (the limit `runs`)"))
        } else if self.runs.bytes.load(Ordering::Relaxed) >= runs_mb << 20 {
            Some(format!("{runs_mb} MiB of runs' results already (the limit `runs_mb`)"))
        } else {
            None
        };
        if let Some(held) = full {
            return Err(Refusal::exhausted(
                format!("This server holds {held}."),
                "Use execute_code, or wait for finished runs to expire.",
            ));
        }
        // The run outlives the request, and so must not share its token.
        let runner = Caller { cancel: CancellationToken::new(), ..caller.clone() };
        let ticket = self.join(session.as_deref(), Need::EverythingInBackground, &runner)?;
        let started_at = self.now();
        let run = Arc::new(Run {
            id: RunId::random()?,
            session: session.as_ref().map(|session| session.record.id.clone()),
            started_at,
            deadline: started_at.checked_add(job.timeout).unwrap_or(Timestamp::MAX),
            watch: job.watch.clone(),
            owner: runner.owner,
            cancel: runner.cancel,
            end: SetOnce::new(),
        });
        runs.insert(run.id.clone(), run.clone());
        let (keeper, running, cancellation) =
            (self.clone(), run.clone(), ticket.cancellation.clone());
        self.work.spawn(async move {
            let description = job.description();
            let result = keeper.run_job(session, ticket, job).await;
            if result.is_err()
                && keeper.closing.is_cancelled()
                && let Some(session) = running.session.clone()
            {
                let noted = keeper.off_thread(move |keeper| {
                    keeper.note_never_started(&session, &description);
                    Ok(())
                });
                let _ = noted.await;
            }
            let cancelled = result
                .as_ref()
                .map_or_else(|_| cancellation.has_come(), |outcome| outcome.cancelled);
            let _share = keeper.runs.count(&result);
            let _ = running.end.set(End { at: keeper.now(), cancelled, result, _share });
        });
        Ok(run)
    }

    pub(crate) fn run(&self, caller: &Caller, run_id: &str) -> Result<Arc<Run>> {
        let run = RunId::parse(run_id).and_then(|id| self.runs.all.lock().get(&id).cloned());
        run.filter(|run| run.owner == caller.owner).ok_or_else(|| {
            Refusal::invalid(
                format!("There is no run {} in this conversation on this server.", quoted(run_id)),
                format!(
                    "A run belongs to the server process that started it, and is kept for {} minutes after its end. What it left in its session is still there.",
                    self.settings.limits.run_keep_seconds.div_ceil(60)
                ),
            )
        })
    }

    /// Stops a run, waits for it to end, and gives whether this call is what stopped it.
    pub(crate) async fn cancel_run(
        &self,
        caller: &Caller,
        run_id: &str,
    ) -> Result<(Arc<Run>, bool)> {
        let run = self.run(caller, run_id)?;
        caller.let_later_calls_pass();
        let was_running = run.end().is_none();
        run.cancel.cancel();
        let stopped = run.end.wait().await.cancelled && was_running;
        Ok((run, stopped))
    }
}
