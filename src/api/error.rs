//! Why a call was not carried out.

use std::fmt;

use crate::kernel::KernelError;
use crate::session::{EditError, FileProblem, SessionError};

/// A call that was not carried out. Code that ran and failed gives an [`Outcome`](super::Outcome).
///
/// Its message names the cause, for a person to read. Programs should look at [`Error::kind`].
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong: an unknown session, language or limit, or a path that cannot be used.
    InvalidInput,
    /// A limit has been reached, or the disk is full.
    LimitReached,
    /// The language's interpreter is not set up, is damaged or does not exist.
    RuntimeUnavailable,
    /// The session was running other code for as long as the call could wait.
    Busy,
    /// Anything else, such as a state folder that cannot be written.
    Other,
}

impl Error {
    /// What kind of cause it has.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn invalid(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::InvalidInput, message: message.to_string() }
    }

    pub(super) fn other(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Other, message: message.to_string() }
    }

    pub(super) fn of(error: SessionError) -> Self {
        let cause = error.to_string();
        let (kind, remedy) = classify(error);
        let message = remedy.map_or(cause.clone(), |remedy| format!("{cause} {remedy}"));
        Self { kind, message }
    }
}

/// The error's kind, and what a program's user can do about it. Wrong input needs no remedy.
fn classify(error: SessionError) -> (ErrorKind, Option<String>) {
    use ErrorKind::{Busy, InvalidInput, LimitReached, Other, RuntimeUnavailable};
    use SessionError as E;
    let (kind, remedy) = match error {
        E::AfterLosses { cause, .. } => return classify(*cause),
        E::Kernel(KernelError::Store(error)) => return classify(error.into()),

        E::TooManyWaiting { .. } => (LimitReached, "Wait for some to finish, then try again."),
        E::NoThread(_) => (LimitReached, "Try again when fewer cells are running."),
        E::CodeTooLarge { .. } => {
            (LimitReached, "Put the data in a file in the workspace, and read it from the code.")
        }
        E::TooManySessions { .. } => (LimitReached, "Remove those that are no longer needed."),
        E::Quota(_) => (
            LimitReached,
            "Delete what is no longer needed, or ask the operator to raise the limit.",
        ),
        E::DiskFull(_) | E::File { problem: FileProblem::DiskFull, .. } => (
            LimitReached,
            "Free some space, for one by deleting files, snapshots or sessions, and try again. What was saved before is intact.",
        ),
        E::Kernel(KernelError::NoMemory(_)) => (
            LimitReached,
            "Wait for other cells to finish, or ask the operator to raise the limit. Nothing was lost.",
        ),

        E::Kernel(KernelError::Unavailable(runtime)) => {
            return (RuntimeUnavailable, Some(runtime.repair()));
        }
        E::Kernel(KernelError::NewerCheckpoint { .. }) => {
            (RuntimeUnavailable, "Upgrade cellkeep. The checkpoint is untouched.")
        }
        E::NoRuntime { runnable, .. } => {
            return (RuntimeUnavailable, Some(format!("Use one of {}.", runnable.join(", "))));
        }

        E::Busy => (Busy, "Wait for that work to finish or cancel it, then try again."),
        E::LockStuck(_) => (
            Busy,
            "Try again. If it lasts, a cellkeep process on this state folder has been suspended or is stuck.",
        ),

        E::Cancelled => (Other, "Send it again if it is still wanted."),
        E::Panicked => (Other, "Try it again, and please report this with the server's log."),
        E::Kernel(KernelError::StartFailed(_)) => (Other, "Try again. Nothing was lost."),
        E::Kernel(KernelError::DamagedCheckpoint { .. }) => (
            Other,
            "The files are intact. The next call starts afresh on them: run the earlier cells again, or restore a snapshot.",
        ),
        E::Io(_) => (Other, "Check the permissions and the disk of CELLKEEP_STATE, and try again."),
        E::NewerFormat(_) => (Other, "Upgrade cellkeep."),
        E::DamagedRecord(_) => (
            Other,
            "Restore that file from a backup, or delete it to give up what it describes. No workspace file has been touched.",
        ),

        // These come only from calls that the library does not make, so it has no remedy for them.
        E::TooManyAiSessions { .. }
        | E::TooManySnapshots { .. }
        | E::TooManyRuns { .. }
        | E::RunResultsTooLarge { .. }
        | E::Edit { error: EditError::TooLarge, .. } => return (LimitReached, None),
        E::RunNotStopped => return (Busy, None),
        E::DefaultSessionLost(_) | E::AiSessionLost(_) | E::Install(_) => return (Other, None),

        E::UnknownLanguage { .. }
        | E::BadTimeout { .. }
        | E::OptionTooLarge { .. }
        | E::UnknownSession(_)
        | E::NotASessionId(_)
        | E::NoSessionNamed
        | E::UnknownAiSession(_)
        | E::AiSessionEnded(_)
        | E::NoAiSession
        | E::NameTooLong { .. }
        | E::UnknownSnapshot(_)
        | E::LabelTooLong(_)
        | E::UnknownExportFormat { .. }
        | E::EmptyHistory
        | E::UnknownFigure
        | E::UnknownRun { .. }
        | E::BadPath { .. }
        | E::OutsideWorkspace(_)
        | E::File { .. }
        | E::ScriptNameNotUtf8(_)
        | E::UnknownToken
        | E::Edit { .. }
        | E::InstallNotAllowed(_) => return (InvalidInput, None),
    };
    (kind, Some(remedy.into()))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
