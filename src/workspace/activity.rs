//! What a cell did to the files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{GuestPath, WorkspacePath};

/// For one cell, so that a loop of refused calls cannot fill the reply.
const MAX_NOTICES: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Activity {
    /// With each file's identity, unless it only moved with its folder.
    written: BTreeMap<GuestPath, Option<u64>>,
    by_identity: HashMap<u64, GuestPath>,
    /// Causes that an error number alone does not tell.
    pub(crate) notices: BTreeSet<String>,
}

impl Activity {
    /// The workspace files that the cell created or changed, and did not remove.
    pub(crate) fn artifacts(&self) -> impl Iterator<Item = WorkspacePath> {
        self.written.keys().filter_map(WorkspacePath::of)
    }

    /// The same in any folder.
    pub(crate) fn written(&self) -> impl Iterator<Item = &GuestPath> {
        self.written.keys()
    }

    pub(super) fn note_written(&mut self, path: &GuestPath, identity: Option<u64>) {
        if self.written.get(path) != Some(&identity) {
            self.note_gone(path);
            self.written.insert(path.clone(), identity);
            self.by_identity.extend(identity.map(|identity| (identity, path.clone())));
        }
    }

    /// Gives the identity that the file was noted with.
    pub(super) fn note_gone(&mut self, path: &GuestPath) -> Option<u64> {
        let identity = self.written.remove(path).flatten()?;
        self.by_identity.remove(&identity);
        Some(identity)
    }

    pub(super) fn has_written(&self, path: &GuestPath, identity: u64) -> bool {
        self.written.contains_key(path) || self.by_identity.contains_key(&identity)
    }

    pub(super) fn spelling_of(&self, identity: u64) -> Option<&GuestPath> {
        self.by_identity.get(&identity)
    }

    pub(super) fn notice(&mut self, sentence: String) {
        if self.notices.len() < MAX_NOTICES {
            self.notices.insert(sentence);
        }
    }
}
