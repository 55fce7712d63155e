//! A call that runs on a thread of its own.
//!
//! The thread gets a copy of the request and never a view of the guest's memory, since a
//! checkpoint would miss what another thread wrote there.

use std::io;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;

use super::call::Source;
use super::{Answer, Call, Meter, Result, Service, ServiceError};
use crate::sandbox::catch_panic;

/// Enough to parse a Parquet schema in which every field is inside the one before.
const STACK: usize = 64 << 20;

/// Dropping this abandons the call: its thread ends at its next check, and the answer is discarded.
pub(super) struct Worker {
    pub(super) meter: Meter,
    finished: Arc<Mutex<Option<Finished>>>,
}

pub(super) struct Finished {
    pub(super) answer: Result<Answer>,
    pub(super) took: Duration,
}

/// Counts the threads of one cell that have not yet ended, whether or not they were abandoned.
#[derive(Default)]
pub(super) struct ThreadCount(Arc<()>);

impl ThreadCount {
    pub(super) fn get(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

impl Worker {
    /// Starts the call. The thread that calls this is unparked when it has finished.
    pub(super) fn start(
        service: Service,
        header: Vec<u8>,
        mut body: Bytes,
        meter: Meter,
        threads: &ThreadCount,
    ) -> io::Result<Self> {
        let worker = Self { meter: meter.clone(), finished: Arc::default() };
        let (finished, counted, waiting) =
            (worker.finished.clone(), threads.0.clone(), thread::current());
        thread::Builder::new().name("service".into()).stack_size(STACK).spawn(move || {
            let started = Instant::now();
            let answer = serve(&service, &mut Call::new(&header, &meter, &mut body));
            // Before the answer is seen, so that the guest then has all this back.
            drop((header, body, meter, counted));
            *finished.lock() = Some(Finished { answer, took: started.elapsed() });
            waiting.unpark();
        })?;
        Ok(worker)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.finished.lock().is_some()
    }

    pub(super) fn take_finished(&self) -> Option<Finished> {
        self.finished.lock().take()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.meter.abandon();
    }
}

/// Runs a service on this thread. Its panic becomes an error for the guest.
pub(super) fn serve(service: &Service, call: &mut Call<'_>) -> Result<Answer> {
    catch_panic(|| (service.serve)(call)).unwrap_or_else(|cause| Err(ServiceError::Panicked(cause)))
}

impl Source for Bytes {
    fn body(&mut self) -> Result<&[u8]> {
        Ok(self)
    }

    fn owned_body(&mut self, _: &Meter) -> Result<Bytes> {
        Ok(self.clone())
    }

    fn take(&mut self, meter: &Meter, bytes: u64) -> Result<()> {
        meter.take(bytes)
    }
}
