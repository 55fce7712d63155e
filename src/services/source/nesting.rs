//! Keeps oxc within bounds. It runs natively, recurses as deep as the source nests, reads some
//! constructs again after a wrong guess, and cannot be stopped. So the source is measured first,
//! and refused or given a stack that is certain to be enough.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::thread;

use super::{Dialect, Problem};
use crate::sandbox::catch_panic;

const DEEPEST_BRACKETS: usize = 1000;
/// How many tokens the parser may read, counting each reading, beyond two for each byte.
const SPARE_READINGS: u64 = 2_000_000;
/// No token takes the parser or a later pass deeper than this. It is reserved, and seldom touched.
const STACK_PER_TOKEN: usize = 3 << 10;
/// A guest's thread and a worker's both have this much to spare.
const STACK_AT_HAND: usize = 32 << 20;
const LARGEST_STACK: usize = 3 << 30;

/// Runs `work`, which parses `source`, unless that would take too much.
pub(super) fn guarded<T: Send>(
    source: &str,
    dialect: Dialect,
    work: impl FnOnce() -> Result<T, Problem> + Send,
) -> Result<T, Problem> {
    let too_much = |at: usize| {
        let message = "the code is too large or too deeply nested to compile";
        Problem::at(source, at.try_into().unwrap_or(0), message)
    };
    let stack = measure(source, dialect).map_err(too_much)?.saturating_mul(STACK_PER_TOKEN);
    if stack <= STACK_AT_HAND {
        return work();
    }
    if stack > LARGEST_STACK {
        return Err(too_much(0));
    }
    thread::scope(|scope| {
        // A panic is caught where it happens, so that it is not printed, and passed on as it was.
        let work = || catch_panic(work).unwrap_or_else(|cause| resume_unwind(Box::new(cause)));
        let worker = thread::Builder::new().stack_size(stack).spawn_scoped(scope, work);
        worker.map_err(|_| too_much(0))?.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// Gives the number of tokens that could nest, or the place where a limit is passed.
///
/// Only a parser can always tell a regular expression from a division, and a wrong guess could hide
/// brackets in what seems a string. Where it is in doubt, both readings are followed.
fn measure(source: &str, dialect: Dialect) -> Result<usize, usize> {
    let mut allowance = SPARE_READINGS + 2 * source.len() as u64;
    let mut pending = vec![Scan::default()];
    let mut seen = HashSet::new();
    let mut tokens = 0;
    while let Some(mut scan) = pending.pop() {
        loop {
            let from = scan.at;
            let step = scan.step(source, dialect);
            let cost = scan.readings().saturating_add((scan.at - from) as u64 / 4);
            allowance = allowance.checked_sub(cost).ok_or(from)?;
            if scan.open.len() > DEEPEST_BRACKETS {
                return Err(from);
            }
            match step {
                Step::Separator => {}
                Step::Token => tokens += 1,
                Step::End => break,
                Step::Doubt(other) => {
                    allowance =
                        allowance.checked_sub(8 * (scan.open.len() as u64 + 4)).ok_or(from)?;
                    tokens += 1;
                    pending
                        .extend([scan, other].into_iter().filter(|scan| seen.insert(scan.clone())));
                    break;
                }
            }
        }
    }
    Ok(tokens)
}

enum Step {
    Token,
    /// Something that adds no depth.
    Separator,
    /// The text has ended, or has an error at which the parser stops too.
    End,
    /// The other way to read what was just read.
    Doubt(Scan),
}

/// What a slash would be, going by the token before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Slash {
    #[default]
    Regex,
    Division,
    Either,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bracket {
    /// A backtick stands for the brace that goes back into a template.
    closer: u8,
    slash_after: Slash,
    outer: Rereading,
}

/// How often the parser may come back to a token.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Rereading {
    /// Because of what encloses the current bracket.
    inherited: u64,
    /// Each `<` still open in it, which is first tried as type arguments.
    angles: u64,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Scan {
    at: usize,
    open: Vec<Bracket>,
    rereading: Rereading,
    slash: Slash,
    after_dot: bool,
    /// Just after `if`, `while` and the like, whose parenthesis a statement follows.
    after_head: bool,
    failed: bool,
}

impl Scan {
    fn readings(&self) -> u64 {
        self.rereading.inherited.saturating_add(1).saturating_mul(self.rereading.angles + 1)
    }

    fn step(&mut self, source: &str, dialect: Dialect) -> Step {
        let rest = source.get(self.at..).unwrap_or_default();
        let Some(first) = rest.chars().next().filter(|_| !self.failed) else { return Step::End };
        let line = || rest.find(is_line_end).unwrap_or(rest.len());
        let blank = if is_blank(first) {
            rest.len() - rest.trim_start_matches(is_blank).len()
        } else if rest.starts_with("//") || (self.at == 0 && rest.starts_with("#!")) {
            line()
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if rest.starts_with("<!--") || rest.starts_with("-->") {
            // An HTML comment, in some places.
            let mut operator = self.clone();
            operator.token(first, rest, dialect);
            self.at += line();
            return Step::Doubt(operator);
        } else {
            return self.token(first, rest, dialect);
        };
        // A line may have ended a statement.
        if self.slash == Slash::Division && rest[..blank].contains(is_line_end) {
            self.slash = Slash::Either;
        }
        self.at += blank;
        Step::Separator
    }

    fn token(&mut self, first: char, rest: &str, dialect: Dialect) -> Step {
        let before = std::mem::take(&mut self.slash);
        let after_dot = std::mem::take(&mut self.after_dot);
        let after_head = std::mem::take(&mut self.after_head);
        if is_word(first) {
            let word = &rest[..word_length(rest)];
            self.at += word.len();
            self.after_head = !after_dot
                && (matches!(word, "if" | "while" | "for" | "with" | "await")
                    || word.contains('\\'));
            self.slash = if !after_dot && may_precede_operand(word) {
                Slash::Either
            } else {
                Slash::Division
            };
            return Step::Token;
        }
        self.at += 1;
        let next = rest.as_bytes().get(1).copied();
        match first {
            '(' => {
                self.enter(b')', if after_head { Slash::Either } else { Slash::Division });
                // Where an operand may start, so may the parameters of an arrow function.
                if before != Slash::Division && !after_head {
                    self.rereading.inherited += 1;
                }
            }
            '[' => self.enter(b']', Slash::Division),
            '{' => self.enter(b'}', Slash::Either),
            ')' | ']' | '}' => return self.leave(first, &rest[1..]),
            '`' => return self.template(&rest[1..]),
            '"' | '\'' => return self.literal(&rest[1..], first),
            '/' if before == Slash::Regex => return self.literal(&rest[1..], first),
            '/' if before == Slash::Either => {
                let division = self.clone();
                if let Step::End = self.literal(&rest[1..], first) {
                    self.failed = true;
                }
                return Step::Doubt(division);
            }
            ',' => return Step::Separator,
            ';' => {
                self.rereading.angles = 0;
                return Step::Separator;
            }
            '<' if dialect == Dialect::TypeScript => self.rereading.angles += 1,
            '>' => {
                self.rereading.angles = self.rereading.angles.saturating_sub(1);
                self.slash = Slash::Either;
            }
            '=' if next == Some(b'>') => self.at += 1,
            '=' => self.rereading.angles = 0,
            '&' | '|' if next == Some(first as u8) => self.rereading.angles = 0,
            '+' | '-' if next == Some(first as u8) => {
                self.at += 1;
                self.slash = Slash::Either;
            }
            '!' if before != Slash::Regex => self.slash = Slash::Either,
            '.' if rest.starts_with("...") => self.at += 2,
            '.' => self.after_dot = true,
            _ => {}
        }
        Step::Token
    }

    fn enter(&mut self, closer: u8, slash_after: Slash) {
        let inherited = self.readings() - 1;
        self.open.push(Bracket { closer, slash_after, outer: self.rereading });
        self.rereading = Rereading { inherited, angles: 0 };
        self.slash = Slash::Regex;
    }

    fn leave(&mut self, closer: char, rest: &str) -> Step {
        let Some(bracket) = self.open.pop() else { return Step::End };
        (self.rereading, self.slash) = (bracket.outer, bracket.slash_after);
        match (char::from(bracket.closer), closer) {
            ('`', '}') => self.template(rest),
            (expected, _) if expected == closer => Step::Separator,
            _ => Step::End,
        }
    }

    fn template(&mut self, rest: &str) -> Step {
        let mut characters = rest.char_indices();
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => _ = characters.next(),
                '`' => return self.operand(at + 1),
                '$' if rest[at..].starts_with("${") => {
                    self.at += at + 2;
                    self.enter(b'`', Slash::Division);
                    return Step::Token;
                }
                _ => {}
            }
        }
        self.at += rest.len();
        Step::End
    }

    /// Reads the rest of a string or a regular expression.
    fn literal(&mut self, rest: &str, closer: char) -> Step {
        let mut characters = rest.char_indices();
        let mut in_class = false;
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' if rest[at..].starts_with("\\\r\n") => _ = characters.nth(1),
                '\\' => _ = characters.next(),
                '\n' | '\r' => {
                    self.at += at;
                    return Step::End;
                }
                '[' | ']' if closer == '/' => in_class = character == '[',
                _ if character == closer && !in_class => return self.operand(at + 1),
                _ => {}
            }
        }
        self.at += rest.len();
        Step::End
    }

    fn operand(&mut self, length: usize) -> Step {
        self.at += length;
        self.slash = Slash::Division;
        Step::Token
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{FEFF}' | '\u{200B}')
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '_' | '$' | '#' | '\\')
        || !(character.is_ascii() || is_blank(character))
}

/// A number takes its dot with it, so that what follows is not taken for a property's name.
fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let mut length = text.find(|character| !is_word(character)).unwrap_or(text.len());
    if is_number && text[length..].starts_with('.') {
        length += 1;
    }
    length
}

fn may_precede_operand(word: &str) -> bool {
    const KEYWORDS: [&str; 17] = [
        "async",
        "await",
        "case",
        "default",
        "delete",
        "do",
        "else",
        "extends",
        "in",
        "instanceof",
        "new",
        "of",
        "return",
        "throw",
        "typeof",
        "void",
        "yield",
    ];
    KEYWORDS.contains(&word) || word.contains('\\')
}
