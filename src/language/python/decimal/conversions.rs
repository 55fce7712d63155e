//! Numbers from text, and as Python's text, integers, floats and hashes.

use std::io::{self, Write};

use super::arithmetic::{Number, Rounding};
use super::digits::{CAPACITY, are_digits, read_digits};

/// `sys.hash_info.modulus` on 32 bits.
const HASH_MODULUS: u64 = (1 << 31) - 1;
const INVERSE_OF_TEN: u64 = modular_power(10, HASH_MODULUS - 2);
/// A smaller number is written with an exponent.
const LEAST_PLAIN_EXPONENT: i64 = -6;
/// So many always fit an `i64`.
const INTEGER_DIGITS: usize = 18;

impl Number {
    /// Reads digits with an optional sign, point and exponent.
    pub(super) fn parse(&mut self, text: &[u8]) -> Option<()> {
        let text = text.trim_ascii();
        self.is_negative = text.starts_with(b"-");
        let unsigned = if let [b'+' | b'-', rest @ ..] = text { rest } else { text };
        let (coefficient, exponent) = split(unsigned, |byte| matches!(byte, b'e' | b'E'));
        let exponent: i32 = match exponent {
            Some(exponent) => str::from_utf8(exponent).ok()?.parse().ok()?,
            None => 0,
        };
        let (whole, fraction) = split(coefficient, |byte| *byte == b'.');
        let fraction = fraction.unwrap_or_default();
        if !are_digits(whole) || !are_digits(fraction) {
            return None;
        }
        self.exponent = i64::from(exponent) - fraction.len() as i64;
        self.digits.set_with(whole.len() + fraction.len(), |room| {
            room[..whole.len()].copy_from_slice(whole);
            room[whole.len()..].copy_from_slice(fraction);
        })
    }

    /// Whether `str` writes it without an exponent, and so without a look at the context.
    pub(super) fn has_plain_form(&self) -> bool {
        self.exponent <= 0 && self.adjusted() >= LEAST_PLAIN_EXPONENT
    }

    pub(super) fn write_plain_form(&self, text: &mut &mut [u8]) -> io::Result<()> {
        let places = usize::try_from(-self.exponent).unwrap_or(0);
        let (whole, fraction) = self.digits.split_at(self.digits.len().saturating_sub(places));
        if self.is_negative {
            text.write_all(b"-")?;
        }
        text.write_all(if whole.is_empty() { b"0" } else { whole })?;
        if places > 0 {
            text.write_all(b".")?;
            (fraction.len()..places).try_for_each(|_| text.write_all(b"0"))?;
            text.write_all(fraction)?;
        }
        Ok(())
    }

    pub(super) fn round_to_integer(&mut self, rounding: Rounding) -> Option<i64> {
        self.rescale(0, rounding)?;
        let fits = self.digits.len() <= INTEGER_DIGITS;
        fits.then(|| self.with_sign(read_digits(&self.digits)))
    }

    pub(super) fn to_float(&self) -> Option<f64> {
        let mut buffer = [0; CAPACITY];
        let mut room = &mut buffer[..];
        room.write_all(&self.digits).and_then(|()| write!(room, "e{}", self.exponent)).ok()?;
        let length = CAPACITY - room.len();
        let magnitude: f64 = str::from_utf8(&buffer[..length]).ok()?.parse().ok()?;
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    /// The hash that an equal int, float or Fraction has.
    pub(super) fn python_hash(&self) -> i64 {
        let append = |hash, digit: &u8| (hash * 10 + u64::from(digit - b'0')) % HASH_MODULUS;
        let base = if self.exponent < 0 { INVERSE_OF_TEN } else { 10 };
        let scale = modular_power(base, self.exponent.unsigned_abs());
        match self.with_sign(self.digits.iter().fold(0, append) * scale % HASH_MODULUS) {
            // To CPython, this would mean an error.
            -1 => -2,
            hash => hash,
        }
    }

    fn with_sign(&self, magnitude: u64) -> i64 {
        if self.is_negative { -magnitude.cast_signed() } else { magnitude.cast_signed() }
    }
}

/// What comes before the first separator, and what comes after it if there is one.
fn split(text: &[u8], is_separator: impl Fn(&u8) -> bool) -> (&[u8], Option<&[u8]>) {
    let mut parts = text.splitn(2, is_separator);
    (parts.next().unwrap_or_default(), parts.next())
}

const fn modular_power(mut base: u64, mut exponent: u64) -> u64 {
    let mut power = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            power = power * base % HASH_MODULUS;
        }
        base = base * base % HASH_MODULUS;
        exponent /= 2;
    }
    power
}
