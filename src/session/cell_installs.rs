//! Serves `pip install` and `npm install` in a running cell.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::open::OpenSession;
use super::packages::PackageInstaller;
use super::{SessionError, language_named, quoted};
use crate::packages::{InstallError, LocalProject, Wanted};
use crate::process::Installer;
use crate::sandbox::{Captured, Stop};
use crate::services::{Answer, ServiceError};
use crate::store::SessionLock;

/// A cause may quote a package's metadata or a client's output, so it is bounded like any output.
const LONGEST_SENTENCE: usize = 1500;

/// Bounds the resolver's memory, which the cell is not charged for.
const MAX_NAMES: usize = 1000;

#[derive(Deserialize)]
struct Request {
    language: String,
    packages: Vec<Wanted>,
    /// Its contents are the call's body.
    project: Option<LocalProject>,
}

impl PackageInstaller {
    /// Installs into `session` while `lock` is held, which the cell does.
    pub(super) fn for_cell(
        self: &Arc<Self>,
        session: &Arc<OpenSession>,
        lock: &Arc<SessionLock>,
    ) -> Installer {
        let (this, session, lock) = (self.clone(), session.clone(), Arc::downgrade(lock));
        // Each install replaces the whole folder, so two at once would lose one.
        let turn = Mutex::new(());
        Arc::new(move |call| {
            let Request { language, packages, mut project } = call.header()?;
            let extras = packages.iter().map(|wanted| wanted.extras.len()).sum::<usize>()
                + project.as_ref().map_or(0, |project| project.extras.len());
            if packages.len() + extras > MAX_NAMES {
                let cause = format!("more than {MAX_NAMES} packages and extras were asked for");
                return Err(ServiceError::refused("ERR_NOT_INSTALLED", cause));
            }
            if let Some(project) = &mut project {
                project.contents = call.owned_body()?;
            }
            let language = language_named(&language).map_err(refusal)?;
            let install = this.prepare(language, &packages, project).map_err(refusal)?;
            let (_turn, lock) = (turn.lock(), lock.upgrade().ok_or(ServiceError::Stopped)?);
            call.check_stop()?;
            let done = this.install_locked(&session, &lock, &install, &Stop::within(call.stop()));
            call.check_stop()?;
            let done = done.map_err(refusal)?;
            let notices: Vec<String> = done.notices.iter().map(bounded).collect();
            Answer::header(&json!({ "added": done.added, "notices": notices }))
        })
    }
}

fn refusal(error: SessionError) -> ServiceError {
    let sentence = match &error {
        SessionError::InstallNotAllowed(_) => {
            format!("{error} Ask the operator to start it with `--allow-install`.")
        }
        SessionError::Install(InstallError::Failed { package, cause, .. }) => {
            let advice = cause.advice().map(|advice| format!(". {advice}")).unwrap_or_default();
            format!("{} was not installed: {cause}{advice}", quoted(package))
        }
        SessionError::Install(InstallError::InvalidName(name)) => format!(
            "{} is not a package's name. URLs, paths and extras are not accepted.",
            quoted(name)
        ),
        SessionError::Install(InstallError::InvalidVersion(version)) => {
            format!("{} is not a version.", quoted(version))
        }
        _ => error.to_string(),
    };
    ServiceError::refused("ERR_NOT_INSTALLED", bounded(&sentence))
}

fn bounded(sentence: &impl ToString) -> String {
    Captured::of(&sentence.to_string(), LONGEST_SENTENCE).text
}
