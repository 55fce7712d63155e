//! Parses a bc program, a line at a time.

use std::io::Read;
use std::rc::Rc;

use super::lexer::{Lexer, Token};
use super::syntax::{Expression, Failure, Function, Local, Parsed, Place, Statement};

const KEYWORDS: &str =
    "auto break continue define else for halt if limits print return warranty while";

/// How tightly operators bind. In bc an assignment binds more tightly than a comparison.
const NOT: u8 = 3;
const ASSIGNMENT: u8 = 5;
const POWER: u8 = 8;
const NEGATION: u8 = 9;

fn binding(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "<" | "<=" | ">" | ">=" | "==" | "!=" => 4,
        "+" | "-" => 6,
        "*" | "/" | "%" => 7,
        "^" => POWER,
        _ => return None,
    })
}

fn syntax_error<T>() -> Parsed<T> {
    Err(Failure::Syntax("syntax error".into()))
}

pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    ahead: Option<Token>,
    /// How many braces are open.
    depth: usize,
    loops: usize,
    in_function: bool,
}

impl<'a> Parser<'a> {
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self { lexer: Lexer::new(input), ahead: None, depth: 0, loops: 0, in_function: false }
    }

    /// Gives the statements up to the end of a line, or `None` at the end of the input.
    pub fn line(&mut self) -> Parsed<Option<Vec<Statement>>> {
        if *self.peek()? == Token::End { Ok(None) } else { self.statements("\n").map(Some) }
    }

    /// Drops what is left of a line after an error, and gives the line's number.
    pub fn skip_line(&mut self) -> usize {
        let number = self.lexer.line - usize::from(self.ahead == Some(Token::Sign("\n")));
        loop {
            match self.ahead.take().map_or_else(|| self.lexer.token(), Ok) {
                Ok(Token::Sign("{")) => self.depth += 1,
                Ok(Token::Sign("}")) => self.depth = self.depth.saturating_sub(1),
                Ok(Token::Sign("\n")) if self.depth == 0 => break,
                Ok(Token::End) | Err(Failure::Input(_)) => break,
                _ => {}
            }
        }
        (self.depth, self.loops, self.in_function) = (0, 0, false);
        number
    }

    fn peek(&mut self) -> Parsed<&Token> {
        let token = self.ahead.take().map_or_else(|| self.lexer.token(), Ok)?;
        Ok(self.ahead.insert(token))
    }

    /// Takes the next token if it is this sign or word.
    fn take(&mut self, wanted: &str) -> Parsed<bool> {
        let found = match self.peek()? {
            Token::Sign(sign) => *sign == wanted,
            Token::Word(word) => word == wanted,
            _ => false,
        };
        self.ahead.take_if(|_| found);
        Ok(found)
    }

    fn take_sign(&mut self, is_wanted: impl Fn(&str) -> bool) -> Parsed<Option<&'static str>> {
        match *self.peek()? {
            Token::Sign(sign) if is_wanted(sign) => Ok(self.ahead.take().map(|_| sign)),
            _ => Ok(None),
        }
    }

    fn take_text(&mut self) -> Parsed<Option<Vec<u8>>> {
        let Token::Text(text) = self.peek()?.clone() else { return Ok(None) };
        Ok(self.ahead.take().map(|_| text))
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.take(wanted)? { Ok(()) } else { syntax_error() }
    }

    fn name(&mut self) -> Parsed<String> {
        match self.peek()?.clone() {
            Token::Word(name) if !KEYWORDS.split(' ').any(|keyword| keyword == name) => {
                self.ahead = None;
                Ok(name)
            }
            _ => syntax_error(),
        }
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",")? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The items after an opening bracket.
    fn bracketed_list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if *self.peek()? == Token::Sign(")") { Vec::new() } else { self.list(item)? };
        self.expect(")").map(|()| items)
    }

    fn statements(&mut self, end: &str) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.take(end)? {
            if !self.take(";")? && !self.take("\n")? {
                let statement = self.statement()?;
                if !matches!(statement, Statement::Define(..)) && !self.is_at_end()? {
                    return syntax_error();
                }
                statements.push(statement);
            }
        }
        Ok(statements)
    }

    fn is_at_end(&mut self) -> Parsed<bool> {
        Ok(matches!(self.peek()?, Token::Sign(";" | "\n" | "}")))
    }

    /// The statements after an opening brace.
    fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.depth += 1;
        let statements = self.statements("}")?;
        self.depth -= 1;
        Ok(statements)
    }

    fn body(&mut self) -> Parsed<Box<Statement>> {
        self.take("\n")?;
        self.statement().map(Box::new)
    }

    fn repeat(
        &mut self,
        condition: Option<Expression>,
        step: Option<Expression>,
    ) -> Parsed<Statement> {
        self.loops += 1;
        let body = self.body()?;
        self.loops -= 1;
        Ok(Statement::Loop { condition, step, body })
    }

    fn expression_before(&mut self, end: &str) -> Parsed<Option<Expression>> {
        if self.take(end)? {
            return Ok(None);
        }
        let expression = self.expression(0)?;
        self.expect(end).map(|()| Some(expression))
    }

    fn condition(&mut self) -> Parsed<Expression> {
        self.expect("(")?;
        self.expression_before(")")?.map_or_else(syntax_error, Ok)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        Ok(if let Some(text) = self.take_text()? {
            Statement::Text(text)
        } else if self.take("{")? {
            Statement::Block(self.block()?)
        } else if self.take("if")? {
            let (condition, body) = (self.condition()?, self.body()?);
            Statement::If(condition, body, self.take("else")?.then(|| self.body()).transpose()?)
        } else if self.take("while")? {
            let condition = self.condition()?;
            self.repeat(Some(condition), None)?
        } else if self.take("for")? {
            self.expect("(")?;
            let first = self.expression_before(";")?.map(Statement::Evaluate);
            let (condition, step) = (self.expression_before(";")?, self.expression_before(")")?);
            Statement::Block(first.into_iter().chain([self.repeat(condition, step)?]).collect())
        } else if self.take("print")? {
            Statement::Block(self.list(|this| match this.take_text()? {
                Some(text) => Ok(Statement::Text(unescape(&text))),
                None => this.expression(0).map(Statement::Print),
            })?)
        } else if self.loops > 0 && self.take("break")? {
            Statement::Break
        } else if self.loops > 0 && self.take("continue")? {
            Statement::Continue
        } else if self.in_function && self.take("return")? {
            Statement::Return((!self.is_at_end()?).then(|| self.expression(0)).transpose()?)
        } else if self.take("halt")? {
            Statement::Halt
        } else if self.depth == 0 && self.take("define")? {
            self.definition()?
        } else {
            Statement::Show(self.expression(0)?)
        })
    }

    fn definition(&mut self) -> Parsed<Statement> {
        let (is_void, name) = (self.take("void")?, self.name()?);
        self.expect("(")?;
        let parameters = self.bracketed_list(Self::local)?;
        while self.take("\n")? {}
        self.expect("{")?;
        while self.take("\n")? {}
        let automatic = if self.take("auto")? { self.list(Self::local)? } else { Vec::new() };
        self.in_function = true;
        let body = self.block()?;
        self.in_function = false;
        Ok(Statement::Define(name, Rc::new(Function { parameters, automatic, body, is_void })))
    }

    fn local(&mut self) -> Parsed<Local> {
        let (is_shared, name) = (self.take("*")?, self.name()?);
        if !self.take("[")? {
            return if is_shared { syntax_error() } else { Ok(Local::Variable(name)) };
        }
        self.expect("]")?;
        Ok(if is_shared { Local::SharedArray(name) } else { Local::Array(name) })
    }

    /// Parses operators that bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Parsed<Expression> {
        let mut left = self.operand()?;
        while let Some(operator) = self.take_sign(|sign| binding(sign) >= Some(least))? {
            let least = binding(operator).map_or(0, |own| if own == POWER { own } else { own + 1 });
            left = Expression::Binary(operator, left.into(), self.expression(least)?.into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expression> {
        let is_step = |sign: &str| matches!(sign, "++" | "--");
        if let Token::Digits(digits) = self.peek()?.clone() {
            self.ahead = None;
            return Ok(Expression::Digits(digits));
        } else if self.take("(")? {
            let inner = self.expression_before(")")?.map_or_else(syntax_error, Ok)?;
            return Ok(Expression::Bracketed(inner.into()));
        } else if self.take("-")? {
            return Ok(Expression::Negative(self.expression(NEGATION)?.into()));
        } else if self.take("!")? {
            return Ok(Expression::Not(self.expression(NOT)?.into()));
        }
        let (before, name) = (self.take_sign(is_step)?, self.name()?);
        if before.is_none() && self.take("(")? {
            return Ok(Expression::Call(name, self.bracketed_list(|this| this.expression(0))?));
        }
        let place = match self.take("[")?.then(|| self.expression_before("]")).transpose()? {
            None => Place::Variable(name),
            Some(Some(index)) => Place::Element(name, index.into()),
            Some(None) => return Ok(Expression::Array(name)),
        };
        if let Some(step) = if before.is_some() { before } else { self.take_sign(is_step)? } {
            return Ok(Expression::Step {
                place,
                operator: &step[1..],
                gives_new: before.is_some(),
            });
        }
        Ok(match self.take_sign(|sign| sign.ends_with('=') && binding(sign).is_none())? {
            Some(sign) => Expression::Assign(
                place,
                &sign[..sign.len() - 1],
                self.expression(ASSIGNMENT)?.into(),
            ),
            None => Expression::Read(place),
        })
    }
}

/// `print` drops an escape that it does not know.
fn unescape(text: &[u8]) -> Vec<u8> {
    let (mut plain, mut bytes) = (Vec::new(), text.iter());
    while let Some(byte) = bytes.next() {
        if *byte != b'\\' {
            plain.push(*byte);
        } else if let Some(letter) = bytes.next() {
            let index = b"abfnrtq\\".iter().position(|known| known == letter);
            plain.extend(index.map(|index| b"\x07\x08\x0c\n\r\t\"\\"[index]));
        }
    }
    plain
}
