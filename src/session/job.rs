//! A request to run code, checked against the limits.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Code, Keeper, Refusal, Result, quoted};
use crate::bundle::{Runtime, Task, Unavailable};
use crate::language::Language;
use crate::sandbox::{Console, Output};

/// What a call may ask for. `None` and 0 mean the default.
#[derive(Debug, Default)]
pub(crate) struct Options {
    pub(crate) stdin: String,
    pub(crate) timeout_seconds: Option<f64>,
    pub(crate) max_memory_mb: u64,
    pub(crate) max_output_kb: u64,
    /// Whether someone will take the output as it comes.
    pub(crate) followed: bool,
}

pub(crate) struct Job {
    pub(super) language: &'static Language,
    pub(super) runtime: &'static dyn Runtime,
    pub(super) task: Task,
    pub(super) stdin: String,
    pub(super) timeout: Duration,
    pub(super) memory_limit: u64,
    pub(super) output_limit: usize,
    pub(crate) watch: Arc<Watch>,
    /// Where its streams lead, if they are not captured.
    pub(crate) console: Option<Arc<dyn Console>>,
}

/// What can be seen of a job while it runs.
pub(crate) struct Watch {
    pub(crate) output: Arc<Output>,
    /// How far the setup that it waits for has come.
    pub(crate) setup: Mutex<Option<String>>,
}

impl Watch {
    pub(super) fn new(output_limit: usize, followed: bool) -> Arc<Self> {
        let output = Arc::new(Output::new(output_limit, followed));
        Arc::new(Self { output, setup: Mutex::new(None) })
    }
}

pub(crate) fn language_named(name: &str) -> Result<&'static Language> {
    Language::named(name).map_err(|nearest| {
        Refusal::invalid(
            format!("There is no language {}.", quoted(name)),
            format!("The nearest is \"{}\". list_languages gives them all.", nearest.name),
        )
    })
}

impl Keeper {
    pub(crate) fn job(
        &self,
        language: &'static Language,
        task: Task,
        options: Options,
    ) -> Result<Job> {
        let limits = &self.settings.limits;
        let runtime = self.runtime_of(language)?;
        if let Task::Cell { code } = &task
            && code.len() as u64 > limits.code_kb << 10
        {
            return Err(Refusal::exhausted(
                format!(
                    "The code is {} bytes, and a cell may be {} KiB (the limit `code_kb`).",
                    code.len(),
                    limits.code_kb
                ),
                "Put the data in a file with session_write_file, and read it from the code.",
            ));
        }
        let longest = limits.max_timeout_seconds.max(limits.timeout_seconds);
        let timeout = match options.timeout_seconds {
            None => limits.timeout(),
            Some(seconds) => Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero() && *time <= Duration::from_secs(longest)).ok_or_else(|| {
                Refusal::invalid(format!("`timeout` is {seconds}, but must be above 0 and at most {longest} seconds (the limit `max_timeout_seconds`)."), format!("Leave it out for {} s.", limits.timeout_seconds))
            })?,
        };
        let memory_limit = within(
            "max_memory_mb",
            options.max_memory_mb,
            limits.memory_mb,
            ("memory_mb", limits.memory_mb),
        )? << 20;
        let output_kb = within(
            "max_output_kb",
            options.max_output_kb,
            limits.output_kb,
            ("max_output_kb", limits.max_output_kb),
        )?;
        let output_limit = usize::try_from(output_kb << 10).unwrap_or(usize::MAX);
        let watch = Watch::new(output_limit, options.followed);
        Ok(Job {
            language,
            runtime,
            task: task.without_byte_order_mark(),
            stdin: options.stdin,
            timeout,
            memory_limit,
            output_limit,
            watch,
            console: None,
        })
    }

    fn runtime_of(&self, language: &Language) -> Result<&'static dyn Runtime> {
        match &language.support {
            // Even if it is not set up: a session that has used it has a copy of its own.
            Some(support) => Ok(support.runtime),
            None => {
                let runnable: Vec<_> = Language::all()
                    .iter()
                    .filter(|language| self.can_run(language))
                    .map(|language| language.name)
                    .collect();
                Err(Refusal::new(
                    Code::RuntimeUnavailable,
                    format!("{} code cannot run here: there is no runtime for it.", language.name),
                    format!(
                        "Use one of {}. The file tools work in any session.",
                        runnable.join(", ")
                    ),
                ))
            }
        }
    }
}

fn within(argument: &str, asked: u64, default: u64, (limit, most): (&str, u64)) -> Result<u64> {
    match asked {
        0 => Ok(default),
        _ if asked <= most => Ok(asked),
        _ => Err(Refusal::invalid(
            format!("`{argument}` is {asked}, but may be at most {most} (the limit `{limit}`)."),
            format!("Leave it out for {default}."),
        )),
    }
}

pub(super) fn unavailable(language: &Language, why: &Unavailable) -> Refusal {
    let setup = format!("`cellkeep setup {}`", language.name);
    let remedy = match why {
        Unavailable::Preparing(_) => "This happens only once. Try again in a minute.".into(),
        Unavailable::NotSetUp => format!("Ask the operator to run {setup}."),
        Unavailable::SetupFailed(_) => format!("Mend the cause, then try again or run {setup}."),
        Unavailable::InstalledDamaged(_) => format!("Run {setup}, which builds it again."),
        Unavailable::KeptDamaged(_) => format!(
            "Run {setup}; if that does not mend it, restore the file from a backup of the state folder. \
             The session's checkpoint is untouched, and its files can still be read."
        ),
        Unavailable::CannotKeep(_) => {
            "Free some space on the state folder's disk, or check its permissions.".into()
        }
        Unavailable::Newer => "Upgrade cellkeep. The session is untouched.".into(),
    };
    Refusal::new(Code::RuntimeUnavailable, format!("The {} runtime {why}.", language.name), remedy)
}
