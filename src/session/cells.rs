//! Runs code: finds the session, waits in its queue, locks it, and hands the job to a kernel.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use super::clock::WallClock;
use super::error::Loss;
use super::files::check_script;
use super::history::{Origin, Recorder};
use super::jobs::JobFactory;
use super::open::OpenSession;
use super::packages::PackageInstaller;
use super::permit::{Access, Permit};
use super::resolver::Resolver;
use super::scheduler::{Responder, Scheduler};
use super::shutdown_notices::ShutdownNotices;
use super::{Caller, CellResult, JobOptions, Limits, Result, SessionError};
use crate::bundle::Task;
use crate::kernel::{CellReport, Environment, Job, JobContext, KernelPool};
use crate::language::Language;
use crate::sandbox::Stop;
use crate::store::{SessionLock, Store};
use crate::workspace::{ClientFiles, ClientPath, Workspace};

/// A compaction locks its session for a moment, which must not refuse a cell with a tiny timeout.
const LEAST_WAIT_FOR_LOCK: Duration = Duration::from_secs(1);

pub(crate) struct Cells {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) resolver: Arc<Resolver>,
    pub(super) jobs: Arc<JobFactory>,
    pub(super) environment: Arc<Environment>,
    pub(super) kernels: Arc<KernelPool>,
    pub(super) packages: Arc<PackageInstaller>,
    pub(super) notices: Arc<ShutdownNotices>,
    pub(super) limits: Limits,
    pub(super) clock: WallClock,
}

