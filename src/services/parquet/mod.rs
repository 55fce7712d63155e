//! Parquet files to and from plain columns. The driver makes those into DataFrames.

mod column;
mod delta;
mod footer;
mod pages;
mod reader;
mod writer;

use super::Service;

pub(super) fn services() -> Vec<Service> {
    vec![
        Service::threaded("read_parquet", reader::read),
        Service::threaded("write_parquet", writer::write),
    ]
}
