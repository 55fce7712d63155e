//! Sessions, the conversations that own them, and the cells that run in them.
//!
//! [`Keeper`] is the way in. Each of its async methods takes its place in the session's queue
//! before it first waits, or a place in [`arrivals`] if that session has yet to be made. So calls
//! are served in the order in which they are first polled.

mod arrivals;
mod conversations;
mod defaults;
mod descriptors;
mod editing;
mod execute;
mod files;
mod handle;
mod housekeeping;
mod interrupted;
mod inventory;
mod job;
mod kernel;
mod lifecycle;
mod line;
mod outcome;
mod packages;
mod pictures;
mod refusal;
mod resident;
mod run_reports;
mod runs;
mod settings;
mod snapshots;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(crate) use conversations::{Identity, Lease, Marker};
pub(crate) use descriptors::{Descriptors, raise_descriptor_limit};
pub(crate) use editing::Edit;
pub(crate) use files::{Artifact, Excerpt, client_path, require_workspace};
pub(crate) use inventory::{Holding, Inventory, Standing};
pub(crate) use job::{Job, Options, Watch, language_named};
pub(crate) use lifecycle::{Page, SessionInfo};
pub(crate) use line::{Line, Place};
pub(crate) use outcome::{Outcome, SessionState, Verdict};
pub(crate) use pictures::Picture;
pub(crate) use refusal::{Code, Refusal, quoted};
pub(crate) use run_reports::{RunResult, RunState};
pub(crate) use runs::Printed;
pub(crate) use settings::{Limits, Settings, VAST};

use crate::bundle::{Runtime, Runtimes};
use crate::language::Language;
use crate::sandbox::{Engine, MemoryBudget};
use crate::store::{AiSessionId, SessionId, SessionRecord, Store, StoreError};

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

/// One call's conversation, and the means to cancel the call.
#[derive(Clone, Default)]
pub(crate) struct Caller {
    /// Absent for an unbound call.
    owner: Option<AiSessionId>,
    cancel: CancellationToken,
    /// Its places among the [`arrivals`], which it gives up once it has a place in a session's queue.
    places: Arc<Mutex<Vec<Place>>>,
}

impl Caller {
    /// The user who owns the state folder may act as any conversation in it.
    pub(crate) fn owning(session: &SessionRecord, cancel: CancellationToken) -> Self {
        Self::of(session.owner.clone(), cancel)
    }

    fn of(owner: Option<AiSessionId>, cancel: CancellationToken) -> Self {
        Self { owner, cancel, places: Arc::default() }
    }

    fn hold(&self, place: Option<Place>) {
        self.places.lock().extend(place);
    }

    fn let_later_calls_pass(&self) {
        self.places.lock().clear();
    }
}

/// Opens the state folder, or says why not in a sentence that names it.
pub(crate) fn open_store(folder: &Path) -> std::result::Result<Store, String> {
    Store::open(folder).map_err(|error| match error {
        StoreError::Io(error) => {
            format!("cannot use the state folder {}: {error}", folder.display())
        }
        other => other.to_string(),
    })
}

/// Serves the sessions of one state folder.
pub(crate) struct Keeper {
    settings: Settings,
    store: Store,
    runtimes: Arc<Runtimes>,
    budget: Arc<MemoryBudget>,
    resident: Arc<resident::Resident>,
    handles: Mutex<HashMap<SessionId, Arc<handle::Handle>>>,
    /// The listing keys of the unbound sessions that this process has started or been given.
    unbound: Mutex<BTreeSet<String>>,
    /// The session of unbound calls that name none, with the setting `remember`.
    remembered: Mutex<Option<SessionId>>,
    runs: runs::Runs,
    arrivals: arrivals::Arrivals,
    running: Arc<Semaphore>,
    descriptors: Arc<Descriptors>,
    waiting: Arc<Semaphore>,
    /// Work that must end before the process does, checkpoints above all.
    work: TaskTracker,
    closing: CancellationToken,
}

impl Keeper {
    /// Opens the state folder. Must be called within a tokio runtime.
    pub(crate) fn open(settings: Settings) -> std::result::Result<Arc<Self>, String> {
        let store = open_store(&settings.state)?;
        let engine = Engine::new(settings.portable)
            .map_err(|error| format!("cannot start the WebAssembly engine: {error:#}"))?;
        let resident = Arc::new(resident::Resident::default());
        let idle = Arc::downgrade(&resident);
        let permits = |count: u64| {
            Arc::new(Semaphore::new(
                usize::try_from(count).unwrap_or(usize::MAX).min(Semaphore::MAX_PERMITS),
            ))
        };
        let keeper = Arc::new(Self {
            runtimes: Runtimes::new(
                Arc::new(engine),
                settings.runtimes.clone(),
                store.runtime_shelf(),
            ),
            budget: MemoryBudget::new(settings.limits.total_memory(), move || {
                idle.upgrade().is_some_and(|resident| resident.release_one())
            }),
            resident,
            handles: Mutex::default(),
            unbound: Mutex::default(),
            remembered: Mutex::default(),
            runs: runs::Runs::default(),
            arrivals: arrivals::Arrivals::default(),
            running: permits(settings.limits.running_cells),
            descriptors: Arc::new(Descriptors::of_this_process()),
            waiting: permits(settings.limits.waiting_cells),
            work: TaskTracker::new(),
            closing: CancellationToken::new(),
            store,
            settings,
        });
        housekeeping::start(&keeper);
        Ok(keeper)
    }

    /// Starts to load the runtimes, or to set up those that are missing, without waiting.
    pub(crate) fn warm(&self) {
        let runtimes = self.runtimes.clone();
        tokio::task::spawn_blocking(move || {
            Language::runtimes()
                .into_iter()
                .filter(|runtime| !runtime.is_optional())
                .for_each(|runtime| runtimes.warm(runtime))
        });
    }

    /// Cancels what is running, and waits until every checkpoint is on the disk.
    pub(crate) async fn close(self: &Arc<Self>) {
        self.closing.cancel();
        self.work.close();
        self.work.wait().await;
        let keeper = self.clone();
        let _ = tokio::task::spawn_blocking(move || {
            keeper.runtimes.abort_setups();
            keeper.save_stragglers();
            keeper.store.close();
        })
        .await;
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn descriptors(&self) -> Arc<Descriptors> {
        self.descriptors.clone()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn is_set_up(&self, runtime: &dyn Runtime) -> bool {
        self.runtimes.is_set_up(runtime)
    }

    /// Whether code in `language` can run here.
    pub(crate) fn can_run(&self, language: &Language) -> bool {
        language.support.as_ref().is_some_and(|support| self.runtimes.is_offered(support.runtime))
    }

    fn now(&self) -> Timestamp {
        (self.settings.clock)()
    }
}
