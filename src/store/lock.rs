//! File locks, which the system releases when their holder dies.
//!
//! On Windows a lock also bars all other handles from the file, so a lock file is read and written
//! only through the handle that holds it.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::StoreError;
use crate::sandbox::Stop;
use crate::workspace::when_free;

/// A longer wait for a lock that is held briefly means that its holder is stuck.
const BRIEF_LOCK_PATIENCE: Duration = Duration::from_secs(10);
/// Most locks are let go at once, so the first retry comes soon. Each pause then doubles.
const FIRST_PAUSE: Duration = Duration::from_micros(100);
/// The longest that a waiter sleeps on after the lock has become free.
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

/// Takes the lock if it is free. Dropping the file releases it.
pub(super) fn try_acquire(path: &Path) -> io::Result<Option<File>> {
    let file = open(path)?;
    Ok(take(&file)?.then_some(file))
}

/// Waits for the lock. This polls, since a blocking wait could be neither cancelled nor bounded.
pub(super) fn acquire(path: &Path, stop: &Stop) -> Result<File, StoreError> {
    let file = open(path)?;
    let mut pause = FIRST_PAUSE;
    while !take(&file)? {
        stop.sleep(pause).map_err(StoreError::Busy)?;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
    Ok(file)
}

/// Waits for a lock that others hold only for a few renames.
pub(super) fn acquire_briefly_held(path: &Path) -> Result<File, StoreError> {
    acquire_within(path, BRIEF_LOCK_PATIENCE)
}

/// Waits for a lock, and takes its holder to be stuck after `patience`.
pub(super) fn acquire_within(path: &Path, patience: Duration) -> Result<File, StoreError> {
    let stop = Stop::default();
    stop.allow(patience);
    acquire(path, &stop).map_err(|error| match error {
        StoreError::Busy(_) => StoreError::Stuck(path.into()),
        other => other,
    })
}

fn open(path: &Path) -> io::Result<File> {
    when_free(|| File::options().read(true).write(true).create(true).truncate(false).open(path))
}

pub(super) fn take(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Reads the number that a lock file holds for its holders, if it holds one.
pub(super) fn read_note(mut file: &File, slot: u64) -> Option<u64> {
    let mut bytes = [0; 8];
    io::Seek::seek(&mut file, io::SeekFrom::Start(8 * slot))
        .and_then(|_| io::Read::read_exact(&mut file, &mut bytes))
        .ok()?;
    Some(u64::from_le_bytes(bytes)).filter(|note| *note != 0)
}

pub(super) fn write_note(mut file: &File, slot: u64, note: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(8 * slot))?;
    io::Write::write_all(&mut file, &note.to_le_bytes())
}
