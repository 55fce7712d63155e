//! JPEG and WebP, which the guest's Pillow was built without.

use std::io::Cursor;

use bytes::Bytes;
use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::codecs::webp::{WebPDecoder, WebPEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder};
use serde::{Deserialize, Serialize};

use super::codec::{Failure, Meter};

/// Beside the pixels, a codec holds coefficients, or planes of four bytes a pixel.
const WORKING_BYTES_PER_PIXEL: u64 = 8;

#[derive(Deserialize)]
enum Format {
    #[serde(rename = "JPEG")]
    Jpeg,
    WebP,
}

/// Pillow's names.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    L,
    Rgb,
    Rgba,
}

impl Mode {
    fn colour(self) -> ColorType {
        match self {
            Self::L => ColorType::L8,
            Self::Rgb => ColorType::Rgb8,
            Self::Rgba => ColorType::Rgba8,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Shape {
    width: u32,
    height: u32,
    mode: Mode,
}

impl Shape {
    /// Accounts for coding an image of this shape, and gives the size of its pixels.
    fn reserve(&self, meter: &Meter) -> Result<usize, Failure> {
        let pixels = u64::from(self.width) * u64::from(self.height);
        let bytes = pixels.saturating_mul(self.mode.colour().bytes_per_pixel().into());
        meter.take(bytes.saturating_add(pixels.saturating_mul(WORKING_BYTES_PER_PIXEL)))?;
        usize::try_from(bytes).map_err(Failure::invalid)
    }
}

#[derive(Deserialize)]
struct Decode {
    format: Format,
    #[serde(default)]
    header_only: bool,
}

#[derive(Deserialize)]
struct Encode {
    format: Format,
    #[serde(flatten)]
    shape: Shape,
    /// For JPEG. WebP is always written without loss.
    quality: u8,
}

pub(super) fn decode(request: Bytes, meter: &Meter) -> Result<Vec<u8>, Failure> {
    let (Decode { format, header_only }, file) = meter.parse(&request)?;
    meter.take(file.len() as u64)?;
    let file = Cursor::new(file);
    let decoder: Box<dyn ImageDecoder> = match format {
        Format::Jpeg => Box::new(JpegDecoder::new(file).map_err(Failure::invalid)?),
        Format::WebP => Box::new(WebPDecoder::new(file).map_err(Failure::invalid)?),
    };
    let (width, height) = decoder.dimensions();
    let mode = [Mode::L, Mode::Rgb, Mode::Rgba]
        .into_iter()
        .find(|mode| mode.colour() == decoder.color_type())
        .ok_or_else(|| Failure::invalid("its colour type is not supported"))?;
    let shape = Shape { width, height, mode };
    if header_only {
        return meter.answer(&shape, &[]);
    }
    let mut pixels = vec![0; shape.reserve(meter)?];
    decoder.read_image_boxed(&mut pixels).map_err(Failure::invalid)?;
    meter.answer(&shape, &[&pixels])
}

pub(super) fn encode(request: Bytes, meter: &Meter) -> Result<Vec<u8>, Failure> {
    let (Encode { format, shape, quality }, pixels) = meter.parse(&request)?;
    if shape.reserve(meter)? != pixels.len() {
        return Err(Failure::invalid("the pixels do not fill the image"));
    }
    let (width, height, colour) = (shape.width, shape.height, shape.mode.colour().into());
    let mut file = Vec::new();
    match format {
        Format::Jpeg => JpegEncoder::new_with_quality(&mut file, quality)
            .write_image(&pixels, width, height, colour),
        Format::WebP => {
            WebPEncoder::new_lossless(&mut file).write_image(&pixels, width, height, colour)
        }
    }
    .map_err(Failure::invalid)?;
    meter.answer(&shape, &[&file])
}
