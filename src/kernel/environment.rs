//! What all the kernels of a process share, and how an interpreter is started from it.

use std::sync::Arc;
use std::time::Duration;

use super::cell::{FinishedCell, Ready, new_seed, run_cell};
use super::variables::Given;
use super::{Execution, Job, JobContext, Result, Spares, UnavailableRuntime};
use crate::bundle::{BundleId, Description, Loaded, Runtimes, Unavailable};
use crate::language::Language;
use crate::process::{Launcher, command_names};
use crate::sandbox::{Interpreter, Stop, Stored};
use crate::store::{SessionLock, Store};
use crate::workspace::{Activity, Files, Mount, OpenFiles, Undone, Workspace};

/// How long a job waits for a setup with [`SetupWait::Bounded`]. Many hosts give up at 60 s.
const SETUP_TIMEOUT: Duration = Duration::from_secs(40);
/// A setup takes seconds, so this adds little to it.
const SETUP_POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The owner of the unlinked files of interpreters that run once.
const ONCE: &str = "once";

/// How long a job waits for its runtime to be set up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SetupWait {
    /// For less time than a host waits for a reply.
    Bounded,
    UntilDone,
}

#[derive(Clone)]
pub(crate) struct Environment {
    pub(crate) store: Arc<Store>,
    pub(crate) runtimes: Arc<Runtimes>,
    pub(crate) launcher: Arc<Launcher>,
    pub(crate) spares: Arc<Spares>,
    /// The operator's folders, which every guest sees.
    pub(crate) mounts: Vec<Mount>,
    /// The bytes of the state folder's disk that are kept free for checkpoints.
    pub(crate) disk_reserve: u64,
    pub(crate) setup_wait: SetupWait,
}

impl Environment {
    /// The bundle that a new interpreter for the job would begin on.
    pub(crate) fn current_bundle(&self, job: &Job, stop: &Stop) -> Result<Arc<Loaded>> {
        let bundle = self.load_bundle(job, None, stop)?;
        self.spares.note_demand(job, &bundle);
        Ok(bundle)
    }

    /// The bundle that the session began the job's language on, or else another language of the
    /// same runtime. A session that has used neither gets the current one.
    pub(crate) fn session_bundle(
        &self,
        job: &Job,
        session: &SessionLock,
        stop: &Stop,
    ) -> Result<Arc<Loaded>> {
        self.load_bundle(job, self.session_bundle_id(job, session), stop)
    }

    /// Describes the interpreter of [`Self::session_bundle`], but neither needs a setup nor fails.
    /// A session with no bundle, or with one that cannot be loaded, gets this release's description.
    pub(crate) fn session_description(&self, job: &Job, session: &SessionLock) -> Description {
        let id = self.session_bundle_id(job, session);
        let kept = id.and_then(|id| self.runtimes.kept(job.runtime, id).ok());
        kept.map_or_else(|| job.runtime.describe(), |bundle| bundle.description.clone())
    }

    fn session_bundle_id(&self, job: &Job, session: &SessionLock) -> Option<BundleId> {
        let is_related = |language: &&Language| {
            let runtime = language.support.as_ref().map(|support| support.runtime.name());
            runtime == Some(job.runtime.name())
        };
        let mut languages =
            std::iter::once(job.language).chain(Language::all().iter().filter(is_related));
        languages.find_map(|language| self.store.bundle_of(session, language.name))
    }

    /// The bundle `id`, or else the current one. Waits if it is being set up.
    pub(super) fn load_bundle(
        &self,
        job: &Job,
        id: Option<BundleId>,
        stop: &Stop,
    ) -> Result<Arc<Loaded>> {
        stop.allow(match self.setup_wait {
            SetupWait::Bounded => SETUP_TIMEOUT,
            SetupWait::UntilDone => Duration::MAX,
        });
        let language = job.language.name;
        loop {
            let loaded = match id {
                Some(id) => self.runtimes.kept(job.runtime, id),
                None => self.runtimes.current(job.runtime),
            };
            // The shell's commands are waited for too, or their setup would use up a cell's time.
            // Asking for each starts it.
            let companions = job.runtime.companions().iter();
            let missing: Vec<_> = companions
                .filter_map(|companion| self.runtimes.current(*companion).err())
                .collect();
            let preparing =
                missing.into_iter().find(|why| matches!(why, Unavailable::Preparing(_)));
            let why = match (loaded, preparing) {
                (Ok(bundle), None) => return Ok(bundle),
                (Err(why), _) | (_, Some(why)) => why,
            };
            if matches!(why, Unavailable::Preparing(_)) {
                *job.progress.setup.lock() = Some(format!("The {language} runtime {why}"));
                if stop.sleep(SETUP_POLL_INTERVAL).is_ok() {
                    continue;
                }
            }
            return Err(UnavailableRuntime { language, why }.into());
        }
    }

    /// Runs the job in a new interpreter that is then thrown away. Nothing is flushed.
    pub(crate) fn run_once(&self, bundle: &Loaded, context: JobContext<'_>) -> Result<Execution> {
        let mut interpreter = self.start_interpreter(bundle, None)?;
        let open_files = bundle.open_files.clone();
        let files = self.attach_files(context.workspace, bundle, ONCE, open_files, Undone::Unknown);
        let ready = Ready { interpreter: &mut interpreter, bundle, given: &mut Given::Nothing };
        let FinishedCell { report, files, .. } =
            run_cell(self, ready, context, files, Some(new_seed()?), || true);
        Ok(Execution::new(report, files.abandon()))
    }

    /// Runs the job once on the current bundle, with a workspace that is no session's.
    pub(crate) fn run_without_session(
        &self,
        job: &Job,
        workspace: Workspace,
        stop: &Arc<Stop>,
    ) -> Result<Execution> {
        let (bundle, workspace) = (self.current_bundle(job, stop)?, &Arc::new(workspace));
        self.run_once(&bundle, JobContext { job, workspace, stop, installer: None })
    }

    /// The same environment, but its guests see `mounts` and not the operator's.
    pub(crate) fn with_only_mounts(&self, mounts: Vec<Mount>) -> Self {
        Self { mounts, ..self.clone() }
    }

    /// Has the files that a cell wrote flushed before the next checkpoint is.
    pub(crate) fn flush_written(&self, workspace: &Workspace, activity: &Activity) {
        for file in activity.written().filter_map(|path| workspace.on_host(path)) {
            self.store.sync_soon(&file);
        }
    }

    /// Starts an interpreter from the bundle's image, with a checkpoint laid over it if given.
    /// With none it may be a spare, whose memory differs a little from the image.
    pub(super) fn start_interpreter(
        &self,
        bundle: &Loaded,
        checkpoint: Option<Stored<'_>>,
    ) -> Result<Interpreter> {
        if checkpoint.is_none()
            && let Some(spare) = self.spares.take(bundle)
        {
            return Ok(spare);
        }
        Ok(Interpreter::start(bundle.program.clone(), self.launcher.budget.clone(), checkpoint)?)
    }

    /// The guest's tree of files: the workspace, the bundle's libraries and the mounts.
    pub(super) fn attach_files(
        &self,
        workspace: &Arc<Workspace>,
        bundle: &Loaded,
        owner: &str,
        open_files: OpenFiles,
        undone: Undone<'_>,
    ) -> Files {
        let mounts = bundle.libraries.iter().chain(&self.mounts).cloned();
        Files::attach(workspace.clone(), owner, mounts, open_files, undone)
            .with_commands(command_names())
    }
}
