//! The one way from a guest to a service.
//!
//! A guest either makes a [`call`] and has its answer at once, or [`submit`]s several, [`wait`]s for
//! any of them and [`collect`]s each. No call outlives its cell, so between cells there is nothing
//! here to save.
//!
//! The outer error of each function is a trap, and the inner one is for the guest to see.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::call::Source;
use super::worker::{self, Finished, ThreadCount, Worker};
use super::{Answer, Call, Meter, Result, Service, ServiceError, Services, Thread, UnusedHeap};
use crate::sandbox::Guest;

/// How often a call that waits sees whether its cell is to stop.
pub(crate) const STOP_CHECK: Duration = Duration::from_millis(20);
/// How many calls a cell may have submitted and not yet collected.
pub(super) const MOST_SUBMITTED: usize = 64;

pub(crate) struct ServiceRequest<'a> {
    pub(crate) service: &'a str,
    pub(crate) header: &'a [u8],
    pub(crate) body: Span,
}

/// A range of the guest's memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) address: u32,
    pub(crate) length: u32,
}

/// The driver's own number for a submitted call. It counts on from cell to cell, so a task that
/// is left over from one cell cannot be given the answer to a call of the next.
pub(crate) type CallId = u64;

/// What one cell has open.
#[derive(Default)]
struct Door {
    services: Services,
    unused_heap: Option<UnusedHeap>,
    submitted: HashMap<CallId, Worker>,
    threads: ThreadCount,
}

/// Hands the running cell its services. Until then it has none.
pub(crate) fn open(guest: &mut Guest<'_>, services: Services) -> wasmtime::Result<()> {
    guest.scratch::<Door>()?.services = services;
    Ok(())
}

/// Lets the running cell's calls take the place of heap that the guest is not using.
pub(crate) fn count_unused_heap(guest: &mut Guest<'_>, how: UnusedHeap) -> wasmtime::Result<()> {
    guest.scratch::<Door>()?.unused_heap = Some(how);
    Ok(())
}

/// Makes a call and waits for its answer, whose memory is no longer counted as the host's.
pub(crate) fn call(
    guest: &mut Guest<'_>,
    request: &ServiceRequest<'_>,
) -> wasmtime::Result<Result<Answer>> {
    let service = match guest.scratch::<Door>()?.services.named(request.service) {
        Ok(service) => service,
        Err(error) => return Ok(Err(error)),
    };
    match service.thread {
        Thread::Guest => call_inline(guest, &service, request),
        Thread::GuestWaiting => {
            guest.require_alive()?;
            let answer = call_inline(guest, &service, request)?;
            guest.stopping().map(|_| answer)
        }
        Thread::Worker => match start(guest, service, request)? {
            Ok(worker) => finish(guest, &worker),
            Err(error) => Ok(Err(error)),
        },
    }
}

/// Starts a call, and leaves its answer to be collected.
pub(crate) fn submit(
    guest: &mut Guest<'_>,
    id: CallId,
    request: &ServiceRequest<'_>,
) -> wasmtime::Result<Result<()>> {
    let door = guest.scratch::<Door>()?;
    let service = if door.submitted.contains_key(&id) {
        Err(ServiceError::invalid(format!("the call {id} has already been submitted")))
    } else if door.submitted.len() >= MOST_SUBMITTED {
        Err(too_many_calls())
    } else {
        door.services.named(request.service)
    };
    let started = match service {
        Ok(service) => start(guest, service, request)?,
        Err(error) => Err(error),
    };
    let door = guest.scratch::<Door>()?;
    Ok(started.map(|worker| drop(door.submitted.insert(id, worker))))
}

/// Waits until some of `ids` can be collected without waiting, and gives those. It gives none if
/// the time is up or the cell is to stop.
pub(crate) fn wait(
    guest: &mut Guest<'_>,
    ids: &[CallId],
    time: Duration,
) -> wasmtime::Result<Vec<CallId>> {
    let started = Instant::now();
    while !guest.stopping()? {
        let submitted = &guest.scratch::<Door>()?.submitted;
        let is_ready = |id: &CallId| submitted.get(id).is_none_or(Worker::is_finished);
        let ready: Vec<CallId> = ids.iter().copied().filter(is_ready).collect();
        let left = time.saturating_sub(started.elapsed());
        if !ready.is_empty() || left.is_zero() {
            return Ok(ready);
        }
        thread::park_timeout(left.min(STOP_CHECK));
    }
    Ok(Vec::new())
}

