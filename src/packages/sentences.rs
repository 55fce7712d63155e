//! What is said of an install, to a tool's caller and to `pip` or `npm` in a cell alike.

use std::fmt::{self, Display, Formatter};

use super::{Cause, Chain, Conflict, Constraint, InstallNotice, Obstacle, OlderReleases};

const NATIVE: &str = "which cannot run in this sandbox";

impl std::error::Error for Cause {}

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
            Self::NativeRelease(release) => write!(f, "{release} has native code, {NATIVE}"),
            Self::Unavailable { package, entry } => write!(f, "{package} {}", entry.cause()),
            Self::ProjectNotBuilt(why) => write!(f, "it could not be built: {why}"),
            Self::ProjectIsBuiltIn(release) => write!(
                f,
                "{release} is built in and cannot be replaced. To use your own copy, put its folder on PYTHONPATH"
            ),
            Self::NotBuilt { release, why } => {
                write!(f, "{release} is published only as source, and was not built: {why}")
            }
            Self::OtherPython { release, wanted: Some(wanted), python } => {
                write!(f, "{release} needs Python {wanted}, but this is Python {python}")
            }
            Self::OtherPython { release, wanted: None, python } => {
                write!(f, "{release} has wheels only for other versions of Python than {python}")
            }
            Self::OtherNode { release, wanted } => {
                write!(f, "{release} needs Node {wanted}, but this is Node 20")
            }
            Self::Misbehaves { release, python, how } => {
                write!(f, "{release} does not work on Python {python}: {how}")
            }
            Self::Withdrawn(release) => write!(f, "{release} was withdrawn by its publisher"),
            Self::NotInIndex { constraint, newest } => {
                write!(f, "{}pip found no {}", lead_in(constraint), constraint.requirement)?;
                newest.iter().try_for_each(|newest| write!(f, " (the newest release is {newest})"))
            }
            Self::Blocked { chain, older } => write!(f, "{chain}{older}"),
            Self::NotInRegistry(specs) => write!(f, "npm found no {}", specs.join(" or no ")),
            Self::Conflict(conflict) => conflict.fmt(f),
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
            Self::BuiltInModule(name) => write!(
                f,
                "{name} is built in. If code needs npm's package of that name, as \
                 require(\"{name}/\") does, ask for the version \"latest\"."
            ),
            Self::AlreadyInstalled(release) => write!(f, "{release} was installed already."),
            Self::Replaced(release) => write!(
                f,
                "{release} was replaced. If it was imported already, this session's interpreter \
                 keeps the old code; a program that is started afresh uses the new."
            ),
            Self::PassedOver { newest, chosen, obstacle } => {
                let why = match obstacle {
                    Obstacle::Unusable(chain) => chain.to_string(),
                    Obstacle::ExcludedBy(constraint) => constraint.to_string(),
                    Obstacle::DoesNotFit => "it does not fit with the other packages".into(),
                };
                let own = why.strip_prefix(&format!("{newest} has "));
                let why = own.map_or_else(|| why.clone(), |rest| format!("it has {rest}"));
                write!(f, "{newest} was passed over for {chosen}: {why}.")
            }
            Self::UnknownExtra { package, extra } => {
                write!(f, "{package} does not provide the extra '{extra}'.")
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
            Self::Between(one, other) => write!(f, "{one}, but {other}"),
            Self::Among(constraints) => {
                let each: Vec<_> = constraints.iter().map(ToString::to_string).collect();
                write!(f, "no releases that can run here meet all of this: {}", each.join("; "))
            }
            Self::WithChosen { constraint, chosen } => {
                write!(f, "{constraint}, which would have displaced {chosen}")
            }
            Self::WithBuiltIn { constraint, built_in } => {
                write!(f, "{constraint}, but {built_in} is built in and cannot be replaced")
            }
        }
    }
}

impl Display for Chain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.needs.iter().try_for_each(|constraint| write!(f, "{constraint}, "))?;
        write!(f, "{}{}", if self.needs.is_empty() { "" } else { "and " }, self.cause)
    }
}

/// A further sentence, with the full stop that ends the one before. Empty if there are none.
impl Display for OlderReleases {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const TOO_OLD: &str = "too old to stand in for it";
        match (&self.tried_back_to, self.has_ancient) {
            (None, false) => Ok(()),
            (None, true) => write!(f, ". Its earlier releases are {TOO_OLD}"),
            (Some(_), false) => f.write_str(". No earlier release can be used either"),
            (Some(oldest), true) => write!(
                f,
                ". No release back to {oldest} can be used either, and earlier ones are {TOO_OLD}"
            ),
        }
    }
}

/// The start of a sentence about a dependency. It is empty for the package that was asked for.
fn lead_in(constraint: &Constraint) -> String {
    constraint.required_by.as_ref().map(|_| format!("{constraint}, and ")).unwrap_or_default()
}