/// The report on one language's variables.
pub(crate) type Inspection = (&'static Language, CellReport);

impl Cells {
    /// Runs a cell in the session, or with no session just once. A file runs in a new interpreter.
    pub(crate) async fn execute(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        job: Job,
    ) -> Result<CellResult> {
        let session = self.session_for(caller, session_id, &job).await?;
        let permit = self.scheduler.enqueue(session.as_deref(), Access::Exclusive, caller)?;
        // A cell's time counts from its start, however long the cells before it take.
        self.run(session, permit, None, job).await
    }

    /// Describes the variables of `language`, or of every language that has run in the session.
    pub(crate) async fn inspect(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        language: Option<&'static Language>,
    ) -> Result<Vec<Inspection>> {
        let session = self.resolver.resolve(caller, session_id).await?;
        let permit = self.scheduler.enqueue(Some(&session), Access::Exclusive, caller)?;
        let (this, timeout) = (self.clone(), self.limits.timeout());
        let inspect = move |stop: &Arc<Stop>, responder: &mut Responder<_>| {
            stop.allow(timeout);
            let lock = session.lock_live(&this.store, stop)?;
            let languages = language.map_or(Language::all(), std::slice::from_ref);
            responder.send(Ok(this.inspect_locked(&session, &lock, languages, stop)?));
            Ok(())
        };
        self.scheduler.run_on_guest_thread(permit, Some(timeout), inspect).await
    }

    /// The job's session. A cell needs none, and gets none unless its caller has a default.
    pub(super) async fn session_for(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        job: &Job,
    ) -> Result<Option<Arc<OpenSession>>> {
        let has_session = session_id.is_some() || self.resolver.has_default(caller);
        if !has_session && matches!(job.task, Task::Cell { .. }) {
            return Ok(None);
        }
        self.resolver.resolve_in(caller, session_id, job.language).await.map(Some)
    }

    /// Runs the job once it has its permit, for which it waits at most `wait_timeout` if given.
    pub(super) async fn run(
        self: &Arc<Self>,
        session: Option<Arc<OpenSession>>,
        permit: Permit,
        wait_timeout: Option<Duration>,
        job: Job,
    ) -> Result<CellResult> {
        let this = self.clone();
        let run = move |stop: &Arc<Stop>, responder: &mut Responder<_>| {
            if let Some(session) = session {
                stop.allow(job.timeout.max(LEAST_WAIT_FOR_LOCK));
                let lock = session.lock_live(&this.store, stop)?;
                this.run_locked(&session, &lock, &job, stop, |result| responder.send(Ok(result)))?;
            } else {
                responder.send(this.run_without_session(&job, stop));
            }
            this.environment.make_spares();
            Ok(())
        };
        self.scheduler.run_on_guest_thread(permit, wait_timeout, run).await
    }

    /// Calls `reply` unless it gives an error, and usually before the checkpoint is written.
    fn run_locked(
        &self,
        session: &Arc<OpenSession>,
        lock: &Arc<SessionLock>,
        job: &Job,
        stop: &Arc<Stop>,
        reply: impl FnOnce(CellResult),
    ) -> Result<()> {
        let (id, workspace, environment) =
            (&session.record.id, &session.workspace, &self.environment);
        let installer = self.packages.for_cell(session, lock);
        let context = JobContext { job, workspace, stop, installer: Some(&installer) };
        let recorder = RefCell::new(Recorder::new(&self.store, lock, &self.limits));
        let reply = |mut execution| {
            let figures = recorder.borrow_mut().note_end(job, &mut execution);
            let mut result = CellResult::in_session(execution, session, figures);
            self.notices.deliver_or_leave(id, lock, job, &mut result);
            reply(result);
        };
        let Task::File { path, args } = &job.task else {
            let on_step = |step| recorder.borrow_mut().note_step(job, step, self.clock.now());
            return Ok(self.kernels.run(environment, id, lock, context, on_step, reply)?);
        };
        let path = ClientPath::from(path.clone());
        check_script(workspace, &environment.mounts, &path)?;
        let bundle = environment.session_bundle(job, lock, stop)?;
        let files = ClientFiles::new(workspace, &environment.mounts);
        let (text, _) = files.read(&path, 0, self.limits.code_kb << 10).unwrap_or_default();
        let origin = Origin::Script { path: path.to_string(), args: args.clone() };
        let code = String::from_utf8_lossy(&text);
        recorder.borrow_mut().note_start(job, &code, origin, self.clock.now());
        let execution = environment.run_once(&bundle, context)?;
        environment.flush_written(workspace, &execution.activity);
        reply(execution);
        Ok(())
    }

    fn run_without_session(&self, job: &Job, stop: &Arc<Stop>) -> Result<CellResult> {
        let folder = self.store.scratch()?;
        let workspace = Workspace::new(folder.path().into(), self.limits.files());
        let execution = self.environment.run_without_session(job, workspace, stop)?;
        Ok(CellResult::without_session(execution))
    }

    fn inspect_locked(
        &self,
        session: &Arc<OpenSession>,
        lock: &Arc<SessionLock>,
        languages: &'static [Language],
        stop: &Arc<Stop>,
    ) -> Result<Vec<Inspection>> {
        let mut inspections = Vec::new();
        for language in languages {
            if self.store.has_log(lock, language.name)? {
                let job = self.jobs.create(language, Task::Inspect, JobOptions::default())?;
                let keep = |result: CellResult| inspections.push((language, result.report));
                if let Err(error) = self.run_locked(session, lock, &job, stop, keep) {
                    return Err(with_losses(error, inspections));
                }
            }
        }
        if let Some((_, first)) = inspections.first_mut() {
            // They are not taken: the next cell's code depends on them, so it is told too.
            first.notices.extend(self.store.notices(lock).unwrap_or_default());
        }
        Ok(inspections)
    }
}

/// Adds to `cause` the losses that the inspections before it found.
fn with_losses(cause: SessionError, inspections: Vec<Inspection>) -> SessionError {
    let losses: Vec<_> = inspections
        .into_iter()
        .filter(|(_, report)| report.lost_cells > 0)
        .map(|(language, report)| Loss { language: language.name, notices: report.notices })
        .collect();
    if losses.is_empty() {
        cause
    } else {
        SessionError::AfterLosses { cause: cause.into(), losses }
    }
}
