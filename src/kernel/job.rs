//! What a kernel is asked to run.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::access::CellAccess;
use crate::bundle::{Runtime, Task};
use crate::language::Language;
use crate::process::Installer;
use crate::sandbox::{Console, Output, OutputMode, Stop};
use crate::workspace::Workspace;

/// A task, with its input and its limits.
pub(crate) struct Job {
    pub(crate) language: &'static Language,
    pub(crate) runtime: &'static dyn Runtime,
    pub(crate) task: Task,
    pub(crate) stdin: String,
    pub(crate) timeout: Duration,
    pub(crate) memory_limit: u64,
    pub(crate) output_limit: usize,
    pub(crate) figure_limit: usize,
    pub(crate) progress: Arc<Progress>,
    /// Where its streams lead, if they are not captured.
    pub(crate) console: Option<Arc<dyn Console>>,
    pub(crate) access: Arc<CellAccess>,
}

/// A job, the files that it sees and the means to stop it.
#[derive(Clone, Copy)]
pub(crate) struct JobContext<'a> {
    pub(crate) job: &'a Job,
    pub(crate) workspace: &'a Arc<Workspace>,
    pub(crate) stop: &'a Arc<Stop>,
    /// Absent for a job that has no session to install packages into.
    pub(crate) installer: Option<&'a Installer>,
}

/// What can be seen of a job while it runs.
pub(crate) struct Progress {
    pub(crate) output: Arc<Output>,
    /// The latest step of the setup or install that the job is waiting for.
    pub(crate) setup: Mutex<Option<String>>,
}

impl Progress {
    pub(crate) fn new(output_limit: usize, mode: OutputMode) -> Arc<Self> {
        let output = Arc::new(Output::new(output_limit, mode));
        Arc::new(Self { output, setup: Mutex::new(None) })
    }
}
