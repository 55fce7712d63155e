//! Undoes a response's `Content-Encoding`.

use std::io::{self, BufRead, Write};

use flate2::bufread::{DeflateDecoder, ZlibDecoder};

use super::Incoming;
use crate::compressor::Format;
use crate::input::{Input, copy};

/// `encoding` is in lower case, and empty for none.
pub fn decompress(encoding: &str, body: &mut Incoming, out: &mut dyn Write) -> io::Result<()> {
    let mut input = Input::new(body);
    if input.fill_buf()?.is_empty() {
        return Ok(());
    }
    let format = match encoding {
        "" | "identity" | "none" => return copy(&mut input, out).map(drop),
        "gzip" | "x-gzip" => Format::Gzip,
        "zstd" => Format::Zstd,
        // Some servers leave zlib's header out.
        "deflate" => {
            return match *input.peek(2)? {
                [a, b] if a & 0xf == 8 && u16::from_be_bytes([a, b]).is_multiple_of(31) => {
                    copy(&mut ZlibDecoder::new(input), out).map(drop)
                }
                _ => copy(&mut DeflateDecoder::new(input), out).map(drop),
            };
        }
        _ => {
            let words = format!("this curl decodes deflate, gzip and zstd, and not {encoding}");
            return Err(io::Error::new(io::ErrorKind::Unsupported, words));
        }
    };
    if Format::detect(input.peek(Format::MAGIC_BYTES)?) != Some(format) {
        return Err(io::Error::other("incorrect header check"));
    }
    format.decode(&mut input, out).map(drop)
}
