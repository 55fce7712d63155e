//! Saved copies of a session's files and checkpoints.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::records::{read_record, write_record};
use super::sessions::{CONTENTS, copy_contents};
use super::{SessionLock, SnapshotId, Store, StoreError, names};
use crate::workspace::rename;

const RECORD: &str = "snapshot.json";
pub(super) const SNAPSHOTS: &str = "snapshots";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) snapshot_id: SnapshotId,
    pub(crate) label: Option<String>,
    pub(crate) created_at: Timestamp,
    /// The size and number of the workspace's files.
    pub(crate) bytes: u64,
    pub(crate) files: u64,
}

impl Store {
    fn snapshots_folder(&self, session: &SessionLock) -> PathBuf {
        self.session_folder(&session.id).join(SNAPSHOTS)
    }

    pub(crate) fn save_snapshot(
        &self,
        session: &SessionLock,
        snapshot: &Snapshot,
    ) -> Result<(), StoreError> {
        let built = self.scratch()?;
        write_record(&built.path().join(RECORD), snapshot)?;
        fs::create_dir(built.path().join(CONTENTS))?;
        copy_contents(&self.contents(&session.id), &built.path().join(CONTENTS))?;
        let folder = self.snapshots_folder(session).join(&snapshot.snapshot_id);
        fs::create_dir_all(self.snapshots_folder(session))?;
        rename(built.path(), &folder)?;
        folder.ancestors().take(2).for_each(|path| self.sync_soon(path));
        Ok(())
    }

    /// The session's snapshots. Their records are not read, so that a damaged one can be deleted.
    pub(crate) fn snapshots(&self, session: &SessionLock) -> Result<Vec<SnapshotId>, StoreError> {
        Ok(names(&self.snapshots_folder(session))?
            .iter()
            .filter_map(|name| SnapshotId::parse(name))
            .collect())
    }

    /// A snapshot, and the folder to copy to restore it.
    pub(crate) fn snapshot(
        &self,
        session: &SessionLock,
        id: &SnapshotId,
    ) -> Result<Option<(Snapshot, PathBuf)>, StoreError> {
        let folder = self.snapshots_folder(session).join(id);
        Ok(read_record(&folder.join(RECORD))?.map(|snapshot| (snapshot, folder.join(CONTENTS))))
    }

    /// Gives whether there was such a snapshot.
    pub(crate) fn delete_snapshot(
        &self,
        session: &SessionLock,
        id: &SnapshotId,
    ) -> Result<bool, StoreError> {
        let folder = self.snapshots_folder(session).join(id);
        Ok(folder.exists().then(|| self.discard(&folder)).transpose()?.is_some())
    }
}
