//! The tools that look at, copy and save a session's state.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::Listed;
use super::sessions::Started;
use super::{PAGE_SIZE, iso, notice};
use crate::bundle::Variable;
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::Refusal;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::session::{Caller, Limits, RestoreTarget, SessionInfo, language_named};
use crate::store::Snapshot;

/// The most variables in a reply, and the most characters of each text about one. The texts come
/// from the guest, so they are bounded like any output.
const MAX_VARIABLES: usize = 500;
const MAX_SUMMARY: usize = 400;

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionInspect {
    session_id: Option<String>,
    /// Default: all that have run
    language: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Variables {
    variables: Vec<Described>,
    lost_cells: Option<u64>,
    notice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Described {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    summary: String,
    language: &'static str,
}

impl Tool for SessionInspect {
    const NAME: &str = "session_inspect";
    const GROUP: Group = Group::State;
    const EFFECT: Effect = Effect::Reads;
    type Output = Variables;

    fn description(_: &Limits) -> String {
        format!(
            "List a session's variables (up to {MAX_VARIABLES}), each with its type and a short summary, such as a DataFrame's shape and \
             columns. For a full value use execute_code; for files, session_files."
        )
    }

    async fn call(self, call: &ToolCall) -> Result<Variables> {
        let language = self.language.as_deref().map(language_named).transpose()?;
        let (mut variables, mut notices, mut lost_cells) = (Vec::new(), Vec::new(), 0);
        let short = |text: String| {
            if text.chars().count() > MAX_SUMMARY {
                text.chars().take(MAX_SUMMARY).chain(['…']).collect()
            } else {
                text
            }
        };
        for (language, report) in call
            .keeper
            .cells
            .inspect(&call.caller().await?, self.session_id.as_deref(), language)
            .await?
        {
            notices.extend((!report.is_ok()).then(|| {
                format!(
                    "The {} variables could not be listed. {}",
                    language.name,
                    short(report.stderr.text)
                )
            }));
            notices.extend(report.notices);
            lost_cells += report.lost_cells;
            let describe = |Variable { name, kind, summary }| Described {
                name: short(name),
                kind: short(kind),
                summary: short(summary),
                language: language.name,
            };
            variables.extend(report.variables.into_iter().map(describe));
        }
        notices.extend(
            (variables.len() > MAX_VARIABLES).then(|| {
                format!("Only {MAX_VARIABLES} of {} variables are listed.", variables.len())
            }),
        );
        variables.truncate(MAX_VARIABLES);
        Ok(Variables {
            variables,
            lost_cells: Some(lost_cells).filter(|lost| *lost > 0),
            notice: notice(notices),
        })
    }
}

/// Describes a session that has just been filled, with the first page of its files.
async fn filled(call: &ToolCall, caller: &Caller, session: SessionInfo) -> Started {
    let id = session.record.id.to_string();
    // The session exists whether or not it can be listed, and the caller must learn its id.
    let page = call.keeper.files.list(caller, Some(&id), "", String::new(), PAGE_SIZE).await;
    Started::of(
        session,
        page.into_iter().flat_map(|(_, page)| page.items).map(Listed::from).collect(),
    )
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionFork {
    session_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Forked {
    #[serde(flatten)]
    session: Started,
    forked_from: String,
}

impl Tool for SessionFork {
    const NAME: &str = "session_fork";
    const GROUP: Group = Group::State;
    const EFFECT: Effect = Effect::Adds { idempotent: false };
    type Output = Forked;

    fn description(_: &Limits) -> String {
        "Copy a session's variables and files to a new, independent session_id. Use it to try alternatives \
         without loading the data again, and session_stop when done. To come back to a point later use session_snapshot."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Forked> {
        let caller = call.caller().await?;
        let (parent, child) =
            call.keeper.sessions.fork(&caller, self.session_id.as_deref()).await?;
        Ok(Forked { session: filled(call, &caller, child).await, forked_from: parent.to_string() })
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    #[default]
    Save,
    List,
    Restore,
    Delete,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionSnapshot {
    session_id: Option<String>,
    #[serde(default)]
    action: Action,
    /// For restore and delete
    snapshot_id: Option<String>,
    label: Option<String>,
    #[serde(default)]
    replace: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SnapshotReply {
    action: Action,
    session_id: String,
    snapshot_id: Option<String>,
    /// Its `files` is a count after a save and a list after a restore, so it has no one schema.
    #[serde(flatten)]
    #[schemars(skip)]
    details: Details,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details {
    Saved(Saved),
    Listed {
        snapshots: Vec<Saved>,
    },
    Restored {
        #[serde(flatten)]
        session: Started,
        restored_files: u64,
        bytes: u64,
        replaced: bool,
    },
    Deleted {
        deleted: bool,
    },
}

#[derive(Serialize)]
struct Saved {
    snapshot_id: String,
    label: Option<String>,
    created_at: String,
    bytes: u64,
    files: u64,
}

impl From<Snapshot> for Saved {
    fn from(Snapshot { snapshot_id, label, created_at, bytes, files }: Snapshot) -> Self {
        Self {
            snapshot_id: snapshot_id.to_string(),
            label,
            created_at: iso(created_at),
            bytes,
            files,
        }
    }
}

impl Tool for SessionSnapshot {
    const NAME: &str = "session_snapshot";
    const GROUP: Group = Group::State;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: false };
    type Output = SnapshotReply;

    fn description(limits: &Limits) -> String {
        format!(
            "Save (the default), list, restore or delete snapshots of a session's variables and files. Save before a risky step; \
             restarts and timeouts need none. Restore gives a new session_id, or with replace overwrites this session's \
             variables and files; a snapshot can be restored many times. At most {} a session, kept until deleted or \
             session_stop. For a working copy now use session_fork.",
            limits.snapshots
        )
    }

    async fn call(self, call: &ToolCall) -> Result<SnapshotReply> {
        let (keeper, caller, session) =
            (&call.keeper, call.caller().await?, self.session_id.as_deref());
        let snapshot = || {
            self.snapshot_id.as_deref().ok_or_else(|| {
                Refusal::invalid(
                    "`snapshot_id` is missing, and this action needs it.",
                    "Action \"list\" gives the session's snapshots.",
                )
            })
        };
        let (session_id, details) = match self.action {
            Action::Save => keeper
                .snapshots
                .save(&caller, session, self.label)
                .await
                .map(|(id, saved)| (id, Details::Saved(saved.into())))?,
            Action::List => keeper.snapshots.list(&caller, session).await.map(|(id, all)| {
                (id, Details::Listed { snapshots: all.into_iter().map(Saved::from).collect() })
            })?,
            Action::Delete => keeper
                .snapshots
                .delete(&caller, session, snapshot()?)
                .await
                .map(|done| (done.session, Details::Deleted { deleted: done.existed }))?,
            Action::Restore => {
                let target = if self.replace {
                    RestoreTarget::SameSession
                } else {
                    RestoreTarget::NewSession
                };
                let (restored, Snapshot { files, bytes, .. }) =
                    keeper.snapshots.restore(&caller, session, snapshot()?, target).await?;
                let id = restored.record.id.clone();
                (
                    id,
                    Details::Restored {
                        session: filled(call, &caller, restored).await,
                        restored_files: files,
                        bytes,
                        replaced: self.replace,
                    },
                )
            }
        };
        let snapshot_id =
            self.snapshot_id.filter(|_| matches!(self.action, Action::Restore | Action::Delete));
        Ok(SnapshotReply {
            action: self.action,
            session_id: session_id.to_string(),
            snapshot_id,
            details,
        })
    }
}
