//! The compressed formats: how each is recognised, read and written.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use lzma_rust2::{LzmaOptions, LzmaReader, LzmaWriter, XzOptions, XzReader, XzWriter};
use ruzstd::decoding::StreamingDecoder;

use crate::input::{Input, copy};

/// The most that `zstd --long` uses on a 32-bit machine. Memory grows only as it is filled.
const ZSTD_WINDOW_BYTES: u64 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Bzip2,
    Gzip,
    Lzma,
    Xz,
    Zstd,
}

/// What a compressor may record of its input, or make use of.
#[derive(Default)]
pub struct Origin {
    pub name: Option<Vec<u8>>,
    pub modified: u32,
    pub length: Option<u64>,
}

/// What came after the last compressed stream.
#[derive(PartialEq)]
pub enum Trailer {
    Nothing,
    Zeros,
    Garbage,
}

impl Format {
    pub const MAGIC_BYTES: usize = 6;

    pub fn detect(start: &[u8]) -> Option<Self> {
        match start {
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x5d, 0, 0, ..] => Some(Self::Lzma),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Bzip2 => "bzip2",
            Self::Gzip => "gzip",
            Self::Lzma => "lzma",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        }
    }

    /// The endings of file names, each with what takes its place. The first is the one written.
    pub fn suffixes(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Bzip2 => &[(".bz2", ""), (".bz", ""), (".tbz2", ".tar"), (".tbz", ".tar")],
            Self::Gzip => &[(".gz", ""), (".GZ", ""), (".z", ""), ("-gz", ""), (".tgz", ".tar")],
            Self::Lzma => &[(".lzma", ""), (".tlz", ".tar")],
            Self::Xz => &[(".xz", ""), (".txz", ".tar"), (".lzma", ""), (".tlz", ".tar")],
            Self::Zstd => &[(".zst", ""), (".zstd", ""), (".tzst", ".tar")],
        }
    }

    /// Decodes streams for as long as one follows another.
    pub fn decode(self, input: &mut Input, out: &mut dyn Write) -> io::Result<Trailer> {
        while Self::detect(input.peek(Self::MAGIC_BYTES)?) == Some(self) {
            match self {
                Self::Bzip2 => copy(&mut bzip2::bufread::BzDecoder::new(&mut *input), out),
                Self::Gzip => copy(&mut flate2::bufread::GzDecoder::new(&mut *input), out),
                Self::Lzma => {
                    copy(&mut LzmaReader::new_mem_limit(&mut *input, u32::MAX, None)?, out)
                }
                Self::Xz => copy(&mut XzReader::new(&mut *input, true), out),
                Self::Zstd => decode_zstd_frame(input, out),
            }?;
        }
        let mut trailer = Trailer::Nothing;
        while let rest @ [_, ..] = input.fill_buf()? {
            if rest.iter().any(|byte| *byte != 0) {
                return Ok(Trailer::Garbage);
            }
            let length = rest.len();
            input.consume(length);
            trailer = Trailer::Zeros;
        }
        Ok(trailer)
    }

    pub fn encode(
        self,
        level: u32,
        origin: &Origin,
        input: &mut Input,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        // The encoder takes ten times its dictionary, which need be no longer than the input.
        let lzma_options = || {
            let mut options = LzmaOptions::with_preset(level);
            let length = origin.length.and_then(|length| u32::try_from(length).ok());
            let enough = length.and_then(u32::checked_next_power_of_two).unwrap_or(u32::MAX);
            options.dict_size = options.dict_size.min(enough.max(1 << 16));
            options
        };
        match self {
            Self::Bzip2 => {
                let mut encoder = bzip2::write::BzEncoder::new(out, bzip2::Compression::new(level));
                copy(input, &mut encoder)?;
                encoder.finish()?;
            }
            Self::Gzip => {
                const UNIX: u8 = 3;
                let mut header =
                    flate2::GzBuilder::new().operating_system(UNIX).mtime(origin.modified);
                if let Some(name) = &origin.name {
                    header = header.filename(&name[..]);
                }
                let mut encoder = header.write(out, flate2::Compression::new(level));
                copy(input, &mut encoder)?;
                encoder.finish()?;
            }
            Self::Lzma => {
                let mut encoder = LzmaWriter::new_use_header(out, &lzma_options(), None)?;
                copy(input, &mut encoder)?;
                encoder.finish()?;
            }
            Self::Xz => {
                let mut options = XzOptions::with_preset(level);
                options.lzma_options = lzma_options();
                options.set_check_sum_type(lzma_rust2::CheckType::Crc64);
                let mut encoder = XzWriter::new(out, options)?;
                copy(input, &mut encoder)?;
                encoder.finish()?;
            }
            Self::Zstd => {
                let failure = std::cell::OnceCell::new();
                let level = ruzstd::encoding::CompressionLevel::Fastest;
                ruzstd::encoding::compress(
                    Deferring(input, &failure),
                    Deferring(out, &failure),
                    level,
                );
                return failure.into_inner().map_or(Ok(()), Err);
            }
        }
        Ok(())
    }
}

fn decode_zstd_frame(input: &mut Input, out: &mut dyn Write) -> io::Result<u64> {
    if let [0x50..=0x5f, _, _, _, a, b, c, d] = *input.peek(8)? {
        let length = 8 + u64::from(u32::from_le_bytes([a, b, c, d]));
        let skipped = copy(&mut input.take(length), &mut io::sink())?;
        return if skipped == length { Ok(0) } else { Err(ErrorKind::UnexpectedEof.into()) };
    }
    let decoded = StreamingDecoder::new_with_max_window_size(&mut *input, ZSTD_WINDOW_BYTES)
        .map_err(io::Error::other)
        .and_then(|mut frame| Ok((copy(&mut frame, out)?, frame.into_frame_decoder())));
    let (length, frame) = match decoded {
        Err(error) if error.raw_os_error().is_none() && input.peek(1)?.is_empty() => {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        decoded => decoded?,
    };
    // The crate works the checksum out, but leaves the comparison to its caller.
    match frame.get_checksum_from_data() {
        Some(sum) if Some(sum) != frame.get_calculated_checksum() => {
            Err(io::Error::other("Restored data doesn't match checksum"))
        }
        _ => Ok(length),
    }
}

/// Keeps the first error for later and ends the input, since the zstd encoder panics at an error.
struct Deferring<'a, T>(T, &'a std::cell::OnceCell<io::Error>);

impl<T> Deferring<'_, T> {
    fn or(&self, result: io::Result<usize>, length: usize) -> io::Result<usize> {
        result.or_else(|error| {
            self.1.get_or_init(|| error);
            Ok(length)
        })
    }
}

impl<T: Read> Read for Deferring<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = if self.1.get().is_some() { Ok(0) } else { self.0.read(buffer) };
        self.or(result, 0)
    }
}

impl<T: Write> Write for Deferring<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.0.write(bytes);
        self.or(result, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
