//! The memory of all interpreters together.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The limit that refused memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Shortage {
    #[error("the interpreter may use {} MiB in all (`max_memory_mb`, or the limit `memory_mb`)", .0 >> 20)]
    Interpreter(u64),
    #[error("all interpreters together may use {} MiB (the limit `total_memory_mb`)", .0 >> 20)]
    Server(u64),
    #[error("all processes together may use {} MiB for deep recursion", super::stack_use::MAX_BYTES >> 20)]
    Stacks,
}

pub(crate) struct MemoryBudget {
    limit: u64,
    used: AtomicU64,
    /// Frees one idle interpreter, and gives whether there was one.
    reclaim: Box<dyn Fn() -> bool + Send + Sync>,
}

impl MemoryBudget {
    pub(crate) fn new(limit: u64, reclaim: impl Fn() -> bool + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicU64::new(0), reclaim: Box::new(reclaim) })
    }

    pub(crate) fn unlimited() -> Arc<Self> {
        Self::new(u64::MAX, || false)
    }
}

/// A share of the budget, given back when dropped.
pub(super) struct Charge {
    budget: Arc<MemoryBudget>,
    bytes: u64,
    /// What the same interpreter holds in another share, and cannot give up for this one.
    held_beside: u64,
    /// What it has given back for as long as its interpreter is idle.
    lent: u64,
}

impl Charge {
    pub(super) fn new(budget: Arc<MemoryBudget>) -> Self {
        Self { budget, bytes: 0, held_beside: 0, lent: 0 }
    }

    /// Another, empty share for the same interpreter.
    pub(super) fn beside(&self) -> Self {
        Self { budget: self.budget.clone(), bytes: 0, held_beside: self.bytes, lent: 0 }
    }

    pub(super) fn budget(&self) -> Arc<MemoryBudget> {
        self.budget.clone()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn grow(&mut self, more: u64) -> Result<(), Shortage> {
        let MemoryBudget { limit, used, reclaim } = &*self.budget;
        let within = |used: u64| used.checked_add(more).filter(|total| total <= limit);
        while used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within).is_err() {
            // No one is sent to disk for a request that could never be met.
            if within(self.bytes + self.held_beside).is_none() || !reclaim() {
                return Err(Shortage::Server(*limit));
            }
        }
        self.bytes += more;
        Ok(())
    }

    /// Lets others use `bytes` of the share, until [`Self::take_back`].
    pub(super) fn lend(&mut self, bytes: u64) {
        let bytes = bytes.min(self.bytes);
        self.budget.used.fetch_sub(bytes, Ordering::Relaxed);
        self.bytes -= bytes;
        self.lent += bytes;
    }

    pub(super) fn take_back(&mut self) -> Result<(), Shortage> {
        self.grow(self.lent).map(|()| self.lent = 0)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
