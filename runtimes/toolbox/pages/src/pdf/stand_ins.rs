//! Chooses a font to stand in for one that a PDF names but does not hold.

use hayro::hayro_interpret::font::{FallbackFontQuery, FontData, FontQuery};
use hayro::hayro_interpret::hayro_cmap::CidFamily;

use crate::fonts::{self, FILES, Style};

/// Gives a font's file, and the index of a face in it.
pub fn choose(query: &FontQuery) -> Option<(FontData, u32)> {
    Some(match query {
        // hayro has its own Symbol and Zapf Dingbats.
        FontQuery::Standard(font) => {
            let name = font.postscript_name();
            let twin = fonts::twin(name).and_then(|twin| load(twin, Style::in_name(name), ""));
            twin.unwrap_or_else(|| font.get_font_data())
        }
        FontQuery::Fallback(font) => {
            with_many_characters(font).unwrap_or_else(|| font.pick_standard_font().get_font_data())
        }
    })
}

fn with_many_characters(font: &FallbackFontQuery) -> Option<(FontData, u32)> {
    let style = Style { is_bold: font.is_bold, is_italic: font.is_italic };
    // Like the standard 14, the fonts for these collections are expected of every viewer.
    let region = match font.character_collection.as_ref().map(|collection| &collection.family) {
        Some(CidFamily::AdobeJapan1) => "jp",
        Some(CidFamily::AdobeGB1) => "sc",
        Some(CidFamily::AdobeCNS1) => "tc",
        Some(CidFamily::AdobeKorea1) => "kr",
        _ => {
            let name = font.post_script_name.as_deref().unwrap_or("one without a name");
            log::warn!(target: "replaced font", "{name}");
            let family = match (font.is_fixed_pitch, font.is_serif) {
                (true, _) => fonts::MONOSPACE,
                (_, true) => fonts::SERIF,
                _ => fonts::SANS,
            };
            return load(family, style, "");
        }
    };
    load(fonts::CJK, style, region)
}

fn load(family: &str, style: Style, region: &str) -> Option<(FontData, u32)> {
    let file = &FILES[fonts::find(family, style)?];
    Some((file.bytes().clone(), file.face_for(region)))
}
