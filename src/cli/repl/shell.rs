//! Whether a piece of shell script needs more lines. Its quotes, comments and brackets work too
//! differently from those of the other languages for [`super::skeleton`] to serve.

use std::iter::Peekable;
use std::str::Chars;

/// What has been begun and not yet ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Opened {
    /// A quote, which this character ends.
    Quote(char),
    /// `$'`, in which a backslash escapes.
    EscapingQuote,
    Parenthesis,
    /// `${`.
    Expansion,
    /// A compound command, which this word ends.
    Until(&'static str),
}

const COMPOUNDS: [(&str, &str); 7] = [
    ("if", "fi"),
    ("case", "esac"),
    ("for", "done"),
    ("select", "done"),
    ("while", "done"),
    ("until", "done"),
    ("{", "}"),
];
/// The words after which another keyword may come.
const LEADS_IN: [&str; 10] =
    ["if", "then", "elif", "else", "while", "until", "do", "{", "!", "time"];

#[derive(Default)]
struct Outline {
    opened: Vec<Opened>,
    word: String,
    /// The words so far of the simple command that is being read.
    command: Vec<String>,
    /// Whether the last thing was `|`, `&&` or the like.
    needs_command: bool,
    /// The lines that end the here-documents which begin on the next line.
    here_documents: Vec<String>,
}

pub(super) fn is_open(text: &str) -> bool {
    let (mut outline, mut rest) = (Outline::default(), text.chars().peekable());
    while let Some(next) = rest.next() {
        if outline.take(next, &mut rest).is_none() {
            return true;
        }
    }
    outline.end_word();
    outline.needs_command || !outline.opened.is_empty() || !outline.here_documents.is_empty()
}

impl Outline {
    /// Gives `None` if the text ends within what `next` begins.
    fn take(&mut self, next: char, rest: &mut Peekable<Chars<'_>>) -> Option<()> {
        let within = self.opened.last().copied();
        match (within, next) {
            (Some(Opened::Quote(end)), _) if next == end => self.close(),
            (Some(Opened::Quote('\'')), _) => {}
            (_, '\\') if rest.next()? == '\n' => drop(rest.peek()?),
            (_, '\\') => self.word.push(next),
            (Some(Opened::EscapingQuote), '\'') | (Some(Opened::Expansion), '}') => self.close(),
            (Some(Opened::EscapingQuote), _) => {}
            (_, '$') if rest.next_if_eq(&'{').is_some() => self.open(Opened::Expansion),
            (_, '$') if rest.next_if_eq(&'(').is_some() => self.open_parenthesis(),
            (Some(Opened::Quote(_)), _) => {}
            (_, '$') if rest.next_if_eq(&'\'').is_some() => self.open(Opened::EscapingQuote),
            (_, '\'' | '"' | '`') => self.open(Opened::Quote(next)),
            (Some(Opened::Expansion), _) => {}
            (_, '#') if self.word.is_empty() => while rest.next_if(|c| *c != '\n').is_some() {},
            (_, '<') if rest.next_if_eq(&'<').is_some() => self.begin_here_document(rest),
            (_, '(') => self.open_parenthesis(),
            (_, ')' | ';' | '&' | '|' | '\n') => self.end_command(next, rest)?,
            (_, ' ' | '\t' | '\r') => self.end_word(),
            _ => self.word.push(next),
        }
        Some(())
    }

    fn open(&mut self, what: Opened) {
        self.word.push('0');
        self.opened.push(what);
    }

    fn close(&mut self) {
        self.word.push('0');
        self.opened.pop();
    }

    fn open_parenthesis(&mut self) {
        self.end_word();
        self.command.clear();
        self.opened.push(Opened::Parenthesis);
    }

    fn end_word(&mut self) {
        let word = std::mem::take(&mut self.word);
        if word.is_empty() {
            return;
        }
        self.needs_command = false;
        let is_keyword = match &self.command[..] {
            [first, _] => first == "function",
            other => other.is_empty(),
        };
        if is_keyword {
            self.opened.pop_if(|last| matches!(last, Opened::Until(end) if *end == word));
            let begun = COMPOUNDS.iter().find(|(start, _)| *start == word);
            self.opened.extend(begun.map(|(_, end)| Opened::Until(end)));
        }
        if is_keyword && LEADS_IN.contains(&&*word) {
            self.command.clear();
        } else {
            self.command.push(word);
        }
    }

    fn end_command(&mut self, mark: char, rest: &mut Peekable<Chars<'_>>) -> Option<()> {
        self.end_word();
        self.command.clear();
        match mark {
            // In a `case` it ends a pattern, and closes nothing.
            ')' => drop(self.opened.pop_if(|last| *last == Opened::Parenthesis)),
            '|' => self.needs_command = true,
            '&' => self.needs_command |= rest.next_if_eq(&'&').is_some(),
            '\n' => {
                for end in std::mem::take(&mut self.here_documents) {
                    while read_line(rest)?.trim() != end {}
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Reads what follows `<<`, which may also be a here-string or, in arithmetic, a shift.
    fn begin_here_document(&mut self, rest: &mut Peekable<Chars<'_>>) {
        self.end_word();
        let is_arithmetic = self.opened.ends_with(&[Opened::Parenthesis; 2]);
        if is_arithmetic || rest.next_if_eq(&'<').is_some() {
            return;
        }
        while rest.next_if(|c| matches!(c, '-' | ' ' | '\t')).is_some() {}
        let word = std::iter::from_fn(|| rest.next_if(|c| !" \t\r\n;&|<>)".contains(*c)));
        self.here_documents.push(word.filter(|c| !"'\"\\".contains(*c)).collect());
    }
}

fn read_line(rest: &mut Peekable<Chars<'_>>) -> Option<String> {
    rest.peek()?;
    Some(rest.by_ref().take_while(|c| *c != '\n').collect())
}
