//! Parses an SVG with usvg, and draws it with resvg.

mod checks;
mod typefaces;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{ImageHrefResolver, Options, Resolvers, Tree, roxmltree};

use crate::Result;
use crate::picture::{Colours, Picture, Size};

/// Linked images are read from `folder`, if there is one.
pub fn parse(bytes: &[u8], options: &Options, folder: Option<&Path>) -> Result<Tree> {
    let mut unpacked = Vec::new();
    let is_packed = bytes.starts_with(b"\x1f\x8b");
    if is_packed {
        let read = flate2::read::GzDecoder::new(bytes).read_to_end(&mut unpacked);
        read.map_err(|error| format!("the compressed SVG is damaged: {error}"))?;
    }
    let text = decode(if is_packed { &unpacked } else { bytes })?;
    if text.trim().is_empty() {
        return Err("the file is empty".into());
    }
    let with_entities = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text.trim_start(), with_entities)
        .map_err(|error| format!("the file is not well-formed XML: {error}"))?;
    checks::document(&document)?;

    let (from_data, from_file) =
        (ImageHrefResolver::default_data_resolver(), ImageHrefResolver::default_string_resolver());
    let image_href = ImageHrefResolver {
        // The contents tell an image's format more surely than its label does.
        resolve_data: Box::new(move |_, data, options, resolvers| {
            from_data("text/plain", data, options, resolvers)
        }),
        resolve_string: Box::new(move |link, options, resolvers| {
            let path = folder.map(|folder| folder.join(link.trim_start_matches("file://")));
            let Some(path) = path.filter(|path| path.is_file()) else {
                log::warn!("the image '{link}' is outside the file, and is left out");
                return None;
            };
            from_file(&path.to_string_lossy(), options, resolvers)
        }),
    };
    let resolvers = Resolvers { image_href, font: &typefaces::Installed };
    Ok(Tree::from_xmltree(&document, options, &resolvers)?)
}

/// Decodes by the byte order mark, or else by the XML declaration.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let declaration =
        bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split(|b| *b == b'>').next());
    let declaration = String::from_utf8_lossy(declaration.unwrap_or_default());
    let label =
        declaration.split_once("encoding").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let declared = label.and_then(|label| Encoding::for_label(label.as_bytes()));
    // Text is often saved again as UTF-8, with its old declaration left in place.
    let encoding = declared.filter(|_| str::from_utf8(bytes).is_err()).unwrap_or(UTF_8);
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, used, true) => Err(format!("the file is not an SVG in {}", used.name()).into()),
    }
}

/// Stretches the SVG to `width` by `height` pixels.
pub fn draw(tree: &Tree, width: f64, height: f64, background: Color) -> Result<Picture> {
    let size = Size::new(width, height)?;
    let mut pixmap = Pixmap::new(size.width.into(), size.height.into()).ok_or("it has no size")?;
    pixmap.fill(background);
    let (across, down) = (pixmap.width() as f32, pixmap.height() as f32);
    let scale = Transform::from_scale(across / tree.size().width(), down / tree.size().height());
    resvg::render(tree, scale, &mut pixmap.as_mut());
    Ok(if pixmap.pixels().iter().all(|pixel| pixel.is_opaque()) {
        Picture::new(size, pixmap.take(), Colours::Rgb)
    } else {
        Picture::new(size, pixmap.take_demultiplied(), Colours::Rgba)
    })
}
