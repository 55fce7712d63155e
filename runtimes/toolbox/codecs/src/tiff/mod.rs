//! The compressions of TIFF. They know nothing of tags, and work on blocks: strips or tiles.

mod ccitt;
mod jpeg;
mod lzw;
mod packbits;

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde::Deserialize;

const LENIENCE: &str = "Set PIL.ImageFile.LOAD_TRUNCATED_IMAGES = True to read what is left.";

/// What all the blocks of a picture share.
#[derive(Deserialize)]
pub struct Format {
    compression: Compression,
    /// The pixels in a row of a block.
    width: u32,
    /// The bytes of that row when it is not compressed.
    row_bytes: usize,
    /// Whether to read what can be read of a damaged fax or a short block, and leave the rest blank.
    #[serde(default)]
    lenient: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Compression {
    Ccitt(ccitt::Options),
    Jpeg(jpeg::Options),
    Lzw {},
    Packbits {},
    Zstd {},
}

impl Format {
    /// Passes each block through `step`. In the input a block follows its number of rows and its
    /// length, and in the output its length. Each number has four bytes, with the lowest first.
    pub fn convert(
        &self,
        mut input: &[u8],
        output: &mut impl Write,
        step: fn(&Self, &[u8], u32) -> Result<Vec<u8>>,
    ) -> Result<()> {
        ensure!(self.width > 0 && self.row_bytes > 0, "it has no width");
        while !input.is_empty() {
            let (rows, length) = (take_number(&mut input)?, take_number(&mut input)?);
            let block = input.split_off(..length as usize).context("the input is cut short")?;
            let converted = step(self, block, rows)?;
            output.write_all(&u32::try_from(converted.len())?.to_le_bytes())?;
            output.write_all(&converted)?;
        }
        Ok(())
    }

    /// Gives exactly `rows` rows. For a fax, 0 asks for all that it has.
    pub fn decompress(&self, block: &[u8], rows: u32) -> Result<Vec<u8>> {
        let size = self.row_bytes.checked_mul(rows as usize).context("a block is too large")?;
        let mut pixels = match &self.compression {
            Compression::Ccitt(options) => options.decode(self, block, rows)?,
            Compression::Jpeg(options) => options.decode(self, block)?,
            Compression::Lzw {} => lzw::decode(block, size)?,
            Compression::Packbits {} => packbits::decode(block, size),
            Compression::Zstd {} => decode_zstd(block, size).context("its zstd data is damaged")?,
        };
        if rows > 0 {
            let found = pixels.len() / self.row_bytes;
            ensure!(
                pixels.len() >= size || self.lenient,
                "it is truncated or damaged: a block ends after {found} of its {rows} rows. \
                 {LENIENCE}"
            );
            pixels.resize(size, 0);
        }
        Ok(pixels)
    }

    pub fn compress(&self, pixels: &[u8], rows: u32) -> Result<Vec<u8>> {
        let size = self.row_bytes.checked_mul(rows as usize);
        ensure!(size == Some(pixels.len()), "the pixels do not fill the block");
        Ok(match &self.compression {
            Compression::Ccitt(options) => options.encode(self, pixels),
            Compression::Jpeg(options) => options.encode(self, pixels)?,
            Compression::Lzw {} => lzw::encode(pixels)?,
            Compression::Packbits {} => packbits::encode(pixels, self.row_bytes),
            Compression::Zstd {} => compress_to_vec(pixels, CompressionLevel::Fastest),
        })
    }
}

fn take_number(input: &mut &[u8]) -> Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes).context("the input is cut short")?;
    Ok(u32::from_le_bytes(bytes))
}

fn decode_zstd(block: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut pixels = Vec::new();
    StreamingDecoder::new(block)?.take(size as u64).read_to_end(&mut pixels)?;
    Ok(pixels)
}
