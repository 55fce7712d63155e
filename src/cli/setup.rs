//! `cellkeep setup`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{CommandError, folders};
use crate::bundle::{Installer, Leftovers, Runtime, Step};
use crate::language::Language;
use crate::sandbox::{Engine, MemoryMode, spawn_guest_thread};
use crate::session::language_named;
use crate::store::bundles_in_use;

/// What a shell reports for a command that was interrupted.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub(super) struct Setup {
    /// The languages to set up [default: Python, JavaScript and, where it can be had, bash]
    #[arg(value_name = "LANGUAGE")]
    languages: Vec<String>,
    /// Take the packages from this folder, and not through pip and npm
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Only put the packages into this folder, for `--from` on another machine
    #[arg(long, value_name = "DIR")]
    download: Option<PathBuf>,
    /// Only remove from the runtime folder what neither this release nor a stored session uses
    #[arg(long, conflicts_with_all = ["languages", "from", "download"])]
    prune: bool,
}

impl Setup {
    pub(super) async fn run(self, stop: CancellationToken) -> Result<ExitCode, CommandError> {
        let (engine, folder) = (Arc::new(Engine::new(MemoryMode::Fastest)?), folders::runtimes()?);
        let mut status = ExitCode::SUCCESS;
        // One that fails keeps only its companions from being set up.
        let mut failed = None;
        for runtime in self.runtimes()? {
            let name = runtime.name();
            if failed == Some(runtime.set_up_as()) {
                continue;
            }
            let installer = Arc::new(Installer::new(
                engine.clone(),
                runtime,
                folder.clone(),
                self.from.clone(),
            ));
            let spinner = ProgressBar::new_spinner()
                .with_style(ProgressStyle::with_template("{spinner} {msg} ({elapsed})")?);
            spinner.enable_steady_tick(Duration::from_millis(100));
            let (finished, result) = oneshot::channel();
            let (working, shown, to) = (installer.clone(), spinner.clone(), self.download.clone());
            spawn_guest_thread(move || {
                let report = |step| show(&shown, name, &step);
                let result = match to {
                    Some(to) => working.download(&to, &report).map(|()| "downloaded"),
                    None => working
                        .install(&report)
                        .map(|worked| if worked { "ready" } else { "ready (already set up)" }),
                };
                finished.send(result).is_ok()
            })?;
            let result = stop.run_until_cancelled(result).await;
            spinner.finish_and_clear();
            match result.filter(|_| !stop.is_cancelled()).transpose()? {
                Some(Ok(outcome)) => eprintln!("{name}: {outcome}"),
                Some(Err(error)) => {
                    eprintln!("cellkeep: {name} could not be set up: {error:#}");
                    failed = Some(runtime.set_up_as());
                    if !(runtime.is_optional() && self.languages.is_empty()) {
                        status = ExitCode::FAILURE;
                    }
                }
                None => {
                    installer.abort();
                    eprintln!(
                        "cellkeep: interrupted, so {name} is not set up; run `cellkeep setup` again"
                    );
                    return Ok(INTERRUPTED.into());
                }
            }
        }
        if status != ExitCode::SUCCESS || self.download.is_some() {
            return Ok(status);
        }
        let (state, prune) = (folders::state(), self.prune);
        let tidying = tokio::task::spawn_blocking(move || {
            let tidy = if prune { remove_leftovers } else { mention_leftovers };
            tidy(&engine, &folder, &state?)
        });
        match stop.run_until_cancelled(tidying).await.transpose()? {
            Some(Err(failure)) if prune => Err(failure),
            Some(_) => Ok(status),
            None => Ok(INTERRUPTED.into()),
        }
    }

    fn runtimes(&self) -> Result<Vec<&'static dyn Runtime>, CommandError> {
        let mut named = Vec::new();
        for name in &self.languages {
            let language = language_named(name)?;
            named.push(
                language
                    .support
                    .as_ref()
                    .ok_or_else(|| format!("there is no runtime for {}", language.name))?
                    .runtime
                    .name(),
            );
        }
        let is_wanted = |runtime: &&dyn Runtime| {
            if named.is_empty() {
                // `--from` and `--download` are for packages, which the toolbox is not.
                let tries_toolbox = self.from.is_none() && self.download.is_none();
                let is_tried = tries_toolbox && runtime.toolbox_module().is_some();
                (!runtime.is_optional() || is_tried) && !self.prune
            } else {
                named.contains(&runtime.set_up_as())
            }
        };
        let mut wanted: Vec<_> = Language::runtimes().into_iter().filter(is_wanted).collect();
        // The toolbox may take minutes to build, and the others should not wait for that.
        wanted.sort_by_key(|runtime| runtime.toolbox_module().is_some());
        Ok(wanted)
    }
}

/// Removes what earlier releases have left in the runtime `folder`.
fn remove_leftovers(engine: &Engine, folder: &Path, state: &Path) -> Result<(), CommandError> {
    let report = |step| eprintln!("{step}");
    let bytes =
        Leftovers::prune(engine, folder, &Language::runtimes(), &used_by_sessions(state)?, &report)
            .map_err(|error| format!("{error:#}"))?;
    eprintln!("removed {} that nothing used", DecimalBytes(bytes));
    Ok(())
}

/// Says how much [`remove_leftovers`] would free, if anything.
fn mention_leftovers(engine: &Engine, folder: &Path, state: &Path) -> Result<(), CommandError> {
    let bytes =
        Leftovers::find(engine, folder, &Language::runtimes(), &used_by_sessions(state)?)?.bytes();
    if bytes > 0 {
        let size = DecimalBytes(bytes);
        eprintln!(
            "{size} in the runtime folder is no longer used; `cellkeep setup --prune` removes it"
        );
    }
    Ok(())
}

fn used_by_sessions(state: &Path) -> Result<Vec<PathBuf>, String> {
    bundles_in_use(state)
        .map_err(|error| format!("cannot read the state folder {}: {error}", state.display()))
}

/// On a terminal the spinner's line changes; in a log each step gets a line.
fn show(spinner: &ProgressBar, runtime: &str, step: &Step) {
    if spinner.is_hidden() {
        eprintln!("{runtime}: {step}");
    }
    spinner.set_message(format!("{runtime}: {step}"));
}
