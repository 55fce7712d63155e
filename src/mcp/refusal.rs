//! An error as a client gets it: a wire code, the cause, and a remedy that may name tools.

use std::io;

use serde::{Deserialize, Serialize};

use crate::kernel::KernelError;
use crate::session::{EditError, FileProblem, SessionError, SessionState, WordedError};
use crate::workspace::Exceeded;

const FREE_SPACE: &str = "Free some space, for one by deleting files, snapshots or sessions, and try again. What was saved before is intact.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Code {
    Validation,
    PermissionDenied,
    ResourceExhausted,
    RuntimeUnavailable,
    DependencyMissing,
    Timeout,
    WorkerFailure,
    Internal,
}

/// Part of the stored format too, as the result of a background run that never started.
#[derive(Debug, Clone, Serialize, Deserialize, thiserror::Error)]
#[error("{error} {remedy}")]
pub(super) struct Refusal {
    pub(super) code: Code,
    pub(super) error: String,
    remedy: String,
    /// Given only when the variables are gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    session_state: Option<SessionState>,
}

impl Refusal {
    pub(super) fn new(code: Code, error: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { code, error: error.into(), remedy: remedy.into(), session_state: None }
    }

    pub(super) fn invalid(error: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(Code::Validation, error, remedy)
    }

    pub(super) fn exhausted(error: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(Code::ResourceExhausted, error, remedy)
    }

    /// For a call that found the variables gone.
    fn reset(error: String, remedy: &str) -> Self {
        let session_state = Some(SessionState::Reset);
        Self { session_state, ..Self::new(Code::WorkerFailure, error, remedy) }
    }
}

impl From<SessionError> for Refusal {
    fn from(error: SessionError) -> Self {
        use SessionError as E;
        let cause = error.to_string();
        match error {
            E::TooManyWaiting { .. } => {
                Self::exhausted(cause, "Wait for some to finish, then try again.")
            }
            E::Busy => Self::new(
                Code::Timeout,
                cause,
                "Wait for that work to finish or cancel it, then try again.",
            ),
            E::Cancelled => {
                Self::new(Code::WorkerFailure, cause, "Send it again if it is still wanted.")
            }
            E::NoThread(_) => Self::exhausted(cause, "Try again when fewer cells are running."),
            E::Panicked => Self::new(
                Code::Internal,
                cause,
                "Try it again, and please report this with the server's log.",
            ),

            E::UnknownLanguage { nearest, .. } => Self::invalid(
                cause,
                format!("The nearest is \"{nearest}\". list_languages gives them all."),
            ),
            E::NoRuntime { runnable, .. } => Self::new(
                Code::RuntimeUnavailable,
                cause,
                format!("Use one of {}. The file tools work in any session.", runnable.join(", ")),
            ),
            E::CodeTooLarge { .. } => Self::exhausted(
                cause,
                "Put the data in a file with session_write_file, and read it from the code.",
            ),
            E::BadTimeout { default, .. } => {
                Self::invalid(cause, format!("Leave it out for {default} s."))
            }
            E::OptionTooLarge { default, .. } => {
                Self::invalid(cause, format!("Leave it out for {default}."))
            }
            E::Kernel(error) => of_kernel(cause, error),
            E::AfterLosses { cause: first, .. } => Self { error: cause, ..Self::from(*first) },

            E::UnknownSession(_) => Self::invalid(
                cause,
                "Call session_start for a new one or session_list for those that exist. If it was started with an ai_session_id, pass that too.",
            ),
            E::NotASessionId(_) => {
                Self::invalid(cause, "Pass one that session_start or session_list gave.")
            }
            E::NoSessionNamed => {
                Self::invalid(cause, "Pass the session_id that session_start gave.")
            }
            E::TooManySessions { .. } => {
                Self::exhausted(cause, "Stop those that are no longer needed with session_stop.")
            }
            E::DefaultSessionLost(_) => Self::reset(
                cause,
                "Its next call without a session_id begins a new one. session_list gives the old sessions that can still be used, and nothing in them was deleted.",
            ),

            E::UnknownAiSession(_) => Self::invalid(
                cause,
                "Pass the ai_session_id that start_ai_session gave, or call it for a new one.",
            ),
            E::AiSessionEnded(_) => Self::invalid(cause, "Call start_ai_session for a new one."),
            E::NoAiSession => {
                Self::invalid(cause, "Pass the ai_session_id that start_ai_session gave.")
            }
            E::TooManyAiSessions { .. } => Self::exhausted(
                cause,
                "End those that are no longer needed with end_ai_session, or ask the operator to run `cellkeep sessions prune`.",
            ),
            E::NameTooLong { .. } | E::LabelTooLong(_) => Self::invalid(cause, "Shorten it."),
            E::AiSessionLost(_) => Self::reset(
                cause,
                "Its next call begins a new one. Nothing was deleted: `cellkeep sessions list` shows the operator the old sessions, and the ai_session_id that reaches them.",
            ),

            E::UnknownSnapshot(_) => Self::invalid(
                cause,
                "Pass the session_id that it was saved from; action \"list\" gives that session's snapshots.",
            ),
            E::TooManySnapshots { .. } => {
                Self::exhausted(cause, "Delete one with action \"delete\".")
            }

            E::UnknownRun { keep_seconds, .. } => Self::invalid(
                cause,
                format!(
                    "A run is kept for {} minutes after its end, or until its session is stopped. What it left in its session is still there.",
                    keep_seconds.div_ceil(60)
                ),
            ),
            E::TooManyRuns { .. } | E::RunResultsTooLarge { .. } => {
                Self::exhausted(cause, "Use execute_code, or wait for finished runs to expire.")
            }
            E::RunNotStopped => Self::new(
                Code::Timeout,
                cause,
                "Look at it again with run_inspect. Its server may have been suspended.",
            ),

            E::BadPath { .. } => Self::invalid(cause, "Give a path such as \"data/sales.csv\"."),
            E::OutsideWorkspace(_) => Self::new(
                Code::PermissionDenied,
                cause,
                "Give a path relative to the workspace, such as \"data/sales.csv\".",
            ),
            E::File { problem, .. } => of_file(cause, problem),
            E::ScriptNameNotUtf8(_) => Self::invalid(cause, "Rename it with code."),
            E::UnknownExportFormat { .. } => {
                Self::invalid(cause, "Pass a path such as analysis.ipynb.")
            }
            E::EmptyHistory => Self::invalid(
                cause,
                "Run cells in this session first. None is kept while the limit `history_mb` is 0.",
            ),
            E::UnknownFigure => Self::invalid(
                cause,
                "Use a resource URI from a tool's reply. It ends with its session, or when the history drops that output.",
            ),
            E::UnknownToken => Self::invalid(
                cause,
                "Use a resource URI from a tool's reply. It ends with its session.",
            ),
            E::Edit { error, .. } => of_edit(cause, &error),
            E::Quota(_) => Self::exhausted(
                cause,
                "Delete what is no longer needed, or ask the operator to raise the limit.",
            ),

            E::InstallNotAllowed(_) => Self::new(
                Code::PermissionDenied,
                cause,
                "Ask the operator to start it as `cellkeep serve --allow-install`. list_languages gives the built-in packages.",
            ),
            E::Install(error) => error.into(),

            E::DiskFull(_) => Self::exhausted(cause, FREE_SPACE),
            E::Io(_) => Self::new(
                Code::Internal,
                cause,
                "Check the permissions and the disk of CELLKEEP_STATE, and try again.",
            ),
            E::LockStuck(_) => Self::new(
                Code::Timeout,
                cause,
                "Try again. If it lasts, a cellkeep process on this state folder has been suspended or is stuck.",
            ),
            E::NewerFormat(_) => Self::new(Code::Internal, cause, "Upgrade cellkeep."),
            E::DamagedRecord(_) => Self::new(
                Code::Internal,
                cause,
                "Restore that file from a backup, or delete it to give up what it describes. No workspace file has been touched.",
            ),
        }
    }
}

