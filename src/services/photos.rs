//! JPEG and WebP, which the guest's Pillow was built without.

use std::io::Cursor;

use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::codecs::webp::{WebPDecoder, WebPEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder};
use serde::{Deserialize, Serialize};

use super::{Answer, Call, Result, Service, ServiceError};

/// Beside the pixels, a codec holds coefficients, or planes of four bytes a pixel.
const WORKING_BYTES_PER_PIXEL: u64 = 8;

pub(super) fn services() -> Vec<Service> {
    vec![Service::threaded("decode_image", decode), Service::threaded("encode_image", encode)]
}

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
    fn reserve(&self, call: &mut Call<'_>) -> Result<usize> {
        let pixels = u64::from(self.width) * u64::from(self.height);
        let bytes = pixels.saturating_mul(self.mode.colour().bytes_per_pixel().into());
        call.take(bytes.saturating_add(pixels.saturating_mul(WORKING_BYTES_PER_PIXEL)))?;
        usize::try_from(bytes).map_err(ServiceError::invalid)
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

fn decode(call: &mut Call<'_>) -> Result<Answer> {
    let (Decode { format, header_only }, file) = (call.header()?, call.owned_body()?);
    call.take(file.len() as u64)?;
    let file = Cursor::new(file);
    let decoder: Box<dyn ImageDecoder> = match format {
        Format::Jpeg => Box::new(JpegDecoder::new(file).map_err(ServiceError::invalid)?),
        Format::WebP => Box::new(WebPDecoder::new(file).map_err(ServiceError::invalid)?),
    };
    let (width, height) = decoder.dimensions();
    let mode = [Mode::L, Mode::Rgb, Mode::Rgba]
        .into_iter()
        .find(|mode| mode.colour() == decoder.color_type())
        .ok_or_else(|| ServiceError::invalid("its colour type is not supported"))?;
    let shape = Shape { width, height, mode };
    if header_only {
        return call.answer(&shape, &[]);
    }
    let mut pixels = vec![0; shape.reserve(call)?];
    decoder.read_image_boxed(&mut pixels).map_err(ServiceError::invalid)?;
    call.answer(&shape, &[&pixels])
}

fn encode(call: &mut Call<'_>) -> Result<Answer> {
    let (Encode { format, shape, quality }, pixels) = (call.header()?, call.owned_body()?);
    if shape.reserve(call)? != pixels.len() {
        return Err(ServiceError::invalid("the pixels do not fill the image"));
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
    .map_err(ServiceError::invalid)?;
    call.answer(&shape, &[&file])
}
