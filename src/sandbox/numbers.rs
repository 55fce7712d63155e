//! What arithmetic on a guest's memory needs unsafe code for: seeing that memory as numbers, the
//! library for matrix products, and the processor's vector instructions.

use matrixmultiply::{dgemm, sgemm};
use wasmtime::{Result, ensure, format_err};

use super::Guest;

/// A number, or the two parts of a complex one.
///
/// # Safety
///
/// The type must have no padding, and every pattern of bits must be a value of it.
pub(crate) unsafe trait Plain: Copy {}

// SAFETY: each is a primitive number.
unsafe impl Plain for u32 {}
// SAFETY: as above.
unsafe impl Plain for u64 {}
// SAFETY: as above.
unsafe impl Plain for f32 {}
// SAFETY: as above.
unsafe impl Plain for f64 {}
// SAFETY: an array has nothing between its elements.
unsafe impl<T: Plain> Plain for [T; 2] {}

impl Guest<'_> {
    /// All of the guest's memory, as numbers. That at an address has the index `address / size`.
    pub(crate) fn numbers<T: Plain>(&mut self) -> Result<&mut [T]> {
        let size = self.memory_and_host()?.0.len().try_into()?;
        let memory = self.bytes(0, size)?;
        // SAFETY: any bytes are a `Plain` value, and any such value is bytes.
        let (before, numbers, _) = unsafe { memory.align_to_mut() };
        ensure!(before.is_empty() && cfg!(target_endian = "little"), "memory is not numbers here");
        Ok(numbers)
    }
}

/// Runs `work` with AVX2, if the processor has it. That reaches only the code that is inlined, so
/// mark `work`, and what it calls, `#[inline(always)]`. Every AArch64 processor has NEON.
#[inline(always)]
pub(crate) fn with_vector_instructions(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(work) };
    }
    work();
}

/// Where the elements of a matrix are in a slice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) start: usize,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) row_stride: usize,
    pub(crate) column_stride: usize,
}

impl Layout {
    /// The index after the last element. An empty matrix has none.
    pub(crate) fn end(&self) -> Option<usize> {
        let down = self.rows.checked_sub(1)?.checked_mul(self.row_stride)?;
        let across = self.columns.checked_sub(1)?.checked_mul(self.column_stride)?;
        self.start.checked_add(down)?.checked_add(across)?.checked_add(1)
    }

    /// Whether it lies row after row, or column after column, so that no two elements coincide.
    fn is_in_order(&self) -> bool {
        (self.row_stride == 1 && self.column_stride >= self.rows)
            || (self.column_stride == 1 && self.row_stride >= self.columns)
    }

    /// The two strides, if the matrix is within a slice of `length`.
    fn strides_within(&self, length: usize) -> Result<(isize, isize)> {
        self.end()
            .filter(|end| *end <= length)
            .ok_or_else(|| format_err!("{self:?} is outside"))?;
        Ok((self.row_stride.try_into()?, self.column_stride.try_into()?))
    }
}

/// A matrix to multiply.
pub(crate) struct Factor<'a, T> {
    /// Absent if it is in the same slice as the result.
    pub(crate) numbers: Option<&'a [T]>,
    pub(crate) layout: Layout,
}

#[rustfmt::skip]
type Gemm<T> = unsafe fn(
    usize, usize, usize, T, *const T, isize, isize, *const T, isize, isize, T, *mut T, isize, isize,
);

/// A type whose matrices the library multiplies.
pub(crate) trait Multiply: Plain {
    const GEMM: Gemm<Self>;
}

impl Multiply for f32 {
    const GEMM: Gemm<Self> = sgemm;
}

impl Multiply for f64 {
    const GEMM: Gemm<Self> = dgemm;
}

/// Sets the matrix `c` in `numbers` to `alpha * a * b + beta * c`. If `beta` is zero, it is not read.
pub(crate) fn multiply<T: Multiply>(
    alpha: T,
    [a, b]: [Factor<'_, T>; 2],
    beta: T,
    numbers: &mut [T],
    c: Layout,
) -> Result<()> {
    let (m, k, n) = (c.rows, a.layout.columns, c.columns);
    ensure!((a.layout.rows, b.layout.rows, b.layout.columns) == (m, k, n), "the shapes differ");
    ensure!(c.is_in_order(), "{c:?} overlaps itself");
    let (length, own) = (numbers.len(), numbers.as_mut_ptr());
    let locate = |Factor { numbers, layout }: Factor<'_, T>| -> Result<_> {
        let strides = layout.strides_within(numbers.map_or(length, <[T]>::len))?;
        Ok((numbers.map_or(own.cast_const(), <[T]>::as_ptr).wrapping_add(layout.start), strides))
    };
    let ((a, (ar, ac)), (b, (br, bc))) = (locate(a)?, locate(b)?);
    let (cr, cc) = c.strides_within(length)?;
    // SAFETY: every element of each matrix is within a slice that is borrowed for this call, and
    // those of `c` are distinct. The library asks no more: it reaches them only through pointers,
    // so a factor that overlapped `c` would give wrong numbers, and nothing worse.
    unsafe { T::GEMM(m, k, n, alpha, a, ar, ac, b, br, bc, beta, own.add(c.start), cr, cc) };
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_reaches_nothing_outside_its_slices() {
        let square = Layout { start: 0, rows: 2, columns: 2, row_stride: 1, column_stride: 2 };
        let product = |a: Layout, b: Layout, c: Layout| {
            let mut numbers = [1.0, 2.0, 3.0, 4.0, f64::NAN, f64::NAN, f64::NAN, f64::NAN];
            let a = Factor { numbers: None, layout: a };
            let b = Factor { numbers: Some(&[0.0, 1.0, 1.0, 0.0]), layout: b };
            multiply(2.0, [a, b], 0.0, &mut numbers, c).ok().map(|()| numbers)
        };
        let result = Layout { start: 4, ..square };
        assert_eq!(product(square, square, result), Some([1., 2., 3., 4., 6., 8., 2., 4.]));
        for wrong in [
            Layout { start: 5, ..square },
            Layout { start: usize::MAX, ..square },
            Layout { column_stride: usize::MAX, ..square },
            Layout { columns: 0, ..square },
            Layout { rows: 1, ..square },
        ] {
            assert_eq!(product(wrong, square, result), None, "{wrong:?}");
            assert_eq!(product(square, wrong, result), None, "{wrong:?}");
            assert_eq!(product(square, square, wrong), None, "{wrong:?}");
        }
        assert_eq!(product(square, result, result), None);
        assert_eq!(product(square, square, Layout { column_stride: 1, ..result }), None);
    }
}
