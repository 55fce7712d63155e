//! The regular expressions and wildcards of the GNU tools, on Rust's engines.
//!
//! A pattern is translated to the syntax of `regex`. Automata run it if they can, and otherwise
//! `fancy-regex` backtracks.

mod bracket;
mod glob;
mod matcher;
mod perl;
mod posix;
mod regex;
mod units;

pub use glob::Glob;
pub use regex::{Groups, Regex};
pub use units::first_char;

/// A sentence for the user, in GNU's words where it has some.
pub type Error = String;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    Fixed,
    #[default]
    Basic,
    Extended,
    /// The default of `find -regex`.
    Emacs,
    /// As in `grep -P`, where `\w`, `\d`, `\s` and `\b` know only ASCII.
    Perl,
    /// As in `rg -P`.
    UnicodePerl,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Newlines {
    /// Like any other character.
    #[default]
    Ordinary,
    /// `^` and `$` match beside them, and `.` and `[^x]` do not match them.
    Anchor,
    /// No match contains one, so many lines can be searched at once.
    Separate,
}

/// How much of the text a match must cover.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Any,
    Words,
    Whole,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub syntax: Syntax,
    pub ignore_case: bool,
    /// Each byte is a character, as in the C locale.
    pub bytes: bool,
    pub newlines: Newlines,
    pub extent: Extent,
    /// Misplaced operators of extended syntax are forgiven, as by grep and not by sed.
    pub lenient: bool,
}

/// A pattern in the syntax of the engines.
#[derive(Default)]
struct Translation {
    text: String,
    groups: usize,
    needs_backtracking: bool,
    /// The first match that an engine finds may not be the longest, which POSIX wants. That takes
    /// alternatives or a repeated group.
    may_stop_short: bool,
    warnings: Vec<String>,
}

/// Whether the environment asks for single bytes rather than UTF-8.
pub fn locale_is_bytes() -> bool {
    let set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set);
    !locale.is_some_and(|name| name.to_ascii_lowercase().replace('-', "").contains("utf8"))
}
