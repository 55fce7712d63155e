//! Turns a library's panic on a guest's data into an error for that guest.
//!
//! The process's panic hook runs first all the same. Only the `cellkeep` command sets one, which
//! asks [`is_catching_panics`]; a program that embeds the library keeps its own.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Gives what `work` returns, or the message of its panic. The caller must not go on using
/// anything that `work` may have left half changed.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = IS_CATCHING.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or("no cause given").into()
    })
}

/// Whether this thread is within [`catch_panic`].
pub(crate) fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_gives_its_message_and_only_the_work_counts_as_caught() {
        assert_eq!(catch_panic(|| panic!("fixed")), Err::<(), _>("fixed".into()));
        let row = std::hint::black_box(7);
        assert_eq!(catch_panic(|| panic!("row {row}")), Err::<(), _>("row 7".into()));
        assert_eq!(catch_panic(|| catch_panic(|| ()).is_ok() && is_catching_panics()), Ok(true));
        assert!(!is_catching_panics());
    }
}
