//! The functions that the module imports. They check a call's arguments, and do it or decline it.

use wasmtime::{Caller, Linker, Result, format_err};

use super::matrix::{Matrix, Stored};
use super::number::Number;
use super::options::{
    A_CONJUGATED, A_TRANSPOSED, B_CONJUGATED, B_TRANSPOSED, HERMITIAN, INVERSE, LOWER, MIRRORED,
    NUMBER, Options, RIGHT, UNIT, UPPER,
};
use super::product::{Product, Triangle};
use super::sort::{Kind, sort};
use super::triangular::Triangular;
use super::vector::symmetric_times_column;
use super::work::Work;
use crate::sandbox::{Guest, Host, catch_panic};

const MODULE: &str = "kernels";
/// With fewer adjacent numbers than this in a matrix, its product with a vector gains nothing.
const SHORTEST_RUN: usize = 16;
/// Nor does a product of matrices whose result has fewer elements,
const SMALLEST_RESULT: usize = 9;
/// or a triangular one with fewer columns.
const FEWEST_COLUMNS: usize = 4;

/// The arguments of a call about matrices. `a` is `m` by `k` and `b` is `k` by `n`, once transposed.
#[derive(Clone, Copy)]
struct Call {
    options: Options,
    shape: [i32; 3],
    alpha: [f64; 2],
    a: Stored,
    b: Stored,
}

/// Calls a method of a [`Call`] for the type of number that its options name.
macro_rules! for_its_number {
    ($call:ident.$method:ident($($argument:expr),*)) => {
        match $call.options.0 & NUMBER {
            0 => $call.$method::<f32>($($argument),*),
            1 => $call.$method::<f64>($($argument),*),
            2 => $call.$method::<[f32; 2]>($($argument),*),
            _ => $call.$method::<[f64; 2]>($($argument),*),
        }
    };
}

#[rustfmt::skip]
pub(in crate::language::python) fn define(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap(MODULE, "product", |
        caller: Caller<'_, Host>, options: u32, m: i32, n: i32, k: i32, real: f64, imaginary: f64,
        a: u32, a_stride: i32, b: u32, b_stride: i32,
        beta_real: f64, beta_imaginary: f64, c: u32, c_stride: i32,
    | {
        let call = Call::new(options, [m, n, k], [real, imaginary], (a, a_stride), (b, b_stride));
        let (beta, c) = ([beta_real, beta_imaginary], Stored { address: c, stride: c_stride });
        answer(caller, "product", |work| for_its_number!(call.product(work, beta, c)))
    })?;
    linker.func_wrap(MODULE, "triangular", |
        caller: Caller<'_, Host>, options: u32, m: i32, n: i32, real: f64, imaginary: f64,
        a: u32, a_stride: i32, b: u32, b_stride: i32,
    | {
        let k = if Options(options).has(RIGHT) { n } else { m };
        let call = Call::new(options, [m, n, k], [real, imaginary], (a, a_stride), (b, b_stride));
        answer(caller, "triangular", |work| for_its_number!(call.triangular(work)))
    })?;
    linker.func_wrap(MODULE, "symmetric", |
        caller: Caller<'_, Host>, options: u32, m: i32, real: f64, imaginary: f64,
        a: u32, a_stride: i32, x: u32, x_stride: i32, y: u32, y_stride: i32,
    | {
        let call = Call::new(options, [m, 1, m], [real, imaginary], (a, a_stride), (x, x_stride));
        let y = Stored { address: y, stride: y_stride };
        answer(caller, "symmetric", |work| for_its_number!(call.symmetric(work, y)))
    })?;
    // The type is given as numpy spells it, such as `f` and 8.
    linker.func_wrap(MODULE, "sort", |
        caller: Caller<'_, Host>, letter: u32, size: u32, address: u32, count: u32,
    | {
        let kind = match char::from_u32(letter) {
            Some('u') => Kind::Unsigned,
            Some('i') => Kind::Signed,
            Some('f') => Kind::Float,
            _ => return Ok(0),
        };
        answer(caller, "sort", |work| match size {
            4 => sort::<u32>(work, kind, address, count),
            8 => sort::<u64>(work, kind, address, count),
            _ => Ok(false),
        })
    })?;
    Ok(())
}

