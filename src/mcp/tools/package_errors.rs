//! The code, the message and the remedy for each way that `install_package` can fail.

use crate::mcp::refusal::{Code, Refusal};
use crate::packages::{Cause, Conflict, InstallError};
use crate::sandbox::Captured;
use crate::session::{SessionError, quoted};

/// A cause may quote a package's metadata or a client's output, so it is bounded like any output.
const LONGEST_CAUSE: usize = 1500;

/// Older versions have been tried by now, unless the request left them out.
const CHOOSE_ANOTHER_PACKAGE: &str = "Choose another package: list_languages gives those built in.";
const WIDEN_THE_VERSION: &str = "Other versions were not tried. Leave `version` out to get the newest that can run here, if any can.";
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
            InstallError::Failed { package, names_version, cause } => {
                not_installed(&package, names_version, *cause)
            }
        }
    }
}

fn not_installed(requested: &str, names_version: bool, cause: Cause) -> Refusal {
    let why = Captured::of(&cause.to_string(), LONGEST_CAUSE).text;
    let error = format!("{} was not installed: {}.", quoted(requested), why.trim_end_matches('.'));
    let cause = match cause {
        Cause::Cancelled => return SessionError::Cancelled.into(),
        Cause::Quota(limit) => return limit.into(),
        Cause::Io(error) => return error.into(),
        other => other,
    };
    if let Some(advice) = cause.advice() {
        return Refusal::new(Code::DependencyMissing, error, advice);
    }
    let choose_again = if names_version { WIDEN_THE_VERSION } else { CHOOSE_ANOTHER_PACKAGE };
    let (code, remedy) = match cause.root() {
        Cause::ExternalDependency { .. } => (Code::PermissionDenied, choose_again),
        Cause::NotInIndex { constraint, newest: None } if constraint.required_by.is_none() => {
            (Code::DependencyMissing, CHECK_THE_NAME)
        }
        Cause::NotInRegistry(_) => (Code::DependencyMissing, CHECK_THE_NAME),
        Cause::Conflict(Conflict::WithBuiltIn { constraint, .. })
            if constraint.required_by.is_none() =>
        {
            (Code::DependencyMissing, "Import the built-in version: it needs no install.")
        }
        Cause::Conflict(Conflict::Between(..) | Conflict::Among(_)) if !names_version => (
            Code::DependencyMissing,
            "If a package that is installed here is in the way, use a new session. Otherwise choose another package.",
        ),
        Cause::TooManyPackages { .. } => (Code::ResourceExhausted, "Choose a smaller package."),
        Cause::ClientMissing(client) => {
            let remedy = format!("Ask the operator to install {}.", client.name());
            return Refusal::new(Code::DependencyMissing, error, &remedy);
        }
        Cause::ClientFailed(_) | Cause::IndexUnreachable(_) => {
            (Code::WorkerFailure, CHECK_THE_NETWORK)
        }
        Cause::TimedOut { .. } => {
            (Code::Timeout, "Try again, or ask the operator to raise the limit.")
        }
        _ => (Code::DependencyMissing, choose_again),
    };
    Refusal::new(code, error, remedy)
}
