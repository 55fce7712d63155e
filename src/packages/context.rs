//! The folders that one install works in, and the limits on its time and size.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, io, thread};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use tempfile::TempDir;

use super::{Cause, Result};
use crate::bundle::fetch::{Client, ClientMissing, Running};
use crate::sandbox::{Reason, Stop};
use crate::workspace::{Exceeded, FileLimits, Usage, measure};

/// How often the limits are checked while pip or npm runs. A cancel waits this long, but each
/// check walks the downloads.
pub(super) const WATCH_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub(crate) struct InstallLimits {
    pub(crate) files: FileLimits,
    /// What the session's quota has left when the install begins.
    pub(crate) room: Usage,
    /// The time that the caller has allowed the install's [`Stop`].
    pub(crate) time: Duration,
}

pub(crate) struct InstallContext<'a> {
    /// The copy of the session's packages, which the guest will see as `/packages`.
    pub(super) packages: Dir,
    packages_path: &'a Path,
    /// An empty folder outside every workspace.
    downloads: &'a Path,
    pub(super) limits: InstallLimits,
    /// What the quota has left now.
    room: Cell<Usage>,
    stop: &'a Stop,
    report_progress: &'a dyn Fn(String),
}

/// The result of one run of npm.
pub(super) struct Download {
    pub(super) folder: PathBuf,
    /// The end of what the client printed, if it failed.
    pub(super) error_output: Option<String>,
}

impl Download {
    /// The downloaded files that have this extension.
    pub(super) fn files(&self, extension: &str) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|found| found == extension) {
                files.push(path);
            }
        }
        Ok(files)
    }
}

impl<'a> InstallContext<'a> {
    pub(crate) fn new(
        packages: &'a Path,
        downloads: &'a Path,
        limits: InstallLimits,
        stop: &'a Stop,
        report_progress: &'a dyn Fn(String),
    ) -> io::Result<Self> {
        Ok(Self {
            packages: Dir::open_ambient_dir(packages, ambient_authority())?,
            packages_path: packages,
            downloads,
            limits,
            room: Cell::new(limits.room),
            stop,
            report_progress,
        })
    }

    /// The same install, but writing into a throwaway folder that is outside the session's quota.
    pub(super) fn aside<'b>(&'b self, folder: &'b Path) -> io::Result<InstallContext<'b>> {
        let FileLimits { bytes, files, .. } = self.limits.files;
        Ok(InstallContext {
            packages: Dir::open_ambient_dir(folder, ambient_authority())?,
            packages_path: folder,
            room: Cell::new(Usage { bytes, files }),
            ..*self
        })
    }

    /// A new, empty folder, which is removed when the install ends.
    pub(super) fn scratch(&self) -> io::Result<PathBuf> {
        std::path::absolute(TempDir::new_in(self.downloads)?.keep())
    }

    /// Tells a client that has asked for progress.
    pub(super) fn report(&self, step: String) {
        (self.report_progress)(step);
    }

    /// Fails if the install must stop, or if its downloads outgrow all that a session may hold.
    pub(super) fn check_downloads(&self) -> Result<()> {
        check_downloads(self.downloads, self.limits, self.stop)
    }

    /// Fails if the install has been cancelled or has run out of time.
    pub(super) fn check_stop(&self) -> Result<()> {
        check_stop(self.stop, self.limits.time)
    }

    /// Counts what is about to be written against the quota.
    pub(super) fn reserve(&self, more: Usage) -> Result<()> {
        let (room, limits) = (self.room.get(), self.limits.files);
        self.room.set(Usage {
            bytes: room.bytes.checked_sub(more.bytes).ok_or(Exceeded::Bytes(limits.bytes))?,
            files: room.files.checked_sub(more.files).ok_or(Exceeded::Files(limits.files))?,
        });
        Ok(limits.check_disk(self.packages_path, more.bytes)?)
    }

    /// Runs `remove` on the packages folder, and gives the room that it frees back to the quota.
    pub(super) fn remove_files(&self, remove: impl FnOnce(&Dir) -> io::Result<()>) -> Result<()> {
        let before = measure(self.packages_path)?;
        remove(&self.packages)?;
        let freed = before.minus(measure(self.packages_path)?);
        self.room.set(self.room.get().plus(freed));
        Ok(())
    }

    /// Runs `client` in a new, empty folder. It is ended if the install must stop, or if the
    /// downloads outgrow all that a session may hold.
    pub(super) fn run_client(
        &self,
        client: Client,
        arguments: &[&str],
        step: String,
    ) -> Result<Download> {
        self.check_stop()?;
        self.report(step);
        let folder = self.scratch()?;
        let running = &Running::default();
        let (client_alive, client_ended) = mpsc::channel::<()>();
        let Self { downloads, limits, stop, .. } = *self;
        let check_limits = move || check_downloads(downloads, limits, stop);
        let (ran, within_limits) = thread::scope(|scope| {
            let watcher = thread::Builder::new().spawn_scoped(scope, move || {
                let mut within_limits = Ok(());
                while client_ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    within_limits = within_limits.and_then(|()| check_limits());
                    // This repeats on every round, since the client may not have started yet.
                    if within_limits.is_err() {
                        running.end();
                    }
                }
                within_limits
            })?;
            let ran = client.run(arguments, &folder, running);
            drop(client_alive);
            let watched = watcher.join().map_err(|_| io::Error::other("a thread panicked"))?;
            io::Result::Ok((ran, watched))
        })?;
        within_limits.and_then(|()| check_limits())?;
        match ran {
            Ok(_) => Ok(Download { folder, error_output: None }),
            Err(error) if error.is::<ClientMissing>() => Err(Cause::ClientMissing(client)),
            Err(error) => Ok(Download { folder, error_output: Some(format!("{error:#}")) }),
        }
    }
}

fn check_downloads(downloads: &Path, limits: InstallLimits, stop: &Stop) -> Result<()> {
    check_stop(stop, limits.time)?;
    if measure(downloads)?.bytes > limits.files.bytes {
        return Err(Exceeded::Bytes(limits.files.bytes).into());
    }
    Ok(limits.files.check_disk(downloads, 0)?)
}

fn check_stop(stop: &Stop, time_limit: Duration) -> Result<()> {
    match stop.reason() {
        None => Ok(()),
        Some(Reason::Timeout) => Err(Cause::TimedOut { limit: time_limit }),
        Some(Reason::Cancelled) => Err(Cause::Cancelled),
    }
}
