//! A session's folder, as the file tools see it.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, OpenOptions};

use super::errno::unless_absent;
use super::escapes::to_host;
use super::files::open_regular;
use super::quota::Quota;
use super::routes::{Access, Location, OWN_ROUTES};
use super::{
    Errno, Exceeded, FileLimits, GuestPath, Stat, Usage, WorkspacePath, permissions, walk,
    when_free,
};

pub(super) const WORKSPACE_AREA: &str = "workspace";
pub(super) const TMP_AREA: &str = "tmp";
pub(super) const PACKAGES_AREA: &str = "packages";
pub(super) const HELD_AREA: &str = "held";
const AREAS: [&str; 4] = [WORKSPACE_AREA, TMP_AREA, PACKAGES_AREA, HELD_AREA];

/// Where a new file is written before it takes its name. A session has one writer at a time.
const INCOMING: &str = "incoming";

#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error(transparent)]
    Failed(#[from] Errno),
    #[error(transparent)]
    Refused(#[from] Exceeded),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

/// A session's files: the workspace itself, its `/tmp` and its packages, under one quota.
/// It holds no descriptor, so an idle session costs none.
pub(crate) struct Workspace {
    pub(super) root: PathBuf,
    pub(super) quota: Quota,
}

impl Workspace {
    pub(crate) fn new(root: PathBuf, limits: FileLimits) -> Self {
        Self { quota: Quota::new(root.clone(), &AREAS, limits), root }
    }

    /// Lays out an empty workspace in the folder `root`.
    pub(crate) fn create(root: &Path) -> io::Result<()> {
        std::fs::create_dir(Self::visible_folder(root))
    }

    /// The folder under `root` that the guest sees as `/workspace`.
    pub(crate) fn visible_folder(root: &Path) -> PathBuf {
        root.join(WORKSPACE_AREA)
    }

    /// The folder under `root` that the guest sees as `/packages`. It need not exist.
    pub(crate) fn packages_folder(root: &Path) -> PathBuf {
        root.join(PACKAGES_AREA)
    }

    /// How much more the quota allows.
    pub(crate) fn room(&self) -> io::Result<Usage> {
        self.quota.room()
    }

    /// Makes the quota count the files again, after another process has had them.
    pub(crate) fn recount(&self) {
        self.quota.forget();
    }

    /// Where the host keeps `path`, if that is one of the session's own files.
    pub(crate) fn on_host(&self, path: &GuestPath) -> Option<PathBuf> {
        let in_area = |(at, area, _): &(&str, &str, Access)| {
            Some(self.root.join(area).join(to_host(path.below(&GuestPath::known(*at))?)))
        };
        OWN_ROUTES.iter().find_map(in_area)
    }

    pub(super) fn identity(&self) -> io::Result<u64> {
        let metadata = Dir::open_ambient_dir(&self.root, ambient_authority())?.dir_metadata()?;
        Ok(Stat::from(metadata).identity())
    }

    fn locate<'a>(&self, path: &'a WorkspacePath) -> io::Result<Location<'a>> {
        let dir = super::routes::open_area(&self.root, WORKSPACE_AREA)?;
        Ok(Location { dir: Arc::new(dir), path: to_host(path.as_str()), access: Access::Counted })
    }

    pub(crate) fn stat(&self, path: &WorkspacePath) -> Result<Stat, Errno> {
        let at = self.locate(path)?;
        Ok(at.dir.metadata(&at.path)?.into())
    }

    /// The size and number of the files in `/workspace`. Folders are not counted.
    pub(crate) fn totals(&self) -> io::Result<Usage> {
        let mut totals = Usage::default();
        walk::walk(&super::routes::open_area(&self.root, WORKSPACE_AREA)?, ".", |_, metadata| {
            if metadata.is_file() {
                totals = totals.plus(Usage::file(metadata.len()));
            }
            Ok(())
        })?;
        Ok(totals)
    }

    /// Up to `count` bytes from `offset`, and the size of the whole file.
    pub(crate) fn read(
        &self,
        path: &WorkspacePath,
        offset: u64,
        count: u64,
    ) -> Result<(Vec<u8>, u64), Errno> {
        let (mut file, stat) = open_regular(&self.locate(path)?, OpenOptions::new().read(true))?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset.min(stat.size)))?;
        file.take(count).read_to_end(&mut bytes)?;
        Ok((bytes, stat.size))
    }

    /// Replaces a file in one step, or appends to it, and gives its new size.
    pub(crate) fn write(
        &self,
        path: &WorkspacePath,
        bytes: &[u8],
        append: bool,
    ) -> Result<u64, FileError> {
        let at = self.locate(path)?;
        let existing = walk::if_present(at.dir.metadata(&at.path))?;
        if existing.as_ref().is_some_and(Metadata::is_dir) {
            return Err(Errno::IsFolder.into());
        }
        let before = existing.as_ref().map_or(0, Metadata::len);
        let after = bytes.len() as u64 + if append { before } else { 0 };
        let mut folders = Vec::new();
        for folder in at.path.ancestors().skip(1).filter(|folder| *folder != Path::new("")) {
            if unless_absent(at.dir.metadata(folder))?.is_none() {
                folders.push(folder);
            }
        }
        let files = folders.len() as u64 + u64::from(existing.is_none());
        self.quota.reserve(Usage { bytes: after.saturating_sub(before), files })?;
        let written = folders
            .iter()
            .rev()
            .try_for_each(|folder| at.dir.create_dir(folder))
            .map_err(Errno::from)
            .and_then(|()| {
                if append && existing.is_some() {
                    append_whole(&at, bytes)
                } else {
                    self.replace(&at, bytes, existing.as_ref())
                }
            });
        match written {
            Ok(()) => self.quota.release(Usage::bytes(before.saturating_sub(after))),
            Err(_) => self.quota.forget(),
        }
        Ok(written.map(|()| after)?)
    }

    fn replace(
        &self,
        at: &Location<'_>,
        bytes: &[u8],
        old: Option<&Metadata>,
    ) -> Result<(), Errno> {
        let root = Dir::open_ambient_dir(&self.root, ambient_authority())?;
        // One that a kill left behind would pass its permissions on.
        walk::if_present(root.remove_file(INCOMING))?;
        let written = root.create(INCOMING).and_then(|mut file| {
            file.write_all(bytes)?;
            file.sync_data()?;
            drop(file);
            old.map_or(Ok(()), |old| permissions::copy(old, &root, Path::new(INCOMING)))?;
            when_free(|| root.rename(INCOMING, &at.dir, &at.path))
        });
        Ok(written.inspect_err(|_| drop(root.remove_file(INCOMING)))?)
    }

    pub(crate) fn delete(&self, path: &WorkspacePath) -> Result<(), Errno> {
        let at = self.locate(path)?;
        let metadata = at.dir.symlink_metadata(&at.path)?;
        if metadata.is_dir() {
            return Err(Errno::IsFolder);
        }
        at.dir.remove_file_or_symlink(&at.path)?;
        self.quota.release(Usage::file(metadata.len()));
        Ok(())
    }
}

/// Appends all of `bytes` or none, so that a client can repeat a call that failed.
fn append_whole(at: &Location<'_>, bytes: &[u8]) -> Result<(), Errno> {
    // Windows cannot cut back a file that was opened only for appending.
    let (mut file, stat) = open_regular(at, OpenOptions::new().write(true))?;
    file.seek(SeekFrom::End(0))?;
    let written = file.write_all(bytes).and_then(|()| file.sync_data());
    Ok(written.inspect_err(|_| drop(file.set_len(stat.size)))?)
}
