//! Who a call comes from.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::QueueEntry;
use crate::store::{AiSessionId, Fingerprint, SessionRecord};

/// A host's mark of one conversation. Only a hash of it is kept.
#[derive(Debug, Clone)]
pub(crate) struct Marker(pub(super) Fingerprint);

impl Marker {
    pub(crate) fn new(key: &str, value: &str) -> Self {
        Self(Fingerprint::of(&["marker", key, value]))
    }
}

/// What a call says of its conversation.
#[derive(Debug, Clone, Default)]
pub(crate) struct Identity {
    pub(crate) ai_session_id: Option<String>,
    pub(crate) marker: Option<Marker>,
}

/// One call's conversation, and the means to cancel the call.
#[derive(Clone, Default)]
pub(crate) struct Caller {
    /// Absent for an unbound call.
    pub(super) owner: Option<AiSessionId>,
    pub(super) cancel: CancellationToken,
    /// Its entries in the queues of [`super::arrivals`]. They hold back later calls until this one
    /// has joined its session's queue.
    arrivals: Arc<Mutex<Vec<QueueEntry>>>,
}

impl Caller {
    pub(super) fn new(owner: Option<AiSessionId>, cancel: CancellationToken) -> Self {
        Self { owner, cancel, arrivals: Arc::default() }
    }

    /// The user who owns the state folder may act as any conversation in it.
    pub(crate) fn owning(session: &SessionRecord, cancel: CancellationToken) -> Self {
        Self::new(session.owner.clone(), cancel)
    }

    /// The same caller, for work that only `cancel` cancels.
    pub(super) fn with_cancel(&self, cancel: CancellationToken) -> Self {
        Self { cancel, ..self.clone() }
    }

    pub(super) fn hold(&self, entry: Option<QueueEntry>) {
        self.arrivals.lock().extend(entry);
    }

    pub(super) fn let_later_calls_pass(&self) {
        self.arrivals.lock().clear();
    }
}
