//! AI sessions: which conversation a call belongs to, and the life of one.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::arrivals::{Arrivals, Subject};
use super::clock::{WallClock, seconds};
use super::lifecycle::{ResourceUsage, Sessions};
use super::run_table::RunTable;
use super::scheduler::Scheduler;
use super::{
    Caller, Identity, Limits, Marker, Page, QueueEntry, Result, SessionError, SessionInfo,
};
use crate::store::{
    AiSessionId, Conversation, Counted, Fingerprint, Keep, Registry, Store, StoreError, random_hex,
};

/// The most bytes of a session key or a workflow id. Room for any id, and cheap to store.
pub(super) const MAX_NAME: usize = 256;
/// The most sessions or kept workspaces that one answer names, which keeps it short.
const MAX_LISTED: usize = 100;

pub(crate) struct Lease {
    pub(crate) conversation: Conversation,
    pub(crate) last_active: Timestamp,
    pub(crate) expires_at: Timestamp,
}

pub(crate) struct StartedConversation {
    pub(crate) lease: Lease,
    /// Whether the call was a retry, and found the AI session of the earlier try.
    pub(crate) reused: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ConversationState {
    Active,
    /// Its lease has lapsed.
    Idle,
    Ended,
}

impl ConversationState {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Idle => "idle",
            Self::Ended => "ended",
        }
    }
}

pub(crate) struct ConversationStatus {
    pub(crate) lease: Lease,
    pub(crate) state: ConversationState,
    pub(crate) sessions: Page<SessionInfo>,
    pub(crate) usage: ResourceUsage,
}

pub(crate) struct EndedConversation {
    pub(crate) id: AiSessionId,
    pub(crate) sessions_stopped: usize,
    pub(crate) kept_files: Vec<PathBuf>,
}

pub(crate) struct Conversations {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) arrivals: Arc<Arrivals>,
    pub(super) sessions: Arc<Sessions>,
    pub(super) runs: Arc<RunTable>,
    /// The binding of calls that name no AI session and carry no marker.
    pub(super) default_binding: Option<Fingerprint>,
    pub(super) limits: Limits,
    pub(super) clock: WallClock,
}

impl Conversations {
    /// Finds the conversation of an ordinary call, and renews its lease.
    pub(crate) async fn identify(
        self: &Arc<Self>,
        identity: &Identity,
        cancel: CancellationToken,
    ) -> Result<Caller> {
        let (owner, entry) = match (&identity.ai_session_id, self.binding(identity)) {
            (Some(text), _) => {
                let entry = self.after_earlier_calls(identity).await?;
                match AiSessionId::parse(text) {
                    Some(id) if self.store.is_open(&id) => (id, entry),
                    Some(id) if self.store.has_ended(&id) => {
                        return Err(SessionError::AiSessionEnded(id));
                    }
                    _ => return Err(SessionError::UnknownAiSession(text.clone())),
                }
            }
            (None, Some(binding)) => {
                let subject = Subject::Binding(binding.clone());
                let find = || self.open_bound(&binding).ok().flatten();
                let (this, binding) = (self.clone(), binding.clone());
                self.arrivals.find_or_make(subject, find, move || this.bind(&binding)).await?
            }
            (None, None) => return Ok(Caller::new(None, cancel)),
        };
        self.store.touch_conversation(&owner, self.clock.now());
        let caller = Caller::new(Some(owner), cancel);
        caller.hold(entry);
        Ok(caller)
    }

    /// As [`Self::identify`], for a call that only looks. If its marker has no AI session, none is
    /// made, and this gives `None`.
    pub(crate) async fn identify_existing(&self, identity: &Identity) -> Result<Option<Caller>> {
        let Some(binding) = self.binding(identity) else { return Ok(Some(Caller::default())) };
        self.after_earlier_calls(identity).await?;
        let owner = self.open_bound(&binding)?;
        Ok(owner.map(|owner| Caller::new(Some(owner), CancellationToken::new())))
    }

