//! `jbig2dec`, which pypdf starts for each JBIG2 picture.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use hayro_jbig2::{DecodeError, DecodeSettings, File, Globals, Page, ParseError};
use lexopt::prelude::*;

const USAGE: &str = "usage: jbig2dec [-e] [-q] [-t png|pbm] [-M BYTES] [-o OUTPUT] [GLOBALS] FILE";

pub fn run() -> Result<()> {
    let mut settings = DecodeSettings::default();
    let (mut embedded, mut format, mut output, mut paths) = (false, None, None, Vec::new());
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Short('e') | Long("embedded") => embedded = true,
            Short('t') | Long("format") => format = Some(parser.value()?),
            Short('o') | Long("output") => output = Some(PathBuf::from(parser.value()?)),
            Short('M') => settings.memory_limit = Some(parser.value()?.parse()?).filter(|&n| n > 0),
            Short('q') | Long("quiet") => {}
            Short('h') | Long("help") => return Ok(writeln!(io::stdout(), "{USAGE}")?),
            Value(path) => paths.push(PathBuf::from(path)),
            other => bail!("{}\n{USAGE}", other.unexpected()),
        }
    }
    let (globals, path) = match &paths[..] {
        [path] => (None, path),
        [globals, path] => (Some(read(globals)?), path),
        _ => bail!(USAGE),
    };
    let is_png = match format {
        Some(name) if name == "png" => true,
        Some(name) if name == "pbm" => false,
        Some(name) => bail!("the format {} is neither png nor pbm", name.display()),
        None => output.as_ref().is_none_or(|path| path.extension() != Some("pbm".as_ref())),
    };
    let data = read(path)?;
    let pictures = if embedded || globals.is_some() {
        convert_embedded(&data, globals.as_deref(), &settings, is_png)
    } else {
        convert_file(&data, &settings, is_png)
    };
    let pictures = pictures.with_context(|| format!("cannot decode {}", path.display()))?;
    let output = output.unwrap_or_else(|| {
        Path::new(path.file_name().unwrap_or_default()).with_extension(if is_png {
            "png"
        } else {
            "pbm"
        })
    });
    if output == Path::new("-") {
        io::stdout().write_all(&pictures)?;
        return Ok(io::stdout().flush()?);
    }
    fs::write(&output, pictures).with_context(|| format!("cannot write {}", output.display()))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn convert_embedded(
    data: &[u8],
    globals: Option<&[u8]>,
    settings: &DecodeSettings,
    is_png: bool,
) -> Result<Vec<u8>> {
    // A PDF's stream often ends with a line break that belongs to no segment.
    let whole = [data, data.trim_ascii_end()].map(|data| Page::new_embedded(data, None, &strict()));
    if whole.iter().all(is_cut_short) {
        bail!("it is truncated");
    }
    let globals = globals.map(|globals| Globals::new(globals, settings)).transpose()?;
    convert_page(&Page::new_embedded(data, globals.as_ref(), settings)?, is_png)
}

/// The pictures of all the pages, one after another.
fn convert_file(data: &[u8], settings: &DecodeSettings, is_png: bool) -> Result<Vec<u8>> {
    if is_cut_short(&File::new(data, &strict())) {
        bail!("it is truncated");
    }
    let file = File::new(data, settings)?;
    if file.page_count() == 0 {
        bail!("it has no page");
    }
    let pictures = file.pages().map(|page| convert_page(&page, is_png));
    Ok(pictures.collect::<Result<Vec<_>>>()?.concat())
}

/// Real files break small rules, so they are decoded leniently. But that takes a truncated one for
/// a blank page, so they are first parsed with these settings.
fn strict() -> DecodeSettings {
    DecodeSettings { strict: true, ..DecodeSettings::default() }
}

fn is_cut_short<T>(parsed: &hayro_jbig2::Result<T>) -> bool {
    matches!(parsed, Err(DecodeError::Parse(ParseError::UnexpectedEof)))
}

fn convert_page(page: &Page<'_>, is_png: bool) -> Result<Vec<u8>> {
    let bitmap = page.decode()?;
    let (width, height) = (bitmap.width(), bitmap.height());
    // A set bit is black in JBIG2 and PBM, and white in PNG.
    let flip = if is_png { u32::MAX } else { 0 };
    let pixels = Vec::from_iter(bitmap.rows().flat_map(|row| {
        row.iter().flat_map(|word| (word ^ flip).to_be_bytes()).take(width.div_ceil(8) as usize)
    }));
    if !is_png {
        return Ok([format!("P4\n{width} {height}\n").into_bytes(), pixels].concat());
    }
    let mut picture = Vec::new();
    let mut encoder = png::Encoder::new(&mut picture, width, height);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(picture)
}
