//! The reasons for which the shell gives up all that it is running.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static FATAL_SIGNAL: AtomicU8 = AtomicU8::new(0);

static STACK_TOP: AtomicUsize = AtomicUsize::new(0);

/// The builder gives the stack 8 MiB. To overflow it would cost the cell its state.
const STACK_ALLOWED: usize = 7 << 20;

fn stack_pointer() -> usize {
    let here = 0_u8;
    std::hint::black_box(&raw const here).addr()
}

pub fn is_stack_full() -> bool {
    STACK_TOP.load(Relaxed).saturating_sub(stack_pointer()) > STACK_ALLOWED
}

/// The host has ended the cell. This may be called at any point.
pub fn interrupt() {
    INTERRUPTED.store(true, Relaxed);
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// A signal has come that would end bash.
pub fn by_signal(signal: i32) {
    FATAL_SIGNAL.store(signal.try_into().unwrap_or(1), Relaxed);
}

/// The status to end with, if nothing more may run.
pub fn status() -> Option<u8> {
    match FATAL_SIGNAL.load(Relaxed) {
        _ if is_interrupted() => Some(130),
        0 => None,
        signal => Some(128 + signal),
    }
}

/// Lets the `EXIT` trap run after a fatal signal.
pub fn forget_signal() {
    FATAL_SIGNAL.store(0, Relaxed);
}

/// Call it as a request begins.
pub fn clear() {
    STACK_TOP.store(stack_pointer(), Relaxed);
    INTERRUPTED.store(false, Relaxed);
    forget_signal();
}
