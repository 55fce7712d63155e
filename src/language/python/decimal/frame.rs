//! The part of a guest's memory through which an operation passes. Nothing in it is trusted.
//!
//! It holds eight values: two operands; the context's rounding, precision, least and greatest
//! exponent, and clamp; and the answer. Room for the answer's text follows. A value has 24 bytes:
//!
//! | Offset | Field |
//! |---|---|
//! | 0 | A number of 64 bits: an integer, a float, or a Decimal's exponent |
//! | 8 | Its [`Kind`] |
//! | 12, 16 | The address and the length of ASCII: a text, or a Decimal's digits |
//!
//! Stored modules depend on this layout, so it cannot change.

use std::io::Write;

use super::arithmetic::{Context, Number, Rounding};
use super::digits::CAPACITY;

const KIND: usize = 8;
const ADDRESS: usize = 12;
const LENGTH: usize = 16;
const VALUE_BYTES: usize = 24;
const INPUTS: usize = 7;
const INPUT_BYTES: usize = INPUTS * VALUE_BYTES;
/// The longest text that is read. The product of two such numbers is within [`CAPACITY`].
const LONGEST_TEXT: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// An object that only `_pydecimal` can deal with.
    Other = 0,
    /// Python's `None`.
    Absent = 1,
    /// A finite Decimal, as is the next.
    Positive = 2,
    Negative = 3,
    Integer = 4,
    Text = 5,
    /// Only ever an answer.
    Float = 6,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a>(&'a [u8; VALUE_BYTES]);

impl Value<'_> {
    pub(super) fn kind(self) -> Kind {
        use Kind::{Absent, Integer, Negative, Other, Positive, Text};
        let kinds = &[Other, Absent, Positive, Negative, Integer, Text];
        kinds.get(self.word(KIND)).copied().unwrap_or(Other)
    }

    fn word(self, offset: usize) -> usize {
        self.0[offset..].first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
    }

    fn number(self) -> i64 {
        self.0.first_chunk().map_or(0, |bytes| i64::from_le_bytes(*bytes))
    }

    /// Exponents and the like are held to 32 bits, so that no sum of them can overflow.
    fn small_number(self) -> Option<i64> {
        i32::try_from(self.number()).ok().map(i64::from)
    }

    pub(super) fn small_integer(self) -> Option<i64> {
        self.small_number().filter(|_| self.kind() == Kind::Integer)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Answer {
    /// The resulting number, as a Decimal.
    Number,
    /// The same, written without an exponent.
    Text,
    Integer(i64),
    Float(f64),
}

pub(super) struct Frame<'a> {
    memory: &'a [u8],
    inputs: &'a [[u8; VALUE_BYTES]; INPUTS],
}

impl<'a> Frame<'a> {
    pub(super) fn at(memory: &'a [u8], address: u32) -> Option<Self> {
        let (values, _) = memory.get(address as usize..)?.as_chunks();
        Some(Self { memory, inputs: values.first_chunk()? })
    }

    pub(super) fn left(&self) -> Value<'a> {
        Value(&self.inputs[0])
    }

    pub(super) fn right(&self) -> Value<'a> {
        Value(&self.inputs[1])
    }

    pub(super) fn context(&self) -> Option<Context> {
        let [_, _, rounding, precision, least, greatest, clamp] = self.inputs;
        let rounding = Some(Value(rounding)).filter(|value| value.kind() == Kind::Text)?;
        Some(Context {
            precision: Value(precision).small_integer().filter(|digits| *digits > 0)?,
            rounding: Rounding::named(self.text(rounding)?)?,
            least_exponent: Value(least).small_integer()?,
            greatest_exponent: Value(greatest).small_integer()?,
            clamps: Value(clamp).small_integer()? != 0,
        })
    }

    pub(super) fn text(&self, value: Value<'_>) -> Option<&'a [u8]> {
        let text = self.memory.get(value.word(ADDRESS)..)?.get(..value.word(LENGTH))?;
        (text.len() <= LONGEST_TEXT).then_some(text)
    }

    /// Sets `number` to a value that is a Decimal or an integer.
    pub(super) fn load(&self, value: Value<'_>, number: &mut Number) -> Option<()> {
        match value.kind() {
            kind @ (Kind::Positive | Kind::Negative) => {
                (number.is_negative, number.exponent) =
                    (kind == Kind::Negative, value.small_number()?);
                number.digits.set(self.text(value)?)
            }
            Kind::Integer => {
                (number.is_negative, number.exponent) = (value.number() < 0, 0);
                number.digits.set_integer(value.number().unsigned_abs());
                Some(())
            }
            _ => None,
        }
    }
}

pub(super) fn write_answer(
    memory: &mut [u8],
    frame: u32,
    answer: Answer,
    result: &Number,
) -> Option<()> {
    let start = frame as usize + INPUT_BYTES;
    let room = memory.get_mut(start..)?.get_mut(..VALUE_BYTES + CAPACITY)?;
    let (value, mut text) = room.split_at_mut(VALUE_BYTES);
    let (kind, number) = match answer {
        Answer::Number => {
            text.write_all(&result.digits).ok()?;
            (if result.is_negative { Kind::Negative } else { Kind::Positive }, result.exponent)
        }
        Answer::Text => {
            result.write_plain_form(&mut text).ok()?;
            (Kind::Text, 0)
        }
        Answer::Integer(integer) => (Kind::Integer, integer),
        Answer::Float(float) => (Kind::Float, float.to_bits().cast_signed()),
    };
    value[..KIND].copy_from_slice(&number.to_le_bytes());
    let words =
        [(KIND, kind as usize), (ADDRESS, start + VALUE_BYTES), (LENGTH, CAPACITY - text.len())];
    for (offset, word) in words {
        value[offset..offset + 4].copy_from_slice(&u32::try_from(word).ok()?.to_le_bytes());
    }
    Some(())
}
