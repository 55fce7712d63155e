//! Decimal numbers, with bc's rules for how many digits a result keeps.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

#[derive(Clone, Default)]
pub struct Number {
    /// The value times ten to the power of `scale`.
    units: BigInt,
    pub scale: u32,
}

fn ten_to(power: u32) -> BigInt {
    BigInt::from(10).pow(power)
}

impl From<u32> for Number {
    fn from(whole: u32) -> Self {
        Self { units: whole.into(), scale: 0 }
    }
}

impl Number {
    /// A lone digit means the same in every base. Any other that is too large counts as the largest.
    pub fn parse(text: &str, base: u32) -> Self {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let is_lone = whole.trim_start_matches('0').len() == 1 && fraction.is_empty();
        let radix = if is_lone { 36 } else { base };
        let value = |c: char| c.to_digit(36).unwrap_or(0).min(radix - 1) as u8;
        let digits = Vec::from_iter(whole.chars().chain(fraction.chars()).map(value));
        let units = BigInt::from_radix_be(Sign::Plus, &digits, radix).unwrap_or_default();
        let scale = fraction.len() as u32;
        if base == 10 {
            return Self { units, scale };
        }
        Self { units: units * ten_to(scale) / BigInt::from(base).pow(scale), scale }
    }

    pub fn is_zero(&self) -> bool {
        self.units.sign() == Sign::NoSign
    }

    /// The units at another scale. Digits are cut off, never rounded.
    fn at(&self, scale: u32) -> BigInt {
        match scale.cmp(&self.scale) {
            Ordering::Equal => self.units.clone(),
            Ordering::Greater => &self.units * ten_to(scale - self.scale),
            Ordering::Less => &self.units / ten_to(self.scale - scale),
        }
    }

    fn cut(self, scale: u32) -> Self {
        if scale < self.scale { Self { units: self.at(scale), scale } } else { self }
    }

    /// The whole part, if it is not huge.
    pub fn whole(&self) -> Option<i32> {
        self.at(0).try_into().ok()
    }

    /// The number of significant digits.
    pub fn length(&self) -> u32 {
        (self.units.magnitude().to_string().len() as u32).max(self.scale)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        self.at(scale).cmp(&other.at(scale))
    }

    pub fn negated(self) -> Self {
        Self { units: -self.units, ..self }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self { units: self.at(scale) + other.at(scale), scale }
    }

    pub fn times(&self, other: &Self, scale: u32) -> Self {
        let exact = Self { units: &self.units * &other.units, scale: self.scale + other.scale };
        exact.cut(scale.max(self.scale).max(other.scale))
    }

    pub fn over(&self, other: &Self, scale: u32) -> Result<Self, &'static str> {
        if other.is_zero() {
            return Err("Divide by zero");
        }
        Ok(Self { units: self.at(scale + other.scale) / &other.units, scale })
    }

    pub fn modulo(&self, other: &Self, scale: u32) -> Result<Self, &'static str> {
        let quotient = self.over(other, scale).map_err(|_| "Modulo by zero")?;
        Ok(self.plus(&quotient.times(other, u32::MAX).negated()))
    }

    pub fn power(&self, exponent: &Self, scale: u32) -> Result<Self, &'static str> {
        const TOO_LARGE: &str = "exponent too large in raise";
        if exponent.scale > 0 {
            eprintln!("Runtime warning: non-zero scale in exponent");
        }
        let exponent = exponent.whole().ok_or(TOO_LARGE)?;
        let exact = Self {
            scale: self.scale.checked_mul(exponent.unsigned_abs()).ok_or(TOO_LARGE)?,
            units: self.units.pow(exponent.unsigned_abs()),
        };
        if exponent < 0 {
            Self::from(1).over(&exact, scale)
        } else {
            Ok(exact.cut(scale.max(self.scale)))
        }
    }

    pub fn square_root(&self, scale: u32) -> Result<Self, &'static str> {
        let scale = scale.max(self.scale);
        match self.units.sign() {
            Sign::Minus => Err("Square root of a negative number"),
            Sign::NoSign => Ok(0.into()),
            Sign::Plus if self.compare(&1.into()).is_eq() => Ok(1.into()),
            Sign::Plus => Ok(Self { units: self.at(2 * scale).sqrt(), scale }),
        }
    }

    pub fn text(&self, base: u32) -> String {
        if self.is_zero() {
            return "0".into();
        }
        let one = ten_to(self.scale).into_parts().1;
        let (whole, fraction) = (self.units.magnitude() / &one, self.units.magnitude() % &one);
        let mut text = String::from(if self.units.sign() == Sign::Minus { "-" } else { "" });
        text += &digits(whole, base, 0);
        if self.scale > 0 {
            // The fraction gets enough digits to be as precise as it is in decimal.
            let (mut count, mut unit) =
                if base == 10 { (self.scale, one.clone()) } else { (0, 1_u32.into()) };
            while unit < one {
                (count, unit) = (count + 1, unit * base);
            }
            text = text + "." + digits(fraction * unit / one, base, count as usize).trim_start();
        }
        text
    }
}

/// Writes at least `least` digits, and none for zero. Above base 16 each is a decimal number.
fn digits(mut value: BigUint, base: u32, least: usize) -> String {
    if base <= 16 {
        let text = value.to_str_radix(base).to_uppercase();
        let text = text.trim_start_matches('0');
        return "0".repeat(least.saturating_sub(text.len())) + text;
    }
    let (mut groups, width) = (Vec::new(), (base - 1).to_string().len());
    while value != BigUint::ZERO || groups.len() < least {
        groups.push(format!(" {:0width$}", &value % base));
        value /= base;
    }
    groups.into_iter().rev().collect()
}
