//! Text encodings, digests, compression and random bytes.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::{DeflateEncoder, MultiGzDecoder};
use flate2::{Compression, Decompress, FlushDecompress, GzBuilder, Status, bufread::ZlibEncoder};
use sha2::digest::DynDigest;
use unicode_width::UnicodeWidthStr;

use super::{Call, Function, Reply, STEP};
use crate::language::javascript::quickjs::{Fault, Outcome};

/// What zlib writes in a gzip header on Linux.
const UNIX: u8 = 3;

pub(super) const FUNCTIONS: &[Function] = &[
    ("encodeUtf8", |call| Ok(Reply::Bytes(call.text(0)?.into_bytes()))),
    ("decode", decode),
    ("encodingName", |call| {
        let encoding = Encoding::for_label_no_replacement(call.text(0)?.as_bytes());
        Ok(encoding.map_or(Reply::Nothing, |encoding| Reply::Text(encoding.name().to_lowercase())))
    }),
    ("textWidth", |call| Ok(Reply::Number(call.text(0)?.width() as f64))),
    ("digest", digest),
    ("crc32", |call| {
        let mut hasher = crc32fast::Hasher::new_with_initial(call.integer(1)?);
        in_steps(call, 0, |piece| hasher.update(piece))?;
        Ok(Reply::Number(hasher.finalize().into()))
    }),
    ("randomBytes", |call| {
        let mut bytes = vec![0; call.integer::<usize>(0)?.min(STEP)];
        getrandom::fill(&mut bytes).map_err(|error| Fault::error("ERR_OPERATION_FAILED", error))?;
        Ok(Reply::Bytes(bytes))
    }),
    ("compress", compress),
    ("decompress", decompress),
];

fn decode(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let (label, fatal) = (call.text(1)?, call.flag(2)?);
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Fault::error("ERR_ENCODING_NOT_SUPPORTED", "unknown encoding"))?;
    let (address, length) = call.view(0)?;
    if encoding == UTF_8
        && Encoding::utf8_valid_up_to(call.js.guest.bytes(address, length)?) == length as usize
    {
        return call.js.make("qjs_new_string", (address, length)).map(Reply::Value);
    }
    // No byte becomes more than three.
    call.hold(3 * u64::from(length))?;
    let (text, malformed) =
        encoding.decode_without_bom_handling(call.js.guest.bytes(address, length)?);
    if malformed && fatal {
        let message = format!("The encoded data was not valid for encoding {label}");
        return Err(Fault::error("ERR_ENCODING_INVALID_ENCODED_DATA", message));
    }
    Ok(Reply::Text(text.into_owned()))
}

/// Offers a `Uint8Array` a piece at a time.
fn in_steps(call: &mut Call<'_, '_, '_>, index: usize, mut take: impl FnMut(&[u8])) -> Outcome<()> {
    let (address, length) = call.view(index)?;
    for done in (0..length as usize).step_by(STEP) {
        if done > 0 {
            call.check_stop()?;
        }
        let bytes = call.js.guest.bytes(address, length)?;
        take(&bytes[done..bytes.len().min(done + STEP)]);
    }
    Ok(())
}

fn digest(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let mut hasher: Box<dyn DynDigest> = match &*call.text(0)? {
        "md5" => Box::new(md5::Md5::default()),
        "sha1" => Box::new(sha1::Sha1::default()),
        "sha224" => Box::new(sha2::Sha224::default()),
        "sha256" => Box::new(sha2::Sha256::default()),
        "sha384" => Box::new(sha2::Sha384::default()),
        "sha512" => Box::new(sha2::Sha512::default()),
        "sha512-224" => Box::new(sha2::Sha512_224::default()),
        "sha512-256" => Box::new(sha2::Sha512_256::default()),
        _ => return Err(Fault::error("ERR_CRYPTO_INVALID_DIGEST", "Digest method not supported")),
    };
    in_steps(call, 1, |piece| hasher.update(piece))?;
    let mut result = vec![0; hasher.output_size()];
    hasher.finalize_into_reset(&mut result).map_err(wasmtime::Error::from)?;
    Ok(Reply::Bytes(result))
}

fn compress(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let (format, input) = (call.text(0)?, call.bytes(1)?);
    let level = Compression::new(call.integer::<u32>(2)?.min(9));
    let input = &input[..];
    let mut encoder: Box<dyn Read> = match &*format {
        "gzip" => Box::new(GzBuilder::new().operating_system(UNIX).buf_read(input, level)),
        "zlib" => Box::new(ZlibEncoder::new(input, level)),
        _ => Box::new(DeflateEncoder::new(input, level)),
    };
    // Data can shrink a thousandfold, so a small step of output is already a large one of input.
    drain(call, &mut encoder, usize::MAX, 16 << 10)
}

fn decompress(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let (format, input, limit) = (call.text(0)?, call.bytes(1)?, call.integer(2)?);
    let input = &input[..];
    let header_fits = match (&*format, input) {
        ("gzip", [first, second, ..]) => [*first, *second] == [0x1f, 0x8b],
        ("zlib", [first, second, ..]) => u16::from_be_bytes([*first, *second]).is_multiple_of(31),
        _ => true,
    };
    if !header_fits {
        return Err(Fault::error("Z_DATA_ERROR", "incorrect header check"));
    }
    if format == "gzip" {
        drain(call, &mut MultiGzDecoder::new(input), limit, 256 << 10)
    } else {
        drain(
            call,
            &mut Inflater { state: Decompress::new(format == "zlib"), input, ended: false },
            limit,
            256 << 10,
        )
    }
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

fn drain(
    call: &mut Call<'_, '_, '_>,
    source: &mut dyn Read,
    limit: usize,
    step: u64,
) -> Outcome<Reply> {
    let mut output = Vec::new();
    loop {
        call.check_stop()?;
        call.hold(step)?;
        match source.take(step).read_to_end(&mut output) {
            Ok(0) => return Ok(Reply::Bytes(output)),
            Ok(_) if output.len() > limit => {
                let message = format!("Cannot create a Buffer larger than {limit} bytes");
                return Err(Fault::error("ERR_BUFFER_TOO_LARGE", message));
            }
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(Fault::error("Z_BUF_ERROR", "unexpected end of file"));
            }
            Err(error) => return Err(Fault::error("Z_DATA_ERROR", error)),
        }
    }
}
