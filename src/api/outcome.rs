//! What a session gives back.

use crate::kernel::{self, CellReport};
use crate::session::{CellResult, SessionState};

/// What came of a cell.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub verdict: Verdict,
    /// The status that a process would have had: 0 for success, 1 for an exception.
    pub exit_code: i32,
    /// What it printed.
    pub stdout: String,
    /// What it printed as errors, and the trace of an exception.
    pub stderr: String,
    /// Its last expression, as the language prints it.
    pub result: Option<String>,
    /// Whether `stdout`, `stderr` or `result` lost its middle to the limit `output_kb`.
    pub truncated: bool,
    /// The figures that it drew, as PNG.
    pub figures: Vec<Vec<u8>>,
    /// Whether the variables went back to before the cell, as after a crash. Files never do.
    pub rolled_back: bool,
    /// A sentence on each unusual thing, such as a limit that refused the cell a file.
    pub notices: Vec<String>,
}

/// How a cell ended. The session can go on after any of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It ran to its end, or exited with 0.
    Finished,
    /// It raised an exception, exited with another status, or crashed.
    Failed,
    /// It reached the limit `timeout_seconds`.
    TimedOut,
    /// It failed because a limit refused it memory.
    OutOfMemory,
    /// It was stopped by [`Session::interrupt`](super::Session::interrupt).
    Interrupted,
}

/// One of a session's variables.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// The language whose interpreter holds it, such as `python3`.
    pub language: String,
    /// Its name.
    pub name: String,
    /// The name of its type, such as `DataFrame`.
    pub type_name: String,
    /// A short description for a person: a small value, or a table's shape and columns.
    pub summary: String,
}

impl Outcome {
    pub(super) fn of(CellResult { report, session, .. }: CellResult) -> Self {
        let CellReport { stdout, stderr, result, notices, .. } = report;
        let truncated =
            [&stdout, &stderr].into_iter().chain(&result).any(|text| text.cut_from.is_some());
        Self {
            verdict: match report.verdict {
                _ if report.cancelled => Verdict::Interrupted,
                kernel::Verdict::Finished | kernel::Verdict::OutputCut => Verdict::Finished,
                kernel::Verdict::Failed => Verdict::Failed,
                kernel::Verdict::OutOfTime => Verdict::TimedOut,
                kernel::Verdict::OutOfMemory => Verdict::OutOfMemory,
            },
            exit_code: report.exit_code,
            truncated,
            stdout: stdout.text,
            stderr: stderr.text,
            result: result.map(|result| result.text),
            figures: report.figures,
            rolled_back: matches!(session, Some((_, SessionState::RolledBack))),
            notices,
        }
    }
}
