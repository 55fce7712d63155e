//! As much of Oniguruma as jq calls, on fancy-regex.

use std::cell::OnceCell;
use std::ops::Range;

use fancy_regex::RegexBuilder;

pub const ONIG_OPTION_CAPTURE_GROUP: u32 = 0;
/// jq's syntax has this on already.
pub const ONIG_OPTION_SINGLELINE: u32 = 0;
pub const ONIG_OPTION_IGNORECASE: u32 = 1;
pub const ONIG_OPTION_EXTEND: u32 = 2;
/// A dot matches a line's end too.
pub const ONIG_OPTION_MULTILINE: u32 = 4;
pub const ONIG_OPTION_FIND_LONGEST: u32 = 8;
pub const ONIG_OPTION_FIND_NOT_EMPTY: u32 = 16;

/// The classes that cover all of Unicode in Oniguruma, and only ASCII in Rust.
const CLASSES: [(&str, &str); 9] = [
    ("alpha:]", r"\p{Alphabetic}"),
    ("alnum:]", r"\p{Alphabetic}\d"),
    ("upper:]", r"\p{Uppercase}"),
    ("lower:]", r"\p{Lowercase}"),
    ("digit:]", r"\d"),
    ("space:]", r"\s"),
    ("word:]", r"\w"),
    ("print:]", r"[^\p{Cc}\p{Cn}]"),
    ("graph:]", r"[^\s\p{Cc}\p{Cn}]"),
];

pub struct Regex {
    pattern: String,
    options: u32,
    plain: fancy_regex::Regex,
    /// `$` also matches before a last line end. That takes a lookahead, which is slow, so only
    /// text with such an end gets this form.
    for_line: OnceCell<Result<fancy_regex::Regex, String>>,
}

/// Where the match and each of its groups lie.
pub struct Region(Vec<Option<Range<usize>>>);

impl Region {
    pub fn num_regs(&self) -> usize {
        self.0.len()
    }

    /// Both ends are -1 for a group that took no part.
    pub fn span(&self, group: usize) -> (i32, i32) {
        self.0[group].as_ref().map_or((-1, -1), |span| (span.start as i32, span.end as i32))
    }
}

impl Regex {
    pub fn new(pattern: &str, options: u32) -> Result<Self, String> {
        if options & ONIG_OPTION_FIND_LONGEST != 0 {
            return Err("Regex failure: the flag l is not supported".into());
        }
        let plain = compile(&translate(pattern, "$"), options)?;
        Ok(Self { pattern: pattern.into(), options, plain, for_line: OnceCell::new() })
    }

    /// Each name, with the numbers of its groups.
    pub fn names(&self) -> Vec<(String, Vec<i32>)> {
        let groups = self.plain.capture_names().zip(0..);
        groups.filter_map(|(name, number)| Some((name?.into(), vec![number]))).collect()
    }

    fn form_for(&self, text: &str) -> Result<&fancy_regex::Regex, String> {
        if !text.ends_with('\n') || !self.pattern.contains('$') {
            return Ok(&self.plain);
        }
        let build = || compile(&translate(&self.pattern, r"(?:$|(?=\n\z))"), self.options);
        self.for_line.get_or_init(build).as_ref().map_err(String::clone)
    }

    pub fn is_match(&self, text: &str) -> Result<bool, String> {
        self.form_for(text)?.is_match(text).map_err(failure)
    }

    /// Finds the first match that begins at the byte `start` or after it.
    pub fn search(&self, text: &str, start: usize) -> Result<Option<Region>, String> {
        let start = text.ceil_char_boundary(start);
        let found = self.form_for(text)?.captures_from_pos(text, start).map_err(failure)?;
        Ok(found.map(|groups| Region(groups.iter().map(|group| Some(group?.range())).collect())))
    }
}

fn failure(error: fancy_regex::Error) -> String {
    format!("Regex failure: {error}")
}

fn compile(pattern: &str, options: u32) -> Result<fancy_regex::Regex, String> {
    RegexBuilder::new(pattern)
        .oniguruma_mode(true)
        .multi_line(false)
        .case_insensitive(options & ONIG_OPTION_IGNORECASE != 0)
        .ignore_whitespace(options & ONIG_OPTION_EXTEND != 0)
        .dot_matches_new_line(options & ONIG_OPTION_MULTILINE != 0)
        .find_not_empty(options & ONIG_OPTION_FIND_NOT_EMPTY != 0)
        .backtrack_limit(usize::MAX)
        .delegate_size_limit(usize::MAX)
        .build()
        .map_err(failure)
}

/// Rewrites what Perl's syntax and Rust's read differently, and puts `end` for `$`.
fn translate(pattern: &str, end: &str) -> String {
    let (mut translated, mut rest) = (String::new(), pattern.chars());
    let mut in_class = false;
    while let Some(c) = rest.next() {
        let after = rest.as_str();
        match c {
            '\\' if after.starts_with('Q') => {
                let (quoted, tail) = after[1..].split_once(r"\E").unwrap_or((&after[1..], ""));
                translated += &fancy_regex::escape(quoted);
                rest = tail.chars();
            }
            // These mean nothing in Perl's syntax.
            '\\' if after.starts_with(['<', '>', 'h', 'H']) => translated.extend(rest.next()),
            // A class cannot begin a range.
            '\\' if in_class
                && after.starts_with(['w', 'W', 'd', 'D', 's', 'S'])
                && after[1..].starts_with('-') =>
            {
                translated += &format!(r"\{}\-", &after[..1]);
                rest = after[2..].chars();
            }
            '\\' => translated.extend([c].into_iter().chain(rest.next())),
            '$' if !in_class => translated += end,
            '[' if !in_class => {
                in_class = true;
                let opening = ["^]", "]", "^", ""].into_iter().find(|it| after.starts_with(it));
                let (opening, tail) = after.split_at(opening.map_or(0, str::len));
                translated += &format!("[{}", opening.replace(']', r"\]"));
                rest = tail.chars();
            }
            '[' if after.starts_with(':') && after.contains(":]") => {
                let (name, tail) = after.split_at(after.find(":]").map_or(0, |at| at + 2));
                match CLASSES.iter().find(|(known, _)| Some(*known) == name.get(1..)) {
                    Some((_, class)) => translated += class,
                    None => translated += &format!("[{name}"),
                }
                rest = tail.chars();
            }
            // These would begin a class or an operation on classes.
            '[' | '&' | '~' if in_class => translated.extend(['\\', c]),
            _ => {
                in_class &= c != ']';
                translated.push(c);
            }
        }
    }
    translated
}
