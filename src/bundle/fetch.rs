//! Gets pinned packages through the user's own pip and npm, so that mirrors and proxies work.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use wasmtime::error::Context;
use wasmtime::{Result, bail, ensure};

use super::client_settings::{self, NPM_FLAGS, PipConfig};
use super::installation;
use super::seal::sha256;

/// Where a client's output goes, in the folder that it runs in.
pub(crate) const CLIENT_LOG: &str = "client.log";

#[derive(Debug, thiserror::Error)]
#[error(
    "{} was not found on PATH. Install {}; or run `cellkeep setup --download DIR` on another machine, and \
     `cellkeep setup --from DIR` here",
    .0.name(),
    .0.provider()
)]
pub(crate) struct ClientMissing(Client);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pin {
    client: Client,
    pub(crate) name: String,
    pub(crate) version: String,
    /// What the client calls the download.
    pub(crate) file: String,
    sha256: String,
    /// The files, and the folders with a final slash, that a driver loads from an npm package.
    #[serde(default)]
    pub(crate) unpack: Vec<String>,
    /// The npm package's licence file, if that is not `LICENSE`.
    pub(crate) licence: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Client {
    Pip,
    Npm,
}

/// The client that is running, kept where another thread can end it.
#[derive(Default)]
pub(crate) struct Running(Mutex<Option<Child>>);

impl Running {
    pub(crate) fn end(&self) {
        let mut slot = self.0.lock();
        if let Some(mut child) = slot.take() {
            if cfg!(windows) && matches!(child.try_wait(), Ok(None)) {
                // The child is only a launcher, such as cmd.exe for `npm.cmd`, and the client would outlive it.
                let tree = ["/f", "/t", "/pid", &child.id().to_string()];
                let _ = Command::new("taskkill").args(tree).stdin(Stdio::null()).output();
            }
            let _ = child.kill().and_then(|()| child.wait());
        }
    }

    /// Runs `command` to its end. Fails if [`Self::end`] is called meanwhile.
    pub(super) fn run(&self, command: &mut Command) -> io::Result<ExitStatus> {
        *self.0.lock() = Some(command.spawn()?);
        loop {
            let status = self.0.lock().as_mut().map(Child::try_wait);
            if let Some(status) = status.ok_or(ErrorKind::Interrupted)?? {
                return Ok(status);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// Whether a download obeys the user's rule against releases that are too new to trust.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AgeLimit {
    Obey,
    /// The package is pinned by its hash.
    Lift,
}

/// What a client is started for.
#[derive(Clone, Copy)]
enum Work<'a> {
    Arguments(&'a [&'a str]),
    Script(&'a PipScript),
}

/// A script that pip's Python runs in place of pip, with the settings that pip would get.
pub(crate) struct PipScript {
    pub(crate) path: PathBuf,
    pub(crate) input: PipeReader,
    pub(crate) output: PipeWriter,
}

impl PipScript {
    pub(crate) fn run(&self, folder: &Path, running: &Running) -> Result<()> {
        Client::Pip.run_with(AgeLimit::Obey, Work::Script(self), folder, running)
    }
}

/// The arguments by which a Python runs pip.
const MODULE: &[&str] = &["-m", "pip"];

impl Client {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pip => "pip",
            Self::Npm => "npm",
        }
    }

    /// What to install in order to have it.
    fn provider(self) -> &'static str {
        match self {
            Self::Pip => "pip or uv",
            Self::Npm => "Node.js, which has npm",
        }
    }

    /// The ways to start it, in the order that they are tried: a program and its first arguments.
    fn commands(self) -> Vec<(OsString, &'static [&'static str])> {
        // The `pip` script that uv makes needs `realpath` and `dirname`, which PATH may lack.
        const TOOL: &[&str] = &["tool", "run", "--from", "pip", "python", "-m", "pip"];
        let named = |name: &str, leading: &'static [&'static str]| Some((name.into(), leading));
        let commands = match self {
            Self::Pip => vec![
                // The wheel brings pip along, for hosts that start us with a bare PATH.
                installation::python().map(|python| (python.into(), MODULE)),
                named("pip", &[]),
                named("pip3", &[]),
                named("python3", MODULE),
                named("python", MODULE),
                named("py", MODULE),
                // uv tells the programs that it runs where it is.
                std::env::var_os("UV").filter(|uv| !uv.is_empty()).map(|uv| (uv, TOOL)),
                named("uv", TOOL),
            ],
            Self::Npm => vec![named("npm", &[]), named("npm.cmd", &[])],
        };
        commands.into_iter().flatten().collect()
    }

    /// Runs the client in `folder`. It never gets our standard streams, which may carry MCP.
    pub(crate) fn run(self, arguments: &[&str], folder: &Path, running: &Running) -> Result<()> {
        self.run_with(AgeLimit::Obey, Work::Arguments(arguments), folder, running)
    }

    fn run_with(
        self,
        age_limit: AgeLimit,
        work: Work<'_>,
        folder: &Path,
        running: &Running,
    ) -> Result<()> {
        let (log, folder) = (folder.join(CLIENT_LOG), &std::path::absolute(folder)?);
        for (program, leading) in self.commands() {
            let prepared = |program: &OsString, leading: &[&str]| {
                let mut command = Command::new(program);
                command.args(leading).current_dir(folder).stdin(Stdio::null());
                if self == Self::Pip {
                    client_settings::override_for_pip(&mut command);
                    // Then what it is still downloading can be measured, and goes with the folder.
                    command.env("TMPDIR", folder);
                }
                command
            };
            let new_command = || prepared(&program, leading);
            let output = File::create(&log)?;
            let mut command;
            match work {
                Work::Arguments(arguments) => {
                    command = new_command();
                    command.args(arguments).stdout(output.try_clone()?);
                }
                Work::Script(PipScript { path, input, output }) => {
                    command = match leading.strip_suffix(MODULE) {
                        Some(leading) => prepared(&program, leading),
                        None => match python_of(new_command(), folder, running)? {
                            Some(python) => prepared(&python, &[]),
                            None => continue,
                        },
                    };
                    command.arg(path).stdin(input.try_clone()?).stdout(output.try_clone()?);
                }
            }
            command.stderr(output);
            let adjusted = match self {
                Self::Pip => read_pip_config(new_command(), folder, running).map(|config| {
                    config.share_install_mirror(&mut command);
                    if age_limit == AgeLimit::Lift {
                        config.lift_age_limit(&mut command);
                    }
                }),
                Self::Npm => {
                    command.args((age_limit == AgeLimit::Lift).then_some("--before=null"));
                    Ok(())
                }
            };
            let status = match adjusted.and_then(|()| running.run(&mut command)) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                ran => ran.with_context(|| format!("cannot run {}", program.display()))?,
            };
            if status.success() {
                return Ok(());
            }
            let said = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
            if !is_stand_in(status, &said) {
                let lines: Vec<&str> =
                    said.lines().filter(|line| !line.trim().is_empty()).collect();
                bail!(
                    "{} failed:\n{}",
                    self.name(),
                    lines[lines.len().saturating_sub(8)..].join("\n")
                );
            }
        }
        Err(ClientMissing(self).into())
    }
}

