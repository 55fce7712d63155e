//! The background runs that this process has taken, and what is stored of each.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use super::{CellResult, Limits, Result, SessionError};
use crate::kernel::Progress;
use crate::sandbox::{Captured, Stream};
use crate::store::{AiSessionId, RunId, RunRecord};

/// An error as the face that submitted the run would send it. This layer only stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct WordedError(pub(crate) serde_json::Value);

/// A run's result in its face's words. It is stored in words, not as a [`SessionError`], because
/// servers of other releases read it and pass it on.
pub(crate) type WordedResult = std::result::Result<CellResult, WordedError>;

/// How a run ended. Part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RunEnd {
    pub(super) at: Timestamp,
    pub(super) cancelled: bool,
    pub(super) result: WordedResult,
}

/// What a run has printed so far. Part of the stored format.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Printed {
    pub(crate) stdout: Captured,
    pub(crate) stderr: Captured,
}

pub(super) struct Run {
    pub(super) record: RunRecord,
    pub(super) progress: Arc<Progress>,
    pub(super) cancel: CancellationToken,
    end: SetOnce<(RunEnd, SizeGuard)>,
}

impl Run {
    pub(super) fn new(
        record: RunRecord,
        progress: Arc<Progress>,
        cancel: CancellationToken,
    ) -> Self {
        Self { record, progress, cancel, end: SetOnce::new() }
    }

    pub(super) fn end(&self) -> Option<&RunEnd> {
        self.end.get().map(|(end, _)| end)
    }

    pub(super) async fn wait_for_end(&self) {
        self.end.wait().await;
    }

    pub(super) fn printed(&self) -> Printed {
        let [stdout, stderr] =
            [Stream::Stdout, Stream::Stderr].map(|stream| self.progress.output.so_far(stream));
        Printed { stdout, stderr }
    }
}

#[derive(Default)]
pub(super) struct RunTable {
    runs: Mutex<HashMap<RunId, Arc<Run>>>,
    /// The size of the results that are held.
    result_bytes: Arc<AtomicU64>,
}

/// Counts one result in [`RunTable::result_bytes`] until it is dropped.
struct SizeGuard {
    total: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for SizeGuard {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl RunTable {
    /// The run `id`, if this process has taken it for `owner`.
    pub(super) fn get(&self, owner: Option<&AiSessionId>, id: &RunId) -> Option<Arc<Run>> {
        self.runs.lock().get(id).filter(|run| run.record.owner.as_ref() == owner).cloned()
    }

    pub(super) fn admit(&self, run: &Arc<Run>, limits: &Limits) -> Result<()> {
        let mut runs = self.runs.lock();
        if runs.len() as u64 >= limits.runs {
            return Err(SessionError::TooManyRuns { limit: limits.runs });
        }
        if self.result_bytes.load(Ordering::Relaxed) >= limits.runs_mb << 20 {
            return Err(SessionError::RunResultsTooLarge { limit_mb: limits.runs_mb });
        }
        runs.insert(run.record.id.clone(), run.clone());
        Ok(())
    }

    /// Records the run's end, and wakes those who wait for it.
    pub(super) fn finish(&self, run: &Run, end: RunEnd) {
        let bytes = end.result.as_ref().map_or(0, |CellResult { report, .. }| {
            // The run's `Progress` holds the streams too.
            let streams = 2 * (report.stdout.text.len() + report.stderr.text.len());
            let echoed = report.result.as_ref().map_or(0, |result| result.text.len());
            (streams + echoed + report.figures.iter().map(Vec::len).sum::<usize>()) as u64
        });
        self.result_bytes.fetch_add(bytes, Ordering::Relaxed);
        let _ = run.end.set((end, SizeGuard { total: self.result_bytes.clone(), bytes }));
    }

    pub(super) fn forget_ended(&self, before: Timestamp) {
        self.runs.lock().retain(|_, run| run.end().is_none_or(|end| end.at > before));
    }

    /// Drops the runs of an AI session that has ended. They are cancelled with its sessions.
    pub(super) fn forget_all_of(&self, owner: &AiSessionId) {
        self.runs.lock().retain(|_, run| run.record.owner.as_ref() != Some(owner));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::RunEnd;

    /// Servers of several releases may share a state folder, and each reads the others' runs.
    #[test]
    fn a_runs_end_is_read_and_written_as_format_1_has_it() {
        let ran = json!({
            "verdict": "OK", "exit_code": 0, "cancelled": false,
            "stdout": {"text": "a", "cut_from": 9}, "stderr": {"text": "", "cut_from": null},
            "result": null, "figures": ["AAEC"],
            "variables": [{"name": "n", "type": "int", "summary": "1"}],
            "timeout": {"secs": 50, "nanos": 0}, "duration": {"secs": 0, "nanos": 7},
            "peak_memory": 65536,
            "session": ["python3-0123456789abcdef0123", "rolled_back"],
            "artifacts": [{"token": "0123456789abcdef0123456789abcdef", "path": "a.txt", "size": 1}],
            "more_artifacts": 2, "lost_cells": 1, "notices": ["A sentence."],
        });
        let refused = json!({
            "code": "worker_failure", "error": "A cause.", "remedy": "A remedy.",
            "session_state": "reset",
        });
        for result in [json!({"Ok": ran}), json!({"Err": refused})] {
            let stored =
                json!({"at": "2026-01-01T00:00:00Z", "cancelled": false, "result": result});
            let end: RunEnd = serde_json::from_str(&stored.to_string()).unwrap();
            assert_eq!(json!(end), stored);
        }
    }
}
