//! The services through which a guest starts, waits for and talks to processes.
//!
//! Stored sessions keep the drivers that call these, so none may be removed or change its meaning.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::error::ProcessError;
use super::family::Process;
use super::launch::Order;
use super::table::{Exit, MAIN, Pid};
use crate::packages::{Ecosystem, Installs};
use crate::sandbox::{Handling, Signal, wait_for};
use crate::services::{Answer, Call, Result, Service, ServiceError, Services};
use crate::workspace::{Errno, Fd, PIPE_CAPACITY};

/// When a cell is to stop its processes die within this, so a guest that is tidying up may still
/// learn how they ended.
const TIME_TO_DIE: Duration = Duration::from_millis(200);
/// What a string in a list costs the host, however short it is.
const PER_STRING: u64 = 64;
/// In bytes. The name is copied and compared many times over.
const LONGEST_MODULE_NAME: usize = 1024;

type Serve = fn(&Process, &mut Call<'_>) -> Result<Answer>;

const SERVICES: [(&str, Serve); 11] = [
    ("process_self", describe),
    ("process_start", start),
    ("process_wait", wait),
    ("process_poll", poll),
    ("process_kill", kill),
    ("process_signals", signals),
    ("pipe", pipe),
    ("dup", duplicate),
    ("close", close),
    ("install", install),
    ("import_hint", import_hint),
];

/// The standard services, those that reach what is lent to the cell, and those of `process`.
pub(super) fn of(process: &Arc<Process>) -> Services {
    Services::standard().and(process.family.access.services()).and(SERVICES.map(|(name, serve)| {
        let process = process.clone();
        Service::waiting(name, move |call| serve(&process, call))
    }))
}

fn failed(errno: Errno) -> ServiceError {
    ProcessError::from(errno).into()
}

fn describe(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    let Process { pid, parent, origin, inherited, .. } = process;
    let (arguments, environment) = (&origin.invocation.arguments, &origin.invocation.environment);
    let header = json!({
        "pid": pid,
        "parent": parent,
        "command": origin.command,
        "fds": inherited,
        "args": arguments.len(),
        "children_time": process.family.table.lock().children_time(*pid).as_secs_f64(),
    });
    call.answer(
        &header,
        &[&origin.folder.to_bytes(), &[0], &arguments.concat(), &environment.concat()],
    )
}

fn start(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Header {
        args: usize,
        fds: Vec<(Fd, Fd)>,
    }
    let (Header { args, fds }, body) = (call.header()?, call.owned_body()?);
    call.take(memchr::memchr_iter(0, &body).count() as u64 * PER_STRING)?;
    let strings: Vec<&[u8]> = body.split(|byte| *byte == 0).collect();
    let malformed = || ServiceError::invalid("the list of strings is malformed");
    let &[program, folder, ref rest @ .., []] = &strings[..] else { return Err(malformed()) };
    let (arguments, environment) = rest.split_at_checked(args).ok_or_else(malformed)?;
    Answer::header(&process.start(&Order { program, folder, arguments, environment, fds: &fds })?)
}

/// A time in seconds. With none a call waits until it can answer.
#[derive(Default, Deserialize)]
struct Timeout(Option<f64>);

impl Timeout {
    fn duration(&self) -> Duration {
        let given = self.0.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        given.unwrap_or(Duration::MAX)
    }
}

fn wait(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Header {
        pid: Option<Pid>,
        #[serde(default)]
        timeout: Timeout,
    }
    #[derive(Serialize)]
    struct Ended {
        pid: Pid,
        #[serde(flatten)]
        exit: Exit,
    }
    let Header { pid, timeout } = call.header()?;
    let mut stopped_at = None;
    let ended = wait_for(timeout.duration(), || {
        let reaped = process.family.table.lock().reap(process.pid, pid);
        if let Some(reaped) = reaped.transpose() {
            return Some(reaped.map_err(failed));
        } else if process.stop.has_caught_signal() {
            return Some(Err(failed(Errno::Interrupted)));
        }
        let stopped = call.check_stop().err()?;
        let waited = stopped_at.get_or_insert_with(Instant::now).elapsed();
        (process.pid != MAIN || waited > TIME_TO_DIE).then_some(Err(stopped))
    });
    Answer::header(&ended.transpose()?.map(|(pid, exit)| Ended { pid, exit }))
}

fn poll(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Default, Serialize, Deserialize)]
    #[serde(default)]
    struct Events {
        read: Vec<Fd>,
        write: Vec<Fd>,
        exit: Vec<Pid>,
        #[serde(skip_serializing)]
        timeout: Timeout,
    }
    let wanted: Events = call.header()?;
    let ready = |fds: &[Fd]| fds.iter().copied().filter(|fd| process.fds.is_ready(*fd)).collect();
    let has_ended = |pid: &Pid| process.family.table.lock().has_ended(*pid);
    let happened = wait_for(wanted.timeout.duration(), || {
        let events = Events {
            read: ready(&wanted.read),
            write: ready(&wanted.write),
            exit: wanted.exit.iter().copied().filter(has_ended).collect(),
            ..Events::default()
        };
        let is_empty = events.read.is_empty() && events.write.is_empty() && events.exit.is_empty();
        if is_empty && process.stop.wants_interrupt() {
            return Some(Err(failed(Errno::Interrupted)));
        }
        if is_empty { call.check_stop().err().map(Err) } else { Some(Ok(events)) }
    });
    Answer::header(&happened.transpose()?.unwrap_or_default())
}

