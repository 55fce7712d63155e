//! Calls of the host's services, and among them those for processes, which `docs/processes.md` defines.

use std::ffi::{OsStr, OsString};
use std::io::{self, Error};
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::wasi::ffi::OsStrExt;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub type Pid = u32;

#[link(wasm_import_module = "cellkeep")]
unsafe extern "C" {
    /// Sends a frame to the services, and gives the length of the answer.
    fn send(frame: *const u8, length: usize) -> usize;
    /// Copies that answer to `room`.
    fn receive(room: *mut u8);
    /// Starts a copy of this process in [`cellkeep_forked`], with the descriptors that the JSON
    /// names. Gives the length of an answer, as `send` does.
    #[link_name = "fork"]
    fn fork_process(work: *mut u8, descriptors: *const u8, length: usize) -> usize;
}

/// Takes the `length` bytes that the host holds for this guest.
pub fn received(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    // SAFETY: the host writes as many bytes as it said.
    unsafe { receive(bytes.as_mut_ptr()) };
    bytes
}

/// Why a service gave no answer.
#[derive(Debug, Clone)]
pub struct ServiceError {
    pub code: String,
    pub message: String,
}

impl From<serde_json::Error> for ServiceError {
    fn from(error: serde_json::Error) -> Self {
        Self { code: String::new(), message: format!("cannot read the host's answer: {error}") }
    }
}

/// Calls a service, and gives the header and the body of its answer.
pub fn call_service<T: DeserializeOwned>(
    service: &str,
    header: &Value,
    body: &[u8],
) -> Result<(T, Vec<u8>), ServiceError> {
    let frame = [format!("call {service}\n{header}\n").as_bytes(), body].concat();
    // SAFETY: the host only reads the frame.
    answer(unsafe { send(frame.as_ptr(), frame.len()) })
}

/// As [`call_service`], for a service whose codes are those of POSIX.
pub fn call<T: DeserializeOwned>(
    service: &str,
    header: &Value,
    body: &[u8],
) -> io::Result<(T, Vec<u8>)> {
    call_service(service, header, body).map_err(error_of)
}

fn ask<T: DeserializeOwned>(service: &str, header: &Value) -> io::Result<T> {
    Ok(call(service, header, &[])?.0)
}

fn answer<T: DeserializeOwned>(length: usize) -> Result<(T, Vec<u8>), ServiceError> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(default)]
        header: Value,
        error: Option<String>,
        #[serde(default)]
        code: String,
    }
    let mut bytes = received(length);
    let end = bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| end + 1);
    let line = serde_json::from_slice(&bytes[..end])?;
    bytes.drain(..end);
    match line {
        Line { error: Some(message), code, .. } => Err(ServiceError { code, message }),
        Line { header, .. } => Ok((serde_json::from_value(header)?, bytes)),
    }
}

/// WASI's numbers for the errors that callers tell apart.
pub const EACCES: i32 = 2;
pub const EBADF: i32 = 8;
pub const ECHILD: i32 = 12;
pub const EINTR: i32 = 27;
pub const ENOENT: i32 = 44;
pub const ENOEXEC: i32 = 45;
pub const ESRCH: i32 = 71;

/// Any other error keeps the host's sentence, which names a limit or a cause.
fn error_of(ServiceError { code, message }: ServiceError) -> Error {
    Error::from_raw_os_error(match code.as_str() {
        "EACCES" => EACCES,
        "EBADF" => EBADF,
        "ECHILD" => ECHILD,
        "EINTR" => EINTR,
        "ENOENT" => ENOENT,
        "ENOEXEC" => ENOEXEC,
        "ESRCH" => ESRCH,
        _ => return Error::other(message),
    })
}

/// What a process was started with.
pub struct ThisProcess {
    pub pid: Pid,
    pub parent: Pid,
    /// Its name in `/usr/bin`, whatever its first argument is.
    pub command: String,
    /// The descriptors that it inherited. Open `/dev/fd/3` for number 3, which WASI keeps for `/`.
    pub descriptors: Vec<RawFd>,
    pub folder: OsString,
    pub arguments: Vec<OsString>,
    /// Each is `NAME=value`.
    pub environment: Vec<OsString>,
}

pub fn this_process() -> io::Result<ThisProcess> {
    #[derive(Deserialize)]
    struct Header {
        pid: Pid,
        parent: Pid,
        command: String,
        fds: Vec<RawFd>,
        args: usize,
    }
    let (Header { pid, parent, command, fds, args }, body) =
        call("process_self", &Value::Null, &[])?;
    let mut strings = body
        .split_inclusive(|byte| *byte == 0)
        .map(|string| OsStr::from_bytes(&string[..string.len() - 1]).to_owned());
    Ok(ThisProcess {
        pid,
        parent,
        command,
        descriptors: fds,
        folder: strings.next().unwrap_or_default(),
        arguments: strings.by_ref().take(args).collect(),
        environment: strings.collect(),
    })
}