    /// Whether the call belongs to no AI session.
    pub(crate) fn is_unbound(&self, identity: &Identity) -> bool {
        self.subject(identity).is_none()
    }

    /// Starts an AI session, or finds the one that an earlier try of the same call started.
    pub(crate) async fn start(
        self: &Arc<Self>,
        marker: Option<&Marker>,
        session_key: Option<&str>,
        workflow_id: Option<&str>,
    ) -> Result<StartedConversation> {
        for (argument, text) in [("session_key", session_key), ("workflow_id", workflow_id)] {
            if let Some(text) = text.filter(|text| text.len() > MAX_NAME) {
                return Err(SessionError::NameTooLong { argument, text: text.into() });
            }
        }
        let marker = marker.map_or("", |marker| marker.0.as_str());
        let start = session_key
            .zip(workflow_id)
            .map(|(key, workflow)| Fingerprint::of(&["start", marker, key, workflow]));
        let (this, workflow_id) = (self.clone(), workflow_id.map(String::from));
        let start = move || this.start_or_retry(start, workflow_id.as_deref());
        self.arrivals.change_registry(start).await
    }

    pub(crate) async fn heartbeat(&self, identity: &Identity) -> Result<Lease> {
        self.after_earlier_calls(identity).await?;
        let conversation = self.addressed(identity)?;
        match conversation.ended_at {
            Some(_) => Err(SessionError::AiSessionEnded(conversation.id)),
            None => Ok(self.renew(conversation)),
        }
    }

    /// Describes the AI session, without renewing its lease.
    pub(crate) async fn status(&self, identity: &Identity) -> Result<ConversationStatus> {
        self.after_earlier_calls(identity).await?;
        let lease = self.lease(self.addressed(identity)?);
        let (sessions, clock) = (self.sessions.clone(), self.clock.clone());
        let describe = move || {
            let id = &lease.conversation.id;
            let state = match lease.conversation.ended_at {
                Some(_) => ConversationState::Ended,
                None if clock.now() >= lease.expires_at => ConversationState::Idle,
                None => ConversationState::Active,
            };
            let usage = sessions.usage_of(id)?;
            let sessions = sessions.read_page(Some(id), "", MAX_LISTED)?;
            Ok(ConversationStatus { lease, state, sessions, usage })
        };
        self.scheduler.run_blocking(describe).await
    }

    /// Ends an AI session and stops its sessions. A repeat finishes an end that was cut short.
    pub(crate) async fn end(&self, identity: &Identity, keep: Keep) -> Result<EndedConversation> {
        let entry = self.subject(identity).map(|subject| self.arrivals.join(subject));
        let entry = self.arrivals.wait_for(entry).await?;
        let id = self.addressed(identity)?.id;
        let (store, clock) = (self.store.clone(), self.clock.clone());
        let end = move || {
            store.registry()?.end_conversation(&id, clock.now())?;
            Ok(id)
        };
        let id = self.arrivals.change_registry(end).await?;
        drop(entry);
        self.runs.forget_all_of(&id);
        let stopped = self.sessions.stop_all_of(&id, keep).await?;
        let sessions_stopped = stopped.iter().filter(|session| session.existed).count();
        let kept_files = stopped.into_iter().filter_map(|session| session.kept_files);
        Ok(EndedConversation {
            id,
            sessions_stopped,
            kept_files: kept_files.take(MAX_LISTED).collect(),
        })
    }

    fn subject(&self, identity: &Identity) -> Option<Subject> {
        let by_id = identity.ai_session_id.clone().map(Subject::AiSession);
        by_id.or_else(|| self.binding(identity).map(Subject::Binding))
    }

    /// Waits for the earlier calls that are making or ending the same AI session.
    async fn after_earlier_calls(&self, identity: &Identity) -> Result<Option<QueueEntry>> {
        let entry = self.subject(identity).and_then(|subject| self.arrivals.join_if_busy(&subject));
        self.arrivals.wait_for(entry).await
    }

