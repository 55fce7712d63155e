//! A small MCP host, and the folders that its servers use.

mod reply;
mod server;
mod session;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

pub use reply::Reply;
pub use server::{Pending, Server};
pub use session::Session;

/// How long anything is waited for. It only ends a test that has already failed.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The runtime folder that all tests share, set up on first use.
pub fn runtimes() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let default = || Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("runtimes");
        let folder = std::env::var_os("CELLKEEP_RUNTIMES").map_or_else(default, PathBuf::from);
        succeed(
            Command::new(env!("CARGO_BIN_EXE_cellkeep"))
                .arg("setup")
                .env("CELLKEEP_RUNTIMES", &folder),
        );
        folder
    })
}

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&stdout).into_owned();
    assert!(
        status.success(),
        "{command:?} failed:\n{stdout}\n{}",
        String::from_utf8_lossy(&stderr)
    );
    stdout
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "the condition never held");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A temporary folder with a state folder in it, for servers to share.
pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        // Beside the runtimes, so that the state folder can link to them and need not copy.
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// A path beside the state folder, which is `state`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cellkeep"));
        command
            .args(arguments)
            .env("CELLKEEP_STATE", self.path("state"))
            .env("CELLKEEP_RUNTIMES", runtimes());
        command
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        Server::spawn(self.command(&["serve"]).args(flags))
    }

    /// The folder that holds a session's workspace and checkpoints.
    pub fn contents(&self, session: &Session) -> PathBuf {
        self.path("state/sessions").join(&session.id).join("contents")
    }
}
