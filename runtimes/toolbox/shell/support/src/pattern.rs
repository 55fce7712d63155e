//! Matches the shell's patterns. brush turns them into regular expressions, which cannot say
//! `!(...)`, and which take far longer to compile than a script takes to use them.

use crate::{bytes, locale};

/// A pattern, in which a backslash quotes the next character.
pub struct Pattern {
    parts: Vec<Part>,
    ignores_case: bool,
    /// The same pattern for text that has been spread into bytes, in the C locale.
    for_bytes: Option<Box<Self>>,
}

enum Part {
    Literal(char),
    AnyCharacter,
    AnyText,
    Set {
        is_negated: bool,
        members: Vec<Member>,
    },
    /// One of `?*+@!`, and the alternatives in its parentheses.
    Group(char, Vec<Vec<Part>>),
}

enum Member {
    Range(char, char),
    Class(String),
}

/// Adds `text` to `pattern` so that it matches only itself.
pub fn quote_into(pattern: &mut String, text: &str) {
    for character in text.chars() {
        if character.is_ascii_punctuation() && character != '/' {
            pattern.push('\\');
        }
        pattern.push(character);
    }
}

impl Pattern {
    pub fn new(text: &str, is_extended: bool, ignores_case: bool) -> Self {
        let compile = |text: &str, for_bytes| {
            let characters: Vec<char> = text.chars().collect();
            Self { parts: parse(&mut &characters[..], is_extended, false), ignores_case, for_bytes }
        };
        compile(text, locale::is_c().then(|| compile(&locale::spread(text), None).into()))
    }

    /// The one text that it matches, if it has no wildcards.
    pub fn literal(&self) -> Option<String> {
        let character = |part: &Part| if let Part::Literal(c) = part { Some(*c) } else { None };
        self.parts.iter().map(character).collect()
    }

    /// Whether it may match the name of a hidden file.
    pub fn begins_with_dot(&self) -> bool {
        fn begins(parts: &[Part]) -> bool {
            match parts.first() {
                Some(Part::Group(kind, choices)) => {
                    *kind != '!' && choices.iter().any(|c| begins(c))
                }
                first => matches!(first, Some(Part::Literal('.'))),
            }
        }
        begins(&self.parts)
    }

    pub fn matches(&self, text: &str) -> bool {
        if let Some(pattern) = self.for_bytes.as_ref().filter(|_| !text.is_ascii()) {
            return pattern.matches(&locale::spread(text));
        }
        match self.parts.split_last() {
            Some((Part::AnyText, first)) => !self.ends(first, text, vec![0]).is_empty(),
            _ => self.longest(text, 0) == Some(text.len()),
        }
    }

    /// Gives `change` the pattern and the text as the locale sees them.
    pub fn edit(&self, text: &str, change: impl FnOnce(&Self, &str) -> String) -> String {
        match self.for_bytes.as_ref().filter(|_| !text.is_ascii()) {
            Some(pattern) => bytes::rejoin(change(pattern, &locale::spread(text))),
            None => change(self, text),
        }
    }

    /// Where the longest match that begins at `start` ends.
    pub fn longest(&self, text: &str, start: usize) -> Option<usize> {
        self.ends_from(text, start).pop()
    }

    pub fn without_prefix<'a>(&self, text: &'a str, is_longest: bool) -> &'a str {
        let ends = self.ends_from(text, 0);
        &text[*(if is_longest { ends.last() } else { ends.first() }).unwrap_or(&0)..]
    }

    /// Where the longest or the shortest match that reaches the end of `text` begins.
    pub fn suffix(&self, text: &str, is_longest: bool) -> Option<usize> {
        let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
        let reaches_end =
            |start: &usize| self.may_begin(text, *start) && self.matches(&text[*start..]);
        match self.parts.first() {
            Some(Part::AnyText) if !self.matches(text) => None,
            _ if is_longest => starts.find(reaches_end),
            _ => starts.rfind(reaches_end),
        }
    }

    /// Replaces the first match, or every match, by what `replacement` makes of it.
    pub fn replace(
        &self,
        text: &str,
        is_global: bool,
        replacement: &dyn Fn(&str) -> String,
    ) -> String {
        let (mut result, mut at) = (String::new(), 0);
        if self.parts.is_empty() {
            return text.into();
        } else if text.is_empty() && self.matches("") {
            return replacement("");
        }
        while let Some(character) = text[at..].chars().next() {
            let end = self.longest(text, at);
            if let Some(end) = end {
                result += &replacement(&text[at..end]);
                if !is_global {
                    return result + &text[end..];
                }
            } else if matches!(self.parts[0], Part::AnyText) {
                break;
            }
            at = end.filter(|end| *end > at).unwrap_or_else(|| {
                result.push(character);
                at + character.len_utf8()
            });
        }
        result + &text[at..]
    }

    fn may_begin(&self, text: &str, start: usize) -> bool {
        match self.parts.first() {
            None | Some(Part::AnyText | Part::Group(..)) => true,
            Some(part) => text[start..].chars().next().is_some_and(|c| self.accepts(part, c)),
        }
    }

    fn ends_from(&self, text: &str, start: usize) -> Vec<usize> {
        if self.may_begin(text, start) {
            self.ends(&self.parts, text, vec![start])
        } else {
            Vec::new()
        }
    }

    /// Every place at which `parts` can end if they begin at one of `places`. Both are in order.
    fn ends(&self, parts: &[Part], text: &str, mut places: Vec<usize>) -> Vec<usize> {
        let from = |start: usize| (start..=text.len()).filter(|at| text.is_char_boundary(*at));
        for part in parts {
            let Some(&first) = places.first() else { break };
            match part {
                Part::AnyText => places = from(first).collect(),
                Part::Group(kind, choices) => {
                    let once = |places: &[usize]| {
                        let ends =
                            choices.iter().flat_map(|parts| self.ends(parts, text, places.into()));
                        ends.collect::<std::collections::BTreeSet<_>>()
                    };
                    let mut ends = if *kind == '!' { Default::default() } else { once(&places) };
                    let mut fresh = Vec::from_iter(ends.iter().copied());
                    while matches!(kind, '*' | '+') && !fresh.is_empty() {
                        fresh = once(&fresh).into_iter().filter(|end| ends.insert(*end)).collect();
                    }
                    for &start in &places {
                        match kind {
                            '?' | '*' => drop(ends.insert(start)),
                            '!' => {
                                let refused = once(&[start]);
                                ends.extend(from(start).filter(|end| !refused.contains(end)));
                            }
                            _ => {}
                        }
                    }
                    places = ends.into_iter().collect();
                }
                _ => places.retain_mut(|at| {
                    let next = text[*at..].chars().next().filter(|c| self.accepts(part, *c));
                    *at += next.map_or(0, char::len_utf8);
                    next.is_some()
                }),
            }
        }
        places
    }

    fn accepts(&self, part: &Part, character: char) -> bool {
        let fold =
            |c: char| if self.ignores_case { c.to_lowercase().next().unwrap_or(c) } else { c };
        match part {
            Part::Literal(wanted) => fold(*wanted) == fold(character),
            Part::Set { is_negated, members } => {
                let is_member = members.iter().any(|member| match member {
                    Member::Range(low, high) => {
                        (fold(*low)..=fold(*high)).contains(&fold(character))
                    }

                    Member::Class(class) => is_in_class(class, character),
                });
                is_member != *is_negated
            }
            _ => true,
        }
    }
}

