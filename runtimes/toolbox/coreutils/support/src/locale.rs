//! The locales of a system that has only C and C.UTF-8, as `uucore::i18n` offers them.

use std::sync::OnceLock;

#[derive(Debug, PartialEq, Eq, Clone, Copy)]
pub enum UEncoding {
    Ascii,
    Utf8,
}

/// ICU's name for no language.
const NO_LANGUAGE: &str = "und";

/// A locale that is not installed leaves a program in C.
pub fn get_ctype_encoding() -> UEncoding {
    static ENCODING: OnceLock<UEncoding> = OnceLock::new();
    *ENCODING.get_or_init(|| {
        let mut names = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().flat_map(std::env::var);
        match names.find(|name| !name.is_empty()).as_deref() {
            Some("C.UTF-8" | "C.utf-8" | "C.UTF8" | "C.utf8") => UEncoding::Utf8,
            _ => UEncoding::Ascii,
        }
    })
}

pub use get_ctype_encoding as get_locale_encoding;

pub fn get_collating_locale() -> &'static (&'static str, UEncoding) {
    &(NO_LANGUAGE, UEncoding::Ascii)
}

pub use get_collating_locale as get_numeric_locale;

pub mod collator {
    use std::cmp::Ordering;

    pub enum AlternateHandling {
        Shifted,
    }

    #[derive(Default)]
    pub struct CollatorOptions {
        pub alternate_handling: Option<AlternateHandling>,
    }

    pub fn try_init_collator(_: CollatorOptions) -> bool {
        false
    }

    pub fn should_use_locale_collation() -> bool {
        false
    }

    pub use should_use_locale_collation as init_locale_collation;

    #[inline]
    pub fn locale_cmp(left: &[u8], right: &[u8]) -> Ordering {
        left.cmp(right)
    }
}

pub mod datetime {
    pub fn get_locale_months() -> Option<&'static [Vec<u8>; 12]> {
        None
    }
}

pub mod decimal {
    #[inline]
    pub fn locale_decimal_separator() -> &'static str {
        "."
    }

    #[inline]
    pub fn locale_grouping_separator() -> &'static str {
        ""
    }
}
