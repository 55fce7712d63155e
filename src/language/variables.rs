//! What the adapters share in giving an interpreter the operator's environment variables.
//!
//! A stored session keeps its driver. So the work is done by a script that this program carries, and
//! that runs beside a driver of any age.

use std::collections::BTreeMap;

use wasmtime::{Result, format_err};

use crate::bundle::{Completion, Runtime, sources};

/// Each name and each value, ended by a zero byte.
pub(super) fn encode(variables: &BTreeMap<String, String>) -> String {
    variables.iter().flat_map(|(name, value)| [name, "\0", value, "\0"]).collect()
}

pub(super) fn script(runtime: &dyn Runtime, path: &str) -> Result<&'static str> {
    let found = sources::files(runtime, path).next();
    Ok(str::from_utf8(found.ok_or_else(|| format_err!("{path} is missing"))?.1)?)
}

/// The account of a script that gives the cause of its failure, or else an empty text.
pub(super) fn completion(cause: &str) -> Completion {
    if cause.is_empty() {
        return Completion::default();
    }
    let notices = vec![format!("The cause is {cause}.")];
    Completion { exit_code: 1, notices, ..Completion::default() }
}
