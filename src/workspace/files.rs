//! The guest's file calls that take a path.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use cap_fs_ext::{DirExt, OpenOptionsSyncExt, SystemTimeSpec};
use cap_std::fs::{Dir, File, OpenOptions};

use super::descriptors::{Handles, Listings};
use super::errno::unless_absent;
use super::escapes::from_host;
use super::routes::{Access, Commands, Location, Place, Routes};
use super::table::{Descriptor, OpenFile, OpenFolder};
use super::{
    Activity, Device, Entry, Errno, Exceeded, Fd, GuestPath, Kind, OpenFiles, Stat, Usage,
    Workspace, stat, unescape,
};

const LIBRARIES: &str = "/usr/";

/// The files of one cell and its processes.
pub(crate) struct Files {
    pub(super) workspace: Arc<Workspace>,
    /// Names the interpreter's own folder of unlinked files.
    pub(super) owner: String,
    /// Those of the process that is making a call.
    pub(super) routes: Arc<Routes>,
    pub(super) table: OpenFiles,
    pub(super) handles: Handles,
    pub(super) listings: Listings,
    /// Whether the limit `open_files` refused the latest descriptor.
    pub(super) was_refused_descriptor: bool,
    pub(super) activity: Activity,
}

/// Whether a path that ends in a link means the link's target or the link itself.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Links {
    Follow,
    NoFollow,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct OpenMode {
    pub(crate) read: bool,
    pub(crate) write: bool,
    pub(crate) append: bool,
    pub(crate) create: bool,
    pub(crate) exclusive: bool,
    pub(crate) truncate: bool,
    /// Fail unless the path is a folder.
    pub(crate) folder: bool,
    /// Fail if the path is a link.
    pub(crate) no_follow: bool,
    /// Fail rather than wait for a pipe.
    pub(crate) non_blocking: bool,
}

pub(super) enum Opened {
    /// A file or a folder, under this key.
    File(Fd),
    Device(Device),
}

impl Files {
    pub(crate) fn stat(&self, path: &GuestPath, links: Links) -> Result<Stat, Errno> {
        let made_up = |kind, permissions| {
            let inode = u64::from(crc32fast::hash(path.as_str().as_bytes())) + 16;
            Stat { kind, inode, permissions, ..Stat::default() }
        };
        match self.routes.find(path)? {
            Place::Real(at) => {
                let look = match links {
                    Links::Follow => Dir::metadata,
                    Links::NoFollow => Dir::symlink_metadata,
                };
                let mut stat = Stat::from(look(&at.dir, &at.path)?);
                // Setup seals the library's files, but a copy of one should be an ordinary file.
                if path.as_str().starts_with(LIBRARIES) {
                    stat.permissions |= 0o644;
                }
                Ok(stat)
            }
            Place::Device(device) => Ok(device.stat()),
            Place::Command(_) => Ok(made_up(Kind::File, 0o111)),
            Place::Junction => Ok(made_up(Kind::Folder, 0o755)),
        }
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, path: &GuestPath) -> Result<Vec<Entry>, Errno> {
        match self.routes.find(path)? {
            Place::Real(at) => stat::list(&at.dir, &at.path),
            Place::Device(_) | Place::Command(_) => Err(Errno::NotFolder),
            Place::Junction => Ok(self.routes.junction(path)),
        }
    }

    pub(crate) fn read_link(&self, path: &GuestPath) -> Result<Vec<u8>, Errno> {
        match self.routes.find(path)? {
            Place::Real(at) => Ok(unescape(&from_host(at.dir.read_link(&at.path)?)).into()),
            _ => Err(Errno::Invalid),
        }
    }

