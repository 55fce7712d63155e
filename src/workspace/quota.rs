//! How much a session may store, enforced as it is written.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Errno, measure};

/// Growth between two looks at the free space on the disk.
const DISK_CHECK_BYTES: u64 = 1 << 20;
/// The least time between two recounts, so that a guest that retries a refused write stays cheap.
const RECOUNT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy)]
pub(crate) struct FileLimits {
    pub(crate) bytes: u64,
    pub(crate) files: u64,
    pub(crate) open_files: usize,
    /// Bytes of the disk that are left for checkpoints.
    pub(crate) free_disk: u64,
}

/// An amount of storage. A folder counts as a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) bytes: u64,
    pub(crate) files: u64,
}

impl Usage {
    pub(super) fn bytes(bytes: u64) -> Self {
        Self { bytes, files: 0 }
    }

    pub(super) fn file(bytes: u64) -> Self {
        Self { bytes, files: 1 }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self { bytes: self.bytes.saturating_add(other.bytes), files: self.files + other.files }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_sub(other.bytes),
            files: self.files.saturating_sub(other.files),
        }
    }
}

/// The limit that refused a write.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Exceeded {
    #[error("a session's files may hold {} MiB in all (the limit `workspace_mb`)", .0 >> 20)]
    Bytes(u64),
    #[error("a session may hold {0} files and folders (the limit `workspace_files`)")]
    Files(u64),
    #[error("an interpreter may have {0} files open at once (the limit `open_files`)")]
    OpenFiles(usize),
    #[error("the disk must keep {} MiB free for checkpoints (the limit `free_disk_mb`)", .0 >> 20)]
    FreeDisk(u64),
    #[error("the session's files could not be measured against its quota: {0}")]
    Unknown(#[from] io::Error),
}

impl Exceeded {
    pub(super) fn errno(&self) -> Errno {
        match self {
            Self::Bytes(_) | Self::Files(_) => Errno::Quota,
            Self::OpenFiles(_) => Errno::TooManyOpen,
            Self::FreeDisk(_) => Errno::NoSpace,
            Self::Unknown(error) => error.into(),
        }
    }
}

impl FileLimits {
    /// Checks that the disk under `folder` can take `bytes` more.
    pub(crate) fn check_disk(&self, folder: &std::path::Path, bytes: u64) -> Result<(), Exceeded> {
        if fs4::available_space(folder)? < self.free_disk.saturating_add(bytes) {
            return Err(Exceeded::FreeDisk(self.free_disk));
        }
        Ok(())
    }
}

/// One session's running total. It is counted on the first write and then kept up to date, so a
/// cell that writes nothing never pays for a large workspace.
pub(super) struct Quota {
    root: PathBuf,
    areas: &'static [&'static str],
    pub(super) limits: FileLimits,
    ledger: Mutex<Option<Ledger>>,
}

struct Ledger {
    used: Usage,
    counted_at: Instant,
    grown_since_disk_check: u64,
}

impl Quota {
    /// A quota over the folders `areas` of `root`.
    pub(super) fn new(root: PathBuf, areas: &'static [&'static str], limits: FileLimits) -> Self {
        Self { root, areas, limits, ledger: Mutex::new(None) }
    }

    pub(super) fn reserve(&self, more: Usage) -> Result<(), Exceeded> {
        if more == Usage::default() {
            return Ok(());
        }
        let mut guard = self.ledger.lock();
        // A person may have removed files from outside, so count again before refusing.
        let trusted = guard.take().filter(|ledger| {
            self.fits(ledger.used, more).is_ok() || ledger.counted_at.elapsed() < RECOUNT_INTERVAL
        });
        let ledger = guard.insert(match trusted {
            Some(ledger) => ledger,
            None => Ledger {
                used: self.count()?,
                counted_at: Instant::now(),
                grown_since_disk_check: DISK_CHECK_BYTES,
            },
        });
        self.fits(ledger.used, more)?;
        ledger.grown_since_disk_check += more.bytes;
        if more.files > 0 || ledger.grown_since_disk_check >= DISK_CHECK_BYTES {
            self.limits.check_disk(&self.root, more.bytes)?;
            ledger.grown_since_disk_check = 0;
        }
        ledger.used = ledger.used.plus(more);
        Ok(())
    }

    pub(super) fn release(&self, less: Usage) {
        if let Some(Ledger { used, .. }) = self.ledger.lock().as_mut() {
            *used = used.minus(less);
        }
    }

    /// What is left, by a fresh count.
    pub(super) fn room(&self) -> io::Result<Usage> {
        Ok(Usage { bytes: self.limits.bytes, files: self.limits.files }.minus(self.count()?))
    }

    /// Drops the total, after a change that it did not follow.
    pub(super) fn forget(&self) {
        *self.ledger.lock() = None;
    }

    fn fits(&self, used: Usage, more: Usage) -> Result<(), Exceeded> {
        let total = used.plus(more);
        if more.bytes > 0 && total.bytes > self.limits.bytes {
            Err(Exceeded::Bytes(self.limits.bytes))
        } else if more.files > 0 && total.files > self.limits.files {
            Err(Exceeded::Files(self.limits.files))
        } else {
            Ok(())
        }
    }

    fn count(&self) -> io::Result<Usage> {
        self.areas
            .iter()
            .try_fold(Usage::default(), |sum, area| Ok(sum.plus(measure(&self.root.join(area))?)))
    }
}
