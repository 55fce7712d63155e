//! One language's interpreter in one session, and its checkpoints.
//!
//! A turn holds the session's lock throughout. It notes in the log that a cell has started, runs
//! it, replies, and then appends the checkpoint. A cell that ends its interpreter is rolled back by
//! dropping that interpreter, since the log still holds the state from before.

use std::io;
use std::sync::Arc;

use super::outcome::SessionState;
use super::turn::{Ran, Turn, new_seed};
use super::{Code, Outcome, Refusal, Result};
use crate::bundle::{Loaded, Task};
use crate::sandbox::{BLOCK, Changes, Interpreter, PAGE};
use crate::store::{
    Found, Log, LogError, Memory, OpenLog, Saved, SessionLock, SessionRecord, State, Store,
};
use crate::workspace::{Activity, OpenFiles, Undone};

/// A cell that took this much more memory is saved before it is answered. It was costly to run,
/// and its checkpoint is the one most likely to fail.
const LARGE_GROWTH: u64 = 16 << 20;
/// Private pages that cost too little to compare to be worth a compaction.
const FREE_PRIVATE_PAGES: u64 = 1024;
/// Rewriting a page costs about this many comparisons of it.
const REWRITE_COST: u64 = 8;

#[derive(Default)]
pub(super) struct Kernel {
    log: Option<Log>,
    /// Absent after a rollback or a compaction, until the next cell.
    live: Option<Live>,
    clutter: Clutter,
    /// Whether an earlier log has taken the place of the one known, and no reply has said so yet.
    went_back: bool,
}

struct Live {
    runtime: Arc<Loaded>,
    interpreter: Interpreter,
    open_files: OpenFiles,
    seeded: bool,
    /// Whether it is ahead of its log, and so must stay in memory.
    unsaved: bool,
}

/// Scattered private pages are compared after every cell. Once that has cost as much as a
/// compaction, which gathers them into blocks that can be mapped, one is due.
#[derive(Default)]
struct Clutter {
    comparisons: u64,
    /// The private pages that the last such compaction could not remove.
    floor: u64,
    floor_is_due: bool,
}

impl Clutter {
    fn calls_for_compaction(&mut self, private_pages: u64, live_bytes: u64) -> bool {
        if std::mem::take(&mut self.floor_is_due) {
            self.floor = private_pages;
        }
        self.comparisons += private_pages.saturating_sub(self.floor + FREE_PRIVATE_PAGES);
        self.floor_is_due =
            self.comparisons > REWRITE_COST * (live_bytes / PAGE as u64 + FREE_PRIVATE_PAGES);
        if self.floor_is_due {
            self.comparisons = 0;
        }
        self.floor_is_due
    }
}

