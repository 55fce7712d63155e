//! Finds what is stored, whichever conversation it belongs to.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{
    AiSessionId, Fingerprint, KEPT, SESSIONS, SessionId, SessionLock, SessionRecord, Store,
    StoreError, names,
};
use crate::workspace::{Workspace, if_present, measure, survey};

/// What a session or a kept workspace has on the disk.
pub(crate) struct Footprint {
    /// Checkpoints and snapshots included.
    pub(crate) bytes: u64,
    pub(crate) last_changed: SystemTime,
    /// The folder that its code saw as `/workspace`, if that is still there.
    pub(crate) workspace: Option<PathBuf>,
}

impl Footprint {
    fn of(folder: &Path, workspace: PathBuf) -> io::Result<Option<Self>> {
        let Some((bytes, last_changed)) = if_present(survey(folder))? else { return Ok(None) };
        Ok(Some(Self { bytes, last_changed, workspace: workspace.exists().then_some(workspace) }))
    }
}

impl Store {
    /// The live session with this id, or the default of the AI session with this id or name.
    pub(crate) fn session_called(&self, text: &str) -> Result<Option<SessionRecord>, StoreError> {
        let mut id = SessionId::parse(text).filter(|id| self.is_live(id));
        if id.is_none() {
            let owner = match AiSessionId::parse(text).filter(|id| self.is_open(id)) {
                Some(owner) => Some(owner),
                None => self.bound(&Fingerprint::of_name(text))?,
            };
            id = owner.map(|owner| self.default_session(&owner)).transpose()?.flatten();
        }
        id.filter(|id| self.is_live(id)).map_or(Ok(None), |id| self.session(&id))
    }

    pub(crate) fn session_names(&self) -> io::Result<Vec<String>> {
        names(&self.root.join(SESSIONS))
    }

    pub(crate) fn kept_names(&self) -> io::Result<Vec<String>> {
        names(&self.root.join(KEPT))
    }

    /// Whether anything of the session is stored, if only its snapshots.
    pub(crate) fn has_session(&self, id: &SessionId) -> bool {
        self.session_folder(id).exists()
    }

    /// The size of all of a session's files, checkpoints and snapshots.
    pub(crate) fn session_bytes(&self, id: &SessionId) -> io::Result<u64> {
        Ok(measure(&self.session_folder(id))?.bytes)
    }

    pub(crate) fn session_footprint(&self, id: &SessionId) -> io::Result<Option<Footprint>> {
        Footprint::of(&self.session_folder(id), self.workspace(id))
    }

    pub(crate) fn kept_footprint(&self, name: &str) -> io::Result<Option<Footprint>> {
        let Some(folder) = self.kept_folder(name) else { return Ok(None) };
        Footprint::of(&folder, Workspace::visible_folder(&folder))
    }

    /// The folder that holds a kept workspace, if `name` is one that it could have.
    fn kept_folder(&self, name: &str) -> Option<PathBuf> {
        // A session that was kept twice has a number after its id.
        let (id, number) = name.split_once('.').unwrap_or((name, "1"));
        SessionId::parse(id)
            .zip(number.parse::<u64>().ok())
            .map(|_| self.root.join(KEPT).join(name))
    }

    /// Gives whether there was such a workspace.
    pub(crate) fn remove_kept(&self, name: &str) -> Result<bool, StoreError> {
        match self.kept_folder(name).map(|folder| self.discard(&folder)).transpose() {
            Err(StoreError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(false),
            discarded => Ok(discarded?.is_some()),
        }
    }

    /// Deletes a session whose record cannot be read. What points to it is then ignored.
    pub(crate) fn remove_damaged(&self, session: &SessionLock) -> Result<(), StoreError> {
        self.discard(&self.session_folder(&session.id)).map(drop)
    }
}