fn is_in_class(class: &str, c: char) -> bool {
    let is_printable = !c.is_control() && bytes::byte_of(c).is_none();
    match class {
        "alnum" => c.is_alphanumeric(),
        "alpha" => c.is_alphabetic(),
        "ascii" => c.is_ascii(),
        "blank" => matches!(c, ' ' | '\t'),
        "cntrl" => c.is_control(),
        "digit" => c.is_ascii_digit(),
        "graph" => is_printable && !c.is_whitespace(),
        "lower" => c.is_lowercase(),
        "print" => is_printable,
        "punct" => is_printable && !c.is_whitespace() && !c.is_alphanumeric(),
        "space" => c.is_whitespace() && c != '\u{a0}',
        "upper" => c.is_uppercase(),
        "word" => c.is_alphanumeric() || c == '_',
        "xdigit" => c.is_ascii_hexdigit(),
        _ => false,
    }
}

fn parse(text: &mut &[char], is_extended: bool, is_in_group: bool) -> Vec<Part> {
    let mut parts = Vec::new();
    loop {
        let part;
        (part, *text) = match *text {
            [] => return parts,
            ['|' | ')', ..] if is_in_group => return parts,
            [kind @ ('?' | '*' | '+' | '@' | '!'), '(', rest @ ..]
                if is_extended && let Some((choices, rest)) = parse_group(rest) =>
            {
                (Part::Group(*kind, choices), rest)
            }
            ['[', rest @ ..] if let Some(set) = parse_set(rest) => set,
            ['*', rest @ ..] => (Part::AnyText, rest),
            ['?', rest @ ..] => (Part::AnyCharacter, rest),
            ['\\', character, rest @ ..] | [character, rest @ ..] => {
                (Part::Literal(*character), rest)
            }
        };
        parts.push(part);
    }
}

fn parse_group(mut text: &[char]) -> Option<(Vec<Vec<Part>>, &[char])> {
    let mut choices = Vec::new();
    loop {
        choices.push(parse(&mut text, true, true));
        if *text.split_off_first()? == ')' {
            return Some((choices, text));
        }
    }
}

fn parse_set(mut text: &[char]) -> Option<(Part, &[char])> {
    fn character(text: &mut &[char]) -> Option<char> {
        let character;
        (character, *text) = match *text {
            ['[', '.', c, '.', ']', rest @ ..] | ['[', '=', c, '=', ']', rest @ ..] => (*c, rest),
            ['\\', c, rest @ ..] | [c, rest @ ..] => (*c, rest),
            [] => return None,
        };
        Some(character)
    }
    let is_negated = matches!(text, ['!' | '^', ..]);
    text = &text[is_negated.into()..];
    let mut members = Vec::new();
    loop {
        match text {
            [']', rest @ ..] if !members.is_empty() => {
                return Some((Part::Set { is_negated, members }, rest));
            }
            ['[', ':', rest @ ..]
                if let Some(end) = rest.windows(2).position(|w| w == [':', ']']) =>
            {
                members.push(Member::Class(rest[..end].iter().collect()));
                text = &rest[end + 2..];
            }
            _ => {
                let low = character(&mut text)?;
                let is_range = matches!(text, ['-', next, ..] if *next != ']');
                text = &text[is_range.into()..];
                members
                    .push(Member::Range(low, if is_range { character(&mut text)? } else { low }));
            }
        }
    }
}
