//! Parses a script one command at a time, as bash does, so that each command can run before the
//! next is read and can define aliases for it.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::ast::{CompoundList, IoFd};
use crate::parser::peg::token_parser;
use crate::tokenizer::port::tokenize;
use crate::tokenizer::{Token, TokenizerError, Tokens};
use crate::{ParserOptions, SourceSpan, nested};

pub type Aliases = HashMap<String, String>;

pub struct Script {
    tokens: Vec<Token>,
    next: usize,
    /// What ended the tokens early.
    failure: Option<TokenizerError>,
    has_negated_group: bool,
}

pub struct SyntaxError {
    pub line: usize,
    pub message: String,
    /// Whether more text could put it right.
    pub is_incomplete: bool,
}

impl Script {
    pub fn new(text: &str, first_line: usize) -> Self {
        let ending = if text.ends_with(['\n', '\\']) { "" } else { "\n" };
        let (mut tokens, failure) = tokenize(&format!("{text}{ending}"), first_line);
        if failure.is_some() {
            tokens.truncate(tokens.iter().rposition(is_newline).map_or(0, |last| last + 1));
        }
        let has_negated_group = tokens.iter().any(|token| token.to_str().starts_with("!("));
        Self { tokens: join_words(tokens), next: 0, failure, has_negated_group }
    }

    /// The line on which the text that has not been parsed begins, if there is any.
    pub fn next_line(&self) -> Option<usize> {
        self.tokens.get(self.next).map(|token| token.location().start.line)
    }

    pub fn is_finished(&self) -> bool {
        self.failure.is_none() && self.tokens[self.next..].iter().all(is_newline)
    }

    pub fn next(
        &mut self,
        aliases: &Aliases,
        has_extglob: bool,
    ) -> Result<Option<CompoundList>, SyntaxError> {
        if self.is_finished() {
            return Ok(None);
        }
        let rest = &self.tokens[self.next..];
        let splits_groups = self.has_negated_group && !has_extglob;
        let mut changed = Substitution { aliases, splits_groups, ..Substitution::new(aliases) };
        let is_changed = splits_groups
            || (!aliases.is_empty()
                && rest.iter().any(|token| aliases.contains_key(token.to_str())));
        if is_changed {
            for (origin, token) in rest.iter().enumerate() {
                changed.push(token, origin, rest.get(origin + 1));
            }
        }
        let tokens = if is_changed { &changed.tokens[..] } else { rest };
        let (mut list, mut used) = (CompoundList(Vec::new()), 0);
        // An alias may hold several lines, and they are taken together.
        let is_in_alias = |used: usize| {
            changed.origins.get(used).is_some_and(|next| *next == changed.origins[used - 1])
        };
        while used == 0 || is_in_alias(used) {
            let tokens = &tokens[used..];
            match token_parser::first_command(&Tokens { tokens }, &ParserOptions::default()) {
                Ok((line, _)) if line.0.is_empty() && used == 0 && self.failure.is_some() => {
                    return Err(self.error(None));
                }
                Ok((_, 0)) => return Ok(None),
                Ok((line, count)) => {
                    list.0.extend(line.0);
                    used += count;
                }
                Err(error) => return Err(self.error(tokens.get(error.location))),
            }
        }
        self.next += if is_changed { changed.origins[used - 1] + 1 } else { used };
        Ok(Some(list))
    }

    fn error(&self, token: Option<&Token>) -> SyntaxError {
        let line = token.or(self.tokens.last()).map_or(1, |token| token.location().start.line);
        let message = match (token, &self.failure) {
            (Some(token), _) => {
                let text = if is_newline(token) { "newline" } else { token.to_str() };
                format!("syntax error near unexpected token `{text}'")
            }
            (None, Some(failure)) => format!("syntax error: {failure}"),
            (None, None) => "syntax error: unexpected end of file".into(),
        };
        SyntaxError { line, message, is_incomplete: token.is_none() }
    }

    /// The line that would end a here-document that is still open at the end of the text.
    pub fn awaited_tag(&self) -> Option<String> {
        let Some(TokenizerError::UnterminatedHereDocuments(tags, _)) = &self.failure else {
            return None;
        };
        tags.split(", ").next().filter(|tag| !tag.is_empty()).map(crate::unquote_str)
    }
}

fn is_newline(token: &Token) -> bool {
    is_operator(token, "\n")
}

fn is_operator(token: &Token, wanted: &str) -> bool {
    matches!(token, Token::Operator(text, _) if text == wanted)
}

/// Follows where in a command each token stands.
#[derive(Default)]
struct Place {
    is_argument: bool,
    is_target: bool,
    is_in_array: bool,
    follows_equals: bool,
}

impl Place {
    fn is_command(&self) -> bool {
        !self.is_argument && !self.is_target && !self.is_in_array
    }

    fn pass(&mut self, token: &Token) {
        let text = token.to_str();
        match token {
            Token::Operator(..) if self.is_in_array => self.is_in_array = text != ")",
            Token::Operator(..) if text == "(" && self.follows_equals => self.is_in_array = true,
            Token::Operator(..) if text.contains(['<', '>']) => {
                self.is_target = true;
                self.is_argument |= matches!(text, "<<" | "<<-");
            }
            Token::Operator(..) => *self = Self::default(),
            Token::Word(..) if self.is_target || self.is_in_array => self.is_target = false,
            Token::Word(..) if self.is_argument || nested::precedes_command(text) => {}
            Token::Word(..) => self.is_argument = !text.contains('='),
        }
        self.follows_equals = text.ends_with('=');
    }
}

