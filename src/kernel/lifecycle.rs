//! The steps of one cell in a [`Kernel`]: wake, run, then save or roll back.
//!
//! The kernel notes in the log that a cell has started, runs it, replies, and then appends the
//! checkpoint. A cell that ends its interpreter is rolled back by dropping that interpreter, since
//! the log still holds the state from before. The session is locked throughout.

use std::io;
use std::sync::{Arc, Weak};

use super::cell::{FinishedCell, Ready, new_seed, run_cell};
use super::compaction::{CompactedKernel, CompactionPolicy};
use super::live::{LiveInterpreter, free_space, last_state};
use super::{Environment, Execution, JobContext, KernelError, KernelKey, KernelPool, Result};
use crate::bundle::{Loaded, Task};
use crate::store::{Found, Log, LogError, OpenLog, Saved, SessionLock, Store, Swapped};
use crate::workspace::Undone;

/// A cell that took this much more memory is saved before it is answered. It was costly to run,
/// and its checkpoint is the one most likely to fail.
const LARGE_GROWTH: u64 = 16 << 20;

const REPLACED: &str = "A backup or a snapshot has taken this session's place since the last cell here, so the variables are those that it held.";
const ROLLED_BACK: &str =
    "Variables are as they were before this cell; files that it wrote stay written.";
const LOG_DISTURBED: &str = "The next cell starts from the checkpoint that is in the state folder then, or says that it is damaged.";

/// How far a job has come, for whoever keeps a record of it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Step {
    /// Its code is about to run, in an interpreter that has started this many cells before.
    Started { earlier_cells: u64 },
    /// It has been answered, and saved or rolled back.
    Settled,
}

/// One language's interpreter in one session, and what is known of its checkpoint log.
pub(super) struct Kernel {
    key: KernelKey,
    pool: Weak<KernelPool>,
    log: Option<Log>,
    /// Absent after a rollback or a compaction, until the next cell.
    live: Option<LiveInterpreter>,
    compaction: CompactionPolicy,
    /// Whether an earlier log has replaced the known one, and no reply has said so yet.
    was_replaced: bool,
}

impl Kernel {
    pub(super) fn new(key: KernelKey, pool: &Arc<KernelPool>) -> Self {
        let (pool, compaction) = (Arc::downgrade(pool), CompactionPolicy::default());
        Self { key, pool, log: None, live: None, compaction, was_replaced: false }
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.unsaved)
    }

    pub(super) fn charged_bytes(&self) -> u64 {
        self.live.as_ref().map_or(0, |live| live.interpreter.charged_bytes())
    }

    /// Runs the job and saves the interpreter. `reply` is called unless this gives an error, and
    /// usually before the checkpoint is written. `on_saving` is called when the cell has ended and
    /// only that write is left, with the memory that the interpreter holds.
    pub(super) fn run(
        &mut self,
        environment: &Environment,
        context: JobContext<'_>,
        lock: &SessionLock,
        on_saving: impl FnOnce(u64),
        on_step: impl Fn(Step),
        reply: impl FnOnce(Execution),
    ) -> Result<()> {
        let JobContext { job, workspace, stop, .. } = context;
        let (store, language) = (&*environment.store, self.key.language);
        if !store.has_log(lock, language)? {
            store.create_log(lock, language, environment.current_bundle(job, stop)?.id)?;
        }
        let (mut log, found) = open_log(store, lock, language, &mut self.log, &mut self.live)?;
        self.was_replaced |= found == Found::Earlier;

        // Wake. Cells that started but are in no checkpoint died with their process.
        let was_awake = self.live.is_some();
        if let Some(live) = &mut self.live {
            live.interpreter.reserve_freed().map_err(KernelError::NoMemory)?;
        }
        let (mut live, lost_cells) = match self.live.take() {
            Some(live) => (live, 0),
            None => (LiveInterpreter::wake(environment, context, &log)?, log.unsettled_cells()),
        };
        let earlier_cells = log.started_cells();
        let seed = match begin_cell(&mut log, &live, &job.task) {
            Ok(seed) => seed,
            Err(error) => {
                // One that was just woken is dropped, so that the next job counts the lost cells.
                self.live = was_awake.then_some(live);
                return Err(error.into());
            }
        };

        // Run.
        on_step(Step::Started { earlier_cells });
        let size_before = live.interpreter.memory().len() as u64;
        let undone = if lost_cells > 0 { Undone::Unknown } else { Undone::No };
        let files =
            environment.attach_files(workspace, &live.bundle, language, live.open_files, undone);
        let ready = Ready {
            interpreter: &mut live.interpreter,
            bundle: &live.bundle,
            given: &mut live.given,
        };
        let FinishedCell { report, files, survived } =
            run_cell(environment, ready, context, files, seed, || log.is_undisturbed());
        let activity;
        (live.open_files, activity) = files.detach();
        environment.flush_written(workspace, &activity);
        let mut execution = Execution::new(report, activity);
        if std::mem::take(&mut self.was_replaced) {
            execution.report.notices.push(REPLACED.into());
        }

        // Roll back.
        if !survived {
            drop(live.interpreter);
            execution.rolled_back = true;
            execution.report.note_lost(log.unsettled_cells() - u64::from(is_logged(&job.task)));
            if log.is_undisturbed() {
                roll_back(environment, context, &live.bundle, &mut log, &mut execution);
            } else {
                // The file is left alone, since a copy over it may still be under way.
                execution.report.notices.push(LOG_DISTURBED.into());
                self.log = None;
            }
            reply(execution);
            on_step(Step::Settled);
            return Ok(());
        }

        // Save. That comes before the reply if it may well fail, so that the reply can say so. It
        // also does after a loss, so that a second kill cannot report the same cells again.
        execution.report.note_lost(lost_cells);
        let free = free_space(store);
        let saves_first = lost_cells > 0
            || live.unsaved
            || execution.report.peak_memory - size_before >= LARGE_GROWTH
            || free < environment.disk_reserve + live.interpreter.charged_bytes();
        (live.seeded, live.unsaved) = (true, true);
        on_saving(live.interpreter.idle_bytes());
        let saved_first = saves_first.then(|| live.save(&mut log, free));
        if let Some(Err(error)) = &saved_first {
            execution.report.notices.push(format!(
                "The variables could not be saved ({error}). They are still in memory, but a restart would go back to the last \
                 checkpoint: free some disk space."
            ));
        }
        reply(execution);
        let saved = saved_first.unwrap_or_else(|| live.save(&mut log, free));
        let (changes, written) = match saved.inspect(|_| on_step(Step::Settled)) {
            Ok((Saved::Appended { bytes }, changes)) => (changes, bytes),
            Ok((Saved::Rewritten, _)) => return Ok(()),
            Err(error) => {
                tracing::error!("cannot write the checkpoint of {}: {error}", self.key.session);
                self.live = Some(live);
                return Ok(());
            }
        };

        // Make the next cell cheap. If memory cannot be tidied, that cell wakes a new interpreter.
        let program = live.bundle.program.clone();
        let tidied = live.tidy(&log, &changes);
        let tidied = tidied.inspect_err(|error| tracing::warn!("cannot remap memory: {error}"));
        let private_pages;
        (self.live, private_pages) = tidied.ok().unzip();
        let (live_bytes, free) = (log.live_bytes(), free.saturating_sub(written));
        if self.compaction.is_due_after(private_pages.unwrap_or(0), live_bytes)
            || log.is_bloated(live_bytes, free)
        {
            let owner = CompactedKernel { pool: self.pool.clone(), key: self.key.clone(), program };
            if let Err(error) =
                environment.store.begin_compaction(lock, &log, free, Arc::new(owner))
            {
                tracing::warn!("cannot compact a checkpoint of {}: {error}", self.key.session);
            }
        }
        if let Some(mut swapped) = log.swap_if_ready(free) {
            drop(self.adopt(&mut swapped));
        }
        Ok(())
    }

    /// Goes on from the log that a compaction has made. Gives the interpreter, to be dropped, if
    /// that is mapped from the old log. The next cell then maps another, and reads nothing.
    pub(super) fn adopt(&mut self, swapped: &mut Swapped) -> Option<LiveInterpreter> {
        let was_current = swapped.update(&mut self.log);
        self.compaction.note_compaction();
        self.live.take_if(|live| !was_current || live.interpreter.maps_its_log())
    }

    /// Tries again to write a checkpoint that failed.
    pub(super) fn retry_save(&mut self, store: &Store, lock: &SessionLock) -> Result<()> {
        let (mut log, found) =
            open_log(store, lock, self.key.language, &mut self.log, &mut self.live)?;
        self.was_replaced |= found == Found::Earlier;
        let saved = self.live.as_mut().map(|live| live.save(&mut log, free_space(store)));
        if let Some((Saved::Rewritten, _)) = saved.transpose()? {
            self.live = None;
        }
        Ok(())
    }
}

