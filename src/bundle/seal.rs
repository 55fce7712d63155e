//! Tells whether a file is still as setup wrote it, without reading it each time.
//!
//! A sealed file has one fixed modification time. Anything that writes to it moves that time, and
//! only then is the file hashed.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seal {
    size: u64,
    pub(super) sha256: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    Quick,
    /// Hash the file whatever its time says.
    Thorough,
}

/// The start of 2020: within the range of every file system and archive format.
fn sealed_time() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(1_577_836_800)
}

impl Seal {
    /// Seals a finished file, and flushes it to disk.
    pub(super) fn apply(path: &Path) -> io::Result<Self> {
        let file = File::options().write(true).open(path)?;
        file.set_modified(sealed_time())?;
        file.sync_all()?;
        Ok(Self { size: file.metadata()?.len(), sha256: sha256(path)? })
    }

    pub(super) fn holds(&self, path: &Path, check: Check) -> bool {
        let Ok(metadata) = fs::metadata(path) else { return false };
        let untouched = metadata.modified().is_ok_and(|time| time == sealed_time());
        if metadata.len() != self.size {
            return false;
        }
        if untouched && check == Check::Quick {
            return true;
        }
        let intact = sha256(path).is_ok_and(|hash| hash == self.sha256);
        if intact && !untouched {
            // It was copied, and its time must not reach the disk before its contents do. In a
            // read-only folder this fails, and the next start hashes again.
            let _ = File::options()
                .write(true)
                .open(path)
                .and_then(|file| file.sync_data().and_then(|()| file.set_modified(sealed_time())));
        }
        intact
    }
}

pub(super) fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hash.update(bytes);
        let used = bytes.len();
        file.consume(used);
    }
    Ok(hex::encode(hash.finalize()))
}
