//! Runs cells in the background. The process that takes one runs it, and stores what it prints and
//! how it ends, for [other servers](super::run_reports) and for its own successor.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::cells::Cells;
use super::clock::WallClock;
use super::open::OpenSession;
use super::permit::{Access, Permit};
use super::run_table::{Run, RunEnd, RunTable};
use super::scheduler::Scheduler;
use super::shutdown_notices::{self, ShutdownNotices};
use super::{Caller, CellResult, Limits, Result, WordedResult};
use crate::kernel::Job;
use crate::store::{RunId, RunRecord, Store, StoreError};

/// How often a run stores its new output, and looks for another server's request that it stop.
/// A person does not notice the delay, and the writes cost little.
const SHARING_INTERVAL: Duration = Duration::from_millis(250);

/// Puts a run's result into the words of the face that submitted it.
type Wording = fn(Result<CellResult>) -> WordedResult;

pub(crate) struct BackgroundRuns {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) cells: Arc<Cells>,
    pub(super) table: Arc<RunTable>,
    pub(super) notices: Arc<ShutdownNotices>,
    pub(super) limits: Limits,
    pub(super) clock: WallClock,
}

impl BackgroundRuns {
    /// Queues the job, and answers once other servers can find it.
    pub(crate) async fn submit(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        job: Job,
        wording: Wording,
    ) -> Result<RunRecord> {
        let session = self.cells.session_for(caller, session_id, &job).await?;
        if let Some(session) = &session {
            session.check_live(&self.store)?;
        }
        let started_at = self.clock.now();
        let record = RunRecord {
            id: RunId::random()?,
            owner: caller.owner.clone(),
            session: session.as_ref().map(|session| session.record.id.clone()),
            started_at,
            deadline: started_at.checked_add(job.timeout).unwrap_or(Timestamp::MAX),
        };
        // The run outlives the request, and so must not share its token.
        let runner = caller.with_cancel(CancellationToken::new());
        let permit = self.scheduler.enqueue(session.as_deref(), Access::Background, &runner)?;
        let run = Arc::new(Run::new(record.clone(), job.progress.clone(), runner.cancel));
        self.table.admit(&run, &self.limits)?;
        let (this, (stored, is_stored)) = (self.clone(), oneshot::channel::<()>());
        self.scheduler.tasks.spawn(async move {
            this.write(&run, |store, run| store.begin_run(&run.record)).await;
            drop(stored);
            this.run_to_end(run, session, permit, job, wording).await;
        });
        let _ = is_stored.await;
        Ok(record)
    }

    async fn run_to_end(
        self: &Arc<Self>,
        run: Arc<Run>,
        session: Option<Arc<OpenSession>>,
        permit: Permit,
        job: Job,
        wording: Wording,
    ) {
        let (cancellation, description) =
            (permit.cancellation.clone(), shutdown_notices::describe(&job));
        let mut result = wording(tokio::select! {
            result = self.cells.run(session, permit, None, job) => result,
            never = self.share_progress(&run) => match never {},
        });
        let cancelled = match &result {
            Ok(result) => result.report.cancelled,
            Err(_) => cancellation.is_cancelled(),
        };
        let is_cut_by_exit = cancelled && self.scheduler.closing.is_cancelled();
        if let Some(result) = result.as_mut().ok().filter(|_| is_cut_by_exit) {
            result.report.notices.push("Its server stopped before it had finished.".into());
        }
        let never_started = is_cut_by_exit && result.is_err();
        let (this, end) = (self.clone(), RunEnd { at: self.clock.now(), cancelled, result });
        let finish = move || {
            if let Some(session) = run.record.session.as_ref().filter(|_| never_started) {
                this.notices.leave_never_started(session, &description);
            }
            // Stored first, so that a result which this server has given is known to the others.
            warn_unless_stored(&run, this.store.end_run(&run.record, &end));
            this.table.finish(&run, end);
            Ok(())
        };
        let _ = self.scheduler.run_blocking(finish).await;
    }

    async fn share_progress(&self, run: &Arc<Run>) -> std::convert::Infallible {
        let mut stored_bytes = 0;
        loop {
            tokio::time::sleep(SHARING_INTERVAL).await;
            if self.store.is_run_asked_to_stop(&run.record) {
                run.cancel.cancel();
            }
            let bytes = run.progress.output.total_bytes();
            if std::mem::replace(&mut stored_bytes, bytes) != bytes {
                self.write(run, |store, run| store.note_run_output(&run.record, &run.printed()))
                    .await;
            }
        }
    }

    async fn write(
        &self,
        run: &Arc<Run>,
        write: fn(&Store, &Run) -> std::result::Result<(), StoreError>,
    ) {
        let (store, run) = (self.store.clone(), run.clone());
        let write = move || {
            warn_unless_stored(&run, write(&store, &run));
            Ok(())
        };
        let _ = self.scheduler.run_blocking(write).await;
    }
}

/// A run that cannot be stored, as on a full disk, goes on. This server can still report on it.
fn warn_unless_stored(run: &Run, stored: std::result::Result<(), StoreError>) {
    if let Err(error) = stored {
        tracing::warn!("cannot store the run {}: {error}", run.record.id);
    }
}
