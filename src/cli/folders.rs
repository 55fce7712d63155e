//! Where state and runtimes live.

use std::path::PathBuf;

use super::Failure;

pub(super) const HELP: &str = "\
Environment:
  CELLKEEP_STATE     The folder for sessions. Default: `state` in the user's data directory
  CELLKEEP_RUNTIMES  The folder for interpreters. Default: `runtimes` beside it
  CELLKEEP_TOKEN     The bearer token for `serve --http`
  CELLKEEP_LOG       What to log, such as `debug`";

pub(super) fn state() -> Result<PathBuf, Failure> {
    folder("CELLKEEP_STATE", "state")
}

pub(super) fn runtimes() -> Result<PathBuf, Failure> {
    folder("CELLKEEP_RUNTIMES", "runtimes")
}

fn folder(variable: &str, name: &str) -> Result<PathBuf, Failure> {
    if let Some(given) = std::env::var_os(variable).filter(|given| !given.is_empty()) {
        return Ok(std::path::absolute(given)?);
    }
    let user = directories::BaseDirs::new()
        .ok_or_else(|| format!("there is no home folder to keep {name} in; set {variable}"))?;
    Ok(user.data_local_dir().join("cellkeep").join(name))
}
