//! Tells a session's next reply of the work that the server's exit cut short, since whoever asked
//! for that work may never hear how it ended.
//!
//! A notice is stored as its sentence, which every release can read and every face can show.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{CellResult, SessionState, quoted};
use crate::bundle::Task;
use crate::kernel::Job;
use crate::store::{SessionId, SessionLock, Store};

pub(super) struct ShutdownNotices {
    pub(super) store: Arc<Store>,
    pub(super) closing: CancellationToken,
}

/// Names the job to someone who has sent others since.
pub(super) fn describe(job: &Job) -> String {
    match &job.task {
        Task::Cell { code } => format!("The {} cell {}", job.language.name, quoted(code)),
        Task::File { path, .. } => format!("The script {}", quoted(path.as_str())),
        Task::Program { command } => format!("The command {command}"),
        Task::Inspect => "An inspection".into(),
    }
}

impl ShutdownNotices {
    /// Moves the stored notices into `result`, or stores one if the server's exit cancelled the job.
    pub(super) fn deliver_or_leave(
        &self,
        session: &SessionId,
        lock: &SessionLock,
        job: &Job,
        result: &mut CellResult,
    ) {
        if matches!(job.task, Task::Inspect) {
            return;
        }
        let (is_closing, is_cancelled) = (self.closing.is_cancelled(), result.report.cancelled);
        // In either case the reply may never be read, so it must not use up the notices.
        if !is_closing && !is_cancelled {
            match self.store.take_notices(lock) {
                Ok(notices) => drop(result.report.notices.splice(..0, notices)),
                Err(error) => tracing::warn!("cannot read the notices of {session}: {error}"),
            }
        } else if is_closing && is_cancelled {
            let keeps_variables = matches!(job.task, Task::Cell { .. })
                && matches!(result.session, Some((_, SessionState::Kept)));
            let changed = if keeps_variables { "variables and files" } else { "files" };
            let what = format!(
                "was cut short when the server stopped, so the {changed} hold only part of its work"
            );
            self.leave(session, &describe(job), &what);
        }
    }

    /// For a background run that was still in its session's queue.
    pub(super) fn leave_never_started(&self, session: &SessionId, description: &str) {
        self.leave(session, description, "never ran, because the server stopped first");
    }

    fn leave(&self, session: &SessionId, description: &str, what: &str) {
        if let Err(error) = self.store.leave_notice(session, &format!("{description} {what}.")) {
            tracing::error!("cannot leave a notice for {session}: {error}");
        }
    }
}
