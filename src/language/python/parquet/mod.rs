//! Parquet files to and from plain columns. The driver makes those into DataFrames.

mod column;
mod delta;
mod footer;
mod pages;
mod reader;
mod writer;

pub(super) use reader::read;
pub(super) use writer::write;
