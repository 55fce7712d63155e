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

use wasmtime::Result;

use super::arithmetic::{Context, Number, Rounding};
use super::digits::CAPACITY;
use crate::sandbox::Guest;

const VALUE_BYTES: usize = 24;
const INPUTS: usize = 7;
/// The longest text that is read. The product of two such numbers is within [`CAPACITY`].
const LONGEST_TEXT: u32 = 120;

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
pub(super) struct Value {
    pub(super) kind: Kind,
    number: i64,
    address: u32,
    length: u32,
}

impl Value {
    fn decode(bytes: &[u8; VALUE_BYTES]) -> Self {
        use Kind::{Absent, Integer, Negative, Other, Positive, Text};
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| bytes[at + index]));
        let kinds = [Other, Absent, Positive, Negative, Integer, Text];
        Self {
            kind: kinds.get(word(8) as usize).copied().unwrap_or(Other),
            number: i64::from_le_bytes(std::array::from_fn(|index| bytes[index])),
            address: word(12),
            length: word(16),
        }
    }

    fn encode(self, mut room: &mut [u8]) -> Result<()> {
        room.write_all(&self.number.to_le_bytes())?;
        for word in [self.kind as u32, self.address, self.length] {
            room.write_all(&word.to_le_bytes())?;
        }
        Ok(())
    }

    /// Exponents and the like are held to 32 bits, so that no sum of them can overflow.
    fn small_number(self) -> Option<i64> {
        i32::try_from(self.number).ok().map(i64::from)
    }

    pub(super) fn small_integer(self) -> Option<i64> {
        self.small_number().filter(|_| self.kind == Kind::Integer)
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
    guest: Guest<'a>,
    address: u32,
    inputs: [[u8; VALUE_BYTES]; INPUTS],
}

impl<'a> Frame<'a> {
    pub(super) fn read(mut guest: Guest<'a>, address: u32) -> Result<Self> {
        let mut inputs = [[0; VALUE_BYTES]; INPUTS];
        let bytes = inputs.as_flattened_mut();
        bytes.copy_from_slice(guest.bytes(address, bytes.len().try_into()?)?);
        Ok(Self { guest, address, inputs })
    }

    pub(super) fn left(&self) -> Value {
        Value::decode(&self.inputs[0])
    }

    pub(super) fn right(&self) -> Value {
        Value::decode(&self.inputs[1])
    }

    pub(super) fn context(&mut self) -> Option<Context> {
        let [_, _, rounding, precision, least, greatest, clamp] = &self.inputs;
        let integer = |bytes| Value::decode(bytes).small_integer();
        let rounding = Some(Value::decode(rounding)).filter(|value| value.kind == Kind::Text)?;
        Some(Context {
            precision: integer(precision).filter(|digits| *digits > 0)?,
            least_exponent: integer(least)?,
            greatest_exponent: integer(greatest)?,
            clamps: integer(clamp)? != 0,
            rounding: Rounding::named(self.text(rounding)?)?,
        })
    }

    pub(super) fn text(&mut self, value: Value) -> Option<&[u8]> {
        if value.length > LONGEST_TEXT {
            return None;
        }
        Some(self.guest.bytes(value.address, value.length).ok()?)
    }

    /// Sets `number` to a value that is a Decimal or an integer.
    pub(super) fn load(&mut self, value: Value, number: &mut Number) -> Option<()> {
        match value.kind {
            Kind::Positive | Kind::Negative => {
                number.is_negative = value.kind == Kind::Negative;
                number.exponent = value.small_number()?;
                number.digits.set(self.text(value)?)
            }
            Kind::Integer => {
                (number.is_negative, number.exponent) = (value.number < 0, 0);
                number.digits.set_integer(value.number.unsigned_abs());
                Some(())
            }
            _ => None,
        }
    }

    pub(super) fn write(&mut self, answer: Answer, result: &Number) -> Result<()> {
        let start = self.address.saturating_add((INPUTS * VALUE_BYTES).try_into()?);
        let room = self.guest.bytes(start, (VALUE_BYTES + CAPACITY).try_into()?)?;
        let (room, mut text) = room.split_at_mut(VALUE_BYTES);
        let (kind, number) = match answer {
            Answer::Number => {
                text.write_all(&result.digits)?;
                (if result.is_negative { Kind::Negative } else { Kind::Positive }, result.exponent)
            }
            Answer::Text => {
                result.write_plain_form(&mut text)?;
                (Kind::Text, 0)
            }
            Answer::Integer(integer) => (Kind::Integer, integer),
            Answer::Float(float) => (Kind::Float, float.to_bits().cast_signed()),
        };
        let address = start.saturating_add(VALUE_BYTES.try_into()?);
        Value { kind, number, address, length: (CAPACITY - text.len()).try_into()? }.encode(room)
    }
}
