//! Products with a vector. They use each element of the matrix once, so they read it where it is.

use wasmtime::Result;

use super::matrix::Matrix;
use super::number::Number;
use super::product::{Product, Triangle};
use super::work::{Work, cut};
use crate::sandbox::numbers::with_vector_instructions;

/// The rows and columns of one piece. So much of a vector stays in the first-level cache.
const PIECE: usize = 2048;
/// How many sums a dot product keeps, so that no addition waits for the one before.
const SUMS: usize = 8;
/// How many rows or columns are taken together, which saves loading the vector for each.
const TOGETHER: usize = 4;

/// A product whose `b` and `c` have one column.
pub(super) fn matrix_times_column<T: Number>(
    work: &mut Work<'_>,
    Product { alpha, a, b, beta, c }: Product<T>,
) -> Result<()> {
    // To conjugate the vector and the result is the same as to conjugate the matrix.
    let b = b.conjugated_if(a.is_conjugated);
    let mut x = Vec::new();
    for rows in cut(0..a.rows, PIECE) {
        let mut sums = vec![T::ZERO; rows.len()];
        for columns in cut(0..a.columns, PIECE) {
            let memory = &*work.piece::<T>(rows.len() * columns.len())?;
            b.block(&columns, &(0..1)).copy_to(memory, &mut x);
            let a = a.block(&rows, &columns);
            with_vector_instructions(
                #[inline(always)]
                || {
                    let runs = if a.row_stride == 1 { a.columns } else { a.rows };
                    for group in 0..runs / TOGETHER {
                        add_runs::<T, TOGETHER>(&mut sums, memory, &a, group * TOGETHER, &x);
                    }
                    for run in runs - runs % TOGETHER..runs {
                        add_runs::<T, 1>(&mut sums, memory, &a, run, &x);
                    }
                },
            );
        }
        let memory = work.piece::<T>(rows.len())?;
        for (row, sum) in rows.zip(sums) {
            let element = &mut memory[c.index(row, 0)];
            *element = element.scaled(beta).plus(sum.conjugate_if(a.is_conjugated).scaled(alpha));
        }
    }
    Ok(())
}

/// A product whose `a` has one column, whose `beta` is 1, and whose `c` lies column after column.
pub(super) fn add_column_times_row<T: Number>(
    work: &mut Work<'_>,
    Product { alpha, a, b, c, .. }: Product<T>,
) -> Result<()> {
    let mut x = Vec::new();
    for rows in cut(0..c.rows, PIECE) {
        for columns in cut(0..c.columns, PIECE) {
            let memory = work.piece::<T>(rows.len() * columns.len())?;
            a.block(&rows, &(0..1)).copy_to(memory, &mut x);
            let c = c.block(&rows, &(0..c.columns));
            with_vector_instructions(
                #[inline(always)]
                || {
                    for column in columns {
                        let factor = b.get(memory, 0, column).scaled(alpha);
                        add_multiples(&mut memory[c.column(column)], [factor], [&x]);
                    }
                },
            );
        }
    }
    Ok(())
}

