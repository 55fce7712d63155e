//! The first argument of each function for matrices: a type of number, and flags.

/// The bits that hold the type, as its place in BLAS's letters `sdcz`.
pub(super) const NUMBER: u32 = 0b11;
pub(super) const A_TRANSPOSED: u32 = 1 << 2;
pub(super) const A_CONJUGATED: u32 = 1 << 3;
pub(super) const B_TRANSPOSED: u32 = 1 << 4;
pub(super) const B_CONJUGATED: u32 = 1 << 5;
/// The triangle that is stored: of `c` in a product, and otherwise of `a`.
pub(super) const UPPER: u32 = 1 << 6;
pub(super) const LOWER: u32 = 1 << 7;
/// The other triangle is the conjugate of that one, and the diagonal is real.
pub(super) const HERMITIAN: u32 = 1 << 8;
/// The product's mirror image is added too, as by `syr2k` and `her2k`.
pub(super) const MIRRORED: u32 = 1 << 9;
/// The triangular matrix is on the right of `b`.
pub(super) const RIGHT: u32 = 1 << 10;
/// Its diagonal is all ones, and is not read.
pub(super) const UNIT: u32 = 1 << 11;
/// Its inverse is used.
pub(super) const INVERSE: u32 = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct Options(pub(super) u32);

impl Options {
    /// Whether any of `flags` is set.
    pub(super) fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }
}
