//! A file for each command: its options, and what it prints.

pub mod draw;
pub mod fc_list;
pub mod pdfinfo;
pub mod pdftoppm;
pub mod rsvg_convert;

use std::ffi::OsString;
use std::str::FromStr;

use crate::Result;

/// The release whose options are followed. pdf2image reads it to choose among them.
const POPPLER_VERSION: &str = "22.12.0";

/// Parses the value that follows `option`.
fn value<T: FromStr>(option: &str, text: Option<OsString>) -> Result<T> {
    let text = text.ok_or_else(|| format!("{option} needs a value"))?;
    let parsed = text.to_str().and_then(|text| text.parse().ok());
    Ok(parsed.ok_or_else(|| format!("{option} cannot be '{}'", text.display()))?)
}

fn positive(option: &str, text: Option<OsString>) -> Result<f64> {
    let number: f64 = value(option, text)?;
    let is_positive = number > 0.0 && number.is_finite();
    Ok(is_positive.then_some(number).ok_or_else(|| format!("{option} must be more than 0"))?)
}

fn refuse<T>(option: impl std::fmt::Display, usage: &str) -> Result<T> {
    Err(format!("the option {option} is not supported\n{}", usage.trim_end()).into())
}
