//! Multiplies by a triangular matrix, or by its inverse, in place.
//!
//! The triangle is halved until it is small, which leaves nearly all the work to plain products.

use wasmtime::Result;

use super::matrix::Matrix;
use super::number::Number;
use super::product::Product;
use super::vector::add_multiples;
use super::work::{Work, cut, halves};
use crate::sandbox::numbers::with_vector_instructions;

/// A triangle of up to this size is not halved.
const SMALL: usize = 32;
/// How many columns of `b` a small triangle works on side by side.
const WIDTH: usize = 16;
/// How many it works on in one piece.
const PIECE_COLUMNS: usize = 4096;

/// `b = alpha * a * b`, or the same with the inverse of `a`. The two are apart.
#[derive(Clone, Copy)]
pub(super) struct Triangular<T> {
    pub(super) alpha: T,
    pub(super) a: Matrix,
    pub(super) b: Matrix,
    pub(super) is_lower: bool,
    /// Whether the diagonal is taken to be all ones.
    pub(super) is_unit: bool,
    pub(super) is_inverse: bool,
}

impl<T: Number> Triangular<T> {
    pub(super) fn compute(self, work: &mut Work<'_>) -> Result<()> {
        if self.a.rows <= SMALL {
            return self.compute_small(work);
        }
        // The rows `far` of the result depend on the rows `near`, and not the other way round.
        let (top, bottom) = halves(self.a.rows);
        let (near, far) = if self.is_lower { (top, bottom) } else { (bottom, top) };
        let rows_of_b = |rows| self.b.block(rows, &(0..self.b.columns));
        let half =
            |rows, alpha| Self { alpha, a: self.a.block(rows, rows), b: rows_of_b(rows), ..self };
        let (a, b, c) = (self.a.block(&far, &near), rows_of_b(&near), rows_of_b(&far));
        if self.is_inverse {
            half(&near, self.alpha).compute(work)?;
            Product { alpha: T::from_parts([-1.0, 0.0]), a, b, beta: self.alpha, c }
                .compute(work)?;
            half(&far, T::ONE).compute(work)
        } else {
            half(&far, self.alpha).compute(work)?;
            Product { alpha: self.alpha, a, b, beta: T::ONE, c }.compute(work)?;
            half(&near, self.alpha).compute(work)
        }
    }

    fn compute_small(self, work: &mut Work<'_>) -> Result<()> {
        let size = self.a.rows;
        let lower = self.as_lower(work.piece(size * size)?);
        let mut rows = vec![[T::ZERO; WIDTH]; size];
        for piece in cut(0..self.b.columns, PIECE_COLUMNS) {
            let memory = work.piece::<T>(size * size * piece.len())?;
            for columns in cut(piece, WIDTH) {
                let (width, stride) = (columns.len().min(WIDTH), self.b.column_stride);
                let start_of = |row| self.b.index(self.place(row), columns.start);
                for (index, row) in rows.iter_mut().enumerate() {
                    let stored = &memory[start_of(index)..];
                    (0..width).for_each(|column| row[column] = stored[column * stride]);
                }
                with_vector_instructions(
                    #[inline(always)]
                    || self.substitute(&lower, &mut rows),
                );
                for (index, row) in rows.iter().enumerate() {
                    let stored = &mut memory[start_of(index)..];
                    (0..width).for_each(|column| stored[column * stride] = row[column]);
                }
            }
        }
        Ok(())
    }

    /// An upper triangle is a lower one when its rows and columns are counted from the end.
    #[inline(always)]
    fn place(&self, index: usize) -> usize {
        if self.is_lower { index } else { self.a.rows - 1 - index }
    }

    /// The rows of a small triangle. For the inverse, they have the reciprocal of the diagonal, by
    /// which OpenBLAS multiplies too, and the rest is negated.
    fn as_lower(&self, memory: &[T]) -> Vec<T> {
        let size = self.a.rows;
        let mut lower = vec![T::ZERO; size * size];
        for row in 0..size {
            for column in 0..row + 1 {
                let stored = self.a.get(memory, self.place(row), self.place(column));
                lower[row * size + column] = match self.is_inverse {
                    true if column == row => stored.reciprocal(),
                    true => stored.negated(),
                    false => stored,
                };
            }
        }
        lower
    }

    /// Each row needs those before it: as they will be for the inverse, and otherwise as they were.
    #[inline(always)]
    fn substitute(&self, lower: &[T], rows: &mut [[T; WIDTH]]) {
        let size = rows.len();
        if self.alpha != T::ONE {
            rows.iter_mut().for_each(|row| multiply_all(row, self.alpha));
        }
        for step in 0..size {
            let index = if self.is_inverse { step } else { size - 1 - step };
            let (factors, mut row) = (&lower[index * size..][..index + 1], rows[index]);
            if !self.is_inverse && !self.is_unit {
                multiply_all(&mut row, factors[index]);
            }
            for earlier in 0..index {
                add_multiples(&mut row, [factors[earlier]], [&rows[earlier]]);
            }
            if self.is_inverse && !self.is_unit {
                multiply_all(&mut row, factors[index]);
            }
            rows[index] = row;
        }
    }
}

#[inline(always)]
fn multiply_all<T: Number>(numbers: &mut [T; WIDTH], factor: T) {
    for number in numbers {
        *number = number.times(factor);
    }
}
