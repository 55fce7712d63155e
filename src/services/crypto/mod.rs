//! Digests, ciphers and key derivation, for Node's `crypto` and Python's `hashlib`.
//!
//! The host keeps nothing between calls. Work that comes in pieces gets its state in the header,
//! and answers with the next one, which the guest keeps.

mod authenticators;
mod blake2;
mod derivation;
mod hashers;
mod modes;

use serde::Deserialize;

use super::Service;

pub(super) fn services() -> Vec<Service> {
    vec![
        Service::inline("digest", hashers::digest),
        Service::inline("absorb", hashers::absorb),
        Service::inline("pbkdf2", derivation::pbkdf2),
        Service::inline("scrypt", derivation::scrypt),
        Service::inline("cipher", modes::cipher),
        Service::inline("ghash", authenticators::ghash),
        Service::inline("poly1305", authenticators::poly1305),
    ]
}

/// Bytes that a header gives in hexadecimal.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
struct Hex(Vec<u8>);

impl TryFrom<String> for Hex {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::decode(text).map(Self)
    }
}

/// Goes as far as the shorter of the two.
fn xor(target: &mut [u8], mask: &[u8]) {
    for (byte, mask) in target.iter_mut().zip(mask) {
        *byte ^= mask;
    }
}