fn of_kernel(cause: String, error: KernelError) -> Refusal {
    match error {
        KernelError::Unavailable(runtime) => {
            Refusal::new(Code::RuntimeUnavailable, cause, runtime.repair())
        }
        KernelError::NoMemory(_) => Refusal::exhausted(
            cause,
            "Wait for other cells to finish, or ask the operator to raise the limit. Nothing was lost.",
        ),
        KernelError::StartFailed(_) => {
            Refusal::new(Code::WorkerFailure, cause, "Try again. Nothing was lost.")
        }
        KernelError::NewerCheckpoint { .. } => Refusal::new(
            Code::RuntimeUnavailable,
            cause,
            "Upgrade cellkeep. The checkpoint is untouched.",
        ),
        KernelError::DamagedCheckpoint { .. } => Refusal::reset(
            cause,
            "The files are intact. The next call starts afresh on them: run the earlier cells again, or restore a snapshot.",
        ),
        KernelError::Store(error) => SessionError::from(error).into(),
    }
}

fn of_file(cause: String, problem: FileProblem) -> Refusal {
    let (code, remedy) = match problem {
        FileProblem::Outside => (
            Code::PermissionDenied,
            "Give a path relative to the workspace, such as \"data/sales.csv\". session_files shows the other folders, at \"/\".",
        ),
        FileProblem::NotFound | FileProblem::NotFolder => {
            (Code::Validation, "session_files shows what is there.")
        }
        FileProblem::IsFolder => (
            Code::Validation,
            "Name a file. session_files lists a folder, and code can delete one.",
        ),
        FileProblem::BadName => (Code::Validation, "Choose another name."),
        FileProblem::ReadOnly => (Code::PermissionDenied, "Work on a copy in the workspace."),
        FileProblem::Protected => (Code::PermissionDenied, "Use an ordinary file."),
        FileProblem::DiskFull => (Code::ResourceExhausted, FREE_SPACE),
    };
    Refusal::new(code, cause, remedy)
}

fn of_edit(cause: String, error: &EditError) -> Refusal {
    let remedy = match error {
        EditError::TooLarge => return Refusal::exhausted(cause, "Edit it with code."),
        EditError::EmptyOldText => {
            "Give the text to replace. To write a whole file, or to add to its end, use session_write_file."
        }
        EditError::NotFound { .. } => {
            "Read the file with session_read_file, and copy the text exactly, with its spaces."
        }
        EditError::Ambiguous(_) => {
            "Give more of the text around the place that is meant, or set replace_all."
        }
        EditError::Utf16 | EditError::NotUtf8 => "Edit it with code, which can name its encoding.",
    };
    Refusal::invalid(cause, remedy)
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        SessionError::from(error).into()
    }
}

impl From<Exceeded> for Refusal {
    fn from(limit: Exceeded) -> Self {
        SessionError::from(limit).into()
    }
}

impl From<Refusal> for WordedError {
    fn from(refusal: Refusal) -> Self {
        Self(serde_json::json!(refusal))
    }
}

impl From<WordedError> for Refusal {
    fn from(WordedError(stored): WordedError) -> Self {
        serde_json::from_value(stored)
            .unwrap_or_else(|error| io::Error::new(io::ErrorKind::InvalidData, error).into())
    }
}
