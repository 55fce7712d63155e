//! What happens with time: leases, hibernation, expiry, and another try at failed checkpoints.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::conversations::seconds;
use super::handle::Need;
use super::resident::Key;
use super::{Caller, Keeper, Result};
use crate::sandbox::Stop;
use crate::store::{SessionId, SessionLock};
use crate::workspace::Workspace;

const TICK: Duration = Duration::from_secs(1);
const TICKS_BETWEEN_SWEEPS: u64 = 30;

pub(super) fn start(keeper: &Arc<Keeper>) {
    let (keeper, closing) = (Arc::downgrade(keeper), keeper.closing.clone());
    tokio::spawn(async move {
        for tick in 0_u64.. {
            let waited = closing.run_until_cancelled(tokio::time::sleep(TICK)).await;
            let Some(keeper) = waited.and_then(|()| keeper.upgrade()) else { return };
            let round = keeper.work.clone().spawn_blocking(move || {
                keeper.tick();
                if tick % TICKS_BETWEEN_SWEEPS == 0 { keeper.sweep() } else { Ok(()) }
            });
            if let Ok(Err(refusal)) = round.await {
                tracing::warn!("housekeeping failed: {}", refusal.error);
            }
        }
    });
}

impl Keeper {
    pub(super) fn tick(&self) {
        let limits = &self.settings.limits;
        let working: Vec<_> =
            self.handles.lock().values().filter(|handle| handle.is_working()).cloned().collect();
        for handle in working {
            match &handle.record.owner {
                Some(owner) if self.store.is_open(owner) => {
                    self.store.touch_conversation(owner, self.now())
                }
                // Another server has ended it, and is waiting for this session's lock.
                Some(_) => handle.earlier_calls(self).cancel(),
                None => {}
            }
        }
        // An interpreter has been idle at least as long as its AI session, so this also releases
        // the memory of every lapsed lease.
        self.resident.release_idle(self.ago(limits.idle_seconds.min(limits.lease_seconds)));
        self.runs.forget_ended(self.ago(limits.run_keep_seconds));
    }

    pub(super) fn sweep(&self) -> Result<()> {
        // A handle is kept for its count of the session's files, as long as its interpreters are.
        let resident = self.resident.bytes_by_session();
        self.handles
            .lock()
            .retain(|id, handle| Arc::strong_count(handle) > 1 || resident.contains_key(id));
        Workspace::forget_idle_listings();
        self.save_stragglers();
        if !self.store.is_present() {
            return Ok(());
        }
        self.store.sweep_staging()?;
        self.store.forget_runs(self.ago(self.settings.limits.run_keep_seconds))?;
        Ok(self.store.registry()?.forget_starts(self.ago(self.settings.limits.retry_seconds))?)
    }

    pub(super) fn ago(&self, count: u64) -> Timestamp {
        self.now().checked_sub(seconds(count)).unwrap_or(Timestamp::MIN)
    }

    /// Tries again to write the checkpoints that failed, in sessions that are not in use.
    pub(super) fn save_stragglers(&self) {
        for (id, language) in self.resident.unsaved() {
            let Some(session) = self.handles.lock().get(&id).cloned() else { continue };
            let ticket = self.join_uncounted(Some(&session), Need::Everything, &Caller::default());
            let stop = Stop::default();
            stop.allow(TICK);
            if ticket.is_first()
                && let Err(refusal) = session
                    .lock_live(&self.store, &stop)
                    .and_then(|lock| self.save_interpreter((id.clone(), language), &lock))
            {
                tracing::error!("the variables of {id} are still unsaved: {}", refusal.error);
                if !self.store.is_live(&id) {
                    self.resident.forget(&id);
                }
            }
        }
    }

    /// Makes sure that the disk has the session's latest variables. It must be the caller's turn.
    pub(super) fn save_session(&self, id: &SessionId, lock: &SessionLock) -> Result<()> {
        let mut own = self.resident.unsaved().into_iter().filter(|(session, _)| session == id);
        own.try_for_each(|key| self.save_interpreter(key, lock))
    }

    fn save_interpreter(&self, key: Key, lock: &SessionLock) -> Result<()> {
        let language = key.1;
        let mut lent = self.resident.lend(key, &*self.settings.clock);
        lent.kernel.save_again(&self.store, lock, language)
    }
}
