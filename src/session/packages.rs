//! Installing a package into a session.
//!
//! The work is done on a copy of the session's packages, which then takes their place in one step.

use std::sync::Arc;
use std::time::Duration;

use super::handle::{Handle, Need};
use super::turn::Turn;
use super::{Caller, Code, Job, Keeper, Options, Refusal, Result, Watch, quoted};
use crate::bundle::Task;
use crate::language::Language;
use crate::packages::{
    GuestPython, InstallContext, InstallError, InstallLimits, Installed, PackageRequest,
};
use crate::sandbox::Stop;
use crate::store::SessionId;
use crate::workspace::{copy_tree, measure};

/// A request to install a package, checked.
pub(crate) struct Install {
    name: String,
    request: PackageRequest,
    /// Runs nothing. It is the means to wait for the language's runtime.
    job: Job,
}

impl Install {
    pub(crate) fn watch(&self) -> Arc<Watch> {
        self.job.watch.clone()
    }
}

impl Keeper {
    pub(crate) fn prepare_install(
        &self,
        language: &'static Language,
        name: &str,
        version: Option<&str>,
    ) -> Result<Install> {
        if !self.settings.allow_install {
            return Err(Refusal::new(
                Code::PermissionDenied,
                format!(
                    "{} was not installed: this server does not allow installing packages.",
                    quoted(name)
                ),
                "Ask the operator to start it as `cellkeep serve --allow-install`. list_languages gives the built-in packages.",
            ));
        }
        let request = PackageRequest::new(language, name, version)?;
        Ok(Install {
            name: name.into(),
            request,
            job: self.job(language, Task::Inspect, Options::default())?,
        })
    }

    pub(crate) async fn install(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        install: Install,
    ) -> Result<(SessionId, Installed)> {
        let session = self.resolve(caller, session_id, install.job.language).await?;
        let ticket = self.join(Some(&session), Need::Everything, caller)?;
        let patience = Some(self.settings.limits.timeout());
        self.on_guest_thread(ticket, patience, move |keeper, stop, reply| {
            let installed = keeper.install_now(&session, &install, stop)?;
            reply.send(Ok((session.record.id.clone(), installed)));
            Ok(())
        })
        .await
    }

    fn install_now(
        &self,
        session: &Handle,
        install: &Install,
        stop: &Arc<Stop>,
    ) -> Result<Installed> {
        let Install { name, request, job } = install;
        let (limits, workspace) = (&self.settings.limits, &session.workspace);
        stop.allow(limits.timeout());
        let lock = session.lock_live(&self.store, stop)?;
        let work: Box<dyn FnOnce(&InstallContext<'_>) -> _> = match request {
            PackageRequest::Python(request) => {
                let bundle = Turn { keeper: self, job, workspace, stop }.runtime_of(&lock)?;
                let python = GuestPython::of(&bundle)?;
                Box::new(move |context| request.install(context, &python))
            }
            PackageRequest::Node(request) => Box::new(|context| request.install(context)),
        };
        let time = Duration::from_secs(limits.install_seconds);
        stop.allow(time);

        let (draft, downloads) = (self.store.scratch()?, self.store.scratch()?);
        let current = self.store.packages(&session.record.id);
        if current.exists() {
            limits.files().check_disk(draft.path(), measure(&current)?.bytes)?;
            copy_tree(&current, draft.path())?;
        }
        let report = |step| *job.watch.setup.lock() = Some(step);
        let limits = InstallLimits { files: limits.files(), room: workspace.room()?, time };
        let context = InstallContext::new(draft.path(), downloads.path(), limits, stop, &report)?;
        let installed = work(&context).map_err(|cause| InstallError::failed(name, cause))?;
        // Windows renames no folder that is open.
        drop(context);
        if !installed.added.is_empty() {
            let committed = self.store.replace_packages(&lock, draft.path());
            workspace.recount();
            committed?;
        }
        Ok(installed)
    }
}
