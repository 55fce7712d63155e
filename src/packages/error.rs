//! Why a package was not installed.
//!
//! Most of the text in these types comes from a package's metadata or from pip or npm, so whoever
//! shows it must bound its length.

use std::io;
use std::time::Duration;

use super::Release;
use crate::bundle::fetch::Client;
use crate::workspace::{BadName, Exceeded};

/// An install that changed nothing.
#[derive(Debug)]
pub(crate) enum InstallError {
    /// The language of this name has no packages to install.
    UnsupportedLanguage(&'static str),
    InvalidName(String),
    InvalidVersion(String),
    /// The request was valid, but it could not be carried out.
    Failed {
        package: String,
        cause: Box<Cause>,
    },
}

impl InstallError {
    pub(crate) fn failed(package: &str, cause: Cause) -> Self {
        Self::Failed { package: package.into(), cause: Box::new(cause) }
    }
}

/// Why a valid request failed. A field named `package` is the package at fault, which may be a
/// dependency of the one that was asked for.
#[derive(Debug)]
pub(crate) enum Cause {
    /// The dependency is a URL, a git repository or a file, which is never fetched.
    ExternalDependency {
        package: String,
        dependency: String,
    },
    NativeFile {
        package: String,
        path: String,
    },
    /// The optional dependency is named for a platform, so it holds a native program.
    NativeDependency {
        package: String,
        dependency: String,
    },
    /// The newest release that meets the constraint has no wheel that the guest can use.
    NoUsableWheel {
        constraint: Constraint,
        release: Release,
        published_as: FileKind,
    },
    /// No release in pip's index meets the constraint.
    NotInIndex(Constraint),
    /// npm's registry lacks at least one of these, each a name and a range.
    NotInRegistry(Vec<String>),
    Conflict(Conflict),
    /// The resolver used up its attempts.
    NoSolution,
    /// Packages that depend on each other need another copy of this one at every depth.
    EndlessNesting {
        package: String,
    },
    Malformed {
        package: String,
        defect: Defect,
    },
    UnreadableRequirement {
        package: String,
        line: String,
    },
    /// The wheel that pip downloaded does not meet the requirement that pip was given.
    WrongWheel {
        requirement: String,
    },
    /// The tarball that npm downloaded does not meet the name and range that npm was given.
    WrongTarball {
        spec: String,
    },
    TooManyPackages {
        limit: usize,
    },
    ClientMissing(Client),
    /// pip or npm failed, and this is the end of what it printed.
    ClientFailed(String),
    /// pip could not reach an index, and this is the line of its log that says so.
    IndexUnreachable(String),
    TimedOut {
        limit: Duration,
    },
    Cancelled,
    Quota(Exceeded),
    Io(io::Error),
}

impl Cause {
    pub(super) fn malformed(package: &str, defect: Defect) -> Self {
        Self::Malformed { package: package.into(), defect }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Exceeded> for Cause {
    fn from(limit: Exceeded) -> Self {
        Self::Quota(limit)
    }
}

/// What is wrong with a wheel or a tarball. Its text is a clause about the package.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Defect {
    #[error(transparent)]
    Unreadable(io::Error),
    #[error("it holds the path {0:.120}, which leads out of it or is too long")]
    UnsafePath(String),
    /// This host cannot store a file of that name.
    #[error("{path:?} {why}")]
    UnstorableName { path: String, why: BadName },
    #[error(
        "{0:?} would overwrite a file whose name differs only in case or accents, \
         which this server's disk cannot tell apart"
    )]
    NameCollision(String),
    #[error("{path} cannot be written: {error}")]
    Unwritable { path: String, error: io::Error },
    #[error("it has no package.json with a name and a version")]
    NoPackageJson,
    #[error("it has no metadata")]
    NoMetadata,
    #[error("it has two .dist-info folders")]
    TwoDistInfoFolders,
    #[error("its metadata gives no name and version")]
    NoNameAndVersion,
}

/// A Python requirement, and where it came from.
#[derive(Debug, Clone)]
pub(crate) struct Constraint {
    pub(crate) requirement: String,
    /// The package that has the requirement. Absent if the user asked for it.
    pub(crate) required_by: Option<String>,
}

/// Why no version of a Python package can be chosen.
#[derive(Debug, Clone)]
pub(crate) enum Conflict {
    /// No release meets all of these.
    Between(Vec<Constraint>),
    /// The release that is built in does not meet the constraint.
    WithBuiltIn { constraint: Constraint, built_in: Release },
}

/// The most usable kind of file that a Python release is published as. The least usable sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileKind {
    Source,
    NativeWheel,
    PureWheel,
}
