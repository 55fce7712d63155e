//! Long multiplication and division, eight decimal digits at a time.
//!
//! A library of big integers works in binary and on the heap. For numbers of this size, converting
//! to that and back would cost several times as much as the arithmetic.

use super::digits::{CAPACITY, Digits, read_digits, write_digits};

const LIMB_DIGITS: usize = 8;
const BASE: u64 = 100_000_000;
/// Division needs one to spare.
const MOST_LIMBS: usize = CAPACITY / LIMB_DIGITS + 1;

/// The least significant comes first.
type Limbs = [u64; MOST_LIMBS];

/// Gives the number of limbs that it has filled.
fn read(digits: &Digits, limbs: &mut Limbs) -> usize {
    for (limb, chunk) in limbs.iter_mut().zip(digits.rchunks(LIMB_DIGITS)) {
        *limb = read_digits(chunk);
    }
    digits.len().div_ceil(LIMB_DIGITS)
}

fn write(limbs: &[u64], digits: &mut Digits) -> Option<()> {
    let length = limbs.iter().rposition(|limb| *limb != 0).unwrap_or(0) + 1;
    digits.set_with(length * LIMB_DIGITS, |room| {
        for (limb, chunk) in limbs.iter().zip(room.rchunks_exact_mut(LIMB_DIGITS)) {
            write_digits(*limb, chunk);
        }
    })
}

pub(super) fn multiply(digits: &mut Digits, factor: &Digits) -> Option<()> {
    let [left, right, product] = &mut [[0; MOST_LIMBS]; 3];
    let (left_length, right_length) = (read(digits, left), read(factor, right));
    let product = product.get_mut(..left_length + right_length)?;
    // A column's sum is far below 64 bits, so carries can wait.
    for (place, left) in left[..left_length].iter().enumerate() {
        for (sum, right) in product[place..].iter_mut().zip(&right[..right_length]) {
            *sum += left * right;
        }
    }
    let mut carry = 0;
    for limb in &mut *product {
        (*limb, carry) = ((*limb + carry) % BASE, (*limb + carry) / BASE);
    }
    write(product, digits)
}

/// Leaves the quotient in `digits`, and gives whether it is exact.
pub(super) fn divide(digits: &mut Digits, by: &Digits) -> Option<bool> {
    let [remainder, divisor, quotient] = &mut [[0; MOST_LIMBS]; 3];
    let (length, width) = (read(digits, remainder), read(by, divisor));
    let places = length.saturating_sub(width) + 1;
    let value = |limbs: &[u64]| {
        limbs.iter().rev().fold(0, |value, limb| value * u128::from(BASE) + u128::from(*limb))
    };
    // A guess from the divisor's first two limbs is right, or too large by one.
    let ignored = width.saturating_sub(2);
    let leading = value(&divisor[ignored..width]);
    for place in (0..places).rev() {
        let window = &mut remainder[place..=place + width];
        let mut guess = u64::try_from(value(&window[ignored..]).checked_div(leading)?).ok()?;
        if subtract_multiple(window, divisor, guess) {
            add_back(window, divisor);
            guess -= 1;
        }
        quotient[place] = guess;
    }
    write(&quotient[..places], digits)?;
    Some(remainder[..width].iter().all(|limb| *limb == 0))
}

/// Gives whether the result has wrapped around below zero.
fn subtract_multiple(window: &mut [u64], divisor: &Limbs, times: u64) -> bool {
    let mut borrow = 0;
    for (limb, part) in window.iter_mut().zip(divisor) {
        let owed = part * times + borrow;
        let is_short = u64::from(*limb < owed % BASE);
        *limb = *limb + is_short * BASE - owed % BASE;
        borrow = owed / BASE + is_short;
    }
    borrow > 0
}

fn add_back(window: &mut [u64], divisor: &Limbs) {
    let mut carry = 0;
    for (limb, part) in window.iter_mut().zip(divisor) {
        (*limb, carry) = ((*limb + part + carry) % BASE, (*limb + part + carry) / BASE);
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    /// Runs of zeros and nines make the carries and the wrong guesses that even digits seldom do.
    fn sample(random: &mut fastrand::Rng, most_digits: usize) -> BigUint {
        let length = random.usize(1..=most_digits);
        let mut text = String::new();
        while text.len() < length {
            let digit = random.choice(['0', '9', '1', random.clone().digit(10)]).unwrap();
            let longest = if random.bool() { 1 } else { 20 };
            text.extend(std::iter::repeat_n(digit, random.usize(1..=longest)));
        }
        text[..length].parse().unwrap()
    }

    fn digits(number: &BigUint) -> Digits {
        let mut digits = Digits::default();
        digits.set(number.to_string().as_bytes()).unwrap();
        digits
    }

    #[test]
    fn products_and_quotients_agree_with_big_integers() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let (left, right) = (sample(&mut random, 120), sample(&mut random, 120) + 1u8);
            let mut product = digits(&left);
            multiply(&mut product, &digits(&right)).unwrap();
            assert_eq!(*product, *digits(&(&left * &right)), "{left} * {right}");

            let just_short = (&left + 1u8) * &right - 1u8;
            for dividend in [sample(&mut random, CAPACITY), &left * &right, just_short] {
                let mut quotient = digits(&dividend);
                let is_exact = divide(&mut quotient, &digits(&right)).unwrap();
                assert_eq!(*quotient, *digits(&(&dividend / &right)), "{dividend} / {right}");
                assert_eq!(is_exact, &dividend % &right == BigUint::ZERO, "{dividend} % {right}");
            }
        }
    }
}
