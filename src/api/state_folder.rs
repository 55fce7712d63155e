//! Listing, exporting and deleting what a state folder holds, for `cellkeep sessions`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Error, folders};
use crate::session::{
    Export, ExportFormat, Inventory, RemovalMode, SessionError, StoredItem, export_history,
    open_store,
};
use crate::store::{Store, StoreError};

/// A state folder that is open without an engine, unlike a [`Notebook`](super::Notebook). It works
/// even where no code can run.
pub(crate) struct StateFolder(Store);

/// What an id or a listing may refer to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Sessions,
    KeptWorkspaces,
    /// A session comes before a kept workspace of the same id.
    Both,
}

/// Why an id gave nothing.
#[derive(Debug)]
pub(crate) enum LookupError {
    NotFound,
    /// The session was stopped, and only its snapshots are left.
    FilesNotKept,
    Store(StoreError),
}

impl From<StoreError> for LookupError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

/// What a removal did, or in a dry run would do.
#[derive(Default)]
pub(crate) struct Removal {
    pub(crate) removed: Vec<StoredItem>,
    /// The id of each item that could not be removed.
    pub(crate) failed: Vec<(String, RemovalError)>,
    pub(crate) ai_sessions_ended: usize,
}

#[derive(Debug)]
pub(crate) enum RemovalError {
    /// A cell is running in the session.
    Busy,
    Store(StoreError),
}

impl StateFolder {
    /// Opens the folder that `CELLKEEP_STATE` names, or else the default one.
    pub(crate) fn open() -> Result<Self, Error> {
        open_store(&folders::state()?).map(Self).map_err(Error::other)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.root()
    }

    pub(crate) fn list(&self, scope: Scope) -> Result<Vec<StoredItem>, StoreError> {
        let mut items = Vec::new();
        if scope != Scope::KeptWorkspaces {
            items.extend(self.inventory().all_sessions()?);
        }
        if scope != Scope::Sessions {
            items.extend(self.inventory().all_kept()?);
        }
        Ok(items)
    }

    pub(crate) fn find(&self, id: &str, scope: Scope) -> Result<StoredItem, LookupError> {
        if scope != Scope::KeptWorkspaces
            && let Some(session) = self.inventory().session(id)?
        {
            return Ok(session);
        }
        self.kept_workspace(id, scope)?.ok_or(LookupError::NotFound)
    }

    /// The host folder that holds the files of `id`, which may also be an AI session's id or name.
    pub(crate) fn workspace(&self, id: &str, scope: Scope) -> Result<PathBuf, LookupError> {
        if scope != Scope::KeptWorkspaces
            && let Ok(Some(live)) = self.0.session_called(id)
        {
            return Ok(self.0.workspace(&live.id));
        }
        // A stopped session may have left both snapshots and a kept workspace, and the files are in
        // the second.
        let item = self.kept_workspace(id, scope)?.map_or_else(|| self.find(id, scope), Ok)?;
        item.workspace.ok_or(LookupError::FilesNotKept)
    }

    /// The history of the live session `id`, in the format that `file` names. `id` may also be an
    /// AI session's id or name. Gives `None` if there is no such session.
    pub(crate) fn export(&self, id: &str, file: &Path) -> Result<Option<Export>, SessionError> {
        let format = ExportFormat::of_file(&file.to_string_lossy())?;
        let Some(session) = self.0.session_called(id)? else { return Ok(None) };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        export_history(&self.0, &session.id, format, &name, || {
            self.inventory().is_busy(&session.id)
        })
        .map(Some)
    }

    pub(crate) fn remove(&self, items: Vec<StoredItem>) -> Removal {
        self.remove_unused(items, Timestamp::MAX, RemovalMode::Remove)
    }

    /// Removes what has been unused since `cutoff`. Where that includes sessions, it also ends the AI
    /// sessions that are left with none.
    pub(crate) fn prune(
        &self,
        scope: Scope,
        cutoff: Timestamp,
        mode: RemovalMode,
    ) -> Result<Removal, StoreError> {
        let mut old = self.list(scope)?;
        old.retain(|item| item.last_used <= cutoff);
        let mut removal = self.remove_unused(old, cutoff, mode);
        if scope != Scope::KeptWorkspaces {
            if mode == RemovalMode::Remove {
                self.inventory().forget_ended_conversations(cutoff)?;
            }
            removal.ai_sessions_ended =
                self.inventory().end_unused_conversations(cutoff, &removal.removed, mode)?;
        }
        Ok(removal)
    }

    fn remove_unused(
        &self,
        items: Vec<StoredItem>,
        cutoff: Timestamp,
        mode: RemovalMode,
    ) -> Removal {
        let mut removal = Removal::default();
        for item in items {
            match self.inventory().remove(&item, cutoff, mode) {
                Ok(was_removed) => removal.removed.extend(was_removed.then_some(item)),
                Err(StoreError::Busy(_)) => removal.failed.push((item.id, RemovalError::Busy)),
                Err(error) => removal.failed.push((item.id, RemovalError::Store(error))),
            }
        }
        removal
    }

    fn kept_workspace(&self, id: &str, scope: Scope) -> Result<Option<StoredItem>, StoreError> {
        if scope == Scope::Sessions { Ok(None) } else { self.inventory().kept_workspace(id) }
    }

    fn inventory(&self) -> Inventory<'_> {
        Inventory(&self.0)
    }
}
