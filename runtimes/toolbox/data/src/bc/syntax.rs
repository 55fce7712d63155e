//! A parsed bc program.

use std::io;
use std::rc::Rc;

/// Why no more of a line is parsed.
pub enum Failure {
    Syntax(String),
    Input(io::Error),
    /// `quit` acts when it is read, wherever it stands.
    Quit,
}

pub type Parsed<T> = Result<T, Failure>;

pub enum Place {
    Variable(String),
    Element(String, Box<Expression>),
}

pub enum Expression {
    /// Its value depends on `ibase`, and so is found when it is evaluated.
    Digits(String),
    Read(Place),
    /// `name[]`, which only a call can take.
    Array(String),
    Negative(Box<Expression>),
    Not(Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
    /// The operator is what precedes `=`, and may be empty.
    Assign(Place, &'static str, Box<Expression>),
    Step {
        place: Place,
        operator: &'static str,
        gives_new: bool,
    },
    Call(String, Vec<Expression>),
    /// Brackets make an assignment print its value.
    Bracketed(Box<Expression>),
}

pub enum Statement {
    /// Prints the value and a line end, unless it is an assignment.
    Show(Expression),
    /// Prints only the value.
    Print(Expression),
    Evaluate(Expression),
    Text(Vec<u8>),
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    Loop {
        condition: Option<Expression>,
        step: Option<Expression>,
        body: Box<Statement>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
    Halt,
    Define(String, Rc<Function>),
}

pub struct Function {
    pub parameters: Vec<Local>,
    pub automatic: Vec<Local>,
    pub body: Vec<Statement>,
    pub is_void: bool,
}

pub enum Local {
    Variable(String),
    Array(String),
    /// A parameter `*name[]`, which shares the caller's array.
    SharedArray(String),
}
