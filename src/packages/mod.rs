//! Installs pure Python and JavaScript packages into a copy of a session's packages area.
//!
//! pip and npm only download, and are only ever given a checked name and version. Dependencies are
//! followed here, because either client would fetch, and build, a URL that a package names.

mod node;
mod python;
mod site;
mod unpack;

use std::io;

use serde::Serialize;

pub(crate) use self::python::BuiltIn;
pub(crate) use self::site::Site;
use crate::language::Language;
use crate::sandbox::Reason;
use crate::workspace::Exceeded;

/// The most packages that one install may add.
const MOST_PACKAGES: usize = 500;
/// Longer than any real name, version range or requirement.
const LONGEST_REQUIREMENT: usize = 1024;

/// A request whose name and version are known to be nothing else.
pub(crate) enum Order {
    Python(python::Order),
    Node(node::Order),
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Release {
    pub(crate) name: String,
    pub(crate) version: String,
}

/// What an install did.
#[derive(Default)]
pub(crate) struct Installed {
    /// Of the package that was asked for. Absent for one of Node's own modules.
    pub(crate) version: Option<String>,
    /// Empty if the area was left as it was.
    pub(crate) added: Vec<Release>,
    pub(crate) notices: Vec<String>,
}

/// Why nothing was installed. Each text is a clause, and may quote a package's own words.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The language has no packages to install.
    Language,
    Name,
    Version,
    /// A dependency lies somewhere other than the index or registry.
    Elsewhere {
        by: String,
        dependency: String,
    },
    Native(String),
    Missing(String),
    Conflict(String),
    Malformed(String),
    TooMany(String),
    NoClient(&'static str),
    Client(String),
    Stopped(Reason),
    Quota(Exceeded),
    Io(io::Error),
}

type Result<T> = std::result::Result<T, Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Failure {
    fn too_many() -> Self {
        Self::TooMany(format!("it needs more than {MOST_PACKAGES} packages"))
    }
}

impl Order {
    pub(crate) fn new(language: &Language, name: &str, version: Option<&str>) -> Result<Self> {
        let version = version.map(str::trim).filter(|version| !version.is_empty());
        match language.name {
            "python3" => python::Order::new(name, version).map(Self::Python),
            "node" | "typescript" => node::Order::new(name, version).map(Self::Node),
            _ => Err(Failure::Language),
        }
    }
}

/// The notice for a package that took the place of another version of itself.
fn replaced(name: &str, old: impl std::fmt::Display) -> String {
    format!(
        "{name} {old} was replaced. If it was imported already, this session's interpreter keeps \
         the old code; session_run uses the new."
    )
}
