//! Bounds the native stack that processes use.
//!
//! The engine allows every guest the same deep stack, which no limit on memory counts. One cell can
//! start hundreds of processes, so theirs are watched.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::threads::WASM_STACK;

/// Stacks are measured in these steps, of which the first is not counted.
const STEP: usize = 2 << 20;
/// For all the processes of the server together.
pub(super) const MAX_BYTES: usize = 1 << 30;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

pub(super) struct StackUse {
    /// The stack grows down from here.
    top: usize,
    counted: usize,
}

impl StackUse {
    /// Must be dropped before the thread ends, and the thread must come from `spawn_guest_thread`.
    pub(super) fn of_this_thread() -> Self {
        let here = 0_u8;
        Self { top: (&raw const here).addr(), counted: 0 }
    }

    /// Counts what has been touched since the last look, and gives whether that fits.
    pub(super) fn fits(&mut self) -> bool {
        while self.counted + STEP < WASM_STACK && is_resident(self.top - self.counted - STEP) {
            self.counted += STEP;
            if IN_USE.fetch_add(STEP, Ordering::Relaxed) + STEP > MAX_BYTES {
                return false;
            }
        }
        true
    }
}

impl Drop for StackUse {
    fn drop(&mut self) {
        IN_USE.fetch_sub(self.counted, Ordering::Relaxed);
    }
}

#[cfg(unix)]
fn is_resident(address: usize) -> bool {
    let page = std::ptr::without_provenance_mut(address & !(rustix::param::page_size() - 1));
    let mut state = 0;
    // SAFETY: the call only looks the page up, and writes one byte for it.
    unsafe { libc::mincore(page, 1, &raw mut state) == 0 && state & 1 == 1 }
}

#[cfg(not(unix))]
fn is_resident(_: usize) -> bool {
    false
}
