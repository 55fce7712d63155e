//! Interpreters that are started before anyone asks for them.
//!
//! Most of a first cell's time goes on page faults, and on filling wasmtime's table of functions.
//! A spare has been through that, in a cell of our own that sees no session's files and leaves no
//! trace. Whoever takes it treats it as fresh from the image, and so reseeds it. It never comes back.

use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::cell::{Ready, new_seed, run_cell};
use super::variables::Given;
use super::{Environment, Job, JobContext, Progress, Result};
use crate::bundle::{Loaded, Runtime, Task};
use crate::language::{Language, REHEARSAL};
use crate::sandbox::{Interpreter, OutputMode, run_on_guest_thread};
use crate::store::random_hex;
use crate::workspace::{FileLimits, Undone, Workspace};

/// With two, one is ready while the next is being made.
const SPARES: usize = 2;
/// Spares are dropped when no new interpreter has been asked for in this long.
const KEPT_FOR: Duration = Duration::from_secs(60);
/// One that is charged more has its own copy of the image, which is too much to hold in reserve.
const MOST_BYTES: u64 = 8 << 20;
/// A rehearsal takes milliseconds, and a session that needs its memory waits for it.
const REHEARSAL_TIMEOUT: Duration = Duration::from_secs(1);

/// Spares of the default language. There are none until [`Self::enable`] is called.
pub(crate) struct Spares {
    state: Mutex<State>,
    /// Notified when the maker stops.
    stopped: Condvar,
    file_limits: FileLimits,
}

#[derive(Default)]
struct State {
    is_enabled: bool,
    /// Absent while none are to be made.
    demand: Option<Demand>,
    ready: Vec<(Arc<Loaded>, Interpreter)>,
    maker: Maker,
    /// The threads that are short of memory, and wait for the maker to stop.
    waiting: usize,
}

/// The latest request for a new interpreter.
#[derive(Clone)]
struct Demand {
    runtime: &'static dyn Runtime,
    bundle: Arc<Loaded>,
    at: Instant,
}

/// The one thread that makes spares.
#[derive(Default, PartialEq, Eq)]
enum Maker {
    #[default]
    Stopped,
    Starting,
    Running(ThreadId),
}

impl State {
    fn unmet_demand(&self) -> Option<&Demand> {
        let may_make = self.is_enabled && self.waiting == 0 && self.ready.len() < SPARES;
        self.demand.as_ref().filter(|_| may_make)
    }
}

impl Spares {
    pub(crate) fn new(file_limits: FileLimits) -> Self {
        Self { state: Mutex::default(), stopped: Condvar::new(), file_limits }
    }

    pub(crate) fn enable(&self) {
        self.state.lock().is_enabled = true;
    }

    /// Notes that `job` needs a new interpreter of `bundle`, which must be the current one.
    pub(super) fn note_demand(&self, job: &Job, bundle: &Arc<Loaded>) {
        if job.language.name == Language::default().name {
            let mut state = self.state.lock();
            state.ready.retain(|(theirs, _)| Arc::ptr_eq(theirs, bundle));
            let (runtime, bundle) = (job.runtime, bundle.clone());
            state.demand = Some(Demand { runtime, bundle, at: Instant::now() });
        }
    }

    pub(super) fn take(&self, bundle: &Loaded) -> Option<Interpreter> {
        let is_wanted = |(theirs, _): &mut (Arc<Loaded>, _)| std::ptr::eq(&**theirs, bundle);
        let (_, spare) = self.state.lock().ready.pop_if(is_wanted)?;
        tracing::debug!("a spare interpreter is taken");
        spare.is_intact().then_some(spare)
    }

    /// Frees memory for the calling thread: that of the spares, or else by `hibernate_one`. Gives
    /// whether any may have been freed. Nothing is freed for the sake of a spare.
    pub(crate) fn give_way(&self, hibernate_one: impl FnOnce() -> bool) -> bool {
        let mut state = self.state.lock();
        if state.maker == Maker::Running(thread::current().id()) {
            return false;
        }
        state.demand = None;
        let was_making = matches!(state.maker, Maker::Running(_));
        if was_making {
            state.waiting += 1;
            self.stopped.wait(&mut state);
            state.waiting -= 1;
        }
        // Under the lock, so that whoever then finds no spares also finds their memory free.
        let had_any = !std::mem::take(&mut state.ready).is_empty();
        drop(state);
        was_making || had_any || hibernate_one()
    }

