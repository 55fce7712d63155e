//! gzip, zlib and raw deflate.

use std::io::{self, Read};

use flate2::bufread::{DeflateEncoder, MultiGzDecoder};
use flate2::{Compression, Decompress, FlushDecompress, GzBuilder, Status, bufread::ZlibEncoder};
use serde::Deserialize;

use super::{Answer, Call, Result, Service, ServiceError};

/// What zlib writes in a gzip header on Linux.
const UNIX: u8 = 3;
/// Data can shrink a thousandfold, so a small step of output is already a large one of input.
const COMPRESSED_STEP: u64 = 16 << 10;
const DECOMPRESSED_STEP: u64 = 256 << 10;

pub(super) fn services() -> Vec<Service> {
    vec![Service::inline("compress", compress), Service::inline("decompress", decompress)]
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Gzip,
    Zlib,
    Raw,
}

#[derive(Deserialize)]
struct Compressing {
    format: Format,
    level: u32,
}

#[derive(Deserialize)]
struct Decompressing {
    format: Format,
    /// The most bytes to give.
    limit: usize,
}

fn compress(call: &mut Call<'_>) -> Result<Answer> {
    let (Compressing { format, level }, input) = (call.header()?, call.owned_body()?);
    let (input, level) = (&input[..], Compression::new(level.min(9)));
    let mut encoder: Box<dyn Read> = match format {
        Format::Gzip => Box::new(GzBuilder::new().operating_system(UNIX).buf_read(input, level)),
        Format::Zlib => Box::new(ZlibEncoder::new(input, level)),
        Format::Raw => Box::new(DeflateEncoder::new(input, level)),
    };
    drain(call, &mut encoder, usize::MAX, COMPRESSED_STEP)
}

fn decompress(call: &mut Call<'_>) -> Result<Answer> {
    let (Decompressing { format, limit }, input) = (call.header()?, call.owned_body()?);
    let input = &input[..];
    let header_fits = match (format, input) {
        (Format::Gzip, &[first, second, ..]) => [first, second] == [0x1f, 0x8b],
        (Format::Zlib, &[first, second, ..]) => {
            u16::from_be_bytes([first, second]).is_multiple_of(31)
        }
        _ => true,
    };
    if !header_fits {
        return Err(ServiceError::refused("Z_DATA_ERROR", "incorrect header check"));
    }
    let mut decoder: Box<dyn Read> = if format == Format::Gzip {
        Box::new(MultiGzDecoder::new(input))
    } else {
        Box::new(Inflater { state: Decompress::new(format == Format::Zlib), input, ended: false })
    };
    drain(call, &mut decoder, limit, DECOMPRESSED_STEP)
}

/// flate2's own readers can take a stream that was cut short for a whole one.
struct Inflater<'a> {
    state: Decompress,
    input: &'a [u8],
    ended: bool,
}

impl Read for Inflater<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let count = |total: u64| usize::try_from(total).map_err(io::Error::other);
        let before = self.state.total_out();
        let rest = self.input.get(count(self.state.total_in())?..).unwrap_or_default();
        self.ended =
            self.state.decompress(rest, buffer, FlushDecompress::None)? == Status::StreamEnd;
        match count(self.state.total_out() - before)? {
            0 if !self.ended => Err(io::ErrorKind::UnexpectedEof.into()),
            written => Ok(written),
        }
    }
}

fn drain(call: &mut Call<'_>, source: &mut dyn Read, limit: usize, step: u64) -> Result<Answer> {
    let mut output = Vec::new();
    loop {
        call.check_stop()?;
        call.take(step)?;
        match source.take(step).read_to_end(&mut output) {
            Ok(0) => return Ok(Answer::body(output)),
            Ok(_) if output.len() > limit => {
                let message = format!("Cannot create a Buffer larger than {limit} bytes");
                return Err(ServiceError::refused("ERR_BUFFER_TOO_LARGE", message));
            }
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(ServiceError::refused("Z_BUF_ERROR", "unexpected end of file"));
            }
            Err(error) => return Err(ServiceError::refused("Z_DATA_ERROR", error)),
        }
    }
}
