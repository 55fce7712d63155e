//! Clocks, and the waits in `poll_oneoff`.

use std::time::Duration;

use wasmtime::{Caller, Linker};

use super::abi::{self, WasiCall};
use super::{MODULE, define};
use crate::sandbox::{Guest, Host, clock, wait_for};
use crate::workspace::{Errno, Fd};

const MAX_SUBSCRIPTIONS: u32 = 4096;
const CLOCK_EVENT: u64 = 0;
const ABSOLUTE_TIME: u64 = 1;
const EVENT_BYTES: u32 = 32;

pub(super) fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define! { linker,
        clock_time_get(id: u32, _precision: u64, out: u32) => |call| call.memory.put_words(out, [now(call, id.into())?]);
        clock_res_get(id: u32, out: u32) => |call| now(call, id.into()).and_then(|_| call.memory.put_words(out, [1]));
    }
    linker.func_wrap(MODULE, "poll_oneoff", poll)?;
    Ok(())
}

fn now(call: &WasiCall<'_>, clock: u64) -> Result<u64, Errno> {
    match clock {
        0 => Ok(clock::wall()),
        1 => Ok(call.clock.monotonic()),
        2 | 3 => Ok(call.clock.busy()),
        _ => Err(Errno::Invalid),
    }
}

struct Subscription {
    user_data: u64,
    kind: u64,
    /// How long until its clock is due, or `None` for a descriptor.
    wait: Option<Duration>,
    fd: Fd,
}

fn subscription(call: &WasiCall<'_>, array: u32, index: u32) -> Result<Subscription, Errno> {
    let bytes = call.memory.element::<48>(array, index)?;
    let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
    let (kind, clock, time, flags) = (word(1) & 0xff, word(2) & 0xffff_ffff, word(3), word(5));
    let wait = match kind {
        CLOCK_EVENT if flags & ABSOLUTE_TIME != 0 => Some(time.saturating_sub(now(call, clock)?)),
        CLOCK_EVENT => Some(time),
        _ => None,
    };
    let (wait, fd) = (wait.map(Duration::from_nanos), Fd(clock.try_into().unwrap_or(u32::MAX)));
    Ok(Subscription { user_data: word(0), kind, wait, fd })
}

fn poll(
    mut caller: Caller<'_, Host>,
    array: u32,
    events: u32,
    count: u32,
    out: u32,
) -> wasmtime::Result<u32> {
    if !(1..=MAX_SUBSCRIPTIONS).contains(&count) {
        return Ok(Errno::Invalid as u32);
    }
    let mut guest = Guest::of(&mut caller);
    let subscriptions: Vec<Subscription> = match abi::with_call(&mut guest, |call| {
        (0..count).map(|index| subscription(call, array, index)).collect()
    })? {
        Ok(subscriptions) => subscriptions,
        Err(errno) => return Ok(errno as u32),
    };
    let soonest = subscriptions.iter().filter_map(|subscription| subscription.wait).min();
    let (fds, stop) = guest.cell().map(|cell| (cell.fds.clone(), cell.stop.clone()))?;
    let is_ready = |one: &Subscription| one.wait.is_none() && fds.is_ready(one.fd);
    // An interrupted wait is reported as finished, and the guest then meets its interrupt.
    // wasi-libc would turn EINTR into ENOTSUP, which guests raise as an error of its own.
    if subscriptions.iter().any(|subscription| subscription.wait.is_none()) {
        let is_over = || {
            subscriptions.iter().any(is_ready) || stop.reason().is_some() || stop.wants_interrupt()
        };
        wait_for(soonest.unwrap_or(Duration::MAX), || is_over().then_some(()));
        guest.stopping()?;
    } else if let Some(time) = soonest.filter(|time| !time.is_zero()) {
        guest.sleep(time)?;
    }
    let mut happened: Vec<_> = subscriptions.iter().filter(|one| is_ready(one)).collect();
    if happened.is_empty() {
        happened.extend(subscriptions.iter().filter(|subscription| subscription.wait == soonest));
    }
    abi::serve(&mut guest, |call| {
        let mut written = 0;
        for ready in happened {
            let address = events.checked_add(written * EVENT_BYTES).ok_or(Errno::Fault)?;
            call.memory.put_words(address, [ready.user_data, ready.kind << 16, 0, 0])?;
            written += 1;
        }
        call.memory.put_size(out, written as usize)
    })
}
