//! `rsvg-convert`, with librsvg's options for making a PNG.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lexopt::Arg::{Long, Short, Value};
use resvg::tiny_skia::Color;
use resvg::usvg;

use super::{positive, refuse, value};
use crate::files::{self, STANDARD_STREAM};
use crate::{Result, flaws, svg};

const USAGE: &str = "\
Usage: rsvg-convert [options] [FILE]
  -o, --output FILE            -f, --format png            -s, --stylesheet FILE
  -w, --width PIXELS           -h, --height PIXELS         -a, --keep-aspect-ratio
  -z, --zoom FACTOR            -x, --x-zoom FACTOR         -y, --y-zoom FACTOR
  -d, --dpi-x DPI              -p, --dpi-y DPI             -b, --background-color COLOUR
  -u, --unlimited              -v, --version
";

/// Each pair is across, then down.
#[derive(Default)]
struct Sizing {
    pixels: [Option<f64>; 2],
    zoom: [Option<f64>; 2],
    keeps_shape: bool,
}

pub fn run() -> Result {
    let (mut input, mut output) = (None, PathBuf::from(STANDARD_STREAM));
    let (mut sizing, mut dpi, mut background) = (Sizing::default(), [None; 2], Color::TRANSPARENT);
    let (mut parser, mut options) = (lexopt::Parser::from_env(), usvg::Options::default());
    while let Some(argument) = parser.next()? {
        match argument {
            Short('o') | Long("output") => output = parser.value()?.into(),
            Short('w') | Long("width") => sizing.pixels[0] = Some(pixels("-w", parser.value()?)?),
            Short('h') | Long("height") => sizing.pixels[1] = Some(pixels("-h", parser.value()?)?),
            Short('z') | Long("zoom") => {
                sizing.zoom = [Some(positive("-z", parser.value().ok())?); 2]
            }
            Short('x') | Long("x-zoom") => {
                sizing.zoom[0] = Some(positive("-x", parser.value().ok())?)
            }
            Short('y') | Long("y-zoom") => {
                sizing.zoom[1] = Some(positive("-y", parser.value().ok())?)
            }
            Short('d') | Long("dpi-x") => dpi[0] = Some(positive("-d", parser.value().ok())?),
            Short('p') | Long("dpi-y") => dpi[1] = Some(positive("-p", parser.value().ok())?),
            Short('a') | Long("keep-aspect-ratio") => sizing.keeps_shape = true,
            Short('b') | Long("background-color") => background = colour(parser.value()?)?,
            Short('s') | Long("stylesheet") => {
                options.style_sheet = Some(String::from_utf8(files::read(parser.value()?)?)?);
            }
            Short('f') | Long("format") => {
                let format = parser.value()?;
                if !format.eq_ignore_ascii_case("png") {
                    return refuse(format_args!("--format {}", format.display()), USAGE);
                }
            }
            // The cell's memory is the only limit.
            Short('u') | Long("unlimited") => {}
            Short('v') | Long("version") => {
                return files::print("rsvg-convert (cellkeep, on resvg)\n");
            }
            Short('?') | Long("help") => return files::print(USAGE),
            Value(path) if input.is_none() => input = Some(PathBuf::from(path)),
            Value(_) => return Err("a PNG can hold only one SVG".into()),
            Short(option) => return refuse(format_args!("-{option}"), USAGE),
            Long(option) => return refuse(format_args!("--{option}"), USAGE),
        }
    }
    let [across, down] = dpi.map(|dpi| dpi.map_or(options.dpi, |dpi| dpi as f32));
    if across != down {
        return Err("-d and -p must be given together, and be the same".into());
    }
    if sizing.zoom != [None; 2] && sizing.pixels != [None; 2] && !sizing.keeps_shape {
        return Err("a zoom can be combined with -w or -h only with -a".into());
    }
    options.dpi = across;
    let input = input.unwrap_or(STANDARD_STREAM.into());
    let folder = input.parent().unwrap_or(Path::new(""));
    let tree = svg::parse(&files::read(&input)?, &options, Some(folder))?;
    let [width, height] = sizing.apply([tree.size().width().into(), tree.size().height().into()]);
    let picture = svg::draw(&tree, width, height, background)?;
    flaws::tell("rsvg-convert", "The picture of the SVG");
    files::write(output, &picture.png()?)
}

impl Sizing {
    fn apply(&self, natural: [f64; 2]) -> [f64; 2] {
        let zoomed = [0, 1].map(|axis| natural[axis] * self.zoom[axis].unwrap_or(1.0));
        let scales = [0, 1].map(|axis| self.pixels[axis].map(|pixels| pixels / zoomed[axis]));
        let fitting = scales.into_iter().flatten().reduce(f64::min).unwrap_or(1.0);
        match self.pixels {
            // With a zoom, the width and the height are only bounds.
            _ if self.zoom != [None; 2] => zoomed.map(|side| side * fitting.min(1.0)),
            [Some(width), Some(height)] if !self.keeps_shape => [width, height],
            _ => zoomed.map(|side| side * fitting),
        }
    }
}

fn pixels(option: &str, text: OsString) -> Result<f64> {
    positive(option, Some(text.to_string_lossy().trim_end_matches("px").into()))
}

fn colour(text: OsString) -> Result<Color> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(Color::TRANSPARENT);
    }
    let svgtypes::Color { red, green, blue, alpha } = value("-b", Some(text))?;
    Ok(Color::from_rgba8(red, green, blue, alpha))
}
