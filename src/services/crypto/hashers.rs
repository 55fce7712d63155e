//! OpenSSL's digests, each of which can be saved in the middle of its input.

use serde::Deserialize;
use sha2::digest::common::hazmat::SerializableState;
use sha2::digest::{ExtendableOutput, FixedOutput, Update};

use super::Hex;
use super::blake2::{Blake2b, Blake2s};
use crate::services::{Answer, Call, Result, STEP, ServiceError};

pub(super) trait Hasher {
    fn update(&mut self, data: &[u8]);
    /// Fills `digest`, which has the algorithm's size unless that is free.
    fn finish(self: Box<Self>, digest: &mut [u8], stop: CheckStop<'_>) -> Result<()>;
    fn copy(&self) -> Box<dyn Hasher>;
    /// Stored sessions hold these bytes, so their layout must not change.
    fn save(&self) -> Vec<u8>;
    /// Gives `None` if `state` is not one that this algorithm saves.
    fn restore(&mut self, state: &[u8]) -> Option<()>;
}

pub(super) type CheckStop<'a> = &'a dyn Fn() -> Result<()>;

pub(super) struct Algorithm {
    pub(super) start: fn() -> Box<dyn Hasher>,
    /// The bytes of a digest, or `None` if the caller chooses how many.
    pub(super) size: Option<usize>,
    pub(super) block: usize,
}

impl Algorithm {
    pub(super) fn named(name: &str) -> Result<Self> {
        match name {
            "md5" => Self::of::<Fixed<md5::Md5>>(Some(16), 64),
            "md5-sha1" => Self::of::<Md5Sha1>(Some(36), 64),
            "sha1" => Self::of::<Fixed<sha1::Sha1>>(Some(20), 64),
            "sha224" => Self::of::<Fixed<sha2::Sha224>>(Some(28), 64),
            "sha256" => Self::of::<Fixed<sha2::Sha256>>(Some(32), 64),
            "sha384" => Self::of::<Fixed<sha2::Sha384>>(Some(48), 128),
            "sha512" => Self::of::<Fixed<sha2::Sha512>>(Some(64), 128),
            "sha512-224" => Self::of::<Fixed<sha2::Sha512_224>>(Some(28), 128),
            "sha512-256" => Self::of::<Fixed<sha2::Sha512_256>>(Some(32), 128),
            "sha3-224" => Self::of::<Fixed<sha3::Sha3_224>>(Some(28), 144),
            "sha3-256" => Self::of::<Fixed<sha3::Sha3_256>>(Some(32), 136),
            "sha3-384" => Self::of::<Fixed<sha3::Sha3_384>>(Some(48), 104),
            "sha3-512" => Self::of::<Fixed<sha3::Sha3_512>>(Some(64), 72),
            "shake128" => Self::of::<Extendable<sha3::Shake128>>(None, 168),
            "shake256" => Self::of::<Extendable<sha3::Shake256>>(None, 136),
            "blake2b512" => Self::of::<Blake2b>(Some(64), 128),
            "blake2s256" => Self::of::<Blake2s>(Some(32), 64),
            "ripemd160" => Self::of::<Fixed<ripemd::Ripemd160>>(Some(20), 64),
            "sm3" => Self::of::<Fixed<sm3::Sm3>>(Some(32), 64),
            _ => Err(unsupported()),
        }
    }

    fn of<H: Hasher + Default + 'static>(size: Option<usize>, block: usize) -> Result<Self> {
        Ok(Self { start: || Box::new(H::default()), size, block })
    }
}

pub(super) fn unsupported() -> ServiceError {
    ServiceError::refused("ERR_CRYPTO_INVALID_DIGEST", "Digest method not supported")
}

#[derive(Deserialize)]
struct Wanted {
    algorithm: String,
    /// What [`absorb`] gave for the input before this body.
    #[serde(default)]
    state: Hex,
    /// The size of a digest that has none of its own.
    #[serde(default)]
    length: usize,
}

