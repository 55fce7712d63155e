//! AI sessions: which conversation a call belongs to, and the life of one.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use tokio_util::sync::CancellationToken;

use super::arrivals::Subject;
use super::{
    Caller, Code, Keeper, Page, Place, Refusal, Result, SessionInfo, SessionState, quoted,
};
use crate::store::{
    AiSessionId, Conversation, Counted, Fingerprint, Keep, Registry, SessionId, SessionRecord,
    StoreError, random_hex,
};

const MAX_NAME: usize = 256;
const MAX_LISTED: usize = 100;

/// A host's mark of one conversation. Only a hash of it is kept.
#[derive(Debug, Clone)]
pub(crate) struct Marker(Fingerprint);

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

pub(crate) struct Lease {
    pub(crate) conversation: Conversation,
    pub(crate) last_active: Timestamp,
    pub(crate) expires_at: Timestamp,
}

pub(crate) struct Status {
    pub(crate) lease: Lease,
    /// `active`, `idle` or `ended`.
    pub(crate) status: &'static str,
    pub(crate) sessions: Page<SessionInfo>,
    pub(crate) memory_bytes: u64,
    pub(crate) disk_bytes: u64,
}

pub(crate) struct Ending {
    pub(crate) id: AiSessionId,
    pub(crate) sessions_stopped: usize,
    pub(crate) kept_files: Vec<PathBuf>,
}

pub(super) fn ended(id: &AiSessionId) -> Refusal {
    Refusal::invalid(
        format!("The AI session \"{id}\" has ended."),
        "Call start_ai_session for a new one.",
    )
}

fn unknown(id: &str) -> Refusal {
    Refusal::invalid(
        format!("There is no AI session {}.", quoted(id)),
        "Pass the ai_session_id that start_ai_session gave, or call it for a new one.",
    )
}

/// Told once, since the conversation would otherwise go on without its variables and not know why.
pub(super) fn lost_pointer(target: &str, damage: &StoreError, remedy: &str) -> Refusal {
    let error = format!(
        "This conversation's {target} cannot be found, and this call was not carried out: {damage}."
    );
    Refusal {
        session_state: Some(SessionState::Reset),
        ..Refusal::new(Code::WorkerFailure, error, remedy)
    }
}

pub(super) fn seconds(count: u64) -> SignedDuration {
    SignedDuration::from_secs(count.cast_signed())
}

impl Keeper {
    /// Finds the conversation of an ordinary call, and renews its lease.
    pub(crate) async fn identify(
        self: &Arc<Self>,
        identity: &Identity,
        cancel: CancellationToken,
    ) -> Result<Caller> {
        let (owner, place) = match (&identity.ai_session_id, self.binding(identity)) {
            (Some(text), _) => {
                let place = self.after_earlier_calls(identity).await?;
                match AiSessionId::parse(text) {
                    Some(id) if self.store.is_open(&id) => (id, place),
                    Some(id) if self.store.has_ended(&id) => return Err(ended(&id)),
                    _ => return Err(unknown(text)),
                }
            }
            (None, Some(binding)) => {
                let (subject, theirs) = (Subject::Binding(binding.clone()), binding.clone());
                let find = || self.open_bound(&binding).ok().flatten();
                self.find_or_make(subject, find, move |keeper| keeper.bind(&theirs)).await?
            }
            (None, None) => return Ok(Caller::of(None, cancel)),
        };
        self.store.touch_conversation(&owner, self.now());
        let caller = Caller::of(Some(owner), cancel);
        caller.hold(place);
        Ok(caller)
    }

    /// As [`Self::identify`], for a call that only looks. With no AI session it makes none, and
    /// gives `None`: there is nothing to see.
    pub(crate) async fn identify_existing(&self, identity: &Identity) -> Result<Option<Caller>> {
        let Some(binding) = self.binding(identity) else { return Ok(Some(Caller::default())) };
        self.after_earlier_calls(identity).await?;
        let owner = self.open_bound(&binding)?;
        Ok(owner.map(|owner| Caller::of(Some(owner), CancellationToken::new())))
    }

    fn subject(&self, identity: &Identity) -> Option<Subject> {
        let by_id = identity.ai_session_id.clone().map(Subject::AiSession);
        by_id.or_else(|| self.binding(identity).map(Subject::Binding))
    }

