//! `fc-list`, for a family or a language.

use std::collections::BTreeSet;

use skrifa::string::StringId;

use super::refuse;
use crate::fonts::{self, FILES};
use crate::{Result, files};

const USAGE: &str = "Usage: fc-list [[FAMILY][:lang=CODE] [file] [family] [style]]\n";
/// A font is taken to cover a language if it has one letter that is typical of it.
const LETTERS: [(&str, char); 28] = [
    ("am", 'አ'),
    ("ar", 'ع'),
    ("bn", 'ক'),
    ("de", 'ß'),
    ("el", 'ά'),
    ("en", 'a'),
    ("es", 'ñ'),
    ("fa", 'گ'),
    ("fr", 'œ'),
    ("gu", 'ક'),
    ("he", 'א'),
    ("hi", 'क'),
    ("ja", 'あ'),
    ("km", 'ក'),
    ("kn", 'ಕ'),
    ("ko", '한'),
    ("lo", 'ກ'),
    ("ml", 'ക'),
    ("my", 'က'),
    ("pa", 'ਕ'),
    ("ru", 'я'),
    ("si", 'ක'),
    ("ta", 'க'),
    ("te", 'క'),
    ("th", 'ก'),
    ("ur", 'ے'),
    ("vi", 'ế'),
    ("zh", '中'),
];

pub fn run() -> Result {
    let arguments =
        Vec::from_iter(std::env::args_os().skip(1).map(|text| text.display().to_string()));
    match arguments.iter().find(|argument| argument.starts_with('-')).map(String::as_str) {
        Some("-h" | "--help") => return files::print(USAGE),
        Some(option) => return refuse(option, USAGE),
        None => {}
    }
    let mut pattern = arguments.first().map_or("", String::as_str).split(':');
    let wanted = fonts::simplified(pattern.next().unwrap_or_default());
    let letters =
        pattern.filter(|part| !part.is_empty()).map(letter).collect::<Result<Vec<_>>>()?;
    let fields = arguments.get(1..).unwrap_or_default();
    if let Some(field) =
        fields.iter().find(|field| !["file", "family", "style"].contains(&&***field))
    {
        return refuse(field, USAGE);
    }
    let shows = |field: &str| fields.is_empty() || fields.iter().any(|shown| shown == field);
    let mut lines = BTreeSet::new();
    for file in FILES.iter().filter(|file| letters.iter().all(|letter| file.has(*letter))) {
        for face in file.faces() {
            let family = fonts::name(&face, StringId::FAMILY_NAME);
            if wanted.is_empty() || wanted == fonts::simplified(&family) {
                let style = fonts::name(&face, StringId::SUBFAMILY_NAME);
                let parts = [
                    shows("file").then(|| format!("{}: ", file.path.display())),
                    shows("family").then_some(family),
                    shows("style").then(|| format!(":style={style}")),
                ];
                lines.insert(String::from_iter(parts.into_iter().flatten()) + "\n");
            }
        }
    }
    files::print(&String::from_iter(lines))
}

fn letter(condition: &str) -> Result<char> {
    let code = condition.strip_prefix("lang=").and_then(|code| code.split(['-', '_']).next());
    match LETTERS.iter().find(|(language, _)| Some(*language) == code) {
        Some((_, letter)) => Ok(*letter),
        None => refuse(format_args!(":{condition}"), USAGE),
    }
}
