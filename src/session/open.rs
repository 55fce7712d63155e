//! The sessions that this process is using.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::permit::SessionQueues;
use super::{Result, SessionError, Settings};
use crate::sandbox::Stop;
use crate::store::{AiSessionId, SessionId, SessionLock, SessionRecord, Store};
use crate::workspace::{FileLimits, Workspace};

/// How often a call looks whether another thread has finished taking the session's lock.
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// What all the calls on one session share.
pub(super) struct OpenSession {
    pub(super) record: SessionRecord,
    pub(super) workspace: Arc<Workspace>,
    pub(super) queues: SessionQueues,
    lock: Mutex<Weak<SessionLock>>,
}

impl OpenSession {
    /// Locks the session against other processes, or gives `None` if its folder is gone. Within this
    /// process the queues keep order, so a file call shares the lock of a run that it passes.
    pub(super) fn lock(&self, store: &Store, stop: &Stop) -> Result<Option<Arc<SessionLock>>> {
        let mut shared = loop {
            match self.lock.try_lock() {
                Some(shared) => break shared,
                None => stop.sleep(LOCK_POLL_INTERVAL).map_err(SessionError::gave_up)?,
            }
        };
        if let Some(held) = shared.upgrade() {
            return Ok(Some(held));
        }
        let Some(lock) = store.lock_session(&self.record.id, stop)?.map(Arc::new) else {
            return Ok(None);
        };
        if lock.was_elsewhere {
            self.workspace.recount();
            // This may be its first use since a loss of power, which can lose those records.
            if let Err(error) = store.point_to(&self.record) {
                tracing::warn!("cannot mend what points to {}: {error}", self.record.id);
            }
        }
        *shared = Arc::downgrade(&lock);
        Ok(Some(lock))
    }

    /// As [`Self::lock`], for a session that must not have been stopped.
    pub(super) fn lock_live(&self, store: &Store, stop: &Stop) -> Result<Arc<SessionLock>> {
        let lock = self.lock(store, stop)?.filter(|_| store.is_live(&self.record.id));
        lock.ok_or_else(|| self.gone())
    }

    /// Fails if the session has been stopped.
    pub(super) fn check_live(&self, store: &Store) -> Result<()> {
        if store.is_live(&self.record.id) { Ok(()) } else { Err(self.gone()) }
    }

    /// The error for a session that has been stopped.
    pub(super) fn gone(&self) -> SessionError {
        SessionError::UnknownSession(self.record.id.to_string())
    }
}

/// The open sessions, by id.
pub(super) struct SessionTable {
    store: Arc<Store>,
    file_limits: FileLimits,
    closing: CancellationToken,
    open: Mutex<HashMap<SessionId, Arc<OpenSession>>>,
    /// The listing keys of the unbound sessions that this process has started or been given.
    /// Absent if unbound calls may come from several clients, which must not see each other's.
    unbound: Option<Mutex<BTreeSet<String>>>,
}

impl SessionTable {
    pub(super) fn new(store: Arc<Store>, settings: &Settings, closing: CancellationToken) -> Self {
        Self {
            store,
            file_limits: settings.limits.files(),
            closing,
            open: Mutex::default(),
            unbound: settings.single_client.then(Mutex::default),
        }
    }

    /// The session `id` if it is open already.
    pub(super) fn get(&self, id: &SessionId) -> Option<Arc<OpenSession>> {
        self.open.lock().get(id).cloned()
    }

    /// Opens the session `id` if it is `owner`'s. It may have been stopped.
    pub(super) fn find(
        &self,
        owner: Option<&AiSessionId>,
        id: &SessionId,
    ) -> Result<Option<Arc<OpenSession>>> {
        if let Some(session) = self.get(id) {
            return Ok((session.record.owner.as_ref() == owner).then_some(session));
        }
        let is_meant = |record: &SessionRecord| record.owner.as_ref() == owner && record.id == *id;
        let Some(record) = self.store.session(id)?.filter(is_meant) else { return Ok(None) };
        self.list_unbound(&record);
        let mut open = self.open.lock();
        Ok(Some(open.entry(id.clone()).or_insert_with(|| self.new_session(record)).clone()))
    }

    /// Opens a session for one call, without making its id known to this process's client.
    pub(super) fn open_unlisted(&self, record: SessionRecord) -> Arc<OpenSession> {
        self.get(&record.id).unwrap_or_else(|| self.new_session(record))
    }

    fn new_session(&self, record: SessionRecord) -> Arc<OpenSession> {
        let workspace = Arc::new(Workspace::new(self.store.contents(&record.id), self.file_limits));
        let queues = SessionQueues::new(&self.closing);
        Arc::new(OpenSession { record, workspace, queues, lock: Mutex::default() })
    }

    /// The sessions whose interpreters some call is using or waiting for.
    pub(super) fn busy(&self) -> Vec<Arc<OpenSession>> {
        let open = self.open.lock();
        open.values().filter(|session| session.queues.are_kernels_in_use()).cloned().collect()
    }

    /// Closes the sessions that no call is using, apart from those that `keep` chooses.
    pub(super) fn close_unused(&self, keep: impl Fn(&SessionId) -> bool) {
        self.open.lock().retain(|id, session| Arc::strong_count(session) > 1 || keep(id));
    }

    /// Lets this process's client list the session, if it is unbound.
    pub(super) fn list_unbound(&self, record: &SessionRecord) {
        if let (None, Some(unbound)) = (&record.owner, &self.unbound) {
            unbound.lock().insert(record.listing_key());
        }
    }

    pub(super) fn unlist_unbound(&self, record: &SessionRecord) {
        if let Some(unbound) = &self.unbound {
            unbound.lock().remove(&record.listing_key());
        }
    }

    /// The listing key of the next unbound session after `key`.
    pub(super) fn next_unbound(&self, key: &str) -> Option<String> {
        self.unbound.as_ref()?.lock().range::<str, _>((Excluded(key), Unbounded)).next().cloned()
    }
}
