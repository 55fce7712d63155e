//! Bracket expressions and named classes, as the C library reads them.

use crate::units::{Cursor, Unit};
use crate::{Error, Newlines, Options};

const UNMATCHED: &str = "Unmatched [, [^, [:, [., or [=";
const BAD_CHARACTER: &str = "Invalid collation character";
const BAD_RANGE: &str = "Invalid range end";
/// Spaces that forbid a line break do not count.
const WIDE_BLANKS: &str = r"\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{205F}\x{3000}";

/// The members of a named class, to stand inside brackets.
pub fn class(name: &str, bytes: bool) -> Result<String, Error> {
    let space = format!(r"[:space:]\x{{2028}}\x{{2029}}{WIDE_BLANKS}");
    let unprintable = r"\p{Cc}\p{Cn}\x{2028}\x{2029}";
    let unicode = match name {
        "alpha" => r"\p{Alphabetic}[\p{Nd}&&[^0-9]]".into(),
        "alnum" => r"\p{Alphabetic}\p{Nd}".into(),
        "upper" => r"\p{Uppercase}".into(),
        "lower" => r"\p{Lowercase}".into(),
        "digit" | "xdigit" => format!("[:{name}:]"),
        "space" => space,
        "blank" => format!("[:blank:]{WIDE_BLANKS}"),
        "cntrl" => r"\p{Cc}\x{2028}\x{2029}".into(),
        "print" => format!("[^{unprintable}]"),
        "graph" => format!("[^{unprintable}{space}]"),
        "punct" => format!(r"[^{unprintable}{space}\p{{Alphabetic}}\p{{Nd}}]"),
        _ => return Err("Invalid character class name".into()),
    };
    Ok(if bytes { format!("[:{name}:]") } else { unicode })
}

/// Puts brackets around `members`.
pub fn enclose(members: &str, negated: bool, newlines: Newlines) -> String {
    match (negated, newlines) {
        (true, Newlines::Ordinary) => format!("[^{members}]"),
        (true, _) => format!(r"[^{members}\n]"),
        (false, Newlines::Separate) => format!(r"[[{members}]&&[^\n]]"),
        (false, _) => format!("[{members}]"),
    }
}

/// Translates what follows a `[`. In a wildcard, `!` negates too, and a backslash quotes.
pub fn translate(cursor: &mut Cursor, options: &Options, wildcard: bool) -> Result<String, Error> {
    let negated = cursor.skip("^") || wildcard && cursor.skip("!");
    if !wildcard && is_bare_class(cursor) {
        return Err("character class syntax is [[:space:]], not [:space:]".into());
    }
    let mut members = String::new();
    while members.is_empty() || !cursor.skip("]") {
        if cursor.skip("[:") {
            let name = cursor.take_while(|c| c != ':');
            if !cursor.skip(":]") {
                return Err(UNMATCHED.into());
            }
            members += &class(&name, options.bytes)?;
            refuse_range(cursor, wildcard)?;
            continue;
        }
        let first = member(cursor, options, wildcard)?;
        first.write(&mut members);
        if !cursor.sees("-]") && cursor.skip("-") {
            let is_class = cursor.sees("[:");
            let last = member(cursor, options, wildcard)?;
            if is_class || last < first {
                return Err(BAD_RANGE.into());
            }
            members.push('-');
            last.write(&mut members);
            refuse_range(cursor, wildcard)?;
        }
    }
    Ok(enclose(&members, negated, options.newlines))
}

/// Neither a class nor a range can begin a range. In a wildcard the dash then stands for itself.
fn refuse_range(cursor: &Cursor, wildcard: bool) -> Result<(), Error> {
    if !wildcard && cursor.sees("-") && !cursor.sees("-]") { Err(BAD_RANGE.into()) } else { Ok(()) }
}

fn member(cursor: &mut Cursor, options: &Options, wildcard: bool) -> Result<Unit, Error> {
    let closer = [("[.", ".]"), ("[=", "=]")].into_iter().find(|(opener, _)| cursor.skip(opener));
    if wildcard {
        cursor.skip("\\");
    }
    let unit = cursor.take().ok_or(UNMATCHED)?;
    let is_stray = matches!(unit, Unit::Byte(_)) && !options.bytes;
    if is_stray || closer.is_some_and(|(_, closer)| !cursor.skip(closer)) {
        return Err(BAD_CHARACTER.into());
    }
    Ok(unit)
}

/// Whether the user wrote `[:space:]` for `[[:space:]]`.
fn is_bare_class(cursor: &mut Cursor) -> bool {
    let start = cursor.position;
    let is_bare = cursor.skip(":")
        && !cursor.take_while(|c| c.is_ascii_alphabetic()).is_empty()
        && cursor.skip(":]");
    cursor.position = start;
    is_bare
}
