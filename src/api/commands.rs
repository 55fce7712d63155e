//! What the commands need of a notebook and a session beyond the public API.

use std::path::PathBuf;

use super::{Notebook, Result, Session};
use crate::bundle::Runtime;
use crate::store::Keep;

impl Notebook {
    /// Another notebook with the same settings. It shares only what is on the disk.
    pub(crate) fn reopen(&self) -> Result<Self> {
        Self::with(self.keeper().settings().clone())
    }

    pub(crate) fn is_set_up(&self, runtime: &dyn Runtime) -> bool {
        self.keeper().is_set_up(runtime)
    }

    /// The file of what was typed at the prompt.
    pub(crate) fn history_file(&self) -> PathBuf {
        self.keeper().store().prompt_history()
    }
}

impl Session {
    /// Deletes the session but for its files, and gives the folder that now holds them.
    pub(crate) fn remove_keeping_files(self) -> Result<Option<PathBuf>> {
        self.stop(Keep { files: true, snapshots: false })
    }
}
