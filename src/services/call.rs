//! One call, as its service sees it, and the answer that the service gives.

use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Meter, Result, ServiceError, check_length, well_formed};
use crate::sandbox::Stop;

/// The size of the pieces that long work is done in, so that it can be stopped between two.
pub(crate) const STEP: usize = 1 << 20;
pub(super) const LARGEST_HEADER: usize = 16 << 20;
/// What a byte of JSON can grow to once it is parsed.
const PARSED_JSON: u64 = 16;

/// Any cell can make a call, so nothing in it is trusted.
pub(crate) struct Call<'a> {
    header: &'a [u8],
    meter: &'a Meter,
    source: &'a mut dyn Source,
}

/// What differs between a call on the guest's thread and one on a worker.
pub(super) trait Source {
    fn body(&mut self) -> Result<&[u8]>;
    fn owned_body(&mut self, meter: &Meter) -> Result<Bytes>;
    fn take(&mut self, meter: &Meter, bytes: u64) -> Result<()>;
}

impl<'a> Call<'a> {
    pub(super) fn new(header: &'a [u8], meter: &'a Meter, source: &'a mut dyn Source) -> Self {
        Self { header, meter, source }
    }

    pub(crate) fn header<T: DeserializeOwned>(&mut self) -> Result<T> {
        if self.header.len() >= LARGEST_HEADER {
            return Err(header_too_large());
        }
        self.take(self.header.len() as u64 * PARSED_JSON)?;
        serde_json::from_slice(self.header).map_err(ServiceError::invalid)
    }

    pub(crate) fn body(&mut self) -> Result<&[u8]> {
        self.source.body()
    }

    /// The body, to keep while other methods are called.
    pub(crate) fn owned_body(&mut self) -> Result<Bytes> {
        self.source.owned_body(self.meter)
    }

    /// The body as text. `limit` is for work that cannot be stopped, or that takes far more memory
    /// than its input.
    pub(crate) fn text(&mut self, limit: usize) -> Result<String> {
        let length = self.body()?.len();
        check_length(length, limit)?;
        self.take(length as u64)?;
        Ok(well_formed(self.body()?.to_vec()))
    }

    /// Offers the body a piece at a time, and stops between two if the cell is to stop.
    pub(crate) fn body_in_steps(&mut self, mut take: impl FnMut(&[u8])) -> Result<()> {
        let length = self.body()?.len();
        for done in (0..length).step_by(STEP) {
            if done > 0 {
                self.check_stop()?;
            }
            take(&self.body()?[done..length.min(done + STEP)]);
        }
        Ok(())
    }

    /// Counts `bytes` more against the cell until the call ends. Call it before allocating them.
    pub(crate) fn take(&mut self, bytes: u64) -> Result<()> {
        self.source.take(self.meter, bytes)
    }

    /// Counts `bytes` apart from this call, for what outlives it. The count ends with the meter.
    pub(crate) fn take_lasting(&mut self, bytes: u64) -> Result<Meter> {
        let meter = self.meter.beside();
        self.source.take(&meter, bytes)?;
        Ok(meter)
    }

    /// This call's count, for a library that has to keep hold of it.
    pub(crate) fn meter(&self) -> &'a Meter {
        self.meter
    }

    /// The calling guest's own, for work that is stopped through one.
    pub(crate) fn stop(&self) -> &'a Arc<Stop> {
        self.meter.stop()
    }

    /// Fails if the cell has been asked to stop, or no longer waits for this call.
    pub(crate) fn check_stop(&self) -> Result<()> {
        self.meter.check_stop()
    }

    /// An answer whose body is a copy of `parts`, one after another.
    pub(crate) fn answer(&mut self, header: &impl Serialize, parts: &[&[u8]]) -> Result<Answer> {
        self.take(parts.iter().map(|part| part.len() as u64).sum())?;
        Ok(Answer { body: parts.concat(), ..Answer::header(header)? })
    }
}

pub(super) fn header_too_large() -> ServiceError {
    ServiceError::refused("ERR_OUT_OF_RANGE", "its description is over 16 MiB")
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    /// Any JSON value, on one line.
    pub(crate) header: String,
    pub(crate) body: Vec<u8>,
}

impl Answer {
    /// An answer with an empty body.
    pub(crate) fn header(header: &impl Serialize) -> Result<Self> {
        let header = serde_json::to_string(header).map_err(ServiceError::invalid)?;
        Ok(Self { header, body: Vec::new() })
    }

    /// An answer whose header is `null`.
    pub(crate) fn body(body: impl Into<Vec<u8>>) -> Self {
        Self { header: "null".into(), body: body.into() }
    }
}
