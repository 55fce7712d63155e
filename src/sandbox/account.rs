//! The memory of one running cell: its guest's own, and what the host holds on its behalf.

use std::sync::Arc;

use parking_lot::Mutex;

use super::budget::Charge;
use super::{BLOCK, Shortage};

/// One block short of 4 GiB, since the end of the last block is the null pointer to an allocator.
const LARGEST_MEMORY: u64 = (1 << 32) - BLOCK as u64;

/// Shared with the threads that work for the cell.
#[derive(Clone, Default)]
pub(super) struct Account(Arc<Mutex<Usage>>);

#[derive(Default)]
struct Usage {
    /// The size of linear memory.
    linear: u64,
    /// The sum of all reservations.
    reserved: u64,
}

impl Usage {
    /// Whether `more` bytes fit in `limit`, if `unused` bytes of linear memory are not counted.
    fn allows(&self, more: u64, limit: u64, unused: u64) -> Result<(), Shortage> {
        let in_use = self.linear.saturating_sub(unused) + self.reserved;
        let is_addressable = self.linear.saturating_add(more) <= LARGEST_MEMORY;
        if in_use.saturating_add(more) <= limit && is_addressable {
            Ok(())
        } else {
            Err(Shortage::Interpreter(limit))
        }
    }
}

impl Account {
    pub(super) fn new(linear: u64) -> Self {
        Self(Arc::new(Mutex::new(Usage { linear, reserved: 0 })))
    }

    pub(super) fn linear_bytes(&self) -> u64 {
        self.0.lock().linear
    }

    /// Counts `more` bytes of linear memory against the cell's `limit` and the server's.
    pub(super) fn grow_linear(
        &self,
        more: u64,
        limit: u64,
        charge: &mut Charge,
    ) -> Result<(), Shortage> {
        let mut usage = self.0.lock();
        usage.allows(more, limit, 0)?;
        charge.grow(more)?;
        usage.linear += more;
        Ok(())
    }

    /// An empty reservation, for the interpreter that holds `charge`.
    pub(super) fn reservation(&self, limit: u64, charge: &Charge) -> Reservation {
        Reservation { account: self.clone(), limit, charge: charge.beside() }
    }
}

/// Host memory that counts against a cell until this is dropped. Any thread may hold it.
pub(crate) struct Reservation {
    account: Account,
    limit: u64,
    charge: Charge,
}

impl Reservation {
    /// Makes it at least `bytes` large. Linear memory never shrinks, so the `unused` part of it,
    /// where that is known, is not counted.
    pub(crate) fn grow_to(&mut self, bytes: u64, unused: u64) -> Result<(), Shortage> {
        let more = bytes.saturating_sub(self.charge.bytes());
        if more > 0 {
            let mut usage = self.account.0.lock();
            usage.allows(more, self.limit, unused)?;
            self.charge.grow(more)?;
            usage.reserved += more;
        }
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.account.0.lock().reserved -= self.charge.bytes();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::MemoryBudget;

    #[test]
    fn a_guest_and_its_reservations_share_one_limit() {
        let (account, charge) = (Account::new(60), &mut Charge::new(MemoryBudget::unlimited()));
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
        let mut reservation = Account::new(0).reservation(u64::MAX, charge);
        assert_eq!(reservation.grow_to(70, 0), Ok(()));
        assert_eq!(charge.grow(31), Err(Shortage::Server(100)));
        drop(reservation);
        assert_eq!(charge.grow(100), Ok(()));
    }
}
