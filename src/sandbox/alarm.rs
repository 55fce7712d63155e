//! Tells running guests when their time is up, through two words that their code keeps reading.

use std::io;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::host::GRACE;
use super::memory::Backing;
use super::stack_use::StackUse;
use super::{Reason, Stop};

/// The name under which a module with checks exports the memory that holds the words.
pub(super) const MEMORY_EXPORT: &str = "cellkeep.alarm";
/// The function that it imports, to call while [`Word::Ask`] is set.
pub(super) const ANSWER: (&str, &str) = ("cellkeep", "answer");
/// How often the watchman looks at the running cells.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub(super) enum Word {
    /// The guest is to call the host, which interrupts it.
    Ask,
    /// The guest is to trap.
    Trap,
}

impl Word {
    pub(super) fn offset(self) -> usize {
        self as usize * size_of::<u32>()
    }
}

/// One cell's alarm.
pub(super) struct Alarm {
    stop: Arc<Stop>,
    state: Mutex<State>,
}

struct State {
    /// Absent once the cell has ended.
    words: Option<Words>,
    /// The same, and absent too for memory that is not mapped from files.
    backing: Option<Backing>,
    /// Why the cell must stop, and when its grace period began.
    rung: Option<(Reason, Instant)>,
    trapping: bool,
    /// Only that of a process is watched.
    stack: Option<StackUse>,
    has_too_much_stack: bool,
}

struct Words(NonNull<[AtomicU32; 2]>);

// SAFETY: the words are only used atomically, and `Watchman::watch` keeps them alive.
unsafe impl Send for Words {}

impl State {
    fn has_lost_memory(&self) -> bool {
        self.backing.as_ref().is_some_and(Backing::is_broken)
    }

    fn set(&self, word: Word, value: bool) {
        if let Some(words) = &self.words {
            // SAFETY: they are present only within `Watchman::watch`, whose caller vouches for them.
            let words = unsafe { words.0.as_ref() };
            words[word as usize].store(value.into(), Ordering::SeqCst);
        }
    }
}

impl Alarm {
    fn look(&self) {
        let mut state = self.state.lock();
        if state.rung.is_none() && state.stack.as_mut().is_some_and(|stack| !stack.fits()) {
            state.has_too_much_stack = true;
            self.stop.cancel();
        }
        match state.rung {
            _ if state.has_lost_memory() => {
                state.set(Word::Ask, true);
                state.set(Word::Trap, true);
            }
            None => {
                state.rung = self.stop.reason().map(|reason| (reason, Instant::now()));
                if state.rung.is_some() {
                    state.trapping = self.stop.is_for_process();
                    state.set(Word::Ask, true);
                    state.set(Word::Trap, state.trapping);
                } else if self.stop.wants_interrupt() {
                    state.set(Word::Ask, true);
                }
            }
            Some((_, since)) if since.elapsed() >= GRACE => {
                state.trapping = true;
                state.set(Word::Ask, true);
                state.set(Word::Trap, true);
            }
            Some(_) => {}
        }
    }

    /// Notes that the guest is being interrupted now, which starts its grace period afresh.
    pub(super) fn acknowledge(&self, reason: Reason) {
        let mut state = self.state.lock();
        if !state.trapping {
            state.rung = Some((reason, Instant::now()));
            state.set(Word::Ask, false);
        }
    }

    /// Lowers a word that was raised only for a signal.
    pub(super) fn acknowledge_signal(&self) {
        let state = self.state.lock();
        if state.rung.is_none() {
            state.set(Word::Ask, false);
        }
    }

    /// Whether the guest's memory has lost pages, so that nothing that it asks for may be done.
    pub(super) fn has_lost_memory(&self) -> bool {
        self.state.lock().has_lost_memory()
    }

    pub(super) fn has_too_much_stack(&self) -> bool {
        self.state.lock().has_too_much_stack
    }

    /// Why and since when the guest had to stop, if it has been told to trap.
    pub(super) fn trapped(&self) -> Option<(Reason, Instant)> {
        let state = self.state.lock();
        state.rung.filter(|_| state.trapping)
    }
}

/// A thread that rings the alarms. With no guest running, it sleeps.
pub(super) struct Watchman {
    alarms: Arc<Mutex<Vec<Weak<Alarm>>>>,
    thread: Thread,
}

impl Watchman {
    pub(super) fn start() -> io::Result<Self> {
        let alarms = Arc::<Mutex<Vec<Weak<Alarm>>>>::default();
        let theirs = Arc::downgrade(&alarms);
        let thread = thread::Builder::new().name("watchman".into()).spawn(move || {
            while let Some(is_idle) = theirs.upgrade().map(|alarms| {
                let mut alarms = alarms.lock();
                alarms.retain(|alarm| alarm.upgrade().inspect(|alarm| alarm.look()).is_some());
                alarms.is_empty()
            }) {
                if is_idle {
                    thread::park();
                }
                thread::sleep(TICK);
            }
        })?;
        Ok(Self { alarms, thread: thread.thread().clone() })
    }

    /// Runs `work` with an alarm that follows `stop`.
    ///
    /// # Safety
    ///
    /// `words` must be the start of a module's alarm memory, and stay so until this returns.
    pub(super) unsafe fn watch<T>(
        &self,
        words: NonNull<u8>,
        backing: Option<Backing>,
        stop: Arc<Stop>,
        work: impl FnOnce(&Arc<Alarm>) -> T,
    ) -> T {
        struct Watched(Arc<Alarm>);
        impl Drop for Watched {
            fn drop(&mut self) {
                let mut state = self.0.state.lock();
                // The cell may have ended just as the alarm rang. The next must not hear it.
                if state.rung.is_some() || self.0.stop.catches_signals() {
                    state.set(Word::Ask, false);
                    state.set(Word::Trap, false);
                }
                (state.words, state.backing, state.stack) = (None, None, None);
            }
        }
        let state = State {
            words: Some(Words(words.cast())),
            backing,
            rung: None,
            trapping: false,
            stack: stop.is_for_process().then(StackUse::of_this_thread),
            has_too_much_stack: false,
        };
        let watched = Watched(Arc::new(Alarm { stop, state: Mutex::new(state) }));
        self.alarms.lock().push(Arc::downgrade(&watched.0));
        self.thread.unpark();
        work(&watched.0)
    }
}

impl Drop for Watchman {
    fn drop(&mut self) {
        // It then sleeps for a tick, by when the alarms have gone and it ends.
        self.alarms = Arc::default();
        self.thread.unpark();
    }
}
