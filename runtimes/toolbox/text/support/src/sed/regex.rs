//! Reads a script's regular expressions.

use std::rc::Rc;

use patterns::{Error, Newlines, Options, Syntax};

use super::{Space, line_end};

/// Cheap to copy, as sed remembers each one that it uses.
#[derive(Debug, Clone)]
pub struct Regex(pub(super) Rc<patterns::Regex>);

impl Regex {
    pub fn new(
        pattern: &[u8],
        extended: bool,
        ignore_case: bool,
        multiline: bool,
    ) -> Result<Self, Error> {
        if multiline && line_end() != b'\n' {
            return Err("the flag M is not available with -z here".into());
        }
        let options = Options {
            syntax: if extended { Syntax::Extended } else { Syntax::Basic },
            ignore_case,
            bytes: patterns::locale_is_bytes(),
            newlines: if multiline { Newlines::Anchor } else { Newlines::Ordinary },
            ..Options::default()
        };
        Ok(Self(patterns::Regex::new(pattern, options)?.into()))
    }

    pub fn is_match(&self, space: &Space) -> Result<bool, Error> {
        self.0.is_match(space.as_bytes())
    }

    pub fn captures_len(&self) -> usize {
        self.0.group_count()
    }
}

/// Takes the pattern before `delimiter` in `text`, with escapes such as `\t` replaced. Gives it and
/// the delimiter's offset.
pub fn delimited_regex(text: &[u8], delimiter: u8) -> Option<(Vec<u8>, usize)> {
    let (mut pattern, mut at, mut bracket_end) = (Vec::new(), 0, 0);
    loop {
        let is_outside = at >= bracket_end;
        match text[at..] {
            [] => return None,
            [byte, ..] if byte == delimiter && is_outside => return Some((pattern, at)),
            [b'\\', byte, ..] if byte == delimiter && is_outside => {
                pattern.push(byte);
                at += 2;
            }
            [b'\\', ..] if let Some((byte, length)) = escape(&text[at + 1..]) => {
                pattern.push(byte);
                at += 1 + length;
            }
            [b'\\', byte, ..] if is_outside || byte == b'\\' => {
                pattern.extend([b'\\', byte]);
                at += 2;
            }
            [byte, ..] => {
                if byte == b'[' && is_outside {
                    bracket_end = at + bracket_length(&text[at..])?;
                }
                pattern.push(byte);
                at += 1;
            }
        }
    }
}

fn bracket_length(text: &[u8]) -> Option<usize> {
    let mut at = 1 + usize::from(text.get(1) == Some(&b'^'));
    at += usize::from(text.get(at) == Some(&b']'));
    loop {
        at += match text[at..] {
            [] => return None,
            [b']', ..] => return Some(at + 1),
            [b'[', mark @ (b':' | b'.' | b'='), ..] => {
                4 + text[at + 2..].windows(2).position(|pair| pair == [mark, b']'])?
            }
            _ => 1,
        };
    }
}

/// The byte that the text after a backslash stands for, and how much of the text that takes.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let (radix, most_digits) = match *text.first()? {
        b'a' => return Some((7, 1)),
        b'f' => return Some((12, 1)),
        b'n' => return Some((b'\n', 1)),
        b'r' => return Some((b'\r', 1)),
        b't' => return Some((b'\t', 1)),
        b'v' => return Some((11, 1)),
        b'c' => return Some((text.get(1)?.to_ascii_uppercase() ^ 64, 2)),
        b'd' => (10, 3),
        b'o' => (8, 3),
        b'x' => (16, 2),
        _ => return None,
    };
    let digits = text[1..].iter().take(most_digits).map_while(|&b| char::from(b).to_digit(radix));
    let (value, count) = digits.fold((0, 0), |(value, count), d| (value * radix + d, count + 1));
    (count > 0).then_some((value as u8, 1 + count))
}