/// Answers with the digest.
pub(super) fn digest(call: &mut Call<'_>) -> Result<Answer> {
    let wanted: Wanted = call.header()?;
    let algorithm = Algorithm::named(&wanted.algorithm)?;
    let length = algorithm.size.unwrap_or(wanted.length);
    call.take(length as u64)?;
    let mut digest = vec![0; length];
    hash_body(call, &algorithm, &wanted.state.0)?.finish(&mut digest, &|| call.check_stop())?;
    Ok(Answer::body(digest))
}

/// Answers with the state from which a later call goes on.
pub(super) fn absorb(call: &mut Call<'_>) -> Result<Answer> {
    let wanted: Wanted = call.header()?;
    let hasher = hash_body(call, &Algorithm::named(&wanted.algorithm)?, &wanted.state.0)?;
    Answer::header(&hex::encode(hasher.save()))
}

fn hash_body(call: &mut Call<'_>, algorithm: &Algorithm, state: &[u8]) -> Result<Box<dyn Hasher>> {
    let mut hasher = (algorithm.start)();
    if !state.is_empty() {
        hasher.restore(state).ok_or_else(|| ServiceError::invalid("the state is damaged"))?;
    }
    call.body_in_steps(|piece| hasher.update(piece))?;
    Ok(hasher)
}

fn restored<H: SerializableState>(state: &[u8]) -> Option<H> {
    H::deserialize(state.try_into().ok()?).ok()
}

#[derive(Clone, Default)]
struct Fixed<H>(H);

impl<H: FixedOutput + SerializableState + Clone + 'static> Hasher for Fixed<H> {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }

    fn finish(self: Box<Self>, digest: &mut [u8], _: CheckStop<'_>) -> Result<()> {
        self.0.finalize_into(digest.try_into().map_err(|_| unsupported())?);
        Ok(())
    }

    fn copy(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }

    fn save(&self) -> Vec<u8> {
        self.0.serialize().to_vec()
    }

    fn restore(&mut self, state: &[u8]) -> Option<()> {
        restored(state).map(|hasher| self.0 = hasher)
    }
}

#[derive(Clone, Default)]
struct Extendable<H>(H);

impl<H: ExtendableOutput + Update + SerializableState + Clone + 'static> Hasher for Extendable<H> {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }

    fn finish(self: Box<Self>, digest: &mut [u8], stop: CheckStop<'_>) -> Result<()> {
        let mut reader = self.0.finalize_xof();
        for piece in digest.chunks_mut(STEP) {
            stop()?;
            sha2::digest::XofReader::read(&mut reader, piece);
        }
        Ok(())
    }

    fn copy(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }

    fn save(&self) -> Vec<u8> {
        self.0.serialize().to_vec()
    }

    fn restore(&mut self, state: &[u8]) -> Option<()> {
        restored(state).map(|hasher| self.0 = hasher)
    }
}

/// The two digests one after the other, as TLS 1.0 used them.
#[derive(Clone, Default)]
struct Md5Sha1(Fixed<md5::Md5>, Fixed<sha1::Sha1>);

impl Hasher for Md5Sha1 {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
        self.1.update(data);
    }

    fn finish(self: Box<Self>, digest: &mut [u8], stop: CheckStop<'_>) -> Result<()> {
        let (md5, sha1) = digest.split_at_mut_checked(16).ok_or_else(unsupported)?;
        self.0.copy().finish(md5, stop)?;
        self.1.copy().finish(sha1, stop)
    }

    fn copy(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }

    fn save(&self) -> Vec<u8> {
        [self.0.save(), self.1.save()].concat()
    }

    fn restore(&mut self, state: &[u8]) -> Option<()> {
        let (md5, sha1) = state.split_at_checked(self.0.save().len())?;
        self.0.restore(md5)?;
        self.1.restore(sha1)
    }
}
