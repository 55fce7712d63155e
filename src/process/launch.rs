//! Starts a process, and sees it to its end.

use std::sync::Arc;
use std::time::Duration;

use super::error::ProcessError;
use super::family::{Origin, Process};
use super::program::{Program, Search};
use super::table::{Exit, Pid};
use crate::bundle::{Completion, Loaded, Request, Runtime, Task, Unavailable};
use crate::language::toolbox;
use crate::sandbox::{
    Captured, CellContext, Ended, Guest, Interpreter, Invocation, Signal, Stop, run_on_guest_thread,
};
use crate::workspace::{Errno, Fd, FdTable, GuestPath, Kind, Links, Purpose};

/// As on Linux, for the arguments and the environment together.
const MAX_ARGUMENT_BYTES: usize = 2 << 20;
const SETUP_POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_NOTICE_BYTES: usize = 1024;

type Result<T> = std::result::Result<T, ProcessError>;

/// What a guest asks to have started.
pub(super) struct Order<'a> {
    pub(super) program: &'a [u8],
    pub(super) folder: &'a [u8],
    pub(super) arguments: &'a [&'a [u8]],
    pub(super) environment: &'a [&'a [u8]],
    /// Each is a number in the child, and one in the caller.
    pub(super) fds: &'a [(Fd, Fd)],
}

/// A process that has yet to be given a number and a thread.
struct Child {
    origin: Arc<Origin>,
    inherited: Vec<Fd>,
    fds: FdTable,
    stop: Arc<Stop>,
    interpreter: Interpreter,
}

