//! Installs pure Python and JavaScript packages into a copy of a session's packages folder.
//!
//! pip and npm only list and download, and are only given checked names and versions.
//! Dependencies are followed here, because either client would fetch, and build, a URL that a
//! package names.

mod advice;
mod commands;
mod context;
mod error;
mod fallback;
mod installed;
mod listing;
mod node;
mod python;
mod sentences;
mod unpack;

use serde::Deserialize;

pub(crate) use self::advice::{Ecosystem, Installs};
pub(crate) use self::context::{InstallContext, InstallLimits};
pub(crate) use self::error::{
    Cause, Chain, Conflict, Constraint, Defect, InstallError, OlderReleases,
};
pub(crate) use self::installed::{InstallNotice, Installed, Obstacle, Release};
pub(crate) use self::listing::{InstalledPackages, list};
use self::node::NodeRequest;
pub(crate) use self::node::install as install_node;
use self::python::PythonRequest;
pub(crate) use self::python::{
    GuestOutput, GuestPython, GuestRun, LocalProject, RunGuest, install as install_python,
};
use crate::language::Language;

/// The most packages that one install may add. It bounds the downloads that one name can set off.
const MAX_PACKAGES: usize = 500;
/// In bytes. No real name, version range or requirement is as long.
const MAX_REQUIREMENT_LENGTH: usize = 1024;

type Result<T, E = Cause> = std::result::Result<T, E>;

/// One package, in the words of whoever asks for it.
#[derive(Default, Deserialize)]
pub(crate) struct Wanted {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    /// Only Python has these.
    #[serde(default)]
    pub(crate) extras: Vec<String>,
    /// Whether a newer version is preferred to the one that is installed. Only Python has this.
    #[serde(default)]
    pub(crate) upgrade: bool,
}

impl Wanted {
    pub(crate) fn version(&self) -> Option<&str> {
        self.version.as_deref().map(str::trim).filter(|version| !version.is_empty())
    }

    fn invalid(&self, part: Invalid) -> InstallError {
        match part {
            Invalid::Name => InstallError::InvalidName(self.name.clone()),
            Invalid::Version => {
                InstallError::InvalidVersion(self.version.clone().unwrap_or_default())
            }
        }
    }
}

/// What to install. pip and npm cannot take a name or a version in it for an option, a path or a URL.
pub(crate) enum PackageRequest {
    Python(Vec<PythonRequest>),
    Node(Vec<NodeRequest>),
}

/// The part of a request that is not valid.
enum Invalid {
    Name,
    Version,
}

impl PackageRequest {
    pub(crate) fn new(language: &Language, wanted: &[Wanted]) -> Result<Self, InstallError> {
        let python = |one: &Wanted| PythonRequest::new(one).map_err(|part| one.invalid(part));
        let node = |one: &Wanted| {
            NodeRequest::new(&one.name, one.version()).map_err(|part| one.invalid(part))
        };
        match language.name {
            "python3" => wanted.iter().map(python).collect::<Result<_, _>>().map(Self::Python),
            "node" | "typescript" => {
                wanted.iter().map(node).collect::<Result<_, _>>().map(Self::Node)
            }
            other => Err(InstallError::UnsupportedLanguage(other)),
        }
    }
}
