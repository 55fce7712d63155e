//! PBKDF2 (RFC 8018) and scrypt (RFC 7914). The body is the salt, and then the password.
//!
//! The caller chooses how long these take, and RustCrypto's cannot be stopped once they have begun.
//! So the loops are here, around its digests and its Salsa20.

use salsa20::SalsaCore;
use salsa20::cipher::{StreamCipherCore, consts::U4};
use serde::Deserialize;

use super::hashers::{Algorithm, CheckStop, Hasher, unsupported};
use super::xor;
use crate::services::{Answer, Call, Result, STEP, ServiceError};

/// How many digests or Salsa20 blocks are computed between two looks at whether to stop.
const STEPS_PER_CHECK: usize = 1024;

#[derive(Deserialize)]
struct Pbkdf2 {
    algorithm: String,
    salt_length: usize,
    rounds: usize,
    length: u32,
}

pub(super) fn pbkdf2(call: &mut Call<'_>) -> Result<Answer> {
    let wanted: Pbkdf2 = call.header()?;
    if wanted.rounds == 0 {
        return Err(ServiceError::invalid("rounds must be positive"));
    }
    let algorithm = Algorithm::named(&wanted.algorithm)?;
    call.take(wanted.length.into())?;
    let meter = call.meter();
    let stop = &|| meter.check_stop();
    let (salt, password) = split(call.body()?, wanted.salt_length)?;
    let mut key = vec![0; wanted.length as usize];
    Hmac::new(&algorithm, password, stop)?.derive(salt, wanted.rounds, &mut key)?;
    Ok(Answer::body(key))
}

#[derive(Deserialize)]
struct Scrypt {
    salt_length: usize,
    n: usize,
    r: usize,
    p: usize,
    length: u32,
}

type Block = [u8; 64];

pub(super) fn scrypt(call: &mut Call<'_>) -> Result<Answer> {
    let Scrypt { salt_length, n, r, p, length } = call.header()?;
    if n < 2 || !n.is_power_of_two() || r == 0 || p == 0 {
        return Err(ServiceError::invalid("n must be a power of 2, and r and p positive"));
    }
    let bytes = r.saturating_mul(128).saturating_mul(n.saturating_add(p).saturating_add(1));
    call.take((bytes as u64).saturating_add(length.into()))?;
    let meter = call.meter();
    let stop = &|| meter.check_stop();
    let (salt, password) = split(call.body()?, salt_length)?;
    let hmac = Hmac::new(&Algorithm::named("sha256")?, password, stop)?;
    let mut lanes = vec![[0; 64]; 2 * r * p];
    hmac.derive(salt, 1, lanes.as_flattened_mut())?;
    let mut table = Vec::new();
    table.try_reserve_exact(2 * r * n).map_err(ServiceError::invalid)?;
    for lane in lanes.chunks_exact_mut(2 * r) {
        mix_lane(lane, n, &mut table, stop)?;
    }
    let mut key = vec![0; length as usize];
    hmac.derive(lanes.as_flattened(), 1, &mut key)?;
    Ok(Answer::body(key))
}

/// The RFC's `scryptROMix`.
fn mix_lane(
    lane: &mut [Block],
    n: usize,
    table: &mut Vec<Block>,
    stop: CheckStop<'_>,
) -> Result<()> {
    let size = lane.len();
    table.clear();
    for row in 0..n {
        table.extend_from_slice(lane);
        mix_blocks(&table[row * size..], lane, stop)?;
    }
    let mut masked = lane.to_vec();
    for _ in 0..n {
        let last = lane[size - 1];
        let row = usize::from_le_bytes(std::array::from_fn(|at| last[at])) & (n - 1);
        masked.copy_from_slice(&table[row * size..][..size]);
        xor(masked.as_flattened_mut(), lane.as_flattened());
        mix_blocks(&masked, lane, stop)?;
    }
    Ok(())
}

/// The RFC's `scryptBlockMix`.
fn mix_blocks(input: &[Block], output: &mut [Block], stop: CheckStop<'_>) -> Result<()> {
    let mut mixed = input[input.len() - 1];
    for (at, block) in input.iter().enumerate() {
        if at.is_multiple_of(STEPS_PER_CHECK) {
            stop()?;
        }
        xor(&mut mixed, block);
        let words = std::array::from_fn(|word| u32::from_le_bytes(mixed.as_chunks().0[word]));
        SalsaCore::<U4>::from_raw_state(words).write_keystream_block((&mut mixed).into());
        output[at / 2 + at % 2 * (input.len() / 2)] = mixed;
    }
    Ok(())
}

fn split(body: &[u8], salt_length: usize) -> Result<(&[u8], &[u8])> {
    body.split_at_checked(salt_length).ok_or_else(|| ServiceError::invalid("the salt is cut short"))
}

/// Two hashers that have each taken in the key.
struct Hmac<'a> {
    inner: Box<dyn Hasher>,
    outer: Box<dyn Hasher>,
    size: usize,
    stop: CheckStop<'a>,
}

impl<'a> Hmac<'a> {
    fn new(algorithm: &Algorithm, key: &[u8], stop: CheckStop<'a>) -> Result<Self> {
        let size = algorithm.size.ok_or_else(unsupported)?;
        let mut block = vec![0; algorithm.block];
        if key.len() > block.len() {
            fed((algorithm.start)(), key, stop)?.finish(&mut block[..size], stop)?;
        } else {
            block[..key.len()].copy_from_slice(key);
        }
        let keyed = |mask: u8| {
            let masked: Vec<u8> = block.iter().map(|byte| byte ^ mask).collect();
            fed((algorithm.start)(), &masked, stop)
        };
        Ok(Self { inner: keyed(0x36)?, outer: keyed(0x5c)?, size, stop })
    }

    /// Fills `key` by PBKDF2.
    fn derive(&self, salt: &[u8], rounds: usize, key: &mut [u8]) -> Result<()> {
        let salted = fed(self.inner.copy(), salt, self.stop)?;
        let mut link = vec![0; self.size];
        for (piece, number) in key.chunks_mut(self.size).zip(1u32..) {
            let mut inner = salted.copy();
            inner.update(&number.to_be_bytes());
            for round in 0..rounds {
                if round.is_multiple_of(STEPS_PER_CHECK) {
                    (self.stop)()?;
                }
                inner.finish(&mut link, self.stop)?;
                let mut outer = self.outer.copy();
                outer.update(&link);
                outer.finish(&mut link, self.stop)?;
                xor(piece, &link);
                inner = self.inner.copy();
                inner.update(&link);
            }
        }
        Ok(())
    }
}

fn fed(mut hasher: Box<dyn Hasher>, data: &[u8], stop: CheckStop<'_>) -> Result<Box<dyn Hasher>> {
    for piece in data.chunks(STEP) {
        stop()?;
        hasher.update(piece);
    }
    Ok(hasher)
}
