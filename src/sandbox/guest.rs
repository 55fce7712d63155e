//! A running guest, as an adapter or a host function sees it.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;
use std::time::{Duration, Instant};

use wasmtime::{
    AsContextMut, Global, Instance, Memory, Result, StoreContextMut, WasmParams, WasmResults,
    format_err,
};

use super::guest_memory::{GuestMemory, OnThisThread};
use super::host::{GRACE, OVERDRAFT};
use super::interpreter::STATE_GLOBAL_PREFIX;
use super::{CellContext, Ended, Host, Reservation, wait_for};
use crate::workspace::Fd;

/// An error from any method here is a trap: pass it up, and the cell is rolled back.
///
/// It cannot leave its cell's thread, whose page faults tell whether its code wrote to a new page.
pub(crate) struct Guest<'a>(StoreContextMut<'a, Host>, OnThisThread);

impl<'a> Guest<'a> {
    /// The guest behind a store, or behind the `Caller` of a host function.
    pub(crate) fn of(store: &'a mut impl AsContextMut<Data = Host>) -> Self {
        Self(store.as_context_mut(), PhantomData)
    }

    pub(super) fn store(&mut self) -> impl AsContextMut {
        &mut self.0
    }

    pub(super) fn exports(&self) -> Result<(Instance, Memory)> {
        self.0
            .data()
            .exports
            .ok_or_else(|| format_err!("the guest called the host before it had started"))
    }

