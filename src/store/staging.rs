//! Where things are built before they are renamed into place, and put before they are deleted.
//!
//! Each process has a folder of its own and holds a lock beside it, so that what a dead process
//! left can be told from what a live one is building.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tempfile::TempDir;

use super::ids::ProcessId;
use super::{LOCKS, STAGING, Store, StoreError, lock, names};
use crate::workspace::{FileVersion, if_present, rename};

/// Ends the name of a folder that anyone may delete.
const DISCARDED: &str = ".discarded";

#[derive(Default)]
pub(super) struct Staging(Mutex<Option<(PathBuf, File)>>);

impl Staging {
    pub(super) fn clear(&self) {
        if let Some((folder, lock)) = self.0.lock().take() {
            remove(&folder, lock);
        }
    }
}

/// False once a backup has taken the state folder's place, even if that has a copy of `folder`.
fn is_held(folder: &Path, lock: &File) -> bool {
    let versions = (FileVersion::at(&folder.with_extension("lock")), FileVersion::of(lock));
    matches!(versions, (Ok(named), Ok(held)) if named.identity == held.identity) && folder.exists()
}

fn remove(folder: &Path, lock: File) {
    if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
        drop(lock);
        let _ = fs::remove_file(folder.with_extension("lock"));
    }
}

impl Store {
    pub(super) fn staging_folder(&self) -> Result<PathBuf, StoreError> {
        self.lay_out()?;
        let mut own = self.staging.0.lock();
        if let Some((folder, _)) = own.as_ref().filter(|(folder, lock)| is_held(folder, lock)) {
            return Ok(folder.clone());
        }
        let folder = self.root.join(STAGING).join(super::random_hex::<8>()?);
        let _not_sweeping = self.lock_staging()?;
        let lock = lock::acquire_briefly_held(&folder.with_extension("lock"))?;
        fs::create_dir(&folder)?;
        Ok(own.insert((folder, lock)).0.clone())
    }

    pub(super) fn process_id(&self) -> Result<ProcessId, StoreError> {
        let folder = self.staging_folder()?;
        let id = folder.file_name().and_then(|name| ProcessId::parse(name.to_str()?));
        Ok(id.ok_or(io::Error::from(io::ErrorKind::InvalidFilename))?)
    }

    /// Whether that process still holds the lock of its folder.
    pub(super) fn is_alive(&self, process: &ProcessId) -> io::Result<bool> {
        let lock = self.root.join(STAGING).join(process).with_extension("lock");
        match if_present(File::open(lock))?.map(|lock| lock.try_lock_shared()) {
            None | Some(Ok(())) => Ok(false),
            Some(Err(TryLockError::WouldBlock)) => Ok(true),
            Some(Err(TryLockError::Error(error))) => Err(error),
        }
    }

    /// Keeps a sweep from taking a lock file between its creation and its locking.
    fn lock_staging(&self) -> Result<File, StoreError> {
        lock::acquire_briefly_held(&self.root.join(LOCKS).join(STAGING))
    }

    /// An empty folder that is deleted when dropped, unless it has been renamed.
    pub(crate) fn scratch(&self) -> Result<TempDir, StoreError> {
        Ok(TempDir::new_in(self.staging_folder()?)?)
    }

    /// Takes `folder` away in one step. Dropping the result deletes it.
    pub(super) fn discard(&self, folder: &Path) -> Result<Discarded, StoreError> {
        self.lay_out()?;
        // Not in this process's own folder, which a full disk may have no room to make.
        let name = format!("{}{DISCARDED}", super::random_hex::<8>()?);
        let bin = Discarded(self.root.join(STAGING).join(name));
        rename(folder, &bin.0)?;
        self.sync_soon(folder);
        Ok(bin)
    }

    /// Deletes what dead processes left half built or half deleted.
    pub(crate) fn sweep_staging(&self) -> Result<(), StoreError> {
        let staging = self.root.join(STAGING);
        let names = names(&staging)?;
        for name in names.iter().filter(|name| name.ends_with(DISCARDED)) {
            drop(Discarded(staging.join(name)));
        }
        for name in names.iter().filter(|name| name.ends_with(".lock")) {
            let abandoned = self
                .lock_staging()
                .and_then(|_held| Ok(lock::try_acquire(&staging.join(name))?))?;
            if let Some(lock) = abandoned {
                remove(&staging.join(name).with_extension(""), lock);
            }
        }
        Ok(())
    }
}

pub(super) struct Discarded(PathBuf);

impl Drop for Discarded {
    fn drop(&mut self) {
        if let Err(error) = if_present(fs::remove_dir_all(&self.0)) {
            tracing::warn!("cannot delete {}: {error}", self.0.display());
        }
    }
}
