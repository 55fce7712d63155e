//! The one lock under which sessions and AI sessions come and go, and their counts.

use std::fs::File;
use std::path::PathBuf;

use super::{AI_SESSIONS, LOCKS, SESSIONS, Store, StoreError, lock, names};
use crate::workspace::folder_version;

pub(crate) struct Registry<'a> {
    pub(super) store: &'a Store,
    lock: File,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Counted {
    Sessions,
    AiSessions,
}

impl Store {
    /// This may wait for seconds, so it must not be called on an async thread.
    pub(crate) fn registry(&self) -> Result<Registry<'_>, StoreError> {
        self.lay_out()?;
        Ok(Registry { store: self, lock: lock::acquire_briefly_held(&self.registry_lock())? })
    }

    pub(crate) fn registry_lock(&self) -> PathBuf {
        self.root.join(LOCKS).join("registry")
    }
}

impl Registry<'_> {
    /// Counts one more, unless there are `limit` already.
    ///
    /// The stored count only rises, so no crash can leave it too low. The folder is really counted
    /// only when that count reaches the limit, and once found full, not again until it changes.
    pub(crate) fn admit(&self, what: Counted, limit: u64) -> Result<bool, StoreError> {
        let count = match lock::read_note(&self.lock, what as u64) {
            Some(count) if count < limit => count,
            _ => match self.count_below(what, limit)? {
                Some(count) => count,
                None => return Ok(false),
            },
        };
        lock::write_note(&self.lock, what as u64, count + 1)?;
        Ok(true)
    }

    fn count_below(&self, what: Counted, limit: u64) -> Result<Option<u64>, StoreError> {
        let (folder, full_slot) = match what {
            Counted::Sessions => (self.store.root.join(SESSIONS), 2),
            Counted::AiSessions => (self.store.root.join(AI_SESSIONS), 3),
        };
        // Another server may have found it full by a lower limit.
        let version = folder.metadata()?.modified().ok().and_then(folder_version);
        let mark = version.map(|version| version ^ limit.reverse_bits());
        if mark.is_some() && mark == lock::read_note(&self.lock, full_slot) {
            return Ok(None);
        }
        let count = names(&folder)?.len() as u64;
        if let Some(mark) = mark.filter(|_| count >= limit) {
            // Without the note the next refusal is only slower.
            let _ = lock::write_note(&self.lock, full_slot, mark);
        }
        Ok(Some(count).filter(|count| *count < limit))
    }
}
