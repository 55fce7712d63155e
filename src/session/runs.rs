//! Cells that run in the background. The process that takes one runs it, and stores what it prints
//! and how it ends, for [other servers](super::run_reports) and for its own successor.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{SetOnce, oneshot};
use tokio_util::sync::CancellationToken;

use super::handle::{Handle, Need, Ticket};
use super::{Caller, Job, Keeper, Limits, Outcome, Refusal, Result, Watch};
use crate::sandbox::{Captured, Stream};
use crate::store::{AiSessionId, RunId, RunRecord, Store, StoreError};

/// How often a run stores its new output, and looks for another server's request that it stop.
const SHARING_INTERVAL: Duration = Duration::from_millis(250);

/// The runs that this process has taken.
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

pub(super) struct Run {
    pub(super) record: RunRecord,
    pub(super) watch: Arc<Watch>,
    pub(super) cancel: CancellationToken,
    end: SetOnce<(End, Share)>,
}

/// Part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct End {
    pub(super) at: Timestamp,
    pub(super) cancelled: bool,
    pub(super) result: Result<Outcome>,
}

/// What a run has printed so far. Part of the stored format.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Printed {
    pub(crate) stdout: Captured,
    pub(crate) stderr: Captured,
}

impl Run {
    pub(super) fn end(&self) -> Option<&End> {
        self.end.get().map(|(end, _)| end)
    }

    pub(super) async fn ended(&self) {
        self.end.wait().await;
    }

    pub(super) fn printed(&self) -> Printed {
        let [stdout, stderr] =
            [Stream::Stdout, Stream::Stderr].map(|stream| self.watch.output.so_far(stream));
        Printed { stdout, stderr }
    }
}

impl Runs {
    pub(super) fn get(&self, id: &RunId) -> Option<Arc<Run>> {
        self.all.lock().get(id).cloned()
    }

    fn admit(&self, run: &Arc<Run>, limits: &Limits) -> Result<()> {
        let (mut all, Limits { runs, runs_mb, .. }) = (self.all.lock(), *limits);
        let held = if all.len() as u64 >= runs {
            format!("{runs} runs already (the limit `runs`)")
        } else if self.bytes.load(Ordering::Relaxed) >= runs_mb << 20 {
            format!("{runs_mb} MiB of runs' results already (the limit `runs_mb`)")
        } else {
            all.insert(run.record.id.clone(), run.clone());
            return Ok(());
        };
        Err(Refusal::exhausted(
            format!("This server holds {held}."),
            "Use execute_code, or wait for finished runs to expire.",
        ))
    }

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
        self.all.lock().retain(|_, run| run.record.owner.as_ref() != Some(owner));
    }
}

impl Keeper {
    /// Queues the job, and answers once other servers can find it.
    pub(crate) async fn submit(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        job: Job,
    ) -> Result<RunRecord> {
        let session = self.session_for(caller, session_id, &job).await?;
        let id = session.as_ref().map(|session| session.record.id.clone());
        if let Some(id) = id.as_ref().filter(|id| !self.store.is_live(id)) {
            return Err(super::lifecycle::unknown_session(&id.to_string()));
        }
        let started_at = self.now();
        let record = RunRecord {
            id: RunId::random()?,
            owner: caller.owner.clone(),
            session: id,
            started_at,
            deadline: started_at.checked_add(job.timeout).unwrap_or(Timestamp::MAX),
        };
        // The run outlives the request, and so must not share its token.
        let runner = Caller { cancel: CancellationToken::new(), ..caller.clone() };
        let ticket = self.join(session.as_deref(), Need::EverythingInBackground, &runner)?;
        let (watch, cancel) = (job.watch.clone(), runner.cancel);
        let run = Arc::new(Run { record: record.clone(), watch, cancel, end: SetOnce::new() });
        self.runs.admit(&run, &self.settings.limits)?;
        let (keeper, (stored, is_stored)) = (self.clone(), oneshot::channel::<()>());
        self.work.spawn(async move {
            keeper.store_run(&run, |store, run| store.begin_run(&run.record)).await;
            drop(stored);
            keeper.carry_out(&run, session, ticket, job).await;
        });
        let _ = is_stored.await;
        Ok(record)
    }

    async fn carry_out(
        self: &Arc<Self>,
        run: &Arc<Run>,
        session: Option<Arc<Handle>>,
        ticket: Ticket,
        job: Job,
    ) {
        let (cancellation, description) = (ticket.cancellation.clone(), job.description());
        let mut result = tokio::select! {
            result = self.run_job(session, ticket, job) => result,
            never = self.share_progress(run) => match never {},
        };
        let cancelled =
            result.as_ref().map_or_else(|_| cancellation.has_come(), |outcome| outcome.cancelled);
        let is_cut_by_exit = cancelled && self.closing.is_cancelled();
        if let Some(outcome) = result.as_mut().ok().filter(|_| is_cut_by_exit) {
            outcome.notices.push("Its server stopped before it had finished.".into());
        }
        let never_started =
            run.record.session.clone().filter(|_| is_cut_by_exit && result.is_err());
        let (end, run) = (End { at: self.now(), cancelled, result }, run.clone());
        let ending = self.off_thread(move |keeper| {
            never_started.inspect(|session| keeper.note_never_started(session, &description));
            // First, so that a result which this server has given is never unknown to another.
            warn_unless_stored(&run, keeper.store.end_run(&run.record, &end));
            let share = keeper.runs.count(&end.result);
            let _ = run.end.set((end, share));
            Ok(())
        });
        let _ = ending.await;
    }

    async fn share_progress(self: &Arc<Self>, run: &Arc<Run>) -> std::convert::Infallible {
        let mut stored_bytes = 0;
        loop {
            tokio::time::sleep(SHARING_INTERVAL).await;
            if self.store.is_run_asked_to_stop(&run.record) {
                run.cancel.cancel();
            }
            let bytes = run.watch.output.total_bytes();
            if std::mem::replace(&mut stored_bytes, bytes) != bytes {
                self.store_run(run, |store, run| {
                    store.note_run_output(&run.record, &run.printed())
                })
                .await;
            }
        }
    }

    async fn store_run(
        self: &Arc<Self>,
        run: &Arc<Run>,
        write: fn(&Store, &Run) -> std::result::Result<(), StoreError>,
    ) {
        let run = run.clone();
        let writing = self.off_thread(move |keeper| {
            warn_unless_stored(&run, write(&keeper.store, &run));
            Ok(())
        });
        let _ = writing.await;
    }
}

/// A run that cannot be stored, as on a full disk, goes on. This server can still tell of it.
fn warn_unless_stored(run: &Run, stored: std::result::Result<(), StoreError>) {
    if let Err(error) = stored {
        tracing::warn!("cannot store the run {}: {error}", run.record.id);
    }
}