    /// Drops the spares if none has been wanted for `idle`, or for [`KEPT_FOR`] if that is less.
    pub(crate) fn release_unwanted(&self, idle: Duration) {
        let mut state = self.state.lock();
        state.demand.take_if(|demand| demand.at.elapsed() >= idle.min(KEPT_FOR));
        if state.demand.is_none() && !state.ready.is_empty() {
            let _released = std::mem::take(&mut state.ready);
            drop(state);
            tracing::debug!("the spare interpreters are dropped");
        }
    }
}

/// Marks the maker as stopped when it is dropped, even by a panic or for want of a thread.
struct MakerGuard(Arc<Environment>);

impl Drop for MakerGuard {
    fn drop(&mut self) {
        self.0.spares.state.lock().maker = Maker::Stopped;
        self.0.spares.stopped.notify_all();
    }
}

impl Environment {
    /// Starts to make the spares that are missing, without waiting. It is called when a job has
    /// ended, so that a server's first result does not compete with it.
    pub(crate) fn make_spares(self: &Arc<Self>) {
        let mut state = self.spares.state.lock();
        if state.maker == Maker::Stopped && state.unmet_demand().is_some() {
            state.maker = Maker::Starting;
            drop(state);
            let guard = MakerGuard(self.clone());
            let _ = run_on_guest_thread(move || guard.0.make_missing_spares());
        }
    }

    fn make_missing_spares(&self) {
        let state = || self.spares.state.lock();
        state().maker = Maker::Running(thread::current().id());
        let next = || state().unmet_demand().cloned();
        while let Some(demand) = next() {
            match self.rehearse(&demand) {
                Ok(Some(spare)) if spare.charged_bytes() > MOST_BYTES => state().is_enabled = false,
                Ok(Some(spare)) => {
                    state().ready.push((demand.bundle, spare));
                    tracing::debug!("a spare interpreter is ready");
                }
                // Whatever the cause, a session that meets it too is told. That one asks anew.
                Ok(None) | Err(_) => {
                    state().demand = None;
                    tracing::debug!("no spare interpreter could be made");
                }
            }
        }
    }

    /// Starts an interpreter and runs the rehearsal in it. Gives it if that went well.
    fn rehearse(&self, Demand { runtime, bundle, .. }: &Demand) -> Result<Option<Interpreter>> {
        let job = &Job {
            language: Language::default(),
            runtime: *runtime,
            task: Task::Cell { code: REHEARSAL.into() },
            stdin: String::new(),
            timeout: REHEARSAL_TIMEOUT,
            memory_limit: bundle.program.image.machine().memory_bytes() + MOST_BYTES,
            output_limit: 1 << 10,
            figure_limit: 0,
            progress: Progress::new(1 << 10, OutputMode::Collected),
            console: None,
            access: Arc::default(),
        };
        let budget = self.launcher.budget.clone();
        let mut spare = Interpreter::start(bundle.program.clone(), budget, None)?;
        // Its folder does not exist, so it can neither read a file there nor make one.
        let nowhere = self.store.root().join(random_hex::<8>()?);
        let workspace = &Arc::new(Workspace::new(nowhere, self.spares.file_limits));
        let (alone, open_files) = (self.with_only_mounts(Vec::new()), bundle.open_files.clone());
        let files = alone.attach_files(workspace, bundle, "spare", open_files, Undone::No);
        let context = JobContext { job, workspace, stop: &Arc::default(), installer: None };
        let ready = Ready { interpreter: &mut spare, bundle, given: &mut Given::Nothing };
        let cell = run_cell(&alone, ready, context, files, Some(new_seed()?), || true);
        // Its taker starts from the image's open files.
        let has_same_files = cell.files.detach().0 == bundle.open_files;
        Ok((cell.survived && cell.report.is_ok() && has_same_files).then_some(spare))
    }
}
