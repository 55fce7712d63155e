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
use crate::packages::{BuiltIn, Failure, Installed, Order, Site};
use crate::sandbox::{Captured, Reason, Stop};
use crate::store::SessionId;
use crate::workspace::{copy_tree, measure};

/// A cause may quote a package's metadata or a client's output, so it is bounded like any output.
const LONGEST_CAUSE: usize = 1500;

/// A request to install a package, checked.
pub(crate) struct Install {
    name: String,
    order: Order,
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
        let order = Order::new(language, name, version).map_err(|failure| match failure {
            Failure::Version => self.refuse(version.unwrap_or_default(), failure),
            Failure::Language => self.refuse(language.name, failure),
            _ => self.refuse(name, failure),
        })?;
        Ok(Install {
            name: name.into(),
            order,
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
        let Install { name, order, job } = install;
        let (limits, workspace) = (&self.settings.limits, &session.workspace);
        stop.allow(limits.timeout());
        let lock = session.lock_live(&self.store, stop)?;
        let built_in = || {
            let python = Turn { keeper: self, job, workspace, stop }.runtime_of(&lock)?;
            Result::Ok(BuiltIn::of(&python)?)
        };
        let work: Box<dyn FnOnce(&Site<'_>) -> _> = match order {
            Order::Python(order) => {
                let built_in = built_in()?;
                Box::new(|site| order.install(site, built_in))
            }
            Order::Node(order) => Box::new(|site| order.install(site)),
        };
        stop.allow(Duration::from_secs(limits.install_seconds));

        let (draft, downloads) = (self.store.scratch()?, self.store.scratch()?);
        let current = self.store.packages(&session.record.id);
        if current.exists() {
            limits.files().check_disk(draft.path(), measure(&current)?.bytes)?;
            copy_tree(&current, draft.path())?;
        }
        let report = |step| *job.watch.setup.lock() = Some(step);
        let site = Site::new(
            draft.path(),
            downloads.path(),
            limits.files(),
            workspace.room()?,
            stop,
            &report,
        )?;
        let installed = work(&site).map_err(|failure| self.refuse(name, failure))?;
        // Windows renames no folder that is open.
        drop(site);
        if !installed.added.is_empty() {
            let committed = self.store.replace_packages(&lock, draft.path());
            workspace.recount();
            committed?;
        }
        Ok(installed)
    }

    /// `subject` is the package, or the argument at fault.
    fn refuse(&self, subject: &str, failure: Failure) -> Refusal {
        let subject = quoted(subject);
        let not_installed = |code, cause: &str, remedy: &str| {
            let cause = Captured::of(cause, LONGEST_CAUSE).text;
            Refusal::new(
                code,
                format!("{subject} was not installed: {}.", cause.trim_end_matches('.')),
                remedy,
            )
        };
        let another = "Choose another package or an older version. list_languages gives the built-in packages.";
        match failure {
            Failure::Language => Refusal::invalid(
                format!("Packages cannot be installed for {subject}."),
                "Only python3, node and typescript have packages.",
            ),
            Failure::Name => Refusal::invalid(
                format!("{subject} is not a package's name."),
                "Give one name, such as \"humanize\" or \"@scope/name\", and any version in `version`. URLs, paths, extras and options are not accepted.",
            ),
            Failure::Version => Refusal::invalid(
                format!("{subject} is not a version."),
                "Give a version such as \"1.2.3\" or a range such as \"<2\", or leave it out for the newest.",
            ),
            Failure::Elsewhere { by, dependency } => not_installed(
                Code::PermissionDenied,
                &format!(
                    "{by} depends on {dependency}, and URL, git and file dependencies are never fetched"
                ),
                another,
            ),
            Failure::Native(cause) => not_installed(
                Code::DependencyMissing,
                &format!("{cause}, which cannot run in this sandbox"),
                another,
            ),
            Failure::Missing(cause) => not_installed(
                Code::DependencyMissing,
                &cause,
                "Check the name and the version. The name to install is not always the name to import.",
            ),
            Failure::Conflict(cause) | Failure::Malformed(cause) => not_installed(
                Code::DependencyMissing,
                &cause,
                "Ask for another version, or choose another package.",
            ),
            Failure::TooMany(cause) => {
                not_installed(Code::ResourceExhausted, &cause, "Choose a smaller package.")
            }
            Failure::NoClient(client) => not_installed(
                Code::DependencyMissing,
                &format!("{client} was not found on the server's PATH"),
                &format!("Ask the operator to install {client}."),
            ),
            Failure::Client(cause) => not_installed(
                Code::WorkerFailure,
                &cause,
                "Try again, or ask the operator to check the server's network and its settings for pip and npm.",
            ),
            Failure::Stopped(Reason::Timeout) => not_installed(
                Code::Timeout,
                &format!(
                    "it took more than {} s (the limit `install_seconds`)",
                    self.settings.limits.install_seconds
                ),
                "Try again, or ask the operator to raise the limit.",
            ),
            Failure::Stopped(reason) => Refusal::gave_up(reason),
            Failure::Quota(limit) => limit.into(),
            Failure::Io(error) => error.into(),
        }
    }
}
