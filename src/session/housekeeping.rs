//! What happens with time: leases, hibernation, expiry, and another try at failed checkpoints.

use std::sync::Arc;
use std::time::Duration;

use super::clock::WallClock;
use super::open::{OpenSession, SessionTable};
use super::permit::Access;
use super::run_table::RunTable;
use super::scheduler::Scheduler;
use super::{Caller, Limits, Result};
use crate::kernel::{KernelKey, KernelPool, Spares};
use crate::sandbox::Stop;
use crate::store::Store;
use crate::workspace::Workspace;

/// The limits on time are in whole seconds.
const TICK: Duration = Duration::from_secs(1);
/// A sweep reads folders on the disk, and nothing that it does is urgent.
const TICKS_BETWEEN_SWEEPS: u64 = 30;

pub(super) struct Housekeeping {
    pub(super) store: Arc<Store>,
    pub(super) table: Arc<SessionTable>,
    pub(super) kernels: Arc<KernelPool>,
    pub(super) spares: Arc<Spares>,
    pub(super) runs: Arc<RunTable>,
    pub(super) limits: Limits,
    pub(super) clock: WallClock,
}

impl Housekeeping {
    /// Ticks and sweeps until the scheduler closes, or this is dropped.
    pub(super) fn start(self: &Arc<Self>, scheduler: &Scheduler) {
        let this = Arc::downgrade(self);
        let (tasks, closing) = (scheduler.tasks.clone(), scheduler.closing.clone());
        tokio::spawn(async move {
            for tick in 0_u64.. {
                let waited = closing.run_until_cancelled(tokio::time::sleep(TICK)).await;
                let Some(this) = waited.and_then(|()| this.upgrade()) else { return };
                let round = tasks.spawn_blocking(move || {
                    this.tick();
                    if tick % TICKS_BETWEEN_SWEEPS == 0 { this.sweep() } else { Ok(()) }
                });
                if let Ok(Err(error)) = round.await {
                    tracing::warn!("housekeeping failed: {error}");
                }
            }
        });
    }

    /// Renews the leases of busy sessions, and frees the memory of idle kernels and old runs.
    pub(super) fn tick(&self) {
        let Self { limits, clock, .. } = self;
        for session in self.table.busy() {
            match &session.record.owner {
                Some(owner) if self.store.is_open(owner) => {
                    self.store.touch_conversation(owner, clock.now())
                }
                // Another server has ended the AI session, and is waiting for this session's lock.
                Some(_) => session.queues.earlier_calls().cancel(),
                None => {}
            }
        }
        // An interpreter has been idle at least as long as its AI session, so this also releases
        // the memory of every lapsed lease.
        let idle_seconds = limits.idle_seconds.min(limits.lease_seconds);
        self.kernels.release_idle(clock.seconds_ago(idle_seconds));
        self.spares.release_unwanted(Duration::from_secs(idle_seconds));
        self.runs.forget_ended(clock.seconds_ago(limits.run_keep_seconds));
    }

    /// Closes unused sessions, and deletes what has expired from the state folder.
    pub(super) fn sweep(&self) -> Result<()> {
        // A session with a kernel in memory stays open, so that its files need not be counted again.
        let in_memory = self.kernels.bytes_by_session();
        self.table.close_unused(|id| in_memory.contains_key(id));
        Workspace::forget_idle_listings();
        self.retry_failed_saves();
        if !self.store.is_present() {
            return Ok(());
        }
        self.store.sweep_staging()?;
        self.store.forget_runs(self.clock.seconds_ago(self.limits.run_keep_seconds))?;
        let registry = self.store.registry()?;
        Ok(registry.forget_starts(self.clock.seconds_ago(self.limits.retry_seconds))?)
    }

    /// Tries again to write the checkpoints that failed, in sessions that are not in use.
    pub(super) fn retry_failed_saves(&self) {
        for key in self.kernels.unsaved() {
            let id = &key.session;
            let Some(session) = self.table.get(id) else { continue };
            let permit = session.queues.join(Access::Exclusive, &Caller::default());
            if permit.is_ready()
                && let Err(error) = self.retry_save(&session, &key)
            {
                tracing::error!("the variables of {id} are still unsaved: {error}");
                if !self.store.is_live(id) {
                    self.kernels.forget(id);
                }
            }
        }
    }

    fn retry_save(&self, session: &OpenSession, key: &KernelKey) -> Result<()> {
        let stop = Stop::default();
        stop.allow(TICK);
        let lock = session.lock_live(&self.store, &stop)?;
        Ok(self.kernels.retry_save(&self.store, key, &lock)?)
    }
}
