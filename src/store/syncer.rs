//! Flushes committed files to the disk in the background, so that no reply waits for it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use parking_lot::Mutex;

use super::checkpoint::Unflushed;
use crate::workspace::{flush_all, if_present};

/// Lets the writes of several cells share one flush.
const DELAY: Duration = Duration::from_millis(250);

pub(super) struct Syncer {
    shared: Arc<Shared>,
    wake: SyncSender<()>,
}

#[derive(Default)]
struct Shared {
    pending: Mutex<Pending>,
    /// Held through a flush, so that a second one waits for the first.
    flushing: Mutex<()>,
}

#[derive(Default)]
struct Pending {
    files_and_folders: HashSet<PathBuf>,
    logs: BTreeMap<PathBuf, Unflushed>,
}

impl Syncer {
    pub(super) fn start() -> io::Result<Self> {
        let (shared, (wake, woken)) = (Arc::<Shared>::default(), mpsc::sync_channel(1));
        let theirs = shared.clone();
        std::thread::Builder::new().name("sync".into()).spawn(move || {
            while woken.recv().is_ok() {
                std::thread::sleep(DELAY);
                theirs.flush();
            }
        })?;
        Ok(Self { shared, wake })
    }

    pub(super) fn add(&self, file_or_folder: PathBuf) {
        self.shared.pending.lock().files_and_folders.insert(file_or_folder);
        self.wake();
    }

    pub(super) fn add_log(&self, path: PathBuf, unflushed: Unflushed) {
        self.shared.pending.lock().logs.insert(path, unflushed);
        self.wake();
    }

    fn wake(&self) {
        // If it is full, a flush is due anyway.
        let _ = self.wake.try_send(());
    }

    pub(super) fn flush(&self) {
        self.shared.flush();
    }

    /// Flushes all but the logs. Whoever flushes a log of its own calls this first.
    pub(super) fn flush_files(&self) {
        let _turn = self.shared.flushing.lock();
        let files_and_folders = std::mem::take(&mut self.shared.pending.lock().files_and_folders);
        flush_deepest_first(files_and_folders);
    }
}

impl Shared {
    fn flush(&self) {
        let _turn = self.flushing.lock();
        let Pending { files_and_folders, logs } = std::mem::take(&mut *self.pending.lock());
        // These come before the logs, whose variables take those files to be written.
        flush_deepest_first(files_and_folders);
        for (path, unflushed) in logs {
            if let Err(error) = if_present(unflushed.flush(&path)) {
                tracing::error!("cannot flush {}: {error}", path.display());
            }
        }
    }
}

/// A file comes before the folders that name it.
fn flush_deepest_first(files_and_folders: HashSet<PathBuf>) {
    let mut paths = Vec::from_iter(files_and_folders);
    paths.sort_unstable_by_key(|path| Reverse(path.as_os_str().len()));
    if let Err(error) = flush_all(&paths) {
        tracing::error!("cannot flush the state folder: {error}");
    }
}