impl Process {
    pub(super) fn start(&self, order: &Order<'_>) -> Result<Pid> {
        let strings = order.arguments.iter().chain(order.environment);
        if strings.map(|string| string.len() + 1).sum::<usize>() > MAX_ARGUMENT_BYTES {
            return Err(ProcessError::TooLong);
        }
        let folder = self.working_folder(order.folder).map_err(ProcessError::Folder)?;
        let search = Search { fds: &self.fds, folder: &folder };
        let Program { command, runtime, arguments } =
            search.find(order.program, order.arguments, order.environment)?;
        let ended = |string: &[u8]| [string, &[0]].concat();
        let invocation = Invocation {
            arguments: arguments.iter().map(|argument| ended(argument)).collect(),
            environment: order.environment.iter().map(|variable| ended(variable)).collect(),
        };
        let bundle = self.bundle(runtime)?;
        let budget = self.family.launcher.budget.clone();
        let child = Child {
            origin: Origin { command, folder, invocation: invocation.into() }.into(),
            inherited: order.fds.iter().map(|(theirs, _)| *theirs).collect(),
            fds: self.fds.for_child(order.fds, Some(&bundle.libraries))?.with(&bundle.open_files),
            stop: Stop::within(&self.family.stop),
            interpreter: Interpreter::start(bundle.program.clone(), budget, None)?,
        };
        self.launch(child, move |guest| {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed)?;
            let (language, task) = (runtime.name(), &Task::Program { command });
            runtime.handle(guest, &Request { language, seed: Some(hex::encode(seed)), task })
        })
    }

    /// Starts a copy of this process, which runs `work` and has the descriptors `kept`.
    pub(super) fn fork(&self, guest: &mut Guest<'_>, work: u32, kept: &[Fd]) -> Result<Pid> {
        let pairs = self.fds.pairs_for_copy(kept);
        let child = Child {
            origin: self.origin.clone(),
            inherited: pairs.iter().map(|(theirs, _)| *theirs).collect(),
            fds: self.fds.for_child(&pairs, None)?,
            stop: Stop::within(&self.family.stop),
            interpreter: Interpreter::copy_of(guest)?,
        };
        child.stop.set_handling(self.stop.handling());
        self.launch(child, move |guest| toolbox::run_copy(guest, work))
    }

    fn working_folder(&self, text: &[u8]) -> std::result::Result<GuestPath, Errno> {
        let files = self.fds.files();
        let path = files.resolve(&GuestPath::root(), text, Purpose::Find)?;
        if files.stat(&path, Links::Follow)?.kind != Kind::Folder {
            return Err(Errno::NotFolder);
        }
        files.real_path(&path)
    }

    /// The runtime's current bundle. Waits if it is being set up.
    fn bundle(&self, runtime: &'static dyn Runtime) -> Result<Arc<Loaded>> {
        loop {
            match self.family.launcher.runtimes.current(runtime) {
                Ok(bundle) => return Ok(bundle),
                Err(why @ Unavailable::Preparing(_)) => {
                    if self.stop.sleep(SETUP_POLL_INTERVAL).is_err() {
                        let name = runtime.name();
                        self.family.notice(format!("The {name} runtime {why}. Try again."));
                        return Err(ProcessError::Stopped);
                    }
                }
                Err(why) => {
                    return Err(ProcessError::Unavailable { runtime: runtime.set_up_as(), why });
                }
            }
        }
    }

    fn launch(
        &self,
        Child { origin, inherited, fds, stop, interpreter }: Child,
        work: impl FnOnce(&mut Guest<'_>) -> wasmtime::Result<Completion> + Send + 'static,
    ) -> Result<Pid> {
        let (family, limits) = (&self.family, self.family.launcher.limits);
        if self.stop.reason().is_some() {
            return Err(ProcessError::Stopped);
        } else if self.depth >= limits.depth {
            return Err(ProcessError::TooDeep(limits.depth));
        }
        family
            .shared
            .memory
            .check_room(interpreter.charged_bytes())
            .map_err(ProcessError::Memory)?;
        let pid = family.table.lock().add(self.pid, origin.command, stop.clone(), limits)?;
        let (family, parent, depth, fds) = (family.clone(), self.pid, self.depth + 1, fds.into());
        let process = Process { family, pid, parent, depth, origin, inherited, fds, stop };
        let mut ending = Ending { process: process.into(), exit: None, time: Duration::ZERO };
        let started = run_on_guest_thread(move || {
            // What it is told if the host panics.
            ending.exit = Some(Exit::Signal(Signal::ABORT));
            let (exit, time) = ending.process.run(interpreter, work);
            (ending.exit, ending.time) = (Some(exit), time);
            drop(ending);
        });
        started.map(|()| pid).map_err(|error| ProcessError::Failed(error.to_string()))
    }

    /// Gives how the process ended, and its processor time.
    fn run(
        self: &Arc<Self>,
        mut interpreter: Interpreter,
        work: impl FnOnce(&mut Guest<'_>) -> wasmtime::Result<Completion>,
    ) -> (Exit, Duration) {
        let time_before = interpreter.processor_time();
        let (shared, invocation) = (self.family.shared.clone(), self.origin.invocation.clone());
        let cell =
            CellContext::sharing(shared, self.fds.clone(), self.stop.clone(), Some(invocation));
        let (ending, cell) = interpreter.run(cell, |guest| {
            self.open(guest)?;
            work(guest)
        });
        let time = interpreter.processor_time().saturating_sub(time_before);
        drop(interpreter);
        (self.exit_after(ending, &cell), time)
    }

    /// Also tells the cell of anything unusual.
    fn exit_after(
        &self,
        ending: std::result::Result<Completion, Ended>,
        cell: &CellContext,
    ) -> Exit {
        let command = self.origin.command;
        if let Some(limit) = cell.shortage {
            self.family.notice(format!("Memory was refused to {command}: {limit}."));
        }
        if self.stop.reason().is_some() {
            return Exit::Signal(self.stop.killed_by().unwrap_or(Signal::KILL));
        }
        match ending {
            Ok(Completion { exit_code, notices, .. }) => {
                for notice in notices {
                    self.family.notice(Captured::of(&notice, MAX_NOTICE_BYTES).text);
                }
                Exit::Code(exit_code.to_le_bytes()[0])
            }
            Err(Ended::Exited(status)) => Exit::Code(status.to_le_bytes()[0]),
            Err(ended) => {
                // With no standard error left, the status still tells of it.
                let _ = cell.write(Fd(2), format!("{command}: {ended}\n").as_bytes(), None);
                Exit::Signal(if cell.shortage.is_some() { Signal::KILL } else { Signal::ABORT })
            }
        }
    }
}

/// Takes a process out of the table when dropped, however its thread ends or fails to start.
struct Ending {
    process: Arc<Process>,
    exit: Option<Exit>,
    time: Duration,
}

impl Drop for Ending {
    fn drop(&mut self) {
        self.process.fds.close_all();
        self.process.family.table.lock().end(self.process.pid, self.exit, self.time);
    }
}
