//! The guest's tree as the file tools see it: the session's own folders and the operator's mounts,
//! with the rights that code has there.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, Metadata, OpenOptions};

use super::errno::unless_absent;
use super::files::open_regular;
use super::listing::{self, FilePage};
use super::routes::{Access, Location, Place, Routes};
use super::{
    ClientPath, Entry, Errno, Exceeded, Mount, Stat, Usage, Workspace, if_present, permissions,
    when_free,
};

/// Where a new file is written before it takes its name. A session has one writer at a time.
const INCOMING: &str = "incoming";

#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error(transparent)]
    Failed(#[from] Errno),
    #[error(transparent)]
    Refused(#[from] Exceeded),
    #[error("it is in none of the folders that code sees")]
    Outside,
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

type Result<T> = std::result::Result<T, FileError>;

pub(crate) struct ClientFiles<'a> {
    workspace: &'a Workspace,
    routes: Routes,
}

/// What a write does with a file that is there already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteMode {
    Replace,
    Append,
}

impl<'a> ClientFiles<'a> {
    pub(crate) fn new(workspace: &'a Workspace, mounts: &[Mount]) -> Self {
        Self { workspace, routes: Routes::new(workspace.root.clone(), mounts.iter().cloned()) }
    }

    fn locate<'p>(&self, path: &'p ClientPath) -> Result<Location<'p>> {
        if !self.routes.covers(path.in_guest()) {
            return Err(FileError::Outside);
        }
        Ok(self.routes.find_readable(path.in_guest())?)
    }

    fn locate_writable<'p>(&self, path: &'p ClientPath) -> Result<Location<'p>> {
        let at = self.locate(path)?;
        if at.access == Access::ReadOnly { Err(Errno::ReadOnly.into()) } else { Ok(at) }
    }

    pub(crate) fn stat(&self, path: &ClientPath) -> Result<Stat> {
        let at = self.locate(path)?;
        Ok(at.dir.metadata(&at.path)?.into())
    }

    /// Up to `count` entries of a folder that sort after `after`.
    pub(crate) fn list(
        &self,
        path: &ClientPath,
        after: &str,
        count: usize,
    ) -> Result<FilePage<Entry>> {
        // Such as `/mnt`, above a mount at `/mnt/data`.
        if let Ok(Place::Junction) = self.routes.find(path.in_guest()) {
            let mut entries = self.routes.junction(path.in_guest());
            entries.retain(|entry| entry.name.as_str() > after);
            let has_more = entries.len() > count;
            let items = entries.into_iter().take(count).map(|entry| (entry, 0)).collect();
            return Ok(FilePage { items, has_more });
        }
        let at = self.locate(path)?;
        let key = self.workspace.root.join(path.in_guest().as_str().trim_start_matches('/'));
        Ok(listing::page_of_folder(&at.dir.open_dir(&at.path)?, key, after, count)?)
    }

    /// Up to `count` bytes from `offset`, and the size of the whole file.
    pub(crate) fn read(
        &self,
        path: &ClientPath,
        offset: u64,
        count: u64,
    ) -> Result<(Vec<u8>, u64)> {
        let (mut file, stat) = open_regular(&self.locate(path)?, OpenOptions::new().read(true))?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset.min(stat.size)))?;
        file.take(count).read_to_end(&mut bytes)?;
        Ok((bytes, stat.size))
    }

    /// Fails if nothing at `path` could be changed.
    pub(crate) fn check_writable(&self, path: &ClientPath) -> Result<()> {
        self.locate_writable(path).map(drop)
    }

    /// Replaces a file in one step, or appends to it, and gives its new size.
    pub(crate) fn write(&self, path: &ClientPath, bytes: &[u8], mode: WriteMode) -> Result<u64> {
        let mut at = self.locate_writable(path)?;
        let existing = if_present(at.dir.metadata(&at.path))?;
        if existing.as_ref().is_some_and(Metadata::is_dir) {
            return Err(Errno::IsFolder.into());
        }
        if existing.is_some() {
            // As for code, a write goes through a link and leaves it there.
            at.path = Cow::Owned(at.dir.canonicalize(&at.path)?);
        }
        if existing.is_some() && at.access == Access::Shared {
            // A rename would pass over the permissions that the file's owner has given it.
            open_regular(&at, OpenOptions::new().write(true))?;
        }
        let before = existing.as_ref().map_or(0, Metadata::len);
        let after = bytes.len() as u64 + if mode == WriteMode::Append { before } else { 0 };
        let mut folders = Vec::new();
        for folder in at.path.ancestors().skip(1).filter(|folder| *folder != Path::new("")) {
            if unless_absent(at.dir.metadata(folder))?.is_none() {
                folders.push(folder);
            }
        }
        let write = || {
            folders.iter().rev().try_for_each(|folder| at.dir.create_dir(folder))?;
            if mode == WriteMode::Append && existing.is_some() {
                append_whole(&at, bytes)
            } else {
                self.replace(&at, bytes, existing.as_ref())
            }
        };
        if at.access == Access::Shared {
            return Ok(write().map(|()| after)?);
        }
        let (quota, files) =
            (&self.workspace.quota, folders.len() as u64 + u64::from(existing.is_none()));
        quota.reserve(Usage { bytes: after.saturating_sub(before), files })?;
        write().inspect_err(|_| quota.forget())?;
        quota.release(Usage::bytes(before.saturating_sub(after)));
        Ok(after)
    }

    fn replace(
        &self,
        at: &Location<'_>,
        bytes: &[u8],
        old: Option<&Metadata>,
    ) -> std::result::Result<(), Errno> {
        // A mount may be on another disk, and others may be writing in it.
        let (folder, name) = if at.access == Access::Shared {
            let beside = Path::new(".").join(at.path.parent().unwrap_or(Path::new("")));
            let random = getrandom::u64().map_err(|_| Errno::Io)?;
            (at.dir.open_dir(beside)?, format!(".cellkeep-{random:016x}"))
        } else {
            (Dir::open_ambient_dir(&self.workspace.root, ambient_authority())?, INCOMING.into())
        };
        // One that a kill left behind would pass its permissions on.
        if_present(folder.remove_file(&name))?;
        let mut file = folder.open_with(&name, OpenOptions::new().write(true).create_new(true))?;
        let write = || {
            if let Some(old) = old {
                keep_owner(&file, old);
                permissions::copy(old, &folder, Path::new(&name))?;
            }
            file.write_all(bytes)?;
            file.sync_data()?;
            drop(file);
            when_free(|| folder.rename(&name, &at.dir, &at.path))
        };
        Ok(write().inspect_err(|_: &io::Error| drop(folder.remove_file(&name)))?)
    }

    pub(crate) fn delete(&self, path: &ClientPath) -> Result<()> {
        let at = self.locate_writable(path)?;
        let metadata = at.dir.symlink_metadata(&at.path)?;
        if metadata.is_dir() {
            return Err(Errno::IsFolder.into());
        }
        at.dir.remove_file_or_symlink(&at.path)?;
        if at.access == Access::Counted {
            self.workspace.quota.release(Usage::file(metadata.len()));
        }
        Ok(())
    }
}

/// Gives `file` the owner and the group of the one that it replaces, as far as the system allows.
#[cfg_attr(not(unix), expect(unused_variables))]
fn keep_owner(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::fchown;

        use cap_std::fs::MetadataExt;
        let _ = fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid())));
    }
}

/// Appends all of `bytes` or none, so that a client can repeat a call that failed.
fn append_whole(at: &Location<'_>, bytes: &[u8]) -> std::result::Result<(), Errno> {
    // Windows cannot cut back a file that was opened only for appending.
    let (mut file, stat) = open_regular(at, OpenOptions::new().write(true))?;
    file.seek(SeekFrom::End(0))?;
    let written = file.write_all(bytes).and_then(|()| file.sync_data());
    Ok(written.inspect_err(|_| drop(file.set_len(stat.size)))?)
}
