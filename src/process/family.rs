//! A cell and its processes, and one process as its own calls see it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::table::{MAIN, Pid, Table};
use super::{Installer, Launcher, services};
use crate::access::CellAccess;
use crate::language::toolbox::Fork;
use crate::sandbox::{CellContext, Guest, Invocation, Shared, Stop, wait_for};
use crate::services::door;
use crate::workspace::{Fd, FdTable, GuestPath};

/// How long processes may go on after their cell's own code, as `tee >(gzip > f)` needs to.
const TIME_TO_FINISH: Duration = Duration::from_millis(500);

/// The processes of one cell.
pub(crate) struct Family {
    pub(super) launcher: Arc<Launcher>,
    pub(super) installer: Option<Installer>,
    pub(super) access: Arc<CellAccess>,
    pub(super) shared: Shared,
    pub(super) table: Mutex<Table>,
    /// The cell's own.
    pub(super) stop: Arc<Stop>,
    fds: Arc<FdTable>,
}

pub(super) struct Process {
    pub(super) family: Arc<Family>,
    pub(super) pid: Pid,
    pub(super) parent: Pid,
    /// How many processes lie between it and the cell's interpreter, itself included.
    pub(super) depth: u64,
    pub(super) origin: Arc<Origin>,
    /// The numbers of the descriptors that it began with.
    pub(super) inherited: Vec<Fd>,
    pub(super) fds: Arc<FdTable>,
    pub(super) stop: Arc<Stop>,
}

/// How a program was started. A copy of a process has the same.
pub(super) struct Origin {
    pub(super) command: &'static str,
    pub(super) folder: GuestPath,
    pub(super) invocation: Arc<Invocation>,
}

impl Family {
    pub(crate) fn new(
        launcher: Arc<Launcher>,
        installer: Option<Installer>,
        access: Arc<CellAccess>,
        cell: &CellContext,
    ) -> Arc<Self> {
        let (shared, stop, fds) = (cell.shared.clone(), cell.stop.clone(), cell.fds.clone());
        Arc::new(Self { launcher, installer, access, shared, table: Mutex::default(), stop, fds })
    }

    /// Hands the cell's own interpreter its services, with those for processes among them.
    pub(crate) fn open(
        self: &Arc<Self>,
        guest: &mut Guest<'_>,
        language: &'static str,
    ) -> wasmtime::Result<()> {
        let origin = Origin {
            command: language,
            folder: GuestPath::workspace(),
            invocation: Arc::default(),
        };
        let main = Process {
            family: self.clone(),
            pid: MAIN,
            parent: 0,
            depth: 0,
            origin: origin.into(),
            inherited: vec![Fd(0), Fd(1), Fd(2)],
            fds: self.fds.clone(),
            stop: self.stop.clone(),
        };
        Arc::new(main).open(guest)
    }

    /// Ends the processes that are left when the cell's own code has ended, and says so.
    pub(crate) fn finish(&self) {
        let all_ended = || self.table.lock().have_all_ended().then_some(());
        self.fds.end_pipes();
        wait_for(TIME_TO_FINISH, all_ended);
        let left = BTreeSet::from_iter(self.table.lock().close());
        wait_for(Duration::MAX, all_ended);
        if !left.is_empty() && self.stop.reason().is_none() {
            self.notice(format!(
                "Processes end with their cell, so those still running were killed ({}): wait for them in the same cell.",
                Vec::from_iter(left).join(", ")
            ));
        }
        for signal in self.stop.take_signals() {
            let number = u8::from(signal);
            self.notice(format!("The cell was sent signal {number}, which it did not act on."));
        }
    }

    pub(super) fn notice(&self, sentence: String) {
        self.fds.files().notice(sentence);
    }
}

impl Process {
    /// Hands the process's guest its services.
    pub(super) fn open(self: &Arc<Self>, guest: &mut Guest<'_>) -> wasmtime::Result<()> {
        let this = self.clone();
        *guest.scratch()? = Fork::new(move |guest, work, kept| Ok(this.fork(guest, work, kept)?));
        door::open(guest, services::of(self))
    }
}
