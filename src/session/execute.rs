//! Running code: waiting for a turn, and handing the job to a thread of its own.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use super::handle::{Handle, Need, Ticket, within};
use super::outcome::SessionState;
use super::turn::Turn;
use super::{Artifact, Caller, Job, Keeper, Options, Outcome, Place, Refusal, Result};
use crate::bundle::Task;
use crate::language::Language;
use crate::sandbox::{Reason, Stop, run_on_guest_thread};
use crate::store::{SessionLock, SessionRecord};
use crate::workspace::{Activity, ClientFiles, Workspace};

/// The way back to a caller. Sending lets the session's next call go on.
pub(super) struct Reply<T> {
    sender: Option<oneshot::Sender<Result<T>>>,
    place: Option<Place>,
}

impl<T> Reply<T> {
    /// Only the first answer counts.
    pub(super) fn send(&mut self, answer: Result<T>) {
        if let Some(sender) = self.sender.take() {
            let _ = sender.send(answer);
        }
        self.place = None;
    }
}

impl Keeper {
    /// Runs a cell in the session, or with no session just once. A file runs in a new interpreter.
    pub(crate) async fn execute(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        job: Job,
    ) -> Result<Outcome> {
        let session = self.session_for(caller, session_id, &job).await?;
        let ticket = self.join(session.as_deref(), Need::Everything, caller)?;
        self.run_job(session, ticket, job).await
    }

    pub(super) async fn session_for(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        job: &Job,
    ) -> Result<Option<Arc<Handle>>> {
        let has_default = caller.owner.is_some() || self.settings.remember;
        if session_id.is_none() && !has_default && matches!(job.task, Task::Cell { .. }) {
            return Ok(None);
        }
        self.resolve(caller, session_id, job.language).await.map(Some)
    }

    pub(super) async fn run_job(
        self: &Arc<Self>,
        session: Option<Arc<Handle>>,
        ticket: Ticket,
        job: Job,
    ) -> Result<Outcome> {
        // A cell's time counts from its start, however long the cells before it take.
        self.on_guest_thread(ticket, None, move |keeper, stop, reply| {
            let Some(session) = session else {
                reply.send(keeper.run_without_session(&job, stop));
                return Ok(());
            };
            stop.allow(job.timeout);
            let lock = session.lock_live(&keeper.store, stop)?;
            keeper.run_locked(&session, &lock, &job, stop, |outcome| reply.send(Ok(outcome)))
        })
        .await
    }

    /// Describes the variables of `language`, or of every language that has run in the session.
    pub(crate) async fn inspect(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        language: Option<&'static Language>,
    ) -> Result<Vec<(&'static Language, Outcome)>> {
        let session = self.resolve(caller, session_id, Language::default()).await?;
        let ticket = self.join(Some(&session), Need::Everything, caller)?;
        let patience = self.settings.limits.timeout();
        self.on_guest_thread(ticket, Some(patience), move |keeper, stop, reply| {
            stop.allow(patience);
            let lock = session.lock_live(&keeper.store, stop)?;
            let mut outcomes = Vec::new();
            for language in language.map_or(Language::all(), std::slice::from_ref) {
                if keeper.store.has_log(&lock, language.name)? {
                    let job = keeper.job(language, Task::Inspect, Options::default())?;
                    let keep = |outcome| outcomes.push((language, outcome));
                    if let Err(refusal) = keeper.run_locked(&session, &lock, &job, stop, keep) {
                        return Err(with_losses(refusal, &outcomes));
                    }
                }
            }
            if let Some((_, first)) = outcomes.first_mut() {
                // They stay for the next cell too, whose code is what depends on them.
                first.notices.extend(keeper.store.notices(&lock).unwrap_or_default());
            }
            reply.send(Ok(outcomes));
            Ok(())
        })
        .await
    }

