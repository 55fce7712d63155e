//! The numbers of `printf %f`. bash holds them with 64 bits of mantissa, so it rounds one such as
//! 2.675 otherwise than a double would. They are held exactly here.

use num_bigint::BigUint;

use super::printf::{Layout, parse_integer};

const MANTISSA_BITS: i64 = 64;
/// The largest power of ten that bash can hold.
const LARGEST_EXPONENT: i64 = 4932;

pub struct Number {
    pub is_negative: bool,
    size: Size,
}

enum Size {
    /// `digits` times ten to the power of `exponent`.
    Finite {
        digits: BigUint,
        exponent: i64,
    },
    Named(&'static str),
}

fn power(base: u32, exponent: i64) -> BigUint {
    BigUint::from(base).pow(exponent.try_into().unwrap_or(0))
}

/// Divides, and rounds a tie to even.
fn divide(top: &BigUint, bottom: &BigUint) -> BigUint {
    let (whole, twice_rest) = (top / bottom, (top % bottom) << 1_u8);
    let rounds_up = twice_rest > *bottom || (twice_rest == *bottom && whole.bit(0));
    whole + u8::from(rounds_up)
}

fn length(text: &str) -> i64 {
    text.len().try_into().unwrap_or(i64::MAX)
}

/// The number that bash holds for `digits` times ten to the power of `exponent`.
fn nearest(digits: BigUint, exponent: i64) -> Size {
    if digits == BigUint::ZERO || exponent + length(&digits.to_string()) < -LARGEST_EXPONENT {
        return Size::Finite { digits: BigUint::ZERO, exponent: 0 };
    } else if exponent > LARGEST_EXPONENT {
        return Size::Named("inf");
    }
    let (top, bottom) = (digits * power(10, exponent), power(10, -exponent));
    let scaled = |shift: i64| (&top * power(2, shift), &bottom * power(2, -shift));
    let mut shift = MANTISSA_BITS + bottom.bits().cast_signed() - top.bits().cast_signed();
    let (trial_top, trial_bottom) = scaled(shift);
    shift -= (trial_top / trial_bottom).bits().cast_signed() - MANTISSA_BITS;
    let (top, bottom) = scaled(shift);
    let digits = divide(&top, &bottom) * power(5, shift) * power(2, -shift);
    Size::Finite { digits, exponent: -shift.max(0) }
}

impl From<i128> for Number {
    fn from(number: i128) -> Self {
        Self { is_negative: number < 0, size: nearest(number.unsigned_abs().into(), 0) }
    }
}

impl Number {
    /// Takes the longest number at the start of `text`.
    pub fn parse(text: &mut &str) -> Self {
        let is_negative = text.starts_with('-');
        let rest = text.strip_prefix(['-', '+']).unwrap_or(text);
        let lower = rest.to_ascii_lowercase();
        if lower.starts_with("0x") {
            return parse_integer(text).into();
        } else if let Some(name) =
            ["infinity", "inf", "nan"].into_iter().find(|name| lower.starts_with(name))
        {
            *text = &rest[name.len()..];
            return Self { is_negative, size: Size::Named(&name[..3]) };
        }
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let Ok(digits) = [whole, fraction].concat().parse() else { return 0.into() };
        let mut exponent = 0;
        *text = rest;
        if let Some(signed) = rest.strip_prefix(['e', 'E']) {
            let (_, after) = split_digits(signed.strip_prefix(['-', '+']).unwrap_or(signed));
            if let Ok(written) = signed[..signed.len() - after.len()].parse::<i32>() {
                (exponent, *text) = (written.into(), after);
            }
        }
        Self { is_negative, size: nearest(digits, exponent - length(fraction)) }
    }

    pub fn is_finite(&self) -> bool {
        matches!(self.size, Size::Finite { .. })
    }

    /// Its text without a sign, for one of the letters `eEfFgG`.
    pub fn format(&self, letter: char, layout: &Layout) -> String {
        let text = match &self.size {
            Size::Named(name) => (*name).into(),
            Size::Finite { digits, exponent } => format_finite(digits, *exponent, letter, layout),
        };
        if letter.is_uppercase() { text.to_uppercase() } else { text }
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn format_finite(digits: &BigUint, exponent: i64, letter: char, layout: &Layout) -> String {
    let precision = layout.precision.map_or(6, |precision| precision.try_into().unwrap_or(0));
    // The digits, when the number is rounded to a multiple of ten to the power of `unit`.
    let rounded = |unit: i64| {
        divide(&(digits * power(10, exponent - unit)), &power(10, unit - exponent)).to_string()
    };
    // The power of ten of the first digit, when `places` more are kept.
    let magnitude = |places: i64| {
        let first = length(&digits.to_string()) - 1 + exponent;
        first + i64::from(length(&rounded(first - places)) > places + 1)
    };
    let (places, scale) = match letter.to_ascii_lowercase() {
        'f' => (precision, None),
        'e' => (precision, Some(magnitude(precision))),
        _ => match (precision.max(1) - 1, magnitude(precision.max(1) - 1)) {
            (places, first) if (-4..=places).contains(&first) => (places - first, None),
            (places, first) => (places, Some(first)),
        },
    };
    let mut text = rounded(scale.unwrap_or(0) - places);
    let places = usize::try_from(places).unwrap_or(0);
    text.insert_str(0, &"0".repeat((places + 1).saturating_sub(text.len())));
    text.insert(text.len() - places, '.');
    let mut text = &*text;
    if !layout.has('#') {
        text = text
            .trim_end_matches(|c| c == '0' && matches!(letter, 'g' | 'G'))
            .trim_end_matches('.');
    }
    scale.map_or(text.into(), |scale| format!("{text}e{scale:+03}"))
}
