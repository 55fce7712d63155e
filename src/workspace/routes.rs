//! Which folder a guest path belongs to.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use parking_lot::Mutex;

use super::devices::DEVICES;
use super::escapes::{from_host, to_host};
use super::folder::{HELD_AREA, PACKAGES_AREA, TMP_AREA, WORKSPACE_AREA};
use super::path::{PACKAGES, WORKSPACE};
use super::{
    BadName, Device, Entry, Errno, GuestPath, Kind, Mount, check_names, if_present, unescape,
};

/// Where open files go when they are unlinked. No guest can name it, since every path that a
/// guest gives resolves to one that begins with a slash.
pub(super) const HELD: &str = "held:";

/// Each of a session's own folders: where guests see it, its name on the host, and their access.
pub(super) const OWN_ROUTES: [(&str, &str, Access); 4] = [
    (WORKSPACE, WORKSPACE_AREA, Access::Counted),
    ("/tmp", TMP_AREA, Access::Counted),
    (PACKAGES, PACKAGES_AREA, Access::ReadOnly),
    (HELD, HELD_AREA, Access::Counted),
];

/// The folders that list the commands.
const COMMAND_FOLDERS: [&str; 2] = ["/usr/bin", "/bin"];

/// The names of the commands that a guest can start, sorted.
pub(crate) type Commands = &'static [&'static str];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    ReadOnly,
    /// Writable, and not the session's to account for.
    Shared,
    /// Writable, within the session's quota.
    Counted,
}

#[derive(Clone)]
struct Route {
    at: GuestPath,
    access: Access,
    /// One of the session's folders, opened when a cell first uses it.
    area: Option<&'static str>,
    dir: Arc<Mutex<Option<Arc<Dir>>>>,
}

impl From<Mount> for Route {
    fn from(mount: Mount) -> Self {
        let access = if mount.writable { Access::Shared } else { Access::ReadOnly };
        Self { at: mount.at, access, area: None, dir: Arc::new(Some(mount.dir).into()) }
    }
}

#[derive(Clone)]
pub(super) struct Routes {
    root: PathBuf,
    routes: Vec<Route>,
    pub(super) commands: Commands,
}

/// What a guest path names.
pub(super) enum Place<'a> {
    Real(Location<'a>),
    Device(Device),
    /// A name in one of the [`COMMAND_FOLDERS`].
    Command(&'static str),
    /// A folder that exists only to lead to routes, such as `/` or `/usr`.
    Junction,
}

/// A path within one routed folder.
pub(super) struct Location<'a> {
    pub(super) dir: Arc<Dir>,
    /// `.` for the folder itself.
    pub(super) path: Cow<'a, Path>,
    pub(super) access: Access,
}

impl Routes {
    pub(super) fn new(root: PathBuf, mounts: impl IntoIterator<Item = Mount>) -> Self {
        let own = OWN_ROUTES.into_iter().map(|(at, area, access)| Route {
            at: GuestPath::known(at),
            access,
            area: Some(area),
            dir: Arc::default(),
        });
        // Of two routes at one path the first is taken, so a mount can stand in for the workspace.
        let routes = mounts.into_iter().map(Route::from).chain(own).collect();
        Self { root, routes, commands: &[] }
    }

    /// The same routes for another runtime. Only libraries lie in `/usr`. Those in `/usr/share` are
    /// data, which a program sees as its parent does unless it has its own.
    pub(super) fn with_libraries(&self, libraries: &[Mount]) -> Self {
        let mut other = self.clone();
        other.routes.retain(|route| {
            let is_in = |folder| route.at.below(&GuestPath::known(folder)).is_some();
            let is_replaced = || libraries.iter().any(|library| library.at == route.at);
            !is_in("/usr") || is_in("/usr/share") && !is_replaced()
        });
        other.routes.extend(libraries.iter().cloned().map(Route::from));
        other
    }

    pub(super) fn close_packages(&self) {
        for route in self.routes.iter().filter(|route| route.area == Some(PACKAGES_AREA)) {
            *route.dir.lock() = None;
        }
    }

