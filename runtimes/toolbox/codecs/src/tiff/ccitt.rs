//! The fax codings, in TIFF and in PDF. A black pixel is a set bit.

use std::convert::Infallible;

use anyhow::{Result, bail, ensure};
use fax::encoder::Encoder;
use fax::maps::{EOL, black, white};
use fax::{BitWriter, Color, VecWriter};
use hayro_ccitt::{DecodeSettings, Decoder, EncodingMode};
use serde::Deserialize;

use super::{Format, LENIENCE};

/// A run has codes for its multiples of this, and then one for what is left.
const RUN_STEP: usize = 64;
const LONGEST_RUN_CODE: usize = 2560;

#[derive(Deserialize)]
pub struct Options {
    /// As in PDF: negative for Group 4, 0 for Group 3 in one dimension, and positive for two.
    k: i32,
    /// Whether each row begins with a new byte.
    aligned: bool,
}

impl Options {
    pub fn decode(&self, format: &Format, block: &[u8], rows: u32) -> Result<Vec<u8>> {
        ensure!(format.width.div_ceil(8) as usize == format.row_bytes, "a fax has one bit a pixel");
        let settings = DecodeSettings {
            columns: format.width,
            rows,
            end_of_block: true,
            end_of_line: false,
            rows_are_byte_aligned: self.aligned,
            encoding: match self.k {
                ..0 => EncodingMode::Group4,
                0 => EncodingMode::Group3_1D,
                1.. => EncodingMode::Group3_2D,
            },
            strict: !format.lenient,
            cancel: None,
        };
        let mut bitmap = Bitmap { format, pixels: Vec::new() };
        let outcome = hayro_ccitt::decode(block, &mut bitmap, &settings);
        if let (Err(error), false) = (outcome, format.lenient) {
            bail!("its fax data is damaged: {error}. {LENIENCE}");
        }
        Ok(bitmap.pixels)
    }

    /// Writes Group 4, or else Group 3 in one dimension: aligned, or with a mark before each row.
    pub fn encode(&self, format: &Format, pixels: &[u8]) -> Vec<u8> {
        let rows = pixels.chunks(format.row_bytes).map(|row| {
            let colour = |set| if set { Color::Black } else { Color::White };
            fax::slice_bits(row).take(format.width as usize).map(colour)
        });
        let mut writer = VecWriter::new();
        if self.k < 0 {
            let mut encoder = Encoder::new(writer);
            for row in rows {
                let Ok(()) = encoder.encode_line(row, format.width);
            }
            let Ok(writer) = encoder.finish();
            return writer.finish();
        }
        for row in rows {
            let Ok(()) = self.write_row(&mut writer, row);
        }
        writer.finish()
    }

    fn write_row(
        &self,
        writer: &mut VecWriter,
        row: impl Iterator<Item = Color>,
    ) -> Result<(), Infallible> {
        if !self.aligned {
            writer.write(EOL)?;
        }
        let (mut colour, mut length) = (Color::White, 0);
        for pixel in row {
            if pixel != colour {
                write_run(writer, colour, length)?;
                (colour, length) = (pixel, 0);
            }
            length += 1;
        }
        write_run(writer, colour, length)?;
        if self.aligned {
            writer.pad();
        }
        Ok(())
    }
}

fn write_run(writer: &mut VecWriter, colour: Color, mut length: usize) -> Result<(), Infallible> {
    // A table has the lengths below the step, and then the multiples of the step.
    let codes = if colour == Color::White { &white::ENTRIES } else { &black::ENTRIES };
    while length >= RUN_STEP {
        let steps = length.min(LONGEST_RUN_CODE) / RUN_STEP;
        writer.write(codes[RUN_STEP - 1 + steps].1)?;
        length -= steps * RUN_STEP;
    }
    writer.write(codes[length].1)
}

struct Bitmap<'a> {
    format: &'a Format,
    pixels: Vec<u8>,
}

impl Decoder for Bitmap<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let start = self.pixels.len();
        self.pixels.resize(start + self.format.row_bytes, 0);
        let row = &mut self.pixels[start..];
        for black in changes.chunks(2) {
            for x in black[0]..black.get(1).copied().unwrap_or(self.format.width) {
                row[x as usize / 8] |= 0x80 >> (x % 8);
            }
        }
    }
}
