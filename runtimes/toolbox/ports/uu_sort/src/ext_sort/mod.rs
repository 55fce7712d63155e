//! The sorter that spills to temporary files, with its workers run in turn.

mod threaded;

pub use threaded::ext_sort;
