//! JPEG inside TIFF, where the tags say what the samples mean and the stream's markers do not.

use anyhow::{Context, Result, bail, ensure};
use libjpeg_turbo_rs::{ColorSpace, Decoder, Encoder, PixelFormat, Subsampling, compress_raw};
use serde::Deserialize;

use super::Format;

const START_OF_IMAGE: &[u8] = b"\xff\xd8";
const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: u8 = 0xd9;
const JFIF: u8 = 0xe0;
const ADOBE: u8 = 0xee;
/// Lacks only its last byte, which is 1 if the samples are YCbCr and 0 if they need no conversion.
const ADOBE_SEGMENT: &[u8] = b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Whether the samples are YCbCr. They are then decoded to RGB.
    ycbcr: bool,
    /// For decoding: a stream with the tables that the blocks share.
    tables: Vec<u8>,
    /// For encoding.
    quality: u8,
}

impl Options {
    pub fn decode(&self, format: &Format, block: &[u8]) -> Result<Vec<u8>> {
        let mut stream = [START_OF_IMAGE, ADOBE_SEGMENT, &[self.ycbcr.into()]].concat();
        copy_headers(&self.tables, &mut stream);
        let scan = copy_headers(block, &mut stream);
        stream.extend_from_slice(scan);
        let decoded = Decoder::new(&stream).and_then(|mut decoder| {
            decoder.set_lenient(format.lenient);
            decoder.set_stop_on_warning(!format.lenient);
            decoder.decode_image()
        });
        let image = decoded.context("its JPEG data cannot be read")?;
        ensure!(
            image.width == format.width as usize
                && image.width * image.pixel_format.bytes_per_pixel() == format.row_bytes,
            "its JPEG data and its tags disagree on the width or the number of colours"
        );
        Ok(image.data)
    }

    pub fn encode(&self, format: &Format, pixels: &[u8]) -> Result<Vec<u8>> {
        let (width, height) = (format.width as usize, pixels.len() / format.row_bytes);
        let (quality, whole) = (self.quality.max(1), Subsampling::S444);
        if self.ycbcr {
            let planes =
                [0, 1, 2].map(|at| Vec::from_iter(pixels[at..].iter().step_by(3).copied()));
            let planes = planes.each_ref().map(Vec::as_slice);
            let (widths, heights) = ([width; 3], [height; 3]);
            return Ok(compress_raw(&planes, &widths, &heights, width, height, quality, whole)?);
        }
        let encoder = |layout| Encoder::new(pixels, width, height, layout);
        let encoder = match format.row_bytes / width {
            1 => encoder(PixelFormat::Grayscale),
            3 => encoder(PixelFormat::Rgb).colorspace(ColorSpace::Rgb),
            4 => encoder(PixelFormat::Cmyk),
            other => bail!("JPEG compression takes 1, 3 or 4 samples a pixel, not {other}"),
        };
        Ok(encoder.quality(quality).force_baseline(true).subsampling(whole).encode()?)
    }
}

/// Copies the segments before the first scan, except those that name a colour space. Gives the rest.
fn copy_headers<'a>(source: &'a [u8], stream: &mut Vec<u8>) -> &'a [u8] {
    let mut rest = source.strip_prefix(START_OF_IMAGE).unwrap_or(source);
    while let [0xff, marker, high, low, ..] = *rest
        && !matches!(marker, START_OF_SCAN | END_OF_IMAGE)
    {
        let is_padding = marker == 0xff;
        let length = if is_padding { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        let Some(segment) = rest.split_off(..length) else { break };
        if !matches!(marker, JFIF | ADOBE) {
            stream.extend_from_slice(segment);
        }
    }
    rest
}
