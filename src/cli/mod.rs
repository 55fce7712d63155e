//! The command line.

mod config;
mod console;
mod doctor;
mod flags;
mod log;
mod outbox;
mod platform;
mod repl;
mod run;
mod serve;
mod sessions;
mod setup;
mod signals;
mod text;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::log::Log;
use self::platform::Signal::{HangUp, Interrupt, Terminate};
use self::signals::Signals;
use self::text::{plain, print, shell_word, table};
use crate::api::folders;

/// Any failure of a command, as a sentence for the person who ran it.
type CommandError = Box<dyn std::error::Error + Send + Sync>;

/// Threads for file work. Each may hold a few descriptors.
const BLOCKING_THREADS: usize = 48;

const ENVIRONMENT: &str = "\
Environment:
  CELLKEEP_STATE     The folder for sessions. Default: `state` in the user's data directory
  CELLKEEP_RUNTIMES  The folder for interpreters. Default: `runtimes` beside it
  CELLKEEP_TOKEN     The bearer token for `serve --http`
  CELLKEEP_LOG       What to log, such as `debug`";

#[derive(Parser)]
#[command(version, about, after_help = ENVIRONMENT)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on standard input and output, or over HTTP. Logs go to standard error.
    Serve(serve::Serve),
    /// Fetch, verify and compile the interpreters. Nothing needs the network afterwards.
    Setup(setup::Setup),
    /// Run a file or some code in the sandbox, on this command's input and output.
    Run(run::Run),
    /// Open a prompt on a new or stored session.
    Repl(repl::Repl),
    /// List, find and delete stored sessions.
    Sessions(sessions::Sessions),
    /// Check the installation, and print the configuration for common hosts.
    Doctor(doctor::Doctor),
}

/// Runs the `cellkeep` command with this process's arguments.
///
/// It takes over the process, and so sets the panic hook and the global `tracing` subscriber.
/// Nothing else in this crate does either.
pub fn main() -> ExitCode {
    let _log = Log::start();
    if let Some(status) = crate::bundle::run_if_child(&crate::language::Language::runtimes()) {
        return status;
    }
    let cli = Cli::parse();
    // A setup starts few interpreters, and its compiler makes many large allocations.
    if !matches!(cli.command, Command::Setup(_)) {
        crate::sandbox::map_large_allocations();
    }
    let failed = if matches!(cli.command, Command::Run(_)) { run::NOT_RUN } else { 1 };
    let is_server = matches!(cli.command, Command::Serve(_));
    run(cli.command).unwrap_or_else(|failure| {
        let line = format!("cellkeep: {failure}\n");
        // A person's pager will read on in time, but a server's host may never do so.
        if is_server {
            log::write(line.as_bytes());
        } else {
            log::flush();
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
        failed.into()
    })
}

fn run(command: Command) -> Result<ExitCode, CommandError> {
    let workers = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 8);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers)
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let listen = |signals| {
        let _entered = runtime.enter();
        Signals::listen(signals)
    };
    let any = &[Interrupt, Terminate, HangUp][..];
    let status = match command {
        Command::Serve(serve) => runtime.block_on(serve.run(listen(any)?.token())),
        Command::Setup(setup) => runtime.block_on(setup.run(listen(any)?.token())),
        // A handler for the hang-up would undo `nohup`.
        Command::Run(run) => run.run(|| Ok(listen(&[Interrupt, Terminate])?)),
        // The others must end it while it waits at the prompt, when all is already stored.
        Command::Repl(repl) => repl.run(listen(&[Interrupt])?),
        Command::Sessions(sessions) => sessions.run(),
        Command::Doctor(doctor) => doctor.run(&listen(any)?),
    };
    // Whatever must finish has; a compile or a read of standard input may not have.
    runtime.shutdown_background();
    status
}
