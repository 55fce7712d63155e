//! Translates PCRE's syntax, where the engines would read it differently.

use std::fmt::Write;

use crate::units::{Cursor, Unit};
use crate::{Error, Options, Syntax, Translation};

const WORD: &str = "[0-9A-Za-z_]";

enum Escape {
    Literal(Unit),
    /// Valid inside brackets too.
    Class(String),
    /// For the engines to read, or to refuse.
    Other(char),
}

/// Appends `pattern` to `out`, for the engine that `out.needs_backtracking` names.
pub fn translate(pattern: &[u8], options: &Options, out: &mut Translation) -> Result<(), Error> {
    let mut cursor = Cursor::new(pattern, options.bytes);
    let ascii = options.syntax == Syntax::Perl && !options.bytes;
    while let Some(unit) = cursor.take() {
        let text = &mut out.text;
        match unit {
            Unit::Char('\\') if cursor.skip("Q") => {
                while !cursor.skip(r"\E")
                    && let Some(unit) = cursor.take()
                {
                    unit.write_alone(text, options.bytes);
                }
            }
            Unit::Char('\\') => match escape(&mut cursor, options)? {
                Escape::Literal(unit) => unit.write_alone(text, options.bytes),
                Escape::Class(class) => *text += &class,
                Escape::Other('E') => {}
                Escape::Other(c @ ('b' | 'B')) if ascii && out.needs_backtracking => {
                    let (after_word, after_other) = if c == 'b' { ('!', '=') } else { ('=', '!') };
                    let _ = write!(
                        text,
                        "(?:(?<={WORD})(?{after_word}{WORD})|(?<!{WORD})(?{after_other}{WORD}))"
                    );
                }
                Escape::Other(c @ ('b' | 'B')) if ascii => *text += &format!(r"(?-u:\{c})"),
                Escape::Other('g' | 'k') if cursor.skip("{") => {
                    let _ = write!(text, r"\k<{}>", cursor.take_while(|c| c != '}'));
                    cursor.skip("}");
                }
                Escape::Other(c) => text.extend(['\\', c]),
            },
            Unit::Char('(') if let Some(group) = recursion(&mut cursor) => {
                let _ = write!(text, r"\g<{group}>");
            }
            Unit::Char('[') => *text += &bracket(&mut cursor, options)?,
            Unit::Char('{') => {
                let start = cursor.position;
                let least = cursor.take_while(|c| c.is_ascii_digit());
                let rest = cursor.take_while(|c| c.is_ascii_digit() || c == ',');
                if !least.is_empty() && cursor.skip("}") {
                    let _ = write!(text, "{{{least}{rest}}}");
                    out.needs_backtracking |= cursor.sees("+");
                } else {
                    cursor.position = start;
                    unit.write(text);
                }
            }
            Unit::Char(']' | '}') | Unit::Byte(_) => unit.write_alone(text, options.bytes),
            Unit::Char(c) => {
                text.push(c);
                // Automata would take a possessive repeat for a nested one.
                out.needs_backtracking |= matches!(c, '*' | '+' | '?') && cursor.sees("+");
            }
        }
    }
    Ok(())
}

/// Reads the rest of `(?R)` or `(?1)`, and gives the group that it calls.
fn recursion(cursor: &mut Cursor) -> Option<usize> {
    let mut calls = ["?R)", "?1)", "?2)", "?3)", "?4)", "?5)", "?6)", "?7)", "?8)", "?9)"].iter();
    calls.position(|call| cursor.skip(call))
}

