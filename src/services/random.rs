//! Random bytes from the operating system.

use serde::Deserialize;

use super::{Answer, Call, Result, STEP, Service, ServiceError};

pub(super) fn services() -> Vec<Service> {
    vec![Service::inline("random_bytes", random_bytes)]
}

#[derive(Deserialize)]
struct Wanted {
    length: usize,
}

/// Gives at most [`STEP`] bytes. The driver asks again for more.
fn random_bytes(call: &mut Call<'_>) -> Result<Answer> {
    let mut bytes = vec![0; call.header::<Wanted>()?.length.min(STEP)];
    getrandom::fill(&mut bytes)
        .map_err(|error| ServiceError::refused("ERR_OPERATION_FAILED", error))?;
    Ok(Answer::body(bytes))
}
