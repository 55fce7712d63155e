//! Translates basic, extended and Emacs syntax, with GNU's additions.

use std::fmt::Write;

use crate::units::{Cursor, Unit};
use crate::{Error, Newlines, Options, Syntax, Translation, bracket};

const MAX_REPEATS: u32 = 32767;
const NOTHING_TO_REPEAT: &str = "Invalid preceding regular expression";

/// What a repetition would apply to.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// The start of the pattern, a group or an alternative.
    Nothing,
    Anchor,
    /// One character, whose translation begins at this offset.
    Single(usize),
    Compound(usize),
}

struct Translator<'a> {
    cursor: Cursor,
    options: &'a Options,
    out: &'a mut Translation,
    last: Last,
    /// The number of each group that is open, and the offset of its translation.
    open: Vec<(usize, usize)>,
    /// How many groups belong to earlier patterns.
    earlier_groups: usize,
}

/// Appends `pattern` to `out`.
pub fn translate(pattern: &[u8], options: &Options, out: &mut Translation) -> Result<(), Error> {
    let (cursor, earlier_groups) = (Cursor::new(pattern, options.bytes), out.groups);
    let mut translator =
        Translator { cursor, options, out, last: Last::Nothing, open: Vec::new(), earlier_groups };
    while let Some(unit) = translator.cursor.take() {
        translator.step(unit)?;
    }
    if translator.open.is_empty() { Ok(()) } else { Err(r"Unmatched ( or \(".into()) }
}