/// Gives the answer of a submitted call, and waits for it if need be.
pub(crate) fn collect(guest: &mut Guest<'_>, id: CallId) -> wasmtime::Result<Result<Answer>> {
    match guest.scratch::<Door>()?.submitted.remove(&id) {
        Some(worker) => finish(guest, &worker),
        None => Ok(Err(ServiceError::refused(
            "ERR_NO_SUCH_CALL",
            "the call was cancelled, or ended with the cell that made it",
        ))),
    }
}

/// Abandons a submitted call, if it has not been collected.
pub(crate) fn cancel(guest: &mut Guest<'_>, id: CallId) -> wasmtime::Result<()> {
    guest.scratch::<Door>()?.submitted.remove(&id);
    Ok(())
}

fn too_many_calls() -> ServiceError {
    let message = format!("a cell may have {MOST_SUBMITTED} calls under way at once");
    ServiceError::refused("ERR_TOO_MANY_CALLS", message)
}

fn start(
    guest: &mut Guest<'_>,
    service: Service,
    request: &ServiceRequest<'_>,
) -> wasmtime::Result<Result<Worker>> {
    let door = guest.scratch::<Door>()?;
    // One more than may be submitted, for a call that is answered at once.
    if door.threads.get() > MOST_SUBMITTED {
        return Ok(Err(too_many_calls()));
    }
    let (unused_heap, Span { address, length }) = (door.unused_heap, request.body);
    let meter = Meter::for_worker(guest)?;
    let copy = request.header.len() as u64 + u64::from(length);
    if let Err(error) = meter.take_from(guest, copy, unused_heap)? {
        return Ok(Err(error));
    }
    let body = Bytes::copy_from_slice(guest.bytes(address, length)?);
    let threads = &guest.scratch::<Door>()?.threads;
    Ok(Ok(Worker::start(service, request.header.into(), body, meter, threads)?))
}

fn finish(guest: &mut Guest<'_>, worker: &Worker) -> wasmtime::Result<Result<Answer>> {
    while !guest.stopping()? {
        if let Some(Finished { answer, took }) = worker.take_finished() {
            guest.count_work_elsewhere(took);
            worker.meter.report_shortage(guest)?;
            return Ok(answer);
        }
        thread::park_timeout(STOP_CHECK);
    }
    Ok(Err(ServiceError::Stopped))
}

fn call_inline(
    guest: &mut Guest<'_>,
    service: &Service,
    request: &ServiceRequest<'_>,
) -> wasmtime::Result<Result<Answer>> {
    let (meter, unused_heap) =
        (Meter::for_guest_thread(guest)?, guest.scratch::<Door>()?.unused_heap);
    let mut source = InGuest { guest, body: request.body, unused_heap, trap: None };
    let answer = worker::serve(service, &mut Call::new(request.header, &meter, &mut source));
    if let Some(trap) = source.trap {
        return Err(trap);
    }
    if matches!(answer, Err(ServiceError::Memory { .. })) {
        meter.report_shortage(guest)?;
    }
    if matches!(answer, Err(ServiceError::Stopped)) {
        // This interrupts the guest.
        guest.stopping()?;
    }
    Ok(answer)
}

/// The request of a call that runs on the guest's thread.
struct InGuest<'g, 'a> {
    guest: &'g mut Guest<'a>,
    body: Span,
    unused_heap: Option<UnusedHeap>,
    /// A service knows nothing of traps. It is told to stop, and the trap is raised afterwards.
    trap: Option<wasmtime::Error>,
}

fn defer(kept: &mut Option<wasmtime::Error>, trap: wasmtime::Error) -> ServiceError {
    kept.get_or_insert(trap);
    ServiceError::Stopped
}

impl Source for InGuest<'_, '_> {
    fn body(&mut self) -> Result<&[u8]> {
        let bytes = self.guest.bytes(self.body.address, self.body.length);
        Ok(bytes.map_err(|trap| defer(&mut self.trap, trap))?)
    }

    fn owned_body(&mut self, meter: &Meter) -> Result<Bytes> {
        self.take(meter, self.body.length.into())?;
        self.body().map(Bytes::copy_from_slice)
    }

    fn take(&mut self, meter: &Meter, bytes: u64) -> Result<()> {
        let taken = meter.take_from(self.guest, bytes, self.unused_heap);
        taken.map_err(|trap| defer(&mut self.trap, trap))?
    }
}
