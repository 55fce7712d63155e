//! AI sessions on disk, and the hashes by which markers and retries find them.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::records::{read_hint, read_record, write_record};
use super::{
    AI_SESSIONS, AiSessionId, BINDINGS, ENDED, RETRIES, Registry, SessionId, Store, StoreError,
    names,
};
use crate::workspace::{if_present, rename};

const RECORD: &str = "ai-session.json";
const LEASE: &str = "lease";
const DEFAULT_SESSION: &str = "default";

/// An AI session's record.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub(crate) id: AiSessionId,
    pub(crate) workflow_id: String,
    pub(crate) created_at: Timestamp,
    /// Not in the record: an ended AI session is one whose folder has been moved.
    #[serde(skip)]
    pub(crate) ended_at: Option<Timestamp>,
}

/// A hash of texts that are not themselves stored.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(String);

impl Fingerprint {
    /// Part of the stored format.
    pub(crate) fn of(parts: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hex::encode(hash.finalize()))
    }

    /// What binds the AI session that the operator has named.
    pub(crate) fn of_name(name: &str) -> Self {
        Self::of(&["named", name])
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl Store {
    fn open_folder(&self, id: &AiSessionId) -> PathBuf {
        self.root.join(AI_SESSIONS).join(id)
    }

    fn ended_folder(&self, id: &AiSessionId) -> PathBuf {
        self.root.join(ENDED).join(id)
    }

    fn conversation_folder(&self, id: &AiSessionId) -> PathBuf {
        if self.is_open(id) { self.open_folder(id) } else { self.ended_folder(id) }
    }

    /// Holds an empty file for each of an AI session's sessions.
    pub(super) fn listing_folder(&self, id: &AiSessionId) -> PathBuf {
        self.conversation_folder(id).join("sessions")
    }

    /// Whether the AI session exists and has not ended.
    pub(crate) fn is_open(&self, id: &AiSessionId) -> bool {
        self.open_folder(id).exists()
    }

    pub(crate) fn has_ended(&self, id: &AiSessionId) -> bool {
        self.ended_folder(id).exists()
    }

    pub(crate) fn conversation(
        &self,
        id: &AiSessionId,
    ) -> Result<Option<Conversation>, StoreError> {
        let read = |folder: PathBuf| {
            let guess = |written_at| Ok(Self::guess_conversation(id, written_at));
            self.or_made_again(read_record(&folder.join(RECORD)), guess)
        };
        if let Some(open) = read(self.open_folder(id))? {
            return Ok(Some(open));
        }
        let Some(ended) = read(self.ended_folder(id))? else { return Ok(None) };
        Ok(Some(Conversation { ended_at: Some(self.last_active(&ended)), ..ended }))
    }

    /// Renews the lease. This happens on every call, so it is one write in place; it is a hint,
    /// and a call goes on without it.
    pub(crate) fn touch_conversation(&self, id: &AiSessionId, now: Timestamp) {
        let lease = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.open_folder(id).join(LEASE));
        let _ = lease.and_then(|mut lease| lease.write_all(&now.as_millisecond().to_le_bytes()));
    }

    pub(crate) fn last_active(&self, conversation: &Conversation) -> Timestamp {
        self.leased_at(&conversation.id).unwrap_or(conversation.created_at)
    }

    /// As [`Self::last_active`], but needs no record, so that a damaged AI session has one too.
    pub(crate) fn last_call(&self, id: &AiSessionId) -> Option<Timestamp> {
        let made_at =
            || self.conversation_folder(id).metadata().ok()?.modified().ok()?.try_into().ok();
        self.leased_at(id).or_else(made_at)
    }

    fn leased_at(&self, id: &AiSessionId) -> Option<Timestamp> {
        let bytes = fs::read(self.conversation_folder(id).join(LEASE)).ok()?.try_into().ok()?;
        // A loss of power can leave zeros.
        let milliseconds = Some(i64::from_le_bytes(bytes)).filter(|time| *time != 0)?;
        Timestamp::from_millisecond(milliseconds).ok()
    }

    /// The listing keys of an AI session's sessions, oldest first. Some may no longer exist.
    pub(crate) fn listed_sessions(&self, id: &AiSessionId) -> Result<Vec<String>, StoreError> {
        Ok(names(&self.listing_folder(id))?)
    }

    pub(crate) fn default_session(
        &self,
        id: &AiSessionId,
    ) -> Result<Option<SessionId>, StoreError> {
        read_record(&self.open_folder(id).join(DEFAULT_SESSION))
    }

    /// The AI session that a marker was last bound to, which may have ended.
    pub(crate) fn bound(&self, marker: &Fingerprint) -> Result<Option<AiSessionId>, StoreError> {
        read_record(&self.root.join(BINDINGS).join(&marker.0))
    }

    /// The ids of the AI sessions that have not ended.
    pub(crate) fn open_conversations(&self) -> Result<Vec<AiSessionId>, StoreError> {
        self.ids_in(AI_SESSIONS)
    }

    pub(crate) fn ended_conversations(&self) -> Result<Vec<AiSessionId>, StoreError> {
        self.ids_in(ENDED)
    }

    fn ids_in(&self, folder: &str) -> Result<Vec<AiSessionId>, StoreError> {
        let names = names(&self.root.join(folder))?;
        Ok(names.iter().filter_map(|name| AiSessionId::parse(name)).collect())
    }

    /// Deletes all that is left of an AI session that has ended.
    pub(crate) fn forget_ended(&self, id: &AiSessionId) -> Result<(), StoreError> {
        self.discard(&self.ended_folder(id)).map(drop)
    }

    /// Deletes the bindings to AI sessions that have been forgotten.
    pub(crate) fn forget_dead_bindings(&self) -> Result<(), StoreError> {
        let folder = self.root.join(BINDINGS);
        for file in names(&folder)?.iter().map(|name| folder.join(name)) {
            let is_dead = || {
                let bound = read_hint::<AiSessionId>(&file).ok().flatten();
                bound.is_some_and(|id| !self.is_open(&id) && !self.has_ended(&id))
            };
            // Asked again under the lock, since the marker's next call binds it afresh.
            let held = is_dead().then(|| self.registry()).transpose()?;
            if held.is_some() && is_dead() {
                fs::remove_file(&file)?;
            }
        }
        Ok(())
    }
}

