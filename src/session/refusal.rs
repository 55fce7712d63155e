//! Why a call was not carried out, and what to do about it.

use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

use super::SessionState;
use crate::sandbox::Reason;
use crate::store::StoreError;
use crate::workspace::Exceeded;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    Validation,
    PermissionDenied,
    ResourceExhausted,
    RuntimeUnavailable,
    DependencyMissing,
    Timeout,
    WorkerFailure,
    Internal,
}

#[derive(Debug, Clone, Serialize, Deserialize, thiserror::Error)]
#[error("{error} {remedy}")]
pub(crate) struct Refusal {
    pub(crate) code: Code,
    pub(crate) error: String,
    pub(crate) remedy: String,
    /// Given only when the variables are gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) session_state: Option<SessionState>,
}

impl Refusal {
    pub(crate) fn new(code: Code, error: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { code, error: error.into(), remedy: remedy.into(), session_state: None }
    }

    pub(crate) fn invalid(error: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(Code::Validation, error, remedy)
    }

    pub(crate) fn exhausted(error: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(Code::ResourceExhausted, error, remedy)
    }

    pub(crate) fn panicked() -> Self {
        Self::new(
            Code::Internal,
            "The call failed on a fault in cellkeep itself.",
            "Try it again, and please report this with the server's log.",
        )
    }

    /// For a call that was still waiting for its session.
    pub(crate) fn gave_up(reason: Reason) -> Self {
        match reason {
            Reason::Timeout => Self::new(
                Code::Timeout,
                "The session stayed busy with other work, so nothing was done.",
                "Wait for that work to finish or cancel it, then try again.",
            ),
            Reason::Cancelled => Self::new(
                Code::WorkerFailure,
                "The call was cancelled, or its session or server stopped, before anything was done.",
                "Send it again if it is still wanted.",
            ),
        }
    }
}

/// A client's text for a message: in quotes, and never long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Self::exhausted(
                    format!("The disk that holds the state folder is full: {error}."),
                    "Free some space, for one by deleting files, snapshots or sessions, and try again. What was saved before is intact.",
                )
            }
            _ => Self::new(
                Code::Internal,
                format!("The state folder could not be used: {error}."),
                "Check the permissions and the disk of CELLKEEP_STATE, and try again.",
            ),
        }
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Io(error) => error.into(),
            StoreError::Busy(reason) => Self::gave_up(reason),
            StoreError::Stuck(_) => Self::new(
                Code::Timeout,
                format!("Nothing was done: {error}."),
                "Try again. If it lasts, a cellkeep process on this state folder has been suspended or is stuck.",
            ),
            StoreError::Newer { .. } => {
                Self::new(Code::Internal, format!("{error}."), "Upgrade cellkeep.")
            }
            StoreError::Damaged { .. } => Self::new(
                Code::Internal,
                format!("{error}."),
                "Restore that file from a backup, or delete it to give up what it describes. No workspace file has been touched.",
            ),
        }
    }
}

impl From<Exceeded> for Refusal {
    fn from(limit: Exceeded) -> Self {
        match limit {
            Exceeded::Unknown(error) => error.into(),
            _ => Self::exhausted(
                format!("Nothing was written: {limit}."),
                "Delete what is no longer needed, or ask the operator to raise the limit.",
            ),
        }
    }
}
