//! AES and triple DES in the classic modes, and ChaCha20. Padding and authentication are the guest's.
//!
//! RustCrypto's modes fix the cipher and each size in their types, which would be compiled once for
//! every combination. These take any of its block ciphers.

use aes::cipher::{Array, BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use serde::Deserialize;

use super::{Hex, xor};
use crate::services::ciphers::transform;
use crate::services::{Answer, Call, Result, ServiceError};

/// The modes that encrypt a block for each bit or byte get this much between two looks at whether
/// to stop.
const FEEDBACK_STEP: usize = 4096;

#[derive(Deserialize)]
struct Wanted {
    cipher: Family,
    mode: Mode,
    key: Hex,
    iv: Hex,
    encrypt: bool,
    /// In CTR mode, how many of the IV's last bits count. Without it they all do.
    counter_bits: Option<u8>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Family {
    Aes,
    Des,
    Chacha20,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Ecb,
    Cbc,
    Cfb,
    Cfb1,
    Cfb8,
    Ofb,
    Ctr,
}

/// Answers with the output, and in the header with the IV that follows the last whole block.
pub(super) fn cipher(call: &mut Call<'_>) -> Result<Answer> {
    let mut wanted: Wanted = call.header()?;
    let output = match wanted.cipher {
        Family::Chacha20 => chacha20(call, &mut wanted)?,
        _ => in_blocks(call, &mut wanted)?,
    };
    Ok(Answer { body: output.body, ..Answer::header(&hex::encode(wanted.iv.0))? })
}

fn wrong_size() -> ServiceError {
    ServiceError::invalid("the key, the IV or the data has the wrong size")
}

/// As in OpenSSL, the IV is a counter of 64 bits and then the rest of the nonce.
fn chacha20(call: &mut Call<'_>, Wanted { key, iv, .. }: &mut Wanted) -> Result<Answer> {
    let ([counter, nonce], []) = iv.0.as_chunks_mut() else { return Err(wrong_size()) };
    let mut stream = ChaCha20Rng::from_seed(key.0[..].try_into().map_err(|_| wrong_size())?);
    let first = u64::from_le_bytes(*counter);
    stream.set_stream(u64::from_le_bytes(*nonce));
    stream.set_block_pos(first);
    *counter = first.wrapping_add(call.body()?.len() as u64 / 64).to_le_bytes();
    transform(call, |piece| {
        let mut mask = vec![0; piece.len()];
        stream.fill_bytes(&mut mask);
        xor(piece, &mask);
    })
}

fn in_blocks(call: &mut Call<'_>, wanted: &mut Wanted) -> Result<Answer> {
    let Wanted { cipher, mode, key: Hex(ref key), iv: Hex(ref mut iv), encrypt, .. } = *wanted;
    let cipher = match (cipher, key.len()) {
        (Family::Aes, 16) => keyed::<aes::Aes128>(key),
        (Family::Aes, 24) => keyed::<aes::Aes192>(key),
        (Family::Aes, _) => keyed::<aes::Aes256>(key),
        // Two keys stand for three, of which the last is the first.
        (_, 16) => keyed::<des::TdesEde3>(&[key, &key[..8]].concat()),
        _ => keyed::<des::TdesEde3>(key),
    }?;
    let (cipher, size) = (&*cipher, cipher.size());
    let is_ragged = !call.body()?.len().is_multiple_of(size);
    if (mode != Mode::Ecb && iv.len() != size)
        || (is_ragged && matches!(mode, Mode::Ecb | Mode::Cbc))
    {
        return Err(wrong_size());
    }
    let (counter_bits, meter) = (wanted.counter_bits, call.meter());
    let mut stopped = Ok(());
    let output = transform(call, |piece| match (mode, encrypt) {
        (Mode::Ecb, true) => cipher.encrypt(piece),
        (Mode::Ecb, false) => cipher.decrypt(piece),
        (Mode::Cbc, true) => encrypt_cbc(cipher, iv, piece),
        (Mode::Cbc, false) => decrypt_cbc(cipher, iv, piece),
        (Mode::Ctr, _) => count(cipher, iv, counter_bits, piece),
        (Mode::Cfb | Mode::Ofb, _) => feed_back_blocks(cipher, iv, mode, encrypt, piece),
        (Mode::Cfb1 | Mode::Cfb8, _) => {
            let bits = if mode == Mode::Cfb1 { 1 } else { 8 };
            stopped = piece.chunks_mut(FEEDBACK_STEP).try_for_each(|part| {
                meter.check_stop().map(|()| feed_back_bits(cipher, iv, bits, encrypt, part))
            });
        }
    })?;
    stopped.map(|()| output)
}

/// Each method takes any number of whole blocks.
trait BlockCipher {
    fn size(&self) -> usize;
    fn encrypt(&self, blocks: &mut [u8]);
    fn decrypt(&self, blocks: &mut [u8]);
}

impl<C: BlockCipherEncrypt + BlockCipherDecrypt> BlockCipher for C {
    fn size(&self) -> usize {
        C::block_size()
    }

    fn encrypt(&self, blocks: &mut [u8]) {
        self.encrypt_blocks(Array::slice_as_chunks_mut(blocks).0);
    }

    fn decrypt(&self, blocks: &mut [u8]) {
        self.decrypt_blocks(Array::slice_as_chunks_mut(blocks).0);
    }
}

fn keyed<C: BlockCipher + KeyInit + 'static>(key: &[u8]) -> Result<Box<dyn BlockCipher>> {
    Ok(Box::new(C::new_from_slice(key).map_err(|_| wrong_size())?))
}

fn encrypt_cbc(cipher: &dyn BlockCipher, iv: &mut [u8], data: &mut [u8]) {
    for block in data.chunks_exact_mut(iv.len()) {
        xor(block, iv);
        cipher.encrypt(block);
        iv.copy_from_slice(block);
    }
}

fn decrypt_cbc(cipher: &dyn BlockCipher, iv: &mut [u8], data: &mut [u8]) {
    let previous = [&*iv, data].concat();
    cipher.decrypt(data);
    xor(data, &previous);
    iv.copy_from_slice(&previous[data.len()..]);
}

/// A block of at most 16 bytes as a big-endian number.
fn number_of(block: &[u8]) -> u128 {
    block.iter().fold(0, |number, byte| number << 8 | u128::from(*byte))
}

fn write_number(number: u128, block: &mut [u8]) {
    block.copy_from_slice(&number.to_be_bytes()[16 - block.len()..]);
}

fn count(cipher: &dyn BlockCipher, iv: &mut [u8], bits: Option<u8>, data: &mut [u8]) {
    let fixed = bits.and_then(|bits| u128::MAX.checked_shl(bits.into())).unwrap_or(0);
    let (first, size) = (number_of(iv), iv.len());
    let counter = |blocks: usize| (first & fixed) | (first.wrapping_add(blocks as u128) & !fixed);
    let mut mask = vec![0; data.len().next_multiple_of(size)];
    for (at, block) in mask.chunks_exact_mut(size).enumerate() {
        write_number(counter(at), block);
    }
    cipher.encrypt(&mut mask);
    xor(data, &mask);
    write_number(counter(data.len() / size), iv);
}

fn feed_back_blocks(
    cipher: &dyn BlockCipher,
    iv: &mut [u8],
    mode: Mode,
    encrypt: bool,
    data: &mut [u8],
) {
    let mut mask = iv.to_vec();
    for block in data.chunks_mut(iv.len()) {
        mask.copy_from_slice(iv);
        cipher.encrypt(&mut mask);
        xor(block, &mask);
        if block.len() == iv.len() {
            // OFB feeds back the mask, and CFB the ciphertext.
            iv.copy_from_slice(if mode == Mode::Ofb { &mask } else { block });
            if mode == Mode::Cfb && !encrypt {
                xor(iv, &mask);
            }
        }
    }
}

fn feed_back_bits(
    cipher: &dyn BlockCipher,
    iv: &mut [u8],
    bits: u8,
    encrypt: bool,
    data: &mut [u8],
) {
    let (mut register, mut mask) = (number_of(iv), iv.to_vec());
    for byte in data {
        for shift in (0..=8 - bits).rev() {
            write_number(register, &mut mask);
            cipher.encrypt(&mut mask);
            let input = *byte;
            *byte ^= mask[0] >> (8 - bits) << shift;
            let ciphertext = if encrypt { *byte } else { input };
            register = register << bits | u128::from((ciphertext >> shift) & (0xff >> (8 - bits)));
        }
    }
    write_number(register, iv);
}
