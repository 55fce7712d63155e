//! Does a server's background setup in a child process, so that the gigabytes which a compile needs
//! all go back, and a machine that lacks them loses the child and not the server.
//!
//! The child is this program again, so only the `cellkeep` command has one: a program that embeds
//! the library does the work on a thread. The child reports in lines of JSON, and clears away its
//! work when its standard input closes, as it does however the server ends.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use wasmtime::{Result, format_err};

use super::compiled::compile_kept;
use super::{Installer, Runtime, Step, sources};
use crate::sandbox::{Engine, MemoryMode, spawn_guest_thread};

const FLAG: &str = "--setup-child";

/// Whether this program, started with [`FLAG`], comes to [`run_if_child`].
static IS_COMMAND: AtomicBool = AtomicBool::new(false);

pub(super) enum Work<'a> {
    /// Set up the runtime that has this recipe.
    Install(&'a str),
    /// Compile a module into the cache.
    Compile { runtime: &'a str, wasm: &'a Path, hash: &'a str },
}

#[derive(Serialize, Deserialize)]
enum Message {
    Step(Step),
    Ended(Result<(), String>),
}

/// The child at work, kept where another thread can end it.
#[derive(Default)]
pub(super) struct Child(Mutex<Option<process::Child>>);

impl Child {
    /// Has a child do `work` in the runtime `folder`. Gives `None` if none would begin it, as when
    /// an upgrade has replaced the program.
    pub(super) fn run(
        &self,
        engine: &Engine,
        folder: &Path,
        work: &Work<'_>,
        report: &dyn Fn(Step),
    ) -> Option<Result<()>> {
        if !IS_COMMAND.load(Ordering::Relaxed) {
            return None;
        }
        let mut command = Command::new(std::env::current_exe().ok()?);
        command.arg(FLAG).arg(engine.fingerprint().to_string()).arg(folder);
        match work {
            Work::Install(recipe) => command.arg(recipe),
            Work::Compile { runtime, wasm, hash } => command.arg(runtime).arg(wasm).arg(hash),
        };
        // A signal to the server's whole group would leave the child no time to clear up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let lines = BufReader::new(child.stdout.take()?).lines().map_while(Result::ok);
        *self.0.lock() = Some(child);
        let (mut began, mut result) = (false, None);
        for message in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
            began = true;
            match message {
                Message::Step(step) => report(step),
                Message::Ended(ended) => result = Some(ended),
            }
        }
        let Some(status) = self.end() else { return Some(Err(format_err!("it was interrupted"))) };
        let died =
            || Err(format!("its process ended early ({status}); it needs over 2 GB of memory"));
        began.then(|| result.unwrap_or_else(died).map_err(|why| format_err!("{why}")))
    }

    /// Closes the child's input, and waits for it to go.
    pub(super) fn end(&self) -> Option<process::ExitStatus> {
        self.0.lock().take()?.wait().ok()
    }
}

/// If this process is a server's child, does its work. The `cellkeep` command calls this first.
pub(crate) fn run_if_child(runtimes: &[&'static dyn Runtime]) -> Option<ExitCode> {
    IS_COMMAND.store(true, Ordering::Relaxed);
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let (_, task) = arguments.split_first().filter(|(flag, _)| *flag == FLAG)?;
    Some(work(task, runtimes).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

/// Gives `None`, having said nothing, if this program cannot make what the server would load.
fn work(task: &[OsString], runtimes: &[&'static dyn Runtime]) -> Option<()> {
    let [fingerprint, folder, what @ ..] = task else { return None };
    let engine = Arc::new(Engine::new(MemoryMode::Fastest).ok()?);
    (*fingerprint == *engine.fingerprint().to_string()).then_some(())?;
    match what {
        [recipe] => {
            let is_meant = |runtime: &&_| OsStr::new(&sources::recipe(*runtime)) == recipe;
            let runtime = runtimes.iter().copied().find(is_meant)?;
            let installer = Arc::new(Installer::new(engine, runtime, folder.into(), None));
            let working = installer.clone();
            let ran =
                while_wanted(move || working.install(&|step| say(&Message::Step(step))).map(drop));
            installer.abort();
            ran
        }
        [name, wasm, hash] => {
            let runtime = *runtimes.iter().find(|runtime| name == runtime.name())?;
            let (folder, wasm, hash) = (folder.clone(), wasm.clone(), hash.to_str()?.to_owned());
            while_wanted(move || {
                say(&Message::Step(Step::Compiling));
                compile_kept(&engine, folder.as_ref(), runtime, wasm.as_ref(), &hash).map(drop)
            })
        }
        _ => None,
    }
}

/// Returns when `work` has ended or standard input has closed.
fn while_wanted(work: impl FnOnce() -> Result<()> + Send + 'static) -> Option<()> {
    let (finished, wait) = mpsc::channel();
    let unwanted = finished.clone();
    let watch = move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        unwanted.send(())
    };
    std::thread::Builder::new().spawn(watch).ok()?;
    spawn_guest_thread(move || {
        // Caught, since the server would otherwise wait for ever.
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(format_err!("it panicked")));
        say(&Message::Ended(result.map_err(|error| format!("{error:#}"))));
        finished.send(())
    })
    .ok()?;
    wait.recv().ok()
}

/// A server that no longer listens has closed our input too, so an error needs no handling.
fn say(message: &Message) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}
