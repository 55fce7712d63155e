//! The state that interpreters start from.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use super::bus_errors::Guarded;
use super::clock::Clock;
use super::pages::BLOCK;
use super::tripwire::Tripwire;
use crate::workspace::FileVersion;

/// A guest's state apart from the contents of its memory. Part of the stored format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Machine {
    /// The size of memory, in wasm pages.
    pub(crate) blocks: u32,
    /// The bits of each mutable global. Empty before boot, when each has its initial value.
    pub(super) globals: Vec<u64>,
    pub(super) clock: Clock,
}

impl Machine {
    /// The state of a module that has not run yet, whose data takes `blocks`.
    pub(crate) fn unbooted(blocks: u32) -> Self {
        Self { blocks, ..Self::default() }
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        u64::from(self.blocks) * BLOCK as u64
    }
}

/// An interpreter just after boot, shared by all that start from it.
pub(crate) struct Image {
    pub(super) file: File,
    version: FileVersion,
    pub(super) tripwire: Arc<Tripwire>,
    // Before `bytes`, so that it is dropped first.
    guarded: Guarded,
    bytes: Mmap,
    pub(super) machine: Machine,
}

impl Image {
    pub(crate) fn open(memory: &Path, machine: Machine) -> io::Result<Self> {
        let file = File::open(memory)?;
        let version = FileVersion::of(&file)?;
        // SAFETY: we never change an image. If someone else does, `is_intact` says so, and what was
        // read from it is thrown away.
        let bytes = unsafe { Mmap::map(&file)? };
        if bytes.is_empty() || bytes.len() as u64 != machine.memory_bytes() {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "the image is not of its recorded size",
            ));
        }
        let tripwire = Arc::new(Tripwire::new(&file, machine.memory_bytes())?);
        // SAFETY: it is a mapping of our own, and the fields' order makes it the last to go.
        let guarded = unsafe { Guarded::new(&bytes) };
        Ok(Self { file, version, tripwire, guarded, bytes, machine })
    }

    /// Whether nothing has written to the file, or cut it, since it was opened.
    pub(crate) fn is_intact(&self) -> bool {
        !self.tripwire.is_tripped()
            && !self.guarded.has_faulted()
            && FileVersion::of(&self.file).is_ok_and(|now| now == self.version)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.machine
    }
}
