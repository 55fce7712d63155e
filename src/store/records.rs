//! The small JSON files of the state folder.
//!
//! Each is flushed before it is given its name, so a loss of power leaves it whole or absent. A
//! blank one can still come from an older release, or from a disk that only claims to flush.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, StoreError};
use crate::workspace::{if_present, persist};

impl Store {
    /// Writes or replaces a record in one step.
    pub(super) fn put(&self, path: &Path, record: &impl Serialize) -> Result<(), StoreError> {
        let file = tempfile::NamedTempFile::new_in(self.staging_folder()?)?.into_temp_path();
        write_record(&file, record)?;
        persist(file, path)?;
        self.sync_soon(path);
        Ok(())
    }
}

/// Writes a record that a rename will make visible.
pub(super) fn write_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(&serde_json::to_vec(record)?)?;
    file.sync_data()
}

pub(super) fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    let Some(bytes) = if_present(fs::read(path))? else { return Ok(None) };
    serde_json::from_slice(&bytes)
        .map(Some)
        .map_err(|error| StoreError::Damaged { file: path.into(), why: error.to_string() })
}

/// Reads a record that nothing is lost without, and so takes a damaged one for none.
pub(super) fn read_hint<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    match read_record(path) {
        Err(StoreError::Damaged { .. }) => Ok(None),
        other => other,
    }
}

/// Whether a file is as a loss of power leaves one that was never flushed: empty, or all zeros.
pub(super) fn is_blank(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| bytes.iter().all(|byte| *byte == 0))
}
