//! The request that a cell stop, at its deadline or on cancel, or that one of its processes end.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::signals::{Effect, Handling, Signal};

/// How often a wait that nothing wakes sees whether it is to stop.
const STOP_CHECK: Duration = Duration::from_millis(10);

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
    /// That of the whole of which this is a part, such as a process's cell.
    whole: Option<Arc<Stop>>,
}

#[derive(Default)]
struct State {
    deadline: Option<Instant>,
    cancelled: bool,
    handling: Handling,
    /// The signals that the guest has yet to take.
    pending: Vec<Signal>,
    /// Whether a signal has been caught that has not yet cut a wait short.
    has_news: bool,
    /// The same, for one that has not yet interrupted a guest that asked for that.
    wants_interrupt: bool,
    killed_by: Option<Signal>,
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
    /// One that stops when `whole` does, and may also be stopped alone.
    pub(crate) fn within(whole: &Arc<Self>) -> Arc<Self> {
        Arc::new(Self { whole: Some(whole.clone()), ..Self::default() })
    }

    /// Whether its guest is a process, which has no state to keep and so gets no time to stop.
    pub(super) fn is_for_process(&self) -> bool {
        self.whole.is_some()
    }

    /// Starts the clock, or starts it again.
    pub(crate) fn allow(&self, time: Duration) {
        self.state.lock().deadline = Instant::now().checked_add(time);
    }

    pub(crate) fn cancel(&self) {
        self.state.lock().cancelled = true;
        self.changed.notify_all();
    }

    pub(crate) fn reason(&self) -> Option<Reason> {
        let own = self.state.lock().reason();
        own.or_else(|| self.whole.as_ref()?.reason())
    }

    /// Waits for `time`, unless there is reason to stop sooner.
    pub(crate) fn sleep(&self, time: Duration) -> Result<(), Reason> {
        let end = Instant::now().checked_add(time);
        let mut state = self.state.lock();
        loop {
            if let Some(reason) = state.reason().or_else(|| self.whole.as_ref()?.reason()) {
                return Err(reason);
            }
            if end.is_some_and(|end| Instant::now() >= end) {
                return Ok(());
            }
            let next_look = self.whole.as_ref().map(|_| Instant::now() + STOP_CHECK);
            match [end, state.deadline, next_look].into_iter().flatten().min() {
                Some(next) => drop(self.changed.wait_until(&mut state, next)),
                None => self.changed.wait(&mut state),
            }
        }
    }

    /// Sends the guest a signal, and gives whether that ends it. A cell's own interpreter is never
    /// ended, since its state would go too: it finds the signal among those that it has caught.
    pub(crate) fn signal(&self, signal: Signal) -> bool {
        let mut state = self.state.lock();
        match state.handling.effect(signal) {
            Effect::Nothing => return false,
            Effect::Fatal if self.is_for_process() => {
                state.killed_by.get_or_insert(signal);
                drop(state);
                self.cancel();
                return true;
            }
            Effect::Fatal => {}
            Effect::Caught => {
                (state.has_news, state.wants_interrupt) = (true, state.handling.interrupt)
            }
        }
        if !state.pending.contains(&signal) {
            state.pending.push(signal);
        }
        false
    }

    pub(crate) fn killed_by(&self) -> Option<Signal> {
        self.state.lock().killed_by
    }

    pub(crate) fn handling(&self) -> Handling {
        self.state.lock().handling.clone()
    }

    pub(crate) fn set_handling(&self, handling: Handling) {
        self.state.lock().handling = handling.tidied();
    }

    pub(crate) fn take_signals(&self) -> Vec<Signal> {
        let mut state = self.state.lock();
        (state.has_news, state.wants_interrupt) = (false, false);
        std::mem::take(&mut state.pending)
    }

    /// Whether a signal has been caught since this was last asked.
    pub(crate) fn has_caught_signal(&self) -> bool {
        std::mem::take(&mut self.state.lock().has_news)
    }

    pub(crate) fn wants_interrupt(&self) -> bool {
        self.state.lock().wants_interrupt
    }

    pub(super) fn take_interrupt(&self) -> bool {
        std::mem::take(&mut self.state.lock().wants_interrupt)
    }

    pub(super) fn catches_signals(&self) -> bool {
        self.state.lock().handling.catches_any()
    }
}

/// Calls `attempt` until it gives something, or `time` has passed. It is called again when this
/// thread is unparked, and often enough besides to notice a [`Stop`].
pub(crate) fn wait_for<T>(time: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let found = attempt();
        let left = time.saturating_sub(started.elapsed());
        if found.is_some() || left.is_zero() {
            return found;
        }
        thread::park_timeout(left.min(STOP_CHECK));
    }
}
