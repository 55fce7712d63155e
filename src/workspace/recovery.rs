//! Carrying open files from one cell to the next, and keeping files safe when memory goes back.
//!
//! A rollback restores an interpreter's memory but not its files. A buffered writer or a SQLite
//! connection would then act on a view that is no longer true, so each descriptor whose file has
//! changed is made stale: it fails with EIO and can only be closed. So is one whose file another
//! interpreter has written while this one held a lock on it.

use std::io;
use std::sync::Arc;

use cap_std::fs::OpenOptions;

use super::descriptors::{Handles, Listings};
use super::errno::unless_absent;
use super::routes::{Access, HELD, Location, Routes, create_if_absent};
use super::table::{Descriptor, OpenFile, Stamp};
use super::{
    Activity, Errno, Fd, Files, GuestPath, Links, Mount, OpenFiles, Stat, Usage, Workspace,
};

/// SQLite's rollback journal is named after its database.
const JOURNAL_SUFFIX: &str = "-journal";

/// Whether the interpreter's memory has gone back since its files were last used.
#[derive(Clone, Copy)]
pub(crate) enum Undone<'a> {
    No,
    /// By a rollback of the cell that did this.
    Cell(&'a Activity),
    /// By the death of a server, so what the lost cells did is not known.
    Unknown,
}

/// Every copy of a bundle has the same library, and a session may be run from any of them.
fn is_in_library(path: &GuestPath) -> bool {
    path.below(&GuestPath::known("/usr")).is_some()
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
            routes: Routes::new(workspace.root.clone(), mounts).into(),
            workspace,
            owner: owner.into(),
            table,
            handles: Handles::default(),
            listings: Listings::default(),
            was_refused_descriptor: false,
            activity: Activity::default(),
        };
        let rewound = !matches!(undone, Undone::No);
        files.check_descriptors(|file| rewound || file.locked);
        if let Undone::Cell(activity) = undone {
            // Times are too coarse to be trusted alone.
            let open = files.open_files().into_iter().map(|(_, file)| file);
            open.filter(|file| activity.has_written(&file.path, file.stamp.identity))
                .for_each(|file| files.make_stale(&file.path));
        }
        if rewound {
            files.sweep_unlinked();
        }
        files
    }

    /// Closes the host's descriptors and gives back the table, with each file stamped as it is now.
    pub(crate) fn detach(&mut self) -> (OpenFiles, Activity) {
        // Windows settles a file's modification time only when it is closed.
        self.handles = Handles::default();
        self.check_descriptors(|_| false);
        (std::mem::take(&mut self.table), std::mem::take(&mut self.activity))
    }

    fn open_files(&self) -> Vec<(Fd, OpenFile)> {
        let files = self.table.descriptors.iter().filter_map(|(fd, descriptor)| match descriptor {
            Descriptor::File(file) => Some((*fd, file.clone())),
            _ => None,
        });
        files.collect()
    }

    /// Stamps each open file afresh. It becomes stale instead if another file has taken its name,
    /// or if it has changed and `must_not_change`.
    fn check_descriptors(&mut self, must_not_change: impl Fn(&OpenFile) -> bool) {
        if self.table.descriptors.is_empty() {
            return;
        }
        let old_home = self.table.home;
        self.table.home = self.workspace.identity().unwrap_or(old_home);
        let copied = self.table.home != old_home;
        for (fd, file) in self.open_files() {
            let then = file.stamp;
            let found = match unless_absent(self.stat(&file.path, Links::Follow)) {
                Ok(found) => found,
                Err(errno) if must_not_change(&file) => {
                    self.activity.notice(format!("{} could not be checked for changes ({errno}), so it is taken to have changed.", file.path));
                    None
                }
                // The host could not look. The file is checked when it is used, and after the cell.
                Err(_) => {
                    self.table.home = old_home;
                    continue;
                }
            };
            let now = found.map(Stamp::from).filter(|now| {
                let changed = (now.size, now.modified) != (then.size, then.modified);
                let is_same = copied || now.identity == then.identity;
                is_in_library(&file.path) || (is_same && !(changed && must_not_change(&file)))
            });
            match (now, self.table.get(fd)) {
                (Some(now), Ok(Descriptor::File(file))) => file.stamp = now,
                _ if must_not_change(&file) => self.make_stale(&file.path),
                // Told when it is used: most files left open are never read again.
                _ => drop(self.table.descriptors.insert(fd, Descriptor::Stale(file.path))),
            }
        }
    }

    /// Makes stale every descriptor of `path`, and of its journal if it is a database: otherwise
    /// the old connection could delete a journal that another one now needs.
    fn make_stale(&mut self, path: &GuestPath) {
        for (fd, file) in self.open_files() {
            let rest = file.path.as_str().strip_prefix(path.as_str());
            if matches!(rest, Some("" | JOURNAL_SUFFIX)) {
                self.activity.notice(stale_notice(path));
                self.table.descriptors.insert(fd, Descriptor::Stale(path.clone()));
            }
        }
    }

    fn held_folder(&self) -> GuestPath {
        GuestPath::known(format!("{HELD}/{}", self.owner))
    }

    /// Unlinks an open file by moving it out of sight, where it outlives this process. A
    /// `successor` then takes its name. If any step fails, the file stays where it was.
    pub(super) fn hold_unlinked(
        &mut self,
        path: &GuestPath,
        at: &Location<'_>,
        stat: Stat,
        successor: Option<&Location<'_>>,
    ) -> Result<(), Errno> {
        let name = getrandom::u64().map_err(|_| Errno::Io)?;
        let hidden = GuestPath::known(format!("{}/{name:016x}", self.held_folder()));
        let held = self.routes.find_writable(&hidden)?;
        create_if_absent(held.dir.create_dir(&self.owner))?;
        // On some of Windows' file systems a deleted file keeps its name until it is closed.
        self.handles = Handles::default();
        let succeed = |next: &Location<'_>| next.dir.rename(&next.path, &at.dir, &at.path);
        if at.access == Access::Counted {
            at.dir.rename(&at.path, &held.dir, &held.path)?;
            if let Some(Err(error)) = successor.map(succeed) {
                held.dir.rename(&held.path, &at.dir, &at.path)?;
                return Err(error.into());
            }
            self.table.rename(path, &hidden);
            return Ok(());
        }
        // A mount may be on another disk.
        let copied = self.growing(held.access, Usage::file(stat.size), || {
            let mut copy =
                held.dir.open_with(&held.path, OpenOptions::new().write(true).create_new(true))?;
            io::copy(&mut at.dir.open(&at.path)?, &mut copy)?;
            let stamp = Stamp::from(Stat::from(copy.metadata()?));
            successor.map_or_else(|| at.dir.remove_file(&at.path), succeed)?;
            Ok(stamp)
        });
        let copy = copied.inspect_err(|_| drop(held.dir.remove_file(&held.path)))?;
        for file in self.table.files_at(path) {
            (file.path, file.stamp) = (hidden.clone(), copy);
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
