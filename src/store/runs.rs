//! Background runs on disk, so that any server can look at one or ask it to stop.
//!
//! A run's record is found by its id alone. Its output lies in its session's folder, and goes with
//! that.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ids::ProcessId;
use super::records::{read_hint, read_record};
use super::{AiSessionId, RunId, SessionId, Store, StoreError, names};
use crate::workspace::{if_present, persist};

const RUNS: &str = "runs";
const OUTPUT: &str = "output.json";
const END: &str = "end.json";
const CANCEL: &str = "cancel";

/// What never changes about a run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RunRecord {
    pub(crate) id: RunId,
    pub(crate) owner: Option<AiSessionId>,
    pub(crate) session: Option<SessionId>,
    pub(crate) started_at: Timestamp,
    /// When it runs out of time if it does not have to wait for its session.
    pub(crate) deadline: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    record: RunRecord,
    process: ProcessId,
}

/// A run that was found on the disk.
pub(crate) struct FoundRun {
    pub(crate) record: RunRecord,
    /// Whether the process that took it was still alive, before anything else of it was read.
    pub(crate) has_server: bool,
}

impl Store {
    fn run_record(&self, id: &RunId) -> PathBuf {
        self.root.join(RUNS).join(id).with_extension("json")
    }

    fn run_folder(&self, run: &RunRecord) -> PathBuf {
        let above = run.session.as_ref().map_or(self.root.clone(), |id| self.session_folder(id));
        above.join(RUNS).join(&run.id)
    }

    /// Records that this process has taken the run.
    pub(crate) fn begin_run(&self, record: &RunRecord) -> Result<(), StoreError> {
        let stored = Stored { record: record.clone(), process: self.process_id()? };
        fs::create_dir_all(self.root.join(RUNS))?;
        // First, so that the folder is never there without a record by which to delete it.
        self.put(&self.run_record(&record.id), &stored)?;
        let folder = self.run_folder(record);
        // One at a time, so as not to make the folder of a session that has just been stopped.
        let _ = folder.parent().map(fs::create_dir);
        fs::create_dir(&folder)?;
        self.sync_soon(&folder);
        Ok(())
    }

    pub(crate) fn find_run(&self, id: &RunId) -> Result<Option<FoundRun>, StoreError> {
        let Some(Stored { record, process }) = read_hint(&self.run_record(id))? else {
            return Ok(None);
        };
        let has_server = self.is_alive(&process)?;
        Ok(self.run_folder(&record).exists().then_some(FoundRun { record, has_server }))
    }

    /// Replaces what the run has printed so far. This is often, so it is not flushed.
    pub(crate) fn note_run_output(
        &self,
        run: &RunRecord,
        output: &impl Serialize,
    ) -> Result<(), StoreError> {
        let file = tempfile::NamedTempFile::new_in(self.staging_folder()?)?.into_temp_path();
        fs::write(&file, serde_json::to_vec(output).map_err(std::io::Error::from)?)?;
        Ok(persist(file, &self.run_folder(run).join(OUTPUT))?)
    }

    pub(crate) fn run_output<T: DeserializeOwned>(
        &self,
        run: &RunRecord,
    ) -> Result<Option<T>, StoreError> {
        read_hint(&self.run_folder(run).join(OUTPUT))
    }

    /// Records how the run ended, unless its session has been stopped.
    pub(crate) fn end_run(&self, run: &RunRecord, end: &impl Serialize) -> Result<(), StoreError> {
        let folder = self.run_folder(run);
        if folder.exists() { self.put(&folder.join(END), end) } else { Ok(()) }
    }

    pub(crate) fn run_end<T: DeserializeOwned>(
        &self,
        run: &RunRecord,
    ) -> Result<Option<T>, StoreError> {
        read_record(&self.run_folder(run).join(END))
    }

    pub(crate) fn ask_run_to_stop(&self, run: &RunRecord) -> Result<(), StoreError> {
        Ok(fs::write(self.run_folder(run).join(CANCEL), [])?)
    }

    pub(crate) fn is_run_asked_to_stop(&self, run: &RunRecord) -> bool {
        self.run_folder(run).join(CANCEL).exists()
    }

    /// Deletes the runs that ended before `cutoff`. Of one whose server died, its deadline counts.
    pub(crate) fn forget_runs(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        let changed_at =
            |file: PathBuf| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
        for name in names(&self.root.join(RUNS))? {
            let Some(id) = name.strip_suffix(".json").and_then(RunId::parse) else { continue };
            let file = self.run_record(&id);
            if changed_at(file.clone()).is_none_or(|began| began > cutoff) {
                continue;
            }
            if let Some(FoundRun { record, has_server }) = self.find_run(&id)? {
                let folder = self.run_folder(&record);
                let ended =
                    changed_at(folder.join(END)).or((!has_server).then_some(record.deadline));
                if ended.is_none_or(|ended| ended > cutoff) {
                    continue;
                }
                if_present(fs::remove_dir_all(folder))?;
            }
            if_present(fs::remove_file(file))?;
        }
        Ok(())
    }
}
