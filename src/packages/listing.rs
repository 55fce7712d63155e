//! Lists what has been installed in a session.

use std::io;
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::{Release, node, python};
use crate::workspace::if_present;

/// With their dependencies, and by name.
#[derive(Default)]
pub(crate) struct InstalledPackages {
    pub(crate) python: Vec<Release>,
    /// Only those that code can import, and not the versions nested within them.
    pub(crate) node: Vec<Release>,
}

/// `folder` is the session's packages folder, and need not exist.
pub(crate) fn list(folder: &Path) -> io::Result<InstalledPackages> {
    let Some(packages) = if_present(Dir::open_ambient_dir(folder, ambient_authority()))? else {
        return Ok(InstalledPackages::default());
    };
    Ok(InstalledPackages { python: python::list(&packages)?, node: node::list(&packages)? })
}
