//! The programs that a cell starts: arguments, pipes, signals and exit statuses.
//!
//! A process is a new instance of a runtime, on a thread of its own. It shares its cell's files,
//! deadline and memory, and ends with the cell at the latest, so it is never checkpointed.
//! `docs/processes.md` defines what guests see.

mod error;
mod family;
mod launch;
mod program;
mod services;
mod table;

use std::sync::Arc;

pub(crate) use family::Family;
pub(crate) use program::command_names;

use crate::bundle::Runtimes;
use crate::sandbox::MemoryBudget;
use crate::services::{Answer, Call};

/// What all the cells of a server start their programs with.
pub(crate) struct Launcher {
    pub(crate) runtimes: Arc<Runtimes>,
    pub(crate) budget: Arc<MemoryBudget>,
    pub(crate) limits: ProcessLimits,
    /// Whether the operator allows installs, which a hint about a missing module depends on.
    pub(crate) allows_installs: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct ProcessLimits {
    /// How many one cell may have running.
    pub(crate) count: u64,
    pub(crate) depth: u64,
}

/// Serves `install`, which needs the session and so is made in a higher folder.
pub(crate) type Installer =
    Arc<dyn Fn(&mut Call<'_>) -> crate::services::Result<Answer> + Send + Sync>;
