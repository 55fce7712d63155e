//! The decoders and encoders of pictures that Python's Pillow and pypdf lack.
//!
//! `cellkeep-codec` serves Python's driver. Its one argument is a [`Task`] in JSON, and the bytes
//! pass through its standard input and output.

mod jbig2;
mod jpeg2000;
mod tiff;

use std::io::{self, BufWriter, Read, Write};

use anyhow::{Context, Result};
use serde::Deserialize;

/// What a pipe holds.
const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Decompress(tiff::Format),
    Compress(tiff::Format),
    DecodeJpeg2000(jpeg2000::Decoding),
    EncodeJpeg2000(jpeg2000::Encoding),
}

fn main() {
    let command = posix::begin();
    let outcome = if command == "jbig2dec" { jbig2::run() } else { run_task() };
    if let Err(error) = outcome {
        eprintln!("{command}: {error:#}");
        std::process::exit(1)
    }
}

fn run_task() -> Result<()> {
    let task = std::env::args_os().nth(1).unwrap_or_default();
    let task = serde_json::from_slice(task.as_encoded_bytes()).context("the task is not valid")?;
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let mut output = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    match task {
        Task::Decompress(format) => format.convert(&input, &mut output, tiff::Format::decompress),
        Task::Compress(format) => format.convert(&input, &mut output, tiff::Format::compress),
        Task::DecodeJpeg2000(decoding) => decoding.run(input, &mut output),
        Task::EncodeJpeg2000(encoding) => encoding.run(input, &mut output),
    }?;
    Ok(output.flush()?)
}
