//! Backslashes in arguments, patterns and replacements, as gawk reads them.

use std::str::Chars;

use super::text;

const CLASSES: [&str; 12] = [
    "alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space",
    "upper", "xdigit",
];

/// Takes the octal or hexadecimal escape that `rest` begins with, after its backslash.
fn numeric(rest: &mut Chars) -> Option<char> {
    let (digits, radix, most) = match rest.as_str().strip_prefix('x') {
        Some(digits) => (digits, 16, 2),
        None => (rest.as_str(), 8, 3),
    };
    let count = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let code = u32::from_str_radix(&digits[..count], radix).ok()?;
    *rest = digits[count..].chars();
    Some(text::byte(code as u8))
}

/// Reads the value in `-v`, `-F` or an operand `name=value`.
pub fn in_argument(value: &str) -> String {
    let (mut read, mut rest) = (String::new(), value.chars());
    while let Some(c) = rest.next() {
        if c != '\\' {
            read.push(c);
            continue;
        }
        read.extend(numeric(&mut rest).or_else(|| {
            Some(match rest.next().unwrap_or('\\') {
                '\n' => return None,
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                other => other,
            })
        }));
    }
    text::rejoin(&read)
}

/// Replaces the numeric escapes in a pattern, and refuses one that is malformed.
pub fn in_pattern(pattern: &str) -> Result<String, String> {
    let (mut read, mut rest) = (String::new(), pattern.chars());
    let (mut open_groups, mut in_bracket) = (0_usize, false);
    while let Some(c) = rest.next() {
        let after = rest.as_str();
        if c == '\\' {
            match numeric(&mut rest) {
                Some(c) if in_bracket && c.is_ascii_punctuation() => read.extend(['\\', c]),
                Some(c) => read.push(c),
                None => {
                    let escaped = rest.next().ok_or("invalid trailing backslash")?;
                    if matches!(escaped, 'd' | 'D') {
                        eprintln!("awk: warning: `\\{escaped}' is not a known regexp operator");
                    }
                    read.extend(['\\', escaped]);
                }
            }
            continue;
        }
        let mut literal = 0;
        match (c, in_bracket) {
            ('(', false) => open_groups += 1,
            (')', false) => open_groups = open_groups.saturating_sub(1),
            ('[', false) => {
                in_bracket = true;
                literal =
                    ["]", "^]"].into_iter().find(|it| after.starts_with(it)).map_or(0, str::len);
            }
            ('[', true) if after.starts_with(':') => {
                let name = after[1..].split_once(":]").map(|(name, _)| name);
                let name = name.filter(|name| CLASSES.contains(name));
                literal = name.ok_or("invalid character class")?.len() + 3;
            }
            (']', true) => in_bracket = false,
            _ => {}
        }
        read.push(c);
        read += &after[..literal];
        rest = after[literal..].chars();
    }
    match (in_bracket, open_groups) {
        (true, _) => Err("unbalanced [".into()),
        (_, 1..) => Err("unbalanced (".into()),
        _ => Ok(text::rejoin(&read)),
    }
}

/// Adds a quantifier to a pattern in Rust's syntax, where `?` after another would make that lazy.
pub fn quantify(pattern: &mut String, quantifier: char) {
    let mut before = pattern.chars().rev();
    let last = before.next();
    let escaped = before.take_while(|c| *c == '\\').count() % 2 == 1;
    match last {
        Some(last @ ('*' | '+' | '?')) if !escaped => {
            pattern.pop();
            pattern.push(if last == quantifier { last } else { '*' });
        }
        _ => pattern.push(quantifier),
    }
}

/// Adds to `out` what `sub` or `gsub` puts for `matched`.
pub fn replace(replacement: &str, matched: &str, out: &mut String) {
    let rules = [(r"\\\&", r"\&"), (r"\\\\", r"\\"), (r"\&", "&"), ("&", matched)];
    let mut rest = replacement;
    while let Some(at) = rest.find(['\\', '&']) {
        *out += &rest[..at];
        rest = &rest[at..];
        let (found, put) = match rules.into_iter().find(|(found, _)| rest.starts_with(found)) {
            Some(rule) => rule,
            None if rest.starts_with(r"\\&") => (r"\\", r"\"),
            None => (r"\", r"\"),
        };
        *out += put;
        rest = &rest[found.len()..];
    }
    *out += rest;
}
