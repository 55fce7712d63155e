//! Opens a PDF, and draws its pages with hayro.

mod checks;
mod stand_ins;

use std::sync::Arc;

use hayro::hayro_interpret::{InterpreterSettings, RenderContent};
use hayro::kurbo::{Affine, Rect};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::peniko::ImageAlphaType;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use hayro_syntax::page::{Page, Rotation};
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use crate::Result;
use crate::picture::{Colours, Picture, Size};

pub const POINTS_PER_INCH: f64 = 72.0;

/// Tries each password in turn, and then none.
pub fn open(bytes: Vec<u8>, passwords: &[String]) -> Result<Pdf> {
    let bytes = Arc::new(bytes);
    let mut opened = Err(LoadPdfError::Invalid);
    for password in passwords.iter().map(String::as_str).chain([""]) {
        opened = Pdf::new_with_password(bytes.clone(), password);
        if !matches!(opened, Err(LoadPdfError::Decryption(_))) {
            break;
        }
    }
    let cause = match opened {
        Ok(pdf) if pdf.pages().is_empty() => "the PDF has no page that can be read",
        Ok(pdf) => {
            checks::document(&pdf);
            return Ok(pdf);
        }
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected)) => {
            if passwords.iter().all(String::is_empty) {
                "the PDF is encrypted, and needs its password"
            } else {
                "the PDF is encrypted, and that is not its password"
            }
        }
        Err(LoadPdfError::Decryption(_)) => "the PDF's encryption is damaged or of an unknown kind",
        Err(LoadPdfError::Invalid) => checks::why_invalid(&bytes),
    };
    Err(cause.into())
}

/// The page with that number, counted from 1.
pub fn page(pdf: &Pdf, number: usize) -> Result<&Page<'_>> {
    let count = pdf.pages().len();
    let page = number.checked_sub(1).and_then(|index| pdf.pages().get(index));
    let plural = if count == 1 { "" } else { "s" };
    Ok(page.ok_or_else(|| format!("there is no page {number}: the PDF has {count} page{plural}"))?)
}

pub fn degrees(page: &Page) -> u16 {
    match page.rotation() {
        Rotation::None => 0,
        Rotation::Horizontal => 90,
        Rotation::Flipped => 180,
        Rotation::FlippedHorizontal => 270,
    }
}

/// A page as it is to be seen: upright, in points from its top left corner.
pub struct View {
    pub width: f64,
    pub height: f64,
    pub transform: Affine,
}

impl View {
    pub fn new(page: &Page, is_cropped: bool) -> Result<Self> {
        let cropped = Some(page.intersected_crop_box())
            .filter(|area| is_cropped && area.width() > 0.0 && area.height() > 0.0);
        let area = cropped.unwrap_or(page.media_box());
        if area.width() <= 0.0 || area.height() <= 0.0 {
            return Err("the page has no size".into());
        }
        let turn = Affine::new(match degrees(page) {
            90 => [0.0, 1.0, 1.0, 0.0, 0.0, 0.0],
            180 => [-1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            270 => [0.0, -1.0, -1.0, 0.0, 0.0, 0.0],
            _ => [1.0, 0.0, 0.0, -1.0, 0.0, 0.0],
        });
        let area = turn.transform_rect_bbox(Rect::new(area.x0, area.y0, area.x1, area.y1));
        let transform = turn.then_translate(-area.origin().to_vec2());
        Ok(Self { width: area.width(), height: area.height(), transform })
    }
}

pub struct Style {
    pub colours: Colours,
    pub is_smooth: bool,
    pub has_annotations: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { colours: Colours::Rgb, is_smooth: true, has_annotations: true }
    }
}

/// Draws on white. `transform` leads from the page's own coordinates to pixels.
pub fn draw<'a>(page: &'a Page<'a>, transform: Affine, size: Size, style: &Style) -> Picture {
    checks::contents(page);
    let mut render_content = RenderContent::PAGE;
    if style.has_annotations {
        checks::annotations(page);
        render_content |= RenderContent::ANNOTATIONS;
    }
    let interpreting = InterpreterSettings {
        font_resolver: Arc::new(stand_ins::choose),
        warning_sink: Arc::new(checks::on_warning),
        render_content,
        ..InterpreterSettings::default()
    };
    // A pixel is painted if an eighth of it is covered, so that a table's thin rules remain.
    let aliasing_threshold = (!style.is_smooth).then_some(32);
    let rendering = RenderSettings { aliasing_threshold, ..RenderSettings::default() };
    let mut context = RenderContext::new(size.width, size.height);
    // With a cache for each page, memory does not grow, and each page's flaws are all told.
    let cache = RenderCache::new();
    hayro::render_into(page, &cache, &interpreting, &rendering, &mut context, transform);
    context.flush();
    let mut pixmap = Pixmap::new(size.width, size.height);
    let on_white =
        RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
    context.render_with(&mut pixmap, &mut Resources::default(), on_white);
    Picture::new(size, pixmap.take_rgba8(ImageAlphaType::AlphaPremultiplied), style.colours)
}
