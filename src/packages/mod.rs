//! Installs pure Python and JavaScript packages into a copy of a session's packages folder.
//!
//! pip and npm only download, and are only ever given a checked name and version. Dependencies are
//! followed here, because either client would fetch, and build, a URL that a package names.

mod commands;
mod context;
mod error;
mod installed;
mod listing;
mod node;
mod python;
mod sentences;
mod unpack;

pub(crate) use self::context::{InstallContext, InstallLimits};
pub(crate) use self::error::{Cause, Conflict, Constraint, Defect, FileKind, InstallError};
pub(crate) use self::installed::{InstallNotice, Installed, Obstacle, Release};
pub(crate) use self::listing::{InstalledPackages, list};
use self::node::NodeRequest;
pub(crate) use self::python::GuestPython;
use self::python::PythonRequest;
use crate::language::Language;

/// The most packages that one install may add. It bounds the downloads that one name can set off.
const MAX_PACKAGES: usize = 500;
/// In bytes. No real name, version range or requirement is as long.
const MAX_REQUIREMENT_LENGTH: usize = 1024;

type Result<T, E = Cause> = std::result::Result<T, E>;

/// A package to install. pip and npm cannot take its name or version for an option, a path or a URL.
pub(crate) enum PackageRequest {
    Python(PythonRequest),
    Node(NodeRequest),
}

/// The part of a request that is not valid.
enum Invalid {
    Name,
    Version,
}

impl PackageRequest {
    pub(crate) fn new(
        language: &Language,
        name: &str,
        version: Option<&str>,
    ) -> Result<Self, InstallError> {
        let trimmed = version.map(str::trim).filter(|version| !version.is_empty());
        let request = match language.name {
            "python3" => PythonRequest::new(name, trimmed).map(Self::Python),
            "node" | "typescript" => NodeRequest::new(name, trimmed).map(Self::Node),
            other => return Err(InstallError::UnsupportedLanguage(other)),
        };
        request.map_err(|invalid| match invalid {
            Invalid::Name => InstallError::InvalidName(name.into()),
            Invalid::Version => InstallError::InvalidVersion(version.unwrap_or_default().into()),
        })
    }
}
