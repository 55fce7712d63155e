//! One session: its cells, its variables and its files.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{Error, Notebook, Outcome, Result, Variable};
use crate::access::Approver;
use crate::bundle::Task;
use crate::language::Language;
use crate::sandbox::Console;
use crate::session::{self, Caller, Inventory, JobOptions, Keeper, quoted, require_workspace};
use crate::store::{Keep, SessionRecord};
use crate::workspace::WriteMode;

/// A workspace, and an interpreter for each language that has run in it.
///
/// Its variables and files are stored after every cell, and outlast this value and the process.
/// Threads may share it; their cells run one at a time.
pub struct Session {
    notebook: Notebook,
    record: SessionRecord,
    id: String,
    /// Cancels the calls that have begun so far.
    cancel: Mutex<CancellationToken>,
    /// Notices of lost cells that [`Self::variables`] found. They go with the next cell's outcome.
    untold: Mutex<Vec<String>>,
}

/// A language by its name or alias, if there is an interpreter for it.
pub(crate) fn runnable_language(name: &str) -> Result<&'static Language> {
    let found = Language::named(name).ok().filter(|language| language.support.is_some());
    found.ok_or_else(|| {
        let runnable = Language::all().iter().filter(|language| language.support.is_some());
        let names: Vec<_> = runnable.map(|language| language.name).collect();
        Error::invalid(format!(
            "{} is not a language that cellkeep runs; it runs {}",
            quoted(name),
            names.join(", ")
        ))
    })
}

impl Session {
    pub(super) fn new(notebook: Notebook, record: SessionRecord) -> Self {
        Self {
            notebook,
            id: record.id.to_string(),
            record,
            cancel: Mutex::default(),
            untold: Mutex::default(),
        }
    }

    /// What [`Notebook::session`] and `cellkeep repl --session` open it by.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The host folder that its code sees as `/workspace`.
    pub fn workspace(&self) -> PathBuf {
        self.notebook.keeper().store().workspace(&self.record.id)
    }

