//! The permission bits of files, which on Unix are the host's own.

use std::io;
use std::path::Path;

use cap_std::fs::{Dir, Metadata};

use super::routes::{Access, Location, Place};
use super::{Errno, Fd, Files, GuestPath, Kind, Links};

/// The bits of `access`, which are also each group of three in a mode.
const READ: u32 = 4;
const WRITE: u32 = 2;
const RUN: u32 = 1;

/// Read, write and run, for the owner, the group and others. A guest sees and sets no other bit.
const ORDINARY: u32 = 0o777;

impl Files {
    /// Answers `access`: whether the guest may do all of `wanted` with a path.
    pub(crate) fn check_access(&self, path: &GuestPath, wanted: u32) -> Result<(), Errno> {
        let permissions = self.stat(path, Links::Follow)?.permissions;
        let answer = match self.routes.find(path)? {
            Place::Real(Location { access: Access::ReadOnly, .. }) | Place::Junction
                if wanted & WRITE != 0 =>
            {
                return Err(Errno::ReadOnly);
            }
            Place::Real(at) => ask_host(&at, wanted)?,
            Place::Device(_) | Place::Command(_) | Place::Junction => None,
        };
        let not_the_owners = wanted & (READ | WRITE | RUN) & !(permissions >> 6);
        if answer.unwrap_or(not_the_owners == 0) { Ok(()) } else { Err(Errno::Access) }
    }

    /// Answers `chmod`. The owner keeps what the server needs to count, copy and delete a session.
    pub(crate) fn set_permissions(&mut self, path: &GuestPath, wanted: u32) -> Result<(), Errno> {
        let kind = self.stat(path, Links::Follow)?.kind;
        if !matches!(kind, Kind::File | Kind::Folder) {
            return Err(Errno::NotPermitted);
        }
        let at = self.routes.find_writable(path)?;
        let given = apply(&at.dir, &at.path, wanted, kind)?;
        if cfg!(unix) && given != wanted & 0o7777 {
            self.activity.notice(format!(
                "{path} was given the mode {given:o}, not {:o}: here an owner can always read a file and use a folder, and no set-ID or sticky bit can be set.",
                wanted & 0o7777
            ));
        }
        Ok(())
    }

    pub(crate) fn set_open_permissions(&mut self, fd: Fd, wanted: u32) -> Result<(), Errno> {
        let path = self.path_of(fd)?;
        self.set_permissions(&path, wanted)
    }
}

/// A file's permissions. Windows has only a mark for files that may not be written.
pub(super) fn of(metadata: &Metadata) -> u32 {
    cfg_select! {
        unix => cap_std::fs::MetadataExt::mode(metadata) & ORDINARY,
        _ => match (metadata.is_dir(), metadata.permissions().readonly()) {
            (true, _) => 0o755,
            (false, true) => 0o444,
            (false, false) => 0o644,
        },
    }
}

/// Gives `path` the permissions of the file or folder that it is a copy of, or takes the place of.
pub(super) fn copy(original: &Metadata, dir: &Dir, path: &Path) -> io::Result<()> {
    if of(&dir.metadata(path)?) != of(original) {
        apply(dir, path, of(original), original.file_type().into())?;
    }
    Ok(())
}

/// Sets as much of `wanted` as is allowed, and gives that. Windows has nothing to set.
#[cfg_attr(not(unix), expect(unused_variables))]
fn apply(dir: &Dir, path: &Path, wanted: u32, kind: Kind) -> io::Result<u32> {
    let is_folder = kind == Kind::Folder;
    let for_the_owner = if is_folder { READ | WRITE | RUN } else { READ };
    let given = (wanted & ORDINARY) | (for_the_owner << 6);
    #[cfg(unix)]
    {
        use cap_std::fs::{MetadataExt, PermissionsExt};
        // A folder's other bits are the operator's: they say who owns and may delete its files.
        let kept = if is_folder { dir.metadata(path)?.mode() & 0o7000 } else { 0 };
        dir.set_permissions(path, PermissionsExt::from_mode(given | kept))?;
    }
    Ok(given)
}

/// What the host says of `access`, if it can be asked. It knows of groups, ACLs and root.
#[cfg(unix)]
fn ask_host(at: &Location<'_>, wanted: u32) -> io::Result<Option<bool>> {
    use rustix::fs::{Access as Asked, AtFlags, accessat};
    use rustix::io::Errno as HostErrno;

    // cap-std follows the links, so that the host is given one name in an open folder.
    let real = Path::new(".").join(at.dir.canonicalize(&at.path)?);
    let (folder, name) =
        real.parent().zip(real.file_name()).unwrap_or((Path::new("."), ".".as_ref()));
    let asked = [(READ, Asked::READ_OK), (WRITE, Asked::WRITE_OK), (RUN, Asked::EXEC_OK)];
    let asked = asked.into_iter().filter(|(bit, _)| wanted & bit != 0).map(|(_, flag)| flag);
    match accessat(at.dir.open_dir(folder)?, name, asked.collect(), AtFlags::SYMLINK_NOFOLLOW) {
        Ok(()) => Ok(Some(true)),
        Err(HostErrno::ACCESS) => Ok(Some(false)),
        // Old systems lack this form of the call, and some containers forbid it.
        Err(HostErrno::NOSYS | HostErrno::PERM | HostErrno::INVAL) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

#[cfg(not(unix))]
fn ask_host(_: &Location<'_>, _: u32) -> io::Result<Option<bool>> {
    Ok(None)
}
