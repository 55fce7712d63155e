//! Each check of an installation, with its remedy.

use std::path::Path;
use std::process::{Command, Stdio};

use indicatif::HumanBytes;
use serde::Serialize;

use crate::api::folders::{RUNTIMES_VARIABLE, STATE_VARIABLE};
use crate::api::{ErrorKind, Notebook};
use crate::bundle::Runtime;
use crate::cli::config::Config;
use crate::cli::platform::OthersAccess;
use crate::cli::signals::Signals;
use crate::cli::{CommandError, platform, shell_word};
use crate::language::Language;
use crate::sandbox::Engine;
use crate::session::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CheckStatus {
    Ok,
    /// Something that is optional, and is not there.
    Absent,
    Warning,
    Failed,
}

impl CheckStatus {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Absent => "absent",
            Self::Warning => "WARNING",
            Self::Failed => "FAILED",
        }
    }

    fn of(self, name: &'static str, detail: impl ToString, remedy: impl ToString) -> Check {
        Check { name, status: self, detail: detail.to_string(), remedy: Some(remedy.to_string()) }
    }
}

#[derive(Serialize)]
pub(super) struct Check {
    pub(super) name: &'static str,
    pub(super) status: CheckStatus,
    pub(super) detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) remedy: Option<String>,
}

fn passed(name: &'static str, detail: impl ToString) -> Check {
    Check { name, status: CheckStatus::Ok, detail: detail.to_string(), remedy: None }
}

pub(super) fn all(
    program: &Path,
    config: Result<Config, CommandError>,
    signals: &Signals,
) -> Vec<Check> {
    let mut checks = vec![binary(program)];
    match config.and_then(|config| config.settings()) {
        Ok(settings) => {
            checks.extend([runtime_folder(&settings.runtimes), memory(&settings)]);
            match Notebook::with(settings.clone()).map_err(CommandError::from).and_then(writable) {
                Ok(notebook) => {
                    checks.extend([state_folder(&settings.state), disk(&settings)]);
                    checks.extend(runtimes(&notebook, signals));
                }
                Err(why) => checks.push(CheckStatus::Failed.of(
                    "state folder",
                    format!("{why}; no cell was tried"),
                    format!(
                        "Mend that, or set {STATE_VARIABLE} to a folder that you can write to."
                    ),
                )),
            }
        }
        Err(why) => {
            checks.push(CheckStatus::Failed.of("settings", why, "Mend that, and run this again."))
        }
    }
    checks.extend([
        client(
            "pip",
            &["pip", "pip3", "python3 -m pip", "py -m pip"],
            "Setup fetches Python with pip or uv. The wheel and the offline archive need neither.",
        ),
        client("uv", &["uv"], "It is needed only where there is no pip."),
        client(
            "npm",
            &["npm", "npm.cmd"],
            "Install Node.js if setup or install_package asks for npm.",
        ),
    ]);
    checks
}

fn writable(notebook: Notebook) -> Result<Notebook, CommandError> {
    notebook.start_session()?.remove()?;
    Ok(notebook)
}

fn binary(program: &Path) -> Check {
    if program.iter().any(|part| part.to_string_lossy().starts_with("archive-v")) {
        let detail =
            format!("{} is in uv's cache, and goes when that is cleaned", program.display());
        return CheckStatus::Warning.of(
            "binary",
            detail,
            "Install it with `uv tool install`, and run this again.",
        );
    }
    passed("binary", program.display())
}

fn make_private(folder: &Path) -> String {
    format!("Run: chmod 700 {}", shell_word(&folder.to_string_lossy()))
}

fn state_folder(folder: &Path) -> Check {
    match platform::access_of_others(folder) {
        OthersAccess::Nothing => passed("state folder", folder.display()),
        _ => CheckStatus::Warning.of(
            "state folder",
            format!("{} is open to other users", folder.display()),
            make_private(folder),
        ),
    }
}

/// It may be shared and read-only.
fn runtime_folder(folder: &Path) -> Check {
    const NAME: &str = "runtime folder";
    let shown = folder.display();
    match folder.read_dir() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => CheckStatus::Absent.of(
            NAME,
            format!("{shown} does not exist yet"),
            "Run: cellkeep setup",
        ),
        Err(error) => CheckStatus::Failed.of(
            NAME,
            format!("cannot read {shown}: {error}"),
            format!("Mend that, or set {RUNTIMES_VARIABLE} to another folder."),
        ),
        Ok(_) if platform::access_of_others(folder) == OthersAccess::Write => CheckStatus::Failed
            .of(
                NAME,
                format!("any user can write to {shown}, and cellkeep runs the code that is there"),
                make_private(folder),
            ),
        Ok(_) => passed(NAME, shown),
    }
}

