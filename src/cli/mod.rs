//! The command line.

mod config;
mod folders;
mod serve;
mod setup;
mod signals;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

/// Any failure of a command, as a sentence for the person who ran it.
type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Threads for file work. Each may hold a few descriptors.
const BLOCKING_THREADS: usize = 48;

#[derive(Parser)]
#[command(version, about, after_help = folders::HELP)]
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
}

/// Runs the `cellkeep` command with this process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter =
        EnvFilter::try_from_env("CELLKEEP_LOG").unwrap_or_else(|_| "error,cellkeep=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .log_internal_errors(false)
        .init();
    run(cli.command).unwrap_or_else(|failure| {
        eprintln!("cellkeep: {failure}");
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode, Failure> {
    let workers = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 8);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers)
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let status = runtime.block_on(async {
        let stop = signals::listen()?;
        match command {
            Command::Serve(serve) => serve.run(stop).await,
            Command::Setup(setup) => setup.run(stop).await,
        }
    });
    // Whatever must finish has; a compile or a read of standard input may not have.
    runtime.shutdown_background();
    status
}
