//! The commands that run in the background.

use std::sync::Mutex;
use std::time::Duration;

use posix::host::{self, Events, Exit, Pid};

use crate::{children, lock, signals, stop};

/// The statuses of older jobs are forgotten, as in bash.
const MOST_REMEMBERED: usize = 4096;

#[derive(Clone)]
pub struct Job {
    /// Its number in `%1`. A process substitution has none, nor has a job that was waited for.
    pub number: Option<usize>,
    /// The stages of its pipeline, each with its status if it has ended.
    pub stages: Vec<(Pid, Option<u8>)>,
    pub text: String,
    pub is_pipefail: bool,
    /// Whether it is a `>(...)`, which may still be writing when its command ends.
    pub is_consumer: bool,
    /// A subshell can list its parent's jobs, but not wait for them.
    pub is_ours: bool,
}

impl Job {
    pub fn new(pids: &[Pid], text: String) -> Self {
        let stages = pids.iter().map(|pid| (*pid, None)).collect();
        Self { number: None, stages, text, is_pipefail: false, is_consumer: false, is_ours: true }
    }

    pub fn pid(&self) -> Pid {
        self.stages.last().map_or(0, |(pid, _)| *pid)
    }

    pub fn running(&self) -> impl Iterator<Item = Pid> {
        self.stages.iter().filter(|(_, status)| status.is_none()).map(|(pid, _)| *pid)
    }

    pub fn status(&self) -> Option<u8> {
        let statuses: Vec<u8> = self.stages.iter().map(|stage| stage.1).collect::<Option<_>>()?;
        Some(pipeline_status(&statuses, self.is_pipefail))
    }
}

pub fn pipeline_status(statuses: &[u8], is_pipefail: bool) -> u8 {
    statuses.iter().rfind(|status| !is_pipefail || **status != 0).copied().unwrap_or(0)
}

static JOBS: Mutex<Vec<Job>> = Mutex::new(Vec::new());
static LAST: Mutex<Option<Pid>> = Mutex::new(None);

/// `$!`.
pub fn last_pid() -> Option<Pid> {
    *lock(&LAST)
}

pub fn add(mut job: Job, is_listed: bool) {
    refresh();
    *lock(&LAST) = Some(job.pid());
    let mut jobs = lock(&JOBS);
    if is_listed {
        jobs.retain(|job| job.is_ours);
        job.number = Some(jobs.iter().filter_map(|job| job.number).max().unwrap_or(0) + 1);
    }
    if jobs.len() >= MOST_REMEMBERED
        && let Some(oldest) = jobs.iter().position(|job| job.status().is_some())
    {
        jobs.remove(oldest);
    }
    jobs.push(job);
}

fn record(exit: Exit) {
    for (pid, status) in lock(&JOBS).iter_mut().flat_map(|job| &mut job.stages) {
        if *pid == exit.pid {
            *status = Some(children::status_of(exit));
        }
    }
}

/// Takes the statuses of the jobs that have ended.
pub fn refresh() {
    let exit: Vec<_> =
        lock(&JOBS).iter().filter(|job| job.is_ours).flat_map(Job::running).collect();
    if !exit.is_empty() {
        reap(exit, Duration::ZERO);
    }
}

fn reap(exit: Vec<Pid>, patience: Duration) {
    let ended = host::poll(&Events { exit, ..Events::default() }, Some(patience));
    for pid in ended.unwrap_or_default().exit {
        let lost = Exit { pid, code: Some(127), signal: None };
        record(host::wait(Some(pid), None).ok().flatten().unwrap_or(lost));
    }
}

pub fn all() -> Vec<Job> {
    lock(&JOBS).clone()
}

/// Finds a job by a pid, or by a name such as `%1`, `%%`, `%-`, `%sleep` or `%?text`.
pub fn find(name: &str) -> Option<Job> {
    let jobs = lock(&JOBS);
    let mut listed = jobs.iter().rev().filter(|job| job.number.is_some());
    let job = match name.strip_prefix('%') {
        None => jobs.iter().rfind(|job| job.stages.iter().any(|stage| name.parse() == Ok(stage.0))),
        Some("" | "%" | "+") => listed.next(),
        Some("-") => listed.take(2).last(),
        Some(name) => listed.find(|job| match (name.parse(), name.strip_prefix('?')) {
            (Ok(number), _) => job.number == Some(number),
            (_, Some(part)) => job.text.contains(part),
            _ => job.text.starts_with(name),
        }),
    };
    job.cloned()
}

/// Takes a job off the list. Its status can still be asked for by pid.
pub fn unlist(pid: Pid) {
    lock(&JOBS).iter_mut().filter(|job| job.pid() == pid).for_each(|job| job.number = None);
}

/// Waits until one of the jobs that `pids` name has ended, and gives its pid and status. The error
/// is the status of a wait that a signal has cut short.
pub fn wait_for_any(pids: &[Pid]) -> Result<(Pid, u8), u8> {
    loop {
        let jobs: Vec<_> =
            lock(&JOBS).iter().filter(|job| pids.contains(&job.pid())).cloned().collect();
        if let Some(ended) = jobs.iter().find_map(|job| Some((job.pid(), job.status()?))) {
            return Ok(ended);
        }
        signals::collect();
        let by_signal = signals::pending().map(|signal| 128 + signal.to_le_bytes()[0]);
        if let Some(status) = stop::status().or(by_signal) {
            return Err(status);
        }
        match jobs.iter().flat_map(Job::running).collect::<Vec<_>>() {
            running if running.is_empty() => return Err(127),
            running => reap(running, signals::PATIENCE),
        }
    }
}

pub(crate) fn leave_to_parent() {
    lock(&JOBS).iter_mut().for_each(|job| job.is_ours = false);
}

/// Waits for each `>(...)`, and forgets every job. A job that is still running may hold a
/// consumer's pipe open, and then the host's rule for the end of a cell applies to both.
pub fn end_cell() {
    refresh();
    let jobs = all();
    if jobs.iter().all(|job| job.number.is_none() || job.status().is_some()) {
        for job in jobs.iter().filter(|job| job.is_consumer && job.is_ours) {
            let _ = wait_for_any(&[job.pid()]);
        }
    }
    lock(&JOBS).clear();
}
