//! The tools for a conversation as a whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sessions::Summary;
use super::{cursor, iso, period};
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::session::{Lease, Limits};
use crate::store::Keep;

#[derive(Serialize, JsonSchema)]
pub(super) struct Leased {
    ai_session_id: String,
    workflow_id: String,
    lease_expires_at: String,
}

impl From<Lease> for Leased {
    fn from(Lease { conversation, expires_at, .. }: Lease) -> Self {
        Self {
            ai_session_id: conversation.id.to_string(),
            workflow_id: conversation.workflow_id,
            lease_expires_at: iso(expires_at),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct StartAiSession {
    /// Any text; only a retry hint
    session_key: Option<String>,
    /// Generated if omitted
    workflow_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Begun {
    #[serde(flatten)]
    lease: Leased,
    reused: bool,
    notice: &'static str,
}

impl Tool for StartAiSession {
    const NAME: &str = "start_ai_session";
    const GROUP: Group = Group::AiSessions;
    const EFFECT: Effect = Effect::Adds { idempotent: true };
    const IN_CONVERSATION: bool = false;
    type Output = Begun;

    fn description(limits: &Limits) -> String {
        format!(
            "Give this conversation its own private variables and files. Call it once, then pass ai_session_id on every call; \
             execute_code then remembers without session_start. Not needed if the host marks chats (as with openai/session). Each call makes a new one (up to {}), except a retry with the same session_key \
             and workflow_id within {}; to carry on, reuse the id, not the key. Unused for {} it goes idle but loses nothing; \
             only end_ai_session deletes it.",
            limits.ai_sessions,
            period(limits.retry_seconds),
            period(limits.lease_seconds)
        )
    }

    async fn call(self, call: &ToolCall) -> Result<Begun> {
        let (key, workflow) = (self.session_key.as_deref(), self.workflow_id.as_deref());
        let started =
            call.keeper.conversations.start(call.identity.marker.as_ref(), key, workflow).await?;
        Ok(Begun {
            lease: started.lease.into(),
            reused: started.reused,
            notice: "Pass this ai_session_id on every call.",
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AiSessionHeartbeat {}

impl Tool for AiSessionHeartbeat {
    const NAME: &str = "ai_session_heartbeat";
    const GROUP: Group = Group::AiSessions;
    const EFFECT: Effect = Effect::Adds { idempotent: true };
    type Output = Leased;

    fn description(limits: &Limits) -> String {
        format!(
            "Renew the AI session's {} lease. Rarely needed: ordinary calls renew it, and a lapse only frees memory. To look \
             without renewing use get_ai_session_status.",
            period(limits.lease_seconds)
        )
    }

    async fn call(self, call: &ToolCall) -> Result<Leased> {
        Ok(call.keeper.conversations.heartbeat(&call.identity).await?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetAiSessionStatus {}

#[derive(Serialize, JsonSchema)]
pub(super) struct Status {
    #[serde(flatten)]
    lease: Leased,
    status: &'static str,
    created_at: String,
    last_active_at: String,
    ended_at: Option<String>,
    sessions: Vec<Summary>,
    /// For `session_list`, if there are more sessions.
    next_cursor: Option<String>,
    memory_bytes: u64,
    disk_bytes: u64,
}

impl Tool for GetAiSessionStatus {
    const NAME: &str = "get_ai_session_status";
    const GROUP: Group = Group::AiSessions;
    const EFFECT: Effect = Effect::Reads;
    type Output = Status;

    fn description(_: &Limits) -> String {
        "Show whether the AI session is active, idle (its next call wakes it whole) or ended, with its sessions, memory and \
         disk use. Creates nothing and renews no lease."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Status> {
        let found = call.keeper.conversations.status(&call.identity).await?;
        let conversation = &found.lease.conversation;
        Ok(Status {
            status: found.state.name(),
            created_at: iso(conversation.created_at),
            last_active_at: iso(found.lease.last_active),
            ended_at: conversation.ended_at.map(iso),
            lease: found.lease.into(),
            sessions: found.sessions.items.into_iter().map(Summary::from).collect(),
            next_cursor: cursor(found.sessions.next),
            memory_bytes: found.usage.memory_bytes,
            disk_bytes: found.usage.disk_bytes,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct EndAiSession {
    #[serde(default)]
    keep_files: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Ended {
    ai_session_id: String,
    status: &'static str,
    sessions_stopped: usize,
    /// Where the kept files are, on the server.
    paths: Option<Vec<String>>,
}

impl Tool for EndAiSession {
    const NAME: &str = "end_ai_session";
    const GROUP: Group = Group::AiSessions;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: true };
    type Output = Ended;

    fn description(_: &Limits) -> String {
        "End the AI session for good: cancels its runs and deletes all its variables, snapshots and, unless keep_files, files. \
         Use it only when the user is done, not between turns; for one session use session_stop. The id is refused \
         afterwards, and a host-marked chat begins afresh. Safe to repeat."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Ended> {
        let keep = Keep { files: self.keep_files, snapshots: false };
        let ending = call.keeper.conversations.end(&call.identity, keep).await?;
        let paths = self
            .keep_files
            .then(|| ending.kept_files.iter().map(|path| path.display().to_string()).collect());
        Ok(Ended {
            ai_session_id: ending.id.to_string(),
            status: "ended",
            sessions_stopped: ending.sessions_stopped,
            paths,
        })
    }
}
