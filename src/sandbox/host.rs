//! What the host keeps beside a guest, and the limits that it enforces from there.

use std::sync::Arc;
use std::time::Duration;

use wasmtime::{Instance, Memory, ResourceLimiter};
use wasmtime_wasi::p1::WasiP1Ctx;

use super::account::Account;
use super::alarm::Alarm;
use super::budget::Charge;
use super::clock::Running;
use super::{CellContext, Program};

/// How long a cell has to stop by itself before it is trapped.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// The exception heap grows through the same limiter as linear memory. It stays below this size,
/// and a guest that has run out of memory must still be able to throw.
const EXCEPTION_HEAP_ALLOWANCE: usize = 1 << 20;
/// How far an adapter may take memory past the limit, so that a full guest can run at all.
pub(super) const OVERDRAFT: u64 = 4 << 20;

/// The data of a guest's store. Adapters reach it through a [`Guest`](super::Guest).
pub(crate) struct Host {
    pub(super) wasi: WasiP1Ctx,
    pub(super) exports: Option<(Instance, Memory)>,
    pub(super) program: Arc<Program>,
    pub(super) clock: Running,
    /// Absent between cells.
    pub(super) cell: Option<CellContext>,
    /// Absent between cells too.
    pub(super) alarm: Option<Arc<Alarm>>,
    pub(super) account: Account,
    pub(super) charge: Charge,
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        // Outside a cell memory is only being restored, and has been paid for.
        let Some(cell) = &mut self.cell else { return Ok(true) };
        if desired <= EXCEPTION_HEAP_ALLOWANCE {
            return Ok(true);
        }
        let more = (desired - current) as u64;
        let grown = self.account.grow_linear(more, cell.memory_limit, &mut self.charge);
        Ok(grown.inspect_err(|shortage| cell.shortage = Some(*shortage)).is_ok())
    }

    fn table_growing(
        &mut self,
        current: usize,
        _: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        // A checkpoint does not hold tables, so they keep the size that they are made with.
        Ok(current == 0)
    }
}