    /// Waits for the earlier calls that are making or ending the same AI session.
    async fn after_earlier_calls(&self, identity: &Identity) -> Result<Option<Place>> {
        let place = self.subject(identity).and_then(|subject| self.arrivals.join_if_busy(&subject));
        self.at_front(place).await
    }

    /// The session that unbound calls share, if this is such a call and there is one.
    pub(crate) fn remembered_for(&self, identity: &Identity) -> Option<SessionId> {
        self.remembered.lock().clone().filter(|_| self.subject(identity).is_none())
    }

    fn binding(&self, identity: &Identity) -> Option<Fingerprint> {
        let named = || self.settings.named_session.as_deref().map(Fingerprint::of_name);
        identity.marker.as_ref().map(|marker| marker.0.clone()).or_else(named)
    }

    fn open_bound(
        &self,
        binding: &Fingerprint,
    ) -> std::result::Result<Option<AiSessionId>, StoreError> {
        Ok(self.store.bound(binding)?.filter(|id| self.store.is_open(id)))
    }

    /// Gives the marker an AI session, unless another server just has.
    fn bind(&self, binding: &Fingerprint) -> Result<AiSessionId> {
        let registry = self.store.registry()?;
        match self.open_bound(binding) {
            Ok(Some(id)) => return Ok(id),
            Ok(None) => {}
            Err(damage @ StoreError::Damaged { .. }) => {
                registry.unbind(binding)?;
                let remedy = "Its next call begins a new one. Nothing was deleted: `cellkeep sessions list` shows the operator the old sessions, and the ai_session_id that reaches them.";
                return Err(lost_pointer("AI session", &damage, remedy));
            }
            Err(error) => return Err(error.into()),
        }
        let id = self.create_conversation(&registry, None)?.id;
        registry.bind(binding, &id)?;
        Ok(id)
    }

    fn create_conversation(
        &self,
        registry: &Registry<'_>,
        workflow_id: Option<&str>,
    ) -> Result<Conversation> {
        let limit = self.settings.limits.ai_sessions;
        if !registry.admit(Counted::AiSessions, limit)? {
            return Err(Refusal::exhausted(
                format!("There are {limit} AI sessions already (the limit `ai_sessions`)."),
                "End those that are no longer needed with end_ai_session, or ask the operator to run `cellkeep sessions prune`.",
            ));
        }
        let workflow_id = match workflow_id {
            Some(given) => given.into(),
            None => format!("wf-{}", random_hex::<8>()?),
        };
        let conversation = Conversation {
            id: AiSessionId::random()?,
            workflow_id,
            created_at: self.now(),
            ended_at: None,
        };
        registry.create_conversation(&conversation)?;
        Ok(conversation)
    }

    /// Starts an AI session, and gives whether this was a retry that found the earlier one.
    pub(crate) async fn start_conversation(
        self: &Arc<Self>,
        marker: Option<&Marker>,
        session_key: Option<&str>,
        workflow_id: Option<&str>,
    ) -> Result<(Lease, bool)> {
        for (argument, text) in [("session_key", session_key), ("workflow_id", workflow_id)] {
            if let Some(text) = text.filter(|text| text.len() > MAX_NAME) {
                return Err(Refusal::invalid(
                    format!("`{argument}` {} is longer than {MAX_NAME} bytes.", quoted(text)),
                    "Shorten it.",
                ));
            }
        }
        let marker = marker.map_or("", |marker| marker.0.as_str());
        let start = session_key
            .zip(workflow_id)
            .map(|(key, workflow)| Fingerprint::of(&["start", marker, key, workflow]));
        let workflow_id = workflow_id.map(String::from);
        self.registering(move |keeper| keeper.start_or_retry(start, workflow_id.as_deref())).await
    }

    fn start_or_retry(
        &self,
        start: Option<Fingerprint>,
        workflow_id: Option<&str>,
    ) -> Result<(Lease, bool)> {
        let registry = self.store.registry()?;
        let window = seconds(self.settings.limits.retry_seconds);
        let earlier = start.as_ref().map(|start| registry.retried(start)).transpose()?.flatten();
        if let Some(earlier) = earlier.filter(|earlier| {
            earlier.ended_at.is_none() && self.now().duration_since(earlier.created_at) < window
        }) {
            return Ok((self.renew(earlier), true));
        }
        let conversation = self.create_conversation(&registry, workflow_id)?;
        start.map(|start| registry.note_start(&start, &conversation.id)).transpose()?;
        Ok((self.renew(conversation), false))
    }

