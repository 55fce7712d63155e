//! Runs compactions in the background, so that no cell waits for one.
//!
//! One thread copies. Whoever holds the session's lock when a copy is ready makes the swap: a cell
//! that has just been saved, or else that thread. A fork, a snapshot and an exit finish the work
//! themselves, and so does a cell when the disk is short or the log outgrows its copy.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

use super::replacement::{LogOwner, Replacement, Source, Swapped, given_up};
use super::trust::Trusted;
use super::{Log, LogError, OpenLog, Unflushed};
use crate::sandbox::wait_for;
use crate::store::{LOCKS, SessionId, SessionLock, Store, lock};

/// The lock that gives one copy at a time the state folder's disk, whichever server makes it.
const TURN: &str = "compaction";
/// The pause between rounds, in which a busy session's own cell can make the swap.
const PAUSE: Duration = Duration::from_millis(10);
/// A swap may always copy this much, which takes milliseconds.
const BRIEF_BYTES: u64 = 8 << 20;
/// During its compaction a log may grow by this and twice its memory. Then its cells wait.
const GROWTH_BYTES: u64 = 64 << 20;
/// How long an exit waits for a session that another server is using.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(in crate::store) struct Compactions {
    under_way: Mutex<UnderWay>,
}

#[derive(Default)]
struct UnderWay {
    by_log: BTreeMap<PathBuf, Arc<Compaction>>,
    /// It ends when there is nothing left to do.
    thread: Option<JoinHandle<()>>,
}

pub(super) struct Compaction {
    session: SessionId,
    source: Source,
    /// The log's length when this began.
    first_length: u64,
    /// Withdrawn if the log proves damaged, so that the next cell reads it and says so.
    trusted: Trusted,
    /// Absent once it has ended, however that was.
    work: Mutex<Option<Replacement>>,
}

impl Compaction {
    fn new(session: SessionId, source: Source, log: &Log) -> Arc<Self> {
        let (first_length, trusted) = (log.tip.end, log.trusted.clone());
        let work = Mutex::new(Some(Replacement::default()));
        Arc::new(Self { session, source, first_length, trusted, work })
    }

    /// What the background thread does each time round.
    fn advance(&self, store: &Store) {
        let mut work = self.work.lock();
        self.attempt(store, &mut work, |replacement| {
            self.source.go_on()?;
            if let Some(_turn) = lock::try_acquire(&store.root.join(LOCKS).join(TURN))? {
                replacement.copy_round(store, &self.source)?;
            }
            Ok(None)
        });
        if !work.as_ref().is_some_and(Replacement::has_copy) {
            return;
        }
        let locked = match store.lock_unnoticed(&self.session) {
            Ok(None) => return,
            locked => locked,
        };
        let swapped = self.attempt(store, &mut work, |replacement| {
            locked.as_ref().map_err(|_| given_up())?;
            replacement.swap(&self.source, BRIEF_BYTES)
        });
        if let Some(swapped) = swapped {
            self.source.owner.adopt(swapped);
        }
    }

    /// Does all that is left, however long that takes. The session must be locked.
    fn finish(&self, store: &Store) -> Option<Swapped> {
        self.attempt(store, &mut self.work.lock(), |replacement| {
            replacement.copy_round(store, &self.source)?;
            Ok(Some(replacement.swap(&self.source, u64::MAX)?.ok_or_else(given_up)?))
        })
    }

    /// Finishes it for a caller that is not running a cell.
    fn finish_for_its_owner(&self, store: &Store) {
        if let Some(swapped) = self.finish(store) {
            self.source.owner.adopt(swapped);
        }
    }

    /// Ends it, and waits until its file has been deleted.
    pub(super) fn abandon(&self, store: &Store) {
        self.source.is_abandoned.store(true, Ordering::Relaxed);
        self.attempt(store, &mut self.work.lock(), |_| Err(given_up().into()));
    }

    /// Runs `step` unless the compaction has ended. It ends if that fails or makes the swap.
    fn attempt(
        &self,
        store: &Store,
        work: &mut Option<Replacement>,
        step: impl FnOnce(&mut Replacement) -> Result<Option<Swapped>, LogError>,
    ) -> Option<Swapped> {
        let swapped =
            step(work.as_mut()?).transpose()?.inspect_err(|error| self.report(error)).ok();
        *work = None;
        let path = &self.source.path;
        let mut next = None;
        if let Some(Swapped { log, is_bloated, .. }) = &swapped {
            store.syncer.add(path.with_file_name(""));
            store
                .syncer
                .add_log(path.clone(), Unflushed { tip: log.tip, trusted: log.trusted.clone() });
            // No other cell may come to ask for it.
            next = is_bloated.then(|| Self::new(self.session.clone(), self.source.again(), log));
        }
        let by_log = &mut store.compactions.under_way.lock().by_log;
        match next {
            Some(next) => by_log.insert(path.clone(), next),
            None => by_log.remove(path),
        };
        swapped
    }

    fn report(&self, error: &LogError) {
        match error {
            // The session has been stopped or restored, or the state folder taken away.
            LogError::Io(error)
                if [given_up().kind(), ErrorKind::NotFound].contains(&error.kind()) => {}
            LogError::Io(error) if error.kind() != ErrorKind::InvalidData => {
                tracing::warn!("cannot compact a checkpoint of {}: {error}", self.session);
            }
            _ => self.trusted.set(None),
        }
    }
}