impl Kernel {
    pub(super) fn is_unsaved(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.unsaved)
    }

    pub(super) fn charged_bytes(&self) -> u64 {
        self.live.as_ref().map_or(0, |live| live.interpreter.charged_bytes())
    }

    /// Runs the turn's job, and passes its outcome to `reply` unless the job is refused.
    pub(super) fn serve(
        &mut self,
        turn: &Turn<'_>,
        session: &SessionRecord,
        lock: &SessionLock,
        reply: impl FnOnce(Outcome),
    ) -> Result<()> {
        let (keeper, language) = (turn.keeper, turn.job.language.name);
        if !keeper.store.has_log(lock, language)? {
            keeper.store.create_log(lock, language, turn.runtime(None)?.id)?;
        }
        let mut log = open(
            &keeper.store,
            lock,
            language,
            &mut self.log,
            &mut self.live,
            &mut self.went_back,
        )?;
        let lost = if self.live.is_some() { 0 } else { log.unsettled_cells() };
        let woken = self.live.is_none().then(|| Live::wake(turn, &log)).transpose()?;
        let is_seeded = woken.as_ref().or(self.live.as_ref()).is_some_and(|live| live.seeded);
        let seed = (!is_seeded).then(new_seed).transpose()?;
        // An inspection changes nothing that anyone would miss.
        let own = u64::from(!matches!(turn.job.task, Task::Inspect));
        if own > 0 {
            log.start_cell()?;
        }
        let Some(mut live) = woken.or(self.live.take()) else { return Err(Refusal::panicked()) };

        let size_before = live.interpreter.memory().len() as u64;
        let undone = if lost > 0 { Undone::Unknown } else { Undone::No };
        let files = turn.attach(&live.runtime, language, live.open_files, undone);
        let Ran { mut outcome, files, survived } =
            turn.run(&mut live.interpreter, files, seed, || log.is_undisturbed());
        let activity;
        (live.open_files, activity) = files.detach();
        keeper.note_activity(&mut outcome, session, turn.workspace, &activity);

        if std::mem::take(&mut self.went_back) {
            outcome.notices.push(
                "A backup or a snapshot has taken this session's place since the last cell here, so the variables are those that it held."
                    .into(),
            );
        }

        if !survived {
            let runtime = live.runtime;
            drop(live.interpreter);
            note_lost(&mut outcome, log.unsettled_cells() - own);
            if log.is_undisturbed() {
                outcome.notices.push(
                    "Variables are as they were before this cell; files that it wrote stay written."
                        .into(),
                );
                outcome.notices.extend(roll_back(turn, &runtime, &mut log, &activity).notices);
            } else {
                // The file is left alone, since a copy over it may still be under way.
                outcome.notices.push(
                    "The next cell starts from the checkpoint that is in the state folder then, or says that it is damaged."
                        .into(),
                );
                self.log = None;
            }
            outcome.session = Some((session.id.clone(), SessionState::RolledBack));
            reply(outcome);
            return Ok(());
        }
        note_lost(&mut outcome, lost);
        // A loss is settled before it is told, so that a second kill cannot count it again.
        let free = free_space(&keeper.store);
        let needed = keeper.settings.limits.files().free_disk + live.interpreter.charged_bytes();
        let at_risk = lost > 0
            || live.unsaved
            || outcome.peak_memory - size_before >= LARGE_GROWTH
            || free < needed;
        (live.seeded, live.unsaved) = (true, true);
        keeper
            .resident
            .note_saving(&(session.id.clone(), language), live.interpreter.charged_bytes());
        let early = at_risk.then(|| live.save(&mut log, free));
        if let Some(Err(error)) = &early {
            outcome.notices.push(format!(
                "The variables could not be saved ({error}). They are still in memory, but a restart would go back to the last \
                 checkpoint: free some disk space."
            ));
        }
        reply(outcome);
        self.live = match early.unwrap_or_else(|| live.save(&mut log, free)) {
            Ok((Saved::Appended, changes)) => {
                live.tidy(&keeper.store, log, &changes, &mut self.clutter)
            }
            Ok((Saved::Rewritten, _)) => None,
            Err(error) => {
                tracing::error!("cannot write the checkpoint of {}: {error}", session.id);
                Some(live)
            }
        };
        Ok(())
    }

    /// Tries again to write a checkpoint that failed.
    pub(super) fn save_again(
        &mut self,
        store: &Store,
        lock: &SessionLock,
        language: &str,
    ) -> Result<()> {
        let mut log =
            open(store, lock, language, &mut self.log, &mut self.live, &mut self.went_back)?;
        let saved = self.live.as_mut().map(|live| live.save(&mut log, free_space(store)));
        if let Some((Saved::Rewritten, _)) = saved.transpose()? {
            self.live = None;
        }
        Ok(())
    }
}

/// Opens the log, and drops an interpreter that no longer matches it or the files under it.
fn open<'a>(
    store: &'a Store,
    lock: &SessionLock,
    language: &str,
    known: &'a mut Option<Log>,
    live: &mut Option<Live>,
    went_back: &mut bool,
) -> Result<OpenLog<'a>> {
    let opened = store.open_log(lock, language, known);
    let matches_log = matches!(opened, Ok((_, Found::Same)) | Err(LogError::Io(_)));
    live.take_if(|live| !(matches_log && live.can_go_on()));
    *went_back |= matches!(opened, Ok((_, Found::Earlier)));
    match opened {
        Ok((log, _)) => Ok(log),
        Err(LogError::Io(error)) => Err(error.into()),
        Err(error @ LogError::Newer(_)) => Err(Refusal::new(
            Code::RuntimeUnavailable,
            format!("This session's {language} checkpoint cannot be read: {error}."),
            "Upgrade cellkeep. The checkpoint is untouched.",
        )),
        Err(LogError::Damaged(why)) => {
            let aside = store.set_log_aside(lock, language)?;
            let refusal = Refusal::new(
                Code::WorkerFailure,
                format!(
                    "This session's {language} variables are lost: the checkpoint in the state folder is damaged ({why}). It was set aside in {}, and this call's code did not run.",
                    aside.display()
                ),
                "The files are intact. The next call starts afresh on them: run the earlier cells again, or restore a snapshot.",
            );
            Err(Refusal { session_state: Some(SessionState::Reset), ..refusal })
        }
    }
}

