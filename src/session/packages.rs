//! Installing a package into a session.
//!
//! The work is done on a copy of the session's packages, which then takes their place in one step.

use std::sync::Arc;
use std::time::Duration;

use super::history::Recorder;
use super::jobs::JobFactory;
use super::open::OpenSession;
use super::permit::Access;
use super::resolver::Resolver;
use super::scheduler::{Responder, Scheduler};
use super::{Caller, JobOptions, Limits, Result, SessionError};
use crate::bundle::Task;
use crate::kernel::{Environment, Job, Progress};
use crate::language::Language;
use crate::packages::{
    GuestPython, InstallContext, InstallError, InstallLimits, Installed, LocalProject,
    PackageRequest, Wanted, install_node, install_python,
};
use crate::sandbox::Stop;
use crate::store::{SessionId, SessionLock, Store};
use crate::workspace::{copy_tree, measure};

/// A request to install packages, checked.
pub(crate) struct Install {
    /// Their names, for a refusal.
    name: String,
    names_version: bool,
    request: PackageRequest,
    /// Only `pip install` can name one.
    project: Option<LocalProject>,
    /// Never run. It names the runtime to load, and carries the install's progress.
    job: Job,
}

impl Install {
    pub(crate) fn progress(&self) -> Arc<Progress> {
        self.job.progress.clone()
    }
}

pub(crate) struct PackageInstaller {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) resolver: Arc<Resolver>,
    pub(super) jobs: Arc<JobFactory>,
    pub(super) environment: Arc<Environment>,
    /// Whether the operator allows installs.
    pub(super) is_allowed: bool,
    pub(super) limits: Limits,
}

impl PackageInstaller {
    pub(crate) fn prepare(
        &self,
        language: &'static Language,
        wanted: &[Wanted],
        project: Option<LocalProject>,
    ) -> Result<Install> {
        let labels = project.iter().map(|project| &*project.label);
        let name = Vec::from_iter(labels.chain(wanted.iter().map(|one| &*one.name))).join(", ");
        if !self.is_allowed {
            return Err(SessionError::InstallNotAllowed(name));
        }
        let request = PackageRequest::new(language, wanted)?;
        Ok(Install {
            name,
            names_version: wanted.iter().any(|one| one.version().is_some_and(|it| it != "latest")),
            request,
            project,
            job: self.jobs.create(language, Task::Inspect, JobOptions::default())?,
        })
    }

    pub(crate) async fn install(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        install: Install,
    ) -> Result<(SessionId, Installed)> {
        let session = self.resolver.resolve_in(caller, session_id, install.job.language).await?;
        let permit = self.scheduler.enqueue(Some(&session), Access::Exclusive, caller)?;
        let this = self.clone();
        let work = move |stop: &Arc<Stop>, responder: &mut Responder<_>| {
            stop.allow(this.limits.timeout());
            let lock = session.lock_live(&this.store, stop)?;
            let installed = this.install_locked(&session, &lock, &install, stop)?;
            if matches!(install.request, PackageRequest::Python(_)) && !installed.added.is_empty() {
                Recorder::new(&this.store, &lock, &this.limits).note_installed(&installed.added);
            }
            responder.send(Ok((session.record.id.clone(), installed)));
            Ok(())
        };
        self.scheduler.run_on_guest_thread(permit, Some(self.limits.timeout()), work).await
    }

    pub(super) fn install_locked(
        &self,
        session: &OpenSession,
        lock: &SessionLock,
        install: &Install,
        stop: &Arc<Stop>,
    ) -> Result<Installed> {
        let Install { name, names_version, request, project, job } = install;
        let (limits, workspace) = (&self.limits, &session.workspace);
        let work: Box<dyn FnOnce(&InstallContext<'_>) -> _> = match request {
            PackageRequest::Python(request) => {
                let bundle = self.environment.session_bundle(job, lock, stop)?;
                let python = GuestPython::of(&bundle, self.build_sandbox(stop))?;
                Box::new(move |context| install_python(context, &python, request, project.as_ref()))
            }
            PackageRequest::Node(request) => {
                let node = self.environment.session_description(job, lock);
                Box::new(move |context| install_node(context, &node, request))
            }
        };
        let time = Duration::from_secs(limits.install_seconds);
        stop.allow(time);

        let (draft, downloads) = (self.store.scratch()?, self.store.scratch()?);
        let current = self.store.packages(&session.record.id);
        if current.exists() {
            limits.files().check_disk(draft.path(), measure(&current)?.bytes)?;
            copy_tree(&current, draft.path())?;
        }
        let report = |step| *job.progress.setup.lock() = Some(step);
        let limits = InstallLimits { files: limits.files(), room: workspace.room()?, time };
        let context = InstallContext::new(draft.path(), downloads.path(), limits, stop, &report)?;
        let installed = work(&context).map_err(|cause| InstallError::Failed {
            package: name.clone(),
            names_version: *names_version,
            cause: Box::new(cause),
        })?;
        // Windows cannot rename a folder that is open.
        drop(context);
        if !installed.added.is_empty() {
            let committed = self.store.replace_packages(lock, draft.path());
            workspace.recount();
            committed?;
        }
        Ok(installed)
    }
}
