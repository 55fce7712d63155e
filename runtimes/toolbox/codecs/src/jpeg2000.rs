//! JPEG 2000. Pixels pass row by row with their samples together, and the low byte of each first.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::ptr;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use openjp2::{
    CODEC_FORMAT, COLOR_SPACE, Codec, OPJ_BOOL, Stream, opj_cparameters_t, opj_dparameters_t,
    opj_image, opj_image_comptparm,
};
use serde::Deserialize;

/// Leaves palettes to Pillow, which has read them.
const IGNORE_PALETTE: u32 = 1;
const MOST_RESOLUTIONS: u32 = 6;

thread_local! {
    /// The first thing that OpenJPEG complained of. It gives its reasons only to a callback.
    static COMPLAINT: RefCell<Option<String>> = const { RefCell::new(None) };
}

#[derive(Deserialize)]
struct Shape {
    /// Whether the codestream is inside a JP2 file.
    boxed: bool,
    width: u32,
    height: u32,
    samples: usize,
    /// Of one sample: 1 or 2.
    bytes: usize,
}

impl Shape {
    fn format(&self) -> CODEC_FORMAT {
        if self.boxed { CODEC_FORMAT::OPJ_CODEC_JP2 } else { CODEC_FORMAT::OPJ_CODEC_J2K }
    }

    fn bits(&self) -> u32 {
        if self.bytes == 1 { 8 } else { 16 }
    }
}

#[derive(Deserialize)]
pub struct Decoding {
    shape: Shape,
    /// How many times to halve the size.
    reduce: u32,
    /// How many layers of quality to read, or 0 for all.
    layers: u32,
}

impl Decoding {
    /// Writes a byte that is 1 if the colours are YCbCr, and then the pixels.
    pub fn run(&self, file: Vec<u8>, output: &mut impl Write) -> Result<()> {
        let (shape, image) = (&self.shape, self.decode(file)?);
        let components = image.comps().unwrap_or_default();
        let reduced = |length: u32| length.div_ceil(1 << self.reduce.min(31));
        let width = reduced(image.x1) - reduced(image.x0);
        let height = reduced(image.y1) - reduced(image.y0);
        ensure!(
            (width, height, components.len()) == (shape.width, shape.height, shape.samples),
            "its headers disagree on its size or its number of colours"
        );
        let first_coarse = components.iter().position(|c| (c.dx, c.dy) != (1, 1));
        ensure!(first_coarse.is_none() || shape.samples >= 3, "subsampled grey is not supported");
        let is_ycbcr = match image.color_space {
            COLOR_SPACE::OPJ_CLRSPC_SYCC => true,
            COLOR_SPACE::OPJ_CLRSPC_EYCC => bail!("its colour space, e-YCC, is not supported"),
            // Only differences of colour are stored more coarsely than the first component.
            COLOR_SPACE::OPJ_CLRSPC_UNKNOWN | COLOR_SPACE::OPJ_CLRSPC_UNSPECIFIED => {
                matches!(first_coarse, Some(1 | 2))
            }
            _ => false,
        };
        output.write_all(&[(is_ycbcr && shape.samples >= 3).into()])?;

        let pixel_bytes = shape.samples * shape.bytes;
        let mut row = vec![0; width as usize * pixel_bytes];
        for y in 0..height {
            for (index, c) in components.iter().enumerate() {
                let plane =
                    c.data().filter(|plane| !plane.is_empty()).context("it has no pixels")?;
                let stored = &plane[((y / c.dy).min(c.h - 1) * c.w) as usize..][..c.w as usize];
                let offset = if c.sgnd == 0 { 0 } else { 1 << (c.prec - 1) };
                for (x, pixel) in row.chunks_exact_mut(pixel_bytes).enumerate() {
                    let sample = stored[(x / c.dx as usize).min(stored.len() - 1)];
                    let sample = rescale(i64::from(sample) + offset, c.prec, shape.bits());
                    pixel[index * shape.bytes] = sample[0];
                    if shape.bytes == 2 {
                        pixel[index * 2 + 1] = sample[1];
                    }
                }
            }
            output.write_all(&row)?;
        }
        Ok(())
    }

    fn decode(&self, file: Vec<u8>) -> Result<Box<opj_image>> {
        let mut codec = listen_to(Codec::new_decoder(self.shape.format()))?;
        let mut parameters = opj_dparameters_t {
            cp_reduce: self.reduce,
            cp_layer: self.layers,
            flags: IGNORE_PALETTE,
            ..Default::default()
        };
        check(codec.setup_decoder(&mut parameters))?;
        check(codec.decoder_set_strict_mode(1))?;
        let mut stream = Stream::from_bytes(file);
        let mut image = codec.read_header(&mut stream).with_context(complaint)?;
        check(codec.decode(&mut stream, &mut image))?;
        check(codec.end_decompress(&mut stream))?;
        Ok(image)
    }
}

/// Shifts a sample to another depth, as Pillow does, and gives its two bytes.
fn rescale(sample: i64, from_bits: u32, to_bits: u32) -> [u8; 2] {
    let shifted = match from_bits.saturating_sub(to_bits) {
        0 => sample << (to_bits - from_bits),
        lost => (sample + (1 << (lost - 1))) >> lost,
    };
    (shifted.clamp(0, (1 << to_bits) - 1) as u16).to_le_bytes()
}