/// Starts a program. Each pair in `descriptors` is a number in the child, and one of ours.
pub fn start(
    program: &OsStr,
    folder: &OsStr,
    arguments: &[OsString],
    environment: &[OsString],
    descriptors: &[(RawFd, RawFd)],
) -> io::Result<Pid> {
    let mut body = Vec::new();
    let rest = arguments.iter().chain(environment).map(OsString::as_os_str);
    for string in [program, folder].into_iter().chain(rest) {
        if string.as_bytes().contains(&0) {
            return Err(Error::new(io::ErrorKind::InvalidInput, "an argument holds a NUL byte"));
        }
        body.extend(string.as_bytes().iter().chain(&[0]));
    }
    Ok(call("process_start", &json!({ "args": arguments.len(), "fds": descriptors }), &body)?.0)
}

type Work<'a> = Option<Box<dyn FnOnce() -> i32 + 'a>>;

/// Runs `work` in a copy of this process, which exits with the status that it gives. The copy has
/// only the descriptors in `kept`, under the same numbers. Here `work` is dropped unused.
pub fn fork<'a>(kept: &[RawFd], work: impl FnOnce() -> i32 + 'a) -> io::Result<Pid> {
    let mut work: Work<'a> = Some(Box::new(work));
    let kept = serde_json::to_vec(kept)?;
    // SAFETY: the host reads `kept`, and passes `work` only to the copy's `cellkeep_forked`.
    let length = unsafe { fork_process((&raw mut work).cast(), kept.as_ptr(), kept.len()) };
    Ok(answer(length).map_err(error_of)?.0)
}

/// Where the copy that [`fork`] makes begins.
///
/// # Safety
///
/// `work` must be what `fork` gave the host, in a copy of the memory as it was then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellkeep_forked(work: *mut u8) -> i32 {
    // SAFETY: the frames of `fork` and its callers are still there, above the stack pointer.
    unsafe { &mut *work.cast::<Work<'_>>() }.take().map_or(1, |work| work())
}

/// How a process ended: with `code`, or else by `signal`.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Exit {
    pub pid: Pid,
    pub code: Option<i32>,
    pub signal: Option<i32>,
}

/// Waits for the child `pid`, or for any child. Gives `None` if `timeout` passes first.
pub fn wait(pid: Option<Pid>, timeout: Option<Duration>) -> io::Result<Option<Exit>> {
    ask("process_wait", &json!({ "pid": pid, "timeout": timeout.map(|time| time.as_secs_f64()) }))
}

pub fn kill(pid: Pid, signal: i32) -> io::Result<()> {
    ask("process_kill", &json!({ "pid": pid, "signal": signal }))
}

/// The signals that do not end this process.
#[derive(Default, Serialize)]
pub struct Handling {
    pub catch: Vec<i32>,
    pub ignore: Vec<i32>,
}

/// Takes the signals that have been caught, and sets the handling of later ones if it is given.
pub fn signals(handling: Option<&Handling>) -> io::Result<Vec<i32>> {
    ask("process_signals", &json!(handling))
}

/// Makes a pipe that already holds `content`, however long. Gives its reading and writing ends.
pub fn pipe(content: &[u8]) -> io::Result<(OwnedFd, OwnedFd)> {
    let ((reader, writer), _) = call("pipe", &Value::Null, content)?;
    // SAFETY: both descriptors are new.
    Ok(unsafe { (OwnedFd::from_raw_fd(reader), OwnedFd::from_raw_fd(writer)) })
}

pub fn dup(fd: RawFd) -> io::Result<OwnedFd> {
    let copy = ask("dup", &json!({ "fd": fd }))?;
    // SAFETY: the descriptor is new.
    Ok(unsafe { OwnedFd::from_raw_fd(copy) })
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Events {
    pub read: Vec<RawFd>,
    pub write: Vec<RawFd>,
    pub exit: Vec<Pid>,
}

/// Waits until some of `wanted` can go on without waiting, and gives those.
pub fn poll(wanted: &Events, timeout: Option<Duration>) -> io::Result<Events> {
    let mut header = json!(wanted);
    header["timeout"] = json!(timeout.map(|time| time.as_secs_f64()));
    ask("process_poll", &header)
}
