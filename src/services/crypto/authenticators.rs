//! The polynomials that make the tags of GCM and of ChaCha20-Poly1305.
//!
//! Both take a key of 32 bytes: the point at which the polynomial is evaluated, and then the mask of
//! the tag. A body is filled up with zeros to whole blocks of 16 bytes.

use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::{Hex, xor};
use crate::services::{Answer, Call, Result, ServiceError};

const BLOCK: usize = 16;
/// The bits of Poly1305's point that count, by RFC 8439.
const CLAMP: u128 = 0x0fff_fffc_0fff_fffc_0fff_fffc_0fff_ffff;

#[derive(Deserialize)]
struct Wanted {
    key: Hex,
    /// From the answer for the input before this body.
    state: Hex,
}

impl Wanted {
    fn point_and_mask(&self) -> Result<([u8; BLOCK], [u8; BLOCK])> {
        match self.key.0.as_chunks() {
            ([point, mask], []) if self.state.0.len() <= BLOCK + 1 => Ok((*point, *mask)),
            _ => Err(ServiceError::invalid("the key or the state has the wrong size")),
        }
    }
}

#[derive(Serialize)]
struct Progress {
    state: String,
    /// The tag, if the input ends here.
    tag: String,
}

fn answer(state: &[u8], tag: [u8; BLOCK]) -> Result<Answer> {
    Answer::header(&Progress { state: hex::encode(state), tag: hex::encode(tag) })
}

fn padded(bytes: &[u8]) -> [u8; BLOCK] {
    let mut block = [0; BLOCK];
    xor(&mut block, bytes);
    block
}

pub(super) fn ghash(call: &mut Call<'_>) -> Result<Answer> {
    let wanted: Wanted = call.header()?;
    let (point, mut tag) = wanted.point_and_mask()?;
    let mut state = padded(&wanted.state.0);
    call.body_in_steps(|piece| {
        // Each block is added to the state, so adding that to the first block goes on from it.
        let (first, rest) = piece.split_at(piece.len().min(BLOCK));
        xor(&mut state, first);
        let mut hasher = GHash::new(&point.into());
        hasher.update_padded(&state);
        hasher.update_padded(rest);
        state = hasher.finalize().into();
    })?;
    xor(&mut tag, &state);
    answer(&state, tag)
}

/// RustCrypto's cannot save its state. Its constant time would hide nothing: the guest has the key.
pub(super) fn poly1305(call: &mut Call<'_>) -> Result<Answer> {
    let wanted: Wanted = call.header()?;
    let (point, mask) = wanted.point_and_mask()?;
    let point = u128::from_le_bytes(point) & CLAMP;
    let top_bit = BigUint::from(1u8) << 128u8;
    let prime = &top_bit * 4u8 - 5u8;
    let mut sum = BigUint::from_bytes_le(&wanted.state.0);
    call.body_in_steps(|piece| {
        for block in piece.chunks(BLOCK) {
            sum += &top_bit;
            sum += u128::from_le_bytes(padded(block));
            sum *= point;
            sum %= &prime;
        }
    })?;
    let state = sum.to_bytes_le();
    let tag = u128::from_le_bytes(padded(&state)).wrapping_add(u128::from_le_bytes(mask));
    answer(&state, tag.to_le_bytes())
}
