//! Rewrites the regular expression of `[[ =~ ]]`, which is POSIX's, in the syntax of Rust's.

const FLAGS: &str = "(?s)";

/// Each character is marked as quoted or not.
pub fn translate(mut text: &[(char, bool)]) -> String {
    let mut regex = String::from(FLAGS);
    while let Some(&(character, is_quoted)) = text.split_off_first() {
        match character {
            _ if is_quoted => push_literal(&mut regex, character),
            '\\' => match text.split_off_first() {
                Some((c @ ('w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>' | '1'..='9'), _)) => {
                    regex.extend(['\\', *c]);
                }
                Some((c, _)) => push_literal(&mut regex, *c),
                None => regex.push('\\'),
            },
            '[' => push_set(&mut regex, &mut text),
            // POSIX has no `(?:...)`, and this makes it the error that it is in bash.
            '(' if text.first() == Some(&('?', false)) => regex += "((",
            // Rust takes a `{` that begins no interval for text, and in bash it is an error.
            '{' if !is_interval(&regex, text) => regex += "(?{",
            '{' if text.first() == Some(&(',', false)) => regex += "{0",
            // Nor is `*?` lazy.
            '?' if regex.ends_with('*') && !regex.ends_with("\\*") => {}
            '+' if text.first() == Some(&('?', false)) => regex.push('*'),
            _ => regex.push(character),
        }
    }
    regex
}

/// Whether a `{` between `before` and `after` repeats something.
fn is_interval(before: &str, after: &[(char, bool)]) -> bool {
    let count = after.iter().take_while(|(c, _)| c.is_ascii_digit() || *c == ',').count();
    before != FLAGS && count > 0 && after.get(count).is_some_and(|(c, _)| *c == '}')
}

fn push_literal(regex: &mut String, character: char) {
    if "\\.+*?()|[]{}^$".contains(character) {
        regex.push('\\');
    }
    regex.push(character);
}

/// In brackets a backslash is itself, and quoting changes nothing.
fn push_set(regex: &mut String, text: &mut &[(char, bool)]) {
    regex.push('[');
    if let Some(rest) = text.strip_prefix(&[('^', false)]) {
        regex.push('^');
        *text = rest;
    }
    let mut is_first = true;
    while let Some(&(character, _)) = text.split_off_first() {
        match (character, text.first().map(|next| next.0)) {
            (']', _) if !is_first => return regex.push(']'),
            ('[', Some(':')) if let Some(end) = text.iter().position(|next| next.0 == ']') => {
                let class: String = text[..=end].iter().map(|next| next.0).collect();
                *text = &text[end + 1..];
                match &*class {
                    _ if crate::locale::is_c() => regex.extend(["[", &class]),
                    ":alpha:]" => *regex += r"\p{Alphabetic}",
                    ":alnum:]" => *regex += r"\p{Alphabetic}0-9",
                    ":lower:]" => *regex += r"\p{Lowercase}",
                    ":upper:]" => *regex += r"\p{Uppercase}",
                    ":print:]" => *regex += r"\P{Cc}",
                    _ => regex.extend(["[", &class]),
                }
            }
            ('-', next) if !is_first && next != Some(']') => regex.push('-'),
            (c, _) if c.is_ascii_punctuation() => *regex += &format!("\\x{:02X}", u32::from(c)),
            (c, _) => regex.push(c),
        }
        is_first = false;
    }
}
