//! The interpreters that are in memory.
//!
//! Each is on disk already, so hibernation is only forgetting it: its next call starts it again.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};

use super::kernel::Kernel;
use crate::store::SessionId;

/// Each holds address space and mappings, of which a process has only so many.
const MAX_RESIDENT: usize = 2000;
/// How long a cell that needs memory waits for another's checkpoint to free some.
const SAVE_WAIT: Duration = Duration::from_secs(5);

/// A session, and a language in it.
pub(super) type Key = (SessionId, &'static str);

#[derive(Default)]
pub(super) struct Resident {
    slots: Mutex<HashMap<Key, Slot>>,
    returned: Condvar,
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

/// A kernel that has been taken out for one turn. Dropping this puts it back.
pub(super) struct Lent<'a> {
    resident: &'a Resident,
    key: Key,
    pub(super) kernel: Box<Kernel>,
    clock: &'a dyn Fn() -> Timestamp,
}

impl Resident {
    pub(super) fn lend<'a>(&'a self, key: Key, clock: &'a dyn Fn() -> Timestamp) -> Lent<'a> {
        let kernel = match self.slots.lock().insert(key.clone(), Slot::Running) {
            Some(Slot::Idle { kernel, .. }) => kernel,
            _ => Box::default(),
        };
        Lent { resident: self, key, kernel, clock }
    }

    pub(super) fn note_saving(&self, key: &Key, bytes: u64) {
        self.slots.lock().insert(key.clone(), Slot::Saving { bytes });
    }

    /// Forgets the least recently used idle interpreter, and gives whether there was one.
    pub(super) fn release_one(&self) -> bool {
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

    pub(super) fn release_idle(&self, before: Timestamp) {
        self.release(|_, slot| slot.releasable_since().is_some_and(|since| since <= before));
    }

    /// Forgets a session that has been stopped or replaced.
    pub(super) fn forget(&self, session: &SessionId) {
        self.release(|(id, _), slot| id == session && matches!(slot, Slot::Idle { .. }));
    }

    fn release(&self, mut which: impl FnMut(&Key, &Slot) -> bool) {
        // Unmapping is slow, so they are dropped after the lock is.
        let released: Vec<_> = self.slots.lock().extract_if(|key, slot| which(key, slot)).collect();
        drop(released);
    }

    /// The memory that each session's interpreters hold, not counting those in mid-cell.
    pub(super) fn bytes_by_session(&self) -> HashMap<SessionId, u64> {
        let mut totals = HashMap::new();
        for ((session, _), slot) in &*self.slots.lock() {
            *totals.entry(session.clone()).or_default() += match slot {
                Slot::Running => 0,
                Slot::Saving { bytes } => *bytes,
                Slot::Idle { kernel, .. } => kernel.charged_bytes(),
            };
        }
        totals
    }

    /// The idle interpreters whose last checkpoint could not be written.
    pub(super) fn unsaved(&self) -> Vec<Key> {
        let slots = self.slots.lock();
        slots
            .iter()
            .filter(|(_, slot)| matches!(slot, Slot::Idle { kernel, .. } if kernel.is_unsaved()))
            .map(|(key, _)| key.clone())
            .collect()
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        let mut slots = self.resident.slots.lock();
        // After a panic the kernel may be half way through anything; the disk is still right.
        if std::thread::panicking() {
            slots.remove(&self.key);
        } else {
            slots.insert(
                self.key.clone(),
                Slot::Idle { kernel: std::mem::take(&mut self.kernel), since: (self.clock)() },
            );
        }
        let is_crowded = slots.len() > MAX_RESIDENT;
        drop(slots);
        self.resident.returned.notify_all();
        if is_crowded {
            self.resident.release_one();
        }
    }
}
