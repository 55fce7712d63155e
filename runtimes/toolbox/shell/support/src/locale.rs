//! Whether the pattern that is about to be used belongs to the C locale, in which each byte is a
//! character and only ASCII has classes.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::bytes;

static IS_C: AtomicBool = AtomicBool::new(false);

pub fn set(is_c: bool) {
    IS_C.store(is_c, Relaxed);
}

pub fn is_c() -> bool {
    IS_C.load(Relaxed)
}

/// `text` with a character for each of its bytes.
pub fn spread(text: &str) -> String {
    bytes::encode(text).iter().copied().map(bytes::stand_in).collect()
}
