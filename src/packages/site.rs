//! Where one install works, and the bounds on its time and size.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, io, thread};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use tempfile::TempDir;

use super::{Failure, Result};
use crate::bundle::fetch::{Client, ClientMissing, Running};
use crate::sandbox::Stop;
use crate::workspace::{Exceeded, FileLimits, Usage, measure};

const WATCH_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Site<'a> {
    /// The copy of the packages area, which the guest will see as `/packages`.
    pub(super) area: Dir,
    area_path: &'a Path,
    /// An empty folder outside every workspace.
    downloads: &'a Path,
    pub(super) limits: FileLimits,
    /// What the quota has left.
    room: Cell<Usage>,
    stop: &'a Stop,
    report: &'a dyn Fn(String),
}

/// One run of a client.
pub(super) struct Download {
    pub(super) folder: PathBuf,
    /// The end of what it said, if it failed.
    pub(super) complaint: Option<String>,
}

impl Download {
    /// The files that it left with this extension.
    pub(super) fn files(&self, extension: &str) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            files.extend(
                Some(entry?.path())
                    .filter(|path| path.extension().is_some_and(|own| own == extension)),
            );
        }
        Ok(files)
    }
}

impl<'a> Site<'a> {
    pub(crate) fn new(
        area: &'a Path,
        downloads: &'a Path,
        limits: FileLimits,
        room: Usage,
        stop: &'a Stop,
        report: &'a dyn Fn(String),
    ) -> io::Result<Self> {
        let (area_path, area) = (area, Dir::open_ambient_dir(area, ambient_authority())?);
        Ok(Self { area, area_path, downloads, limits, room: Cell::new(room), stop, report })
    }

    pub(super) fn go_on(&self) -> Result<()> {
        self.stop.reason().map_or(Ok(()), |reason| Err(Failure::Stopped(reason)))
    }

    /// Counts what is about to be written to the area against the quota.
    pub(super) fn take(&self, more: Usage) -> Result<()> {
        let Usage { bytes, files } = self.room.get();
        let bytes = bytes.checked_sub(more.bytes).ok_or(Exceeded::Bytes(self.limits.bytes));
        let files = files.checked_sub(more.files).ok_or(Exceeded::Files(self.limits.files));
        self.room.set(Usage {
            bytes: bytes.map_err(Failure::Quota)?,
            files: files.map_err(Failure::Quota)?,
        });
        self.limits.check_disk(self.area_path, more.bytes).map_err(Failure::Quota)
    }

    /// Runs `work`, which removes files from the area, and gives their room back.
    pub(super) fn removing(&self, work: impl FnOnce(&Dir) -> io::Result<()>) -> Result<()> {
        let before = measure(self.area_path)?;
        work(&self.area)?;
        self.room.set(self.room.get().plus(before.minus(measure(self.area_path)?)));
        Ok(())
    }

    /// Runs `client` in a new, empty folder. It is ended if the install must stop, or if the
    /// downloads outgrow all that a session may hold.
    pub(super) fn download(
        &self,
        client: Client,
        options: &[&str],
        packages: &[String],
    ) -> Result<Download> {
        self.go_on()?;
        (self.report)(format!("Fetching {}", packages.join(", ")));
        let folder = TempDir::new_in(self.downloads)?.keep();
        let arguments: Vec<&str> =
            options.iter().copied().chain(packages.iter().map(String::as_str)).collect();
        let (running, (finished, watch)) = (&Running::default(), mpsc::channel::<()>());
        let Self { downloads, limits, stop, .. } = *self;
        let check = move || {
            stop.reason().map_or(Ok(()), |reason| Err(Failure::Stopped(reason)))?;
            if measure(downloads)?.bytes > limits.bytes {
                return Err(Failure::Quota(Exceeded::Bytes(limits.bytes)));
            }
            limits.check_disk(downloads, 0).map_err(Failure::Quota)
        };
        let (ran, watched) = thread::scope(|scope| {
            let watcher = thread::Builder::new().spawn_scoped(scope, move || {
                let mut verdict = Ok(());
                while watch.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    // Ended again each time, since the client may not have started yet.
                    verdict = verdict.and_then(|()| check()).inspect_err(|_| running.end());
                }
                verdict
            })?;
            let ran = client.run(&arguments, &folder, running);
            drop(finished);
            io::Result::Ok((
                ran,
                watcher.join().map_err(|_| io::Error::other("a thread panicked"))?,
            ))
        })?;
        watched.and_then(|()| check())?;
        match ran {
            Err(error) if error.is::<ClientMissing>() => Err(Failure::NoClient(client.name())),
            ran => Ok(Download { folder, complaint: ran.err().map(|error| format!("{error:#}")) }),
        }
    }
}
