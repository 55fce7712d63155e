//! Reads a history's events, and works out what became of each cell.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use super::entries::{End, Event, Origin, Output, Start};
use crate::packages::Release;
use crate::store::{HistoryReader, LineKind, LineOffset, SessionId, Store};

/// What became of a cell, and of what it did to the variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Kept,
    RolledBack,
    /// A later job found that it had never been saved.
    Lost,
    Running,
    /// Its checkpoint is not known to have been written, and no later cell has told.
    Unsettled,
}

pub(crate) struct PastCell {
    pub(crate) number: u64,
    pub(crate) start: Start<'static>,
    /// Absent while it runs, and if its server died first.
    pub(crate) end: Option<End>,
    pub(crate) fate: Fate,
    output: Option<LineOffset>,
}

/// A session's history. Outputs stay on the disk until they are asked for.
pub(crate) struct Past {
    pub(crate) cells: Vec<PastCell>,
    /// Each Python package that was installed between cells, with the number of the cell before.
    pub(super) installs: Vec<(u64, Release)>,
    /// How many cells are known to have run and are not here.
    missing: u64,
    file: HistoryReader,
}

/// The cells that one interpreter's variables come from.
#[derive(Default)]
struct Lineage {
    /// For each, how many came before it in the interpreter, and its index in [`Past::cells`].
    cells: Vec<(u64, usize)>,
    started: u64,
}

impl Lineage {
    fn lose(&mut self, lost: Range<u64>, all: &mut [PastCell]) {
        let [first, end] = [lost.start, lost.end]
            .map(|bound| self.cells.partition_point(|(earlier, _)| *earlier < bound));
        for (_, index) in self.cells.drain(first..end.max(first)) {
            if all[index].fate != Fate::RolledBack {
                all[index].fate = Fate::Lost;
            }
        }
    }

    /// Once a later cell has ended without telling of their loss, the cells before it are kept.
    fn confirm(&self, all: &mut [PastCell]) {
        for (_, index) in self.cells.iter().rev().skip(1) {
            if all[*index].fate != Fate::Unsettled {
                break;
            }
            all[*index].fate = Fate::Kept;
        }
    }
}

impl Past {
    /// `is_busy` says whether the session is running a cell, and may first wait for a checkpoint.
    pub(super) fn read(
        store: &Store,
        session: &SessionId,
        is_busy: impl FnOnce() -> bool,
    ) -> io::Result<Self> {
        let first = Self::scan(store.read_history(session)?)?;
        let Some(last) = first.cells.last().filter(|last| last.fate == Fate::Unsettled) else {
            return Ok(first);
        };
        let (number, is_busy) = (last.number, is_busy());
        drop(first);
        let mut past = Self::scan(store.read_history(session)?)?;
        if let Some(last) = past.cells.last_mut().filter(|last| last.fate == Fate::Unsettled)
            && (is_busy || last.number != number)
        {
            last.fate = if last.end.is_some() { Fate::Kept } else { Fate::Running };
        }
        Ok(past)
    }

    fn scan(file: HistoryReader) -> io::Result<Self> {
        let (mut cells, mut installs, mut missing) = (Vec::<PastCell>::new(), Vec::new(), 0);
        let mut lineages = HashMap::<String, Lineage>::new();
        file.for_each(|line, offset| {
            let number = line.number;
            let cell = cells.last_mut().filter(|cell| cell.number == number);
            if line.kind == LineKind::Output {
                return cell.into_iter().for_each(|cell| cell.output = Some(offset));
            }
            match (line.parse(), cell) {
                (Some(Event::Started(start)), _) => {
                    if let Origin::Cell { earlier_cells } = start.origin {
                        let lineage = lineages.entry(start.language.to_string()).or_default();
                        lineage.lose(earlier_cells..u64::MAX, &mut cells);
                        missing += earlier_cells.saturating_sub(lineage.started);
                        lineage.started = earlier_cells + 1;
                        lineage.cells.push((earlier_cells, cells.len()));
                    }
                    let fate = Fate::Unsettled;
                    cells.push(PastCell { number, start, end: None, fate, output: None });
                }
                (Some(Event::Ended(end)), Some(cell)) => {
                    cell.end = Some(end);
                    if end.rolled_back {
                        cell.fate = Fate::RolledBack;
                    } else if cell.is_script() {
                        cell.fate = Fate::Kept;
                    }
                    if let Some(lineage) = lineages.get(&*cell.start.language)
                        && !cell.is_script()
                    {
                        lineage.confirm(&mut cells);
                    }
                }
                (Some(Event::Settled), Some(cell)) if cell.fate == Fate::Unsettled => {
                    cell.fate = Fate::Kept;
                }
                (Some(Event::Lost { language, cells: lost }), _) => {
                    lineages.entry(language.into()).or_default().lose(lost, &mut cells);
                }
                (Some(Event::Installed(releases)), _) => {
                    installs.extend(releases.iter().map(|release| (number, release.clone())));
                }
                _ => {}
            }
        })?;
        Ok(Self { cells, installs, missing, file })
    }

    /// Gives `None` if the cell showed something that is not kept.
    pub(crate) fn output(&self, cell: &PastCell) -> io::Result<Option<Output<'static>>> {
        match cell.output {
            Some(offset) => self.file.parse_at(offset),
            None => Ok((!cell.lacks_output()).then(Output::default)),
        }
    }

    /// Says how many cells are missing, if any are.
    pub(crate) fn describe_missing(&self) -> Option<String> {
        let cells = if self.missing == 1 { "cell is" } else { "cells are" };
        (self.missing > 0).then(|| {
            format!(
                "{} earlier {cells} not in the history: dropped (the limit `history_mb`), damaged, or run while none was kept.",
                self.missing
            )
        })
    }
}

impl PastCell {
    pub(crate) fn is_script(&self) -> bool {
        matches!(self.start.origin, Origin::Script { .. })
    }

    pub(super) fn lacks_output(&self) -> bool {
        self.output.is_none() && self.end.is_some_and(|end| end.had_output)
    }

    /// A sentence on its fate, unless it ended and was kept or rolled back, which its output tells.
    pub(crate) fn describe_fate(&self) -> Option<&'static str> {
        Some(match (self.fate, self.end) {
            (Fate::Running, _) | (Fate::Kept | Fate::RolledBack, Some(_)) => return None,
            (Fate::Kept | Fate::RolledBack, None) => {
                "It ran, but the record of how it ended is missing."
            }
            (Fate::Unsettled, None) => {
                "It has no recorded end: its server died while it ran, or the disk was full. Files that it wrote stay written."
            }
            (Fate::Unsettled, Some(_)) => {
                "Its variables may not have been saved. The next cell in its language says so if they were lost."
            }
            (Fate::Lost, _) => {
                "What it did to the variables was lost, as in a crash of the server. Files that it wrote stay written."
            }
        })
    }
}
