//! Why a job was not run.

use std::io;
use std::path::PathBuf;

use crate::bundle::Unavailable;
use crate::sandbox::{Shortage, StartError};
use crate::store::{LogError, StoreError};

/// A job that did not start. One that started and failed has a [`CellReport`](super::CellReport).
#[derive(Debug, thiserror::Error)]
pub(crate) enum KernelError {
    #[error(transparent)]
    Unavailable(#[from] UnavailableRuntime),
    #[error("The interpreter cannot be started now: {0}.")]
    NoMemory(Shortage),
    #[error("The interpreter could not be started: {0:#}.")]
    StartFailed(wasmtime::Error),
    #[error("This session's {language} checkpoint cannot be read: {}.", LogError::Newer(*format))]
    NewerCheckpoint { language: &'static str, format: u32 },
    /// The log has been moved to `set_aside`, so the next job starts with no variables.
    #[error(
        "This session's {language} variables are lost: the checkpoint in the state folder is \
         damaged ({why}). It was set aside in {}, and this call's code did not run.",
        set_aside.display()
    )]
    DamagedCheckpoint { language: &'static str, why: String, set_aside: PathBuf },
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A language whose bundle could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("The {language} runtime {why}.")]
pub(crate) struct UnavailableRuntime {
    pub(crate) language: &'static str,
    pub(crate) why: Unavailable,
}

impl UnavailableRuntime {
    /// How to repair the installation. That is done outside every face, so all give the same advice.
    pub(crate) fn repair(&self) -> String {
        let setup = format!("`cellkeep setup {}`", self.language);
        match self.why {
            Unavailable::Preparing(_) => "This happens only once. Try again in a minute.".into(),
            Unavailable::NotSetUp => format!("Ask the operator to run {setup}."),
            Unavailable::SetupFailed(_) => {
                format!("Mend the cause, then try again or run {setup}.")
            }
            Unavailable::InstalledDamaged(_) => format!("Run {setup}, which builds it again."),
            Unavailable::KeptDamaged(_) => format!(
                "Run {setup}; if that does not mend it, restore the file from a backup of the state folder. \
                 The session's checkpoint is untouched, and its files can still be read."
            ),
            Unavailable::CannotKeep(_) => {
                "Free some space on the state folder's disk, or check its permissions.".into()
            }
            Unavailable::Newer => "Upgrade cellkeep. The session is untouched.".into(),
        }
    }
}

impl From<io::Error> for KernelError {
    fn from(error: io::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<StartError> for KernelError {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Memory(shortage) => Self::NoMemory(shortage),
            StartError::Failed(error) => Self::StartFailed(error),
        }
    }
}
