//! The state folder. No other module knows its layout, which `docs/format.md` describes.
//!
//! No process owns the folder: several servers may use it at once. Whatever must change as a whole
//! is built in a staging folder and then renamed into place, under a file lock.

mod checkpoint;
mod conversations;
mod history;
mod ids;
mod inventory;
mod lock;
mod mending;
mod migration;
mod notices;
mod records;
mod registry;
mod runs;
mod sessions;
mod snapshots;
mod staging;
mod syncer;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;

pub(crate) use checkpoint::{
    Found, Log, LogError, LogOwner, Memory, OpenLog, Saved, State, Swapped, bundles_in_use,
};
pub(crate) use conversations::{Conversation, Fingerprint};
pub(crate) use history::{HistoryReader, HistoryWriter, LineKind, LineOffset};
pub(crate) use ids::{AiSessionId, FigureId, RunId, SessionId, SnapshotId, Token, random_hex};
pub(crate) use inventory::Footprint;
pub(crate) use registry::{Counted, Registry};
pub(crate) use runs::{FoundRun, RunRecord};
pub(crate) use sessions::{Keep, SessionLock, SessionRecord};
pub(crate) use snapshots::Snapshot;

use self::migration::MigrationStep;
use crate::sandbox::Reason;
use crate::workspace::{create_private_folder, if_present, real_folder};

/// The version of everything stored. `docs/format.md` says what may change without raising it.
const FORMAT: u32 = 1;
const SESSIONS: &str = "sessions";
const RUNTIMES: &str = "runtimes";
const AI_SESSIONS: &str = "ai-sessions";
const ENDED: &str = "ended";
const BINDINGS: &str = "bindings";
const TOKENS: &str = "tokens";
const RETRIES: &str = "retries";
const KEPT: &str = "kept";
const LOCKS: &str = "locks";
const STAGING: &str = "staging";
/// The folders that every state folder has.
const FOLDERS: [&str; 10] =
    [AI_SESSIONS, BINDINGS, ENDED, RUNTIMES, SESSIONS, TOKENS, KEPT, LOCKS, RETRIES, STAGING];

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("the state folder {} has format {found}, and this cellkeep reads only up to {FORMAT}; upgrade cellkeep", .folder.display())]
    Newer { folder: PathBuf, found: u32 },
    #[error("{} in the state folder is damaged: {why}", .file.display())]
    Damaged { file: PathBuf, why: String },
    #[error("another server is using it")]
    Busy(Reason),
    #[error("another process has held the lock {} for too long", .0.display())]
    Stuck(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) struct Store {
    root: PathBuf,
    migration_steps: &'static [MigrationStep],
    staging: staging::Staging,
    syncer: syncer::Syncer,
    compactions: checkpoint::Compactions,
    /// Tells this process's use of a session from another's.
    nonce: u64,
    /// When the root had last changed, as of the last time that its folders were made.
    laid_out: Mutex<Option<SystemTime>>,
}

impl Store {
    /// Opens the state folder, making it if need be. Unless it must be migrated, the work does not
    /// grow with what is stored.
    pub(crate) fn open(root: &Path) -> Result<Self, StoreError> {
        Self::open_with(root, migration::STEPS)
    }

    fn open_with(
        root: &Path,
        migration_steps: &'static [MigrationStep],
    ) -> Result<Self, StoreError> {
        create_private_folder(root)?;
        let store = Self {
            root: real_folder(root)?,
            migration_steps,
            staging: staging::Staging::default(),
            syncer: syncer::Syncer::start()?,
            compactions: checkpoint::Compactions::default(),
            nonce: getrandom::u64().map_err(io::Error::other)?,
            laid_out: Mutex::default(),
        };
        store.lay_out().map(|()| store)
    }

    /// Brings the format up to date, and makes the folders that are missing. A person may delete the
    /// state folder under a running server, or put a backup without empty folders in its place. So
    /// this is called before anything is added, and does its work whenever the root has changed.
    fn lay_out(&self) -> Result<(), StoreError> {
        let root = &self.root;
        let changed_at = || root.metadata().and_then(|metadata| metadata.modified()).ok();
        let mut laid_out = self.laid_out.lock();
        if laid_out.is_some() && *laid_out == changed_at() {
            return Ok(());
        }
        create_private_folder(root)?;
        let before = changed_at();
        migration::bring_up_to_date(root, self.migration_steps, || self.sync_soon(root))?;
        let found = names(root)?;
        for folder in FOLDERS {
            if !found.iter().any(|name| name == folder) {
                create_private_folder(&root.join(folder))?;
            }
        }
        *laid_out = before;
        Ok(())
    }

    /// False while a person has the folder away. Work that no one asked for must not make a new one
    /// then, or the backup that is about to take its name would land inside it.
    pub(crate) fn is_present(&self) -> bool {
        self.root.exists()
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Where the runtimes that sessions began on are kept.
    pub(crate) fn runtime_shelf(&self) -> PathBuf {
        self.root.join(RUNTIMES)
    }

    /// The file of what was typed at the prompt.
    pub(crate) fn prompt_history(&self) -> PathBuf {
        self.root.join("history")
    }

    /// Waits until all that has been committed is on the disk, and clears away the rest.
    pub(crate) fn close(&self) {
        // First, in case the process is killed for taking long.
        self.syncer.flush();
        self.finish_all_compactions();
        self.syncer.flush();
        self.staging.clear();
    }

    /// Has `path`, and its name in its folder, flushed within a second.
    pub(crate) fn sync_soon(&self, path: &Path) {
        path.ancestors().take(2).for_each(|path| self.syncer.add(path.into()));
    }
}

/// The names in a folder that need not exist, sorted.
fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries = if_present(fs::read_dir(folder))?.into_iter().flatten();
    let mut names = entries
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}
