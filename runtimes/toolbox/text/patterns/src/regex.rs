//! Compiles translated patterns, and finds their matches.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use fancy_regex::BytesMode;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind, meta};

use crate::{Error, Extent, Newlines, Options, Syntax, Translation, first_char, perl, posix};

/// Room for the automaton of a long list of words. It is taken only as it is needed.
const CACHE_BYTES: usize = 32 << 20;

pub struct Regex {
    engine: Engine,
    text: String,
    options: Options,
    /// The pattern without its word boundaries, if it has any. Built on first use.
    sieve: OnceCell<Option<meta::Regex>>,
    /// What was forgiven in a lenient pattern.
    pub warnings: Vec<String>,
}

enum Engine {
    Automata {
        first: meta::Regex,
        /// Present if `first` may stop short, and built on first use.
        longest: Option<OnceCell<Result<meta::Regex, Error>>>,
        slots: RefCell<Vec<Option<NonMaxUsize>>>,
    },
    Backtracking(fancy_regex::Regex),
    /// Whole lines, as for `grep -xFf`. An automaton for a long list would be huge.
    Lines(HashSet<Vec<u8>>),
}

/// Where each group matched. The first is the whole match.
pub type Groups = Vec<Option<Range<usize>>>;

impl Regex {
    pub fn new(pattern: &[u8], options: Options) -> Result<Self, Error> {
        Self::any_of(&[pattern], options)
    }

    /// Matches what one of `patterns` matches.
    pub fn any_of(patterns: &[impl AsRef<[u8]>], options: Options) -> Result<Self, Error> {
        let new = |engine, text, warnings| Self {
            engine,
            text,
            options,
            sieve: OnceCell::new(),
            warnings,
        };
        if (options.syntax, options.extent) == (Syntax::Fixed, Extent::Whole)
            && options.newlines == Newlines::Separate
            && !options.ignore_case
            && patterns.len() > 1
        {
            let lines = patterns.iter().map(|line| line.as_ref().into()).collect();
            return Ok(new(Engine::Lines(lines), String::new(), Vec::new()));
        }
        let Translation { text, needs_backtracking, may_stop_short, warnings, .. } =
            translate(patterns, &options, false)?;
        if !needs_backtracking {
            match automata(&text, &options, MatchKind::LeftmostFirst) {
                Ok(first) => {
                    let longest = may_stop_short.then(OnceCell::new);
                    let slots = RefCell::new(vec![None; first.captures_len() * 2]);
                    return Ok(new(Engine::Automata { first, longest, slots }, text, warnings));
                }
                // Much of Perl's syntax is known only to the other engine.
                Err(_) if is_perl(&options) => {}
                Err(error) => return Err(error),
            }
        }
        let text = translate(patterns, &options, true)?.text;
        let regex = fancy_regex::RegexBuilder::new(&text)
            .bytes_mode(if options.bytes { BytesMode::Ascii } else { BytesMode::UnicodeBytes })
            .case_insensitive(options.ignore_case)
            .leftmost_longest(may_stop_short)
            .backtrack_limit(usize::MAX)
            .build()
            .map_err(|error| error.to_string())?;
        Ok(new(Engine::Backtracking(regex), text, warnings))
    }

    /// Counts the whole match as a group.
    pub fn group_count(&self) -> usize {
        match &self.engine {
            Engine::Automata { first, .. } => first.captures_len(),
            Engine::Backtracking(regex) => regex.captures_len(),
            Engine::Lines(_) => 1,
        }
    }

    pub fn group_named(&self, name: &str) -> Option<usize> {
        match &self.engine {
            Engine::Automata { first, .. } => first.group_info().to_index(Default::default(), name),
            Engine::Backtracking(regex) => regex.capture_names().position(|n| n == Some(name)),
            Engine::Lines(_) => None,
        }
    }

    pub fn is_match(&self, text: &[u8]) -> Result<bool, Error> {
        match &self.engine {
            Engine::Automata { first, .. } => Ok(first.is_match(text)),
            Engine::Backtracking(regex) => regex.is_match(text).map_err(|error| error.to_string()),
            Engine::Lines(lines) => Ok(lines.contains(text)),
        }
    }

    /// The automata, if they can find the first line that matches among many.
    pub(crate) fn for_many_lines(&self) -> Option<&meta::Regex> {
        let is_separate = self.options.newlines == Newlines::Separate && !is_perl(&self.options);
        match &self.engine {
            Engine::Automata { first, .. } if is_separate => Some(first),
            _ => None,
        }
    }

    /// Quick automata that match wherever this does, if this has word boundaries. One letter beyond
    /// ASCII would send the search for those, through all the lines, to a slow engine.
    pub(crate) fn sieve(&self) -> Option<&meta::Regex> {
        let build = || {
            let boundaries = [r"\b{start-half}", r"\b{end-half}", r"\b", r"\B", r"\<", r"\>"];
            let text = boundaries.iter().fold(self.text.clone(), |text, b| text.replace(b, "(?:)"));
            let helps = text != self.text && !self.options.bytes;
            helps.then(|| automata(&text, &self.options, MatchKind::LeftmostFirst).ok())?
        };
        self.sieve.get_or_init(build).as_ref()
    }

