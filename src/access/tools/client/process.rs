//! Starts a server's process, and sees that it ends together with all that it has started.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::SetOnce;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::Lifetime;

/// For each step of ending a process. A host waits only a few seconds for cellkeep itself.
const GRACE: Duration = Duration::from_millis(500);
/// How much of the end of its standard error is kept for the log.
const TAIL: usize = 4096;
/// Any other file among a server's arguments may be its data, which code may well be lent too.
const SCRIPT_EXTENSIONS: &[&str] =
    &["bat", "cjs", "cmd", "dll", "jar", "js", "mjs", "php", "ps1", "py", "rb", "sh", "ts"];

/// What any program needs of our environment, as in the official SDKs.
#[cfg(not(windows))]
const INHERITED: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
#[cfg(windows)]
const INHERITED: &[&str] = &[
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

pub(crate) struct Program {
    pub(crate) command: String,
    pub(crate) args: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    /// Absolute.
    pub(crate) cwd: PathBuf,
}

pub(super) struct Process {
    pub(super) input: ChildStdin,
    pub(super) output: ChildStdout,
    pub(super) exit: Exit,
}

/// How a process ended, once it has.
pub(super) type Exit = Arc<SetOnce<String>>;

impl Program {
    /// The process is ended when `stop` is cancelled, and cancels it if it ends by itself.
    pub(super) fn start(
        &self,
        name: &str,
        lifetime: &Lifetime,
        stop: CancellationToken,
    ) -> Result<Process, String> {
        let mut child = self.spawn().inspect_err(|_| {
            let (command, cwd) = (&self.command, self.cwd.display());
            tracing::warn!("cannot run {command:?} in {cwd} for the server {name}");
        })?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err("its process has no pipes".into());
        };
        let exit = Exit::default();
        let running = Running {
            name: name.into(),
            family: Family(child.id()),
            child,
            exit: exit.clone(),
            closing: lifetime.closing.clone(),
        };
        lifetime.tasks.spawn(running.watch(errors, stop));
        Ok(Process { input, output, exit })
    }

    /// Where its code comes from, as far as its entry shows. `npx` and `python -m` look in `cwd`.
    pub(in crate::access::tools) fn sources(&self) -> Vec<PathBuf> {
        let is_script = |argument: &&String| {
            argument.rsplit_once('.').is_some_and(|(_, end)| SCRIPT_EXTENSIONS.contains(&end))
        };
        let command = if self.command.contains(std::path::is_separator) {
            Some(self.cwd.join(&self.command))
        } else {
            which::which_in(&self.command, self.search_path(), &self.cwd).ok()
        };
        let scripts = self.args.iter().filter(is_script).map(|script| self.cwd.join(script));
        command.into_iter().chain(scripts).chain([self.cwd.clone()]).collect()
    }

    fn search_path(&self) -> Option<OsString> {
        let is_path =
            |name: &str| name == "PATH" || (cfg!(windows) && name.eq_ignore_ascii_case("PATH"));
        let own = self.env.iter().find(|(name, _)| is_path(name));
        own.map(|(_, path)| path.into()).or_else(|| env::var_os("PATH"))
    }

    fn spawn(&self) -> Result<Child, String> {
        if !self.cwd.is_dir() {
            return Err("its cwd is not a folder".into());
        }
        // On Windows this also finds `npx.cmd` for `npx`.
        let program =
            which::which_in(&self.command, self.search_path(), &self.cwd).map_err(|_| {
                let has_arguments = self.args.is_empty() && self.command.contains(' ');
                let hint = if has_arguments { ", and arguments belong in args" } else { "" };
                format!("its command was not found or is not executable{hint}")
            })?;
        let mut command = Command::new(program);
        command
            .args(&self.args)
            .current_dir(&self.cwd)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(&self.env)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // In a group of its own it misses the Ctrl-C that interrupts a cell.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        {
            use windows_sys::Win32::System::Threading::{
                CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
            };
            command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
        }
        command.spawn().map_err(|error| format!("its command could not be run: {error}"))
    }
}

struct Running {
    name: String,
    /// Before `child`, so that it is dropped while the process's id is still reserved.
    family: Family,
    child: Child,
    exit: Exit,
    closing: CancellationToken,
}

impl Running {
    async fn watch(mut self, errors: ChildStderr, stop: CancellationToken) {
        let tail = Arc::<Mutex<Vec<u8>>>::default();
        let mut draining = tokio::spawn(drain(self.name.clone(), errors, tail.clone()));
        stop.run_until_cancelled(self.child.wait()).await;
        // Its input is closed on `stop`, which is how MCP asks a server to end.
        let mut status = timeout(GRACE, self.child.wait()).await;
        if status.is_err() {
            self.family.terminate();
            status = timeout(GRACE, self.child.wait()).await;
        }
        self.family.kill(status.is_ok());
        if status.is_err() {
            let _ = self.child.start_kill();
            status = timeout(GRACE, self.child.wait()).await;
        }
        let status = match status {
            Ok(Ok(status)) => status.to_string(),
            _ => "killed".into(),
        };
        let _ = self.exit.set(status.clone());
        if !self.closing.is_cancelled() {
            // Its last answer may still be in the pipe, which a process that left its group holds open.
            let _ = timeout(GRACE, async { tokio::join!(stop.cancelled(), &mut draining) }).await;
            let tail = String::from_utf8_lossy(&tail.lock()).trim().to_owned();
            let said = if tail.is_empty() { "" } else { ". Its standard error ends:\n" };
            tracing::info!("the server {} ended ({status}){said}{tail}", self.name);
        }
        stop.cancel();
        draining.abort();
    }
}

async fn drain(name: String, mut errors: ChildStderr, tail: Arc<Mutex<Vec<u8>>>) {
    let mut piece = vec![0; TAIL];
    while let Ok(length @ 1..) = errors.read(&mut piece).await {
        let piece = &piece[..length];
        tracing::debug!("the server {name} wrote: {}", String::from_utf8_lossy(piece).trim_end());
        let mut tail = tail.lock();
        tail.extend_from_slice(piece);
        let excess = tail.len().saturating_sub(TAIL);
        tail.drain(..excess);
    }
}

/// A process, by its id, and those that it has started, as `npx` and `uvx` start the real server.
struct Family(Option<u32>);

#[cfg(unix)]
impl Family {
    fn terminate(&self) {
        self.signal(rustix::process::Signal::TERM);
    }

    /// A group outlives its leader, and no new process gets its id meanwhile.
    fn kill(&mut self, _has_leader_ended: bool) {
        self.signal(rustix::process::Signal::KILL);
        self.0 = None;
    }

    fn signal(&self, signal: rustix::process::Signal) {
        if let Some(group) =
            self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            let _ = rustix::process::kill_process_group(group, signal);
        }
    }
}

#[cfg(not(unix))]
impl Family {
    /// Windows cannot ask a process without a console to end.
    fn terminate(&self) {}

    /// Descendants are found through their parents, so only while the first is running.
    fn kill(&mut self, has_leader_ended: bool) {
        if let Some(id) = self.0.take().filter(|_| !has_leader_ended) {
            let _ = std::process::Command::new("taskkill")
                .args(["/T", "/F", "/PID", &id.to_string()])
                .stdin(Stdio::null())
                .output();
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill(false);
    }
}
