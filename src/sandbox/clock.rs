//! A guest's clocks, which never go back, whatever process or machine it wakes on.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The clocks at the end of a cell, in nanoseconds. Part of the stored format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Clock {
    monotonic: u64,
    /// Processor time.
    pub(super) busy: u64,
    /// When these were read, so that the pause before the next cell counts. Zero before boot.
    wall: u64,
}

/// The clocks while a cell runs. They are read on the thread that resumed them.
pub(super) struct Running {
    start: Clock,
    started: Instant,
    /// The thread's processor time at the start, if the system tells it.
    thread_started: Option<Duration>,
    pub(super) slept: Duration,
    /// Time that the thread spent waiting for another to do the guest's work.
    pub(super) worked_elsewhere: Duration,
}

impl Clock {
    pub(super) fn resume(self) -> Running {
        let pause = if self.wall == 0 { 0 } else { wall().saturating_sub(self.wall) };
        let start = Self { monotonic: self.monotonic.saturating_add(pause), ..self };
        Running {
            start,
            started: Instant::now(),
            thread_started: thread_time(),
            slept: Duration::ZERO,
            worked_elsewhere: Duration::ZERO,
        }
    }
}

impl Running {
    pub(super) fn monotonic(&self) -> u64 {
        self.start.monotonic.saturating_add(nanoseconds(self.started.elapsed()))
    }

    pub(super) fn busy(&self) -> u64 {
        let worked = match thread_time().zip(self.thread_started) {
            Some((now, then)) => now.saturating_sub(then).saturating_add(self.worked_elsewhere),
            None => self.started.elapsed().saturating_sub(self.slept),
        };
        self.start.busy.saturating_add(nanoseconds(worked))
    }

    pub(super) fn pause(&self) -> Clock {
        // The time that booting took is no part of any program's.
        let busy = if self.start.wall == 0 { 0 } else { self.busy() };
        Clock { monotonic: self.monotonic(), busy, wall: wall() }
    }
}

/// Nanoseconds since 1970.
pub(super) fn wall() -> u64 {
    nanoseconds(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

#[cfg(unix)]
fn thread_time() -> Option<Duration> {
    use rustix::time::{ClockId, DynamicClockId, clock_gettime_dynamic};
    clock_gettime_dynamic(DynamicClockId::Known(ClockId::ThreadCPUTime)).ok()?.try_into().ok()
}

/// Windows counts a thread's time in steps of 16 ms, so the time awake stands for it.
#[cfg(not(unix))]
fn thread_time() -> Option<Duration> {
    None
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}
