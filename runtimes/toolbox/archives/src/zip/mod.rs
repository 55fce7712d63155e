//! zip, unzip and zipinfo, with Info-ZIP's options, output and statuses.

mod listing;
pub mod reader;
mod selection;
mod source;
pub mod unzip;
mod unzip_options;
pub mod update;
mod writer;
mod zip_options;

/// How much smaller `packed` is, in thousandths.
fn saving(size: u64, packed: u64) -> i128 {
    let (size, saved) = (i128::from(size), i128::from(size) - i128::from(packed));
    (1000 * saved + saved.signum() * size / 2).checked_div(size).unwrap_or(0)
}