    /// The name of the command at `path`, if that is in one of the folders that list them.
    pub(crate) fn command_at(&self, path: &GuestPath) -> Option<&'static str> {
        match self.routes.find(path) {
            Ok(Place::Command(name)) => Some(name),
            _ => None,
        }
    }

    /// Makes `/usr/bin` and `/bin` list these.
    pub(crate) fn with_commands(mut self, commands: Commands) -> Self {
        Arc::make_mut(&mut self.routes).commands = commands;
        self
    }

    /// Lets go of the packages folder, so that another can take its place.
    pub(crate) fn close_packages(&mut self) {
        self.handles = Handles::default();
        self.routes.close_packages();
    }

    /// Adds a sentence to the cell's reply.
    pub(crate) fn notice(&mut self, sentence: String) {
        self.activity.notice(sentence);
    }

    /// Checks that `count` descriptors may be open at once.
    pub(super) fn check_room_for(&mut self, count: usize) -> Result<(), Errno> {
        let limit = self.workspace.quota.limits.open_files;
        self.was_refused_descriptor = count > limit;
        if count > limit { Err(self.refuse(&Exceeded::OpenFiles(limit))) } else { Ok(()) }
    }

    pub(super) fn open(&mut self, path: &GuestPath, mode: OpenMode) -> Result<Opened, Errno> {
        self.check_room_for(self.table.descriptors.len() + 1)?;
        let must_be_new = mode.create && mode.exclusive;
        let links = if mode.no_follow || must_be_new { Links::NoFollow } else { Links::Follow };
        let existing = match self.stat(path, links) {
            Ok(_) if must_be_new => return Err(Errno::Exists),
            Ok(stat) => Some(stat),
            Err(Errno::NotFound) if mode.create && !mode.folder => None,
            Err(error) => return Err(error),
        };
        match existing.map_or(Kind::File, |stat| stat.kind) {
            Kind::Folder if mode.write || mode.create || mode.truncate => Err(Errno::IsFolder),
            Kind::Folder => {
                let folder = OpenFolder { path: path.clone(), reached: None };
                Ok(Opened::File(self.table.insert(Descriptor::Folder(folder))))
            }
            Kind::Link => Err(Errno::Loop),
            _ if mode.folder => Err(Errno::NotFolder),
            Kind::File => self.open_file(path, mode, existing).map(Opened::File),
            Kind::Device | Kind::Pipe | Kind::Other => match self.routes.find(path)? {
                Place::Device(device) => Ok(Opened::Device(device)),
                _ => {
                    self.activity.notice(format!(
                        "{path} is a special file, which the sandbox does not open."
                    ));
                    Err(Errno::NotPermitted)
                }
            },
        }
    }

    fn open_file(
        &mut self,
        path: &GuestPath,
        mode: OpenMode,
        existing: Option<Stat>,
    ) -> Result<Fd, Errno> {
        let path = &match existing {
            Some(stat) => self.known_spelling(path, &stat)?,
            None => self.check_new(path).map(|()| path.clone())?,
        };
        let changes = existing.is_none() || mode.truncate;
        let at = if changes || mode.write {
            self.routes.find_writable(path)?
        } else {
            self.routes.find_readable(path)?
        };
        let mut options = OpenOptions::new();
        options.read(mode.read || !mode.write).write(mode.write || changes).truncate(mode.truncate);
        options.create(existing.is_none()).create_new(mode.create && mode.exclusive);
        let new = if existing.is_none() { Usage::file(0) } else { Usage::default() };
        let (handle, stat) = self.growing(at.access, new, || open_regular(&at, &mut options))?;
        if changes {
            self.shrink(at.access, Usage::bytes(existing.map_or(0, |stat| stat.size)));
            self.activity.note_written(path, Some(stat.identity()));
        }
        let OpenMode { read, write, append, .. } = mode;
        let fd = self.table.insert(Descriptor::File(OpenFile {
            path: path.clone(),
            offset: 0,
            read,
            write,
            append,
            stamp: stat.into(),
            locked: false,
        }));
        self.handles.keep(fd, handle, at.access);
        Ok(fd)
    }

    pub(crate) fn create_folder(&mut self, path: &GuestPath) -> Result<(), Errno> {
        if unless_absent(self.stat(path, Links::NoFollow))?.is_some() {
            return Err(Errno::Exists);
        }
        self.check_new(path)?;
        let at = self.routes.find_writable(path)?;
        self.growing(at.access, Usage::file(0), || Ok(at.dir.create_dir(&at.path)?))
    }

    pub(crate) fn remove_folder(&mut self, path: &GuestPath) -> Result<(), Errno> {
        let at = self.removable(path)?;
        at.dir.remove_dir(&at.path)?;
        self.shrink(at.access, Usage::file(0));
        Ok(())
    }

    pub(crate) fn remove_file(&mut self, path: &GuestPath) -> Result<(), Errno> {
        let stat = self.stat(path, Links::NoFollow)?;
        if stat.kind == Kind::Folder {
            return Err(Errno::IsFolder);
        }
        let path = &self.known_spelling(path, &stat)?;
        let at = self.removable(path)?;
        if self.table.holds(path) {
            self.hold_unlinked(path, &at, stat, None)?;
        } else {
            at.dir.remove_file_or_symlink(&at.path)?;
            self.shrink(at.access, Usage::file(stat.size));
        }
        self.activity.note_gone(path);
        Ok(())
    }

    /// Sets either time, in nanoseconds since 1970.
    pub(crate) fn set_times(
        &mut self,
        path: &GuestPath,
        links: Links,
        accessed: Option<u64>,
        modified: Option<u64>,
    ) -> Result<(), Errno> {
        // On some systems setting a time opens the file, which on a FIFO would block.
        let kind = self.stat(path, links)?.kind;
        if !matches!(kind, Kind::File | Kind::Folder | Kind::Link) {
            return Err(Errno::NotPermitted);
        }
        let at = self.routes.find_writable(path)?;
        let time = |nanoseconds| {
            SystemTimeSpec::Absolute(cap_std::time::SystemTime::from_std(
                UNIX_EPOCH + Duration::from_nanos(nanoseconds),
            ))
        };
        let set = if kind == Kind::Link { Dir::set_symlink_times } else { Dir::set_times };
        Ok(set(&at.dir, &at.path, accessed.map(time), modified.map(time))?)
    }

    /// How much can be stored where `path` is: in all, and of that how much is left.
    pub(crate) fn capacity(&self, path: &GuestPath) -> Result<[Usage; 2], Errno> {
        self.stat(path, Links::Follow)?;
        match self.routes.find(path)? {
            Place::Real(Location { access: Access::Counted, .. }) | Place::Junction => {
                let limits = self.workspace.quota.limits;
                Ok([Usage { bytes: limits.bytes, files: limits.files }, self.workspace.room()?])
            }
            // The size of the host's disk is not the guest's to know.
            Place::Real(Location { access: Access::Shared, .. }) => Err(Errno::Unsupported),
            _ => Ok([Usage::default(); 2]),
        }
    }

    /// Refuses a name that the host would not store as it is.
    pub(super) fn check_new(&mut self, path: &GuestPath) -> Result<(), Errno> {
        self.routes.check_new(path).map_err(|why| {
            self.activity
                .notice(format!("The path {:?} {why}: choose another name.", path.as_str()));
            Errno::Invalid
        })
    }

    pub(super) fn removable<'a>(&self, path: &'a GuestPath) -> Result<Location<'a>, Errno> {
        let at = self.routes.find_writable(path)?;
        if at.path.as_os_str() == "." { Err(Errno::Busy) } else { Ok(at) }
    }

    /// Runs `work`, which adds `more` to a folder with this access, if the quota allows it.
    pub(super) fn growing<T>(
        &mut self,
        access: Access,
        more: Usage,
        work: impl FnOnce() -> Result<T, Errno>,
    ) -> Result<T, Errno> {
        if access != Access::Counted {
            return work();
        }
        self.workspace.quota.reserve(more).map_err(|limit| self.refuse(&limit))?;
        work().inspect_err(|_| self.shrink(access, more))
    }

    pub(super) fn shrink(&self, access: Access, less: Usage) {
        if access == Access::Counted {
            self.workspace.quota.release(less);
        }
    }

    pub(crate) fn refuse_link(&mut self) -> Errno {
        self.activity
            .notice("Links are not available in this sandbox: copy the file instead.".into());
        Errno::NotPermitted
    }

    /// Says why a call failed, if that was the server's fault. A guest that only asked whether a
    /// file exists would otherwise take the failure for a no.
    pub(crate) fn explain(&mut self, errno: Errno) {
        if errno == Errno::TooManyOpen && !self.was_refused_descriptor {
            self.activity.notice(
                "A file call failed with EMFILE because the server itself is out of file descriptors, so a file may have seemed to be missing: try again.".into(),
            );
        }
    }

    fn refuse(&mut self, limit: &Exceeded) -> Errno {
        self.activity.notice(format!("A file call was refused: {limit}."));
        limit.errno()
    }
}

/// Opens a file, and never waits on a FIFO that has taken its place since it was looked at.
pub(super) fn open_regular(
    at: &Location<'_>,
    options: &mut OpenOptions,
) -> Result<(File, Stat), Errno> {
    let file = match at.dir.open_with(&at.path, options.nonblock(true)) {
        // Windows says only that access is denied.
        Err(_) if cfg!(windows) && at.dir.is_dir(&at.path) => return Err(Errno::IsFolder),
        opened => opened?,
    };
    let stat = Stat::from(file.metadata()?);
    match stat.kind {
        Kind::File => Ok((file, stat)),
        Kind::Folder => Err(Errno::IsFolder),
        _ => Err(Errno::NotPermitted),
    }
}
