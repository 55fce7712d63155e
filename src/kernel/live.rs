//! An interpreter that is in memory: starting it from its log, and writing it back.

use std::io;
use std::sync::Arc;

use super::variables::Given;
use super::{Environment, JobContext, Result};
use crate::bundle::Loaded;
use crate::sandbox::{BLOCK, Changes, Interpreter, PAGE};
use crate::store::{Memory, OpenLog, Saved, State, Store};
use crate::workspace::OpenFiles;

pub(super) struct LiveInterpreter {
    pub(super) bundle: Arc<Loaded>,
    pub(super) interpreter: Interpreter,
    pub(super) open_files: OpenFiles,
    /// Whether its random numbers have been reseeded since the image.
    pub(super) seeded: bool,
    pub(super) given: Given,
    /// Whether it is ahead of its log, and so must stay in memory.
    pub(super) unsaved: bool,
}

impl LiveInterpreter {
    /// Starts an interpreter at the log's last checkpoint.
    pub(super) fn wake(
        environment: &Environment,
        JobContext { job, stop, .. }: JobContext<'_>,
        log: &OpenLog<'_>,
    ) -> Result<Self> {
        let bundle = environment.load_bundle(job, Some(log.bundle()), stop)?;
        let interpreter = environment.start_interpreter(&bundle, log.stored())?;
        let State { open_files, seeded, .. } = last_state(log, &bundle);
        let given = if seeded { Given::Unknown } else { Given::Nothing };
        Ok(Self { bundle, interpreter, open_files, seeded, given, unsaved: false })
    }

    /// Whether the files that it was mapped from are still as they were.
    pub(super) fn is_usable(&self) -> bool {
        // One that is ahead of its log is worth keeping even if its library has moved.
        self.interpreter.is_intact() && (self.unsaved || self.bundle.is_in_place())
    }

    /// Writes a checkpoint. `free_bytes` is the room on the log's disk.
    pub(super) fn save(
        &mut self,
        log: &mut OpenLog<'_>,
        free_bytes: u64,
    ) -> io::Result<(Saved, Changes)> {
        let (pages, file) = log.pages();
        let mut changes = self.interpreter.changes(pages, file)?;
        let state = State {
            machine: self.interpreter.machine(),
            open_files: self.open_files.clone(),
            seeded: self.seeded,
        };
        let delta = std::mem::take(&mut changes.delta);
        let saved = self.with_memory(|memory| log.save(state, delta, memory, free_bytes))?;
        self.unsaved = false;
        Ok((saved, changes))
    }

    /// Maps the blocks just saved, which keeps the next checkpoint cheap, and gives back those that
    /// are free. Also gives the number of pages that are still private.
    pub(super) fn tidy(self, log: &OpenLog<'_>, changes: &Changes) -> io::Result<(Self, u64)> {
        let (pages, file) = log.pages();
        let (interpreter, unmapped) = self.interpreter.remap(&changes.to_remap, pages, file)?;
        let private_pages = (changes.still_private + unmapped * BLOCK / PAGE) as u64;
        Ok((Self { interpreter: interpreter.release_freed()?, ..self }, private_pages))
    }

    fn with_memory<T>(&self, work: impl FnOnce(Memory<'_>) -> T) -> T {
        let interpreter = &self.interpreter;
        work(Memory { bytes: interpreter.memory(), is_intact: &|| interpreter.is_intact() })
    }
}

/// The state at the log's last checkpoint, or the image's if it has none.
pub(super) fn last_state(log: &OpenLog<'_>, bundle: &Loaded) -> State {
    log.state().cloned().unwrap_or_else(|| State {
        machine: bundle.program.image.machine().clone(),
        open_files: bundle.open_files.clone(),
        seeded: false,
    })
}

/// The free bytes on the state folder's disk. Zero if that is unknown, so that the worst is assumed.
pub(super) fn free_space(store: &Store) -> u64 {
    fs4::available_space(store.root()).unwrap_or(0)
}
