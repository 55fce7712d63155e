//! Builds the parts that serve one state folder, and hands each what it uses.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::arrivals::Arrivals;
use super::cells::Cells;
use super::conversations::Conversations;
use super::error::OpenError;
use super::factory::SessionFactory;
use super::files::FileAccess;
use super::history::Histories;
use super::housekeeping::Housekeeping;
use super::jobs::JobFactory;
use super::lifecycle::Sessions;
use super::open::SessionTable;
use super::packages::PackageInstaller;
use super::pages::PageDrawer;
use super::pictures::PictureFitter;
use super::resolver::Resolver;
use super::run_reports::RunMonitor;
use super::run_table::RunTable;
use super::runs::BackgroundRuns;
use super::scheduler::Scheduler;
use super::shutdown_notices::ShutdownNotices;
use super::snapshots::Snapshots;
use super::{Descriptors, Settings};
use crate::bundle::{Runtime, Runtimes};
use crate::kernel::{Environment, KernelPool, Spares};
use crate::language::Language;
use crate::process::Launcher;
use crate::sandbox::{Engine, MemoryBudget};
use crate::store::{Fingerprint, Store, StoreError};

/// Opens the state folder, with an error that names it.
pub(crate) fn open_store(folder: &Path) -> Result<Store, OpenError> {
    Store::open(folder).map_err(|error| match error {
        StoreError::Io(error) => OpenError::Folder { folder: folder.into(), error },
        other => OpenError::Store(other),
    })
}

/// An open state folder, and a part for each kind of call. Only the faces hold this.
pub(crate) struct Keeper {
    pub(crate) conversations: Arc<Conversations>,
    pub(crate) sessions: Arc<Sessions>,
    pub(crate) jobs: Arc<JobFactory>,
    pub(crate) cells: Arc<Cells>,
    pub(crate) runs: Arc<BackgroundRuns>,
    pub(crate) run_monitor: Arc<RunMonitor>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) packages: Arc<PackageInstaller>,
    pub(crate) pages: PageDrawer,
    pub(crate) files: Arc<FileAccess>,
    pub(crate) histories: Histories,
    pub(crate) pictures: PictureFitter,
    pub(super) housekeeping: Arc<Housekeeping>,
    scheduler: Arc<Scheduler>,
    runtimes: Arc<Runtimes>,
    store: Arc<Store>,
    settings: Settings,
}

impl Keeper {
    /// Opens the state folder. Must be called within a tokio runtime.
    pub(crate) fn open(settings: Settings) -> Result<Arc<Self>, OpenError> {
        let store = Arc::new(open_store(&settings.state)?);
        let engine = Arc::new(Engine::new(settings.memory_mode()).map_err(OpenError::Engine)?);
        let runtimes = Runtimes::new(engine, settings.runtimes.clone(), store.runtime_shelf());
        let keeper = Self::assemble(settings, store, runtimes);
        keeper.housekeeping.start(&keeper.scheduler);
        Ok(Arc::new(keeper))
    }

