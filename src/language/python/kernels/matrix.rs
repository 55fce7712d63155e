//! A matrix in the guest's memory, whose bounds have been checked.

use std::ops::{Deref, Range};

use super::number::Number;
use crate::sandbox::numbers::Layout;

/// How a guest names a matrix: it lies column after column, as in Fortran.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub(super) address: u32,
    /// How many numbers there are from the start of one column to that of the next.
    pub(super) stride: i32,
}

/// It is never empty, and one of its strides is 1.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    layout: Layout,
    /// Whether its elements are the conjugates of those in memory.
    pub(super) is_conjugated: bool,
}

impl Deref for Matrix {
    type Target = Layout;

    #[inline(always)]
    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl Stored {
    /// The matrix of this shape, if it is aligned and within a memory of `capacity` numbers.
    pub(super) fn matrix<T>(self, rows: i32, columns: i32, capacity: usize) -> Option<Matrix> {
        let address = self.address as usize;
        let layout = Layout {
            start: address / size_of::<T>(),
            rows: rows.try_into().ok()?,
            columns: columns.try_into().ok()?,
            row_stride: 1,
            column_stride: self.stride.try_into().ok()?,
        };
        let is_sound = address.is_multiple_of(size_of::<T>())
            && layout.column_stride >= layout.rows
            && layout.end()? <= capacity;
        is_sound.then_some(Matrix { layout, is_conjugated: false })
    }
}

impl Matrix {
    /// One that fills a slice of its own.
    pub(super) fn packed(rows: usize, columns: usize) -> Self {
        let layout = Layout { start: 0, rows, columns, row_stride: 1, column_stride: rows };
        Self { layout, is_conjugated: false }
    }

    #[inline]
    pub(super) fn transposed(self) -> Self {
        let layout = Layout {
            start: self.start,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        };
        Self { layout, ..self }
    }

    pub(super) fn transposed_if(self, condition: bool) -> Self {
        if condition { self.transposed() } else { self }
    }

    pub(super) fn conjugated_if(self, condition: bool) -> Self {
        Self { is_conjugated: self.is_conjugated != condition, ..self }
    }

    #[inline]
    pub(super) fn block(self, rows: &Range<usize>, columns: &Range<usize>) -> Self {
        let start = self.index(rows.start, columns.start);
        Self { layout: Layout { start, rows: rows.len(), columns: columns.len(), ..*self }, ..self }
    }

    #[inline(always)]
    pub(super) fn index(&self, row: usize, column: usize) -> usize {
        self.start + row * self.row_stride + column * self.column_stride
    }

    #[inline(always)]
    pub(super) fn get<T: Number>(&self, memory: &[T], row: usize, column: usize) -> T {
        memory[self.index(row, column)].conjugate_if(self.is_conjugated)
    }

    /// Where a column is in memory. The stride between rows must be 1.
    #[inline(always)]
    pub(super) fn column(&self, column: usize) -> Range<usize> {
        let first = self.index(0, column);
        first..first + self.rows
    }

    /// Replaces what `copy` holds with the elements, column after column.
    pub(super) fn copy_to<T: Number>(&self, memory: &[T], copy: &mut Vec<T>) {
        copy.clear();
        copy.reserve_exact(self.rows * self.columns);
        for column in 0..self.columns {
            if self.row_stride == 1 {
                copy.extend_from_slice(&memory[self.column(column)]);
            } else {
                copy.extend((0..self.rows).map(|row| memory[self.index(row, column)]));
            }
        }
        if T::IS_COMPLEX && self.is_conjugated {
            copy.iter_mut().for_each(|number| *number = number.conjugate());
        }
    }

    /// Whether the two certainly share no element. LAPACK passes blocks of one array that lie one
    /// above the other, so the ranges of their addresses overlap though they do not.
    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        let (first, second) = if self.start <= other.start { (self, other) } else { (other, self) };
        if first.end().is_some_and(|end| end <= second.start) {
            return true;
        }
        let ((first_length, first_stride), (second_length, second_stride)) =
            (first.runs(), second.runs());
        let Some(stride) = first_stride else { return false };
        let offset = (second.start - first.start) % stride;
        second_stride.is_none_or(|second_stride| second_stride == stride)
            && first_length <= offset
            && offset + second_length <= stride
    }

    /// How many of its elements lie side by side.
    pub(super) fn run_length(&self) -> usize {
        self.runs().0
    }

    /// The length of its runs of adjacent elements and, if there are several, their stride.
    fn runs(&self) -> (usize, Option<usize>) {
        let by_columns = self.transposed_if(self.row_stride != 1 || self.column_stride < self.rows);
        (by_columns.rows, (by_columns.columns > 1).then_some(by_columns.column_stride))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::seeds::seeds;

    fn elements(matrix: Matrix) -> HashSet<usize> {
        let row = |row| (0..matrix.columns).map(move |column| matrix.index(row, column));
        (0..matrix.rows).flat_map(row).collect()
    }

    #[test]
    fn only_a_matrix_that_is_aligned_and_within_memory_is_taken() {
        let is_taken = |address, stride, rows, columns| {
            Stored { address, stride }.matrix::<f64>(rows, columns, 100).is_some()
        };
        assert!(is_taken(0, 10, 10, 10) && is_taken(792, i32::MAX, 1, 1) && is_taken(16, 19, 3, 6));
        for (address, stride, rows, columns) in [
            (8, 10, 10, 10),
            (4, 2, 2, 2),
            (0, 1, 2, 2),
            (0, 0, 1, 2),
            (80, -1, 1, 2),
            (0, 2, 0, 2),
            (0, 2, 2, 0),
            (0, 2, -1, 2),
            (0, 2, 2, i32::MIN),
            (u32::MAX - 7, i32::MAX, i32::MAX, i32::MAX),
        ] {
            assert!(
                !is_taken(address, stride, rows, columns),
                "{address} {stride} {rows} {columns}"
            );
        }
    }

    #[test]
    fn overlap_is_always_found_and_blocks_of_one_array_are_told_apart() {
        for seed in seeds(0..4) {
            let random = &mut fastrand::Rng::with_seed(seed);
            for _ in 0..2000 {
                let [one, other] = [(); 2].map(|()| {
                    let (rows, columns) = (random.i32(1..5), random.i32(1..5));
                    let stored =
                        Stored { address: 4 * random.u32(..12), stride: random.i32(rows..7) };
                    stored.matrix::<f32>(rows, columns, 99).unwrap().transposed_if(random.bool())
                });
                let is_apart = elements(one).is_disjoint(&elements(other));
                assert!(is_apart || !one.is_apart_from(&other), "{:?} {:?}", *one, *other);

                let [one, other] = [(); 2].map(|()| {
                    let [rows, columns] = [(); 2].map(|()| {
                        let start = random.usize(..6);
                        start..random.usize(start + 1..7)
                    });
                    Matrix::packed(6, 6).block(&rows, &columns).transposed_if(random.bool())
                });
                let is_apart = elements(one).is_disjoint(&elements(other));
                assert_eq!(one.is_apart_from(&other), is_apart, "{:?} {:?}", *one, *other);
            }
        }
    }
}