    /// The first match that begins at `start` or later.
    pub fn find_at(&self, text: &[u8], start: usize) -> Result<Option<Range<usize>>, Error> {
        match &self.engine {
            Engine::Automata { first, .. } => {
                let Some(found) = first.search(&Input::new(text).range(start..)) else {
                    return Ok(None);
                };
                let longer = self.longer(text, found.range())?;
                Ok(Some(found.start()..longer.map_or(found.end(), |(_, end)| end)))
            }
            Engine::Backtracking(regex) => match regex.find_from_pos(text, start) {
                Ok(found) => Ok(found.map(|found| found.start()..found.end())),
                Err(error) => Err(error.to_string()),
            },
            Engine::Lines(lines) => {
                Ok((start == 0 && lines.contains(text)).then_some(0..text.len()))
            }
        }
    }

    /// Like [`Self::find_at`], and fills `groups` if there is a match.
    pub fn groups_at(
        &self,
        text: &[u8],
        start: usize,
        groups: &mut Groups,
    ) -> Result<Option<Range<usize>>, Error> {
        groups.clear();
        match &self.engine {
            Engine::Automata { first, slots, .. } => {
                let slots = &mut *slots.borrow_mut();
                let range = |pair: &[Option<NonMaxUsize>]| Some(pair[0]?.get()..pair[1]?.get());
                let matched = first.search_slots(&Input::new(text).range(start..), slots);
                let Some(found) = matched.and_then(|_| range(slots)) else { return Ok(None) };
                if let Some((longest, end)) = self.longer(text, found.clone())? {
                    slots.fill(None);
                    let input = Input::new(text).range(found.start..end).anchored(Anchored::Yes);
                    longest.search_slots(&input, slots);
                }
                groups.extend(slots.chunks(2).map(range));
            }
            Engine::Backtracking(regex) => {
                let found = regex.captures_from_pos(text, start).map_err(|e| e.to_string())?;
                let found = found.iter().flat_map(|found| found.iter());
                groups.extend(found.map(|group| group.map(|group| group.start()..group.end())));
            }
            Engine::Lines(_) => groups.push(self.find_at(text, start)?),
        }
        Ok(groups.first().cloned().flatten())
    }

    /// The end of the longest match that begins with `found`, if that ends later.
    fn longer(
        &self,
        text: &[u8],
        found: Range<usize>,
    ) -> Result<Option<(&meta::Regex, usize)>, Error> {
        let Engine::Automata { longest: Some(longest), .. } = &self.engine else { return Ok(None) };
        if found.end == text.len() {
            return Ok(None);
        }
        let longest = longest.get_or_init(|| automata(&self.text, &self.options, MatchKind::All));
        let longest = longest.as_ref()?;
        let input = Input::new(text).range(found.start..).anchored(Anchored::Yes);
        let end = longest.search_half(&input).map(|end| end.offset());
        Ok(end.filter(|end| *end > found.end).map(|end| (longest, end)))
    }

    /// Where to search next after `found`. That is past the text when nothing is left.
    pub fn resume_after(&self, text: &[u8], found: &Range<usize>) -> usize {
        match first_char(&text[found.end..]) {
            _ if !found.is_empty() => found.end,
            Some(c) if !self.options.bytes => found.end + c.len_utf8(),
            _ => found.end + 1,
        }
    }
}

impl fmt::Debug for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn is_perl(options: &Options) -> bool {
    matches!(options.syntax, Syntax::Perl | Syntax::UnicodePerl)
}

fn translate(
    patterns: &[impl AsRef<[u8]>],
    options: &Options,
    needs_backtracking: bool,
) -> Result<Translation, Error> {
    let (before, after) = match (options.extent, options.newlines) {
        (Extent::Any, _) => ("", ""),
        // Only the whole boundaries match beside a byte that is not UTF-8.
        (Extent::Words, _) => (r"(?:\b{start-half}|\<)(?:", r")(?:\b{end-half}|\>)"),
        (Extent::Whole, Newlines::Ordinary) => ("^(?:", ")$"),
        (Extent::Whole, _) => ("(?m:^)(?:", ")(?m:$)"),
    };
    let mut out = Translation { text: before.into(), needs_backtracking, ..Default::default() };
    if patterns.is_empty() {
        out.text += "[a&&b]";
    }
    for (index, pattern) in patterns.iter().enumerate() {
        if index > 0 {
            out.text.push('|');
            out.may_stop_short |= !is_perl(options);
        }
        if is_perl(options) {
            out.text += if options.newlines == Newlines::Anchor { "(?m:" } else { "(?:" };
            perl::translate(pattern.as_ref(), options, &mut out)?;
            out.text.push(')');
        } else {
            posix::translate(pattern.as_ref(), options, &mut out)?;
        }
    }
    out.text += after;
    Ok(out)
}

pub(crate) fn automata(
    text: &str,
    options: &Options,
    kind: MatchKind,
) -> Result<meta::Regex, Error> {
    let syntax = syntax::Config::new()
        .utf8(false)
        .unicode(!options.bytes)
        .case_insensitive(options.ignore_case);
    let config = meta::Config::new()
        .match_kind(kind)
        .utf8_empty(false)
        .auto_prefilter(kind != MatchKind::All)
        .nfa_size_limit(None)
        .hybrid_cache_capacity(CACHE_BYTES);
    let built = meta::Builder::new().syntax(syntax).configure(config).build(text);
    built.map_err(|error| error.syntax_error().map_or(error.to_string(), ToString::to_string))
}