fn kill(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Header {
        pid: Pid,
        signal: u8,
    }
    let Header { pid, signal } = call.header()?;
    let signal = (signal > 0).then(|| Signal::try_from(signal)).transpose();
    let signal = signal.map_err(|_| failed(Errno::Invalid))?;
    if signal.is_some_and(Signal::suspends) {
        return Err(ProcessError::CannotSuspend.into());
    }
    match (pid, signal) {
        (MAIN, Some(signal)) => drop(process.family.stop.signal(signal)),
        (MAIN, None) => {}
        _ => process.family.table.lock().signal(process.pid, pid, signal).map_err(failed)?,
    }
    Answer::header(&())
}

fn signals(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    if let Some(handling) = call.header::<Option<Handling>>()? {
        process.stop.set_handling(handling);
    }
    Answer::header(&process.stop.take_signals())
}

fn pipe(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    let (family, content) = (&process.family, call.body()?);
    let mut reservation = family.shared.memory.reservation(family.launcher.budget.clone());
    let needed = content.len().max(PIPE_CAPACITY) as u64;
    reservation.grow_to(needed, 0).map_err(|shortage| ServiceError::Memory { needed, shortage })?;
    Answer::header(&process.fds.pipe(content.to_vec(), reservation).map_err(failed)?)
}

fn duplicate(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Header {
        fd: Fd,
        to: Option<Fd>,
    }
    let Header { fd, to } = call.header()?;
    Answer::header(&process.fds.duplicate(fd, to).map_err(failed)?)
}

fn close(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Header {
        fd: Fd,
    }
    let Header { fd } = call.header()?;
    Answer::header(&process.fds.close(fd).map_err(failed)?)
}

fn install(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    let installer = process.family.installer.as_ref().ok_or_else(|| {
        ServiceError::refused("ENOTSUP", "packages can be installed only in a session")
    })?;
    // Before, since Windows cannot replace a folder that is open; and after, to find the new one.
    process.fds.files().close_packages();
    let answer = installer(call);
    process.fds.files().close_packages();
    answer
}

fn import_hint(process: &Process, call: &mut Call<'_>) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Header {
        ecosystem: Ecosystem,
        module: String,
    }
    let Header { ecosystem, module } = call.header()?;
    if module.len() > LONGEST_MODULE_NAME {
        return Err(ServiceError::invalid("the module's name is too long"));
    }
    let installs = match (process.family.launcher.allows_installs, &process.family.installer) {
        (false, _) => Installs::NotAllowed,
        (true, None) => Installs::NoSession,
        (true, Some(_)) => Installs::Possible,
    };
    Answer::header(&ecosystem.hint(&module, installs))
}
