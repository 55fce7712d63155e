//! The ciphers that protect PDFs: AES in CBC mode without padding, and RC4.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt};
use aes::cipher::{KeyInit, KeyIvInit, StreamCipher, consts::U16};
use aes::{Aes128, Aes256, Block};
use rc4::Rc4;
use serde::Deserialize;

use super::{Answer, Call, Result, Service, ServiceError};

pub(super) fn services() -> Vec<Service> {
    vec![Service::inline("aes_cbc", aes_cbc), Service::inline("rc4", rc4)]
}

#[derive(Deserialize)]
struct AesCbc {
    key: Vec<u8>,
    iv: Vec<u8>,
    encrypt: bool,
}

fn aes_cbc(call: &mut Call<'_>) -> Result<Answer> {
    let wanted: AesCbc = call.header()?;
    if !call.body()?.len().is_multiple_of(size_of::<Block>()) {
        return Err(ServiceError::invalid("the data is not a whole number of blocks"));
    }
    match wanted.key.len() {
        16 => chain::<Aes128>(call, &wanted),
        _ => chain::<Aes256>(call, &wanted),
    }
}

fn chain<Aes>(call: &mut Call<'_>, AesCbc { key, iv, encrypt }: &AesCbc) -> Result<Answer>
where
    Aes: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit,
{
    let invalid = |_| ServiceError::invalid("the key must have 16 or 32 bytes, and the IV 16");
    if *encrypt {
        let mut mode = cbc::Encryptor::<Aes>::new_from_slices(key, iv).map_err(invalid)?;
        transform(call, |piece| mode.encrypt_blocks(Block::slice_as_chunks_mut(piece).0))
    } else {
        let mut mode = cbc::Decryptor::<Aes>::new_from_slices(key, iv).map_err(invalid)?;
        transform(call, |piece| mode.decrypt_blocks(Block::slice_as_chunks_mut(piece).0))
    }
}

#[derive(Deserialize)]
struct Rc4Key {
    key: Vec<u8>,
}

fn rc4(call: &mut Call<'_>) -> Result<Answer> {
    let mut cipher = Rc4::new_from_slice(&call.header::<Rc4Key>()?.key)
        .map_err(|_| ServiceError::invalid("the key must have from 1 to 256 bytes"))?;
    transform(call, |piece| cipher.apply_keystream(piece))
}

/// Answers with a copy of the body that `change` has gone over. Each step is whole blocks.
pub(super) fn transform(call: &mut Call<'_>, mut change: impl FnMut(&mut [u8])) -> Result<Answer> {
    let length = call.body()?.len();
    call.take(length as u64)?;
    let mut output = Vec::with_capacity(length);
    call.body_in_steps(|piece| {
        let done = output.len();
        output.extend_from_slice(piece);
        change(&mut output[done..]);
    })?;
    Ok(Answer::body(output))
}
