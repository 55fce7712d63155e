//! The crate's parser and interpreter. Its options, files and regular expressions are ours.

pub mod command;
pub mod compiler;
mod delimited_parser;
mod error_handling;
mod named_reader;
pub mod processor;
mod script_char_provider;
pub mod script_line_provider;

mod fast_io {
    pub use uucore::sed::{Input as LineReader, Output as OutputBuffer, Space as IOChunk};
}

mod fast_regex {
    pub use uucore::sed::Regex;
}

mod named_writer {
    pub use uucore::sed::Output as NamedWriter;
}
