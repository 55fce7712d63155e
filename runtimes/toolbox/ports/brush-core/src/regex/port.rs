//! Compiles the expressions of `[[ =~ ]]`. POSIX takes the longest alternative, and Rust the first.

use std::rc::Rc;

use brush_parser::cache::Cache;
use fancy_regex::Regex;
use regex_automata::{Anchored, Input, MatchKind, meta};

use crate::ErrorKind;
use crate::port::Result;

thread_local! {
    static FIRST: Cache<Rc<Regex>> = Cache::default();
    static LONGEST: Cache<Rc<meta::Regex>> = Cache::default();
}

/// An expression whose match in `subject` is the one that POSIX gives for `text`.
pub(super) fn compile(text: &str, subject: &str) -> Result<Rc<Regex>> {
    let first = FIRST.with(|cache| cache.get(text, || Regex::new(text).map(Rc::new)));
    let first = first.map_err(|problem| ErrorKind::InvalidRegexError(problem, text.into()))?;
    let found = if text.contains('|') { first.find(subject)? } else { None };
    let Some(found) = found.filter(|found| found.end() < subject.len()) else { return Ok(first) };
    let all = meta::Config::new().match_kind(MatchKind::All);
    let build = || meta::Builder::new().configure(all).build(text).map(Rc::new);
    let input = Input::new(subject).range(found.start()..).anchored(Anchored::Yes);
    // Only `fancy_regex` has back references, and then its match stands.
    let longest = LONGEST.with(|cache| cache.get(text, build)).ok().and_then(|all| all.find(input));
    match longest.filter(|longest| longest.end() > found.end()) {
        Some(longest) => {
            let left = subject[longest.end()..].chars().count();
            Ok(Regex::new(&format!("(?:{text})(?=(?s:.){{{left}}}$)"))?.into())
        }
        None => Ok(first),
    }
}
