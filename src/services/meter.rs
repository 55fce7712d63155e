//! Counts the host's memory for one call against the cell that made it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::{Result, ServiceError};
use crate::sandbox::{Guest, Reservation, Shortage, Stop};

/// Work on the guest's thread may hold this much uncounted, so that a full interpreter can still
/// compile the cell that frees its memory.
const UNCOUNTED_INLINE: u64 = 1 << 20;

/// Gives the bytes of linear memory that a guest is not using, which host work may take the place of.
pub(crate) type UnusedHeap = fn(&mut Guest<'_>, Garbage) -> wasmtime::Result<u64>;

/// What an [`UnusedHeap`] does with the guest's garbage before it measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Garbage {
    Leave,
    Collect,
}

/// Is told of memory before that is allocated. The count ends when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Meter(Arc<Shared>);

struct Shared {
    count: Mutex<Count>,
    stop: Arc<Stop>,
    is_abandoned: AtomicBool,
}

struct Count {
    used: u64,
    uncounted: u64,
    reservation: Reservation,
    /// The limit that refused the latest request, if one did.
    shortage: Option<Shortage>,
}

impl Meter {
    pub(crate) fn for_guest_thread(guest: &mut Guest<'_>) -> wasmtime::Result<Self> {
        Self::new(guest, UNCOUNTED_INLINE)
    }

    pub(super) fn for_worker(guest: &mut Guest<'_>) -> wasmtime::Result<Self> {
        Self::new(guest, 0)
    }

    fn new(guest: &mut Guest<'_>, uncounted: u64) -> wasmtime::Result<Self> {
        Ok(Self::over(guest.reservation()?, guest.cell()?.stop.clone(), uncounted))
    }

    /// Another count against the same cell, which starts at nothing.
    pub(super) fn beside(&self) -> Self {
        Self::over(self.0.count.lock().reservation.beside(), self.0.stop.clone(), 0)
    }

    fn over(reservation: Reservation, stop: Arc<Stop>, uncounted: u64) -> Self {
        let count = Mutex::new(Count { used: 0, uncounted, reservation, shortage: None });
        Self(Arc::new(Shared { count, stop, is_abandoned: AtomicBool::new(false) }))
    }

    /// Fails if the cell may not have `bytes` more, or if no one waits for the answer any longer.
    pub(crate) fn take(&self, bytes: u64) -> Result<()> {
        if self.0.is_abandoned.load(Ordering::Relaxed) {
            return Err(ServiceError::Stopped);
        }
        self.take_beside(bytes, 0)
    }

    /// As [`Self::take`], on the guest's thread, where the guest can be asked to make room.
    pub(crate) fn take_from(
        &self,
        guest: &mut Guest<'_>,
        bytes: u64,
        unused_heap: Option<UnusedHeap>,
    ) -> wasmtime::Result<Result<()>> {
        let mut taken = self.take_beside(bytes, 0);
        for garbage in [Garbage::Leave, Garbage::Collect] {
            if let (Err(_), Some(unused_heap)) = (&taken, unused_heap) {
                taken = self.take_beside(bytes, unused_heap(guest, garbage)?);
            }
        }
        if taken.is_err() {
            self.report_shortage(guest)?;
        }
        Ok(taken)
    }

    fn take_beside(&self, bytes: u64, unused_heap: u64) -> Result<()> {
        let mut count = self.0.count.lock();
        let needed = count.used.saturating_add(bytes);
        if needed > count.uncounted {
            count.shortage = count.reservation.grow_to(needed, unused_heap).err();
            if let Some(shortage) = count.shortage {
                return Err(ServiceError::Memory { needed, shortage });
            }
        }
        count.used = needed;
        Ok(())
    }

    pub(super) fn give_back(&self, bytes: u64) {
        let mut count = self.0.count.lock();
        count.used = count.used.saturating_sub(bytes);
    }

    /// Takes note of a refusal that another meter gave, for [`Self::report_shortage`].
    pub(super) fn note_shortage(&self, error: &ServiceError) {
        if let ServiceError::Memory { shortage, .. } = error {
            self.0.count.lock().shortage = Some(*shortage);
        }
    }

    /// Notes in the cell which limit refused this call memory, for the reply to name.
    pub(super) fn report_shortage(&self, guest: &mut Guest<'_>) -> wasmtime::Result<()> {
        let cell = guest.cell()?;
        cell.shortage = self.0.count.lock().shortage.or(cell.shortage);
        Ok(())
    }

    pub(super) fn stop(&self) -> &Arc<Stop> {
        &self.0.stop
    }

    pub(crate) fn check_stop(&self) -> Result<()> {
        if self.0.is_abandoned.load(Ordering::Relaxed) || self.0.stop.reason().is_some() {
            return Err(ServiceError::Stopped);
        }
        Ok(())
    }

    /// Makes the call fail when it next takes memory or checks whether to stop.
    pub(super) fn abandon(&self) {
        self.0.is_abandoned.store(true, Ordering::Relaxed);
    }
}
