//! `kill`, `wait`, `jobs` and `disown`.

use brush_core::ExecutionResult;
use brush_core::port::{Result, fail};
use posix::host::{self, Pid};
use shell_support::jobs::{self, Job};
use shell_support::{children, reason, signals};

use super::options::Options;
use super::{Call, print, succeed_if, trap};

fn listed() -> Vec<Job> {
    jobs::all().into_iter().filter(|job| job.number.is_some()).collect()
}

fn find(name: &str) -> Result<Job> {
    jobs::find(name).ok_or_else(|| fail(1, format!("{name}: no such job")))
}

fn signal_named(name: &str) -> Result<i32> {
    signals::parse(name).ok_or_else(|| fail(1, format!("{name}: invalid signal specification")))
}

pub fn kill(call: &mut Call<'_>) -> Result {
    let words: Vec<_> = call.words.iter().map(String::as_str).collect();
    let (signal, targets) = match &words[..] {
        ["-l" | "-L"] => return print(&trap::table()),
        ["-l" | "-L", names @ ..] => {
            return print(&names.iter().map(|name| translate(name)).collect::<Result<String>>()?);
        }
        ["-s" | "-n", name, targets @ ..] => (signal_named(name)?, targets),
        [first, targets @ ..] if first.starts_with('-') && *first != "--" => {
            (signal_named(&first[1..])?, targets)
        }
        targets => (signals::TERM, targets),
    };
    let targets = targets.strip_prefix(&["--"]).unwrap_or(targets);
    if targets.is_empty() {
        return Err(fail(
            2,
            "usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]",
        ));
    }
    // A job that has ended is still a process until its status is taken.
    jobs::refresh();
    let failures = targets.iter().filter_map(|target| send(signal, target).err());
    let failures = failures.map(|error| call.complain(error)).count();
    signals::collect();
    succeed_if(failures == 0)
}

/// The name for a number or a status, or the number for a name.
fn translate(word: &str) -> Result<String> {
    let name = word
        .parse::<i32>()
        .ok()
        .and_then(|n| if n == 0 { Some("EXIT") } else { signals::name(n % 128) });
    Ok(name.map_or_else(|| signal_named(word).map(|n| n.to_string()), |name| Ok(name.into()))?
        + "\n")
}

/// There are no groups, but a signal that ends a process ends all that it started.
fn send(signal: i32, target: &str) -> Result<()> {
    let pids: Vec<Pid> = match target.trim().trim_start_matches('-').parse() {
        _ if target.starts_with('%') => find(target)?.running().collect(),
        Ok(0) => jobs::all().iter().flat_map(Job::running).chain([children::shell_pid()]).collect(),
        Ok(pid) => vec![pid],
        Err(_) => return Err(fail(1, format!("{target}: arguments must be process or job IDs"))),
    };
    // One stage of a job may end with another, before its own turn.
    let results: Vec<_> = pids.iter().map(|pid| host::kill(*pid, signal)).collect();
    let best = results.into_iter().min_by_key(std::io::Result::is_err);
    let best = best.unwrap_or(Err(std::io::Error::from_raw_os_error(host::ESRCH)));
    best.map_err(|error| fail(1, format!("({target}) - {}", reason(&error))))
}

pub fn wait(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "fnp:")?;
    let own = |name: &String| {
        let job = jobs::find(name).filter(|job| job.is_ours);
        if job.is_none() {
            call.complain(format_args!("{name} is not a child of this shell"));
        }
        job.map(|job| job.pid())
    };
    let mut pids: Vec<_> = call.words.iter().map(own).collect();
    if call.words.is_empty() {
        let is_awaited = |job: &Job| job.is_ours && job.number.is_some();
        pids.extend(jobs::all().into_iter().filter(is_awaited).map(|job| Some(job.pid())));
    }
    let groups: Vec<Vec<Pid>> = match options.has('n') {
        true => vec![pids.into_iter().flatten().collect()],
        false => pids.into_iter().map(Vec::from_iter).collect(),
    };
    let mut status = 0;
    for group in groups {
        status = match jobs::wait_for_any(&group) {
            Ok((pid, status)) => {
                jobs::unlist(pid);
                if let Some(name) = options.value('p') {
                    call.shell.assign_text(name, pid.to_string())?;
                }
                if call.words.is_empty() && !options.has('n') { 0 } else { status }
            }
            Err(status) if group.is_empty() => status,
            Err(status) => return Ok(ExecutionResult::new(status)),
        };
    }
    Ok(ExecutionResult::new(status))
}

pub fn list(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "lprs")?;
    jobs::refresh();
    let all = listed();
    let named = call.words.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?;
    let mut text = String::new();
    for job in if named.is_empty() { &all } else { &named } {
        let first = job.stages.first().map_or(0, |(pid, _)| *pid);
        if options.has('s') || (options.has('r') && job.status().is_some()) {
            continue;
        } else if options.has('p') {
            text += &format!("{first}\n");
            continue;
        }
        let age = all.iter().rev().position(|other| other.pid() == job.pid());
        let mark = age.and_then(|age| "+-".chars().nth(age)).unwrap_or(' ');
        let pid = if options.has('l') { first.to_string() } else { String::new() };
        let (state, ending) = match job.status() {
            None => ("Running".into(), " &"),
            Some(0) => ("Done".into(), ""),
            Some(137) => ("Killed".into(), ""),
            Some(143) => ("Terminated".into(), ""),
            Some(status) => (format!("Exit {status}"), ""),
        };
        text +=
            &format!("[{}]{mark} {pid} {state:24}{}{ending}\n", job.number.unwrap_or(0), job.text);
        if job.status().is_some() {
            jobs::unlist(job.pid());
        }
    }
    print(&text)
}

pub fn disown(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "ahr")?;
    let chosen = match &call.words[..] {
        [] if options.has('a') || options.has('r') => listed(),
        [] => vec![find("%+")?],
        names => names.iter().map(|name| find(name)).collect::<Result<_>>()?,
    };
    chosen.iter().filter(|_| !options.has('h')).for_each(|job| jobs::unlist(job.pid()));
    succeed_if(true)
}
