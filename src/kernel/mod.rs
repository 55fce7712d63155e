//! One interpreter and its checkpoints: wake it, run a job, then save it or roll it back.
//!
//! [`KernelPool::run`] is the way in for a job whose variables are kept, and
//! [`Environment::run_once`] for a job in an interpreter that is then thrown away. Both block, and
//! must be called on a guest thread. The caller orders the jobs and holds the session's lock.

mod cell;
mod compaction;
mod environment;
mod error;
mod job;
mod lifecycle;
mod live;
mod pool;
mod report;
mod spares;
mod variables;

pub(crate) use environment::{Environment, SetupWait};
pub(crate) use error::{KernelError, UnavailableRuntime};
pub(crate) use job::{Job, JobContext, Progress};
pub(crate) use lifecycle::Step;
pub(crate) use pool::{KernelKey, KernelPool};
pub(crate) use report::{CellReport, Execution, Verdict};
pub(crate) use spares::Spares;

type Result<T> = std::result::Result<T, KernelError>;
