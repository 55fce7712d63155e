//! Tells a session's next reply of the work that the server's exit cut short, since whoever asked
//! for that work may never hear how it ended.

use super::{Job, Keeper, Outcome, SessionState, quoted};
use crate::bundle::Task;
use crate::store::{SessionId, SessionLock};

impl Job {
    /// Names the job to someone who has sent others since.
    pub(super) fn description(&self) -> String {
        match &self.task {
            Task::Cell { code } => format!("The {} cell {}", self.language.name, quoted(code)),
            Task::File { path, .. } => format!("The script {}", quoted(path.as_str())),
            Task::Inspect => "An inspection".into(),
        }
    }
}

impl Keeper {
    /// Adds the notices that have been left to `outcome`, or leaves one if the server is stopping.
    pub(super) fn exchange_notices(
        &self,
        session: &SessionId,
        lock: &SessionLock,
        job: &Job,
        outcome: &mut Outcome,
    ) {
        if matches!(job.task, Task::Inspect) {
            return;
        }
        // The reply to a cell that was cancelled may never be read.
        if !self.closing.is_cancelled() && !outcome.cancelled {
            match self.store.take_notices(lock) {
                Ok(notices) => drop(outcome.notices.splice(..0, notices)),
                Err(error) => tracing::warn!("cannot read the notices of {session}: {error}"),
            }
        } else if self.closing.is_cancelled() && outcome.cancelled {
            let keeps_variables = matches!(job.task, Task::Cell { .. })
                && matches!(outcome.session, Some((_, SessionState::Kept)));
            let changed = if keeps_variables { "variables and files" } else { "files" };
            let what = format!(
                "was cut short when the server stopped, so the {changed} hold only part of its work"
            );
            self.leave_notice(session, &job.description(), &what);
        }
    }

    /// For a background run that was still waiting for its turn.
    pub(super) fn note_never_started(&self, session: &SessionId, description: &str) {
        self.leave_notice(session, description, "never ran, because the server stopped first");
    }

    fn leave_notice(&self, session: &SessionId, description: &str, what: &str) {
        if let Err(error) = self.store.leave_notice(session, &format!("{description} {what}.")) {
            tracing::error!("cannot leave a notice for {session}: {error}");
        }
    }
}