    fn run_locked(
        &self,
        session: &Handle,
        lock: &SessionLock,
        job: &Job,
        stop: &Arc<Stop>,
        reply: impl FnOnce(Outcome),
    ) -> Result<()> {
        let (record, workspace) = (&session.record, &session.workspace);
        let turn = Turn { keeper: self, job, workspace, stop };
        let reply = |mut outcome| {
            self.exchange_notices(&record.id, lock, job, &mut outcome);
            reply(outcome);
        };
        if let Task::File { path, .. } = &job.task {
            self.check_entry_file(workspace, &path.clone().into())?;
            let (mut outcome, activity) = turn.run_once(&*turn.runtime_of(lock)?)?;
            self.note_activity(&mut outcome, record, workspace, &activity);
            reply(outcome);
            return Ok(());
        }
        self.resident
            .lend((record.id.clone(), job.language.name), &*self.settings.clock)
            .kernel
            .serve(&turn, record, lock, reply)
    }

    pub(super) fn run_without_session(&self, job: &Job, stop: &Arc<Stop>) -> Result<Outcome> {
        let folder = self.store.scratch()?;
        let workspace =
            Arc::new(Workspace::new(folder.path().into(), self.settings.limits.files()));
        let turn = Turn { keeper: self, job, workspace: &workspace, stop };
        let (mut outcome, activity) = turn.run_once(&*turn.runtime(None)?)?;
        outcome.notices.extend(activity.notices);
        outcome.notices.push("Nothing was kept: to keep variables and files, call session_start and pass its session_id.".into());
        Ok(outcome)
    }

    /// Adds to `outcome` what the cell did to a session's files, and has those files flushed.
    pub(super) fn note_activity(
        &self,
        outcome: &mut Outcome,
        session: &SessionRecord,
        workspace: &Workspace,
        activity: &Activity,
    ) {
        const MAX_ARTIFACTS: usize = 50;
        activity.written().for_each(|path| self.flush_soon(workspace, path));
        let (mut written, files) = (activity.artifacts(), ClientFiles::new(workspace, &[]));
        let sized = written.by_ref().filter_map(|path| {
            Some(Artifact {
                size: files.stat(&path.in_guest().into()).ok()?.size,
                path,
                token: session.token.clone(),
            })
        });
        outcome.artifacts = sized.take(MAX_ARTIFACTS).collect();
        outcome.more_artifacts = written.count();
        outcome.notices.extend(activity.notices.iter().cloned());
        outcome.session = Some((session.id.clone(), SessionState::Kept));
    }

    /// Waits for the ticket's turn and a free place, then runs `work`, which may go on after it
    /// has replied.
    pub(super) async fn on_guest_thread<T: Send + 'static>(
        self: &Arc<Self>,
        mut ticket: Ticket,
        patience: Option<Duration>,
        work: impl FnOnce(&Self, &Arc<Stop>, &mut Reply<T>) -> Result<()> + Send + 'static,
    ) -> Result<T> {
        // Taken first: a server that is closing then either waits for this, or has cancelled it.
        let tracked = self.work.token();
        let turn = async {
            ticket.reached().await?;
            let room = async {
                (self.running.clone().acquire_owned().await, self.descriptors.for_cell().await)
            };
            ticket.cancellation.unless(room).await
        };
        let running = within(patience, turn).await?;
        let Ticket { call, work: place, cancellation, waiting, .. } = ticket;
        drop(waiting);
        let (sender, answer) = oneshot::channel();
        let (keeper, stop) = (self.clone(), Arc::new(Stop::default()));
        let theirs = stop.clone();
        run_on_guest_thread(move || {
            let _held = (running, place, tracked);
            let mut reply = Reply { sender: Some(sender), place: call };
            let done = match theirs.reason() {
                Some(_) => Err(Refusal::gave_up(Reason::Cancelled)),
                None => work(&keeper, &theirs, &mut reply),
            };
            if let Err(refusal) = done {
                reply.send(Err(refusal));
            }
        })
        .map_err(|error| {
            Refusal::exhausted(
                format!("No thread could be started for the cell: {error}."),
                "Try again when fewer cells are running.",
            )
        })?;
        cancellation.relay(&stop, answer).await.map_err(|_| Refusal::panicked())?
    }
}

/// A loss is told only once, so those that `inspected` found go with the refusal that replaces it.
fn with_losses(mut refusal: Refusal, inspected: &[(&Language, Outcome)]) -> Refusal {
    for (language, outcome) in inspected.iter().filter(|(_, outcome)| outcome.lost_cells > 0) {
        refusal.error += &format!(" Also, in {}: {}", language.name, outcome.notices.join(" "));
    }
    refusal
}
