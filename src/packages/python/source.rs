//! Turns a source release into a wheel.
//!
//! A build runs the package's own code, so all of it, unpacking included, happens in a guest that
//! belongs to no session. The driver's `building/` is the other side. The guest works in rounds:
//! one that lacks packages names them, and the next finds them installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::GuestPython;
use crate::packages::{Cause, InstallContext, Release, Result};
use crate::workspace::Workspace;

const SCRIPT: &str = "__import__('cellkeep.building.rounds').building.rounds.main()";
/// The names that the guest knows these by, in its `/workspace`.
const ARCHIVE: &str = "archive";
const WHEEL: &str = "wheel";
/// One to read the requirements, one to ask for more, one to build, and two to try another setuptools.
const MAX_ROUNDS: usize = 5;

/// A source archive that has been downloaded and checked against the index's hash.
pub(super) struct SourceRelease<'a> {
    pub(super) release: Release,
    pub(super) file: &'a Path,
}

/// Resolves build requirements, such as `setuptools>=61`, and unpacks them into a new throwaway
/// folder. That is laid out as `/packages` is, and lacks the packages that are built in.
pub(super) type InstallTools<'a> = dyn Fn(&[String]) -> Result<PathBuf> + 'a;

/// Runs Python once, within the install's time. It needs a kernel, so it is made in a higher folder.
pub(crate) type RunGuest = Box<dyn Fn(GuestRun) -> io::Result<GuestOutput>>;

pub(crate) struct GuestRun {
    pub(crate) code: &'static str,
    pub(crate) stdin: String,
    /// Holds the guest's `/workspace` and `/tmp`.
    pub(crate) root: PathBuf,
    /// What it sees as `/packages`.
    pub(crate) packages: Option<PathBuf>,
}

pub(crate) struct GuestOutput {
    pub(crate) stdout: String,
    /// Sentences on anything unusual, such as a limit that it met.
    pub(crate) remarks: Vec<String>,
}

/// How a project among the session's own files is to be built.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct BuildOptions {
    /// The folder, as the session sees it, that the project's modules are to be imported from.
    editable_at: Option<String>,
    /// Added to the environment of the build.
    variables: BTreeMap<String, String>,
}

/// How a round ended. The package's code can forge this, and gains nothing by it.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Round {
    Needs(Vec<String>),
    Built,
    NeedsCompiler,
    Failed(String),
}

/// Gives the path of the wheel, which is as untrusted as any other.
pub(super) fn build(
    context: &InstallContext<'_>,
    python: &GuestPython,
    source: &SourceRelease<'_>,
    options: &BuildOptions,
    install_tools: &InstallTools<'_>,
) -> Result<PathBuf> {
    let not_built = |why: String| Cause::NotBuilt { release: source.release.clone(), why };
    // It is removed on return, since it would count as a download.
    let root = tempfile::tempdir_in(context.scratch()?)?;
    let workspace = Workspace::visible_folder(root.path());
    Workspace::create(root.path())?;
    fs::rename(source.file, workspace.join(ARCHIVE))?;

    let (mut given, mut packages) = (Vec::new(), None);
    for _ in 0..MAX_ROUNDS {
        context.report(format!("Building {}", source.release));
        let stdin = json!({"given": given, "options": options}).to_string();
        let run = GuestRun { code: SCRIPT, stdin, root: root.path().into(), packages };
        let output = (python.run_guest)(run);
        context.check_stop()?;
        let GuestOutput { stdout, remarks } = output?;
        let stopped = |_| Round::Failed("its build ended early.".into());
        match serde_json::from_str(&stdout).unwrap_or_else(stopped) {
            Round::Needs(more) => given.extend(more),
            Round::Built => {
                let (built, kept) = (workspace.join(WHEEL), context.scratch()?.join(WHEEL));
                if !built.symlink_metadata().is_ok_and(|found| found.is_file()) {
                    return Err(not_built("its build made no wheel".into()));
                }
                fs::rename(built, &kept)?;
                return Ok(kept);
            }
            Round::NeedsCompiler => return Err(Cause::NativeRelease(source.release.clone())),
            Round::Failed(why) => return Err(not_built([vec![why], remarks].concat().join(" "))),
        }
        packages = Some(install_tools(&given)?);
        context.check_downloads()?;
    }
    Err(not_built("its build keeps asking for more packages".into()))
}
