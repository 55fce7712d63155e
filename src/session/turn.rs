//! One job on its own thread: what it needs around it, whichever interpreter it runs in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::unavailable;
use super::{Code, Job, Keeper, Outcome, Refusal, Result};
use crate::bundle::{BundleId, Loaded, Request, Unavailable};
use crate::language::Language;
use crate::sandbox::{Cell, Ended, Interpreter, StartError, Stop, Stored};
use crate::store::{SessionLock, random_hex};
use crate::workspace::{Activity, Files, OpenFiles, Undone, Workspace};

/// How long a call waits for a setup. Many hosts give up at 60 s.
const SETUP_PATIENCE: Duration = Duration::from_secs(40);
const SETUP_POLL: Duration = Duration::from_millis(100);
/// Owns the unlinked files of interpreters that run once.
const ONCE: &str = "once";

pub(super) struct Turn<'a> {
    pub(super) keeper: &'a Keeper,
    pub(super) job: &'a Job,
    pub(super) workspace: &'a Arc<Workspace>,
    pub(super) stop: &'a Arc<Stop>,
}

/// A job that has run.
pub(super) struct Ran {
    pub(super) outcome: Outcome,
    pub(super) files: Files,
    /// False if the interpreter ended in mid-cell.
    pub(super) survived: bool,
}

impl Turn<'_> {
    /// The bundle `id`, or else the current one. Waits a while if it is being prepared.
    pub(super) fn runtime(&self, id: Option<BundleId>) -> Result<Arc<Loaded>> {
        let Job { language, runtime, watch, .. } = self.job;
        let runtimes = &self.keeper.runtimes;
        let is_patient = self.keeper.settings.waits_for_setup;
        self.stop.allow(if is_patient { Duration::MAX } else { SETUP_PATIENCE });
        loop {
            let why = match id
                .map_or_else(|| runtimes.current(*runtime), |id| runtimes.kept(*runtime, id))
            {
                Ok(loaded) => return Ok(loaded),
                Err(why) => why,
            };
            if matches!(why, Unavailable::Preparing(_)) {
                *watch.setup.lock() = Some(format!("The {} runtime {why}", language.name));
                if self.stop.sleep(SETUP_POLL).is_ok() {
                    continue;
                }
            }
            return Err(unavailable(language, &why));
        }
    }

    /// The bundle that the session began the job's language on, or else another language of the
    /// same runtime. A session that has used neither gets the current one.
    pub(super) fn runtime_of(&self, session: &SessionLock) -> Result<Arc<Loaded>> {
        let is_related = |language: &&Language| {
            let runtime = language.support.as_ref().map(|support| support.runtime.name());
            runtime == Some(self.job.runtime.name())
        };
        let mut languages =
            std::iter::once(self.job.language).chain(Language::all().iter().filter(is_related));
        self.runtime(
            languages.find_map(|language| self.keeper.store.bundle_of(session, language.name)),
        )
    }

    pub(super) fn start(
        &self,
        runtime: &Loaded,
        stored: Option<Stored<'_>>,
    ) -> Result<Interpreter> {
        Interpreter::start(runtime.program.clone(), self.keeper.budget.clone(), stored).map_err(|error| match error {
            StartError::Memory(limit) => Refusal::exhausted(format!("The interpreter cannot be started now: {limit}."), "Wait for other cells to finish, or ask the operator to raise the limit. Nothing was lost."),
            StartError::Failed(_) => Refusal::new(Code::WorkerFailure, format!("The interpreter could not be started: {error}."), "Try again. Nothing was lost."),
        })
    }

    pub(super) fn attach(
        &self,
        runtime: &Loaded,
        owner: &str,
        open_files: OpenFiles,
        undone: Undone<'_>,
    ) -> Files {
        let mounts = runtime.libraries.iter().chain(&self.keeper.settings.mounts).cloned();
        Files::attach(self.workspace.clone(), owner, mounts, open_files, undone)
    }

    /// Runs the job. Its time counts from here. What it gives is believed only if the checkpoint
    /// that the interpreter was started from `is_undisturbed` afterwards.
    pub(super) fn run(
        &self,
        interpreter: &mut Interpreter,
        files: Files,
        seed: Option<String>,
        is_undisturbed: impl FnOnce() -> bool,
    ) -> Ran {
        let job = self.job;
        let figures = usize::try_from(self.keeper.settings.limits.images).unwrap_or(usize::MAX);
        let cell = Cell::new(
            files,
            job.stdin.clone().into(),
            job.watch.output.clone(),
            self.stop.clone(),
            job.memory_limit,
            figures,
        )
        .with_console(job.console.clone());
        let request = Request { language: job.language.name, seed, task: &job.task };
        let started = Instant::now();
        self.stop.allow(job.timeout);
        let (ending, mut cell) = interpreter.run(cell, |guest| job.runtime.handle(guest, &request));
        let ending = if is_undisturbed() { ending } else { Err(Ended::Undermined) };
        let survived = ending.is_ok();
        let outcome = Outcome::judge(
            job,
            ending,
            &mut cell,
            started.elapsed(),
            interpreter.memory().len() as u64,
        );
        Ran { outcome, files: cell.files, survived }
    }

    /// Runs the job in a new interpreter that is then thrown away.
    pub(super) fn run_once(&self, runtime: &Loaded) -> Result<(Outcome, Activity)> {
        let mut interpreter = self.start(runtime, None)?;
        let files = self.attach(runtime, ONCE, runtime.open_files.clone(), Undone::Unknown);
        let Ran { outcome, files, .. } =
            self.run(&mut interpreter, files, Some(new_seed()?), || true);
        Ok((outcome, files.abandon()))
    }
}

pub(super) fn new_seed() -> std::io::Result<String> {
    random_hex::<32>()
}
