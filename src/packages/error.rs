//! Why a package was not installed.
//!
//! Most of the text in these types comes from a package's metadata or from pip or npm, so whoever
//! shows it must bound its length.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::Release;
use super::advice::KnownPackage;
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
        /// Whether the request narrowed the versions, so that others have not been tried.
        names_version: bool,
        cause: Box<Cause>,
    },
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
    /// Its wheels are all for some platform, and its source does not build without a compiler.
    NativeRelease(Release),
    /// The table of known packages says that no release of it can work.
    Unavailable {
        package: String,
        entry: &'static KnownPackage,
    },
    /// A project among the session's files gave no wheel, for this reason.
    ProjectNotBuilt(String),
    /// Such a project has the name of this built-in package.
    ProjectIsBuiltIn(Release),
    /// A source release gave no wheel.
    NotBuilt {
        release: Release,
        why: String,
    },
    /// The release is for other versions of Python, which `wanted` gives if they are known.
    OtherPython {
        release: Release,
        wanted: Option<String>,
        python: String,
    },
    /// The release's `engines` give this range of Node, which the sandbox's is not in.
    OtherNode {
        release: Release,
        wanted: String,
    },
    /// The release would install, and then fail or give wrong results.
    Misbehaves {
        release: Release,
        python: String,
        how: &'static str,
    },
    /// The release was yanked, and was not asked for by its number.
    Withdrawn(Release),
    /// No release in pip's index meets the constraint. `newest` is the newest version there.
    NotInIndex {
        constraint: Constraint,
        newest: Option<String>,
    },
    /// The newest release leads to a package that cannot be had, and no older one can stand in.
    Blocked {
        chain: Chain,
        older: OlderReleases,
    },
    /// npm's registry lacks at least one of these, each a name and a range.
    NotInRegistry(Vec<String>),
    Conflict(Conflict),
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
    /// A wheel's metadata gives another name or version than the index does.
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

    /// What is wrong at the end of the chain of dependencies, if there is one.
    pub(crate) fn root(&self) -> &Self {
        match self {
            Self::Blocked { chain, .. } => chain.cause.root(),
            other => other,
        }
    }

    /// Whether this ends the install. Otherwise it is one release's fault, and another may do.
    pub(super) fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::TooManyPackages { .. }
                | Self::ClientMissing(_)
                | Self::ClientFailed(_)
                | Self::IndexUnreachable(_)
                | Self::TimedOut { .. }
                | Self::Cancelled
                | Self::Quota(_)
                | Self::Io(_)
        )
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

/// A requirement, and where it came from.
#[derive(Debug, Clone)]
pub(crate) struct Constraint {
    pub(crate) requirement: String,
    /// The package that has the requirement. Absent if the user asked for it.
    pub(crate) required_by: Option<String>,
}

/// Why a release cannot be used: the dependencies that lead from it to the fault, and the fault.
#[derive(Debug, Clone)]
pub(crate) struct Chain {
    /// Empty if the fault is the release's own.
    pub(crate) needs: Vec<Constraint>,
    pub(crate) cause: Arc<Cause>,
}

impl Chain {
    /// The same chain, begun one step earlier.
    pub(super) fn after(mut self, first: Constraint) -> Self {
        self.needs.insert(0, first);
        self
    }
}

impl From<Cause> for Chain {
    fn from(cause: Cause) -> Self {
        Self { needs: Vec::new(), cause: Arc::new(cause) }
    }
}

/// What became of the releases before the newest one that was asked for.
#[derive(Debug, Default)]
pub(crate) struct OlderReleases {
    /// The oldest version that was ruled out too, if any was.
    pub(crate) tried_back_to: Option<String>,
    /// Whether there are still older ones, which are too old to be taken unasked.
    pub(crate) has_ancient: bool,
}

/// Why no version of a Python package can be chosen.
#[derive(Debug, Clone)]
pub(crate) enum Conflict {
    /// No release meets both.
    Between(Constraint, Constraint),
    /// No two of these exclude each other, but no usable releases meet them all.
    Among(Vec<Constraint>),
    /// The release that is built in does not meet the constraint.
    WithBuiltIn { constraint: Constraint, built_in: Release },
    /// A release that was installed, or was chosen first, does not meet the constraint.
    WithChosen { constraint: Constraint, chosen: Release },
}
