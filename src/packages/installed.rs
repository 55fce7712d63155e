//! What a successful install did.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Chain, Constraint};

#[derive(Default)]
pub(crate) struct Installed {
    /// The version of the package that was asked for. Absent for one of Node's own modules.
    pub(crate) version: Option<String>,
    /// Empty if the session's packages were left as they were.
    pub(crate) added: Vec<Release>,
    pub(crate) notices: Vec<InstallNotice>,
}

/// One version of a package.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Release {
    pub(crate) name: String,
    pub(crate) version: String,
}

impl Release {
    pub(super) fn new(name: &impl ToString, version: &impl ToString) -> Self {
        Self { name: name.to_string(), version: version.to_string() }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

/// Something about an install that the user may not expect.
#[derive(Debug)]
pub(crate) enum InstallNotice {
    /// What was asked for is a Python package that comes with the interpreter.
    BuiltInPackage(Release),
    /// What was asked for is one of Node's own modules.
    BuiltInModule(String),
    AlreadyInstalled(Release),
    /// Another version took the place of this one.
    Replaced(Release),
    /// An older version than the newest was installed.
    PassedOver {
        newest: Release,
        chosen: String,
        obstacle: Obstacle,
    },
    UnknownExtra {
        package: Release,
        extra: String,
    },
    ScriptNotRun(Release),
    WrongPeer {
        package: Release,
        expected: String,
        found: Release,
    },
    OptionalLeftOut {
        package: Release,
        dependencies: Vec<String>,
    },
}

/// Why the newest release of a package was not chosen.
#[derive(Debug)]
pub(crate) enum Obstacle {
    Unusable(Chain),
    ExcludedBy(Constraint),
    /// No one requirement is to blame.
    DoesNotFit,
}
