//! Carrying open files from one cell to the next, and keeping files safe when memory goes back.
//!
//! A rollback restores an interpreter's memory but not its files. A buffered writer or a SQLite
//! connection would then act on a view that is no longer true, so each descriptor whose file has
//! changed is made stale: it fails with EIO and can only be closed.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use cap_std::fs::OpenOptions;

use super::descriptors::Handles;
use super::routes::{Access, HELD, Location, Routes};
use super::table::{Descriptor, Stamp};
use super::{Activity, Errno, Fd, Files, GuestPath, Mount, OpenFiles, Stat, Usage, Workspace};

/// Lists the database locks that the running cell has taken, in case it never finishes.
const LOCK_JOURNAL: &str = "locks";
/// Without POSIX locks, SQLite locks `name` by making the folder `name.lock`.
const LOCK_SUFFIX: &str = ".lock";

/// Whether the interpreter's memory has gone back since its files were last used.
#[derive(Clone, Copy)]
pub(crate) enum Undone<'a> {
    No,
    /// By a rollback of the cell that did this.
    Cell(&'a Activity),
    /// By the death of a server, so what the lost cells did is not known.
    Unknown,
}

pub(super) fn stale_notice(path: &GuestPath) -> String {
    let name = if path.as_str().starts_with(HELD) { "An unlinked file" } else { path.as_str() };
    format!(
        "{name} changed while it was open here, so its old handle or connection now fails with EIO: open it again."
    )
}

impl Files {
    /// Takes up `table`, the files that the interpreter `owner` had open after its last cell.
    pub(crate) fn attach(
        workspace: Arc<Workspace>,
        owner: &str,
        mounts: impl IntoIterator<Item = Mount>,
        table: OpenFiles,
        undone: Undone<'_>,
    ) -> Self {
        let mut files = Self {
            routes: Routes::new(workspace.root.clone(), mounts),
            workspace,
            owner: owner.into(),
            table,
            handles: Handles::default(),
            listing: None,
            locks: BTreeSet::new(),
            activity: Activity::default(),
        };
        files.clear_abandoned_locks();
        files.check_descriptors(undone);
        if !matches!(undone, Undone::No) {
            files.sweep_unlinked();
        }
        files
    }

    /// Closes the host's descriptors and gives back the table. After a cell that did not `finish`,
    /// its locks stay on record for the next cell to clear.
    pub(crate) fn detach(mut self, finished: bool) -> (OpenFiles, Activity) {
        if finished && !self.locks.is_empty() {
            let _ = std::fs::remove_file(self.workspace.root.join(LOCK_JOURNAL));
        }
        self.check_descriptors(Undone::No);
        (self.table, self.activity)
    }

    /// Closes everything, for an interpreter that will not run again.
    pub(crate) fn abandon(mut self) -> Activity {
        for (fd, ..) in self.open_files() {
            let _ = self.close(fd);
        }
        self.clear_abandoned_locks();
        self.activity
    }

    fn open_files(&self) -> Vec<(Fd, GuestPath, Stamp)> {
        let files = self.table.descriptors.iter().filter_map(|(fd, descriptor)| match descriptor {
            Descriptor::File(file) => Some((*fd, file.path.clone(), file.stamp)),
            _ => None,
        });
        files.collect()
    }

    /// Stamps each open file afresh, or makes it stale.
    fn check_descriptors(&mut self, undone: Undone<'_>) {
        let home = self.workspace.identity();
        let copied = std::mem::replace(&mut self.table.home, home) != home;
        for (fd, path, then) in self.open_files() {
            let now = self.stat(&path, true).map(Stamp::from).ok().filter(|now| {
                let unchanged = (now.size, now.modified) == (then.size, then.modified);
                (copied || now.identity == then.identity)
                    && match undone {
                        Undone::No => true,
                        // Times are too coarse to be trusted alone.
                        Undone::Cell(activity) => unchanged && !activity.written.contains(&path),
                        Undone::Unknown => unchanged,
                    }
            });
            match (now, self.table.get(fd)) {
                (Some(now), Ok(Descriptor::File(file))) => file.stamp = now,
                _ if matches!(undone, Undone::No) => {
                    // Told when it is used: most files left open are never read again.
                    self.table.descriptors.insert(fd, Descriptor::Stale(path));
                }
                _ => {
                    self.make_stale(fd, &path);
                    // Its connection can no longer end a transaction that an earlier cell began.
                    let _ = self.remove_folder(&GuestPath::known(format!("{path}{LOCK_SUFFIX}")));
                }
            }
        }
    }