    /// The AI session that a call means, ended or not. None is ever made here.
    fn addressed(&self, identity: &Identity) -> Result<Conversation> {
        if let Some(text) = &identity.ai_session_id {
            return self
                .store
                .conversation(&AiSessionId::parse(text).ok_or_else(|| unknown(text))?)?
                .ok_or_else(|| unknown(text));
        }
        let id =
            self.binding(identity).map(|binding| self.store.bound(&binding)).transpose()?.flatten();
        let conversation = id.map(|id| self.store.conversation(&id)).transpose()?.flatten();
        conversation.ok_or_else(|| {
            Refusal::invalid(
                "This call belongs to no AI session.",
                "Pass the ai_session_id that start_ai_session gave.",
            )
        })
    }

    fn renew(&self, conversation: Conversation) -> Lease {
        self.store.touch_conversation(&conversation.id, self.now());
        self.lease(conversation)
    }

    fn lease(&self, conversation: Conversation) -> Lease {
        let last_active = self.store.last_active(&conversation);
        let expires_at = last_active
            .checked_add(seconds(self.settings.limits.lease_seconds))
            .unwrap_or(Timestamp::MAX);
        Lease { conversation, last_active, expires_at }
    }

    pub(crate) async fn heartbeat(&self, identity: &Identity) -> Result<Lease> {
        self.after_earlier_calls(identity).await?;
        let conversation = self.addressed(identity)?;
        if conversation.ended_at.is_some() {
            Err(ended(&conversation.id))
        } else {
            Ok(self.renew(conversation))
        }
    }

    pub(crate) async fn conversation_status(
        self: &Arc<Self>,
        identity: &Identity,
    ) -> Result<Status> {
        self.after_earlier_calls(identity).await?;
        let lease = self.lease(self.addressed(identity)?);
        self.off_thread(move |keeper| {
            let id = &lease.conversation.id;
            let status = match lease.conversation.ended_at {
                Some(_) => "ended",
                None if keeper.now() >= lease.expires_at => "idle",
                None => "active",
            };
            let (resident, mut memory_bytes, mut disk_bytes) =
                (keeper.resident.bytes_by_session(), 0, 0);
            for session in
                keeper.store.listed_sessions(id)?.iter().filter_map(|key| SessionRecord::id_in(key))
            {
                memory_bytes += resident.get(&session).unwrap_or(&0);
                disk_bytes += keeper.store.session_bytes(&session)?;
            }
            Ok(Status {
                sessions: keeper.list_sessions(Some(id), "", MAX_LISTED)?,
                lease,
                status,
                memory_bytes,
                disk_bytes,
            })
        })
        .await
    }

    /// Ends an AI session and stops its sessions. A repeat finishes an end that was cut short.
    pub(crate) async fn end_conversation(
        self: &Arc<Self>,
        identity: &Identity,
        keep_files: bool,
    ) -> Result<Ending> {
        let place = self.subject(identity).map(|subject| self.arrivals.join(subject));
        let place = self.at_front(place).await?;
        let id = self.addressed(identity)?.id;
        let id = self
            .registering(move |keeper| {
                keeper.store.registry()?.end_conversation(&id, keeper.now())?;
                Ok(id)
            })
            .await?;
        drop(place);
        self.runs.forget_all_of(&id);
        let mut sessions = Vec::new();
        for session in
            self.store.listed_sessions(&id)?.iter().filter_map(|key| SessionRecord::id_in(key))
        {
            sessions.extend(self.find(Some(&id), &session)?);
        }
        sessions.iter().for_each(|session| session.earlier_calls(self).cancel());
        let mut ending = Ending { id, sessions_stopped: 0, kept_files: Vec::new() };
        for session in sessions {
            let stopped = self
                .remove(&Caller::default(), session, Keep { files: keep_files, snapshots: false })
                .await?;
            ending.sessions_stopped += usize::from(stopped.existed);
            ending
                .kept_files
                .extend(stopped.kept_files.filter(|_| ending.kept_files.len() < MAX_LISTED));
        }
        Ok(ending)
    }
}