impl Translator<'_> {
    fn step(&mut self, unit: Unit) -> Result<(), Error> {
        let syntax = self.options.syntax;
        let escaped = unit == Unit::Char('\\') && syntax != Syntax::Fixed;
        let unit = if escaped { self.cursor.take().ok_or("Trailing backslash")? } else { unit };
        let extended = syntax == Syntax::Extended;
        let is_operator = |c| match (c, syntax) {
            (_, Syntax::Fixed) | ('{', Syntax::Emacs) => false,
            ('.' | '[' | '*' | '^' | '$', _) | ('+' | '?', Syntax::Emacs) => !escaped,
            ('(' | ')' | '|' | '{' | '+' | '?', _) => escaped != extended,
            _ => escaped,
        };
        let operator = match unit {
            Unit::Char(c) if is_operator(c) => c,
            _ => '\0',
        };
        let (lines, bytes) = (self.options.newlines, self.options.bytes);
        let one_text = lines == Newlines::Ordinary;
        let can_repeat = extended || !matches!(self.last, Last::Nothing | Last::Anchor);
        match operator {
            '.' => self.single(if one_text { "(?s:.)" } else { "." }),
            '[' => {
                let class = bracket::translate(&mut self.cursor, self.options, false)?;
                self.single(&class);
            }
            'w' | 'W' | 's' | 'S' => {
                let members = match operator {
                    'w' | 'W' => bracket::class("alnum", bytes)? + "_",
                    _ => bracket::class("space", bytes)?,
                };
                self.single(&bracket::enclose(&members, operator.is_uppercase(), lines));
            }
            '^' if extended || self.last == Last::Nothing => {
                self.anchor(if one_text { "^" } else { "(?m:^)" });
            }
            '$' if extended || self.at_end() => self.anchor(if one_text { "$" } else { "(?m:$)" }),
            '`' => self.anchor(if lines == Newlines::Separate { "(?m:^)" } else { "^" }),
            '\'' => self.anchor(if lines == Newlines::Separate { "(?m:$)" } else { "$" }),
            '<' => self.anchor(r"\<"),
            '>' => self.anchor(r"\>"),
            'b' => self.anchor(r"\b"),
            'B' => self.anchor(r"\B"),
            '*' | '+' | '?' if can_repeat => self.repeat(&operator.to_string())?,
            '{' if can_repeat || !self.options.lenient => match self.interval()? {
                Some(interval) => self.repeat(&interval)?,
                None => self.literal(unit),
            },
            '(' => {
                self.out.groups += 1;
                self.open.push((self.out.groups, self.out.text.len()));
                self.out.text.push('(');
                self.last = Last::Nothing;
            }
            ')' => match self.open.pop() {
                Some((_, start)) => {
                    self.out.text.push(')');
                    self.last = Last::Compound(start);
                }
                None if extended && self.options.lenient => self.literal(unit),
                None => return Err(r"Unmatched ) or \)".into()),
            },
            '|' => {
                self.out.text.push('|');
                self.out.may_stop_short = true;
                self.last = Last::Nothing;
            }
            '1'..='9' => self.back_reference(operator as usize - '0' as usize)?,
            _ => self.literal(unit),
        }
        Ok(())
    }

    /// Whether a `$` of basic syntax is an anchor here.
    fn at_end(&self) -> bool {
        self.cursor.is_done() || self.cursor.sees(r"\)") || self.cursor.sees(r"\|")
    }

    fn literal(&mut self, unit: Unit) {
        self.last = Last::Single(self.out.text.len());
        unit.write_alone(&mut self.out.text, self.options.bytes);
    }

    fn single(&mut self, text: &str) {
        self.last = Last::Single(self.out.text.len());
        self.out.text += text;
    }

    fn anchor(&mut self, text: &str) {
        self.last = Last::Anchor;
        self.out.text += text;
    }

    fn back_reference(&mut self, number: usize) -> Result<(), Error> {
        let group = self.earlier_groups + number;
        if group > self.out.groups || self.open.iter().any(|(open, _)| *open == group) {
            return Err("Invalid back reference".into());
        }
        self.last = Last::Compound(self.out.text.len());
        let _ = write!(self.out.text, r"(?:\{group})");
        self.out.needs_backtracking = true;
        self.out.may_stop_short = true;
        Ok(())
    }

    fn repeat(&mut self, operator: &str) -> Result<(), Error> {
        let start = match self.last {
            // GNU's grep has two engines, which agree only that these repetitions change nothing.
            Last::Nothing | Last::Anchor
                if self.options.lenient
                    && matches!((self.last, operator), (Last::Nothing, "*" | "?") | (_, "+")) =>
            {
                self.out.warnings.push(format!("{operator} at start of expression"));
                return Ok(());
            }
            Last::Nothing | Last::Anchor => return Err(NOTHING_TO_REPEAT.into()),
            Last::Single(start) => start,
            // Without the parentheses, the `?` of `a+?` would make the `+` lazy.
            Last::Compound(start) => {
                self.out.text.insert_str(start, "(?:");
                self.out.text.push(')');
                self.out.may_stop_short = true;
                start
            }
        };
        self.out.text += operator;
        self.last = Last::Compound(start);
        Ok(())
    }

    /// Reads what follows an opening brace. Gives `None` if the brace is an ordinary character.
    fn interval(&mut self) -> Result<Option<String>, Error> {
        let (start, extended) = (self.cursor.position, self.options.syntax == Syntax::Extended);
        let least = self.cursor.take_while(|c| c.is_ascii_digit());
        let has_comma = self.cursor.skip(",");
        let most =
            if has_comma { self.cursor.take_while(|c| c.is_ascii_digit()) } else { least.clone() };
        let invalid = || Err(r"Invalid content of \{\}".into());
        if !self.cursor.skip(if extended { "}" } else { r"\}" }) {
            if extended && self.options.lenient {
                self.cursor.position = start;
                return Ok(None);
            }
            return if self.cursor.is_done() { Err(r"Unmatched \{".into()) } else { invalid() };
        }
        let number = |digits: &str| match digits.parse() {
            _ if digits.is_empty() => Ok(None),
            Ok(count @ 0..=MAX_REPEATS) => Ok(Some(count)),
            _ => Err("Regular expression too big"),
        };
        match (number(&least)?.unwrap_or(0), number(&most)?) {
            (least, None) if has_comma => Ok(Some(format!("{{{least},}}"))),
            (least, Some(most)) if least <= most => Ok(Some(format!("{{{least},{most}}}"))),
            _ => invalid(),
        }
    }
}