    /// Calls an exported function.
    pub(crate) fn call<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
        params: P,
    ) -> Result<R> {
        self.exports()?.0.get_typed_func::<P, R>(&mut self.0, name)?.call(&mut self.0, params)
    }

    pub(crate) fn has_function(&mut self, name: &str) -> Result<bool> {
        Ok(self.exports()?.0.get_func(&mut self.0, name).is_some())
    }

    /// Runs `work`, which calls into the guest from an arbitrary point of its code. A leaf function
    /// may keep data just under the stack pointer, so that is lowered meanwhile.
    pub(crate) fn below_stack<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        const RED_ZONE: i32 = 256;
        let pointer = self.stack_pointer()?;
        let top = pointer
            .get(&mut self.0)
            .i32()
            .ok_or_else(|| format_err!("the stack pointer is not an i32"))?;
        pointer.set(&mut self.0, top.wrapping_sub(RED_ZONE).into())?;
        let result = work(self)?;
        pointer.set(&mut self.0, top.into())?;
        Ok(result)
    }

    /// Gives the guest another stack, which grows down from `top`. No guest code may be running.
    pub(crate) fn move_stack(&mut self, top: u32) -> Result<()> {
        self.stack_pointer()?.set(&mut self.0, top.cast_signed().into())
    }

    /// The size of linear memory in bytes.
    pub(crate) fn memory_size(&self) -> u64 {
        self.0.data().account.linear_bytes()
    }

    /// How much more memory the cell's own limit allows.
    pub(crate) fn memory_left(&mut self) -> Result<u64> {
        Ok(self.cell()?.memory_limit.saturating_sub(self.memory_size()))
    }

    /// Runs `work`, which must run none of the user's code, with the cell's memory limit raised by
    /// [`OVERDRAFT`]. However often this is done, memory stays within that of the limit.
    pub(crate) fn past_the_memory_limit<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let limit = self.cell()?.memory_limit;
        self.cell()?.memory_limit = limit.saturating_add(OVERDRAFT);
        let result = work(self);
        self.cell()?.memory_limit = limit;
        result
    }

    /// Counts as the guest's processor time what another thread did while the guest waited.
    pub(crate) fn count_work_elsewhere(&mut self, time: Duration) {
        self.0.data_mut().clock.worked_elsewhere += time;
    }

    fn stack_pointer(&mut self) -> Result<Global> {
        let first = format!("{STATE_GLOBAL_PREFIX}0");
        self.exports()?
            .0
            .get_global(&mut self.0, &first)
            .ok_or_else(|| format_err!("the guest has no stack pointer"))
    }

    pub(super) fn memory_and_host(&mut self) -> Result<(GuestMemory<'_>, &mut Host)> {
        self.require_whole_memory()?;
        let (memory, host) = self.exports()?.1.data_and_store_mut(&mut self.0);
        Ok((GuestMemory::new(memory), host))
    }

    /// Keeps a guest whose memory has lost pages from acting on what is left.
    fn require_whole_memory(&self) -> Result<()> {
        let is_lost = self.0.data().alarm.as_ref().is_some_and(|alarm| alarm.has_lost_memory());
        if is_lost { Err(Ended::Undermined.into()) } else { Ok(()) }
    }

    /// `length` bytes of the guest's memory, together with the running cell.
    ///
    /// They may be write-protected. Any code can write to them all the same, but a system call would
    /// fail: read files into them with [`CellContext::read`].
    pub(crate) fn bytes_and_cell(
        &mut self,
        address: u32,
        length: u32,
    ) -> Result<(&mut [u8], &mut CellContext)> {
        let (memory, host) = self.memory_and_host()?;
        let bytes = memory
            .lend(span(address, length))
            .ok_or_else(|| format_err!("the guest gave an address outside its memory"))?;
        Ok((bytes, host.cell.as_mut().ok_or_else(no_cell)?))
    }

    pub(crate) fn bytes(&mut self, address: u32, length: u32) -> Result<&mut [u8]> {
        Ok(self.bytes_and_cell(address, length)?.0)
    }

    pub(crate) fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        self.bytes(address, bytes.len().try_into()?)?.copy_from_slice(bytes);
        Ok(())
    }

    pub(crate) fn cell(&mut self) -> Result<&mut CellContext> {
        self.0.data_mut().cell.as_mut().ok_or_else(no_cell)
    }

    /// This request's one value of the type `T`. It is dropped when the request ends.
    pub(crate) fn scratch<T: Any + Default + Send>(&mut self) -> Result<&mut T> {
        let values = &mut self.cell()?.scratch;
        if !values.iter().any(|value| value.is::<T>()) {
            values.push(Box::new(T::default()));
        }
        let found = values.iter_mut().find_map(|value| value.downcast_mut());
        found.ok_or_else(|| format_err!("a scratch value is missing"))
    }

    /// An empty reservation of host memory, which counts against this cell and the server.
    pub(crate) fn reservation(&mut self) -> Result<Reservation> {
        let limit = self.cell()?.memory_limit;
        let host = self.0.data();
        Ok(host.account.reservation(limit, &host.charge))
    }

    /// Whether the cell has been asked to stop. The first time that it has, this interrupts the
    /// guest; once the grace period is over, it traps. Long host work must call it regularly.
    pub(crate) fn stopping(&mut self) -> Result<bool> {
        let cell = self.cell()?;
        if let Some((_, since)) = cell.interrupted {
            return if since.elapsed() < GRACE { Ok(true) } else { Err(Ended::Stopped.into()) };
        }
        let Some(reason) = cell.stop.reason() else {
            if cell.stop.take_interrupt() {
                self.0.data().alarm.iter().for_each(|alarm| alarm.acknowledge_signal());
                (self.0.data().program.launch.interrupt)(self)?;
            }
            return Ok(false);
        };
        cell.interrupted = Some((reason, Instant::now()));
        self.require_alive()?;
        // First, or the interrupt's own code would hear the alarm and come back here.
        self.0.data().alarm.iter().for_each(|alarm| alarm.acknowledge(reason));
        (self.0.data().program.launch.interrupt)(self)?;
        Ok(true)
    }

    /// Call this after a read or a write. When a cell is to stop its processes die, which ends their
    /// pipes. The guest is interrupted first, so that it does not act on the part that it has read.
    pub(crate) fn notice_stop_after_pipe(&mut self, fd: Fd) -> Result<()> {
        if self.cell()?.fds.is_pipe(fd) {
            self.stopping()?;
        }
        Ok(())
    }

    /// Traps a process that has been ended, so that it does nothing more. Its alarm may be a moment
    /// late, and meanwhile it would take the death of the process before it for the end of its input.
    pub(crate) fn require_alive(&self) -> Result<()> {
        let stop = self.0.data().cell.as_ref().map(|cell| &cell.stop);
        let is_ended = stop.is_some_and(|stop| stop.is_for_process() && stop.reason().is_some());
        if is_ended { Err(Ended::Stopped.into()) } else { Ok(()) }
    }

    /// What the guest's own code calls when it hears its alarm.
    pub(super) fn answer_alarm(&mut self) -> Result<()> {
        self.require_whole_memory()?;
        if self.0.data().alarm.as_ref().is_some_and(|alarm| alarm.trapped().is_some()) {
            return Err(Ended::Stopped.into());
        }
        self.0.data().alarm.iter().for_each(|alarm| alarm.acknowledge_signal());
        self.stopping().map(drop)
    }

    /// Sleeps, and gives whether the whole time passed. A caught signal cuts it short. So does the
    /// interrupt, once: a guest that sleeps on after that is trapped when its grace period ends.
    pub(crate) fn sleep(&mut self, time: Duration) -> Result<bool> {
        let started = Instant::now();
        let cell = self.cell()?;
        let whole = match cell.interrupted {
            None if cell.stop.catches_signals() => {
                let is_over = || cell.stop.reason().is_some() || cell.stop.has_caught_signal();
                wait_for(time, || is_over().then_some(())).is_none()
            }
            None => cell.stop.sleep(time).is_ok(),
            Some((_, since)) => {
                let grace_left = GRACE.saturating_sub(since.elapsed());
                std::thread::sleep(time.min(grace_left));
                time < grace_left
            }
        };
        self.0.data_mut().clock.slept += started.elapsed();
        if !whole {
            self.stopping()?;
        }
        Ok(whole)
    }
}

fn no_cell() -> wasmtime::Error {
    format_err!("the guest called the host between cells")
}

pub(super) fn span(address: u32, length: u32) -> Range<usize> {
    address as usize..address as usize + length as usize
}
