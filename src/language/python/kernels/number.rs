//! The four types of number in BLAS. A complex number is its real and imaginary parts.

use crate::sandbox::numbers::{Multiply, Plain};

pub(super) trait Number: Plain + PartialEq {
    /// The type of its parts.
    type Real: Number + Multiply;

    const ZERO: Self;
    const ONE: Self;
    const IS_COMPLEX: bool;

    fn from_parts(parts: [f64; 2]) -> Self;
    fn parts(numbers: &[Self]) -> &[Self::Real];
    fn parts_mut(numbers: &mut [Self]) -> &mut [Self::Real];
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn negated(self) -> Self;
    fn reciprocal(self) -> Self;

    fn conjugate(self) -> Self {
        self
    }

    fn real_part(self) -> Self {
        self
    }

    /// A complex number times i. Multiplying would make a NaN of an infinite part.
    fn turned(self) -> Self {
        self
    }

    #[inline(always)]
    fn conjugate_if(self, condition: bool) -> Self {
        if condition { self.conjugate() } else { self }
    }

    /// Multiplies as BLAS does by `alpha` and `beta`: 0 clears even NaN, and 1 changes nothing.
    #[inline(always)]
    fn scaled(self, factor: Self) -> Self {
        match factor {
            _ if factor == Self::ONE => self,
            _ if factor == Self::ZERO => Self::ZERO,
            _ => self.times(factor),
        }
    }
}

macro_rules! real_and_complex {
    ($real:ty) => {
        impl Number for $real {
            type Real = Self;

            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const IS_COMPLEX: bool = false;

            #[allow(
                clippy::cast_possible_truncation,
                reason = "the guest widened it from this type"
            )]
            fn from_parts([real, _]: [f64; 2]) -> Self {
                real as Self
            }

            fn parts(numbers: &[Self]) -> &[Self] {
                numbers
            }

            fn parts_mut(numbers: &mut [Self]) -> &mut [Self] {
                numbers
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline]
            fn negated(self) -> Self {
                -self
            }

            fn reciprocal(self) -> Self {
                self.recip()
            }
        }

        impl Number for [$real; 2] {
            type Real = $real;

            const ZERO: Self = [0.0, 0.0];
            const ONE: Self = [1.0, 0.0];
            const IS_COMPLEX: bool = true;

            fn from_parts(parts: [f64; 2]) -> Self {
                parts.map(|part| <$real>::from_parts([part, 0.0]))
            }

            fn parts(numbers: &[Self]) -> &[$real] {
                numbers.as_flattened()
            }

            fn parts_mut(numbers: &mut [Self]) -> &mut [$real] {
                numbers.as_flattened_mut()
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                [self[0] + other[0], self[1] + other[1]]
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                [self[0] * other[0] - self[1] * other[1], self[1] * other[0] + self[0] * other[1]]
            }

            fn negated(self) -> Self {
                [-self[0], -self[1]]
            }

            /// By Smith's method, which squares neither part, since that could overflow.
            fn reciprocal(self) -> Self {
                let [real, imaginary] = self;
                if real.abs() >= imaginary.abs() {
                    let ratio = imaginary / real;
                    let scale = (real + imaginary * ratio).recip();
                    [scale, -ratio * scale]
                } else {
                    let ratio = real / imaginary;
                    let scale = (imaginary + real * ratio).recip();
                    [ratio * scale, -scale]
                }
            }

            #[inline(always)]
            fn conjugate(self) -> Self {
                [self[0], -self[1]]
            }

            fn real_part(self) -> Self {
                [self[0], 0.0]
            }

            #[inline(always)]
            fn turned(self) -> Self {
                [-self[1], self[0]]
            }
        }
    };
}

real_and_complex!(f32);
real_and_complex!(f64);
