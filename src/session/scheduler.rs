//! Admits calls within the process's limits, and runs their blocking work on other threads.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::open::OpenSession;
use super::permit::{Access, Permit};
use super::{Caller, Descriptors, Limits, QueueEntry, Result, SessionError};
use crate::sandbox::{Stop, run_on_guest_thread};

pub(super) struct Scheduler {
    running: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
    waiting_limit: u64,
    /// How long a call that runs no cell waits for its session.
    wait_timeout: Duration,
    pub(super) descriptors: Arc<Descriptors>,
    /// Work that must end before the process does, checkpoints above all.
    pub(super) tasks: TaskTracker,
    /// Cancelled when the process begins to stop.
    pub(super) closing: CancellationToken,
}

/// Answers a call from its guest thread, which may then go on to write a checkpoint.
pub(super) struct Responder<T> {
    sender: Option<oneshot::Sender<Result<T>>>,
    call: Option<QueueEntry>,
}

impl<T> Responder<T> {
    /// Also lets the session's next call go on. Only the first answer counts.
    pub(super) fn send(&mut self, answer: Result<T>) {
        if let Some(sender) = self.sender.take() {
            let _ = sender.send(answer);
        }
        self.call = None;
    }
}

impl Scheduler {
    pub(super) fn new(limits: &Limits) -> Self {
        let semaphore = |count: u64| {
            let count = usize::try_from(count).unwrap_or(usize::MAX);
            Arc::new(Semaphore::new(count.min(Semaphore::MAX_PERMITS)))
        };
        Self {
            running: semaphore(limits.running_cells),
            waiting: semaphore(limits.waiting_cells),
            waiting_limit: limits.waiting_cells,
            wait_timeout: limits.timeout(),
            descriptors: Arc::new(Descriptors::of_this_process()),
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
        }
    }

    /// Counts the call as waiting, and puts it in the queues of its session if it has one.
    pub(super) fn enqueue(
        &self,
        session: Option<&OpenSession>,
        access: Access,
        caller: &Caller,
    ) -> Result<Permit> {
        let waiting = self.waiting.clone().try_acquire_owned();
        let waiting =
            waiting.map_err(|_| SessionError::TooManyWaiting { limit: self.waiting_limit })?;
        let mut permit = match session {
            Some(session) => session.queues.join(access, caller),
            None => Permit::without_session(caller, &self.closing),
        };
        permit.waiting = Some(waiting);
        Ok(permit)
    }

    /// Runs `work` on a thread that may block.
    pub(super) async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let tracked = self.tasks.token();
        let descriptors = self.descriptors.for_file_work().await;
        let task = tokio::task::spawn_blocking(move || {
            let _held = (descriptors, tracked);
            work()
        });
        task.await.map_err(|_| SessionError::Panicked)?
    }

    /// Acquires the permit, and holds it while `work` runs on a thread that may block. Any wait in
    /// `work` should go through the `Stop` that it is given.
    pub(super) async fn run_with_permit<T: Send + 'static>(
        &self,
        mut permit: Permit,
        work: impl FnOnce(&Stop) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stop = Arc::new(Stop::default());
        stop.allow(self.wait_timeout);
        wait_at_most(Some(self.wait_timeout), permit.acquire()).await?;
        let (cancellation, thread_stop) = (permit.cancellation.clone(), stop.clone());
        let done = self.run_blocking(move || {
            let _permit = permit;
            work(&thread_stop)
        });
        cancellation.relay(&stop, done).await
    }

    /// Waits for the permit and for room under the limit `running_cells`, for at most
    /// `wait_timeout` if that is given. Then runs `work`, which may go on after it has answered.
    pub(super) async fn run_on_guest_thread<T: Send + 'static>(
        &self,
        mut permit: Permit,
        wait_timeout: Option<Duration>,
        work: impl FnOnce(&Arc<Stop>, &mut Responder<T>) -> Result<()> + Send + 'static,
    ) -> Result<T> {
        // Taken first, so that a server that is closing either waits for this or has cancelled it.
        let tracked = self.tasks.token();
        let admission = async {
            permit.acquire().await?;
            let room = async {
                (self.running.clone().acquire_owned().await, self.descriptors.for_cell().await)
            };
            permit.cancellation.or_cancelled(room).await
        };
        let running = wait_at_most(wait_timeout, admission).await?;
        let Permit { call, kernels, cancellation, waiting, .. } = permit;
        drop(waiting);
        let (sender, answer) = oneshot::channel();
        let stop = Arc::new(Stop::default());
        let thread_stop = stop.clone();
        run_on_guest_thread(move || {
            let _held = (running, kernels, tracked);
            let mut responder = Responder { sender: Some(sender), call };
            let done = match thread_stop.reason() {
                Some(_) => Err(SessionError::Cancelled),
                None => work(&thread_stop, &mut responder),
            };
            if let Err(error) = done {
                responder.send(Err(error));
            }
        })
        .map_err(SessionError::NoThread)?;
        cancellation.relay(&stop, answer).await.map_err(|_| SessionError::Panicked)?
    }

    /// Cancels every call, and waits until all tracked work has ended.
    pub(super) async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

async fn wait_at_most<T>(
    timeout: Option<Duration>,
    waiting: impl Future<Output = Result<T>>,
) -> Result<T> {
    let Some(timeout) = timeout else { return waiting.await };
    tokio::time::timeout(timeout, waiting).await.map_err(|_| SessionError::Busy)?
}
