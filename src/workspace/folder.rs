//! A session's own folders, and their quota.

use std::io;
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::escapes::to_host;
use super::quota::Quota;
use super::routes::{Access, OWN_ROUTES};
use super::{FileLimits, GuestPath, Stat, Usage, walk};

pub(super) const WORKSPACE_AREA: &str = "workspace";
pub(super) const TMP_AREA: &str = "tmp";
pub(super) const PACKAGES_AREA: &str = "packages";
pub(super) const HELD_AREA: &str = "held";
const AREAS: [&str; 4] = [WORKSPACE_AREA, TMP_AREA, PACKAGES_AREA, HELD_AREA];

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
}
