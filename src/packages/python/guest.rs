//! The Python that packages are installed for, which is the guest's and not the host's.

use std::io::{self, BufReader, ErrorKind};
use std::rc::Rc;

use super::distribution::{Distribution, Origin, is_metadata};
use crate::bundle::Loaded;
use crate::language::python::STANDARD_LIBRARY;
use crate::packages::unpack::read_metadata;

const PYTHON_VERSION: &str = "3.15.0";

pub(crate) struct GuestPython {
    /// All three parts, such as `3.15.0`.
    pub(super) version: String,
    /// The packages that come with the interpreter.
    pub(super) built_in: Vec<Rc<Distribution>>,
}

impl GuestPython {
    pub(crate) fn of(bundle: &Loaded) -> io::Result<Self> {
        let file = bundle.libraries.iter().find_map(|library| library.open(STANDARD_LIBRARY).ok());
        let mut zip = zip::ZipArchive::new(BufReader::new(file.ok_or(ErrorKind::NotFound)?))?;
        let mut built_in = Vec::new();
        for index in 0..zip.len() {
            if matches!(zip.name_for_index(index), Some(Ok(path)) if is_metadata(&path)) {
                let metadata = read_metadata(zip.by_index(index)?)?;
                built_in.extend(Distribution::read(&metadata, Origin::BuiltIn).map(Rc::new));
            }
        }
        Ok(Self { version: PYTHON_VERSION.into(), built_in })
    }
}
