//! A guest's clocks, which never go back, whatever process or machine it wakes on.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The clocks at the end of a cell, in nanoseconds. Part of the stored format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Clock {
    monotonic: u64,
    /// Time spent running, which stands for CPU time.
    busy: u64,
    /// When these were read, so that the pause before the next cell counts. Zero before boot.
    wall: u64,
}

/// The clocks while a cell runs.
pub(super) struct Running {
    start: Clock,
    started: Instant,
    pub(super) slept: Duration,
}

impl Clock {
    pub(super) fn resume(self) -> Running {
        let pause = if self.wall == 0 { 0 } else { wall().saturating_sub(self.wall) };
        let start = Self { monotonic: self.monotonic.saturating_add(pause), ..self };
        Running { start, started: Instant::now(), slept: Duration::ZERO }
    }
}

impl Running {
    pub(super) fn monotonic(&self) -> u64 {
        self.start.monotonic.saturating_add(nanoseconds(self.started.elapsed()))
    }

    pub(super) fn busy(&self) -> u64 {
        self.start
            .busy
            .saturating_add(nanoseconds(self.started.elapsed().saturating_sub(self.slept)))
    }

    pub(super) fn pause(&self) -> Clock {
        Clock { monotonic: self.monotonic(), busy: self.busy(), wall: wall() }
    }
}

/// Nanoseconds since 1970.
pub(super) fn wall() -> u64 {
    nanoseconds(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}
