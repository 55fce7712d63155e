//! `cellkeep-draw`, by which the host and Python's driver draw a document for a reply.
//!
//! It prints two lines: the number of pages, and a PNG in base64.

use base64::prelude::{BASE64_STANDARD, Engine};
use lexopt::Arg::Long;
use resvg::tiny_skia::Color;

use super::{positive, refuse, value};
use crate::picture::Size;
use crate::{Result, files, flaws, pdf, svg};

const NAME: &str = "cellkeep-draw";
const USAGE: &str =
    "Usage: cellkeep-draw [--svg] [--page N] [--at-least PIXELS] [--at-most PIXELS] < FILE\n";
/// Enough to read a footnote.
const DOTS_PER_INCH: f64 = 150.0;
/// In pixels for each point of a PDF, or for each unit of an SVG.
const SMALLEST_LEGIBLE: f64 = 0.6;

pub fn run() -> Result {
    let (mut is_svg, mut number, mut at_least, mut at_most) = (false, 1, 1.0, f64::MAX);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("svg") => is_svg = true,
            Long("page") => number = value("--page", parser.value().ok())?,
            Long("at-least") => at_least = positive("--at-least", parser.value().ok())?,
            Long("at-most") => at_most = positive("--at-most", parser.value().ok())?,
            Long("help") => return files::print(USAGE),
            Long(option) => return refuse(format_args!("--{option}"), USAGE),
            other => return Err(other.unexpected().into()),
        }
    }
    // The bounds are on the longer side.
    let fitted = |scale: f64, width: f64, height: f64| {
        let side = width.max(height);
        let fitted = (side * scale).max(at_least).min(at_most) / side;
        if fitted < SMALLEST_LEGIBLE {
            log::warn!("it is shrunk {:.1} times to fit, so fine detail is lost", 1.0 / fitted);
        }
        fitted
    };
    let bytes = files::read(files::STANDARD_STREAM)?;
    let (pages, picture) = if is_svg {
        let tree = svg::parse(&bytes, &Default::default(), None)?;
        let (width, height) = (tree.size().width().into(), tree.size().height().into());
        let scale = fitted(1.0, width, height);
        let picture = svg::draw(&tree, width * scale, height * scale, Color::WHITE)?;
        flaws::tell(NAME, "The picture of the SVG");
        (1, picture)
    } else {
        let document = pdf::open(bytes, &[])?;
        let page = pdf::page(&document, number)?;
        let view = pdf::View::new(page, true)?;
        let scale = fitted(DOTS_PER_INCH / pdf::POINTS_PER_INCH, view.width, view.height);
        let size = Size::new(view.width * scale, view.height * scale)?;
        let picture = pdf::draw(page, view.transform.then_scale(scale), size, &Default::default());
        flaws::tell(NAME, &format!("The picture of page {number}"));
        (document.pages().len(), picture)
    };
    let png = picture.grey_if_colourless().png()?;
    files::print(&format!("{pages}\n{}\n", BASE64_STANDARD.encode(png)))
}
