//! Sessions on disk: making, locking, replacing and removing them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::records::{read_hint, read_record, write_record};
use super::{
    AiSessionId, KEPT, LOCKS, Registry, SESSIONS, SessionId, Store, StoreError, TOKENS, Token, lock,
};
use crate::sandbox::Stop;
use crate::workspace::{FileVersion, Workspace, copy_tree, flush_tree, if_present, rename};

const RECORD: &str = "session.json";
/// A session's files and checkpoints. A stopped session that kept its snapshots has none.
pub(super) const CONTENTS: &str = "contents";
/// Contents that have been committed, and are about to take the place of the old.
const NEXT: &str = "next";
/// The same for the packages alone.
const NEXT_PACKAGES: &str = "next-packages";

/// What never changes about a session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SessionRecord {
    pub(crate) id: SessionId,
    pub(crate) language: String,
    /// Absent for an unbound session.
    pub(crate) owner: Option<AiSessionId>,
    pub(crate) token: Token,
    pub(crate) created_at: Timestamp,
}

impl SessionRecord {
    /// Sorts sessions by age.
    pub(crate) fn listing_key(&self) -> String {
        format!("{:020}.{}", self.created_at.as_nanosecond(), self.id)
    }

    pub(crate) fn id_in(listing_key: &str) -> Option<SessionId> {
        SessionId::parse(listing_key.split_once('.')?.1)
    }

    pub(super) fn time_in(listing_key: &str) -> Option<Timestamp> {
        Timestamp::from_nanosecond(listing_key.split_once('.')?.0.parse().ok()?).ok()
    }
}

/// The right to change a session. Dropping it lets go.
pub(crate) struct SessionLock {
    pub(super) id: SessionId,
    /// Whether another process has held it since this one last did.
    pub(crate) was_elsewhere: bool,
    _file: File,
}

/// A session that has been built, and is not yet visible.
pub(crate) struct Draft(TempDir);

/// What outlasts a stopped session.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Keep {
    pub(crate) files: bool,
    pub(crate) snapshots: bool,
}

impl Store {
    /// The folder that holds all of a session, its snapshots included.
    pub(super) fn session_folder(&self, id: &SessionId) -> PathBuf {
        self.root.join(SESSIONS).join(id)
    }

    /// The folder that holds the session's [`Workspace`].
    pub(crate) fn contents(&self, id: &SessionId) -> PathBuf {
        self.session_folder(id).join(CONTENTS)
    }

    /// The folder that the session's code sees as `/workspace`.
    pub(crate) fn workspace(&self, id: &SessionId) -> PathBuf {
        Workspace::visible_folder(&self.contents(id))
    }

    /// The folder of the session's installed packages. It need not exist.
    pub(crate) fn packages(&self, id: &SessionId) -> PathBuf {
        Workspace::packages_folder(&self.contents(id))
    }

    pub(super) fn lock_file(&self, id: &SessionId) -> PathBuf {
        self.root.join(LOCKS).join(id)
    }

    pub(crate) fn session(&self, id: &SessionId) -> Result<Option<SessionRecord>, StoreError> {
        let read = read_record(&self.session_folder(id).join(RECORD));
        self.or_made_again(read, |written_at| self.trace_session(id, written_at))
    }

    pub(super) fn token_file(&self, token: &Token) -> PathBuf {
        self.root.join(TOKENS).join(token)
    }

    pub(crate) fn session_of_token(
        &self,
        token: &Token,
    ) -> Result<Option<SessionRecord>, StoreError> {
        let Some(id) = read_hint(&self.token_file(token))? else { return Ok(None) };
        Ok(self.session(&id)?.filter(|record| record.token == *token))
    }

    /// Whether the session has not been stopped.
    pub(crate) fn is_live(&self, id: &SessionId) -> bool {
        // A replacement may finish between any two looks.
        self.contents(id).exists() || self.is_being_replaced(id) || self.contents(id).exists()
    }

    /// While this is so, the session's files may be read only under its lock.
    pub(crate) fn is_being_replaced(&self, id: &SessionId) -> bool {
        self.session_folder(id).join(NEXT).exists()
    }

    /// Locks a session, and finishes a replacement that a dead process had committed.
    /// Gives `None` if the session is gone.
    pub(crate) fn lock_session(
        &self,
        id: &SessionId,
        stop: &Stop,
    ) -> Result<Option<SessionLock>, StoreError> {
        if !self.is_present() {
            return Ok(None);
        }
        self.lay_out()?;
        let file = lock::acquire(&self.lock_file(id), stop)?;
        if !self.session_folder(id).try_exists()? {
            // Ids are never used again, so no one can need this lock.
            let _ = fs::remove_file(self.lock_file(id));
            return Ok(None);
        }
        // With the file's identity, since a backup that takes the folder's place has our note too.
        let note = self.nonce ^ FileVersion::of(&file)?.identity.1;
        let was_elsewhere = lock::read_note(&file, 0) != Some(note);
        if was_elsewhere {
            // On a full disk the note may not fit; then each holder assumes the worst.
            let _ = lock::write_note(&file, 0, note);
        }
        self.finish_replacement(id)?;
        Ok(Some(SessionLock { id: id.clone(), was_elsewhere, _file: file }))
    }

    /// Whether the session stays locked until `stop`. Unlike a lock, this leaves no mark.
    pub(crate) fn stays_locked(&self, id: &SessionId, stop: &Stop) -> bool {
        matches!(lock::acquire(&self.lock_file(id), stop), Err(StoreError::Busy(_)))
    }

