//! The fast path of `decimal`: the arithmetic.
//!
//! `runtimes/python/linked/decimal.wat` brings the operands, and knows how Python keeps them. This
//! side answers only for finite numbers of ordinary size, with no signal but `Inexact` and `Rounded`.
//! A function that gives `None` declines, and `_pydecimal` then does the whole operation.
//!
//! A call allocates nothing, and its work has a small fixed bound, so it need not poll for a stop.

mod arithmetic;
mod conversions;
mod digits;
mod frame;
mod limbs;

use wasmtime::{Caller, Linker, Result};

use self::arithmetic::{Number, Rounding, Signals};
use self::frame::{Answer, Frame, Kind};
use crate::bundle::rewrite::Rewrite;
use crate::sandbox::{Guest, Host};

// Stored modules and drivers use these numbers, so none may change.
const ADD: u32 = 0;
const SUBTRACT: u32 = 1;
const MULTIPLY: u32 = 2;
const DIVIDE: u32 = 3;
const NEGATE: u32 = 4;
const PLUS: u32 = 5;
const ABSOLUTE: u32 = 6;
const QUANTIZE: u32 = 7;
const ROUND: u32 = 8;
const CREATE: u32 = 9;
const COMPARE: u32 = 10;
const HASH: u32 = 11;
const TO_BOOL: u32 = 12;
const TO_INT: u32 = 13;
const TO_FLOAT: u32 = 14;
const TO_STR: u32 = 15;
const DECLINED: i32 = -1;

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    super::link_file(module, "decimal.wat")
}

pub(super) fn define(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap("decimal", "calculate", calculate)?;
    Ok(())
}

/// Puts the answer in the frame, and gives the signals or [`DECLINED`].
fn calculate(mut caller: Caller<'_, Host>, operation: u32, address: u32) -> Result<i32> {
    let mut frame = Frame::read(Guest::of(&mut caller), address)?;
    let mut number = Number::default();
    let Some((answer, signals)) = evaluate(operation, &mut frame, &mut number) else {
        return Ok(DECLINED);
    };
    frame.write(answer, &number)?;
    Ok(signals as i32)
}

/// Numbers are large to move, so `left` holds the first operand and then the result.
fn evaluate(operation: u32, frame: &mut Frame<'_>, left: &mut Number) -> Option<(Answer, Signals)> {
    match (operation, frame.left().kind) {
        (CREATE, Kind::Text) => left.parse(frame.text(frame.left())?)?,
        (CREATE | ADD..=DIVIDE, _) | (_, Kind::Positive | Kind::Negative) => {
            frame.load(frame.left(), left)?;
        }
        _ => return None,
    }
    let answer = match (operation, frame.right().kind) {
        (ROUND, Kind::Absent) => Answer::Integer(left.round_to_integer(Rounding::HalfEven)?),
        (ADD..=ROUND, _) => return Some((Answer::Number, in_context(operation, frame, left)?)),
        (CREATE, _) => Answer::Number,
        (COMPARE, _) => {
            let mut right = Number::default();
            frame.load(frame.right(), &mut right)?;
            Answer::Integer(left.compare(&mut right)? as i64)
        }
        (HASH, _) => Answer::Integer(left.python_hash()),
        (TO_BOOL, _) => Answer::Integer((!left.digits.is_zero()).into()),
        (TO_INT, _) => Answer::Integer(left.round_to_integer(Rounding::Down)?),
        (TO_FLOAT, _) => Answer::Float(left.to_float()?),
        (TO_STR, _) => Answer::Text,
        _ => return None,
    };
    let is_possible = !matches!(answer, Answer::Text) || left.has_plain_form();
    is_possible.then_some((answer, Signals::None))
}

/// The operations whose result is a number that must fit the context.
fn in_context(operation: u32, frame: &mut Frame<'_>, left: &mut Number) -> Option<Signals> {
    let context = frame.context()?;
    let mut right = Number::default();
    if matches!(operation, ADD..=DIVIDE | QUANTIZE) {
        frame.load(frame.right(), &mut right)?;
    }
    match operation {
        ADD | SUBTRACT => {
            right.is_negative ^= operation == SUBTRACT;
            left.add(&mut right, context.rounding)?;
        }
        MULTIPLY => left.multiply(&right)?,
        DIVIDE => left.divide(&right, context.precision)?,
        NEGATE => left.set_sign(!left.is_negative, context.rounding),
        PLUS => left.set_sign(left.is_negative, context.rounding),
        ABSOLUTE => left.is_negative = false,
        QUANTIZE => return left.quantize(right.exponent, &context),
        ROUND => return left.quantize(-frame.right().small_integer()?, &context),
        _ => return None,
    }
    left.fit(&context)
}
