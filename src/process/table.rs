//! The processes of one cell: which are running, whose children they are, and how they ended.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Serialize;

use super::ProcessLimits;
use super::error::ProcessError;
use crate::sandbox::{Signal, Stop};
use crate::workspace::{Errno, Waiters};

pub(super) type Pid = u32;

/// The cell's own interpreter.
pub(super) const MAIN: Pid = 1;
/// Each holds a thread and some gigabytes of address space, of which the server has only so much.
const MAX_IN_SERVER: usize = 4000;
/// How many statuses are kept for parents that do not ask for them.
const MAX_ENTRIES: usize = 100_000;

static IN_SERVER: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Exit {
    Code(u8),
    Signal(Signal),
}

#[derive(Default)]
pub(super) struct Table {
    running: BTreeMap<Pid, Running>,
    /// Those whose parent has yet to wait for them, with that parent.
    ended: BTreeMap<Pid, (Pid, Exit)>,
    /// For each parent, the processor time of its children that have ended, and of theirs.
    children_time: BTreeMap<Pid, Duration>,
    last: Option<Pid>,
    /// Set when the cell ends, so that no more are started.
    is_closed: bool,
    waiters: Waiters,
}

struct Running {
    parent: Pid,
    command: &'static str,
    stop: Arc<Stop>,
}

impl Table {
    /// Gives a number to a process that is about to start. [`Self::end`] must follow.
    pub(super) fn add(
        &mut self,
        parent: Pid,
        command: &'static str,
        stop: Arc<Stop>,
        limits: ProcessLimits,
    ) -> Result<Pid, ProcessError> {
        let parent_stop = self.running.get(&parent).map(|parent| &parent.stop);
        if self.is_closed || parent_stop.is_some_and(|stop| stop.reason().is_some()) {
            return Err(ProcessError::Stopped);
        } else if self.running.len() as u64 >= limits.count {
            return Err(ProcessError::TooMany(limits.count));
        } else if self.ended.len() >= MAX_ENTRIES {
            return Err(ProcessError::TooManyEnded);
        }
        let one_more = |count| (count < MAX_IN_SERVER).then_some(count + 1);
        let counted = IN_SERVER.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more);
        counted.map_err(|_| ProcessError::ServerFull)?;
        // A number that a variable has kept from an earlier cell should name no process of this one.
        let first = || 1000 + getrandom::u32().unwrap_or(0) % 4_000_000;
        let pid = *self.last.insert(self.last.map_or_else(first, |last| last + 1));
        self.running.insert(pid, Running { parent, command, stop });
        Ok(pid)
    }

    /// Notes how a process ended, or with no `exit` that it never started, and its processor `time`.
    pub(super) fn end(&mut self, pid: Pid, exit: Option<Exit>, time: Duration) {
        let Some(Running { parent, .. }) = self.running.remove(&pid) else { return };
        IN_SERVER.fetch_sub(1, Ordering::Relaxed);
        self.ended.retain(|_, (parent, _)| *parent != pid);
        let time = time + self.children_time.remove(&pid).unwrap_or_default();
        if parent == MAIN || self.running.contains_key(&parent) {
            *self.children_time.entry(parent).or_default() += time;
            self.ended.extend(exit.map(|exit| (pid, (parent, exit))));
        }
        self.waiters.wake();
    }

    pub(super) fn children_time(&self, parent: Pid) -> Duration {
        self.children_time.get(&parent).copied().unwrap_or_default()
    }

    /// Takes the status of the child `wanted`, or of any. While it runs this gives `None`, and the
    /// thread is unparked when some process ends.
    pub(super) fn reap(
        &mut self,
        parent: Pid,
        wanted: Option<Pid>,
    ) -> Result<Option<(Pid, Exit)>, Errno> {
        let range = wanted.map_or(0..=Pid::MAX, |pid| pid..=pid);
        let found =
            self.ended.range(range.clone()).find(|(_, (its_parent, _))| *its_parent == parent);
        if let Some((&pid, &(_, exit))) = found {
            self.ended.remove(&pid);
            return Ok(Some((pid, exit)));
        }
        if !self.running.range(range).any(|(_, process)| process.parent == parent) {
            return Err(Errno::NoChild);
        }
        self.waiters.add_this_thread();
        Ok(None)
    }

    /// Whether the process is no longer running. If it is, the thread is unparked when some process ends.
    pub(super) fn has_ended(&mut self, pid: Pid) -> bool {
        self.waiters.add_this_thread();
        !self.running.contains_key(&pid)
    }

    /// The same for all of them.
    pub(super) fn have_all_ended(&mut self) -> bool {
        if !self.running.is_empty() {
            self.waiters.add_this_thread();
        }
        self.running.is_empty()
    }

    /// Sends a signal, or with none only checks that the process exists.
    pub(super) fn signal(&self, from: Pid, pid: Pid, signal: Option<Signal>) -> Result<(), Errno> {
        let Some(process) = self.running.get(&pid) else {
            // bash takes a status at once, and our shell later. Others should not see the difference.
            let is_unclaimed = self.ended.get(&pid).is_some_and(|(parent, _)| *parent == from);
            return if is_unclaimed { Ok(()) } else { Err(Errno::NoProcess) };
        };
        // A subshell waits for its one command where bash would become it, so `kill $!` has to
        // reach the children too. They have higher numbers than their parents.
        if let Some(signal) = signal
            && process.stop.signal(signal)
        {
            let mut killed = vec![pid];
            for (pid, process) in self.running.range(pid..) {
                if killed.contains(&process.parent) && process.stop.signal(signal) {
                    killed.push(*pid);
                }
            }
        }
        Ok(())
    }

    /// Kills all that are running, and gives their commands.
    pub(super) fn close(&mut self) -> Vec<&'static str> {
        self.is_closed = true;
        for process in self.running.values() {
            process.stop.signal(Signal::KILL);
        }
        self.running.values().map(|process| process.command).collect()
    }
}
