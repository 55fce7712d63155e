//! Chooses the fonts for an SVG's text.

use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver, FontStyle};

use crate::fonts::{self, FILES, Style};

/// A key holds the index of a file in its upper half, and that of a face in its lower.
pub struct Installed;

impl FontResolver for Installed {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let style = style_of(font);
        font.families().iter().find_map(|family| select(family, style)).or_else(|| {
            if let Some(FontFamily::Named(name)) = font.families().first() {
                log::warn!(target: "replaced font", "{name}");
            }
            select(&FontFamily::SansSerif, style)
        })
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        // DejaVu has the most symbols, but Noto is better at joining Arabic. CJK is the largest.
        let rank = |family: &str| match family {
            fonts::SANS if !matches!(character, '\u{600}'..='\u{6ff}') => 0,
            fonts::CJK => 2,
            _ if family.starts_with("noto") => 1,
            _ => 3,
        };
        let mut families = Vec::from_iter(FILES.iter().map(|file| file.family.as_str()));
        families.sort_by_key(|family| rank(family));
        families.dedup();
        let region = match character {
            '\u{3040}'..='\u{30ff}' => "jp",
            '\u{ac00}'..='\u{d7af}' => "kr",
            _ => "sc",
        };
        let files = families.iter().filter_map(|family| fonts::find(family, style_of(font)));
        let mut keys =
            files.filter(|file| FILES[*file].has(character)).map(|file| key(file, region));
        keys.find(|key| !used.contains(key))
    }

    fn load(&self, FontKey(key): FontKey) -> Option<FontData> {
        Some(FontData { data: FILES.get((key >> 32) as usize)?.bytes().clone(), index: key as u32 })
    }
}

fn select(family: &FontFamily, style: Style) -> Option<FontKey> {
    let name = match family {
        FontFamily::Named(name) => fonts::twin(name).map_or(fonts::simplified(name), String::from),
        FontFamily::Serif => fonts::SERIF.into(),
        FontFamily::Monospace => fonts::MONOSPACE.into(),
        FontFamily::SansSerif | FontFamily::Cursive | FontFamily::Fantasy => fonts::SANS.into(),
    };
    let (family, region) =
        name.strip_prefix(fonts::CJK).map_or((&*name, ""), |end| (fonts::CJK, end));
    Some(key(fonts::find(family, style)?, region))
}

fn key(file: usize, region: &str) -> FontKey {
    FontKey((file as u64) << 32 | u64::from(FILES[file].face_for(region)))
}

fn style_of(font: &Font) -> Style {
    Style { is_bold: font.weight() >= 600, is_italic: font.style() != FontStyle::Normal }
}
