//! Sees to it that an interpreter has the operator's environment variables, and tells a cell what
//! its session's runtime is too old for.
//!
//! The variables do not change while a process runs, so an interpreter is given them once after it
//! wakes. It keeps the record of what it was given before, which so goes wherever its memory does.

use std::time::Duration;

use wasmtime::{Result, ensure};

use super::{CellReport, Job, JobContext, Verdict};
use crate::bundle::{Loaded, Task};
use crate::sandbox::{Ended, Guest};

/// Giving takes milliseconds, which a cell with a tiny timeout may not have.
const LEAST_TIME_TO_GIVE: Duration = Duration::from_secs(10);
const NAMES_OF_UTC: [&str; 2] = ["UTC", "Etc/UTC"];

const NOT_GIVEN: &str = "The operator's environment variables could not all be set, so this cell may have seen earlier values. A new session has them.";

/// What is known of the variables that an interpreter in memory was last given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Given {
    /// It is fresh from the image.
    Nothing,
    /// It is from a checkpoint, or the last attempt failed.
    Unknown,
    Current,
}

impl Given {
    /// Gives the interpreter the job's variables unless it has them, and gives notices for the reply.
    /// The job's time starts again afterwards.
    pub(super) fn update(
        &mut self,
        guest: &mut Guest<'_>,
        JobContext { job, stop, .. }: JobContext<'_>,
    ) -> Result<Vec<String>> {
        let variables = job.access.variables().by_name();
        // An inspection is lent nothing, which does not mean that the operator gives nothing.
        if *self == Self::Current || matches!(job.task, Task::Inspect) {
            return Ok(Vec::new());
        }
        if *self == Self::Nothing && variables.is_empty() {
            *self = Self::Current;
            return Ok(Vec::new());
        }
        stop.allow(job.timeout.max(LEAST_TIME_TO_GIVE));
        let mut completion = job.runtime.give_variables(guest, variables)?;
        // A guest is interrupted only once, so the cell would not hear of it.
        ensure!(guest.cell()?.interrupted.is_none(), Ended::Stopped);
        stop.allow(job.timeout);
        *self = if completion.exit_code == 0 { Self::Current } else { Self::Unknown };
        if *self == Self::Unknown {
            completion.notices.insert(0, NOT_GIVEN.into());
        }
        Ok(completion.notices)
    }
}

/// Adds a notice for each thing that is lent to the job, and that the bundle's driver cannot use.
pub(super) fn note_old_driver(job: &Job, bundle: &Loaded, report: &mut CellReport) {
    let language = job.language.name;
    let too_old = |what: &str| {
        format!(
            "This session keeps the {language} runtime of an earlier cellkeep, which cannot {what}. \
             Start a new session for that."
        )
    };
    for &name in job.runtime.ignored_variables(bundle.protocol) {
        match (name, job.access.variables().by_name().get(name)) {
            (_, None) => {}
            ("TZ", Some(zone)) if NAMES_OF_UTC.contains(&zone.as_str()) => {}
            ("TZ", Some(zone)) => {
                report.notices.push(too_old(&format!("follow TZ={zone}, so local time is UTC")));
            }
            _ => report.notices.push(too_old(&format!("follow {name}"))),
        }
    }
    if report.verdict == Verdict::Failed
        && !report.cancelled
        && job.runtime.predates_lending(language, bundle.protocol)
        && job.access.reaches_out()
    {
        report.notices.push(too_old("call the lent tools or make web requests"));
    }
}
