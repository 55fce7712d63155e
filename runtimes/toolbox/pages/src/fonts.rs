//! Finds the fonts in `/usr/share/fonts`. They are chosen by their files' names, so that only
//! those which a picture needs are read.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

const FOLDER: &str = "/usr/share/fonts";

pub const SANS: &str = "dejavusans";
pub const SERIF: &str = "dejavuserif";
pub const MONOSPACE: &str = "dejavusansmono";
pub const HELVETICA: &str = "texgyreheros";
pub const TIMES: &str = "texgyretermes";
pub const COURIER: &str = "texgyrecursor";
pub const CJK: &str = "notosanscjk";

/// How the names of common fonts begin, and the family here that has the same widths.
const TWINS: [(&str, &str); 7] = [
    ("arial", HELVETICA),
    ("helvetica", HELVETICA),
    ("liberationsans", HELVETICA),
    ("times", TIMES),
    ("liberationserif", TIMES),
    ("courier", COURIER),
    ("liberationmono", COURIER),
];

/// Sorted by path.
pub static FILES: LazyLock<Vec<FontFile>> = LazyLock::new(|| {
    let (mut paths, mut folders) = (Vec::new(), vec![PathBuf::from(FOLDER)]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("ttf" | "otf" | "ttc") => paths.push(path),
                _ => folders.push(path),
            }
        }
    }
    paths.sort();
    paths.into_iter().map(FontFile::new).collect()
});

#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub is_bold: bool,
    pub is_italic: bool,
}

impl Style {
    pub fn in_name(name: &str) -> Self {
        let name = name.to_lowercase();
        let is_italic = name.contains("italic") || name.contains("oblique");
        Self { is_bold: name.contains("bold"), is_italic }
    }
}

pub struct FontFile {
    pub path: PathBuf,
    /// As [`simplified`] gives it.
    pub family: String,
    pub style: Style,
    bytes: OnceLock<Arc<Vec<u8>>>,
}

impl FontFile {
    fn new(path: PathBuf) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (family, style) = name.split_once('-').unwrap_or((&name, ""));
        let (family, style) = (simplified(family), Style::in_name(style));
        Self { path, family, style, bytes: OnceLock::new() }
    }

    pub fn bytes(&self) -> &Arc<Vec<u8>> {
        self.bytes.get_or_init(|| fs::read(&self.path).unwrap_or_default().into())
    }

    pub fn faces(&self) -> impl Iterator<Item = FontRef<'_>> {
        FontRef::fonts(self.bytes()).flatten()
    }

    /// The index of the face for a region such as `jp`, in a collection that has one for each.
    pub fn face_for(&self, region: &str) -> u32 {
        let wanted = format!("{}{region}", self.family);
        let is_wanted = |face: FontRef| simplified(&name(&face, StringId::FAMILY_NAME)) == wanted;
        self.faces().position(is_wanted).unwrap_or(0) as u32
    }

    pub fn has(&self, character: char) -> bool {
        self.faces().next().is_some_and(|face| face.charmap().map(character).is_some())
    }
}

/// The index in [`FILES`] of the family's file with that style, or else of its plain one.
pub fn find(family: &str, style: Style) -> Option<usize> {
    let with = |style| FILES.iter().position(|file| file.family == family && file.style == style);
    with(style).or_else(|| with(Style { is_bold: false, is_italic: false }))
}

pub fn name(face: &FontRef, which: StringId) -> String {
    face.localized_strings(which).english_or_first().map_or(String::new(), |name| name.to_string())
}

/// A font's name in lower case, without spaces or punctuation.
pub fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The family here that looks like the named font, and has its widths.
pub fn twin(name: &str) -> Option<&'static str> {
    let name = simplified(name);
    let is_variant = ["narrow", "condensed", "black"].iter().any(|word| name.contains(word));
    let found = TWINS.iter().find(|(start, _)| name.starts_with(start) && !is_variant);
    found.map(|(_, family)| *family)
}

pub fn has_twin(name: &str) -> bool {
    twin(name).is_some()
}