/// Opens the log, and drops an interpreter that no longer matches it or the files under it.
fn open_log<'a>(
    store: &'a Store,
    lock: &SessionLock,
    language: &'static str,
    known: &'a mut Option<Log>,
    live: &mut Option<LiveInterpreter>,
) -> Result<(OpenLog<'a>, Found)> {
    let opened = store.open_log(lock, language, known);
    let matches_log = matches!(opened, Ok((_, Found::Same)) | Err(LogError::Io(_)));
    live.take_if(|live| !(matches_log && live.is_usable()));
    match opened {
        Ok(opened) => Ok(opened),
        Err(LogError::Io(error)) => Err(error.into()),
        Err(LogError::Newer(format)) => Err(KernelError::NewerCheckpoint { language, format }),
        Err(LogError::Damaged(why)) => {
            let set_aside = store.set_log_aside(lock, language)?;
            Err(KernelError::DamagedCheckpoint { language, why, set_aside })
        }
    }
}

/// An inspection changes nothing that anyone would miss, so its start is not logged.
fn is_logged(task: &Task) -> bool {
    !matches!(task, Task::Inspect)
}

/// Logs the start of a cell, and gives a seed if the interpreter needs one.
fn begin_cell(
    log: &mut OpenLog<'_>,
    live: &LiveInterpreter,
    task: &Task,
) -> io::Result<Option<String>> {
    let seed = (!live.seeded).then(new_seed).transpose()?;
    if is_logged(task) {
        log.start_cell()?;
    }
    Ok(seed)
}

/// Settles the log at its last checkpoint. Open files that the cell changed are marked as stale.
fn roll_back(
    environment: &Environment,
    JobContext { job, workspace, .. }: JobContext<'_>,
    bundle: &Loaded,
    log: &mut OpenLog<'_>,
    execution: &mut Execution,
) {
    let (mut state, undone) = (last_state(log, bundle), Undone::Cell(&execution.activity));
    let stale;
    (state.open_files, stale) = environment
        .attach_files(workspace, bundle, job.language.name, state.open_files, undone)
        .detach();
    // If this fails the cell stays unsettled, and the next job reports it as lost.
    if let Err(error) = log.settle(state) {
        tracing::error!("cannot record a rollback: {error}");
    }
    execution.report.notices.push(ROLLED_BACK.into());
    execution.report.notices.extend(stale.notices);
}