impl Registry<'_> {
    pub(crate) fn create_conversation(
        &self,
        conversation: &Conversation,
    ) -> Result<(), StoreError> {
        let (built, folder) = (self.store.scratch()?, self.store.open_folder(&conversation.id));
        write_record(&built.path().join(RECORD), conversation)?;
        rename(built.path(), &folder)?;
        self.store.sync_soon(&folder);
        Ok(())
    }

    /// Ends an AI session. Its lease then holds the time of the end.
    pub(crate) fn end_conversation(
        &self,
        id: &AiSessionId,
        now: Timestamp,
    ) -> Result<(), StoreError> {
        self.store.touch_conversation(id, now);
        if_present(rename(self.store.open_folder(id), self.store.ended_folder(id)))?;
        [self.store.open_folder(id), self.store.ended_folder(id)]
            .iter()
            .for_each(|path| self.store.sync_soon(path));
        Ok(())
    }

    pub(crate) fn bind(&self, marker: &Fingerprint, id: &AiSessionId) -> Result<(), StoreError> {
        self.store.put(&self.store.root.join(BINDINGS).join(&marker.0), id)
    }

    pub(crate) fn unbind(&self, marker: &Fingerprint) -> Result<(), StoreError> {
        Ok(fs::remove_file(self.store.root.join(BINDINGS).join(&marker.0))?)
    }

    pub(crate) fn forget_default_session(&self, id: &AiSessionId) -> Result<(), StoreError> {
        Ok(fs::remove_file(self.store.open_folder(id).join(DEFAULT_SESSION))?)
    }

    pub(crate) fn set_default_session(
        &self,
        id: &AiSessionId,
        session: &SessionId,
    ) -> Result<(), StoreError> {
        self.store.put(&self.store.open_folder(id).join(DEFAULT_SESSION), session)
    }

    /// The AI session that this very start made before, if any.
    pub(crate) fn retried(&self, start: &Fingerprint) -> Result<Option<Conversation>, StoreError> {
        let id = read_hint(&self.store.root.join(RETRIES).join(&start.0))?;
        Ok(id.map(|id| self.store.conversation(&id)).transpose()?.flatten())
    }

    pub(crate) fn note_start(
        &self,
        start: &Fingerprint,
        id: &AiSessionId,
    ) -> Result<(), StoreError> {
        self.store.put(&self.store.root.join(RETRIES).join(&start.0), id)
    }

    /// Forgets the starts made before `cutoff`, which can no longer be retried.
    pub(crate) fn forget_starts(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        /// Only a few are looked at in one call, since the registry is locked meanwhile.
        const BATCH: usize = 256;
        for entry in fs::read_dir(self.store.root.join(RETRIES))?.take(BATCH) {
            let entry = entry?;
            let start = Fingerprint(entry.file_name().to_string_lossy().into_owned());
            if self
                .retried(&start)
                .ok()
                .flatten()
                .is_none_or(|conversation| conversation.created_at < cutoff)
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}
