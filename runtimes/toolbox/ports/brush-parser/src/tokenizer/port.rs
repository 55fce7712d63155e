//! Joins the tokenizer to [`crate::nested`], and lets it give the tokens before an error.

use std::io::BufRead;

use super::{Token, TokenEndReason, TokenParseState, Tokenizer, TokenizerError, TokenizerOptions};
use crate::nested::{self, Source};

/// Adds all that it gives to a token.
struct Copier<'a, 'b, R: ?Sized + BufRead>(&'a mut Tokenizer<'b, R>, &'a mut TokenParseState);

impl<R: ?Sized + BufRead> Source for Copier<'_, '_, R> {
    fn peek(&mut self) -> Option<char> {
        self.0.peek_char().ok()?
    }

    fn take(&mut self) -> Option<char> {
        self.0.next_char().ok()?.inspect(|character| self.1.append_char(*character))
    }
}

impl<R: ?Sized + BufRead> Tokenizer<'_, R> {
    /// Takes what follows a `$`.
    pub(super) fn dollar(&mut self, state: &mut TokenParseState) -> Result<(), TokenizerError> {
        let is_quoted = !state.unquoted();
        state.append_char('$');
        nested::pass('$', &mut Copier(self, state), is_quoted)
            .ok_or(TokenizerError::UnterminatedExpansion)
    }

    /// Makes a word of `<(...)` or `>(...)`, whose first character has been taken for an operator.
    pub(super) fn substitution(
        &mut self,
        state: &mut TokenParseState,
    ) -> Result<(), TokenizerError> {
        state.token_is_operator = false;
        let mut source = Copier(self, state);
        source.take();
        nested::commands(&mut source).ok_or(TokenizerError::UnterminatedExpansion)
    }

    /// Follows the parentheses of `((...))`, in which `<<` and `<(` are arithmetic.
    pub(super) fn count_parentheses(&mut self, operator: &str, next: char) {
        let depth = &mut self.cross_state.arithmetic_depth;
        match operator {
            "(" if *depth > 0 || next == '(' => *depth += 1,
            ")" => *depth = if *depth > 2 { *depth - 1 } else { 0 },
            _ => {}
        }
        self.cross_state.arithmetic_expansion = *depth > 0;
    }
}

pub(crate) fn tokenize(text: &str, first_line: usize) -> (Vec<Token>, Option<TokenizerError>) {
    let mut bytes = text.as_bytes();
    let mut tokenizer = Tokenizer::new(&mut bytes, &TokenizerOptions::default());
    tokenizer.cross_state.cursor.line = first_line;
    let mut tokens = Vec::new();
    loop {
        match tokenizer.next_token() {
            Ok(result) => {
                let is_last = matches!(result.reason, TokenEndReason::EndOfInput);
                tokens.extend(result.token);
                if is_last {
                    return (tokens, None);
                }
            }
            Err(error) => return (tokens, Some(error)),
        }
    }
}