/// Joins what the tokenizer splits and bash does not: `a[i + 1]=x`, and `--file=<(...)`.
fn join_words(tokens: Vec<Token>) -> Vec<Token> {
    let (mut joined, mut place) = (Vec::<Token>::new(), Place::default());
    let mut tokens = tokens.into_iter();
    while let Some(mut token) = tokens.next() {
        if let Token::Word(text, span) = &token {
            let is_substitution = text.starts_with("<(") || text.starts_with(">(");
            let touches = |last: &mut Token| {
                is_substitution
                    && matches!(last, Token::Word(word, at) if at.end.index == span.start.index
                        && at.start.line == span.start.line
                        && at.end.index - at.start.index == word.chars().count())
            };
            if let Some(last) = joined.pop_if(touches) {
                token = join(&last, &token);
            } else if let Some(count) = rest_of_subscript(text, &place, tokens.as_slice()) {
                token = tokens.by_ref().take(count).fold(token, |word, next| join(&word, &next));
            }
        }
        place.pass(&token);
        joined.push(token);
    }
    joined
}

fn join(first: &Token, second: &Token) -> Token {
    let gap = second.location().start.index.saturating_sub(first.location().end.index);
    let text = [first.to_str(), &" ".repeat(gap), second.to_str()].concat();
    Token::Word(text, SourceSpan::within(first.location(), second.location()))
}

/// How many of the `following` tokens belong to an assignment whose subscript `word` leaves open.
fn rest_of_subscript(word: &str, place: &Place, following: &[Token]) -> Option<usize> {
    let (name, subscript) = word.split_once('[')?;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let may_assign =
        if name.is_empty() { place.is_in_array } else { place.is_command() && is_name };
    if !may_assign || nested::balanced(Some('['), ']', &mut { subscript }).is_some() {
        return None;
    }
    let closes = |token: &Token| ["]=", "]+="].iter().any(|end| token.to_str().contains(end));
    Some(following.iter().take_while(|token| !is_newline(token)).position(closes)? + 1)
}

/// Replaces aliases, and splits the `!(...)` that is a negated subshell.
struct Substitution<'a> {
    aliases: &'a Aliases,
    splits_groups: bool,
    tokens: Vec<Token>,
    /// For each of `tokens`, the index of the token that it came from.
    origins: Vec<usize>,
    place: Place,
    in_use: Vec<String>,
    /// Whether the last alias ended with a blank.
    is_chained: bool,
}

impl<'a> Substitution<'a> {
    fn new(aliases: &'a Aliases) -> Self {
        let (tokens, origins, in_use, place) = Default::default();
        Self { aliases, splits_groups: false, tokens, origins, place, in_use, is_chained: false }
    }

    fn push(&mut self, token: &Token, origin: usize, next: Option<&Token>) {
        let is_command = std::mem::take(&mut self.is_chained) || self.place.is_command();
        let is_test = self.tokens.last().is_some_and(|last| last.to_str() == "[[");
        let is_command = is_command || (is_test && token.to_str().starts_with("!("));
        let is_pattern = next.is_some_and(|next| is_operator(next, ")"))
            && self.tokens.last().is_some_and(|last| matches!(last.to_str(), "\n" | ";;" | "|"));
        let text = match token {
            Token::Word(word, _) if !is_command || is_pattern || self.in_use.contains(word) => None,
            Token::Word(word, _) if self.splits_groups && word.starts_with("!(") => {
                Some(format!("! {}", &word[1..]))
            }
            Token::Word(word, _) => self.aliases.get(word).cloned(),
            Token::Operator(..) => None,
        };
        let Some(text) = text else {
            self.place.pass(token);
            self.tokens.push(token.clone());
            return self.origins.push(origin);
        };
        self.in_use.push(token.to_str().into());
        for token in join_words(tokenize(&text, token.location().start.line).0) {
            self.push(&token, origin, None);
        }
        self.in_use.pop();
        self.is_chained = text.ends_with([' ', '\t']);
    }
}

/// The names in redirections such as `{log}>file`. The syntax tree has room only for a number, so
/// it holds the complement of an index into this.
static DESCRIPTOR_NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(crate) fn named_descriptor(word: &str) -> Option<IoFd> {
    let name = word.strip_prefix('{')?.strip_suffix('}')?;
    name.chars().all(|c| c.is_ascii_alphanumeric() || "_[]".contains(c)).then_some(())?;
    let mut names = DESCRIPTOR_NAMES.lock().ok()?;
    if !names.iter().any(|known| known == name) {
        names.push(name.into());
    }
    Some(!IoFd::try_from(names.iter().position(|known| known == name)?).ok()?)
}

pub fn descriptor_name(number: IoFd) -> Option<String> {
    DESCRIPTOR_NAMES.lock().ok()?.get(usize::try_from(!number).ok()?).cloned()
}

/// The words of a sequence such as `{01..10}`, if it is padded with zeros.
pub(crate) fn padded_sequence(start: &str, end: &str, step: i64) -> Option<Vec<String>> {
    let is_padded = |number: &str| {
        let digits = number.trim_start_matches('-');
        digits.len() > 1 && digits.starts_with('0')
    };
    (is_padded(start) || is_padded(end)).then_some(())?;
    let width = start.len().max(end.len());
    let (start, end): (i64, i64) = (start.parse().ok()?, end.parse().ok()?);
    let offsets = (0..=(end - start).abs()).step_by(step.unsigned_abs().max(1).try_into().ok()?);
    Some(offsets.map(|by| format!("{:0width$}", start + by * (end - start).signum())).collect())
}
