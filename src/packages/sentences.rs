//! What is said of an install, to a tool's caller and to `pip` or `npm` in a cell alike.

use std::fmt::{self, Display, Formatter};

use super::{Cause, Conflict, Constraint, FileKind, InstallNotice, Obstacle};

const NATIVE: &str = "which cannot run in this sandbox";

/// A clause that follows "was not installed:".
impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::ExternalDependency { package, dependency } => write!(
                f,
                "{package} depends on {dependency}, and URL, git and file dependencies are never fetched"
            ),
            Self::NativeFile { package, path } => {
                write!(f, "{package} has native code ({path}), {NATIVE}")
            }
            Self::NativeDependency { package, dependency } => {
                write!(f, "{package} has native code (in {dependency} and its like), {NATIVE}")
            }
            Self::NoUsableWheel { constraint, release, published_as } => {
                write!(f, "{}{release} {}", lead_in(constraint), why_unusable(*published_as))?;
                if *published_as == FileKind::NativeWheel {
                    write!(f, ", {NATIVE}")
                } else {
                    Ok(())
                }
            }
            Self::NotInIndex(constraint) => {
                write!(f, "{}pip found no {}", lead_in(constraint), constraint.requirement)
            }
            Self::NotInRegistry(specs) => write!(f, "npm found no {}", specs.join(" or no ")),
            Self::Conflict(conflict) => conflict.fmt(f),
            Self::NoSolution => {
                f.write_str("no versions of its dependencies were found that fit together")
            }
            Self::EndlessNesting { package } => {
                write!(f, "its dependencies need ever more versions of {package}")
            }
            Self::Malformed { package, defect } => {
                write!(f, "{package} is not a usable package: {defect}")
            }
            Self::UnreadableRequirement { package, line } => {
                write!(f, "{package} has the requirement {line:.200}, which cannot be read")
            }
            Self::WrongWheel { requirement } => {
                write!(f, "the wheel that pip gave for {requirement} describes another package")
            }
            Self::WrongTarball { spec } => {
                write!(f, "the tarball that npm gave for {spec} describes another package")
            }
            Self::TooManyPackages { limit } => write!(f, "it needs more than {limit} packages"),
            Self::ClientMissing(client) => {
                write!(f, "{} was not found on the server's PATH", client.name())
            }
            Self::ClientFailed(output) => f.write_str(output),
            Self::IndexUnreachable(line) => write!(f, "pip failed: {line}"),
            Self::TimedOut { limit } => {
                write!(f, "it took more than {} s (the limit `install_seconds`)", limit.as_secs())
            }
            Self::Cancelled => f.write_str("it was cancelled"),
            Self::Quota(limit) => limit.fmt(f),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl Display for InstallNotice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltInPackage(release) => write!(f, "{release} is built in."),
            Self::BuiltInModule(name) => write!(f, "{name} is built in."),
            Self::AlreadyInstalled(release) => write!(f, "{release} was installed already."),
            Self::Replaced(release) => write!(
                f,
                "{release} was replaced. If it was imported already, this session's interpreter \
                 keeps the old code; a program that is started afresh uses the new."
            ),
            Self::PassedOver { newest, chosen, obstacle } => {
                let why = match obstacle {
                    Obstacle::Conflict(conflict) => conflict.to_string(),
                    Obstacle::ExcludedBy(constraint) => constraint.to_string(),
                    Obstacle::PublishedAs(kind) => format!("it {}", why_unusable(*kind)),
                };
                write!(f, "{newest} was passed over for {chosen}: {why}.")
            }
            Self::ScriptNotRun(release) => {
                write!(f, "{release} has an install script, which was not run.")
            }
            Self::WrongPeer { package, expected, found } => {
                write!(f, "{package} expects {expected} beside it, but {found} is installed.")
            }
            Self::OptionalLeftOut { package, dependencies } => write!(
                f,
                "The optional dependencies of {package} were left out: {}.",
                dependencies.join(", ")
            ),
        }
    }
}

impl Display for Constraint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.required_by {
            Some(package) => write!(f, "{package} needs {}", self.requirement),
            None => write!(f, "{} was asked for", self.requirement),
        }
    }
}

impl Display for Conflict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Between(constraints) => {
                let each: Vec<_> = constraints.iter().map(ToString::to_string).collect();
                f.write_str(&each.join(", but "))
            }
            Self::WithBuiltIn { constraint, built_in } => {
                write!(f, "{constraint}, but {built_in} is built in and cannot be replaced")
            }
        }
    }
}

/// The start of a sentence about a dependency. It is empty for the package that was asked for.
fn lead_in(constraint: &Constraint) -> String {
    constraint.required_by.as_ref().map(|_| format!("{constraint}, and ")).unwrap_or_default()
}

/// Why pip would not take a release. It follows the release's name in a sentence.
fn why_unusable(published_as: FileKind) -> &'static str {
    match published_as {
        FileKind::Source => "is published only as source, which would have to be built",
        FileKind::NativeWheel => "has native code",
        FileKind::PureWheel => "was withdrawn or is not for this version of Python",
    }
}
