//! GNU's `printf` prints the `long double` nearest to a number, and uutils the number itself. So
//! uutils is given the exact value of that `long double`.

use std::ffi::OsString;
use std::num::NonZeroU64;

use bigdecimal::num_bigint::{BigInt, BigUint};
use bigdecimal::{BigDecimal, RoundingMode, Zero};
use uucore::error::{UResult, USimpleError};
use uucore::extendedbigdecimal::ExtendedBigDecimal;
use uucore::parser::num_parser::ExtendedParser;

/// As on x86-64.
const MANTISSA_BITS: u64 = 64;
const LARGEST_DECIMAL_EXPONENT: u64 = 4931;

/// Rewrites the arguments of `printf` that its format takes as floating-point numbers.
pub fn settle(arguments: &mut [OsString]) -> UResult<()> {
    let start = if arguments.get(1).is_some_and(|first| first == "--") { 2 } else { 1 };
    let Some([format, values @ ..]) = arguments.get_mut(start..) else { return Ok(()) };
    let format = format.to_string_lossy();
    let (conversions, mut values) = (conversions(&format), values.iter_mut());
    for &(options, letter) in conversions.iter().cycle() {
        if options.contains('$') {
            let message = format!("%{options}{letter}: invalid conversion specification");
            return Err(USimpleError::new(1, message));
        }
        let last_star = values.by_ref().take(options.matches('*').count()).last();
        let Some(value) = values.next() else { break };
        let precision = match options.split_once('.') {
            Some((_, "*")) => last_star.and_then(|star| star.to_str()?.parse().ok()),
            Some((_, digits)) => Some(digits.parse().unwrap_or(0)),
            None => None,
        };
        let digits = match (letter, precision.unwrap_or(6_u64)) {
            ('a' | 'A' | 'f' | 'F', _) => 0,
            ('e' | 'E', precision) => precision.saturating_add(1),
            ('g' | 'G', precision) => precision.max(1),
            _ => continue,
        };
        let text = value.to_string_lossy();
        if let Ok(ExtendedBigDecimal::BigDecimal(number)) = ExtendedParser::extended_parse(&text)
            && !number.is_zero()
        {
            let out_of_range = format!("'{text}': Numerical result out of range");
            let mut number = nearest(&number).ok_or_else(|| USimpleError::new(1, out_of_range))?;
            // With these conversions, uutils would round a half upwards.
            if let Some(digits) = NonZeroU64::new(digits).filter(|n| n.get() < number.digits()) {
                number = number.with_precision_round(digits, RoundingMode::HalfEven);
            }
            let (integer, scale) = number.into_bigint_and_exponent();
            *value = format!("{integer}e{}", -scale).into();
        }
    }
    Ok(())
}

/// The options and the letter of each conversion that takes a value.
fn conversions(mut format: &str) -> Vec<(&str, char)> {
    let mut found = Vec::new();
    while let Some(start) = format.find(['%', '\\']) {
        let (is_escape, rest) = (format[start..].starts_with('\\'), &format[start + 1..]);
        let after =
            rest.trim_start_matches(|next| !is_escape && "-+ #'.*$0123456789".contains(next));
        let mut letters =
            after.trim_start_matches(|next| !is_escape && "hlLjzt".contains(next)).chars();
        if let Some(letter) = letters.next().filter(|letter| !is_escape && *letter != '%') {
            found.push((&rest[..rest.len() - after.len()], letter));
        }
        format = letters.as_str();
    }
    found
}

/// The `long double` nearest to `number`, unless that is too large or too small.
fn nearest(number: &BigDecimal) -> Option<BigDecimal> {
    if number.order_of_magnitude().unsigned_abs() > LARGEST_DECIMAL_EXPONENT {
        return None;
    }
    let (integer, scale) =
        number.with_scale(number.fractional_digit_count().max(0)).into_bigint_and_exponent();
    let divisor = BigUint::from(10_u8).pow(scale.try_into().ok()?);
    // The shift leaves more bits in the quotient than the mantissa has.
    let shift = MANTISSA_BITS + 2 + divisor.bits();
    let dividend = integer.magnitude() << shift;
    let (quotient, exact) = (&dividend / &divisor, (&dividend % &divisor).is_zero());
    let spare = quotient.bits() - MANTISSA_BITS;
    let is_tie = exact && quotient.trailing_zeros() == Some(spare - 1);
    let round_up = quotient.bit(spare - 1) && (!is_tie || quotient.bit(spare));
    let rounded = ((quotient >> spare) + u8::from(round_up)) << spare;
    // To divide by 2 is to multiply by 5 and move the point.
    let digits = rounded * BigUint::from(5_u8).pow(shift.try_into().ok()?);
    Some(
        BigDecimal::new(BigInt::from_biguint(integer.sign(), digits), shift.try_into().ok()?)
            .normalized(),
    )
}