    /// Runs a cell of `python`, `javascript`, `bash` or another language, and waits for it.
    ///
    /// If Python or JavaScript is not set up, this first sets it up, as `cellkeep setup` does.
    ///
    /// ```
    /// # let state = tempfile::tempdir()?;
    /// # let notebook = cellkeep::Notebook::builder().state(state.path()).open()?;
    /// let session = notebook.start_session()?;
    /// let failed = session.run("javascript", "const n = 6; missing()")?;
    /// assert_eq!(failed.verdict, cellkeep::Verdict::Failed);
    /// assert!(failed.stderr.contains("ReferenceError"));
    /// assert_eq!(session.run("javascript", "n * 7")?.result.as_deref(), Some("42"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, language: &str, code: &str) -> Result<Outcome> {
        let task = Task::Cell { code: code.into() };
        self.execute(runnable_language(language)?, task, None, None, None)
    }

    pub(crate) fn execute(
        &self,
        language: &'static Language,
        task: Task,
        timeout_seconds: Option<f64>,
        console: Option<Arc<dyn Console>>,
        approver: Option<Arc<dyn Approver>>,
    ) -> Result<Outcome> {
        let ran = self.call(move |keeper, caller, id| async move {
            let access = keeper.settings().access.for_cell(approver);
            let options = JobOptions { timeout_seconds, console, access, ..JobOptions::default() };
            let job = keeper.jobs.create(language, task, options)?;
            keeper.cells.execute(&caller, Some(&id), job).await
        });
        let mut outcome = Outcome::of(ran?);
        outcome.notices.splice(..0, self.take_untold());
        Ok(outcome)
    }

    /// The notices that would otherwise come with the next cell's outcome.
    pub(crate) fn take_untold(&self) -> Vec<String> {
        std::mem::take(&mut *self.untold.lock())
    }

    /// Stops the cell that another thread is running through this value, and fails the calls that
    /// wait behind it. Variables are kept, unless the cell ignores the interrupt for a second.
    pub fn interrupt(&self) {
        std::mem::take(&mut *self.cancel.lock()).cancel();
    }

    /// Makes `token` interrupt the calls from now on, even if it is cancelled before one begins.
    pub(crate) fn obey(&self, token: CancellationToken) {
        *self.cancel.lock() = token;
    }

    /// Describes the variables of every language that has run. If this finds that cells were lost
    /// with a process that was killed, the next [`Outcome::notices`] say so.
    ///
    /// ```
    /// # let state = tempfile::tempdir()?;
    /// # let notebook = cellkeep::Notebook::builder().state(state.path()).open()?;
    /// # let session = notebook.start_session()?;
    /// session.run("python", "answer = 42")?;
    /// let variables = session.variables()?;
    /// assert_eq!((&*variables[0].name, &*variables[0].type_name), ("answer", "int"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn variables(&self) -> Result<Vec<Variable>> {
        let inspected = self.call(|keeper, caller, id| async move {
            keeper.cells.inspect(&caller, Some(&id), None).await
        })?;
        for (_, report) in inspected.iter().filter(|(_, report)| report.lost_cells > 0) {
            self.untold.lock().extend_from_slice(&report.notices);
        }
        let mut variables = Vec::new();
        for (language, report) in inspected {
            if !report.is_ok() {
                let why = [report.stderr.text, report.notices.join(" ")].concat();
                return Err(Error::other(format!(
                    "the {} variables could not be listed: {why}",
                    language.name
                )));
            }
            variables.extend(report.variables.into_iter().map(|variable| Variable {
                language: language.name.into(),
                name: variable.name,
                type_name: variable.kind,
                summary: variable.summary,
            }));
        }
        Ok(variables)
    }

    /// Writes a file in the workspace, in one step and within its quota. Folders are made as needed.
    pub fn write_file(&self, path: &str, contents: impl Into<Vec<u8>>) -> Result<()> {
        require_workspace(path).map_err(Error::of)?;
        let (path, bytes) = (path.to_owned(), contents.into());
        self.call(|keeper, caller, id| async move {
            keeper.files.write(&caller, Some(&id), &path, bytes, WriteMode::Replace).await
        })
        .map(drop)
    }

    /// Reads a whole file from the workspace. No path or link leads out of it.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        require_workspace(path).map_err(Error::of)?;
        let path = path.to_owned();
        self.call(|keeper, caller, id| async move {
            keeper.files.read(&caller, Some(&id), &path, 0, u64::MAX).await
        })
        .map(|file| file.bytes)
    }

    /// Deletes the session, with its variables and files.
    pub fn remove(self) -> Result<()> {
        self.stop(Keep::default()).map(drop)
    }

    /// Deletes the session, and gives where its files are if they were kept.
    pub(super) fn stop(self, keep: Keep) -> Result<Option<PathBuf>> {
        self.obey(CancellationToken::new());
        self.call(move |keeper, caller, id| async move {
            keeper.sessions.stop(&caller, &id, keep).await
        })
        .map(|stopped| stopped.kept_files)
    }

    /// The language that it was started in, if that runs here.
    pub(crate) fn language(&self) -> &'static Language {
        runnable_language(&self.record.language).unwrap_or(Language::default())
    }

    /// Whether some process is still running code in it after a short wait.
    pub(crate) fn is_busy(&self) -> bool {
        Inventory(self.notebook.keeper().store()).is_busy(&self.record.id)
    }

    fn call<T: Send + 'static, F: Future<Output = session::Result<T>> + Send + 'static>(
        &self,
        work: impl FnOnce(Arc<Keeper>, Caller, String) -> F,
    ) -> Result<T> {
        let caller = Caller::owning(&self.record, self.cancel.lock().clone());
        self.notebook.wait(work(self.notebook.keeper().clone(), caller, self.id.clone()))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("id", &self.id).finish_non_exhaustive()
    }
}
