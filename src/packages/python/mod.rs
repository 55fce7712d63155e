//! Pure Python packages, for `/packages/python`.

mod distribution;
mod explain;
mod guest;
mod index;
mod local;
mod marker;
mod misbehaving;
mod pip;
mod project;
mod requirement;
mod resolve;
#[cfg(test)]
mod resolve_tests;
mod scripts;
mod source;

use std::io;
use std::rc::Rc;

use cap_std::fs::Dir;
use pep440_rs::VersionSpecifiers;

use self::distribution::{Distribution, Origin};
use self::explain::Explainer;
pub(crate) use self::guest::GuestPython;
use self::index::Index;
pub(crate) use self::local::LocalProject;
pub(super) use self::requirement::normalise;
use self::requirement::{ProjectName, Requirement};
use self::resolve::{Resolver, Solution};
pub(crate) use self::source::{GuestOutput, GuestRun, RunGuest};
use super::{
    Ecosystem, InstallContext, InstallNotice, Installed, Invalid, MAX_REQUIREMENT_LENGTH, Release,
    Result, Wanted,
};

pub(super) fn list(packages: &Dir) -> io::Result<Vec<Release>> {
    Ok(Distribution::installed(packages)?.values().map(Distribution::release).collect())
}

#[derive(Clone)]
pub(crate) struct PythonRequest {
    requirement: Requirement,
    /// Whether a newer version is preferred to the one that is installed.
    upgrades: bool,
}

impl PythonRequest {
    pub(super) fn new(wanted: &Wanted) -> Result<Self, Invalid> {
        let name = &wanted.name;
        let is_file = [".whl", ".zip", ".tar.gz", ".tgz"].iter().any(|end| name.ends_with(end));
        let name = ProjectName::parse(name).filter(|_| !is_file).ok_or(Invalid::Name)?;
        let versions = match wanted.version() {
            None | Some("latest") => Some(VersionSpecifiers::empty()),
            Some(text) if text.len() > MAX_REQUIREMENT_LENGTH => None,
            Some(text) => text.parse().or_else(|_| format!("=={text}").parse()).ok(),
        };
        let extras = wanted.extras.iter().map(|extra| normalise(extra)).collect();
        let requirement = Requirement { name, extras, versions: versions.ok_or(Invalid::Version)? };
        Ok(Self { requirement, upgrades: wanted.upgrade })
    }
}

/// Installs versions that meet all of `requests` at once, and `project` with what it needs.
pub(crate) fn install(
    context: &InstallContext<'_>,
    python: &GuestPython,
    requests: &[PythonRequest],
    project: Option<&LocalProject>,
) -> Result<Installed> {
    let old = Distribution::installed(&context.packages)?;
    let old: Vec<_> = old.into_values().map(Rc::new).collect();
    let index = Index::new(context, python);
    let (mut present, mut requests) = (old.clone(), requests.to_vec());
    for name in requests.iter().map(|request| &request.requirement.name) {
        if old.iter().all(|old| old.name != *name) {
            Ecosystem::Python.check(&name.to_string())?;
        }
    }
    if let Some(project) = project {
        // The resolver takes it for installed already, and so looks no further for its version.
        let (wheel, request) = project.prepare(context, python, &index)?;
        present.retain(|old| old.name != wheel.name);
        present.push(Rc::new(wheel));
        requests.push(request);
    }
    let requests = &requests[..];
    let resolver = Resolver::new(&index, python, &present, requests);
    let solution = resolver.resolve()?;
    let mut installed = Installed::default();
    if let [request] = requests
        && request.requirement.extras.is_empty()
        && !request.upgrades
        && let Some(asked) = solution.get(&request.requirement.name)
    {
        installed.version = Some(asked.version.to_string());
        installed.notices.extend(match asked.origin {
            Origin::BuiltIn => Some(InstallNotice::BuiltInPackage(asked.release())),
            Origin::Installed(_) => Some(InstallNotice::AlreadyInstalled(asked.release())),
            Origin::Index | Origin::Wheel(_) => None,
        });
    }
    // All removals come first, since a file may have moved from one package to another.
    for old in old.iter().filter(|old| wheels(&solution).any(|wheel| wheel.name == old.name)) {
        old.uninstall(context)?;
        installed.notices.push(InstallNotice::Replaced(old.release()));
    }
    for wheel in wheels(&solution) {
        wheel.install(context)?;
        installed.added.push(wheel.release());
    }
    // Earlier versions installed no commands, and a removal may have freed a command's name.
    for kept in Distribution::installed(&context.packages)?.values() {
        let is_asked_for = requests.iter().any(|request| request.requirement.name == kept.name);
        if kept.add_commands(context)? && is_asked_for && !installed.added.contains(&kept.release())
        {
            installed.added.push(kept.release());
            installed.notices.retain(|it| !matches!(it, InstallNotice::AlreadyInstalled(_)));
        }
    }
    installed.notices.extend(Explainer::new(&resolver).notices(&solution));
    Ok(installed)
}

/// The packages of a solution that are not there yet.
fn wheels(solution: &Solution) -> impl Iterator<Item = &Rc<Distribution>> {
    solution.values().filter(|chosen| matches!(chosen.origin, Origin::Wheel(_)))
}
