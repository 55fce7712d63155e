//! The request that a cell stop, at its deadline or on cancel.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    Timeout,
    Cancelled,
}

/// Shared by a call and whoever may cancel it. Every wait on the call's behalf goes through it.
#[derive(Default)]
pub(crate) struct Stop {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    deadline: Option<Instant>,
    cancelled: bool,
}

impl State {
    fn reason(&self) -> Option<Reason> {
        if self.cancelled {
            Some(Reason::Cancelled)
        } else {
            self.deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
                .then_some(Reason::Timeout)
        }
    }
}

impl Stop {
    /// Starts the clock, or starts it again.
    pub(crate) fn allow(&self, time: Duration) {
        self.state.lock().deadline = Instant::now().checked_add(time);
    }

    pub(crate) fn cancel(&self) {
        self.state.lock().cancelled = true;
        self.changed.notify_all();
    }

    pub(crate) fn reason(&self) -> Option<Reason> {
        self.state.lock().reason()
    }

    /// Waits for `time`, unless there is reason to stop sooner.
    pub(crate) fn sleep(&self, time: Duration) -> Result<(), Reason> {
        let end = Instant::now().checked_add(time);
        let mut state = self.state.lock();
        loop {
            if let Some(reason) = state.reason() {
                return Err(reason);
            }
            if end.is_some_and(|end| Instant::now() >= end) {
                return Ok(());
            }
            match end.into_iter().chain(state.deadline).min() {
                Some(next) => drop(self.changed.wait_until(&mut state, next)),
                None => self.changed.wait(&mut state),
            }
        }
    }
}
