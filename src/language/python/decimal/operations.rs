//! The operations that a guest can ask for.

use super::arithmetic::{Number, Rounding, Signals};
use super::frame::{self, Answer, Frame, Kind};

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

/// Answers the frame at `address`.
pub(super) fn perform(operation: u32, memory: &mut [u8], address: u32) -> Option<Signals> {
    let mut number = Number::default();
    let (answer, signals) = evaluate(operation, &Frame::at(memory, address)?, &mut number)?;
    frame::write_answer(memory, address, answer, &number)?;
    Some(signals)
}

/// Numbers are large to move, so `left` holds the first operand and then the result.
fn evaluate(operation: u32, frame: &Frame<'_>, left: &mut Number) -> Option<(Answer, Signals)> {
    match (operation, frame.left().kind()) {
        (CREATE, Kind::Text) => left.parse(frame.text(frame.left())?)?,
        (CREATE | ADD..=DIVIDE, _) | (_, Kind::Positive | Kind::Negative) => {
            frame.load(frame.left(), left)?;
        }
        _ => return None,
    }
    let answer = match (operation, frame.right().kind()) {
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
        (TO_STR, _) if left.has_plain_form() => Answer::Text,
        _ => return None,
    };
    Some((answer, Signals::None))
}

/// The operations whose result is a number that must fit the context.
fn in_context(operation: u32, frame: &Frame<'_>, left: &mut Number) -> Option<Signals> {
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

#[cfg(test)]
mod tests {
    use super::*;

    const TEXTS: [&[u8]; 6] = [b"ROUND_UP", b"0", b"7", &[b'9'; 120], &[b'1'; 300], b"-.5e-9\xff"];
    const NUMBERS: [i64; 9] = [0, 1, -1, 28, 250, 0x7fff_ffff, -0x8000_0000, i64::MAX, i64::MIN];

    /// A frame with values that are mostly of the right kinds, so that it gets past the first checks.
    fn wild_memory(random: &mut fastrand::Rng) -> Vec<u8> {
        let mut memory = vec![0; 500];
        let operands = [random.u32(1..6), random.u32(1..6)];
        for (index, kind) in operands.into_iter().chain([5, 4, 4, 4, 4]).enumerate() {
            let text = if index == 2 { TEXTS[0] } else { random.choice(TEXTS).unwrap() };
            let words = [kind, memory.len().try_into().unwrap(), text.len().try_into().unwrap()];
            let words = words.map(|word| if random.u8(..40) == 0 { random.u32(..) } else { word });
            memory.extend(text);
            let value = &mut memory[24 * index..];
            value[..8].copy_from_slice(&random.choice(NUMBERS).unwrap().to_le_bytes());
            value[8..20].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
        }
        memory
    }

    #[test]
    fn no_frame_causes_a_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut answers = [0; TO_STR as usize + 1];
        for _ in 0..20_000 {
            let mut memory = wild_memory(&mut random);
            for (operation, count) in (0..).zip(&mut answers) {
                *count += u32::from(perform(operation, &mut memory, 0).is_some());
            }
            perform(random.u32(..20), &mut memory, random.u32(..2000));
            assert!(perform(ADD, &mut memory, u32::MAX).is_none());
        }
        assert!(!answers.contains(&0), "{answers:?}");
    }
}
