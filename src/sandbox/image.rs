//! The state that interpreters start from.

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::pages::BLOCK;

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
    bytes: Mmap,
    pub(super) machine: Machine,
}

impl Image {
    pub(crate) fn open(memory: &Path, machine: Machine) -> io::Result<Self> {
        let file = File::open(memory)?;
        // SAFETY: an image is written once, before it is given its name, and never changed.
        let bytes = unsafe { Mmap::map(&file)? };
        if bytes.len() as u64 != machine.memory_bytes() {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "the image is not of its recorded size",
            ));
        }
        Ok(Self { file, bytes, machine })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.machine
    }
}