impl Compactions {
    pub(super) fn of(&self, log: &Path) -> Option<Arc<Compaction>> {
        self.under_way.lock().by_log.get(log).cloned()
    }

    fn of_session(&self, session: &SessionLock) -> Vec<Arc<Compaction>> {
        let under_way = self.under_way.lock();
        under_way.by_log.values().filter(|one| one.session == session.id).cloned().collect()
    }

    /// All that are under way. If there are none, the caller's thread must end.
    fn for_the_thread(&self) -> Option<Vec<Arc<Compaction>>> {
        let mut under_way = self.under_way.lock();
        if under_way.by_log.is_empty() {
            under_way.thread = None;
            return None;
        }
        Some(under_way.by_log.values().cloned().collect())
    }
}

impl Store {
    /// Begins to compact the log, unless that is under way or the `free` bytes of the disk are too
    /// few. [`OpenLog::swap_if_ready`] should follow this, and every later checkpoint.
    pub(crate) fn begin_compaction(
        self: &Arc<Self>,
        session: &SessionLock,
        log: &OpenLog<'_>,
        free: u64,
        owner: Arc<dyn LogOwner>,
    ) -> io::Result<()> {
        if self.compactions.of(&log.path).is_some() || free < log.compacted_bytes() {
            return Ok(());
        }
        let (path, bundle) = (log.path.clone(), log.bundle());
        let staging = self.staging_folder().map_err(io::Error::other)?;
        let source = Source { path, bundle, owner, staging, is_abandoned: false.into() };
        let mut under_way = self.compactions.under_way.lock();
        let compaction = Compaction::new(session.id.clone(), source, log.log);
        under_way.by_log.insert(log.path.clone(), compaction);
        if under_way.thread.as_ref().is_none_or(JoinHandle::is_finished) {
            let store = self.clone();
            under_way.thread =
                Some(thread::Builder::new().name("compact".into()).spawn(move || {
                    while let Some(all) = store.compactions.for_the_thread() {
                        all.into_iter().for_each(|compaction| compaction.advance(&store));
                        thread::sleep(PAUSE);
                    }
                })?);
        }
        Ok(())
    }

    /// Finishes the session's compactions, so that a copy of it holds nothing needless.
    pub(crate) fn finish_compactions(&self, session: &SessionLock) {
        // One that is just ending may hand on to another.
        while let Some(compaction) = self.compactions.of_session(session).pop() {
            compaction.finish_for_its_owner(self);
        }
    }

    /// Ends the compactions of a session whose logs are about to be deleted.
    pub(in crate::store) fn abandon_compactions(&self, session: &SessionLock) {
        self.compactions.of_session(session).iter().for_each(|compaction| compaction.abandon(self));
    }

    /// Ends every compaction, for the room that its copy takes. Gives whether there was any.
    pub(super) fn abandon_all_compactions(&self) -> bool {
        let all = Vec::from_iter(self.compactions.under_way.lock().by_log.values().cloned());
        all.iter().for_each(|compaction| compaction.abandon(self));
        !all.is_empty()
    }

    /// Finishes every compaction, before the process exits.
    pub(in crate::store) fn finish_all_compactions(&self) {
        let first = || self.compactions.under_way.lock().by_log.values().next().cloned();
        while let Some(compaction) = first() {
            match wait_for(EXIT_PATIENCE, || self.lock_unnoticed(&compaction.session).transpose()) {
                Some(Ok(_lock)) => compaction.finish_for_its_owner(self),
                _ => compaction.abandon(self),
            }
        }
    }

    /// Locks a session if it is free. This leaves no note of who held it, since whoever uses the
    /// session next must still learn whether another server has.
    fn lock_unnoticed(&self, session: &SessionId) -> io::Result<Option<File>> {
        // Not made if it is missing: the session has then been stopped.
        let file = File::options().read(true).write(true).open(self.lock_file(session))?;
        // A newer release may have migrated the folder since the last cell.
        self.lay_out().map_err(io::Error::other)?;
        Ok(lock::take(&file)?.then_some(file))
    }
}

impl OpenLog<'_> {
    /// Ends the log's compaction if that is quick, or if it cannot be put off. The disk has `free`
    /// bytes.
    pub(crate) fn swap_if_ready(self, free: u64) -> Option<Swapped> {
        let compaction = self.store.compactions.of(&self.path)?;
        let growth = self.log.tip.end.saturating_sub(compaction.first_length);
        let memory = self.state().map_or(0, |state| state.machine.memory_bytes());
        let is_urgent = growth > GROWTH_BYTES + 2 * memory || self.is_short_of_room(0, free);
        let store = self.store;
        // Windows replaces no file that is open.
        drop(self);
        if is_urgent {
            return compaction.finish(store);
        }
        // Cells that each change more than a little would otherwise always be one ahead.
        let most_bytes = BRIEF_BYTES + growth / 4;
        let mut work = compaction.work.try_lock()?;
        compaction.attempt(store, &mut work, |new| new.swap(&compaction.source, most_bytes))
    }
}
