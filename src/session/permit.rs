//! The order in which calls may use one session.
//!
//! A session has two queues. Every call joins `calls`, so a file written before a cell is sent is
//! there when the cell runs. Whatever needs the interpreters also joins `kernels`. A background run
//! leaves `calls` as soon as it reaches the front, which lets file calls go on beside it.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use super::{Caller, Queue, QueueEntry, Result, SessionError};
use crate::sandbox::Stop;

/// How long a read or a stop lets earlier calls run, before it goes ahead or cancels them. Most
/// cells end within it, and the client is not kept waiting for those that do not.
pub(super) const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// What a call uses of its session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Files,
    /// The files and the interpreters.
    Exclusive,
    /// The interpreters. Later calls that use only files may pass it.
    Background,
}

pub(super) struct SessionQueues {
    calls: Queue,
    kernels: Queue,
    /// Cancels every call that has joined so far.
    cancel: Mutex<CancellationToken>,
    closing: CancellationToken,
}

impl SessionQueues {
    /// `closing` cancels every call that ever joins.
    pub(super) fn new(closing: &CancellationToken) -> Self {
        Self {
            calls: Queue::default(),
            kernels: Queue::default(),
            cancel: Mutex::new(closing.child_token()),
            closing: closing.clone(),
        }
    }

    /// Joins without waiting. The call may go on once [`Permit::acquire`] has returned.
    pub(super) fn join(&self, access: Access, caller: &Caller) -> Permit {
        // Held while joining, so that two calls have the same order in both queues.
        let cancel = self.cancel.lock();
        let permit = Permit {
            access,
            call: Some(self.calls.join()),
            kernels: (access != Access::Files).then(|| self.kernels.join()),
            cancellation: Cancellation::new(caller, &cancel),
            waiting: None,
        };
        caller.let_later_calls_pass();
        permit
    }

    /// Whether some call is using the interpreters or waiting for them.
    pub(super) fn are_kernels_in_use(&self) -> bool {
        !self.kernels.is_empty()
    }

    /// The token of the calls that have joined so far. Later ones get a new one.
    pub(super) fn earlier_calls(&self) -> CancellationToken {
        std::mem::replace(&mut *self.cancel.lock(), self.closing.child_token())
    }
}

/// A call's entries in a session's queues. Dropping it lets later calls go on.
pub(super) struct Permit {
    access: Access,
    /// Dropped when the call is answered.
    pub(super) call: Option<QueueEntry>,
    /// Dropped when the checkpoint has been written too.
    pub(super) kernels: Option<QueueEntry>,
    pub(super) cancellation: Cancellation,
    /// Counts the call against the limit `waiting_cells`.
    pub(super) waiting: Option<OwnedSemaphorePermit>,
}

impl Permit {
    /// For a call that has no session, and so no queue to wait in.
    pub(super) fn without_session(caller: &Caller, closing: &CancellationToken) -> Self {
        caller.let_later_calls_pass();
        let cancellation = Cancellation::new(caller, closing);
        Self { access: Access::Exclusive, call: None, kernels: None, cancellation, waiting: None }
    }

    /// Whether [`Self::acquire`] would not have to wait.
    pub(super) fn is_ready(&self) -> bool {
        self.call.iter().chain(&self.kernels).all(QueueEntry::is_first)
    }

    /// Waits until the earlier calls are done, unless this one is cancelled first.
    pub(super) async fn acquire(&mut self) -> Result<()> {
        if let Some(entry) = &self.call {
            self.cancellation.or_cancelled(entry.wait_until_first()).await?;
        }
        self.call.take_if(|_| self.access == Access::Background);
        if let Some(entry) = &self.kernels {
            self.cancellation.or_cancelled(entry.wait_until_first()).await?;
        }
        Ok(())
    }
}

/// A call is cancelled by its client, or along with its session or server.
#[derive(Clone)]
pub(super) struct Cancellation {
    client: CancellationToken,
    scope: CancellationToken,
}

impl Cancellation {
    fn new(caller: &Caller, scope: &CancellationToken) -> Self {
        Self { client: caller.cancel.clone(), scope: scope.clone() }
    }

    pub(super) fn by_client_only(caller: &Caller) -> Self {
        Self::new(caller, &caller.cancel)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.client.is_cancelled() || self.scope.is_cancelled()
    }

    /// Waits for `work`, unless the call is cancelled first.
    pub(super) async fn or_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.client.cancelled() => {}
            () = self.scope.cancelled() => {}
            done = work => return Ok(done),
        }
        Err(SessionError::Cancelled)
    }

    /// Waits for `work`, which runs on another thread and obeys `stop`. If the call is cancelled, or
    /// this future is dropped, `stop` is cancelled.
    pub(super) async fn relay<T>(&self, stop: &Stop, work: impl Future<Output = T>) -> T {
        struct CancelOnDrop<'a>(&'a Stop);
        impl Drop for CancelOnDrop<'_> {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let guard = CancelOnDrop(stop);
        let mut work = std::pin::pin!(work);
        if let Ok(done) = self.or_cancelled(&mut work).await {
            return done;
        }
        drop(guard);
        work.await
    }
}