/// Reads what follows a backslash.
fn escape(cursor: &mut Cursor, options: &Options) -> Result<Escape, Error> {
    let c = match cursor.take().ok_or(r"\ at end of pattern")? {
        Unit::Char(c) if c.is_ascii_alphanumeric() => c,
        unit => return Ok(Escape::Literal(unit)),
    };
    let class = |members: &str| {
        Escape::Class(format!("[{}{members}]", if c.is_uppercase() { "^" } else { "" }))
    };
    let code = match c {
        'd' | 'D' | 'w' | 'W' | 's' | 'S' if options.syntax == Syntax::UnicodePerl => {
            return Ok(Escape::Class(format!(r"\{c}")));
        }
        'd' | 'D' => return Ok(class("0-9")),
        'w' | 'W' => return Ok(class("0-9A-Za-z_")),
        's' | 'S' => return Ok(class(r"\t-\r\x20")),
        'h' | 'H' if options.bytes => return Ok(class(r"\t\x20\xA0")),
        'h' | 'H' => return Ok(class(r"\t\p{Zs}")),
        'v' | 'V' => return Ok(class(r"\n-\r\x85")),
        'N' => return Ok(class(r"\n")),
        'p' | 'P' => {
            let braced = cursor.skip("{");
            let mut count = 0..1;
            let name =
                cursor.take_while(|c| if braced { c != '}' } else { count.next().is_some() });
            cursor.position += usize::from(braced && cursor.sees("}"));
            return Ok(Escape::Class(format!(r"\{c}{{{name}}}")));
        }
        'a' => 7,
        'e' => 27,
        'f' => 12,
        'n' => 10,
        'r' => 13,
        't' => 9,
        '0' => number(cursor, 8, 2),
        '1'..='3' if let Some(rest) = two_octal_digits(cursor) => (c as u32 & 7) << 6 | rest,
        'x' if cursor.skip("{") => (number(cursor, 16, 7), cursor.skip("}")).0,
        'x' => number(cursor, 16, 2),
        _ => return Ok(Escape::Other(c)),
    };
    match (u8::try_from(code), char::from_u32(code)) {
        (Ok(byte @ 128..), _) if options.bytes => Ok(Escape::Literal(Unit::Byte(byte))),
        (_, Some(c)) if c.is_ascii() || !options.bytes => Ok(Escape::Literal(Unit::Char(c))),
        _ => Err(r"character code point value in \x{} is too large".into()),
    }
}

/// With fewer, an escape that begins with a digit is a back-reference.
fn two_octal_digits(cursor: &mut Cursor) -> Option<u32> {
    let start = cursor.position;
    let value = number(cursor, 8, 2);
    if cursor.position - start < 2 {
        cursor.position = start;
        return None;
    }
    Some(value)
}

fn number(cursor: &mut Cursor, radix: u32, most_digits: usize) -> u32 {
    let mut room = 0..most_digits;
    let digits = cursor.take_while(|c| c.is_digit(radix) && room.next().is_some());
    u32::from_str_radix(&digits, radix).unwrap_or(0)
}

/// Translates what follows a `[`.
fn bracket(cursor: &mut Cursor, options: &Options) -> Result<String, Error> {
    let opener = if cursor.skip("^") { "[^" } else { "[" };
    let (mut members, mut may_begin_range, mut in_range) = (String::new(), false, false);
    while members.is_empty() || !cursor.skip("]") {
        let start = cursor.position;
        if cursor.skip("[:") {
            let name = cursor.take_while(|c| c.is_ascii_lowercase() || c == '^');
            if cursor.skip(":]") {
                crate::bracket::class(&name.replace("word", "alnum").replace('^', ""), true)
                    .map_err(|_| "unknown POSIX class name")?;
                let _ = write!(members, "[:{name}:]");
                may_begin_range = false;
                continue;
            }
            cursor.position = start;
        }
        let member = match cursor.take().ok_or("missing terminating ] for character class")? {
            Unit::Char('-') if may_begin_range && !cursor.sees("]") => {
                members.push('-');
                (may_begin_range, in_range) = (false, true);
                continue;
            }
            Unit::Char('\\') => escape(cursor, options)?,
            unit => Escape::Literal(unit),
        };
        may_begin_range = !in_range && matches!(member, Escape::Literal(_));
        in_range = false;
        match member {
            Escape::Literal(unit) => unit.write(&mut members),
            Escape::Class(class) => members += &class,
            Escape::Other('b') => members += r"\x08",
            Escape::Other(c) => return Err(format!(r"\{c} is not supported in a character class")),
        }
    }
    Ok(format!("{opener}{members}]"))
}
