//! The only locales are C and C.UTF-8, which need no ICU.

pub use uu_support::locale::*;

pub mod charmap;
