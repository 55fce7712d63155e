//! Finds what hayro would pass over in silence, and logs it for [`crate::flaws`].

use hayro::hayro_interpret::InterpreterWarning;
use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_syntax::page::Page;
use log::warn;

/// The flags of an annotation that viewers do not show.
const HIDDEN: u32 = 1 << 1 | 1 << 5;

pub fn why_invalid(bytes: &[u8]) -> &'static str {
    if bytes.is_empty() {
        "the file is empty"
    } else if bytes.starts_with(b"PK") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        "the file is not a PDF, but an archive or an Office document"
    } else if !contains(bytes, b"%PDF-") {
        "the file is not a PDF"
    } else if is_cut_short(bytes) {
        "the PDF is cut short"
    } else {
        "the PDF is damaged"
    }
}

pub fn document(pdf: &Pdf) {
    if is_cut_short(pdf.data().as_ref()) {
        warn!("the PDF is cut short");
    }
    let root = pdf.xref().get::<Dict>(pdf.xref().root_id());
    let promised = root.and_then(|root| root.get::<Dict>(b"Pages")?.get::<usize>(b"Count"));
    let found = pdf.pages().len();
    if let Some(promised) = promised.filter(|promised| *promised > found) {
        warn!("only {found} of {promised} pages were found, so their numbers may have moved");
    }
}

pub fn contents(page: &Page) {
    let is_sound = |stream: Stream| stream.decoded_data().is_ok();
    let is_whole = match page.raw().get::<Object>(b"Contents") {
        Some(Object::Array(parts)) => {
            let sound = parts.filter_iter::<Stream>().map(is_sound).filter(|is_sound| *is_sound);
            sound.count() == parts.raw_iter().count()
        }
        Some(Object::Stream(_)) => page.page_stream().is_some(),
        _ => page.raw().get_ref(b"Contents").is_none(),
    };
    if !is_whole {
        warn!("the page's contents are missing or damaged");
    }
}

/// An annotation is drawn from its stored appearance. Some programs leave that to the viewer.
pub fn annotations(page: &Page) {
    let Some(annotations) = page.raw().get::<Array>(b"Annots") else { return };
    if annotations.filter_iter::<Dict>().count() < annotations.raw_iter().count() {
        warn!("an annotation or a form field is missing or damaged");
    }
    for annotation in annotations.filter_iter::<Dict>() {
        let kind = annotation.get::<Name>(b"Subtype");
        match kind.as_ref().map_or("", Name::as_str) {
            _ if annotation.get::<u32>(b"F").is_some_and(|flags| flags & HIDDEN != 0) => {}
            "" | "Link" | "Popup" => {}
            "Widget" if hides_its_value(&annotation) => {
                warn!("a form field's value has no stored appearance, and is left out");
            }
            "Widget" => {}
            _ if annotation.get::<Dict>(b"AP").is_some() => {}
            kind => warn!("a {kind} annotation has no stored appearance, and is left out"),
        }
    }
}

fn hides_its_value(field: &Dict) -> bool {
    let value = field.get::<Object>(b"V").or_else(|| field.get::<Dict>(b"Parent")?.get(b"V"));
    let appearance = field.get::<Dict>(b"AP");
    match value {
        Some(Object::String(text)) if !matches!(text.as_bytes(), b"" | b"\xfe\xff") => {
            let stream = appearance.and_then(|appearance| appearance.get::<Stream>(b"N"));
            let drawing = stream.and_then(|stream| stream.decoded_data().ok()).unwrap_or_default();
            ![b"Tj", b"TJ", b"Do"].iter().any(|operator| contains(&drawing, *operator))
        }
        Some(Object::Name(state)) => state.as_str() != "Off" && appearance.is_none(),
        _ => false,
    }
}

pub fn on_warning(warning: InterpreterWarning) {
    match warning {
        InterpreterWarning::UnsupportedFont => {
            warn!("a font is damaged, so its text may be wrong or absent");
        }
        InterpreterWarning::ImageDecodeFailure => warn!("an image cannot be decoded"),
        // An unticked box has no appearance, and `annotations` tells of the rest.
        InterpreterWarning::UnresolvedAnnotationAppearance => {}
        other => warn!("{other:?}"),
    }
}

/// Whether an object follows the last mark of the end, or there is no such mark.
fn is_cut_short(bytes: &[u8]) -> bool {
    bytes.windows(5).rfind(|word| matches!(*word, b"%%EOF" | b"endob")) != Some(b"%%EOF")
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
