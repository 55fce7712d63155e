//! The CRC-32 of a body.

use serde::Deserialize;

use super::{Answer, Call, Result, Service};

pub(super) fn services() -> Vec<Service> {
    vec![Service::inline("crc32", crc32)]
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
