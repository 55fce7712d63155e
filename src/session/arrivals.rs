//! Keeps calls in order while one of them makes or ends a session or an AI session.
//!
//! That work takes the registry's lock and flushes the disk, so it is done off the async threads,
//! and later calls go on meanwhile. Only those that depend on the result wait for it, here, and they
//! go on to their session in the order in which they came.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::scheduler::Scheduler;
use super::{Queue, QueueEntry, Result};
use crate::store::{AiSessionId, Fingerprint, Store, StoreError};

/// How long a call waits behind others that wait for the registry. Many hosts give up at 60 s.
const WAIT_TIMEOUT: Duration = Duration::from_secs(40);

/// What a call may have to wait for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// The AI session of a marker or a name.
    Binding(Fingerprint),
    /// An AI session, by the id that the call gave.
    AiSession(String),
    /// The default of an AI session, or the session that unbound calls share.
    DefaultSession(Option<AiSessionId>),
    /// The sessions of an AI session, or of none.
    SessionList(Option<AiSessionId>),
}

pub(super) struct Arrivals {
    scheduler: Arc<Scheduler>,
    /// The registry's lock file, which a timeout names.
    registry_lock: PathBuf,
    queues: Mutex<HashMap<Subject, Queue>>,
    /// Held by the one call that may wait for the registry, so that the others cost no thread.
    registry_mutex: Arc<tokio::sync::Mutex<()>>,
}

impl Arrivals {
    pub(super) fn new(scheduler: Arc<Scheduler>, store: &Store) -> Self {
        let registry_lock = store.registry_lock();
        Self { scheduler, registry_lock, queues: Mutex::default(), registry_mutex: Arc::default() }
    }

    /// Makes later calls on `subject` wait until the entry is dropped.
    pub(super) fn join(&self, subject: Subject) -> QueueEntry {
        let mut queues = self.queues.lock();
        queues.retain(|_, queue| !queue.is_empty());
        queues.entry(subject).or_default().join()
    }

    /// As [`Self::join`], but only if an earlier call on `subject` is still under way.
    pub(super) fn join_if_busy(&self, subject: &Subject) -> Option<QueueEntry> {
        self.queues.lock().get(subject).filter(|queue| !queue.is_empty()).map(Queue::join)
    }

    /// Waits until `entry`, if there is one, is at the front, and gives it back.
    pub(super) async fn wait_for(&self, entry: Option<QueueEntry>) -> Result<Option<QueueEntry>> {
        if let Some(entry) = &entry {
            self.with_timeout(entry.wait_until_first()).await?;
        }
        Ok(entry)
    }

    /// Runs `work`, which takes the registry's lock, on a thread that may block.
    pub(super) async fn change_registry<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let guard = self.with_timeout(self.registry_mutex.clone().lock_owned()).await?;
        let work = move || {
            let _guard = guard;
            work()
        };
        self.scheduler.run_blocking(work).await
    }

    /// Waits for the earlier calls on `subject`. Then gives what `find` finds, or else what `make`
    /// makes. If the call had to wait, it also gets an entry that holds back the calls after it.
    pub(super) async fn find_or_make<T: Send + 'static>(
        &self,
        subject: Subject,
        find: impl FnOnce() -> Option<T>,
        make: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<(T, Option<QueueEntry>)> {
        let entry = self.wait_for(self.join_if_busy(&subject)).await?;
        if let Some(found) = find() {
            return Ok((found, entry));
        }
        let entry = self.wait_for(entry.or_else(|| Some(self.join(subject)))).await?;
        Ok((self.change_registry(make).await?, entry))
    }

    async fn with_timeout<T>(&self, waiting: impl Future<Output = T>) -> Result<T> {
        let waited = tokio::time::timeout(WAIT_TIMEOUT, waiting).await;
        waited.map_err(|_| StoreError::Stuck(self.registry_lock.clone()).into())
    }
}