    /// Each part uses only those that are made before it.
    fn assemble(settings: Settings, store: Arc<Store>, runtimes: Arc<Runtimes>) -> Self {
        let (limits, clock) = (settings.limits, &settings.clock);
        let (kernels, environment) = kernel_layer(&settings, &store, &runtimes);
        let scheduler = Arc::new(Scheduler::new(&limits));
        let closing = &scheduler.closing;
        let arrivals = Arc::new(Arrivals::new(scheduler.clone(), &store));
        let table = Arc::new(SessionTable::new(store.clone(), &settings, closing.clone()));
        let run_table = Arc::new(RunTable::default());
        let notices = Arc::new(ShutdownNotices { store: store.clone(), closing: closing.clone() });
        let jobs = Arc::new(JobFactory { runtimes: runtimes.clone(), limits });
        let factory = Arc::new(SessionFactory {
            store: store.clone(),
            table: table.clone(),
            limits,
            clock: clock.clone(),
        });
        let resolver = Arc::new(Resolver {
            store: store.clone(),
            table: table.clone(),
            factory: factory.clone(),
            arrivals: arrivals.clone(),
            remembers: settings.remember,
            remembered: Mutex::default(),
        });
        let sessions = Arc::new(Sessions {
            store: store.clone(),
            scheduler: scheduler.clone(),
            arrivals: arrivals.clone(),
            table: table.clone(),
            factory: factory.clone(),
            resolver: resolver.clone(),
            kernels: kernels.clone(),
            jobs: jobs.clone(),
        });
        let packages = Arc::new(PackageInstaller {
            store: store.clone(),
            scheduler: scheduler.clone(),
            resolver: resolver.clone(),
            jobs: jobs.clone(),
            environment: environment.clone(),
            is_allowed: settings.allow_install,
            limits,
        });
        let cells = Arc::new(Cells {
            packages: packages.clone(),
            store: store.clone(),
            scheduler: scheduler.clone(),
            resolver: resolver.clone(),
            jobs: jobs.clone(),
            environment: environment.clone(),
            kernels: kernels.clone(),
            notices: notices.clone(),
            limits,
            clock: clock.clone(),
        });
        let files = Arc::new(FileAccess {
            store: store.clone(),
            scheduler: scheduler.clone(),
            resolver: resolver.clone(),
            table: table.clone(),
            mounts: settings.mounts.as_slice().into(),
        });
        Self {
            conversations: Arc::new(Conversations {
                store: store.clone(),
                scheduler: scheduler.clone(),
                arrivals,
                sessions: sessions.clone(),
                runs: run_table.clone(),
                default_binding: settings.named_session.as_deref().map(Fingerprint::of_name),
                limits,
                clock: clock.clone(),
            }),
            runs: Arc::new(BackgroundRuns {
                store: store.clone(),
                scheduler: scheduler.clone(),
                cells: cells.clone(),
                table: run_table.clone(),
                notices,
                limits,
                clock: clock.clone(),
            }),
            run_monitor: Arc::new(RunMonitor {
                store: store.clone(),
                scheduler: scheduler.clone(),
                table: run_table.clone(),
                keep_seconds: limits.run_keep_seconds,
                clock: clock.clone(),
            }),
            snapshots: Arc::new(Snapshots {
                store: store.clone(),
                scheduler: scheduler.clone(),
                resolver,
                factory,
                kernels: kernels.clone(),
                jobs: jobs.clone(),
                limit: limits.snapshots,
                clock: clock.clone(),
            }),
            packages,
            pages: PageDrawer {
                jobs: jobs.clone(),
                cells: cells.clone(),
                closing: closing.clone(),
            },
            histories: Histories { files: files.clone() },
            files,
            pictures: PictureFitter {
                jobs: jobs.clone(),
                cells: cells.clone(),
                closing: closing.clone(),
            },
            housekeeping: Arc::new(Housekeeping {
                store: store.clone(),
                table,
                kernels,
                spares: environment.spares.clone(),
                runs: run_table,
                limits,
                clock: clock.clone(),
            }),
            sessions,
            jobs,
            cells,
            scheduler,
            runtimes,
            store,
            settings,
        }
    }

    /// Starts to load the runtimes, or to set up those that are missing, without waiting. From
    /// now on, spare interpreters are kept too. Both pay only in a process that serves many calls.
    pub(crate) fn warm(&self) {
        self.housekeeping.spares.enable();
        let runtimes = self.runtimes.clone();
        tokio::task::spawn_blocking(move || {
            Language::runtimes()
                .into_iter()
                .filter(|runtime| !runtime.is_optional())
                .for_each(|runtime| runtimes.warm(runtime))
        });
    }

    /// Cancels what is running, ends the lent servers, and waits until every checkpoint is on the disk.
    pub(crate) async fn close(self: &Arc<Self>) {
        self.scheduler.close().await;
        self.settings.access.close().await;
        let keeper = self.clone();
        let _ = tokio::task::spawn_blocking(move || {
            keeper.runtimes.abort_setups();
            keeper.housekeeping.retry_failed_saves();
            keeper.store.close();
        })
        .await;
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn descriptors(&self) -> Arc<Descriptors> {
        self.scheduler.descriptors.clone()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn is_set_up(&self, runtime: &dyn Runtime) -> bool {
        self.runtimes.is_set_up(runtime)
    }
}

/// The pool of kernels, and their environment. When its memory budget runs out, the spare
/// interpreters go first, and then the pool's least recently used kernel is hibernated.
fn kernel_layer(
    settings: &Settings,
    store: &Arc<Store>,
    runtimes: &Arc<Runtimes>,
) -> (Arc<KernelPool>, Arc<Environment>) {
    let clock = settings.clock.clone();
    let kernels = Arc::new(KernelPool::new(move || clock.now()));
    let spares = Arc::new(Spares::new(settings.limits.files()));
    // Weak, because each interpreter holds the budget.
    let holders = (Arc::downgrade(&spares), Arc::downgrade(&kernels));
    let reclaim = move || {
        let holders = holders.0.upgrade().zip(holders.1.upgrade());
        holders.is_some_and(|(spares, pool)| spares.give_way(|| pool.release_one()))
    };
    let environment = Environment {
        store: store.clone(),
        runtimes: runtimes.clone(),
        launcher: Arc::new(Launcher {
            runtimes: runtimes.clone(),
            budget: MemoryBudget::new(settings.limits.total_memory(), reclaim),
            limits: settings.limits.processes(),
            allows_installs: settings.allow_install,
        }),
        spares,
        mounts: settings.mounts.clone(),
        disk_reserve: settings.limits.files().free_disk,
        setup_wait: settings.setup_wait,
    };
    (kernels, Arc::new(environment))
}
