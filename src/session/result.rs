//! What a caller is told of code that has run.

use serde::{Deserialize, Serialize};

use super::KeptFigure;
use super::open::OpenSession;
use crate::kernel::{CellReport, Execution};
use crate::store::{FigureId, SessionId, Token};
use crate::workspace::{ClientFiles, WorkspacePath};

/// The most written files that one result names, so that a cell that writes thousands has a short one.
const MAX_ARTIFACTS: usize = 50;

/// What has become of a session's variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SessionState {
    Kept,
    RolledBack,
    Reset,
}

/// A file in a workspace, with what is needed to read it as a resource.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Artifact {
    pub(crate) token: Token,
    pub(crate) path: WorkspacePath,
    pub(crate) size: u64,
}

/// A cell's report, and what the cell did to its session. Part of the stored format, as the result
/// of a background run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CellResult {
    #[serde(flatten)]
    pub(crate) report: CellReport,
    /// Absent for code that ran in no session, of which nothing is kept.
    pub(crate) session: Option<(SessionId, SessionState)>,
    /// The files that it wrote.
    pub(crate) artifacts: Vec<Artifact>,
    /// How many written files `artifacts` had no room for.
    pub(crate) more_artifacts: usize,
    /// One for each of the report's figures, if the history has kept them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) kept_figures: Vec<KeptFigure>,
}

impl CellResult {
    pub(super) fn in_session(
        execution: Execution,
        session: &OpenSession,
        figures: Vec<FigureId>,
    ) -> Self {
        let Execution { report, activity, rolled_back } = execution;
        let (mut written, files) =
            (activity.artifacts(), ClientFiles::new(&session.workspace, &[]));
        let with_size = |path: WorkspacePath| {
            let size = files.stat(&path.in_guest().into()).ok()?.size;
            Some(Artifact { token: session.record.token.clone(), path, size })
        };
        let artifacts = written.by_ref().filter_map(with_size).take(MAX_ARTIFACTS).collect();
        let state = if rolled_back { SessionState::RolledBack } else { SessionState::Kept };
        let keep = |id| KeptFigure { token: session.record.token.clone(), id };
        let kept_figures = figures.into_iter().map(keep).collect();
        let session = Some((session.record.id.clone(), state));
        Self { report, session, artifacts, more_artifacts: written.count(), kept_figures }
    }

    pub(super) fn without_session(execution: Execution) -> Self {
        Self {
            report: execution.report,
            session: None,
            artifacts: Vec::new(),
            more_artifacts: 0,
            kept_figures: Vec::new(),
        }
    }
}
