//! Gets pinned packages through the user's own pip and npm, so that mirrors and proxies work.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use wasmtime::error::Context;
use wasmtime::{Result, bail, ensure};

use super::seal::sha256;

/// Where a client's output goes, in the folder that it runs in.
pub(super) const CLIENT_LOG: &str = "client.log";

#[derive(Debug, thiserror::Error)]
#[error(
    "{0} was not found on PATH. Install {0}, or fetch the package elsewhere and run `cellkeep setup --from DIR`"
)]
pub(super) struct ClientMissing(&'static str);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pin {
    client: Client,
    pub(super) name: String,
    pub(super) version: String,
    /// What the client calls the download.
    pub(super) file: String,
    sha256: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Client {
    Pip,
    Npm,
}

/// The client that is running, kept where another thread can end it.
#[derive(Default)]
pub(super) struct Running(Mutex<Option<Child>>);

impl Running {
    pub(super) fn end(&self) {
        if let Some(child) = self.0.lock().as_mut() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }

    /// Waits for `child`, and gives whether it succeeded.
    fn wait(&self, child: Child) -> std::io::Result<bool> {
        *self.0.lock() = Some(child);
        loop {
            if let Some(status) = self.0.lock().as_mut().map(Child::try_wait).transpose()?.flatten()
            {
                return Ok(status.success());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Client {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Pip => "pip",
            Self::Npm => "npm",
        }
    }

    /// The ways to start it, in the order that they are tried.
    fn commands(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Pip => &[
                &["pip"],
                &["pip3"],
                &["python3", "-m", "pip"],
                &["python", "-m", "pip"],
                &["py", "-m", "pip"],
                &["uv", "tool", "run", "pip"],
            ],
            Self::Npm => &[&["npm"], &["npm.cmd"]],
        }
    }

    /// Runs the client in `folder`. It never gets our standard streams, which may carry MCP.
    pub(super) fn run(self, arguments: &[&str], folder: &Path, running: &Running) -> Result<()> {
        let log = folder.join(CLIENT_LOG);
        for (program, leading) in self.commands().iter().filter_map(|command| command.split_first())
        {
            let output = File::create(&log)?;
            let mut command = Command::new(program);
            command.args(leading).args(arguments).current_dir(folder);
            if self == Self::Pip {
                // Then what it is still downloading can be measured, and goes with the folder.
                command.env("TMPDIR", std::path::absolute(folder)?);
            }
            let child = match command
                .stdin(Stdio::null())
                .stdout(output.try_clone()?)
                .stderr(output)
                .spawn()
            {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                spawned => spawned.with_context(|| format!("cannot run {program}"))?,
            };
            if running.wait(child)? {
                return Ok(());
            }
            let said = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
            if !said.contains("No module named pip") && !said.contains("No module named 'pip'") {
                let lines: Vec<&str> =
                    said.lines().filter(|line| !line.trim().is_empty()).collect();
                bail!(
                    "{} failed:\n{}",
                    self.name(),
                    lines[lines.len().saturating_sub(8)..].join("\n")
                );
            }
        }
        Err(ClientMissing(self.name()).into())
    }
}

impl Pin {
    /// Whether `file` is the pinned package.
    pub(super) fn verify(&self, file: &Path) -> Result<()> {
        let found = sha256(file).with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            found == self.sha256,
            "{} has the wrong hash: its SHA-256 is {found}, but {} is pinned. It was not used",
            self.file,
            self.sha256
        );
        Ok(())
    }

    /// Downloads the package into the empty `folder`, without running any of its code.
    pub(super) fn download(&self, folder: &Path, running: &Running) -> Result<PathBuf> {
        let Self { name, version, .. } = self;
        match self.client {
            Client::Pip => {
                // The Python version is only what the wheel asks for, so that an older pip accepts it.
                let options = [
                    "download",
                    "--no-deps",
                    "--only-binary",
                    ":all:",
                    "--python-version",
                    "3.11",
                    "--no-input",
                    "--disable-pip-version-check",
                    "--dest",
                    ".",
                ];
                self.client.run(
                    &[&options[..], &[&format!("{name}=={version}")]].concat(),
                    folder,
                    running,
                )?;
            }
            Client::Npm => self.client.run(
                &["pack", "--ignore-scripts", &format!("{name}@{version}")],
                folder,
                running,
            )?,
        }
        Ok(folder.join(&self.file))
    }
}
