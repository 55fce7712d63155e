//! Numbers as gawk reads and computes them.

use crate::clock::{self, Zone};

/// Reads `+inf`, `-inf`, `+nan` or `-nan`.
pub fn named(text: &str) -> Option<f64> {
    let (sign, word) = text.trim_ascii_end().split_at_checked(1)?;
    let names = [("inf", f64::INFINITY), ("nan", f64::NAN)];
    let (_, value) = names.into_iter().find(|(name, _)| word.eq_ignore_ascii_case(name))?;
    Some(if sign == "-" { -value } else { value })
}

/// A whole exponent is applied by squaring, which rounds otherwise than `pow`.
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent != (exponent as i64) as f64 {
        return base.powf(exponent);
    }
    let (mut product, mut square, mut left) = (1., base, (exponent as i64).unsigned_abs());
    while left > 0 {
        if left % 2 == 1 {
            product *= square;
        }
        (square, left) = (square * square, left / 2);
    }
    if exponent < 0. { 1. / product } else { product }
}

/// Reads the argument of `mktime`: six numbers, and perhaps whether summer time applies.
pub fn timestamp(date: &str, zone: Zone) -> Option<i64> {
    let (mut numbers, mut rest) = (Vec::new(), date.trim_start());
    loop {
        let digits = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let Ok(number) = rest[..rest.len() - after.len()].parse::<i64>() else { break };
        numbers.push(number);
        rest = after.trim_start();
    }
    let fields = *numbers.first_chunk()?;
    match numbers.get(6) {
        Some(&season @ 0..) => clock::seconds_in_season(fields, zone, season > 0),
        _ => clock::seconds(fields, zone),
    }
}

/// Bays and Durham's shuffle, which gawk applies to its random numbers.
#[derive(Default)]
pub struct Shuffle {
    table: Vec<u32>,
    last: u32,
}

impl Shuffle {
    pub fn draw(&mut self, mut generate: impl FnMut() -> u32) -> u32 {
        const SIZE: usize = 512;
        if self.table.is_empty() {
            self.table.resize_with(SIZE, &mut generate);
            self.last = generate();
        }
        self.last = std::mem::replace(&mut self.table[self.last as usize % SIZE], generate());
        self.last
    }
}
