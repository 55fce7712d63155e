//! The kernels that are in memory.
//!
//! Each is on disk already, so to hibernate one is only to drop it. Its next job wakes it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};

use super::lifecycle::{Kernel, Step};
use super::{Environment, Execution, JobContext, Result};
use crate::store::{SessionId, SessionLock, Store};

/// Each interpreter holds address space and mappings, of which a process has only so many.
const MAX_KERNELS: usize = 2000;
/// How long a cell that needs memory waits for another's checkpoint to free some.
const SAVE_WAIT: Duration = Duration::from_secs(5);

/// Names a kernel: a session has one for each language.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct KernelKey {
    pub(crate) session: SessionId,
    pub(crate) language: &'static str,
}

pub(crate) struct KernelPool {
    slots: Mutex<HashMap<KernelKey, Slot>>,
    /// Notified whenever a kernel is put back.
    returned: Condvar,
    now: Box<dyn Fn() -> Timestamp + Send + Sync>,
}

enum Slot {
    Running,
    /// Its cell has ended, and it will be idle once its checkpoint is written.
    Saving {
        bytes: u64,
    },
    Idle {
        kernel: Box<Kernel>,
        since: Timestamp,
    },
}

impl Slot {
    /// When it was last used, if it may be forgotten.
    fn releasable_since(&self) -> Option<Timestamp> {
        match self {
            Self::Idle { kernel, since } if !kernel.is_unsaved() => Some(*since),
            _ => None,
        }
    }
}

/// A kernel that has been taken out of the pool. Dropping the guard puts it back.
struct KernelGuard<'a> {
    pool: &'a Arc<KernelPool>,
    key: &'a KernelKey,
    /// Absent until it is first used, if the pool had none.
    kernel: Option<Box<Kernel>>,
}

impl KernelPool {
    pub(crate) fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { slots: Mutex::default(), returned: Condvar::new(), now: Box::new(now) }
    }

    /// Runs a job in the session's kernel for its language, and saves the kernel. `reply` is called
    /// unless this gives an error, and usually before the checkpoint is written.
    pub(crate) fn run(
        self: &Arc<Self>,
        environment: &Environment,
        session: &SessionId,
        lock: &SessionLock,
        context: JobContext<'_>,
        on_step: impl Fn(Step),
        reply: impl FnOnce(Execution),
    ) -> Result<()> {
        let key = KernelKey { session: session.clone(), language: context.job.language.name };
        let on_saving = |bytes| drop(self.slots.lock().insert(key.clone(), Slot::Saving { bytes }));
        self.check_out(&key).kernel().run(environment, context, lock, on_saving, on_step, reply)
    }

    /// Tries again to write the checkpoint of a kernel that is [unsaved](Self::unsaved).
    pub(crate) fn retry_save(
        self: &Arc<Self>,
        store: &Store,
        key: &KernelKey,
        lock: &SessionLock,
    ) -> Result<()> {
        self.check_out(key).kernel().retry_save(store, lock)
    }

    /// Makes sure that the disk has the session's latest variables, and little else, before it is
    /// copied. None of its jobs may be running.
    pub(crate) fn save_session(
        self: &Arc<Self>,
        store: &Store,
        session: &SessionId,
        lock: &SessionLock,
    ) -> Result<()> {
        let mut unsaved = self.unsaved().into_iter().filter(|key| key.session == *session);
        unsaved.try_for_each(|key| self.retry_save(store, &key, lock))?;
        store.finish_compactions(lock);
        Ok(())
    }

    /// Runs `work`, which must be brief, on the kernel if that is in memory and idle.
    pub(super) fn with_idle<T>(
        &self,
        key: &KernelKey,
        work: impl FnOnce(&mut Kernel) -> T,
    ) -> Option<T> {
        match self.slots.lock().get_mut(key)? {
            Slot::Idle { kernel, .. } => Some(work(kernel)),
            _ => None,
        }
    }

    fn check_out<'a>(self: &'a Arc<Self>, key: &'a KernelKey) -> KernelGuard<'a> {
        let kernel = match self.slots.lock().insert(key.clone(), Slot::Running) {
            Some(Slot::Idle { kernel, .. }) => Some(kernel),
            _ => None,
        };
        KernelGuard { pool: self, key, kernel }
    }

    /// Forgets the least recently used idle interpreter, and gives whether there was one.
    pub(crate) fn release_one(&self) -> bool {
        let mut slots = self.slots.lock();
        loop {
            let oldest =
                slots.iter().filter_map(|(key, slot)| Some((slot.releasable_since()?, key))).min();
            if let Some(key) = oldest.map(|(_, key)| key.clone()) {
                let released = slots.remove(&key);
                drop(slots);
                return released.is_some();
            }
            let saving = slots.values().any(|slot| matches!(slot, Slot::Saving { .. }));
            if !saving || self.returned.wait_for(&mut slots, SAVE_WAIT).timed_out() {
                return false;
            }
        }
    }

    /// Forgets the interpreters that have been idle since `before`, unless they are unsaved.
    pub(crate) fn release_idle(&self, before: Timestamp) {
        self.release(|_, slot| slot.releasable_since().is_some_and(|since| since <= before));
    }

    /// Forgets a session that has been stopped or replaced.
    pub(crate) fn forget(&self, session: &SessionId) {
        self.release(|key, slot| key.session == *session && matches!(slot, Slot::Idle { .. }));
    }

    fn release(&self, mut which: impl FnMut(&KernelKey, &Slot) -> bool) {
        // Unmapping is slow, so they are dropped after the lock is.
        let released: Vec<_> = self.slots.lock().extract_if(|key, slot| which(key, slot)).collect();
        drop(released);
    }

    /// The memory that each session's interpreters hold, not counting those in mid-cell.
    pub(crate) fn bytes_by_session(&self) -> HashMap<SessionId, u64> {
        let mut totals = HashMap::new();
        for (key, slot) in &*self.slots.lock() {
            *totals.entry(key.session.clone()).or_default() += match slot {
                Slot::Running => 0,
                Slot::Saving { bytes } => *bytes,
                Slot::Idle { kernel, .. } => kernel.charged_bytes(),
            };
        }
        totals
    }

    /// The idle interpreters whose last checkpoint could not be written.
    pub(crate) fn unsaved(&self) -> Vec<KernelKey> {
        let slots = self.slots.lock();
        slots
            .iter()
            .filter(|(_, slot)| matches!(slot, Slot::Idle { kernel, .. } if kernel.is_unsaved()))
            .map(|(key, _)| key.clone())
            .collect()
    }
}

impl KernelGuard<'_> {
    fn kernel(&mut self) -> &mut Kernel {
        self.kernel.get_or_insert_with(|| Box::new(Kernel::new(self.key.clone(), self.pool)))
    }
}

impl Drop for KernelGuard<'_> {
    fn drop(&mut self) {
        let mut slots = self.pool.slots.lock();
        // After a panic the kernel may be in any state, so it is not kept. Its log is still right.
        match self.kernel.take_if(|_| !std::thread::panicking()) {
            Some(kernel) => {
                slots.insert(self.key.clone(), Slot::Idle { kernel, since: (self.pool.now)() })
            }
            None => slots.remove(self.key),
        };
        let is_crowded = slots.len() > MAX_KERNELS;
        drop(slots);
        self.pool.returned.notify_all();
        if is_crowded {
            self.pool.release_one();
        }
    }
}