    fn binding(&self, identity: &Identity) -> Option<Fingerprint> {
        let marked = identity.marker.as_ref().map(|marker| &marker.0);
        marked.or(self.default_binding.as_ref()).cloned()
    }

    /// The AI session of a binding, if it has one that has not ended.
    fn open_bound(
        &self,
        binding: &Fingerprint,
    ) -> std::result::Result<Option<AiSessionId>, StoreError> {
        Ok(self.store.bound(binding)?.filter(|id| self.store.is_open(id)))
    }

    /// Gives the binding an AI session, unless another server just has.
    fn bind(&self, binding: &Fingerprint) -> Result<AiSessionId> {
        let registry = self.store.registry()?;
        match self.open_bound(binding) {
            Ok(Some(id)) => return Ok(id),
            Ok(None) => {}
            // Reported, or the conversation would go on without its variables and not know why.
            Err(damage @ StoreError::Damaged { .. }) => {
                registry.unbind(binding)?;
                return Err(SessionError::AiSessionLost(damage));
            }
            Err(error) => return Err(error.into()),
        }
        let id = self.create(&registry, None)?.id;
        registry.bind(binding, &id)?;
        Ok(id)
    }

    fn create(&self, registry: &Registry<'_>, workflow_id: Option<&str>) -> Result<Conversation> {
        let limit = self.limits.ai_sessions;
        if !registry.admit(Counted::AiSessions, limit)? {
            return Err(SessionError::TooManyAiSessions { limit });
        }
        let workflow_id = match workflow_id {
            Some(given) => given.into(),
            None => format!("wf-{}", random_hex::<8>()?),
        };
        let conversation = Conversation {
            id: AiSessionId::random()?,
            workflow_id,
            created_at: self.clock.now(),
            ended_at: None,
        };
        registry.create_conversation(&conversation)?;
        Ok(conversation)
    }

    fn start_or_retry(
        &self,
        start: Option<Fingerprint>,
        workflow_id: Option<&str>,
    ) -> Result<StartedConversation> {
        let registry = self.store.registry()?;
        let window = seconds(self.limits.retry_seconds);
        let earlier = start.as_ref().map(|start| registry.retried(start)).transpose()?.flatten();
        let is_recent = |earlier: &Conversation| {
            earlier.ended_at.is_none()
                && self.clock.now().duration_since(earlier.created_at) < window
        };
        if let Some(earlier) = earlier.filter(is_recent) {
            return Ok(StartedConversation { lease: self.renew(earlier), reused: true });
        }
        let conversation = self.create(&registry, workflow_id)?;
        start.map(|start| registry.note_start(&start, &conversation.id)).transpose()?;
        Ok(StartedConversation { lease: self.renew(conversation), reused: false })
    }

    /// The AI session that a call means, ended or not. None is ever made here.
    fn addressed(&self, identity: &Identity) -> Result<Conversation> {
        if let Some(text) = &identity.ai_session_id {
            let unknown = || SessionError::UnknownAiSession(text.clone());
            let id = AiSessionId::parse(text).ok_or_else(unknown)?;
            return self.store.conversation(&id)?.ok_or_else(unknown);
        }
        let binding = self.binding(identity).ok_or(SessionError::NoAiSession)?;
        let id = self.store.bound(&binding)?.ok_or(SessionError::NoAiSession)?;
        self.store.conversation(&id)?.ok_or(SessionError::NoAiSession)
    }

    fn renew(&self, conversation: Conversation) -> Lease {
        self.store.touch_conversation(&conversation.id, self.clock.now());
        self.lease(conversation)
    }

    fn lease(&self, conversation: Conversation) -> Lease {
        let last_active = self.store.last_active(&conversation);
        let expires_at =
            last_active.checked_add(seconds(self.limits.lease_seconds)).unwrap_or(Timestamp::MAX);
        Lease { conversation, last_active, expires_at }
    }
}
