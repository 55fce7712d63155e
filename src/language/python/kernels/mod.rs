//! Does the large calls of OpenBLAS, and numpy's sorts, on the host.
//!
//! [`wrappers`] makes the module offer each such call to one of four functions, which work on the
//! guest's memory in place. Each answers 1 when it has done the call. It answers 0 to decline,
//! having changed nothing, and the module then runs its own code.
//!
//! | Function | Does |
//! |---|---|
//! | `product` | `c = alpha * a * b + beta * c`, for all of `c` or one triangle. A vector is a matrix of one row |
//! | `triangular` | Multiplies `b` by a triangular matrix, or by its inverse |
//! | `symmetric` | `y += alpha * a * x`, where one triangle of `a` is stored |
//! | `sort` | Sorts integers or floats of 32 or 64 bits |
//!
//! Stored modules import these, so what their arguments and [`options`] mean can never change.
//! Which calls they decline can.

mod calls;
mod matrix;
mod number;
mod options;
mod product;
mod sort;
mod triangular;
mod vector;
mod work;
mod wrappers;

pub(super) use self::calls::define;
pub(super) use self::wrappers::apply;
