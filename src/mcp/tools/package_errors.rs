//! The code, the message and the remedy for each way that `install_package` can fail.

use crate::mcp::refusal::{Code, Refusal};
use crate::packages::{Cause, Conflict, Constraint, FileKind, InstallError};
use crate::sandbox::Captured;
use crate::session::{SessionError, quoted};

/// A cause may quote a package's metadata or a client's output, so it is bounded like any output.
const LONGEST_CAUSE: usize = 1500;

const CHOOSE_ANOTHER_PACKAGE: &str =
    "Choose another package or an older version. list_languages gives the built-in packages.";
const CHECK_THE_NAME: &str =
    "Check the name and the version. The name to install is not always the name to import.";
const CHECK_THE_NETWORK: &str = "Try again, or ask the operator to check the server's network and its settings for pip and npm.";

impl From<InstallError> for Refusal {
    fn from(error: InstallError) -> Self {
        match error {
            InstallError::UnsupportedLanguage(language) => Self::invalid(
                format!("Packages cannot be installed for {}.", quoted(language)),
                "Only python3, node and typescript have packages.",
            ),
            InstallError::InvalidName(name) => Self::invalid(
                format!("{} is not a package's name.", quoted(&name)),
                "Give one name, such as \"humanize\" or \"@scope/name\", and any version in `version`. URLs, paths, extras and options are not accepted.",
            ),
            InstallError::InvalidVersion(version) => Self::invalid(
                format!("{} is not a version.", quoted(&version)),
                "Give a version such as \"1.2.3\" or a range such as \"<2\", or leave it out for the newest.",
            ),
            InstallError::Failed { package, cause } => not_installed(&package, *cause),
        }
    }
}

fn not_installed(requested: &str, cause: Cause) -> Refusal {
    let refusal = |code, why: String, remedy: &str| {
        let why = Captured::of(&why, LONGEST_CAUSE).text;
        let error =
            format!("{} was not installed: {}.", quoted(requested), why.trim_end_matches('.'));
        Refusal::new(code, error, remedy)
    };
    let native = |what: String| {
        let why = format!("{what}, which cannot run in this sandbox");
        refusal(Code::DependencyMissing, why, CHOOSE_ANOTHER_PACKAGE)
    };
    let not_found = |why| refusal(Code::DependencyMissing, why, CHECK_THE_NAME);
    let unusable = |why| {
        refusal(Code::DependencyMissing, why, "Ask for another version, or choose another package.")
    };
    match cause {
        Cause::ExternalDependency { package, dependency } => refusal(
            Code::PermissionDenied,
            format!(
                "{package} depends on {dependency}, and URL, git and file dependencies are never fetched"
            ),
            CHOOSE_ANOTHER_PACKAGE,
        ),
        Cause::NativeFile { package, path } => {
            native(format!("{package} has native code ({path})"))
        }
        Cause::NativeDependency { package, dependency } => {
            native(format!("{package} has native code (in {dependency} and its like)"))
        }
        Cause::NoUsableWheel { constraint, release, published_as } => {
            let why = format!("{}{release} {}", lead_in(&constraint), why_unusable(published_as));
            if published_as == FileKind::NativeWheel { native(why) } else { not_found(why) }
        }
        Cause::NotInIndex(constraint) => {
            not_found(format!("{}pip found no {}", lead_in(&constraint), constraint.requirement))
        }
        Cause::NotInRegistry(specs) => not_found(format!("npm found no {}", specs.join(" or no "))),
        Cause::Conflict(conflict) => unusable(describe_conflict(&conflict)),
        Cause::NoSolution => {
            unusable("no versions of its dependencies were found that fit together".into())
        }
        Cause::EndlessNesting { package } => {
            unusable(format!("its dependencies need ever more versions of {package}"))
        }
        Cause::Malformed { package, defect } => {
            unusable(format!("{package} is not a usable package: {defect}"))
        }
        Cause::UnreadableRequirement { package, line } => {
            unusable(format!("{package} has the requirement {line:.200}, which cannot be read"))
        }
        Cause::WrongWheel { requirement } => {
            unusable(format!("the wheel that pip gave for {requirement} describes another package"))
        }
        Cause::WrongTarball { spec } => {
            unusable(format!("the tarball that npm gave for {spec} describes another package"))
        }
        Cause::TooManyPackages { limit } => refusal(
            Code::ResourceExhausted,
            format!("it needs more than {limit} packages"),
            "Choose a smaller package.",
        ),
        Cause::ClientMissing(client) => refusal(
            Code::DependencyMissing,
            format!("{} was not found on the server's PATH", client.name()),
            &format!("Ask the operator to install {}.", client.name()),
        ),
        Cause::ClientFailed(output) => refusal(Code::WorkerFailure, output, CHECK_THE_NETWORK),
        Cause::IndexUnreachable(line) => {
            refusal(Code::WorkerFailure, format!("pip failed: {line}"), CHECK_THE_NETWORK)
        }
        Cause::TimedOut { limit } => refusal(
            Code::Timeout,
            format!("it took more than {} s (the limit `install_seconds`)", limit.as_secs()),
            "Try again, or ask the operator to raise the limit.",
        ),
        Cause::Cancelled => SessionError::Cancelled.into(),
        Cause::Quota(limit) => limit.into(),
        Cause::Io(error) => error.into(),
    }
}

/// The start of a sentence about a dependency. It is empty for the package that was asked for.
fn lead_in(constraint: &Constraint) -> String {
    match constraint.required_by {
        Some(_) => format!("{}, and ", describe_constraint(constraint)),
        None => String::new(),
    }
}

pub(super) fn describe_constraint(constraint: &Constraint) -> String {
    match &constraint.required_by {
        Some(package) => format!("{package} needs {}", constraint.requirement),
        None => format!("{} was asked for", constraint.requirement),
    }
}

pub(super) fn describe_conflict(conflict: &Conflict) -> String {
    match conflict {
        Conflict::Between(constraints) => {
            constraints.iter().map(describe_constraint).collect::<Vec<_>>().join(", but ")
        }
        Conflict::WithBuiltIn { constraint, built_in } => format!(
            "{}, but {built_in} is built in and cannot be replaced",
            describe_constraint(constraint)
        ),
    }
}

/// Why pip would not take a release. It follows the release's name in a sentence.
pub(super) fn why_unusable(published_as: FileKind) -> &'static str {
    match published_as {
        FileKind::Source => "is published only as source, which would have to be built",
        FileKind::NativeWheel => "has native code",
        FileKind::PureWheel => "was withdrawn or is not for this version of Python",
    }
}
