//! The state folder as its owner sees it: the sessions of every conversation, and kept workspaces.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::sandbox::Stop;
use crate::store::{AiSessionId, Footprint, Keep, SessionId, SessionRecord, Store, StoreError};

/// Longer than most checkpoints take, so that only a running cell counts as busy.
const SHORT_WAIT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ItemStatus {
    Live,
    /// Only its snapshots are left.
    Stopped,
    /// Its record cannot be read.
    Damaged,
    /// The workspace of a session that was stopped.
    Kept,
}

/// A session, or a kept workspace.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct StoredItem {
    pub(crate) id: String,
    pub(crate) status: ItemStatus,
    pub(crate) language: Option<String>,
    pub(crate) ai_session_id: Option<AiSessionId>,
    /// Whether it is its AI session's default.
    pub(crate) default: bool,
    pub(crate) created_at: Option<Timestamp>,
    /// The latest change to it, or the latest call of its AI session.
    pub(crate) last_used: Timestamp,
    /// Checkpoints and snapshots included.
    pub(crate) bytes: u64,
    pub(crate) workspace: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RemovalMode {
    Remove,
    /// Change nothing, and answer as if the removal had been done.
    DryRun,
}

pub(crate) struct Inventory<'a>(pub(crate) &'a Store);

fn short_wait() -> Stop {
    let stop = Stop::default();
    stop.allow(SHORT_WAIT);
    stop
}

impl Inventory<'_> {
    /// Whether some process is running a cell in the session.
    pub(crate) fn is_busy(&self, id: &SessionId) -> bool {
        self.0.stays_locked(id, &short_wait())
    }

    pub(crate) fn all_sessions(&self) -> Result<Vec<StoredItem>, StoreError> {
        let ids = self.0.session_names()?;
        ids.iter().filter_map(|id| self.session(id).transpose()).collect()
    }

    pub(crate) fn all_kept(&self) -> Result<Vec<StoredItem>, StoreError> {
        let ids = self.0.kept_names()?;
        ids.iter().filter_map(|id| self.kept_workspace(id).transpose()).collect()
    }

    pub(crate) fn session(&self, id: &str) -> Result<Option<StoredItem>, StoreError> {
        let Some(id) = SessionId::parse(id) else { return Ok(None) };
        let record = self.0.session(&id).ok().flatten();
        let status = match (&record, self.0.is_live(&id)) {
            (None, _) => ItemStatus::Damaged,
            (Some(_), true) => ItemStatus::Live,
            (Some(_), false) => ItemStatus::Stopped,
        };
        let found = self
            .0
            .session_footprint(&id)?
            .map(|found| item_from_folder(id.to_string(), status, found));
        let (Some(found), Some(record)) = (&found, record) else { return Ok(found) };
        let owner = record.owner.as_ref();
        let conversation = owner.and_then(|owner| self.0.conversation(owner).ok().flatten());
        let called = conversation.map(|conversation| self.0.last_active(&conversation));
        Ok(Some(StoredItem {
            default: owner.and_then(|owner| self.0.default_session(owner).ok().flatten())
                == Some(id),
            last_used: found.last_used.max(called.unwrap_or(record.created_at)),
            language: Some(record.language),
            created_at: Some(record.created_at),
            ai_session_id: record.owner,
            ..found.clone()
        }))
    }

    pub(crate) fn kept_workspace(&self, name: &str) -> Result<Option<StoredItem>, StoreError> {
        Ok(self
            .0
            .kept_footprint(name)?
            .map(|found| item_from_folder(name.into(), ItemStatus::Kept, found)))
    }

    /// Deletes what was listed, unless it has gone or been used after `unused_since`, and gives
    /// whether it did. Fails with [`StoreError::Busy`] if a cell is running in it.
    pub(crate) fn remove(
        &self,
        item: &StoredItem,
        unused_since: Timestamp,
        mode: RemovalMode,
    ) -> Result<bool, StoreError> {
        if item.status == ItemStatus::Kept {
            return if mode == RemovalMode::DryRun {
                Ok(true)
            } else {
                self.0.remove_kept(&item.id)
            };
        }
        let Some(id) = SessionId::parse(&item.id) else { return Ok(false) };
        let Some(lock) = self.0.lock_session(&id, &short_wait())? else { return Ok(false) };
        if self.session(&item.id)?.is_none_or(|now| now.last_used > unused_since) {
            return Ok(false);
        }
        match self.0.session(&id) {
            _ if mode == RemovalMode::DryRun => {}
            Ok(Some(record)) => drop(self.0.remove_session(&lock, &record, Keep::default())?),
            _ => self.0.remove_damaged(&lock)?,
        }
        Ok(true)
    }

    /// Ends the AI sessions that have been unused since `cutoff`, and whose sessions are all gone or
    /// among `removed`. Gives how many.
    pub(crate) fn end_unused_conversations(
        &self,
        cutoff: Timestamp,
        removed: &[StoredItem],
        mode: RemovalMode,
    ) -> Result<usize, StoreError> {
        let removed: HashSet<_> = removed.iter().map(|item| item.id.as_str()).collect();
        let mut ended = 0;
        for id in self.0.open_conversations()? {
            if !self.is_abandoned(&id, cutoff, &removed)? {
                continue;
            }
            if mode == RemovalMode::Remove {
                // Asked again under the lock, without which no session can be added to it.
                let registry = self.0.registry()?;
                if !self.is_abandoned(&id, cutoff, &removed)? {
                    continue;
                }
                registry.end_conversation(&id, Timestamp::now())?;
            }
            ended += 1;
        }
        Ok(ended)
    }

    /// Deletes the last traces of the AI sessions that had ended by `cutoff`.
    pub(crate) fn forget_ended_conversations(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        for id in self.0.ended_conversations()? {
            if self.is_abandoned(&id, cutoff, &HashSet::new())? {
                self.0.forget_ended(&id)?;
            }
        }
        self.0.forget_dead_bindings()
    }

    fn is_abandoned(
        &self,
        id: &AiSessionId,
        cutoff: Timestamp,
        removed: &HashSet<&str>,
    ) -> Result<bool, StoreError> {
        let remains = |session: SessionId| {
            !removed.contains(&*session.to_string()) && self.0.has_session(&session)
        };
        let listed = self.0.listed_sessions(id)?;
        let default = self.0.default_session(id).ok().flatten();
        let mut sessions = listed.iter().filter_map(|key| SessionRecord::id_in(key)).chain(default);
        Ok(self.0.last_call(id).is_some_and(|time| time <= cutoff) && !sessions.any(remains))
    }
}

/// What can be told from the folder alone.
fn item_from_folder(id: String, status: ItemStatus, found: Footprint) -> StoredItem {
    StoredItem {
        id,
        status,
        language: None,
        ai_session_id: None,
        default: false,
        created_at: None,
        last_used: found.last_changed.try_into().unwrap_or(Timestamp::UNIX_EPOCH),
        bytes: found.bytes,
        workspace: found.workspace,
    }
}
