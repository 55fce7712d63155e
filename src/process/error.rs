//! Why a call about a process failed.

use crate::bundle::Unavailable;
use crate::sandbox::{Shortage, StartError};
use crate::services::ServiceError;
use crate::workspace::Errno;

#[derive(Debug, thiserror::Error)]
pub(super) enum ProcessError {
    #[error(transparent)]
    Errno(#[from] Errno),
    /// The working folder cannot be entered.
    #[error(transparent)]
    Folder(Errno),
    #[error("a cell may have {0} processes at once (the limit `processes`)")]
    TooMany(u64),
    #[error("processes may be nested {0} deep (the limit `process_depth`)")]
    TooDeep(u64),
    #[error("the server is running as many processes as it can: try again")]
    ServerFull,
    #[error("too many processes have ended and not been waited for")]
    TooManyEnded,
    #[error("the arguments and the environment are too long")]
    TooLong,
    #[error("there is no memory for another process: {0}")]
    Memory(Shortage),
    #[error("the {runtime} runtime {why}{}", remedy(runtime, why))]
    Unavailable { runtime: &'static str, why: Unavailable },
    #[error("the process could not be started: {0}")]
    Failed(String),
    #[error("a process cannot be suspended here")]
    CannotSuspend,
    #[error("the cell was stopped")]
    Stopped,
}

fn remedy(runtime: &str, why: &Unavailable) -> String {
    match why {
        Unavailable::NotSetUp | Unavailable::SetupFailed(_) | Unavailable::InstalledDamaged(_) => {
            format!("; ask the operator to run `cellkeep setup {runtime}`")
        }
        _ => String::new(),
    }
}

impl From<StartError> for ProcessError {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Memory(shortage) => Self::Memory(shortage),
            StartError::Failed(error) => Self::Failed(format!("{error:#}")),
        }
    }
}

impl From<ProcessError> for ServiceError {
    fn from(error: ProcessError) -> Self {
        let code = match error {
            ProcessError::Stopped => return Self::Stopped,
            ProcessError::Errno(errno) => errno.name(),
            ProcessError::Folder(Errno::NotFolder) => "ERR_FOLDER_ENOTDIR",
            ProcessError::Folder(Errno::Access) => "ERR_FOLDER_EACCES",
            ProcessError::Folder(_) => "ERR_FOLDER_ENOENT",
            ProcessError::TooMany(_)
            | ProcessError::TooDeep(_)
            | ProcessError::ServerFull
            | ProcessError::TooManyEnded => "EAGAIN",
            ProcessError::TooLong => "E2BIG",
            ProcessError::Memory(_) => "ENOMEM",
            ProcessError::Unavailable { .. } | ProcessError::CannotSuspend => "ENOTSUP",
            ProcessError::Failed(_) => "EIO",
        };
        Self::refused(code, error)
    }
}
