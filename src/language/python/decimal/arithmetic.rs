//! Finite decimal numbers. An operation gives its exact result, which is then fitted to a context.

use std::cmp::Ordering;

use super::digits::Digits;
use super::limbs;

#[derive(Default)]
pub(super) struct Number {
    pub(super) is_negative: bool,
    pub(super) digits: Digits,
    pub(super) exponent: i64,
}

pub(super) struct Context {
    pub(super) precision: i64,
    pub(super) rounding: Rounding,
    pub(super) least_exponent: i64,
    pub(super) greatest_exponent: i64,
    pub(super) clamps: bool,
}

/// The guest takes the first bit for `Inexact`, and the second for `Rounded`.
#[derive(Clone, Copy)]
pub(super) enum Signals {
    None = 0b00,
    Rounded = 0b10,
    InexactAndRounded = 0b11,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rounding {
    HalfEven,
    HalfUp,
    HalfDown,
    Up,
    Down,
    Ceiling,
    Floor,
    ZeroFiveUp,
}

impl Rounding {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"ROUND_HALF_EVEN" => Self::HalfEven,
            b"ROUND_HALF_UP" => Self::HalfUp,
            b"ROUND_HALF_DOWN" => Self::HalfDown,
            b"ROUND_UP" => Self::Up,
            b"ROUND_DOWN" => Self::Down,
            b"ROUND_CEILING" => Self::Ceiling,
            b"ROUND_FLOOR" => Self::Floor,
            b"ROUND_05UP" => Self::ZeroFiveUp,
            _ => return None,
        })
    }

    /// Whether an inexact number goes away from zero. `lost` compares what it lost with a half.
    fn goes_up(self, kept: &Number, lost: Ordering) -> bool {
        let last = kept.digits.last().map_or(0, |digit| digit - b'0');
        match self {
            Self::HalfEven => lost.is_gt() || (lost.is_eq() && last % 2 == 1),
            Self::HalfUp => lost.is_ge(),
            Self::HalfDown => lost.is_gt(),
            Self::Up => true,
            Self::Down => false,
            Self::Ceiling => !kept.is_negative,
            Self::Floor => kept.is_negative,
            Self::ZeroFiveUp => matches!(last, 0 | 5),
        }
    }
}

impl Number {
    /// The exponent of the first digit.
    pub(super) fn adjusted(&self) -> i64 {
        self.exponent + self.digits.count() - 1
    }

    /// A zero is negative only when rounding is towards the floor.
    pub(super) fn set_sign(&mut self, is_negative: bool, rounding: Rounding) {
        self.is_negative = is_negative && (!self.digits.is_zero() || rounding == Rounding::Floor);
    }

    /// Gives both numbers the lesser of their exponents.
    fn align(&mut self, other: &mut Self) -> Option<()> {
        let exponent = self.exponent.min(other.exponent);
        for number in [self, other] {
            number.digits.append_zeros(number.exponent - exponent)?;
            number.exponent = exponent;
        }
        Some(())
    }

    pub(super) fn compare(&mut self, other: &mut Self) -> Option<Ordering> {
        let sign = |number: &Self| match (number.digits.is_zero(), number.is_negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        };
        if sign(self) != sign(other) {
            return Some(sign(self).cmp(&sign(other)));
        }
        self.align(other)?;
        let magnitudes = self.digits.compare(&other.digits);
        Some(if self.is_negative { magnitudes.reverse() } else { magnitudes })
    }

    pub(super) fn add(&mut self, other: &mut Self, rounding: Rounding) -> Option<()> {
        self.align(other)?;
        if self.is_negative == other.is_negative {
            return self.digits.add(&other.digits);
        }
        if self.digits.compare(&other.digits).is_lt() {
            std::mem::swap(self, other);
        }
        self.digits.subtract(&other.digits);
        if self.digits.is_zero() {
            self.is_negative = rounding == Rounding::Floor;
        }
        Some(())
    }

    pub(super) fn multiply(&mut self, other: &Self) -> Option<()> {
        self.is_negative ^= other.is_negative;
        self.exponent += other.exponent;
        limbs::multiply(&mut self.digits, &other.digits)
    }

    /// A quotient that does not end gets enough digits to round as the true one would.
    pub(super) fn divide(&mut self, other: &Self, precision: i64) -> Option<()> {
        let shift = (other.digits.count() - self.digits.count() + precision + 1).max(0);
        self.is_negative ^= other.is_negative;
        self.exponent -= other.exponent;
        self.digits.append_zeros(shift)?;
        let is_exact = limbs::divide(&mut self.digits, &other.digits)?;
        if self.digits.is_zero() {
            return Some(());
        }
        self.exponent -= shift;
        if is_exact {
            let zeros = self.digits.iter().rev().take_while(|digit| **digit == b'0').count();
            let needless = zeros.min(shift.try_into().ok()?);
            self.digits.drop_last(needless);
            self.exponent += needless as i64;
        } else if matches!(self.digits.last(), Some(b'0' | b'5')) {
            // Or it would look exact, or like a tie.
            self.digits.add(b"1")?;
        }
        Some(())
    }

    /// Changes the exponent, and rounds if that drops digits.
    pub(super) fn rescale(&mut self, exponent: i64, rounding: Rounding) -> Option<Signals> {
        let excess = exponent - std::mem::replace(&mut self.exponent, exponent);
        if excess <= 0 || self.digits.is_zero() {
            self.digits.append_zeros(-excess)?;
            return Some(Signals::None);
        }
        let excess = usize::try_from(excess).ok()?;
        let (first, rest) = match self.digits.len().checked_sub(excess) {
            Some(kept) => (self.digits[kept], &self.digits[kept + 1..]),
            None => (b'0', &self.digits[..]),
        };
        let lost = (first, rest.iter().any(|digit| *digit != b'0'));
        self.digits.drop_last(excess);
        if lost == (b'0', false) {
            return Some(Signals::Rounded);
        }
        if rounding.goes_up(self, lost.cmp(&(b'5', false))) {
            self.digits.add(b"1")?;
        }
        Some(Signals::InexactAndRounded)
    }

    pub(super) fn quantize(&mut self, exponent: i64, context: &Context) -> Option<Signals> {
        let signals = self.rescale(exponent, context.rounding)?;
        self.fits(context).then_some(signals)
    }

    /// Rounds to the context's precision.
    pub(super) fn fit(&mut self, context: &Context) -> Option<Signals> {
        // A number is subnormal even if rounding would make it normal.
        if self.adjusted() < context.least_exponent {
            return None;
        }
        let excess = (self.digits.count() - context.precision).max(0);
        let signals = self.rescale(self.exponent + excess, context.rounding)?;
        // Nines have been rounded up.
        if self.digits.count() > context.precision {
            self.digits.drop_last(1);
            self.exponent += 1;
        }
        self.fits(context).then_some(signals)
    }

    /// Whether the context takes this number as it is, with no signal.
    fn fits(&self, context: &Context) -> bool {
        self.digits.count() <= context.precision
            && (context.least_exponent..=context.greatest_exponent).contains(&self.adjusted())
            && !(context.clamps
                && self.exponent > context.greatest_exponent - context.precision + 1)
    }
}
