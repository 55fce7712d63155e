//! The tools that list files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ran::Made;
use super::{Paging, cursor};
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::session::Limits;
use crate::workspace::{Entry, Kind};

#[derive(Serialize, JsonSchema)]
pub(super) struct Listed {
    path: String,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
}

impl From<(Entry, u64)> for Listed {
    fn from((entry, size): (Entry, u64)) -> Self {
        match entry.kind {
            Kind::Folder => Self { path: entry.name + "/", kind: "dir", size: None },
            _ => Self { path: entry.name, kind: "file", size: Some(size) },
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionFiles {
    session_id: Option<String>,
    #[serde(default)]
    path: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Folder {
    path: String,
    files: Vec<Listed>,
    next_cursor: Option<String>,
}

impl Tool for SessionFiles {
    const NAME: &str = "session_files";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    type Output = Folder;

    fn description(_: &Limits) -> String {
        "List one folder, with sizes: by default the workspace. The file tools also take the paths of /tmp, /packages and mounts. For every file at any depth use session_artifacts.".into()
    }

    async fn call(self, call: &ToolCall) -> Result<Folder> {
        let (after, size) = (self.paging.after()?, self.paging.size());
        let (caller, id) = (call.caller().await?, self.session_id.as_deref());
        let (path, page) = call.keeper.files.list(&caller, id, &self.path, after, size).await?;
        Ok(Folder {
            path: path.to_string(),
            files: page.items.into_iter().map(Listed::from).collect(),
            next_cursor: cursor(page.next),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionArtifacts {
    session_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Artifacts {
    session_id: String,
    artifacts: Vec<Made>,
    next_cursor: Option<String>,
}

impl Tool for SessionArtifacts {
    const NAME: &str = "session_artifacts";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    type Output = Artifacts;

    fn description(_: &Limits) -> String {
        "List every workspace file at any depth, with its resource URI, to hand results to the user. For one folder use session_files.".into()
    }

    async fn call(self, call: &ToolCall) -> Result<Artifacts> {
        let (id, page) = call
            .keeper
            .files
            .artifacts(
                &call.caller().await?,
                self.session_id.as_deref(),
                self.paging.after()?,
                self.paging.size(),
            )
            .await?;
        Ok(Artifacts {
            session_id: id.to_string(),
            artifacts: page.items.iter().map(Made::from).collect(),
            next_cursor: cursor(page.next),
        })
    }
}
