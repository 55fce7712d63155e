//! The sets and ranges in a URL, such as `{a,b}` and `[1-10]`.

use std::net::Ipv6Addr;

use super::failure::{Failure, Result, status};

pub struct Glob {
    /// One more than there are patterns: what comes before, between and after them.
    texts: Vec<String>,
    patterns: Vec<Pattern>,
    count: u64,
}

enum Pattern {
    Set(Vec<String>),
    Numbers { first: u64, step: u64, count: u64, width: usize },
}

/// One of the texts that a glob stands for.
pub struct Match {
    pub text: String,
    choices: Vec<String>,
}

impl Glob {
    pub fn literal(text: &str) -> Self {
        Self { texts: vec![text.into()], patterns: Vec::new(), count: 1 }
    }

    pub fn parse(whole: &str) -> Result<Self> {
        let (mut glob, mut rest) = (Self::literal(""), whole);
        let fault = |what: &str, rest: &str| {
            let at = whole.len() - rest.len();
            let words = format!("{what} in URL position {}:\n{whole}\n{}^", at + 1, " ".repeat(at));
            Failure::new(status::BAD_URL, words)
        };
        while let Some(letter) = rest.chars().next() {
            let after = &rest[letter.len_utf8()..];
            let (pattern, left) = match letter {
                '{' => set(rest).map_err(|(what, rest)| fault(what, rest))?,
                '[' if let Some((inside, left)) = after.split_once(']')
                    && is_plain(inside) =>
                {
                    glob.push_text(&format!("[{inside}]"));
                    rest = left;
                    continue;
                }
                '[' => range(after).ok_or_else(|| fault("bad range", after))?,
                '}' | ']' => return Err(fault("unmatched close brace/bracket", rest)),
                _ => {
                    let is_escape = letter == '\\' && after.starts_with(['{', '}', '[', ']']);
                    let (text, left) = if is_escape {
                        after.split_at(1)
                    } else {
                        rest.split_at(letter.len_utf8())
                    };
                    glob.push_text(text);
                    rest = left;
                    continue;
                }
            };
            let count = glob.count.checked_mul(pattern.count());
            glob.count = count.ok_or_else(|| fault("range overflow", left))?;
            glob.patterns.push(pattern);
            glob.texts.push(String::new());
            rest = left;
        }
        Ok(glob)
    }

    fn push_text(&mut self, text: &str) {
        if let Some(last) = self.texts.last_mut() {
            last.push_str(text);
        }
    }

    /// The last pattern changes fastest.
    pub fn matches(&self) -> impl Iterator<Item = Match> {
        (0..self.count).map(|mut index| {
            let mut choices = Vec::new();
            for pattern in self.patterns.iter().rev() {
                choices.insert(0, pattern.choice(index % pattern.count()));
                index /= pattern.count();
            }
            let fillers = choices.iter().map(String::as_str).chain([""]);
            let text = self.texts.iter().zip(fillers).flat_map(|(a, b)| [a.as_str(), b]).collect();
            Match { text, choices }
        })
    }
}

impl Match {
    /// Puts what the first pattern stood for in the place of `#1`, and so on.
    pub fn fill(&self, name: &str) -> String {
        let mut parts = name.split('#');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let number = part[..part.len() - rest.len()].parse::<usize>().ok();
            match number.and_then(|number| self.choices.get(number.checked_sub(1)?)) {
                Some(choice) => filled.extend([choice, rest]),
                None => filled.extend(["#", part]),
            }
        }
        filled
    }
}

impl Pattern {
    fn count(&self) -> u64 {
        match self {
            Self::Set(choices) => choices.len() as u64,
            Self::Numbers { count, .. } => *count,
        }
    }

    fn choice(&self, index: u64) -> String {
        match self {
            Self::Set(choices) => choices[index as usize].clone(),
            Self::Numbers { first, step, width, .. } => format!("{:0width$}", first + index * step),
        }
    }
}

/// Whether brackets around this are part of the URL.
fn is_plain(inside: &str) -> bool {
    inside.is_empty() || inside.parse::<Ipv6Addr>().is_ok()
}

/// Reads a set, from its `{` on. An error has its words, and the text from the fault on.
fn set(text: &str) -> std::result::Result<(Pattern, &str), (&'static str, &str)> {
    let (mut letters, mut choices, mut choice) = (text[1..].chars(), Vec::new(), String::new());
    loop {
        let rest = letters.as_str();
        match letters.next().ok_or(("unmatched brace", text))? {
            '{' | '[' => return Err(("nested brace", rest)),
            ']' => return Err(("unexpected close bracket", rest)),
            '}' if rest == &text[1..] => return Err(("empty string within braces", rest)),
            '}' => {
                choices.push(choice);
                return Ok((Pattern::Set(choices), letters.as_str()));
            }
            ',' => choices.push(std::mem::take(&mut choice)),
            '\\' => choice.extend(letters.next()),
            letter => choice.push(letter),
        }
    }
}

/// Reads what follows a `[`.
fn range(text: &str) -> Option<(Pattern, &str)> {
    /// More digits than any number has, which bounds the padding.
    const WIDEST: usize = 100;
    let (inside, rest) = text.split_once(']')?;
    let (ends, step) = inside.split_once(':').unwrap_or((inside, "1"));
    let ((first, last), step) = (ends.split_once('-')?, step.parse::<u64>().ok()?);
    let count = |first: u64, last: u64| {
        let span = last.checked_sub(first).filter(|span| step <= (*span).max(1))?;
        span.checked_div(step)?.checked_add(1)
    };
    if let ([first], [last]) = (first.as_bytes(), last.as_bytes())
        && first.is_ascii_alphabetic()
    {
        count((*first).into(), (*last).into()).filter(|_| last - first < 26)?;
        let letters = (*first..=*last).step_by(step as usize).map(|byte| char::from(byte).into());
        return Some((Pattern::Set(letters.collect()), rest));
    }
    let width = if first.starts_with('0') { first.len().min(WIDEST) } else { 0 };
    let (first, last) = (first.parse().ok()?, last.parse().ok()?);
    Some((Pattern::Numbers { first, step, count: count(first, last)?, width }, rest))
}
