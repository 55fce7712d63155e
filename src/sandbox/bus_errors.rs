//! Lets the process survive a read of a mapped file that has been cut short, or whose disk fails.
//!
//! The kernel answers such a read with `SIGBUS`, in guest code or in ours. For an address in a
//! [`Guarded`] range, the handler puts zeros in place of the whole range and marks it. Its owner
//! must look at the mark before it believes anything that it read there. Windows lets no one cut a
//! file that is mapped.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::registry::{Registered, Registry};

/// Each range, and whether it has faulted.
static GUARDED: Registry<AtomicBool> = Registry::new();

/// A range of addresses in which a bus error is survived, once there is an engine.
pub(super) struct Guarded(Registered<AtomicBool>);

impl Guarded {
    /// # Safety
    ///
    /// `range` must begin a page, and be a mapping of the caller's own that outlives the result.
    pub(super) unsafe fn new(range: &[u8]) -> Self {
        let entry = GUARDED.add(range);
        entry.value.store(false, SeqCst);
        Self(entry)
    }

    /// # Safety
    ///
    /// `range` must be the same mapping as before, which may have grown.
    pub(super) unsafe fn extend_to(&self, range: &[u8]) {
        self.0.set_length(range.len());
    }

    /// Whether the range has been replaced with zeros.
    pub(super) fn has_faulted(&self) -> bool {
        self.0.value.load(SeqCst)
    }
}

/// Answers a bus error. Gives whether `address` lay in a guarded range, which can now be read.
#[cfg(unix)]
pub(super) fn replace_with_zeros(address: usize) -> bool {
    use rustix::mm::{self, MapFlags, ProtFlags};

    GUARDED.find(address).is_some_and(|range| {
        range.value.store(true, SeqCst);
        let protection = ProtFlags::READ | ProtFlags::WRITE;
        let flags = MapFlags::PRIVATE | MapFlags::FIXED | MapFlags::NORESERVE;
        // SAFETY: the range is its owner's own mapping, and this thread is using it.
        unsafe { mm::mmap_anonymous(range.start().cast(), range.length(), protection, flags) }
            .is_ok()
    })
}
