//! `pdftoppm`, with poppler's options, sizes and names of files.

use std::ffi::OsString;

use hayro_syntax::page::Page;

use super::{positive, refuse, value};
use crate::files::{self, STANDARD_STREAM};
use crate::pdf::{self, POINTS_PER_INCH, View};
use crate::picture::{Colours, JpegOptions, Picture, Size, whole_pixels};
use crate::{Result, flaws};

const USAGE: &str = "\
Usage: pdftoppm [options] [PDF-file [prefix]]
  Format:    -png, -jpeg, -jpegopt quality=N,progressive=y,optimize=y, -gray, -mono
  Pages:     -f N, -l N, -o, -e, -singlefile
  Size:      -r DPI, -rx DPI, -ry DPI, -scale-to N, -scale-to-x N, -scale-to-y N
  Crop:      -x N, -y N, -W N, -H N, -sz N, -cropbox
  Passwords: -upw TEXT, -opw TEXT
  Other:     -aa yes|no, -aaVector yes|no, -hide-annotations, -sep TEXT, -forcenum, -progress, -q, -v
";

#[derive(Default, Clone, Copy)]
enum Format {
    #[default]
    Netpbm,
    Png,
    Jpeg,
}

/// Each pair is across, then down. A size or page that is not above 0 is not given.
#[derive(Default)]
struct Options {
    paths: Vec<OsString>,
    passwords: Vec<String>,
    first: i64,
    last: i64,
    /// The remainder of the wanted pages' numbers when divided by 2.
    parity: Option<usize>,
    is_single_file: bool,
    is_always_numbered: bool,
    separator: Option<String>,
    resolution: [Option<f64>; 2],
    longer_side: i32,
    sides: [i32; 2],
    crop_start: [u32; 2],
    crop_size: [i32; 2],
    uses_crop_box: bool,
    style: pdf::Style,
    format: Format,
    jpeg: JpegOptions,
    is_quiet: bool,
    tells_progress: bool,
}

pub fn run() -> Result {
    let Some(options) = Options::parse()? else { return Ok(()) };
    let input = options.paths.first().map_or(STANDARD_STREAM.as_ref(), OsString::as_os_str);
    let document = pdf::open(files::read(input)?, &options.passwords)?;
    let count = document.pages().len();
    let first = usize::try_from(options.first.max(1)).unwrap_or(usize::MAX);
    let last = usize::try_from(options.last).ok().filter(|last| (1..count).contains(last));
    let last = last.unwrap_or(count);
    pdf::page(&document, first)?;
    if first > last {
        return Err(format!("the first page, {first}, is after the last, {last}").into());
    }
    let last = if options.is_single_file { first } else { last };
    let is_wanted = |number: &usize| options.parity.is_none_or(|odd| number % 2 == odd);
    if first == last && !is_wanted(&first) {
        return Err(format!("-o or -e leaves out page {first}, which is the only one").into());
    }
    for number in (first..=last).filter(is_wanted) {
        let picture = options.draw(pdf::page(&document, number)?)?;
        if !options.is_quiet {
            flaws::tell("pdftoppm", &format!("The picture of page {number}"));
        }
        // poppler's PNG and JPEG have three channels, even when they are grey.
        let (bytes, extension) = match (options.format, options.style.colours) {
            (Format::Png, _) => (picture.in_colour().png()?, "png"),
            (Format::Jpeg, _) => (picture.in_colour().jpeg(&options.jpeg)?, "jpg"),
            (Format::Netpbm, Colours::BlackAndWhite) => (picture.netpbm(), "pbm"),
            (Format::Netpbm, Colours::Grey) => (picture.netpbm(), "pgm"),
            (Format::Netpbm, _) => (picture.netpbm(), "ppm"),
        };
        let path = options.output(number, count, extension);
        files::write(path.as_deref().unwrap_or(STANDARD_STREAM.as_ref()), &bytes)?;
        if options.tells_progress {
            eprintln!("{number} {last} {}", path.unwrap_or_default().display());
        }
    }
    Ok(())
}

