//! A running guest's memory, as the host may use it.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use super::pagemap;

/// Makes a type that holds it neither `Send` nor `Sync`.
pub(super) type OnThisThread = PhantomData<*const ()>;

/// Any of it can be read, but only [`lend`](Self::lend) gives bytes to write. This cannot leave the
/// cell's thread, so bytes that do leave it have been noted, and reach the checkpoint.
pub(super) struct GuestMemory<'a>(&'a mut [u8], OnThisThread);

impl<'a> GuestMemory<'a> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        Self(bytes, PhantomData)
    }

    /// Gives `None` if the range lies outside the memory.
    pub(super) fn lend(self, range: Range<usize>) -> Option<&'a mut [u8]> {
        self.0.get_mut(range.clone()).inspect(|_| pagemap::note_loan(range))
    }

    pub(super) fn reborrow(&mut self) -> GuestMemory<'_> {
        GuestMemory::new(self.0)
    }
}

impl Deref for GuestMemory<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0
    }
}
