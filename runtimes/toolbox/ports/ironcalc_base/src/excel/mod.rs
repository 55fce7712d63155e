//! Computes the formulas of a file as Excel does on opening it, or says why it cannot.

mod calculation;
mod calls;
mod cells;
mod corrections;
mod criteria;
mod dates;
mod evaluation;
mod lookups;
mod parameters;
mod parsing;
mod statistics;
mod text;
mod totals;
pub(crate) mod values;

pub use calculation::{Calculation, Formula, Layout};
pub(crate) use evaluation::State;
