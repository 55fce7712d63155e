//! Finds the exception that ended a Python cell, which Jupyter keeps apart from standard error.

const HEADING: &str = "Traceback (most recent call last):";
/// A syntax error has no heading.
const FIRST_FRAME: &str = "  File \"<";
/// What joins a traceback to that of its cause.
const JOINTS: [&str; 2] =
    ["During handling of the above exception", "The above exception was the direct cause"];

pub(super) struct Raised<'a> {
    /// What the cell wrote to standard error before.
    pub(super) before: &'a str,
    pub(super) name: &'a str,
    pub(super) message: &'a str,
    pub(super) traceback: &'a str,
}

pub(super) fn split(stderr: &str) -> Option<Raised<'_>> {
    let last = stderr.rfind(HEADING).or_else(|| stderr.rfind(FIRST_FRAME))?;
    let summary = stderr[last..].lines().skip(1).find(|line| !line.starts_with(' '))?;
    let (name, message) = summary.split_once(": ").unwrap_or((summary, ""));
    let is_chained = |start: usize| {
        let line_before = stderr[..start].trim_end().lines().next_back().unwrap_or_default();
        JOINTS.iter().any(|joint| line_before.starts_with(joint))
    };
    let mut start = last;
    while let Some(earlier) = stderr[..start].rfind(HEADING).filter(|_| is_chained(start)) {
        start = earlier;
    }
    let (before, traceback) = stderr.split_at(start);
    Some(Raised { before, name: name.rsplit('.').next()?, message, traceback })
}
