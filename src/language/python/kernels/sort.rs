//! Sorts numbers in place.
//!
//! Each becomes an unsigned integer that sorts as it does, and afterwards itself again. An array is
//! taken only if its ties are the same bits, so that every way of sorting it gives the same result.

use std::ops::Range;

use wasmtime::Result;

use super::work::{Work, cut};
use crate::sandbox::numbers::Plain;

/// How many numbers are sorted, or passed over, in one piece. Sorting them takes under 0.1 s.
const PIECE: usize = 1 << 22;
/// A longer range is first split at the median of so many of its numbers.
const SAMPLES: usize = 101;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
}

/// The bits of a number of any [`Kind`].
pub(super) trait Bits: Plain + Ord + Default {
    const NEGATIVE_ZERO: Self;

    fn is_nan(self) -> bool;
    fn to_key(self, kind: Kind) -> Self;
    fn to_number(self, kind: Kind) -> Self;
}

macro_rules! bits {
    ($bits:ty, $float:ty) => {
        impl Bits for $bits {
            const NEGATIVE_ZERO: Self = 1 << (Self::BITS - 1);

            #[inline]
            fn is_nan(self) -> bool {
                <$float>::from_bits(self).is_nan()
            }

            /// A float's key counts from minus infinity, so a negative NaN wraps round to the end.
            #[inline]
            fn to_key(self, kind: Kind) -> Self {
                const SIGN: $bits = <$bits>::NEGATIVE_ZERO;
                match kind {
                    Kind::Unsigned => self,
                    Kind::Signed => self ^ SIGN,
                    Kind::Float => (self ^ if self < SIGN { SIGN } else { Self::MAX })
                        .wrapping_sub(!<$float>::NEG_INFINITY.to_bits()),
                }
            }

            #[inline]
            fn to_number(self, kind: Kind) -> Self {
                const SIGN: $bits = <$bits>::NEGATIVE_ZERO;
                if kind != Kind::Float {
                    return self.to_key(kind);
                }
                let ordered = self.wrapping_add(!<$float>::NEG_INFINITY.to_bits());
                ordered ^ if ordered < SIGN { Self::MAX } else { SIGN }
            }
        }
    };
}

bits!(u32, f32);
bits!(u64, f64);

/// Gives whether it has sorted the `count` numbers at `address`.
pub(super) fn sort<T: Bits>(
    work: &mut Work<'_>,
    kind: Kind,
    address: u32,
    count: u32,
) -> Result<bool> {
    let start = address as usize / size_of::<T>();
    let all = start..start + count as usize;
    if !(address as usize).is_multiple_of(size_of::<T>())
        || all.end > work.capacity::<T>()?
        || (kind == Kind::Float && has_ties_that_differ::<T>(work, all.clone())?)
    {
        return Ok(false);
    }
    if !is_sorted::<T>(work, all.clone(), kind)? {
        change_each(work, all.clone(), |number: T| number.to_key(kind))?;
        sort_keys::<T>(work, all.clone())?;
        change_each(work, all, |key: T| key.to_number(kind))?;
    }
    Ok(true)
}

/// Whether there are zeros of both signs, or NaNs of two kinds.
fn has_ties_that_differ<T: Bits>(work: &mut Work<'_>, range: Range<usize>) -> Result<bool> {
    let (mut has_zero, mut has_negative_zero, mut nan) = (false, false, None);
    for piece in cut(range, PIECE) {
        for &number in &work.piece::<T>(piece.len())?[piece] {
            has_zero |= number == T::default();
            has_negative_zero |= number == T::NEGATIVE_ZERO;
            if number.is_nan() && *nan.get_or_insert(number) != number {
                return Ok(true);
            }
        }
    }
    Ok(has_zero && has_negative_zero)
}

fn is_sorted<T: Bits>(work: &mut Work<'_>, range: Range<usize>, kind: Kind) -> Result<bool> {
    for piece in cut(range.start + 1..range.end, PIECE) {
        let numbers = &work.piece::<T>(piece.len())?[piece.start - 1..piece.end];
        if !numbers.is_sorted_by_key(|number| number.to_key(kind)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn change_each<T: Bits>(
    work: &mut Work<'_>,
    range: Range<usize>,
    change: impl Fn(T) -> T,
) -> Result<()> {
    for piece in cut(range, PIECE) {
        for number in &mut work.piece(piece.len())?[piece] {
            *number = change(*number);
        }
    }
    Ok(())
}

/// Quicksort, until a range is short enough for the standard library's sort, which cannot be stopped.
fn sort_keys<T: Bits>(work: &mut Work<'_>, mut range: Range<usize>) -> Result<()> {
    while range.len() > PIECE {
        let memory = work.piece::<T>(SAMPLES)?;
        let mut samples: [T; SAMPLES] =
            std::array::from_fn(|index| memory[range.start + range.len() / SAMPLES * index]);
        let pivot = *samples.select_nth_unstable(SAMPLES / 2).1;
        let middle = partition(work, range.clone(), |key: T| key < pivot)?;
        let (below, above) = (range.start..middle, middle..range.end);
        if below.is_empty() {
            // The pivot is the least, so its copies belong first.
            range.start = partition(work, above, |key: T| key == pivot)?;
        } else {
            // Only the shorter part recurses, which bounds the depth.
            let (shorter, longer) =
                if below.len() < above.len() { (below, above) } else { (above, below) };
            sort_keys::<T>(work, shorter)?;
            range = longer;
        }
    }
    work.piece::<T>(range.len())?[range].sort_unstable();
    Ok(())
}

/// Moves the keys that `is_first` accepts before the others, and gives where the others begin.
fn partition<T: Bits>(
    work: &mut Work<'_>,
    range: Range<usize>,
    is_first: impl Fn(T) -> bool,
) -> Result<usize> {
    let mut middle = range.start;
    for piece in cut(range, PIECE) {
        let memory = work.piece::<T>(piece.len())?;
        for index in piece {
            // Swapping every key costs less than a branch that cannot be predicted.
            let key = memory[index];
            memory.swap(index, middle);
            middle += usize::from(is_first(key));
        }
    }
    Ok(middle)
}
