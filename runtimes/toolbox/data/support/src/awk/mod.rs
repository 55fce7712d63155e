//! The parts of awk that do not depend on its interpreter.

pub mod escapes;
mod in_place;
pub mod number;
pub mod options;
pub mod records;
pub mod spans;
pub mod streams;
pub mod table;
pub mod text;