/// A product of a square `a`, of which only `triangle` is read, and a column.
pub(super) fn symmetric_times_column<T: Number>(
    work: &mut Work<'_>,
    Product { alpha, a, b, beta, c }: Product<T>,
    Triangle { is_lower, is_hermitian }: Triangle,
) -> Result<()> {
    // A square that fits in the guest's memory has at most 32,768 rows, so these are small.
    let size = a.rows;
    let (mut x, mut mirrored_x, mut sums) = (Vec::new(), Vec::new(), vec![T::ZERO; size]);
    let memory = work.piece(size)?;
    b.copy_to(memory, &mut x);
    b.conjugated_if(is_hermitian).copy_to(memory, &mut mirrored_x);
    for columns in cut(0..size, (PIECE * PIECE).div_ceil(size)) {
        let memory = &*work.piece::<T>(size * columns.len())?;
        with_vector_instructions(
            #[inline(always)]
            || {
                // What a column has beside the diagonal is also part of the row of that number.
                for index in columns {
                    let column = &memory[a.column(index)];
                    let rows = if is_lower { index + 1..size } else { 0..index };
                    let beside = &column[rows.clone()];
                    let [as_row] = dots([beside], &mirrored_x[rows.clone()]);
                    let as_row = as_row.conjugate_if(is_hermitian);
                    add_multiples(&mut sums[rows], [x[index]], [beside]);
                    let diagonal =
                        if is_hermitian { column[index].real_part() } else { column[index] };
                    sums[index] = sums[index].plus(as_row).plus(diagonal.times(x[index]));
                }
            },
        );
    }
    let memory = work.piece::<T>(size)?;
    for (row, sum) in sums.into_iter().enumerate() {
        let element = &mut memory[c.index(row, 0)];
        *element = element.scaled(beta).plus(sum.scaled(alpha));
    }
    Ok(())
}

/// Adds to `sums` the part of `a * x` that comes from `N` of the columns of `a`, or from `N` of its
/// rows if those are what lie together in memory.
#[inline(always)]
fn add_runs<T: Number, const N: usize>(
    sums: &mut [T],
    memory: &[T],
    a: &Matrix,
    first: usize,
    x: &[T],
) {
    let by_columns = if a.row_stride == 1 { *a } else { a.transposed() };
    let (mut runs, mut factors) = ([&[][..]; N], [T::ZERO; N]);
    for (index, run) in runs.iter_mut().enumerate() {
        *run = &memory[by_columns.column(first + index)];
    }
    if a.row_stride == 1 {
        factors.copy_from_slice(&x[first..first + N]);
        add_multiples(sums, factors, runs);
    } else {
        for (index, dot) in dots(runs, x).into_iter().enumerate() {
            sums[first + index] = sums[first + index].plus(dot);
        }
    }
}

/// Adds each of `runs`, times its factor, to `sums`.
#[inline(always)]
pub(super) fn add_multiples<T: Number, const N: usize>(
    sums: &mut [T],
    factors: [T; N],
    runs: [&[T]; N],
) {
    let runs = shortened(runs, sums.len());
    for index in 0..sums.len() {
        let mut sum = sums[index];
        for run in 0..N {
            sum = sum.plus(runs[run][index].times(factors[run]));
        }
        sums[index] = sum;
    }
}

/// The dot product of each of `runs` with `x`.
#[inline(always)]
fn dots<T: Number, const N: usize>(runs: [&[T]; N], x: &[T]) -> [T; N] {
    let runs = shortened(runs, x.len());
    let mut sums = [[T::ZERO; SUMS]; N];
    for (chunk, x) in x.as_chunks::<SUMS>().0.iter().enumerate() {
        for run in 0..N {
            let numbers = &runs[run].as_chunks::<SUMS>().0[chunk];
            for index in 0..SUMS {
                sums[run][index] = sums[run][index].plus(numbers[index].times(x[index]));
            }
        }
    }
    // Or the compiler would fill each vector register from several runs, a number at a time.
    let sums = std::hint::black_box(sums);
    let mut totals = [T::ZERO; N];
    for index in x.len() - x.len() % SUMS..x.len() {
        for run in 0..N {
            totals[run] = totals[run].plus(runs[run][index].times(x[index]));
        }
    }
    for (total, sums) in totals.iter_mut().zip(&sums) {
        *total = sums.iter().fold(*total, |total, sum| total.plus(*sum));
    }
    totals
}

/// Once it knows the lengths, the compiler needs no check of bounds inside a loop.
#[inline(always)]
fn shortened<T, const N: usize>(mut runs: [&[T]; N], length: usize) -> [&[T]; N] {
    for run in &mut runs {
        *run = &run[..length];
    }
    runs
}