/// Asks `pip` for its settings. One that fails lists none, and says why when it is next run.
fn read_pip_config(mut pip: Command, folder: &Path, running: &Running) -> io::Result<PipConfig> {
    Ok(PipConfig::parse(&printed_by(pip.args(["config", "list"]), folder, running)?))
}

/// The Python that a `pip` program belongs to, if there is such a program and it works.
fn python_of(mut pip: Command, folder: &Path, running: &Running) -> io::Result<Option<OsString>> {
    let said = match printed_by(pip.arg("debug"), folder, running) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        said => said?,
    };
    Ok(said.lines().find_map(|line| line.strip_prefix("sys.executable: ")).map(Into::into))
}

fn printed_by(command: &mut Command, folder: &Path, running: &Running) -> io::Result<String> {
    // pip's settings can hold passwords, so the file has no name.
    let (mut file, mut printed) = (tempfile::tempfile_in(folder)?, Vec::new());
    running.run(command.stdout(file.try_clone()?).stderr(Stdio::null()))?;
    file.rewind()?;
    file.read_to_end(&mut printed)?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

/// Whether a command failed only because there is no client behind it: it is a Python without pip,
/// a version manager's shim (127), or the placeholder of Windows (9009) or macOS.
fn is_stand_in(status: ExitStatus, said: &str) -> bool {
    let signs = ["No module named pip", "No module named 'pip'", "xcode-select: "];
    matches!(status.code(), Some(127 | 9009)) || signs.iter().any(|sign| said.contains(sign))
}

impl Pin {
    /// Whether `file` is the pinned package.
    pub(crate) fn verify(&self, file: &Path) -> Result<()> {
        let found = sha256(file).with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            found == self.sha256,
            "{} has the wrong hash: its SHA-256 is {found}, but {} is pinned. It was not used",
            self.file,
            self.sha256
        );
        Ok(())
    }

    /// Puts the verified package into the empty `folder`: from the folder `from` if that is given,
    /// or else from beside this program, or else through its client.
    pub(crate) fn fetch(
        &self,
        from: Option<&Path>,
        folder: &Path,
        running: &Running,
    ) -> Result<PathBuf> {
        let file = folder.join(&self.file);
        match from.map(|from| from.join(&self.file)).or_else(|| installation::package(&self.file)) {
            // The copy is what is verified, since only that is ours alone.
            Some(source) => File::open(&source)
                .and_then(|mut source| io::copy(&mut source, &mut File::create(&file)?))
                .map_err(Into::into)
                .and_then(|_| self.verify(&file))
                .with_context(|| format!("cannot use {}", source.display()))?,
            None => self.download(folder, running).and_then(|()| self.verify(&file))?,
        }
        Ok(file)
    }

    /// Downloads the package without running any of its code.
    fn download(&self, folder: &Path, running: &Running) -> Result<()> {
        let Self { name, version, .. } = self;
        let (for_pip, for_npm) = (format!("{name}=={version}"), format!("{name}@{version}"));
        let arguments = match self.client {
            Client::Pip => vec![
                "download",
                "--no-deps",
                "--only-binary",
                ":all:",
                // This is only what the wheel asks for, so that an older pip accepts it.
                "--python-version",
                "3.11",
                "--no-input",
                "--disable-pip-version-check",
                "--dest",
                ".",
                &for_pip,
            ],
            Client::Npm => [&["pack", "--ignore-scripts", &for_npm][..], &NPM_FLAGS].concat(),
        };
        self.client.run_with(AgeLimit::Lift, Work::Arguments(&arguments), folder, running)
    }
}