/// Runs `kernel`, which gives whether it has done the call. If it fails or panics, it may have done
/// half, so the guest is trapped.
fn answer(
    mut caller: Caller<'_, Host>,
    name: &str,
    kernel: impl FnOnce(&mut Work<'_>) -> Result<bool>,
) -> Result<u32> {
    let is_done = catch_panic(|| kernel(&mut Work::new(Guest::of(&mut caller))))
        .map_err(|cause| format_err!("the host's {name} failed: {cause}"))??;
    tracing::trace!("{} {name}", if is_done { "did" } else { "declined" });
    Ok(is_done.into())
}

impl Call {
    fn new(options: u32, shape: [i32; 3], alpha: [f64; 2], a: (u32, i32), b: (u32, i32)) -> Self {
        let [a, b] = [a, b].map(|(address, stride)| Stored { address, stride });
        Self { options: Options(options), shape, alpha, a, b }
    }

    fn product<T: Number>(self, work: &mut Work<'_>, beta: [f64; 2], c: Stored) -> Result<bool> {
        let Some(product) = self.check_product::<T>(work.capacity::<T>()?, beta, c) else {
            return Ok(false);
        };
        if self.options.has(UPPER | LOWER) {
            let triangle = self.triangle();
            product.compute_triangle(work, triangle)?;
            if self.options.has(MIRRORED) {
                product.mirrored(triangle.is_hermitian).compute_triangle(work, triangle)?;
            }
        } else {
            product.compute(work)?;
        }
        Ok(true)
    }

    fn triangular<T: Number>(self, work: &mut Work<'_>) -> Result<bool> {
        let Some(triangular) = self.check_triangular::<T>(work.capacity::<T>()?) else {
            return Ok(false);
        };
        triangular.compute(work).map(|()| true)
    }

    fn symmetric<T: Number>(self, work: &mut Work<'_>, y: Stored) -> Result<bool> {
        let Some(product) = self.check_symmetric::<T>(work.capacity::<T>()?, y) else {
            return Ok(false);
        };
        symmetric_times_column(work, product, self.triangle()).map(|()| true)
    }

    fn check_product<T: Number>(
        self,
        capacity: usize,
        beta: [f64; 2],
        c: Stored,
    ) -> Option<Product<T>> {
        let [m, n, k] = self.shape;
        let a = self.operand::<T>(self.a, [m, k], [A_TRANSPOSED, A_CONJUGATED], capacity)?;
        let b = self.operand::<T>(self.b, [k, n], [B_TRANSPOSED, B_CONJUGATED], capacity)?;
        let c = c.matrix::<T>(m, n, capacity)?;
        let pays = match (m, n, k) {
            (1, _, _) => b.run_length() >= SHORTEST_RUN,
            (_, 1, _) => a.run_length() >= SHORTEST_RUN,
            (_, _, 1) => c.run_length() >= SHORTEST_RUN,
            _ => c.rows * c.columns >= SMALLEST_RESULT,
        };
        let is_sound = c.is_apart_from(&a)
            && c.is_apart_from(&b)
            && (m == n || !self.options.has(UPPER | LOWER));
        (pays && is_sound).then_some(Product {
            alpha: self.alpha()?,
            a,
            b,
            beta: T::from_parts(beta),
            c,
        })
    }

    fn check_triangular<T: Number>(self, capacity: usize) -> Option<Triangular<T>> {
        let ([m, n, k], options) = (self.shape, self.options);
        // A product on the right is one on the left of the transposes.
        let is_right = options.has(RIGHT);
        let a = self.operand::<T>(self.a, [k, k], [A_TRANSPOSED, A_CONJUGATED], capacity)?;
        let b = self.b.matrix::<T>(m, n, capacity)?.transposed_if(is_right);
        (b.columns >= FEWEST_COLUMNS && b.is_apart_from(&a)).then_some(Triangular {
            alpha: self.alpha()?,
            a: a.transposed_if(is_right),
            b,
            is_lower: options.has(LOWER) ^ options.has(A_TRANSPOSED) ^ is_right,
            is_unit: options.has(UNIT),
            is_inverse: options.has(INVERSE),
        })
    }

    fn check_symmetric<T: Number>(self, capacity: usize, y: Stored) -> Option<Product<T>> {
        let [size, ..] = self.shape;
        let a = self.a.matrix::<T>(size, size, capacity)?;
        let b = self.b.matrix::<T>(1, size, capacity)?.transposed();
        let c = y.matrix::<T>(1, size, capacity)?.transposed();
        let is_sound = c.is_apart_from(&a) && c.is_apart_from(&b);
        is_sound.then_some(Product { alpha: self.alpha()?, a, b, beta: T::ONE, c })
    }

    /// The matrix that has this shape once it is transposed and conjugated as the options say.
    fn operand<T>(
        self,
        stored: Stored,
        [rows, columns]: [i32; 2],
        [transposed, conjugated]: [u32; 2],
        capacity: usize,
    ) -> Option<Matrix> {
        let matrix = if self.options.has(transposed) {
            stored.matrix::<T>(columns, rows, capacity)?.transposed()
        } else {
            stored.matrix::<T>(rows, columns, capacity)?
        };
        Some(matrix.conjugated_if(self.options.has(conjugated)))
    }

    /// If it is zero there is nothing to multiply, and not even a NaN in the factors may be read.
    fn alpha<T: Number>(self) -> Option<T> {
        Some(T::from_parts(self.alpha)).filter(|alpha| *alpha != T::ZERO)
    }

    fn triangle(self) -> Triangle {
        Triangle { is_lower: self.options.has(LOWER), is_hermitian: self.options.has(HERMITIAN) }
    }
}
