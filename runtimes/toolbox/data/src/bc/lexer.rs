//! Cuts a bc program into tokens, and reads no further than it must.

use std::io::{BufRead, BufReader, Read};

use super::syntax::{Failure, Parsed};

const SIGNS: &str = "++ -- += -= *= /= %= ^= == <= >= != && || + - * / % ^ = < > ! ( ) [ ] { } , ;";

#[derive(Clone, PartialEq)]
pub enum Token {
    Digits(String),
    Word(String),
    Text(Vec<u8>),
    /// An operator, a bracket, or the end of a line.
    Sign(&'static str),
    End,
}

pub struct Lexer<'a> {
    input: BufReader<&'a mut dyn Read>,
    pub line: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self { input: BufReader::with_capacity(64 << 10, input), line: 1 }
    }

    /// Whether the next token may have to be waited for.
    pub fn is_drained(&self) -> bool {
        self.input.buffer().is_empty()
    }

    fn take_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> Parsed<Option<u8>> {
        let next = self.input.fill_buf().map_err(Failure::Input)?.first().copied();
        let taken = next.filter(|byte| is_wanted(*byte));
        self.input.consume(usize::from(taken.is_some()));
        self.line += usize::from(taken == Some(b'\n'));
        Ok(taken)
    }

    fn take(&mut self, wanted: u8) -> Parsed<bool> {
        Ok(self.take_if(|byte| byte == wanted)?.is_some())
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> Parsed<Vec<u8>> {
        std::iter::from_fn(|| self.take_if(&is_wanted).transpose()).collect()
    }

    pub fn token(&mut self) -> Parsed<Token> {
        let unfinished = |what| Err(Failure::Syntax(format!("the input ends in a {what}")));
        loop {
            let Some(first) = self.take_if(|_| true)? else { return Ok(Token::End) };
            match first {
                b' ' | b'\t' => {}
                b'\\' if self.take(b'\n')? => {}
                b'#' => drop(self.take_while(|byte| byte != b'\n')?),
                b'/' if self.take(b'*')? => loop {
                    self.take_while(|byte| byte != b'*')?;
                    if !self.take(b'*')? {
                        return unfinished("comment");
                    } else if self.take(b'/')? {
                        break;
                    }
                },
                b'\n' => return Ok(Token::Sign("\n")),
                b'"' => {
                    let text = self.take_while(|byte| byte != b'"')?;
                    return if self.take(b'"')? {
                        Ok(Token::Text(text))
                    } else {
                        unfinished("string")
                    };
                }
                b'a'..=b'z' => {
                    let rest =
                        self.take_while(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'))?;
                    return match String::from_iter(
                        [first].iter().chain(&rest).map(|it| *it as char),
                    ) {
                        word if word == "quit" => Err(Failure::Quit),
                        word => Ok(Token::Word(word)),
                    };
                }
                b'0'..=b'9' | b'A'..=b'Z' | b'.' => return self.digits(first),
                _ => return self.sign(first),
            }
        }
    }

    fn digits(&mut self, first: u8) -> Parsed<Token> {
        let mut digits = String::from(first as char);
        let mut has_point = first == b'.';
        loop {
            let is_digit = |it: u8| it.is_ascii_digit() || it.is_ascii_uppercase();
            match self.take_if(|it| is_digit(it) || it == b'\\' || it == b'.' && !has_point)? {
                // bc's own output breaks long numbers in this way.
                Some(b'\\') if self.take(b'\n')? => {}
                Some(b'\\') => return Err(Failure::Syntax("illegal character: \\".into())),
                Some(digit) => {
                    has_point |= digit == b'.';
                    digits.push(digit.into());
                }
                None if digits == "." => return Ok(Token::Word("last".into())),
                None => return Ok(Token::Digits(digits)),
            }
        }
    }

    fn sign(&mut self, first: u8) -> Parsed<Token> {
        for sign in SIGNS.split(' ').filter(|sign| sign.as_bytes()[0] == first) {
            if sign.len() == 1 || self.take(sign.as_bytes()[1])? {
                return Ok(Token::Sign(sign));
            }
        }
        Err(Failure::Syntax(format!("illegal character: {}", first.escape_ascii())))
    }
}
