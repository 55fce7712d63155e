//! The tools that start, list and stop sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::Listed;
use super::{Paging, cursor, iso};
use crate::language::Language;
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::session::{Limits, SessionInfo, language_named};
use crate::store::Keep;
use crate::workspace::GuestPath;

#[derive(Serialize, JsonSchema)]
pub(super) struct Started {
    session_id: String,
    language: String,
    stateful: bool,
    available: bool,
    /// Where code finds the workspace.
    workdir: String,
    files: Vec<Listed>,
    notice: Option<String>,
}

impl Started {
    pub(super) fn of(
        SessionInfo { record, stateful, .. }: SessionInfo,
        files: Vec<Listed>,
    ) -> Self {
        let notice = (!stateful).then(|| format!("{} code cannot run here. The session keeps files, and can run the languages that list_languages marks available.", record.language));
        Self {
            session_id: record.id.to_string(),
            language: record.language,
            stateful,
            available: stateful,
            workdir: GuestPath::workspace().to_string(),
            files,
            notice,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionStart {
    /// Default python3
    language: Option<String>,
}

impl Tool for SessionStart {
    const NAME: &str = "session_start";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Adds { idempotent: false };
    type Output = Started;

    fn description(limits: &Limits) -> String {
        format!(
            "Start an empty session, whose files and variables persist. Pass its session_id to execute_code and \
             the file tools. Each call makes another (up to {}), so reuse an id to carry on, even after a restart; it never \
             expires until session_stop. Not needed if the conversation has a default session.",
            limits.sessions
        )
    }

    async fn call(self, call: &ToolCall) -> Result<Started> {
        let language = self.language.as_deref().map_or(Ok(Language::default()), language_named)?;
        Ok(Started::of(
            call.keeper.sessions.start(&call.caller().await?, language).await?,
            Vec::new(),
        ))
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Summary {
    session_id: String,
    language: String,
    stateful: bool,
    workdir: String,
    /// Always true: a session on disk wakes on its next call.
    alive: bool,
    default: bool,
    created_at: String,
}

impl From<SessionInfo> for Summary {
    fn from(SessionInfo { record, stateful, is_default }: SessionInfo) -> Self {
        let workdir = GuestPath::workspace().to_string();
        Self {
            session_id: record.id.to_string(),
            language: record.language,
            stateful,
            workdir,
            alive: true,
            default: is_default,
            created_at: iso(record.created_at),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionList(Paging);

#[derive(Serialize, JsonSchema)]
pub(super) struct Sessions {
    sessions: Vec<Summary>,
    next_cursor: Option<String>,
}

impl Tool for SessionList {
    const NAME: &str = "session_list";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    type Output = Sessions;

    fn description(_: &Limits) -> String {
        "List this conversation's sessions, oldest first, to find a session_id again. For a session's files use session_files."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Sessions> {
        let page = call
            .keeper
            .sessions
            .list(&call.caller().await?, self.0.after()?, self.0.size())
            .await?;
        Ok(Sessions {
            sessions: page.items.into_iter().map(Summary::from).collect(),
            next_cursor: cursor(page.next),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionStop {
    session_id: String,
    #[serde(default)]
    keep_files: bool,
    #[serde(default)]
    keep_snapshots: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Stopped {
    session_id: String,
    deleted: bool,
    snapshots_deleted: usize,
    /// Where the kept files are, on the server.
    path: Option<String>,
}

impl Tool for SessionStop {
    const NAME: &str = "session_stop";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: true };
    type Output = Stopped;

    fn description(_: &Limits) -> String {
        "Delete a session for good: its running cells, variables, snapshots and files, but never a mount. keep_files leaves the \
         files on the server, at `path`. Not needed to free memory or to stop a cell. A repeat gives deleted: false."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Stopped> {
        let keep = Keep { files: self.keep_files, snapshots: self.keep_snapshots };
        let stopped =
            call.keeper.sessions.stop(&call.caller().await?, &self.session_id, keep).await?;
        let path = stopped.kept_files.map(|path| path.display().to_string());
        Ok(Stopped {
            session_id: self.session_id,
            deleted: stopped.existed,
            snapshots_deleted: stopped.snapshots_deleted,
            path,
        })
    }
}
