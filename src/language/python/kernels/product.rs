//! Products of matrices.

use wasmtime::Result;

use super::matrix::Matrix;
use super::number::Number;
use super::vector;
use super::work::{Work, cut, halves};
use crate::sandbox::numbers::{Factor, multiply};

/// The rows of `a` in one piece.
const PIECE_ROWS: usize = 1024;
/// Its columns, which are rows of `b`.
const PIECE_DEPTH: usize = 128;
/// The bytes in each of those rows of `b`. The library allocates a copy of them for each piece, and
/// this keeps that below the size at which it would be mapped, and its pages faulted, every time.
const PIECE_ROW_BYTES: usize = 1728;
/// A triangle of up to this size is computed as a square, of which half is thrown away.
const SMALL_TRIANGLE: usize = 64;

/// `c = alpha * a * b + beta * c`, where `c` is apart from `a` and `b`.
#[derive(Clone, Copy)]
pub(super) struct Product<T> {
    pub(super) alpha: T,
    pub(super) a: Matrix,
    pub(super) b: Matrix,
    pub(super) beta: T,
    pub(super) c: Matrix,
}

/// The half of a square matrix that is stored.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub(super) is_lower: bool,
    pub(super) is_hermitian: bool,
}

impl<T: Number> Product<T> {
    pub(super) fn compute(self, work: &mut Work<'_>) -> Result<()> {
        match (self.c.rows, self.a.columns, self.c.columns) {
            (_, _, 1) => vector::matrix_times_column(work, self),
            (1, _, _) => vector::matrix_times_column(work, self.transposed()),
            (_, 1, _) if self.beta == T::ONE && self.c.row_stride == 1 => {
                vector::add_column_times_row(work, self)
            }
            _ => self.in_pieces(work, None),
        }
    }

    /// Computes one triangle of `c`, and neither reads nor writes the other.
    pub(super) fn compute_triangle(self, work: &mut Work<'_>, triangle: Triangle) -> Result<()> {
        if self.c.rows <= SMALL_TRIANGLE {
            return self.compute_small_triangle(work, triangle);
        }
        let (first, second) = halves(self.c.rows);
        let depth = 0..self.a.columns;
        let part = |rows, columns| Self {
            a: self.a.block(rows, &depth),
            b: self.b.block(&depth, columns),
            c: self.c.block(rows, columns),
            ..self
        };
        part(&first, &first).compute_triangle(work, triangle)?;
        let corner = if triangle.is_lower { part(&second, &first) } else { part(&first, &second) };
        corner.compute(work)?;
        part(&second, &second).compute_triangle(work, triangle)
    }

    /// The product that adds this one's transpose to `c`, or its conjugate transpose.
    pub(super) fn mirrored(self, is_hermitian: bool) -> Self {
        Self {
            alpha: self.alpha.conjugate_if(is_hermitian),
            a: self.b.transposed().conjugated_if(is_hermitian),
            b: self.a.transposed().conjugated_if(is_hermitian),
            beta: T::ONE,
            c: self.c,
        }
    }

    /// The same work, with rows for columns.
    fn transposed(self) -> Self {
        Self { a: self.b.transposed(), b: self.a.transposed(), c: self.c.transposed(), ..self }
    }

    fn compute_small_triangle(self, work: &mut Work<'_>, triangle: Triangle) -> Result<()> {
        let size = self.c.rows;
        let mut square = vec![T::ZERO; size * size];
        Self { beta: T::ZERO, c: Matrix::packed(size, size), ..self }
            .in_pieces(work, Some(&mut square))?;
        let memory = work.piece::<T>(square.len())?;
        for (column, products) in square.chunks(size).enumerate() {
            for row in if triangle.is_lower { column..size } else { 0..column + 1 } {
                let element = &mut memory[self.c.index(row, column)];
                *element = if triangle.is_hermitian && row == column {
                    element.real_part().scaled(self.beta).plus(products[row]).real_part()
                } else {
                    element.scaled(self.beta).plus(products[row])
                };
            }
        }
        Ok(())
    }

    /// `c` is in `elsewhere` if that is given, and otherwise in the guest's memory.
    fn in_pieces(self, work: &mut Work<'_>, mut elsewhere: Option<&mut [T]>) -> Result<()> {
        let (mut a_copy, mut b_copy) = (Vec::new(), Vec::new());
        for columns in cut(0..self.c.columns, PIECE_ROW_BYTES / size_of::<T>()) {
            for rows in cut(0..self.c.rows, PIECE_ROWS) {
                let c = *self.c.block(&rows, &columns);
                for depth in cut(0..self.a.columns, PIECE_DEPTH) {
                    let memory = work.piece(rows.len() * depth.len() * columns.len())?;
                    let beta = if depth.start == 0 { self.beta } else { T::ONE };
                    let factors = [
                        factor(self.a.block(&rows, &depth), memory, &mut a_copy),
                        factor(self.b.block(&depth, &columns), memory, &mut b_copy),
                    ];
                    match &mut elsewhere {
                        None => multiply(self.alpha, factors, beta, memory, c)?,
                        Some(result) => {
                            let factors = factors.map(|Factor { numbers, layout }| Factor {
                                numbers: numbers.or(Some(memory)),
                                layout,
                            });
                            multiply(self.alpha, factors, beta, result, c)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

/// The library cannot conjugate, so a matrix that needs that goes through `copy`.
fn factor<'a, T: Number>(matrix: Matrix, memory: &[T], copy: &'a mut Vec<T>) -> Factor<'a, T> {
    if !(T::IS_COMPLEX && matrix.is_conjugated) {
        return Factor { numbers: None, layout: *matrix };
    }
    let is_by_rows = matrix.row_stride != 1;
    let stored = matrix.transposed_if(is_by_rows);
    stored.copy_to(memory, copy);
    let layout = *Matrix::packed(stored.rows, stored.columns).transposed_if(is_by_rows);
    Factor { numbers: Some(copy), layout }
}