fn disk(settings: &Settings) -> Check {
    let least = settings.limits.free_disk_mb << 20;
    match fs4::available_space(&settings.state) {
        Ok(free) if free >= least => passed("disk", format!("{} free", HumanBytes(free))),
        Ok(free) => CheckStatus::Failed.of(
            "disk",
            format!(
                "{} free, and new files are refused below {}",
                HumanBytes(free),
                HumanBytes(least)
            ),
            "Free some space, as with `cellkeep sessions prune`, or lower the limit free_disk_mb.",
        ),
        Err(error) => CheckStatus::Warning.of(
            "disk",
            format!("its free space is unknown: {error}"),
            "Keep the state folder on a local disk.",
        ),
    }
}

fn memory(settings: &Settings) -> Check {
    match Engine::new(settings.memory_mode()) {
        Ok(engine) => passed("memory", engine.memory_tracking()),
        Err(error) => CheckStatus::Failed.of(
            "memory",
            format!("{error:#}"),
            "WebAssembly cannot run on this machine as it is set up.",
        ),
    }
}

fn runtimes(notebook: &Notebook, signals: &Signals) -> Vec<Check> {
    let is_set_up = |runtime: &dyn Runtime| notebook.is_set_up(runtime);
    let any_is_set_up = Language::runtimes().into_iter().any(is_set_up);
    let check = |runtime: &'static dyn Runtime| {
        let name = runtime.name();
        let setup = format!("Run: cellkeep setup {name}");
        if !is_set_up(runtime) {
            let status = if runtime.is_optional() {
                CheckStatus::Absent
            } else if any_is_set_up {
                CheckStatus::Warning
            } else {
                CheckStatus::Failed
            };
            return status.of(name, "not set up", setup);
        }
        match try_cells(notebook, name, signals) {
            Ok(()) => passed(name, "ran a cell, and woke its variables from the disk"),
            Err(why) => match why.downcast_ref::<crate::api::Error>().map(|error| error.kind()) {
                None | Some(ErrorKind::RuntimeUnavailable) => {
                    CheckStatus::Failed.of(name, why, setup)
                }
                Some(_) => CheckStatus::Failed.of(name, why, "Mend that, and run this again."),
            },
        }
    };
    Language::runtimes()
        .into_iter()
        .filter(|runtime| runtime.name() == runtime.set_up_as())
        .map(check)
        .collect()
}

/// The second cell runs in another notebook, which has only the checkpoint to go on.
fn try_cells(notebook: &Notebook, language: &str, signals: &Signals) -> Result<(), CommandError> {
    let session = notebook.start_session()?;
    session.obey(signals.token());
    let (remember, recall) = match language {
        // These start every module of the toolbox, and need the fonts.
        "bash" => (
            "{ recalc --help && jbig2dec --help && fc-list | grep Noto; } >/dev/null &&
                answer=$((6 * 7))",
            "echo $answer | cat | grep 4 | awk 1 | gzip | gunzip",
        ),
        _ => ("answer = 6 * 7", "answer"),
    };
    let ran = session.run(language, remember).and_then(|first| {
        let woken = notebook.reopen()?.session(session.id())?;
        Ok((first, woken.run(language, recall)?))
    });
    session.remove()?;
    let (first, second) = ran?;
    match second.result.as_deref().unwrap_or(second.stdout.trim_end()) {
        "42" => Ok(()),
        other => Err(format!("6 * 7 gave {other:?} {}{}", first.stderr, second.stderr).into()),
    }
}

fn client(name: &'static str, commands: &[&str], use_for: &str) -> Check {
    let version = |command: &&str| {
        let mut words = command.split(' ');
        let output = Command::new(words.next()?)
            .args(words)
            .arg("--version")
            .stdin(Stdio::null())
            .output()
            .ok()?;
        let said = String::from_utf8_lossy(&output.stdout);
        output.status.success().then(|| said.lines().next().map(String::from))?
    };
    match commands.iter().find_map(version) {
        Some(version) => passed(name, version),
        None => CheckStatus::Absent.of(name, "not found on PATH", use_for),
    }
}