    pub(super) fn make_stale(&mut self, fd: Fd, path: &GuestPath) {
        self.activity.notice(stale_notice(path));
        self.table.descriptors.insert(fd, Descriptor::Stale(path.clone()));
    }

    /// Records `folder` before it is made, if it is the lock of an open database.
    pub(super) fn note_lock(&mut self, folder: &GuestPath) -> Result<(), Errno> {
        let is_lock = folder
            .as_str()
            .strip_suffix(LOCK_SUFFIX)
            .is_some_and(|name| self.table.holds(&GuestPath::known(name)));
        if is_lock && !self.locks.contains(folder) {
            let mut journal = std::fs::File::options()
                .create(true)
                .append(true)
                .open(self.workspace.root.join(LOCK_JOURNAL))?;
            journal.write_all(format!("{folder}\0").as_bytes())?;
            self.locks.insert(folder.clone());
        }
        Ok(())
    }

    fn clear_abandoned_locks(&mut self) {
        let journal = self.workspace.root.join(LOCK_JOURNAL);
        if let Ok(listed) = std::fs::read_to_string(&journal) {
            for folder in listed.split_terminator('\0') {
                // Most were released by the cell itself.
                let _ =
                    GuestPath::root().join(folder).and_then(|folder| self.remove_folder(&folder));
            }
            let _ = std::fs::remove_file(journal);
        }
    }

    fn held_folder(&self) -> GuestPath {
        GuestPath::known(format!("{HELD}/{}", self.owner))
    }

    /// Unlinks an open file by moving it out of sight, where it outlives this process.
    pub(super) fn hold_unlinked(
        &mut self,
        path: &GuestPath,
        at: &Location<'_>,
        stat: Stat,
    ) -> Result<(), Errno> {
        let name = getrandom::u64().map_err(|_| Errno::Io)?;
        let hidden = GuestPath::known(format!("{}/{name:016x}", self.held_folder()));
        let held = self.routes.find_writable(&hidden)?;
        held.dir.create_dir_all(&self.owner)?;
        if at.access == Access::Counted {
            at.dir.rename(at.path, &held.dir, held.path)?;
            self.table.rename(path, &hidden);
            return Ok(());
        }
        // A mount may be on another disk.
        let copy = self.growing(held.access, Usage::file(stat.size), || {
            let mut copy =
                held.dir.open_with(held.path, OpenOptions::new().write(true).create_new(true))?;
            io::copy(&mut at.dir.open(at.path)?, &mut copy)?;
            at.dir.remove_file(at.path)?;
            Ok(Stamp::from(Stat::from(copy.metadata()?)))
        })?;
        self.handles = Handles::default();
        for descriptor in self.table.descriptors.values_mut() {
            if let Descriptor::File(file) = descriptor
                && file.path == *path
            {
                (file.path, file.stamp) = (hidden.clone(), copy);
            }
        }
        Ok(())
    }

    /// Deletes an unlinked file once its last descriptor is closed.
    pub(super) fn release_unlinked(&mut self, path: &GuestPath) {
        if path.as_str().starts_with(HELD) && !self.table.holds(path) {
            // A file that stays behind costs only quota, and the next sweep takes it.
            let _ = self.remove_file(path);
        }
    }

    /// Deletes the unlinked files that only an undone cell had open.
    fn sweep_unlinked(&mut self) {
        let folder = self.held_folder();
        for entry in self.list(&folder).unwrap_or_default() {
            self.release_unlinked(&GuestPath::known(format!("{folder}/{}", entry.name)));
        }
    }
}