    /// The route of `path`, and the rest of the path below it.
    fn route<'a>(&self, path: &'a GuestPath) -> Option<(&Route, &'a str)> {
        let routed = self.routes.iter().filter_map(|route| Some((route, path.below(&route.at)?)));
        routed.min_by_key(|(_, rest)| rest.len())
    }

    /// Whether `path` lies in a routed folder.
    pub(super) fn covers(&self, path: &GuestPath) -> bool {
        self.route(path).is_some()
    }

    /// Whether two paths lie in one routed folder.
    pub(super) fn are_together(&self, a: &GuestPath, b: &GuestPath) -> bool {
        self.route(a).zip(self.route(b)).is_some_and(|((a, _), (b, _))| a.at == b.at)
    }

    /// Checks that the host could store a new file at `path`.
    pub(super) fn check_new(&self, path: &GuestPath) -> Result<(), BadName> {
        self.route(path).map_or(Ok(()), |(_, rest)| check_names(rest))
    }

    pub(super) fn find<'a>(&self, path: &'a GuestPath) -> Result<Place<'a>, Errno> {
        if let Some((route, rest)) = self.route(path) {
            // No file has a name that the host cannot store.
            check_names(rest).map_err(|_| Errno::NotFound)?;
            let path = to_host(if rest.is_empty() { "." } else { rest });
            return Ok(Place::Real(Location {
                dir: self.open(route)?,
                path,
                access: route.access,
            }));
        }
        if let Some((_, device)) = DEVICES.iter().find(|(name, _)| *name == path.as_str()) {
            return Ok(Place::Device(*device));
        }
        if let Some((folder, name)) = path.as_str().rsplit_once('/')
            && COMMAND_FOLDERS.contains(&folder)
        {
            let found = self.commands.binary_search(&name).map_err(|_| Errno::NotFound)?;
            return Ok(Place::Command(self.commands[found]));
        }
        if self.junction(path).is_empty() { Err(Errno::NotFound) } else { Ok(Place::Junction) }
    }

    /// Finds a path that is about to be created, changed or removed.
    pub(super) fn find_writable<'a>(&self, path: &'a GuestPath) -> Result<Location<'a>, Errno> {
        match self.find(path) {
            Ok(Place::Real(location)) if location.access != Access::ReadOnly => Ok(location),
            Err(Errno::NotFound) if !matches!(self.find(&path.parent()), Ok(Place::Junction)) => {
                Err(Errno::NotFound)
            }
            Ok(_) | Err(Errno::NotFound) => Err(Errno::ReadOnly),
            Err(error) => Err(error),
        }
    }

    /// Finds a file that is about to be read.
    pub(super) fn find_readable<'a>(&self, path: &'a GuestPath) -> Result<Location<'a>, Errno> {
        match self.find(path)? {
            Place::Real(location) => Ok(location),
            // There is no file to read.
            Place::Command(_) => Err(Errno::Access),
            Place::Device(_) | Place::Junction => Err(Errno::NotFound),
        }
    }

    /// The path without links of something that exists.
    pub(super) fn without_links(&self, path: &GuestPath) -> Result<GuestPath, Errno> {
        let (Place::Real(at), Some((route, _))) = (self.find(path)?, self.route(path)) else {
            return Ok(path.clone());
        };
        let real = Path::new(".").join(at.dir.canonicalize(&at.path)?);
        route.at.join_bytes(&unescape(&from_host(real)))
    }

    /// The names that lead on from a junction.
    pub(super) fn junction(&self, path: &GuestPath) -> Vec<Entry> {
        if COMMAND_FOLDERS.contains(&path.as_str()) {
            let entry = |name: &&str| Entry { name: (*name).into(), kind: Kind::File };
            return self.commands.iter().map(entry).collect();
        }
        let listing = COMMAND_FOLDERS.into_iter().filter(|_| !self.commands.is_empty());
        let folders = self.routes.iter().map(|route| route.at.clone());
        let folders = folders.chain(listing.map(GuestPath::known)).map(|at| (at, Kind::Folder));
        let devices = DEVICES.iter().map(|(name, _)| (GuestPath::known(*name), Kind::Device));
        let mut entries: Vec<Entry> = folders
            .chain(devices)
            .filter_map(|(at, kind)| {
                let rest = at.below(path)?;
                let (name, kind) =
                    rest.split_once('/').map_or((rest, kind), |(first, _)| (first, Kind::Folder));
                Some(Entry { name: name.into(), kind })
            })
            .collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.dedup();
        entries
    }

    fn open(&self, route: &Route) -> Result<Arc<Dir>, Errno> {
        let mut kept = route.dir.lock();
        if let Some(dir) = &*kept {
            return Ok(dir.clone());
        }
        let dir = open_area(&self.root, route.area.ok_or(Errno::NotFound)?)?;
        Ok(kept.insert(Arc::new(dir)).clone())
    }
}

/// Opens one of a session's folders. Each is made on first use.
pub(super) fn open_area(root: &Path, area: &str) -> io::Result<Dir> {
    let folder = root.join(area);
    let open = || Dir::open_ambient_dir(&folder, ambient_authority());
    if let Some(dir) = if_present(open())? {
        return Ok(dir);
    }
    create_if_absent(std::fs::create_dir(&folder))?;
    open()
}

/// Takes the result of making a folder that another call may have made first.
pub(super) fn create_if_absent(created: io::Result<()>) -> io::Result<()> {
    created
        .or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}