fn note_lost(outcome: &mut Outcome, lost: u64) {
    outcome.lost_cells = lost;
    if lost > 0 {
        let cells = if lost == 1 { "earlier cell was" } else { "earlier cells were" };
        outcome.notices.push(format!("{lost} {cells} never saved, and the variables went back to before that. Files written then are still there."));
    }
}

/// Settles the log at its last checkpoint, with the descriptors that `undone` made unsafe marked so.
fn roll_back(
    turn: &Turn<'_>,
    runtime: &Loaded,
    log: &mut OpenLog<'_>,
    undone: &Activity,
) -> Activity {
    let mut state = log.state().cloned().unwrap_or_else(|| bare_state(runtime));
    let stale;
    (state.open_files, stale) = turn
        .attach(runtime, turn.job.language.name, state.open_files, Undone::Cell(undone))
        .detach();
    // If this fails the cell stays unsettled, and the next turn treats it as lost.
    if let Err(error) = log.settle(state) {
        tracing::error!("cannot record a rollback: {error}");
    }
    stale
}

fn bare_state(runtime: &Loaded) -> State {
    State {
        machine: runtime.program.image.machine().clone(),
        open_files: runtime.open_files.clone(),
        seeded: false,
    }
}

impl Live {
    fn wake(turn: &Turn<'_>, log: &OpenLog<'_>) -> Result<Self> {
        let runtime = turn.runtime(Some(log.bundle()))?;
        let interpreter = turn.start(&runtime, log.stored())?;
        let State { open_files, seeded, .. } =
            log.state().cloned().unwrap_or_else(|| bare_state(&runtime));
        Ok(Self { runtime, interpreter, open_files, seeded, unsaved: false })
    }

    fn can_go_on(&self) -> bool {
        // One that is ahead of its log is worth keeping even if its library has moved.
        self.interpreter.is_intact() && (self.unsaved || self.runtime.is_in_place())
    }

    fn with_memory<T>(&self, work: impl FnOnce(Memory<'_>) -> T) -> T {
        let interpreter = &self.interpreter;
        work(Memory { bytes: interpreter.memory(), is_intact: &|| interpreter.is_intact() })
    }

    fn save(&mut self, log: &mut OpenLog<'_>, free: u64) -> io::Result<(Saved, Changes)> {
        let (pages, file) = log.pages();
        let mut changes = self.interpreter.changes(pages, file)?;
        let state = State {
            machine: self.interpreter.machine(),
            open_files: self.open_files.clone(),
            seeded: self.seeded,
        };
        let delta = std::mem::take(&mut changes.delta);
        let saved = self.with_memory(|memory| log.save(state, delta, memory, free))?;
        self.unsaved = false;
        Ok((saved, changes))
    }

    /// Keeps the next checkpoint cheap and the log short. Gives `None` if the next cell should
    /// start a new interpreter from the log instead.
    fn tidy(
        self,
        store: &Store,
        mut log: OpenLog<'_>,
        changes: &Changes,
        clutter: &mut Clutter,
    ) -> Option<Self> {
        let (pages, file) = log.pages();
        let (interpreter, unmapped) = self
            .interpreter
            .remap(&changes.to_remap, pages, file)
            .inspect_err(|error| tracing::warn!("cannot remap memory: {error}"))
            .ok()?;
        let private_pages = (changes.still_private + unmapped * BLOCK / PAGE) as u64;
        let (live, free) = (Self { interpreter, ..self }, free_space(store));
        if clutter.calls_for_compaction(private_pages, log.live_bytes()) || log.is_bloated(free) {
            match live.with_memory(|memory| log.compact(memory, free)) {
                Ok(Some(_)) => return None,
                Ok(None) => {}
                Err(error) => tracing::warn!("cannot compact a checkpoint: {error}"),
            }
        }
        Some(live)
    }
}

/// Zero if it cannot be told, so that the worst is assumed.
fn free_space(store: &Store) -> u64 {
    fs4::available_space(store.root()).unwrap_or(0)
}
