//! Checks a request to run code against the limits, and makes a [`Job`] of it.

use std::sync::Arc;
use std::time::Duration;

use super::{Limits, Result, SessionError};
use crate::access::CellAccess;
use crate::bundle::{Runtime, Runtimes, Task};
use crate::kernel::{Job, Progress};
use crate::language::Language;
use crate::sandbox::Console;
use crate::sandbox::OutputMode;

/// What a call may ask for. `None` and 0 mean the default.
#[derive(Default)]
pub(crate) struct JobOptions {
    pub(crate) stdin: String,
    pub(crate) timeout_seconds: Option<f64>,
    pub(crate) max_memory_mb: u64,
    pub(crate) max_output_kb: u64,
    pub(crate) output_mode: OutputMode,
    /// Where the job's streams lead, if they are not to be captured.
    pub(crate) console: Option<Arc<dyn Console>>,
    /// What the code may reach beyond its sandbox. By default that is nothing.
    pub(crate) access: Arc<CellAccess>,
}

pub(crate) fn language_named(name: &str) -> Result<&'static Language> {
    Language::named(name).map_err(|nearest| SessionError::UnknownLanguage {
        name: name.into(),
        nearest: nearest.name,
    })
}

pub(crate) struct JobFactory {
    pub(super) runtimes: Arc<Runtimes>,
    pub(super) limits: Limits,
}

impl JobFactory {
    pub(crate) fn create(
        &self,
        language: &'static Language,
        task: Task,
        options: JobOptions,
    ) -> Result<Job> {
        let limits = &self.limits;
        let runtime = self.runtime_of(language)?;
        if let Task::Cell { code } = &task
            && code.len() as u64 > limits.code_kb << 10
        {
            return Err(SessionError::CodeTooLarge { bytes: code.len(), limit_kb: limits.code_kb });
        }
        let timeout = self.timeout(options.timeout_seconds)?;
        let memory_mb = SizeOption {
            name: "max_memory_mb",
            default: limits.memory_mb,
            limit: "memory_mb",
            most: limits.memory_mb,
        };
        let output_kb = SizeOption {
            name: "max_output_kb",
            default: limits.output_kb,
            limit: "max_output_kb",
            most: limits.max_output_kb,
        };
        let memory_limit = memory_mb.check(options.max_memory_mb)? << 20;
        let output_limit =
            usize::try_from(output_kb.check(options.max_output_kb)? << 10).unwrap_or(usize::MAX);
        Ok(Job {
            language,
            runtime,
            task: task.without_byte_order_mark(),
            stdin: options.stdin,
            timeout,
            memory_limit,
            output_limit,
            figure_limit: usize::try_from(limits.images).unwrap_or(usize::MAX),
            progress: Progress::new(output_limit, options.output_mode),
            console: options.console,
            access: options.access,
        })
    }

    /// Whether code in `language` can run here.
    pub(crate) fn can_run(&self, language: &Language) -> bool {
        language.support.as_ref().is_some_and(|support| self.runtimes.is_offered(support.runtime))
    }

    fn timeout(&self, asked: Option<f64>) -> Result<Duration> {
        let Some(asked) = asked else { return Ok(self.limits.timeout()) };
        let default = self.limits.timeout_seconds;
        let longest = self.limits.max_timeout_seconds.max(default);
        let is_allowed = |time: &Duration| !time.is_zero() && *time <= Duration::from_secs(longest);
        let timeout = Duration::try_from_secs_f64(asked).ok().filter(is_allowed);
        timeout.ok_or(SessionError::BadTimeout { asked, longest, default })
    }

    /// The runtime need not be set up, since a session that has used it has a copy of its own.
    fn runtime_of(&self, language: &Language) -> Result<&'static dyn Runtime> {
        language.support.as_ref().map(|support| support.runtime).ok_or_else(|| {
            let runnable = Language::all().iter().filter(|language| self.can_run(language));
            SessionError::NoRuntime {
                language: language.name,
                runnable: runnable.map(|language| language.name).collect(),
            }
        })
    }
}

/// A size that a call may ask for, and the limit that bounds it.
struct SizeOption {
    name: &'static str,
    default: u64,
    limit: &'static str,
    most: u64,
}

impl SizeOption {
    fn check(self, asked: u64) -> Result<u64> {
        let Self { name: option, default, limit, most } = self;
        match asked {
            0 => Ok(default),
            _ if asked <= most => Ok(asked),
            _ => Err(SessionError::OptionTooLarge { option, asked, default, limit, most }),
        }
    }
}
