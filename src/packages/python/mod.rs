//! Pure Python wheels, for `/packages/python`.

mod distribution;
mod guest;
mod index;
mod marker;
mod requirement;
mod resolve;
mod scripts;

use std::io;

use cap_std::fs::Dir;
use pep440_rs::VersionSpecifiers;

use self::distribution::{Distribution, Origin};
pub(crate) use self::guest::GuestPython;
use self::requirement::{ProjectName, Requirement};
use self::resolve::Resolver;
use super::{
    InstallContext, InstallNotice, Installed, Invalid, MAX_REQUIREMENT_LENGTH, Release, Result,
};

pub(super) fn list(packages: &Dir) -> io::Result<Vec<Release>> {
    Ok(Distribution::installed(packages)?.values().map(Distribution::release).collect())
}

pub(crate) struct PythonRequest(Requirement);

impl PythonRequest {
    pub(super) fn new(name: &str, version: Option<&str>) -> Result<Self, Invalid> {
        let is_file = [".whl", ".zip", ".tar.gz", ".tgz"].iter().any(|end| name.ends_with(end));
        let name = ProjectName::parse(name).filter(|_| !is_file).ok_or(Invalid::Name)?;
        let versions = match version {
            None | Some("latest") => Some(VersionSpecifiers::empty()),
            Some(text) if text.len() > MAX_REQUIREMENT_LENGTH => None,
            Some(text) => text.parse().or_else(|_| format!("=={text}").parse()).ok(),
        };
        Ok(Self(Requirement::new(name, versions.ok_or(Invalid::Version)?)))
    }

    pub(crate) fn install(
        &self,
        context: &InstallContext<'_>,
        python: &GuestPython,
    ) -> Result<Installed> {
        let mut resolver = Resolver::new(context, python)?;
        let chosen = resolver.resolve(&self.0)?;
        let mut installed = Installed::default();
        if let Some(asked) = chosen.get(&self.0.name).map(|choice| &choice.distribution) {
            installed.version = Some(asked.version.to_string());
            installed.notices.extend(match asked.origin {
                Origin::BuiltIn => Some(InstallNotice::BuiltInPackage(asked.release())),
                Origin::Installed(_) => Some(InstallNotice::AlreadyInstalled(asked.release())),
                Origin::Wheel(_) => None,
            });
        }
        let new = || {
            chosen.values().filter(|choice| matches!(choice.distribution.origin, Origin::Wheel(_)))
        };
        // All removals come first, since a file may have moved from one package to another.
        for old in &resolver.installed {
            if new().any(|choice| choice.distribution.name == old.name) {
                old.uninstall(context)?;
                installed.notices.push(InstallNotice::Replaced(old.release()));
            }
        }
        for choice in new() {
            let wheel = &choice.distribution;
            wheel.install(context)?;
            installed.added.push(wheel.release());
            installed.notices.extend(resolver.passed_over(choice));
        }
        // Earlier versions installed no commands, and a removal may have freed a command's name.
        for kept in Distribution::installed(&context.packages)?.values() {
            let is_mended = kept.add_commands(context)? && kept.name == self.0.name;
            if is_mended && installed.added.is_empty() {
                installed.added.push(kept.release());
                installed.notices.clear();
            }
        }
        Ok(installed)
    }
}
