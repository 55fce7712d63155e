//! What the lines of a history hold. All of this is part of the stored format.

use std::borrow::Cow;
use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::kernel::Verdict;
use crate::packages::Release;
use crate::store::FigureId;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event<'a> {
    Started(Start<'a>),
    Ended(End),
    /// What the cell did to the variables is on the disk, or has been rolled back.
    Settled,
    /// These cells of `language`, by their `earlier_cells`, were never saved.
    Lost {
        language: Cow<'a, str>,
        cells: Range<u64>,
    },
    /// Python packages were installed between this cell and the next.
    Installed(Cow<'a, [Release]>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Start<'a> {
    pub(crate) language: Cow<'a, str>,
    /// For a script, the text that its file had.
    pub(crate) code: Cow<'a, str>,
    pub(crate) at: Timestamp,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub(crate) stdin: Cow<'a, str>,
    #[serde(flatten)]
    pub(crate) origin: Origin,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Origin {
    /// With the count, from the checkpoint log, of the cells that its interpreter had started
    /// before it. A count that jumps shows that cells are missing, and one that goes back shows a loss.
    Cell {
        earlier_cells: u64,
    },
    Script {
        path: String,
        args: Vec<String>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct End {
    pub(crate) verdict: Verdict,
    pub(crate) exit_code: i32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) cancelled: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rolled_back: bool,
    /// Tells a cell that showed nothing from one whose output is no longer kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) had_output: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Output<'a> {
    pub(crate) stdout: Cow<'a, str>,
    pub(crate) stderr: Cow<'a, str>,
    pub(crate) result: Option<Cow<'a, str>>,
    pub(crate) notices: Cow<'a, [String]>,
    pub(crate) figures: Vec<Figure>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Figure {
    pub(crate) id: FigureId,
    /// In base64.
    pub(crate) png: String,
}

impl Output<'_> {
    /// Its size, less what JSON adds. Zero only if there is nothing to show.
    pub(super) fn bytes(&self) -> u64 {
        let result = self.result.as_ref().map_or(0, |result| result.len() + 1);
        let rest = self.notices.iter().chain(self.figures.iter().map(|figure| &figure.png));
        let rest: usize = rest.map(String::len).sum();
        (self.stdout.len() + self.stderr.len() + result + rest) as u64
    }
}
