//! Lets a long call be stopped between its pieces.

use std::ops::Range;

use wasmtime::Result;

use crate::sandbox::Guest;
use crate::sandbox::numbers::Plain;

/// How many steps, such as multiplications, may pass between two looks at the cell's clock. They
/// take about a millisecond. A call with fewer leaves looking to the guest's own checks.
const STEPS_BETWEEN_LOOKS: usize = 1 << 22;

/// One call's way to the guest's memory.
pub(super) struct Work<'a> {
    guest: Guest<'a>,
    steps: usize,
}

impl<'a> Work<'a> {
    pub(super) fn new(guest: Guest<'a>) -> Self {
        Self { guest, steps: 0 }
    }

    /// How many numbers of a type the memory holds.
    pub(super) fn capacity<T: Plain>(&mut self) -> Result<usize> {
        Ok(self.guest.numbers::<T>()?.len())
    }

    /// The memory, for a piece of the work that has about so many `steps`.
    ///
    /// BLAS has no way to say that a result is unfinished. So when the cell is asked to stop, the
    /// work goes on, and Python raises its interrupt after the call. If the grace period ends first,
    /// this fails, which traps the guest and rolls the cell back.
    pub(super) fn piece<T: Plain>(&mut self, steps: usize) -> Result<&mut [T]> {
        self.steps += steps;
        if self.steps >= STEPS_BETWEEN_LOOKS {
            self.steps = 0;
            self.guest.stopping()?;
        }
        self.guest.numbers()
    }
}

/// Cuts `whole` into ranges of `size`. The last may be shorter.
#[inline]
pub(super) fn cut(whole: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = whole.end;
    whole.step_by(size).map(move |start| start..end.min(start + size))
}

/// Cuts `0..length`, which must be over 16, in two. The first is a multiple of the vectors' width.
pub(super) fn halves(length: usize) -> (Range<usize>, Range<usize>) {
    let middle = (length / 2).next_multiple_of(8);
    (0..middle, middle..length)
}
