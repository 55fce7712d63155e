//! The work of the `s` command.

use patterns::{Error, Groups};

use super::Regex;

#[derive(Debug)]
pub enum Part {
    Literal(Vec<u8>),
    WholeMatch,
    Group(u32),
    /// The letter of `\U`, `\L`, `\u`, `\l` or `\E`.
    Case(char),
}

/// Replaces match number `first`, and the later ones too if `global`. Gives `None` if there is no
/// such match.
pub fn substitute(
    Regex(regex): &Regex,
    text: &[u8],
    parts: &[Part],
    first: usize,
    global: bool,
) -> Result<Option<Vec<u8>>, Error> {
    let needs_groups = parts.iter().any(|part| matches!(part, Part::Group(_)));
    let adds_text =
        parts.iter().any(|part| matches!(part, Part::Literal(text) if !text.is_empty()));
    let (mut result, mut groups) = (None, Groups::new());
    let (mut start, mut copied, mut count, mut last_end) = (0, 0, 0, None);
    while start <= text.len() {
        let found = match needs_groups {
            true => regex.groups_at(text, start, &mut groups)?,
            false => regex.find_at(text, start)?,
        };
        let Some(found) = found else { break };
        start = regex.resume_after(text, &found);
        // An empty match right after another does not count.
        let is_new = last_end.replace(found.end) != Some(found.end);
        // After an empty match, GNU's sed steps into a character for some patterns and not others.
        let inside = found.end + 1;
        let may_split = found.is_empty()
            && inside < start
            && (count + usize::from(is_new) < first || global && adds_text)
            && regex.find_at(text, inside)?.is_some_and(|next| next.start < start);
        if may_split {
            return Err(
                "an empty match could split a character: make the pattern match at least one"
                    .into(),
            );
        }
        if !is_new {
            continue;
        }
        count += 1;
        if count >= first {
            let out = result.get_or_insert_with(|| Vec::with_capacity(text.len() + 32));
            out.extend_from_slice(&text[copied..found.start]);
            copied = found.end;
            expand(parts, text, &text[found], &groups, out)?;
            if !global {
                break;
            }
        }
    }
    if let Some(out) = &mut result {
        out.extend_from_slice(&text[copied..]);
    }
    Ok(result)
}

fn expand(
    parts: &[Part],
    text: &[u8],
    found: &[u8],
    groups: &Groups,
    out: &mut Vec<u8>,
) -> Result<(), Error> {
    // Each is true for upper case, and false for lower.
    let (mut lasting, mut once) = (None, None);
    for part in parts {
        let piece = match part {
            Part::Literal(literal) => literal,
            Part::WholeMatch => found,
            Part::Group(number) => match groups.get(*number as usize) {
                Some(group) => &text[group.clone().unwrap_or_default()],
                None => return Err(format!(r"invalid reference \{number} on `s' command's RHS")),
            },
            Part::Case(letter @ ('u' | 'l')) => {
                once = Some(*letter == 'u');
                continue;
            }
            Part::Case(letter) => {
                (lasting, once) = ((*letter != 'E').then_some(*letter == 'U'), None);
                continue;
            }
        };
        if lasting.or(once).is_none() {
            out.extend_from_slice(piece);
            continue;
        }
        let changed = if lasting.is_some() { piece } else { &piece[..piece.len().min(1)] };
        if !changed.is_ascii() && patterns::locale_is_bytes() {
            return Err("only ASCII can change case in the C locale".into());
        }
        for chunk in piece.utf8_chunks() {
            for c in chunk.valid().chars() {
                let c = once.take().or(lasting).map_or(c, |upper| with_case(c, upper));
                out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
            out.extend_from_slice(chunk.invalid());
        }
    }
    Ok(())
}

/// As in C, a character stays as it is if its other case is several.
fn with_case(c: char, upper: bool) -> char {
    fn single(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<char> {
        mapped.next().filter(|_| mapped.len() == 0)
    }
    if upper { single(c.to_uppercase()) } else { single(c.to_lowercase()) }.unwrap_or(c)
}
