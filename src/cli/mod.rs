//! The command line.

use std::process::ExitCode;
use std::sync::Arc;

use crate::runtime::{Installer, Language};
use crate::sandbox::{Engine, spawn_guest_thread};

/// Runs the `cellkeep` command with this process's arguments.
pub fn main() -> ExitCode {
    let folder = std::env::var_os("CELLKEEP_RUNTIMES").unwrap_or_default();
    let work = spawn_guest_thread(move || -> wasmtime::Result<()> {
        let engine = Arc::new(Engine::new(false)?);
        for runtime in Language::runtimes() {
            Installer::new(engine.clone(), runtime, folder.clone().into(), None)
                .install(&|step| eprintln!("{step}"))?;
        }
        Ok(())
    });
    if let Ok(Ok(Err(error))) = work.map(std::thread::JoinHandle::join) {
        eprintln!("{error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
