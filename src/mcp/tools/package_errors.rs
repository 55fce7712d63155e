//! The code, the message and the remedy for each way that `install_package` can fail.

use crate::mcp::refusal::{Code, Refusal};
use crate::packages::{Cause, FileKind, InstallError};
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
    let why = Captured::of(&cause.to_string(), LONGEST_CAUSE).text;
    let error = format!("{} was not installed: {}.", quoted(requested), why.trim_end_matches('.'));
    let (code, remedy) = match cause {
        Cause::ExternalDependency { .. } => (Code::PermissionDenied, CHOOSE_ANOTHER_PACKAGE),
        Cause::NativeFile { .. }
        | Cause::NativeDependency { .. }
        | Cause::NoUsableWheel { published_as: FileKind::NativeWheel, .. } => {
            (Code::DependencyMissing, CHOOSE_ANOTHER_PACKAGE)
        }
        Cause::NoUsableWheel { .. } | Cause::NotInIndex(_) | Cause::NotInRegistry(_) => {
            (Code::DependencyMissing, CHECK_THE_NAME)
        }
        Cause::Conflict(_)
        | Cause::NoSolution
        | Cause::EndlessNesting { .. }
        | Cause::Malformed { .. }
        | Cause::UnreadableRequirement { .. }
        | Cause::WrongWheel { .. }
        | Cause::WrongTarball { .. } => {
            (Code::DependencyMissing, "Ask for another version, or choose another package.")
        }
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
        Cause::Cancelled => return SessionError::Cancelled.into(),
        Cause::Quota(limit) => return limit.into(),
        Cause::Io(error) => return error.into(),
    };
    Refusal::new(code, error, remedy)
}
