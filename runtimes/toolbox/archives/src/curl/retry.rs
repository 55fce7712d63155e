//! Tries a transfer again, as `--retry` asks.

use std::time::{Duration, Instant};

use super::failure::{Result, status};
use super::options::Retry;
use super::transfer::{Client, Job, Report};
use crate::http;

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(600);

/// Shows each failure, and gives the last try.
pub fn transfer(client: &mut Client<'_>, job: &mut Job<'_>) -> (Report, Result<()>) {
    let (options, began) = (client.options, Instant::now());
    let (mut left, mut backoff) = (options.retry.times, FIRST_DELAY);
    loop {
        let (report, result) = client.transfer(job);
        if let Err(failure) = &result {
            super::show(options, failure);
        }
        let asked = asked_delay(&report);
        let ends_at = began.elapsed().saturating_add(asked.unwrap_or_default());
        let may_retry = left > 0 && options.retry.most_time.is_none_or(|most| ends_at < most);
        let Some(problem) = problem(&options.retry, &report, &result).filter(|_| may_retry) else {
            return (report, result);
        };
        let delay = asked.or(options.retry.delay).unwrap_or(backoff);
        let seconds = delay.as_secs();
        options.warn(&format!(
            "Problem {problem}. Will retry in {seconds} seconds. {left} retries left."
        ));
        if let Err(failure) = job.sink.rewind() {
            super::show(options, &failure);
            return (report, Err(failure));
        }
        std::thread::sleep(delay);
        (left, backoff) = (left - 1, LONGEST_DELAY.min(backoff * 2));
    }
}

/// What went wrong, if it may go right next time.
fn problem(retry: &Retry, report: &Report, result: &Result<()>) -> Option<&'static str> {
    let is_busy = |status| matches!(status, 408 | 429 | 500 | 502..=504);
    match result.as_ref().err().map(|failure| (failure.status, failure.is_refusal)) {
        Some((_, true)) => None,
        Some((status::TIMED_OUT | status::UNKNOWN_HOST, _)) => Some(": timeout"),
        Some((status::NO_CONNECTION, _)) if retry.refused_connections => {
            Some(": connection refused")
        }
        None | Some((status::HTTP_ERROR, _))
            if report.head.as_ref().is_some_and(|head| is_busy(head.status)) =>
        {
            Some(": HTTP error")
        }
        Some(_) if retry.all_errors => Some("(retrying all errors)"),
        _ => None,
    }
}

fn asked_delay(report: &Report) -> Option<Duration> {
    let value = report.head.as_ref()?.get("retry-after")?;
    let seconds = value.parse().ok().or_else(|| Some(http::parse_date(&value)? - http::now()))?;
    Some(Duration::from_secs(u32::try_from(seconds).ok()?.into())).filter(|time| !time.is_zero())
}