impl Options {
    /// Gives nothing if the arguments only asked for help or the version.
    fn parse() -> Result<Option<Self>> {
        let (mut this, mut arguments) = (Self::default(), std::env::args_os().skip(1));
        while let Some(argument) = arguments.next() {
            let option = &*argument.to_string_lossy();
            let mut next = || arguments.next();
            match option {
                "-f" => this.first = value(option, next())?,
                "-l" => this.last = value(option, next())?,
                "-o" => this.parity = Some(1),
                "-e" => this.parity = Some(0),
                "-singlefile" => this.is_single_file = true,
                "-forcenum" => this.is_always_numbered = true,
                "-sep" => this.separator = Some(value(option, next())?),
                "-r" => this.resolution = [Some(positive(option, next())?); 2],
                "-rx" => this.resolution[0] = Some(positive(option, next())?),
                "-ry" => this.resolution[1] = Some(positive(option, next())?),
                "-scale-to" => this.longer_side = value(option, next())?,
                "-scale-to-x" => this.sides[0] = value(option, next())?,
                "-scale-to-y" => this.sides[1] = value(option, next())?,
                "-x" => this.crop_start[0] = value(option, next())?,
                "-y" => this.crop_start[1] = value(option, next())?,
                "-W" => this.crop_size[0] = value(option, next())?,
                "-H" => this.crop_size[1] = value(option, next())?,
                "-sz" => this.crop_size = [value(option, next())?; 2],
                "-cropbox" => this.uses_crop_box = true,
                "-hide-annotations" => this.style.has_annotations = false,
                "-mono" => this.style.colours = Colours::BlackAndWhite,
                "-gray" => this.style.colours = Colours::Grey,
                "-png" => this.format = Format::Png,
                "-jpeg" => this.format = Format::Jpeg,
                "-jpegopt" => this.jpeg = jpeg_options(&value::<String>(option, next())?)?,
                "-aa" | "-aaVector" => match &*value::<String>(option, next())? {
                    "yes" => {}
                    "no" => this.style.is_smooth = false,
                    _ => return Err(format!("{option} must be yes or no").into()),
                },
                "-upw" | "-opw" => this.passwords.push(value(option, next())?),
                "-q" => this.is_quiet = true,
                "-progress" => this.tells_progress = true,
                "-h" | "-help" | "--help" | "-?" => return files::print(USAGE).map(|()| None),
                "-v" => {
                    eprintln!("pdftoppm version {} (cellkeep, on hayro)", super::POPPLER_VERSION);
                    return Ok(None);
                }
                "--" => this.paths.extend(&mut arguments),
                _ if option.starts_with('-') && option.len() > 1 => return refuse(option, USAGE),
                _ => this.paths.push(argument.clone()),
            }
        }
        if this.paths.len() > 2 {
            return Err(format!("it takes one PDF and one prefix\n{}", USAGE.trim_end()).into());
        }
        Ok(Some(this))
    }

    fn draw<'a>(&self, page: &'a Page<'a>) -> Result<Picture> {
        let view = View::new(page, self.uses_crop_box)?;
        let (points, scale) = ([view.width, view.height], self.scale(page, &view));
        let [width, height] = [0, 1].map(|axis| {
            let rest = whole_pixels(points[axis] * scale[axis]) - f64::from(self.crop_start[axis]);
            if self.crop_size[axis] > 0 { rest.min(self.crop_size[axis].into()) } else { rest }
        });
        if width < 1.0 || height < 1.0 {
            return Err("-x and -y are outside the page".into());
        }
        let [left, top] = self.crop_start.map(f64::from);
        let transform = view.transform.then_scale_non_uniform(scale[0], scale[1]);
        let transform = transform.then_translate((-left, -top).into());
        let mut picture = pdf::draw(page, transform, Size::new(width, height)?, &self.style);
        picture.resolution = Some(scale.map(|scale| scale * POINTS_PER_INCH));
        Ok(picture)
    }

    /// Pixels for each point.
    fn scale(&self, page: &Page, view: &View) -> [f64; 2] {
        if self.longer_side > 0 {
            return [f64::from(self.longer_side) / view.width.max(view.height); 2];
        }
        let points = [view.width, view.height];
        // poppler applies these options before it rotates the page.
        let (mut sides, mut resolution) = (self.sides, self.resolution);
        if matches!(pdf::degrees(page), 90 | 270) {
            sides.reverse();
            resolution.reverse();
        }
        let fitted = |axis: usize| f64::from(sides[axis]) / points[axis];
        [0, 1].map(|axis| match (sides[axis], sides[1 - axis]) {
            (1.., _) => fitted(axis),
            (-1, 1..) => fitted(1 - axis),
            _ => resolution[axis].unwrap_or(150.0) / POINTS_PER_INCH,
        })
    }

    /// The file for a page, or none for standard output.
    fn output(&self, number: usize, count: usize, extension: &str) -> Option<OsString> {
        let mut path = self.paths.get(1)?.clone();
        if !self.is_single_file || self.is_always_numbered {
            let (separator, digits) = (self.separator.as_deref(), count.to_string().len());
            path.push(format!("{}{number:0digits$}", separator.unwrap_or("-")));
        }
        path.push(format!(".{extension}"));
        Some(path)
    }
}

fn jpeg_options(list: &str) -> Result<JpegOptions> {
    let mut options = JpegOptions::default();
    for option in list.split(',') {
        match option.split_once('=') {
            Some(("quality", text)) if let Ok(quality @ 0..=100) = text.parse::<u8>() => {
                options.quality = quality.max(1);
            }
            Some(("progressive", is @ ("y" | "n"))) => options.is_progressive = is == "y",
            Some(("optimize", is @ ("y" | "n"))) => options.is_optimized = is == "y",
            _ => return refuse(format_args!("-jpegopt {option}"), USAGE),
        }
    }
    Ok(options)
}