    /// Builds a session: empty, or a copy of `source`, whose session must be locked.
    pub(crate) fn draft_session(
        &self,
        record: &SessionRecord,
        source: Option<&Path>,
    ) -> Result<Draft, StoreError> {
        let built = self.scratch()?;
        // A loss of power can leave a record blank until it is flushed. It is then made again, but
        // perhaps without its owner, so only one that has none may wait. A fork is flushed whole.
        let file = built.path().join(RECORD);
        if record.owner.is_none() && source.is_none() {
            fs::write(file, serde_json::to_vec(record).map_err(io::Error::from)?)?;
        } else {
            write_record(&file, record)?;
        }
        let contents = built.path().join(CONTENTS);
        fs::create_dir(&contents)?;
        match source {
            Some(source) => copy_contents(source, &contents)?,
            None => Workspace::create(&contents)?,
        }
        Ok(Draft(built))
    }

    /// Replaces a session's files and checkpoints with a copy of `source`.
    pub(crate) fn replace_contents(
        &self,
        session: &SessionLock,
        source: &Path,
    ) -> Result<(), StoreError> {
        let built = self.scratch()?;
        copy_contents(source, built.path())?;
        self.abandon_compactions(session);
        self.replace(&session.id, built.path(), NEXT, &self.contents(&session.id))
    }

    /// Makes the folder `built`, which lies in staging, the session's packages.
    pub(crate) fn replace_packages(
        &self,
        session: &SessionLock,
        built: &Path,
    ) -> Result<(), StoreError> {
        flush_tree(built)?;
        self.replace(&session.id, built, NEXT_PACKAGES, &self.packages(&session.id))
    }

    /// Commits `built` under the name `next`, and moves it to `place`.
    fn replace(
        &self,
        id: &SessionId,
        built: &Path,
        next: &str,
        place: &Path,
    ) -> Result<(), StoreError> {
        let next = self.session_folder(id).join(next);
        rename(built, &next)?;
        // If the old cannot be moved away the call is refused, and so must not take effect later.
        self.finish_replacement(id)
            .inspect_err(|_| drop(place.exists().then(|| self.discard(&next))))
    }

    fn finish_replacement(&self, id: &SessionId) -> Result<(), StoreError> {
        for (next, place) in [(NEXT, self.contents(id)), (NEXT_PACKAGES, self.packages(id))] {
            let next = self.session_folder(id).join(next);
            if next.exists() {
                let _old = place.exists().then(|| self.discard(&place)).transpose()?;
                rename(next, &place)?;
                self.sync_soon(&place);
            }
        }
        Ok(())
    }

    /// Stops a session, and gives where its files are if they were kept.
    pub(crate) fn remove_session(
        &self,
        session: &SessionLock,
        record: &SessionRecord,
        keep: Keep,
    ) -> Result<Option<PathBuf>, StoreError> {
        let (id, contents) = (&session.id, self.contents(&session.id));
        self.abandon_compactions(session);
        let mut kept = None;
        if keep.files && contents.exists() {
            // A session can be brought back from a kept snapshot, and stopped again.
            let names =
                std::iter::once(id.to_string()).chain((2..).map(|number| format!("{id}.{number}")));
            let folder = names
                .map(|name| self.root.join(KEPT).join(name))
                .find(|folder| !folder.exists())
                .unwrap_or_default();
            rename(&contents, &folder)?;
            self.sync_soon(&folder);
            kept = Some(strip_to_workspace(&folder)?);
        }
        if keep.snapshots && !self.snapshots(session)?.is_empty() {
            contents.exists().then(|| self.discard(&contents)).transpose()?;
            return Ok(kept);
        }
        let _deleted = self.discard(&self.session_folder(id))?;
        let listed = record
            .owner
            .as_ref()
            .map(|owner| self.listing_folder(owner).join(record.listing_key()));
        // Each of these is ignored once the session is gone.
        for path in [self.token_file(&record.token), self.lock_file(id)].into_iter().chain(listed) {
            let _ = fs::remove_file(path);
        }
        Ok(kept)
    }
}

impl Registry<'_> {
    /// Makes a session visible. What points to it is written first, and ignored until it exists.
    pub(crate) fn publish_session(
        &self,
        record: &SessionRecord,
        draft: Draft,
    ) -> Result<(), StoreError> {
        let store = self.store;
        store.point_to(record)?;
        let folder = store.session_folder(&record.id);
        rename(draft.0.path(), &folder)?;
        for path in [folder.join(RECORD), store.contents(&record.id), folder] {
            store.sync_soon(&path);
        }
        Ok(())
    }
}

/// The copy is flushed, since it may take the place of files that are on the disk already.
pub(super) fn copy_contents(from: &Path, to: &Path) -> io::Result<()> {
    copy_tree(from, to)?;
    flush_tree(to)
}

/// Deletes all of a session's contents but the workspace, and gives that.
fn strip_to_workspace(contents: &Path) -> io::Result<PathBuf> {
    let workspace = Workspace::visible_folder(contents);
    for entry in fs::read_dir(contents)? {
        let path = entry?.path();
        if path != workspace {
            if_present(if path.is_dir() {
                fs::remove_dir_all(path)
            } else {
                fs::remove_file(path)
            })?;
        }
    }
    Ok(workspace)
}
