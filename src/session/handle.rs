//! This process's hold on a session, and the order in which calls get their turn on it.
//!
//! There are two lines. Every call joins `calls`, so a file written before a cell is sent is there
//! when the cell runs. Whatever needs the interpreters also joins `work`. A background run leaves
//! `calls` as soon as it reaches the front, which lets the file tools go on beside it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use super::lifecycle::unknown_session;
use super::{Caller, Keeper, Line, Place, Refusal, Result};
use crate::sandbox::{Reason, Stop};
use crate::store::{SessionLock, SessionRecord, Store};
use crate::workspace::Workspace;

/// How long a read or a stop lets the calls before it run, before it goes ahead or cancels them.
pub(super) const COURTESY: Duration = Duration::from_secs(2);

pub(super) struct Handle {
    pub(super) record: SessionRecord,
    pub(super) workspace: Arc<Workspace>,
    calls: Line,
    work: Line,
    /// Cancels every call that has joined so far.
    cancel: Mutex<CancellationToken>,
    lock: Mutex<Weak<SessionLock>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Files,
    Everything,
    EverythingInBackground,
}

/// A call's places in a session's lines.
pub(super) struct Ticket {
    need: Need,
    /// Given up when the call is answered.
    pub(super) call: Option<Place>,
    /// Given up when the checkpoint has been written too.
    pub(super) work: Option<Place>,
    pub(super) cancellation: Cancellation,
    /// Counts the call as waiting.
    pub(super) waiting: Option<OwnedSemaphorePermit>,
}

/// A call is cancelled by its client, or along with its session or server.
#[derive(Clone)]
pub(super) struct Cancellation([CancellationToken; 2]);

impl Cancellation {
    pub(super) fn by_client(caller: &Caller) -> Self {
        Self([caller.cancel.clone(), caller.cancel.clone()])
    }

    pub(super) fn has_come(&self) -> bool {
        self.0.iter().any(CancellationToken::is_cancelled)
    }

    /// Waits for `work`, unless the call is cancelled first.
    pub(super) async fn unless<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.0[0].cancelled() => {}
            () = self.0[1].cancelled() => {}
            done = work => return Ok(done),
        }
        Err(Refusal::gave_up(Reason::Cancelled))
    }

    /// Waits for `work` on another thread, which obeys `stop`, and passes a cancel on to it.
    pub(super) async fn relay<T>(&self, stop: &Stop, work: impl Future<Output = T>) -> T {
        struct CancelOnDrop<'a>(&'a Stop);
        impl Drop for CancelOnDrop<'_> {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let abandoned = CancelOnDrop(stop);
        let mut work = std::pin::pin!(work);
        if let Ok(done) = self.unless(&mut work).await {
            return done;
        }
        drop(abandoned);
        work.await
    }
}

impl Ticket {
    pub(super) fn is_first(&self) -> bool {
        self.call.iter().chain(&self.work).all(Place::is_first)
    }

    pub(super) async fn reached(&mut self) -> Result<()> {
        if let Some(call) = &self.call {
            self.cancellation.unless(call.reached()).await?;
        }
        self.call.take_if(|_| self.need == Need::EverythingInBackground);
        if let Some(work) = &self.work {
            self.cancellation.unless(work.reached()).await?;
        }
        Ok(())
    }
}

impl Handle {
    pub(super) fn new(keeper: &Keeper, record: SessionRecord) -> Self {
        let workspace = Arc::new(Workspace::new(
            keeper.store.contents(&record.id),
            keeper.settings.limits.files(),
        ));
        let cancel = Mutex::new(keeper.closing.child_token());
        Self {
            record,
            workspace,
            calls: Line::default(),
            work: Line::default(),
            cancel,
            lock: Mutex::default(),
        }
    }

    pub(super) fn is_working(&self) -> bool {
        !self.work.is_empty()
    }

    /// The token of the calls that have joined so far. Later ones get a new one.
    pub(super) fn earlier_calls(&self, keeper: &Keeper) -> CancellationToken {
        std::mem::replace(&mut *self.cancel.lock(), keeper.closing.child_token())
    }