/// But for `shape` and `mode`, the fields are the options of Pillow's `save`.
#[derive(Deserialize)]
pub struct Encoding {
    shape: Shape,
    mode: String,
    tile_size: Option<(u16, u16)>,
    quality_mode: QualityMode,
    quality_layers: Option<Vec<f32>>,
    num_resolutions: u8,
    irreversible: bool,
    mct: bool,
}

#[derive(Deserialize)]
enum QualityMode {
    #[serde(rename = "rates")]
    Rates,
    #[serde(rename = "dB")]
    Decibels,
}

impl Encoding {
    pub fn run(&self, pixels: Vec<u8>, output: &mut impl Write) -> Result<()> {
        let mut image = self.image(&pixels)?;
        drop(pixels);
        let mut codec = listen_to(Codec::new_encoder(self.shape.format()))?;
        let file = SharedFile::default();
        let mut stream = Stream::from_writer(file.clone());
        check(codec.setup_encoder(&mut self.parameters(), &mut image))?;
        check(codec.start_compress(&mut image, &mut stream))?;
        check(codec.encode(&mut stream))?;
        check(codec.end_compress(&mut stream))?;
        Ok(output.write_all(file.0.borrow().get_ref())?)
    }

    fn image(&self, pixels: &[u8]) -> Result<Box<opj_image>> {
        let Shape { width: w, height: h, samples, bytes, .. } = self.shape;
        let colours = match self.mode.as_str() {
            "RGB" | "RGBA" => COLOR_SPACE::OPJ_CLRSPC_SRGB,
            "YCbCr" => COLOR_SPACE::OPJ_CLRSPC_SYCC,
            "CMYK" => COLOR_SPACE::OPJ_CLRSPC_CMYK,
            _ => COLOR_SPACE::OPJ_CLRSPC_GRAY,
        };
        let prec = self.shape.bits();
        let layout =
            opj_image_comptparm { dx: 1, dy: 1, w, h, x0: 0, y0: 0, prec, bpp: prec, sgnd: 0 };
        let mut image = opj_image::create(&vec![layout; samples], colours).context("no memory")?;
        (image.x1, image.y1) = (w, h);
        for (index, component) in image.comps_mut().unwrap_or_default().iter_mut().enumerate() {
            component.alpha = (self.mode.ends_with('A') && index == samples - 1).into();
            let given = pixels.chunks_exact(bytes).skip(index).step_by(samples);
            for (sample, bytes) in component.data_mut().unwrap_or_default().iter_mut().zip(given) {
                *sample = bytes.iter().rfold(0, |sum, &byte| sum << 8 | i32::from(byte));
            }
        }
        Ok(image)
    }

    fn parameters(&self) -> opj_cparameters_t {
        let mut parameters = opj_cparameters_t {
            irreversible: self.irreversible.into(),
            tcp_mct: (self.mct && self.shape.samples == 3).into(),
            ..Default::default()
        };
        let mut shortest_side = self.shape.width.min(self.shape.height);
        if let Some((width @ 1.., height @ 1..)) = self.tile_size {
            parameters.tile_size_on = 1;
            (parameters.cp_tdx, parameters.cp_tdy) = (width.into(), height.into());
            shortest_side = width.min(height).into();
        }
        parameters.numresolution = match self.num_resolutions {
            0 => (shortest_side.max(1).ilog2() + 1).min(MOST_RESOLUTIONS).cast_signed(),
            given => given.into(),
        };
        // One layer whose target is 0 loses nothing.
        let layers = self.quality_layers.as_deref().filter(|l| !l.is_empty()).unwrap_or(&[0.0]);
        let (chosen, targets) = match self.quality_mode {
            QualityMode::Rates => (&mut parameters.cp_disto_alloc, &mut parameters.tcp_rates),
            QualityMode::Decibels => {
                (&mut parameters.cp_fixed_quality, &mut parameters.tcp_distoratio)
            }
        };
        *chosen = 1;
        for (target, layer) in targets.iter_mut().zip(layers) {
            *target = *layer;
            parameters.tcp_numlayers += 1;
        }
        parameters
    }
}

fn listen_to(codec: Option<Codec>) -> Result<Codec> {
    unsafe extern "C" fn note(message: *const c_char, _: *mut c_void) {
        // SAFETY: OpenJPEG passes a C string that outlives the call.
        let message = unsafe { CStr::from_ptr(message) }.to_string_lossy();
        COMPLAINT.with_borrow_mut(|first| _ = first.get_or_insert_with(|| message.trim().into()));
    }
    let mut codec = codec.context("no memory")?;
    codec.set_error_handler(Some(note), ptr::null_mut());
    Ok(codec)
}

fn complaint() -> String {
    COMPLAINT.take().unwrap_or_else(|| "it is damaged".into())
}

fn check(succeeded: OPJ_BOOL) -> Result<()> {
    ensure!(succeeded != 0, complaint());
    Ok(())
}

/// A stream keeps its writer, and goes back to fill in lengths, which a pipe cannot do.
#[derive(Clone, Default)]
struct SharedFile(Rc<RefCell<Cursor<Vec<u8>>>>);

impl Write for SharedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.borrow_mut().seek(to)
    }
}
