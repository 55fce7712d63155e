//! Products of matrices.

use wasmtime::Result;

use super::matrix::Matrix;
use super::number::Number;
use super::vector;
use super::work::{Work, cut, halves};
use crate::sandbox::numbers::{Factor, Layout, multiply};

/// The most rows and columns of `a` in one piece of a real product.
const REAL_PIECE: (usize, usize) = (1024, 128);
/// The same for a complex one, whose pieces are copied.
const COMPLEX_PIECE: (usize, usize) = (128, 64);
/// The bytes in a row of a piece of a real `b`. The library allocates a copy of each piece, and this
/// keeps that below the size at which it would be mapped, and its pages faulted, every time.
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
        if T::IS_COMPLEX && self.c.row_stride != 1 {
            return self.transposed().in_pieces(work, elsewhere);
        }
        let (most_rows, most_depth) = if T::IS_COMPLEX { COMPLEX_PIECE } else { REAL_PIECE };
        let mut copies = [Vec::new(), Vec::new()];
        for columns in cut(0..self.c.columns, PIECE_ROW_BYTES / size_of::<T::Real>()) {
            for depth in cut(0..self.a.columns, most_depth) {
                for rows in cut(0..self.c.rows, most_rows) {
                    let memory = work.piece(rows.len() * depth.len() * columns.len())?;
                    let piece = Self {
                        alpha: self.alpha,
                        a: self.a.block(&rows, &depth),
                        b: self.b.block(&depth, &columns),
                        beta: if depth.start == 0 { self.beta } else { T::ONE },
                        c: self.c.block(&rows, &columns),
                    };
                    if T::IS_COMPLEX {
                        copy_with_turns(self.alpha, piece.a, memory, &mut copies[0]);
                        if rows.start == 0 {
                            piece.b.copy_to(memory, &mut copies[1]);
                        }
                        piece.complex_piece(&copies, elsewhere.as_deref_mut().unwrap_or(memory))?;
                    } else {
                        piece.real_piece(memory, elsewhere.as_deref_mut())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn real_piece(self, memory: &mut [T], elsewhere: Option<&mut [T]>) -> Result<()> {
        let (numbers, result) = match elsewhere {
            Some(result) => (Some(T::parts(memory)), result),
            None => (None, memory),
        };
        let factors = [self.a, self.b].map(|matrix| Factor { numbers, layout: *matrix });
        let [alpha, beta] = [self.alpha, self.beta].map(|factor| T::parts(&[factor])[0]);
        multiply(alpha, factors, beta, T::parts_mut(result), *self.c)
    }

    /// A complex product is a real one with twice the rows and twice the depth, once each column of
    /// `a` is followed by that column times i. The library does that faster than a complex one.
    fn complex_piece(self, [a, b]: &[Vec<T>; 2], result: &mut [T]) -> Result<()> {
        let Self { beta, c, .. } = self;
        if beta != T::ONE {
            for column in 0..c.columns {
                result[c.column(column)]
                    .iter_mut()
                    .for_each(|number| *number = number.scaled(beta));
            }
        }
        let (rows, depth) = (2 * c.rows, 2 * self.a.columns);
        let factors = [
            Factor { numbers: Some(T::parts(a)), layout: *Matrix::packed(rows, depth) },
            Factor { numbers: Some(T::parts(b)), layout: *Matrix::packed(depth, c.columns) },
        ];
        let c = Layout { start: 2 * c.start, rows, column_stride: 2 * c.column_stride, ..*c };
        multiply(T::Real::ONE, factors, T::Real::ONE, T::parts_mut(result), c)
    }
}

/// Replaces what `copy` holds with each column of `alpha * a`, and after it that column times i.
fn copy_with_turns<T: Number>(alpha: T, a: Matrix, memory: &[T], copy: &mut Vec<T>) {
    copy.resize(2 * a.rows * a.columns, T::ZERO);
    for (column, both) in copy.chunks_exact_mut(2 * a.rows).enumerate() {
        let (plain, turned) = both.split_at_mut(a.rows);
        for row in 0..a.rows {
            let number = a.get(memory, row, column).scaled(alpha);
            (plain[row], turned[row]) = (number, number.turned());
        }
    }
}
