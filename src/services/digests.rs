//! Digests and checksums of a body.

use serde::Deserialize;
use sha2::digest::DynDigest;

use super::{Answer, Call, Result, Service, ServiceError};

pub(super) fn services() -> Vec<Service> {
    vec![Service::inline("digest", digest), Service::inline("crc32", crc32)]
}

#[derive(Deserialize)]
struct Digest {
    algorithm: String,
}

fn digest(call: &mut Call<'_>) -> Result<Answer> {
    let mut hasher: Box<dyn DynDigest> = match &*call.header::<Digest>()?.algorithm {
        "md5" => Box::new(md5::Md5::default()),
        "sha1" => Box::new(sha1::Sha1::default()),
        "sha224" => Box::new(sha2::Sha224::default()),
        "sha256" => Box::new(sha2::Sha256::default()),
        "sha384" => Box::new(sha2::Sha384::default()),
        "sha512" => Box::new(sha2::Sha512::default()),
        "sha512-224" => Box::new(sha2::Sha512_224::default()),
        "sha512-256" => Box::new(sha2::Sha512_256::default()),
        _ => {
            let message = "Digest method not supported";
            return Err(ServiceError::refused("ERR_CRYPTO_INVALID_DIGEST", message));
        }
    };
    call.body_in_steps(|piece| hasher.update(piece))?;
    let mut result = vec![0; hasher.output_size()];
    hasher.finalize_into_reset(&mut result).map_err(ServiceError::invalid)?;
    Ok(Answer::body(result))
}

#[derive(Deserialize)]
struct Crc32 {
    initial: u32,
}

fn crc32(call: &mut Call<'_>) -> Result<Answer> {
    let mut hasher = crc32fast::Hasher::new_with_initial(call.header::<Crc32>()?.initial);
    call.body_in_steps(|piece| hasher.update(piece))?;
    Answer::header(&hasher.finalize())
}
