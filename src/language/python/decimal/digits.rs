//! A coefficient in ASCII digits, which is how `_pydecimal` keeps it.

use std::cmp::Ordering;
use std::ops::Deref;

/// The most digits that a result may have before it is rounded.
pub(super) const CAPACITY: usize = 256;

/// At least one digit, and no needless zero at the start. A method that would exceed the capacity
/// gives `None`.
pub(super) struct Digits {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Default for Digits {
    fn default() -> Self {
        Self { bytes: [b'0'; CAPACITY], length: 1 }
    }
}

impl Deref for Digits {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl Digits {
    pub(super) fn is_zero(&self) -> bool {
        self.bytes[0] == b'0'
    }

    pub(super) fn count(&self) -> i64 {
        self.length as i64
    }

    /// Takes only text that is in the right form already.
    pub(super) fn set(&mut self, text: &[u8]) -> Option<()> {
        if matches!(text, [] | [b'0', _, ..]) || !are_digits(text) {
            return None;
        }
        self.bytes.get_mut(..text.len())?.copy_from_slice(text);
        self.length = text.len();
        Some(())
    }

    /// Has `write` fill `length` bytes with digits, which may begin with zeros.
    pub(super) fn set_with(&mut self, length: usize, write: impl FnOnce(&mut [u8])) -> Option<()> {
        write(self.bytes.get_mut(..length).filter(|room| !room.is_empty())?);
        self.length = length;
        self.drop_leading_zeros();
        Some(())
    }

    pub(super) fn set_integer(&mut self, integer: u64) {
        self.length = integer.checked_ilog10().unwrap_or(0) as usize + 1;
        write_digits(integer, &mut self.bytes[..self.length]);
    }

    /// Multiplies by a power of ten.
    pub(super) fn append_zeros(&mut self, count: i64) -> Option<()> {
        if count > 0 && !self.is_zero() {
            let length = self.length.checked_add(count.try_into().ok()?)?;
            self.bytes.get_mut(self.length..length)?.fill(b'0');
            self.length = length;
        }
        Some(())
    }

    /// Divides by a power of ten, and drops the remainder.
    pub(super) fn drop_last(&mut self, count: usize) {
        if count < self.length {
            self.length -= count;
        } else {
            self.set_integer(0);
        }
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        self.length.cmp(&other.length).then_with(|| self[..].cmp(other))
    }

    pub(super) fn add(&mut self, other: &[u8]) -> Option<()> {
        self.widen(other.len())?;
        let (mut addends, mut carry) = (other.iter().rev(), 0);
        for digit in self.bytes[..self.length].iter_mut().rev() {
            let addend = addends.next();
            if addend.is_none() && carry == 0 {
                break;
            }
            let sum = *digit + addend.map_or(0, |addend| addend - b'0') + carry;
            carry = u8::from(sum > b'9');
            *digit = sum - 10 * carry;
        }
        if carry > 0 {
            self.widen(self.length + 1)?;
            self.bytes[0] = b'1';
        }
        Some(())
    }

    /// `other` must be no greater.
    pub(super) fn subtract(&mut self, other: &[u8]) {
        let (mut subtrahends, mut borrow) = (other.iter().rev(), 0);
        for digit in self.bytes[..self.length].iter_mut().rev() {
            let difference = *digit - subtrahends.next().map_or(0, |other| other - b'0') - borrow;
            borrow = u8::from(difference < b'0');
            *digit = difference + 10 * borrow;
        }
        self.drop_leading_zeros();
    }

    /// Puts zeros at the start until there are `length` digits.
    fn widen(&mut self, length: usize) -> Option<()> {
        if length > self.length {
            let room = self.bytes.get_mut(..length)?;
            room.copy_within(..self.length, length - self.length);
            room[..length - self.length].fill(b'0');
            self.length = length;
        }
        Some(())
    }

    fn drop_leading_zeros(&mut self) {
        let zeros = self[..self.length - 1].iter().take_while(|digit| **digit == b'0').count();
        if zeros > 0 {
            self.bytes.copy_within(zeros..self.length, 0);
            self.length -= zeros;
        }
    }
}

/// It has no early exit, so that it compiles to vector instructions.
pub(super) fn are_digits(text: &[u8]) -> bool {
    text.iter().fold(true, |all, byte| all & byte.is_ascii_digit())
}

/// The value of at most 19 digits.
pub(super) fn read_digits(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'))
}

/// Fills `room` with the last digits of `value`.
pub(super) fn write_digits(mut value: u64, room: &mut [u8]) {
    for digit in room.iter_mut().rev() {
        *digit = b'0' + (value % 10) as u8;
        value /= 10;
    }
}
