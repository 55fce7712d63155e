//! The tool that shows and exports what has run in a session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Paging, cursor, iso, notice};
use crate::kernel::Verdict;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::Refusal;
use crate::mcp::reply::room_for_text;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::mcp::{Result, resources};
use crate::packages::{InstalledPackages, Release};
use crate::sandbox::Captured;
use crate::session::{
    ExportedFile, Fate, KeptFigure, Limits, Origin, Output, PastCell, SessionError, SessionPast,
};
use crate::store::Token;

/// Of each of a cell's outputs: enough to recall it, and for the end of a traceback.
const OUTPUT_BYTES: usize = 600;
const MAX_PACKAGES: usize = 200;
/// An export's notice can name many packages.
const LONGEST_NOTICE: usize = 4096;
/// The most that a message takes for each byte of text, which is for a control character.
const WORST_GROWTH: usize = 13;
const OUTPUT_NOT_KEPT: &str =
    "Its output is not kept (the limit `history_mb`, or a disk that was nearly full).";

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionHistory {
    session_id: Option<String>,
    export: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct History {
    #[schemars(with = "Option<Vec<()>>")]
    cells: Option<Vec<Cell>>,
    #[schemars(with = "Option<Vec<()>>")]
    packages: Option<Vec<Package>>,
    next_cursor: Option<String>,
    // The rest are left out of the schema to keep the tool list small.
    #[schemars(skip)]
    total_cells: Option<usize>,
    #[schemars(skip)]
    session_id: String,
    #[serde(flatten)]
    #[schemars(skip)]
    exported: Option<Exported>,
    #[schemars(skip)]
    notice: Option<String>,
}

#[derive(Serialize)]
struct Exported {
    path: String,
    size: u64,
    resource: Option<String>,
}

#[derive(Serialize)]
struct Package {
    language: &'static str,
    #[serde(flatten)]
    release: Release,
}

#[derive(Serialize)]
struct Cell {
    number: u64,
    language: String,
    code: String,
    verdict: CellVerdict,
    started_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_state: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    figures: Vec<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum CellVerdict {
    Running,
    /// No end was recorded.
    Lost,
    #[serde(untagged)]
    Ended(Verdict),
}

#[derive(Serialize)]
struct Figure {
    resource: String,
}

impl Tool for SessionHistory {
    const NAME: &str = "session_history";
    const GROUP: Group = Group::State;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: true };
    type Output = History;

    fn description(_: &Limits) -> String {
        "List a session's past cells (code, verdict, some output) and installed packages, to pick up earlier work. Or `export` \
         them to a path: a Jupyter notebook (.ipynb) or a script (.py, .sh, .js)."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<History> {
        let (after, size) = (self.after()?, self.paging.size());
        let (caller, id) = (call.caller().await?, self.session_id.as_deref());
        let (histories, limits) = (&call.keeper.histories, &call.keeper.settings().limits);
        if let Some(path) = &self.export {
            return Ok(histories.export(&caller, id, path).await?.into());
        }
        let room = usize::try_from(call.host.text_kb(limits.output_kb) << 10).unwrap_or(usize::MAX);
        let room = room.min(room_for_text(limits) / WORST_GROWTH);
        let mut page = histories.read(&caller, id, move |all| page(all, after, size, room)).await?;
        if limits.history_mb == 0 {
            page.notice =
                Some("This server keeps no history (the limit `history_mb` is 0).".into());
        }
        Ok(page)
    }
}

impl SessionHistory {
    /// The number of the cell that the page begins after.
    fn after(&self) -> Result<u64> {
        let key = self.paging.after()?;
        if key.is_empty() {
            return Ok(0);
        }
        key.parse().map_err(|_| {
            Refusal::invalid(
                "The cursor is from another tool.",
                "Pass the next_cursor of the last page, or none for the first.",
            )
        })
    }
}

/// Up to `size` cells, and fewer if they would take more than `room` bytes. The first always fits.
fn page(
    SessionPast { id, token, past, packages }: SessionPast,
    after: u64,
    size: usize,
    room: usize,
) -> std::result::Result<History, SessionError> {
    let later = &past.cells[past.cells.partition_point(|cell| cell.number <= after)..];
    let (mut cells, mut taken) = (Vec::new(), 0);
    for cell in later.iter().take(size) {
        let cell = Cell::of(cell, past.output(cell)?, &token, room);
        taken += serde_json::to_vec(&cell).map_or(0, |json| json.len());
        if taken > room && !cells.is_empty() {
            break;
        }
        cells.push(cell);
    }
    let last = cells.last().filter(|_| cells.len() < later.len());
    let mut history = History {
        next_cursor: cursor(last.map(|last| last.number.to_string())),
        cells: Some(cells),
        total_cells: Some(past.cells.len()),
        session_id: id.to_string(),
        ..History::default()
    };
    if after == 0 {
        let mut packages = Package::all(packages);
        let unlisted = packages.len().checked_sub(MAX_PACKAGES).filter(|more| *more > 0);
        let unlisted = unlisted.map(|more| format!("{more} more packages are in /packages."));
        packages.truncate(MAX_PACKAGES);
        history.packages = Some(packages);
        history.notice = notice(past.describe_missing().into_iter().chain(unlisted));
    }
    Ok(history)
}

impl Cell {
    fn of(cell: &PastCell, output: Option<Output<'_>>, token: &Token, room: usize) -> Self {
        let shorten = |text: &str| Captured::of(text, OUTPUT_BYTES).text;
        let code = Captured::of(&cell.start.code, room);
        let mut notices = Vec::from_iter(cell.describe_fate().map(String::from));
        notices.extend(code.cut_from.map(|_| "Its code is cut here; an export has it all.".into()));
        notices.extend(output.is_none().then(|| OUTPUT_NOT_KEPT.into()));
        let Output { stdout, stderr, result, notices: own, figures } = output.unwrap_or_default();
        notices.extend(notice(own.into_owned()).as_deref().map(shorten));
        let figures = figures.into_iter().map(|figure| Figure {
            resource: resources::figure_uri(&KeptFigure { token: token.clone(), id: figure.id }),
        });
        Self {
            number: cell.number,
            language: cell.start.language.to_string(),
            code: code.text,
            verdict: match (cell.end, cell.fate) {
                (Some(end), _) => CellVerdict::Ended(end.verdict),
                (None, Fate::Running) => CellVerdict::Running,
                (None, _) => CellVerdict::Lost,
            },
            started_at: iso(cell.start.at),
            entry_file: match &cell.start.origin {
                Origin::Script { path, .. } => Some(path.clone()),
                Origin::Cell { .. } => None,
            },
            session_state: match cell.fate {
                Fate::RolledBack => Some("rolled_back"),
                Fate::Lost => Some("lost"),
                Fate::Kept | Fate::Running | Fate::Unsettled => None,
            },
            stdout: (!stdout.is_empty()).then(|| shorten(&stdout)),
            stderr: (!stderr.is_empty()).then(|| shorten(&stderr)),
            result: result.as_deref().map(shorten),
            figures: figures.collect(),
            notice: notice(notices),
        }
    }
}

impl Package {
    fn all(InstalledPackages { python, node }: InstalledPackages) -> Vec<Self> {
        let python = python.into_iter().map(|release| Self { language: "python3", release });
        python.chain(node.into_iter().map(|release| Self { language: "node", release })).collect()
    }
}

impl From<ExportedFile> for History {
    fn from(ExportedFile { session, path, size, artifact, notices }: ExportedFile) -> Self {
        let resource = artifact.as_ref().map(resources::uri);
        Self {
            session_id: session.to_string(),
            exported: Some(Exported { path: path.to_string(), size, resource }),
            notice: notice(notices).map(|text| Captured::of(&text, LONGEST_NOTICE).text),
            ..Self::default()
        }
    }
}
