//! A drawn picture, and the formats that it is saved in.

use crate::Result;

/// The renderers count pixels in 16 bits, and need some room beyond the edge.
const LONGEST_SIDE: f64 = 32_767.0;
/// One gibibyte, at four bytes a pixel.
const MOST_PIXELS: f64 = (1 << 28) as f64;
const METRES_PER_INCH: f64 = 0.0254;

#[derive(Clone, Copy)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

impl Size {
    /// Rounds up to whole pixels, and refuses what is too large to draw.
    pub fn new(width: f64, height: f64) -> Result<Self> {
        let (width, height) = (whole_pixels(width), whole_pixels(height));
        if width <= LONGEST_SIDE && height <= LONGEST_SIDE && width * height <= MOST_PIXELS {
            return Ok(Self { width: width as u16, height: height as u16 });
        }
        Err(format!("{width} by {height} pixels is too large to draw: ask for fewer").into())
    }
}

/// Rounds up, except for what an inexact product has added to a whole number.
pub fn whole_pixels(length: f64) -> f64 {
    (length - 1e-3).ceil().max(1.0)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colours {
    BlackAndWhite,
    Grey,
    Rgb,
    Rgba,
}

pub struct Picture {
    size: Size,
    colours: Colours,
    /// A byte for each channel, also in black and white.
    samples: Vec<u8>,
    /// Dots per inch, across and down.
    pub resolution: Option<[f64; 2]>,
}

impl Picture {
    /// Keeps as much of `rgba` as `colours` can hold.
    pub fn new(size: Size, mut rgba: Vec<u8>, colours: Colours) -> Self {
        let pixels = rgba.len() / 4;
        match colours {
            Colours::Rgba => {}
            Colours::Rgb => {
                for at in 0..pixels {
                    let pixel = [rgba[4 * at], rgba[4 * at + 1], rgba[4 * at + 2]];
                    rgba[3 * at..3 * at + 3].copy_from_slice(&pixel);
                }
                rgba.truncate(3 * pixels);
            }
            Colours::Grey | Colours::BlackAndWhite => {
                for at in 0..pixels {
                    let [red, green, blue] = [0, 1, 2].map(|to| u32::from(rgba[4 * at + to]));
                    let grey = ((30 * red + 59 * green + 11 * blue + 50) / 100) as u8;
                    let is_grey = colours == Colours::Grey;
                    rgba[at] = if is_grey { grey } else { dithered(grey, at, size.width.into()) };
                }
                rgba.truncate(pixels);
            }
        }
        Self { size, colours, samples: rgba, resolution: None }
    }

    /// Drops the colour channels if they are all the same, which halves the PNG of a page of text.
    pub fn grey_if_colourless(self) -> Self {
        let (pixels, _) = self.samples.as_chunks();
        let is_grey = |[red, green, blue]: &[u8; 3]| red == green && green == blue;
        if self.colours != Colours::Rgb || !pixels.iter().all(is_grey) {
            return self;
        }
        Self {
            colours: Colours::Grey,
            samples: pixels.iter().map(|[red, ..]| *red).collect(),
            ..self
        }
    }

    /// Gives a grey picture three channels.
    pub fn in_colour(self) -> Self {
        if matches!(self.colours, Colours::Rgb | Colours::Rgba) {
            return self;
        }
        let samples = self.samples.iter().flat_map(|grey| [*grey; 3]).collect();
        Self { colours: Colours::Rgb, samples, ..self }
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (mut bytes, Size { width, height }) = (Vec::new(), self.size);
        let mut encoder = png::Encoder::new(&mut bytes, width.into(), height.into());
        encoder.set_color(match self.colours {
            Colours::BlackAndWhite | Colours::Grey => png::ColorType::Grayscale,
            Colours::Rgb => png::ColorType::Rgb,
            Colours::Rgba => png::ColorType::Rgba,
        });
        // A page of text repeats its letters. Filters hide that, and more effort gains little.
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_pixel_dims(self.resolution.map(|resolution| {
            let [xppu, yppu] = resolution.map(|dots| (dots / METRES_PER_INCH) as u32);
            png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter }
        }));
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.samples)?;
        writer.finish()?;
        Ok(bytes)
    }

    pub fn jpeg(&self, options: &JpegOptions) -> Result<Vec<u8>> {
        use jpeg_encoder::{ColorType, Encoder, PixelDensity, PixelDensityUnit};
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, options.quality);
        encoder.set_progressive(options.is_progressive);
        encoder.set_optimized_huffman_tables(options.is_optimized);
        if let Some([across, down]) = self.resolution {
            let density = (across as u16, down as u16);
            encoder.set_density(PixelDensity { density, unit: PixelDensityUnit::Inches });
        }
        let colours = match self.colours {
            Colours::BlackAndWhite | Colours::Grey => ColorType::Luma,
            Colours::Rgb => ColorType::Rgb,
            Colours::Rgba => ColorType::Rgba,
        };
        encoder.encode(&self.samples, self.size.width, self.size.height, colours)?;
        Ok(bytes)
    }

    /// A PBM, PGM or PPM, none of which has transparency.
    pub fn netpbm(&self) -> Vec<u8> {
        let Size { width, height } = self.size;
        if self.colours != Colours::BlackAndWhite {
            let magic = if self.colours == Colours::Grey { "P5" } else { "P6" };
            return [format!("{magic}\n{width} {height}\n255\n").as_bytes(), &self.samples]
                .concat();
        }
        let eights = self.samples.chunks(width.into()).flat_map(|row| row.chunks(8));
        let packed = eights.map(|eight| {
            eight.iter().enumerate().map(|(at, grey)| (!grey & 0x80) >> at).sum::<u8>()
        });
        format!("P4\n{width} {height}\n").bytes().chain(packed).collect()
    }
}

pub struct JpegOptions {
    pub quality: u8,
    pub is_progressive: bool,
    pub is_optimized: bool,
}

impl Default for JpegOptions {
    fn default() -> Self {
        Self { quality: 75, is_progressive: false, is_optimized: false }
    }
}

/// Black or white, in a pattern that keeps a grey area grey.
fn dithered(grey: u8, at: usize, width: usize) -> u8 {
    const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    if grey > BAYER[at / width % 4][at % width % 4] * 16 + 8 { 255 } else { 0 }
}
