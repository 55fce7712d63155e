//! The Python that packages are installed for, which is the guest's and not the host's.

use std::io::{self, BufReader, ErrorKind};
use std::rc::Rc;

use super::distribution::{Distribution, Origin, is_metadata};
use super::source::RunGuest;
use crate::bundle::{Description, Loaded};
use crate::packages::unpack::read_metadata;

pub(crate) struct GuestPython {
    /// All three parts, such as `3.15.0`.
    pub(super) version: String,
    /// The packages that come with the interpreter.
    pub(super) built_in: Vec<Rc<Distribution>>,
    /// Runs the guests that build source releases for it.
    pub(super) run_guest: RunGuest,
}

impl GuestPython {
    /// One with no built-in packages.
    #[cfg(test)]
    pub(super) fn bare(version: &str) -> Self {
        let run_guest: RunGuest = Box::new(|_| Err(ErrorKind::Unsupported.into()));
        Self { version: version.into(), built_in: Vec::new(), run_guest }
    }

    /// `bundle` is the session's own, which may be older than the one that new sessions get.
    pub(crate) fn of(bundle: &Loaded, run_guest: RunGuest) -> io::Result<Self> {
        // The description names what can be imported, but only the metadata has versions and extras.
        let Description { version, library, .. } = &bundle.description;
        let file = bundle.libraries.iter().find_map(|mount| mount.open(library).ok());
        let mut zip = zip::ZipArchive::new(BufReader::new(file.ok_or(ErrorKind::NotFound)?))?;
        let mut built_in = Vec::new();
        for index in 0..zip.len() {
            if matches!(zip.name_for_index(index), Some(Ok(path)) if is_metadata(&path)) {
                let metadata = read_metadata(zip.by_index(index)?)?;
                built_in.extend(Distribution::read(&metadata, Origin::BuiltIn).map(Rc::new));
            }
        }
        Ok(Self { version: version.clone(), built_in, run_guest })
    }
}