    /// Locks the session against other processes. Within this one the lines keep order, so a file
    /// tool shares the lock of the background run that it passes.
    pub(super) fn lock(&self, store: &Store, stop: &Stop) -> Result<Option<Arc<SessionLock>>> {
        let mut shared = loop {
            match self.lock.try_lock() {
                Some(shared) => break shared,
                None => stop.sleep(Duration::from_millis(1)).map_err(Refusal::gave_up)?,
            }
        };
        if let Some(held) = shared.upgrade() {
            return Ok(Some(held));
        }
        let Some(lock) = store.lock_session(&self.record.id, stop)?.map(Arc::new) else {
            return Ok(None);
        };
        if lock.was_elsewhere {
            self.workspace.recount();
            // It may be the first use since a loss of power.
            if let Err(error) = store.point_to(&self.record) {
                tracing::warn!("cannot mend what points to {}: {error}", self.record.id);
            }
        }
        *shared = Arc::downgrade(&lock);
        Ok(Some(lock))
    }

    /// As [`Self::lock`], for a session that must not have been stopped.
    pub(super) fn lock_live(&self, store: &Store, stop: &Stop) -> Result<Arc<SessionLock>> {
        let lock = self.lock(store, stop)?.filter(|_| store.is_live(&self.record.id));
        lock.ok_or_else(|| unknown_session(&self.record.id.to_string()))
    }
}

impl Keeper {
    /// Joins the lines of `session`, or for a call with no session only counts it as waiting.
    pub(super) fn join(
        &self,
        session: Option<&Handle>,
        need: Need,
        caller: &Caller,
    ) -> Result<Ticket> {
        let waiting = self.waiting.clone().try_acquire_owned().map_err(|_| {
            let limit = self.settings.limits.waiting_cells;
            Refusal::exhausted(
                format!("{limit} calls are already waiting (the limit `waiting_cells`)."),
                "Wait for some to finish, then try again.",
            )
        })?;
        Ok(Ticket { waiting: Some(waiting), ..self.join_uncounted(session, need, caller) })
    }

    pub(super) fn join_uncounted(
        &self,
        session: Option<&Handle>,
        need: Need,
        caller: &Caller,
    ) -> Ticket {
        // Held while joining, so that two calls cannot stand in one order here and another there.
        let cancel = session.map(|session| session.cancel.lock());
        let ticket = Ticket {
            need,
            call: session.map(|session| session.calls.join()),
            work: session.filter(|_| need != Need::Files).map(|session| session.work.join()),
            cancellation: Cancellation([
                caller.cancel.clone(),
                cancel.as_deref().unwrap_or(&self.closing).clone(),
            ]),
            waiting: None,
        };
        caller.let_later_calls_pass();
        ticket
    }

    /// Runs `work` off the async threads, once the ticket's turn has come. Its waits for a lock
    /// should go through the `Stop` that it is given.
    pub(super) async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        mut ticket: Ticket,
        work: impl FnOnce(&Self, &Stop) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stop = Arc::new(Stop::default());
        let patience = self.settings.limits.timeout();
        stop.allow(patience);
        within(Some(patience), ticket.reached()).await?;
        let (cancellation, theirs) = (ticket.cancellation.clone(), stop.clone());
        let done = self.off_thread(move |keeper| {
            let _ticket = ticket;
            work(keeper, &theirs)
        });
        cancellation.relay(&stop, done).await
    }

    pub(super) async fn off_thread<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (keeper, tracked) = (self.clone(), self.work.token());
        let allowance = self.descriptors.for_file_work().await;
        let task = tokio::task::spawn_blocking(move || {
            let _held = (allowance, tracked);
            work(&keeper)
        });
        task.await.map_err(|_| Refusal::panicked())?
    }
}

/// Waits for a turn, for no longer than `patience` if that is given.
pub(super) async fn within<T>(
    patience: Option<Duration>,
    turn: impl Future<Output = Result<T>>,
) -> Result<T> {
    let Some(patience) = patience else { return turn.await };
    tokio::time::timeout(patience, turn).await.map_err(|_| Refusal::gave_up(Reason::Timeout))?
}
