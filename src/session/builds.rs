//! The guest in which an install builds a source release. It sees none of the session's files, and
//! none of the operator's mounts.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::jobs::JobFactory;
use super::packages::PackageInstaller;
use super::{JobOptions, Limits, Result, SessionError};
use crate::bundle::Task;
use crate::kernel::{Environment, Job, Progress};
use crate::language::Language;
use crate::packages::{GuestOutput, GuestRun, RunGuest};
use crate::sandbox::{OutputMode, Stop, spawn_guest_thread};
use crate::workspace::{GuestPath, Mount, Workspace};

/// Far more than a list of build requirements, or the end of an error.
const OUTPUT_BYTES: usize = 64 << 10;

#[derive(Clone)]
struct BuildSandbox {
    environment: Arc<Environment>,
    jobs: Arc<JobFactory>,
    limits: Limits,
    /// The install's own.
    stop: Arc<Stop>,
}

impl PackageInstaller {
    /// Runs guests for the install that `stop` ends.
    pub(super) fn build_sandbox(&self, stop: &Arc<Stop>) -> RunGuest {
        let sandbox = BuildSandbox {
            environment: self.environment.clone(),
            jobs: self.jobs.clone(),
            limits: self.limits,
            stop: stop.clone(),
        };
        Box::new(move |run| {
            // With `pip install`, this thread's stack is in use by the guest that asked.
            let sandbox = sandbox.clone();
            let ended = spawn_guest_thread(move || sandbox.run(run))?.join();
            ended
                .unwrap_or(Err(SessionError::Panicked))
                .map_err(|e| io::Error::other(e.to_string()))
        })
    }
}

impl BuildSandbox {
    fn run(&self, GuestRun { code, stdin, root, packages }: GuestRun) -> Result<GuestOutput> {
        let task = Task::Cell { code: code.into() };
        let options = JobOptions { stdin, ..JobOptions::default() };
        let job = Job {
            timeout: Duration::from_secs(self.limits.install_seconds),
            progress: Progress::new(OUTPUT_BYTES, OutputMode::Collected),
            ..self.jobs.create(Language::default(), task, options)?
        };
        let tools = packages.map(|folder| Mount::read_only(&folder, GuestPath::packages()));
        let environment = self.environment.with_only_mounts(Vec::from_iter(tools.transpose()?));
        let workspace = Workspace::new(root, self.limits.files());
        let stop = Stop::within(&self.stop);
        let report = environment.run_without_session(&job, workspace, &stop)?.report;
        let last_error = report.stderr.text.lines().next_back().map(String::from);
        let remarks = last_error.into_iter().chain(report.notices).collect();
        Ok(GuestOutput { stdout: report.stdout.text, remarks })
    }
}
