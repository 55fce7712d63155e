//! The sentences in the `notice` of an `install_package` that succeeded.

use super::package_errors::{describe_conflict, describe_constraint, why_unusable};
use crate::packages::{InstallNotice, Obstacle};

pub(super) fn sentence(notice: InstallNotice) -> String {
    match notice {
        InstallNotice::BuiltInPackage(release) => format!("{release} is built in."),
        InstallNotice::BuiltInModule(name) => format!("{name} is built in."),
        InstallNotice::AlreadyInstalled(release) => format!("{release} was installed already."),
        InstallNotice::Replaced(release) => format!(
            "{release} was replaced. If it was imported already, this session's interpreter keeps \
             the old code; session_run uses the new."
        ),
        InstallNotice::PassedOver { newest, chosen, obstacle } => {
            let why = match obstacle {
                Obstacle::Conflict(conflict) => describe_conflict(&conflict),
                Obstacle::ExcludedBy(constraint) => describe_constraint(&constraint),
                Obstacle::PublishedAs(kind) => format!("it {}", why_unusable(kind)),
            };
            format!("{newest} was passed over for {chosen}: {why}.")
        }
        InstallNotice::ScriptNotRun(release) => {
            format!("{release} has an install script, which was not run.")
        }
        InstallNotice::WrongPeer { package, expected, found } => {
            format!("{package} expects {expected} beside it, but {found} is installed.")
        }
        InstallNotice::OptionalLeftOut { package, dependencies } => format!(
            "The optional dependencies of {package} were left out: {}.",
            dependencies.join(", ")
        ),
    }
}
