//! Wildcards, as `fnmatch` reads them with no flags: `*` matches slashes and leading dots too.

use regex_automata::{MatchKind, meta};

use crate::regex::automata;
use crate::units::{Cursor, Unit};
use crate::{Options, bracket, locale_is_bytes};

/// A wildcard that is not valid matches nothing.
pub struct Glob(Option<meta::Regex>);

impl Glob {
    pub fn new(pattern: impl AsRef<[u8]>, ignore_case: bool) -> Self {
        let options = Options { ignore_case, bytes: locale_is_bytes(), ..Options::default() };
        let text = translate(pattern.as_ref(), &options);
        Self(text.and_then(|text| automata(&text, &options, MatchKind::LeftmostFirst).ok()))
    }

    pub fn matches(&self, name: &(impl AsRef<[u8]> + ?Sized)) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(name.as_ref()))
    }
}

fn translate(pattern: &[u8], options: &Options) -> Option<String> {
    let (mut cursor, mut text) = (Cursor::new(pattern, options.bytes), String::from("^"));
    while let Some(unit) = cursor.take() {
        let start = cursor.position;
        match unit {
            Unit::Char('*') => text += "(?s-u:.)*",
            Unit::Char('?') => text += "(?s:.)",
            Unit::Char('\\') => cursor.take()?.write_alone(&mut text, options.bytes),
            Unit::Char('[') if let Ok(class) = bracket::translate(&mut cursor, options, true) => {
                text += &class;
            }
            _ => {
                cursor.position = start;
                unit.write_alone(&mut text, options.bytes);
            }
        }
    }
    Some(text + "$")
}
