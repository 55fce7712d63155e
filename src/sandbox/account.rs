//! The memory of one running cell: its guests' own, and what the host holds on their behalf.

use std::sync::Arc;

use parking_lot::Mutex;

use super::budget::Charge;
use super::{BLOCK, MemoryBudget, Shortage};

/// One block short of 4 GiB, since the end of the last block is the null pointer to an allocator.
const LARGEST_MEMORY: u64 = (1 << 32) - BLOCK as u64;

/// What a cell, its processes and the host's work for them hold in all.
#[derive(Clone, Default)]
pub(crate) struct CellMemory {
    in_use: Arc<Mutex<u64>>,
    pub(super) limit: u64,
}

impl CellMemory {
    pub(super) fn new(limit: u64) -> Self {
        Self { in_use: Arc::default(), limit }
    }

    /// Checks that the cell's limit allows `bytes` more.
    pub(crate) fn check_room(&self, bytes: u64) -> Result<(), Shortage> {
        let fits = self.in_use.lock().saturating_add(bytes) <= self.limit;
        if fits { Ok(()) } else { Err(Shortage::Interpreter(self.limit)) }
    }

    /// An empty reservation that belongs to no one guest.
    pub(crate) fn reservation(&self, budget: Arc<MemoryBudget>) -> Reservation {
        Reservation { share: Share::new(self, 0), limit: self.limit, charge: Charge::new(budget) }
    }
}

/// A part of a [`CellMemory`], given back when dropped.
#[derive(Default)]
struct Share {
    cell: CellMemory,
    bytes: u64,
}

impl Share {
    fn new(cell: &CellMemory, bytes: u64) -> Self {
        *cell.in_use.lock() += bytes;
        Self { cell: cell.clone(), bytes }
    }

    /// Counts `more` against `limit` and the server's, if `unused` bytes of the cell's are not counted.
    fn grow(
        &mut self,
        more: u64,
        limit: u64,
        unused: u64,
        charge: &mut Charge,
    ) -> Result<(), Shortage> {
        let mut in_use = self.cell.in_use.lock();
        if in_use.saturating_sub(unused).saturating_add(more) > limit {
            return Err(Shortage::Interpreter(limit));
        }
        charge.grow(more)?;
        *in_use += more;
        self.bytes += more;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        *self.cell.in_use.lock() -= self.bytes;
    }
}

/// One running guest's linear memory.
#[derive(Default)]
pub(super) struct Account {
    share: Share,
    linear: u64,
}

impl Account {
    /// For a memory of `linear` bytes, of which `counted` are held against the cell's limit.
    pub(super) fn new(cell: &CellMemory, linear: u64, counted: u64) -> Self {
        Self { share: Share::new(cell, counted), linear }
    }

    pub(super) fn linear_bytes(&self) -> u64 {
        self.linear
    }

    /// Counts `more` bytes of linear memory against the cell's `limit` and the server's.
    pub(super) fn grow_linear(
        &mut self,
        more: u64,
        limit: u64,
        charge: &mut Charge,
    ) -> Result<(), Shortage> {
        if self.linear.saturating_add(more) > LARGEST_MEMORY {
            return Err(Shortage::Interpreter(limit));
        }
        self.share.grow(more, limit, 0, charge)?;
        self.linear += more;
        Ok(())
    }

    /// An empty reservation, for the interpreter that holds `charge`.
    pub(super) fn reservation(&self, limit: u64, charge: &Charge) -> Reservation {
        Reservation { share: Share::new(&self.share.cell, 0), limit, charge: charge.beside() }
    }
}

/// Host memory that counts against a cell until this is dropped. Any thread may hold it.
pub(crate) struct Reservation {
    share: Share,
    limit: u64,
    charge: Charge,
}

impl Reservation {
    /// An empty reservation under the same limits.
    pub(crate) fn beside(&self) -> Self {
        let share = Share::new(&self.share.cell, 0);
        Self { share, limit: self.limit, charge: self.charge.beside() }
    }

    /// Makes it at least `bytes` large. Linear memory never shrinks, so the `unused` part of it,
    /// where that is known, is not counted.
    pub(crate) fn grow_to(&mut self, bytes: u64, unused: u64) -> Result<(), Shortage> {
        match bytes.saturating_sub(self.share.bytes) {
            0 => Ok(()),
            more => self.share.grow(more, self.limit, unused, &mut self.charge),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guest_and_its_reservations_share_one_limit() {
        let mut account = Account::new(&CellMemory::new(100), 60, 60);
        let charge = &mut Charge::new(MemoryBudget::unlimited());
        let mut first = account.reservation(100, charge);
        let mut second = account.reservation(100, charge);
        assert_eq!(first.grow_to(30, 0), Ok(()));
        assert_eq!(second.grow_to(11, 0), Err(Shortage::Interpreter(100)));
        assert_eq!(account.grow_linear(11, 100, charge), Err(Shortage::Interpreter(100)));
        assert_eq!(second.grow_to(11, 1), Ok(()));
        drop((first, second));
        assert_eq!(account.grow_linear(40, 100, charge), Ok(()));
    }

    #[test]
    fn a_reservation_gives_its_share_back_to_the_server() {
        let charge = &mut Charge::new(MemoryBudget::new(100, || false));
        let mut reservation = Account::default().reservation(u64::MAX, charge);
        assert_eq!(reservation.grow_to(70, 0), Ok(()));
        assert_eq!(charge.grow(31), Err(Shortage::Server(100)));
        drop(reservation);
        assert_eq!(charge.grow(100), Ok(()));
    }
}
