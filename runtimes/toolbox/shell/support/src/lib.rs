//! What the port of brush needs and that does not depend on brush: the state of the shell's
//! process, and the rules for bytes, fields and patterns.

pub mod bytes;
pub mod children;
pub mod clock;
pub mod descriptors;
pub mod ere;
pub mod fields;
pub mod glob;
pub mod jobs;
pub mod locale;
pub mod missing;
pub mod pattern;
pub mod random;
pub mod signals;
pub mod stop;
pub mod table;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// There are no threads, and a panic aborts, so a lock is never contended or poisoned.
pub fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs one of brush's futures. Every call in them blocks, so none is ever pending.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut context) {
            return value;
        }
    }
}

/// An error as bash words it, without Rust's "(os error 44)".
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(&*text, |(reason, _)| reason).into()
}
