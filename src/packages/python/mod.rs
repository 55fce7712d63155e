//! Pure Python wheels, for `/packages/python`.

mod distribution;
mod index;
mod marker;
mod requirement;
mod resolve;

use pep440_rs::VersionSpecifiers;

pub(crate) use self::distribution::BuiltIn;
use self::distribution::Origin;
use self::requirement::{Name, Requirement};
use self::resolve::Resolver;
use super::{Failure, Installed, LONGEST_REQUIREMENT, Release, Result, Site, replaced};

pub(crate) struct Order(Requirement);

impl Order {
    pub(super) fn new(name: &str, version: Option<&str>) -> Result<Self> {
        let is_file = [".whl", ".zip", ".tar.gz", ".tgz"].iter().any(|end| name.ends_with(end));
        let name = Name::parse(name).filter(|_| !is_file).ok_or(Failure::Name)?;
        let versions = match version {
            None | Some("latest") => Some(VersionSpecifiers::empty()),
            Some(text) if text.len() > LONGEST_REQUIREMENT => None,
            Some(text) => text.parse().or_else(|_| format!("=={text}").parse()).ok(),
        };
        Ok(Self(Requirement::new(name, versions.ok_or(Failure::Version)?)))
    }

    pub(crate) fn install(&self, site: &Site<'_>, built_in: BuiltIn) -> Result<Installed> {
        let mut resolver = Resolver::new(site, built_in)?;
        let chosen = resolver.resolve(&self.0)?;
        let mut installed = Installed::default();
        if let Some(asked) = chosen.get(&self.0.name).map(|choice| &choice.distribution) {
            installed.version = Some(asked.version.to_string());
            installed.notices.extend(match asked.origin {
                Origin::BuiltIn => Some(format!("{asked} is built in.")),
                Origin::Installed(_) => Some(format!("{asked} was installed already.")),
                Origin::Wheel(_) => None,
            });
        }
        let new = || {
            chosen.values().filter(|choice| matches!(choice.distribution.origin, Origin::Wheel(_)))
        };
        // All removals come first, since a file may have moved from one package to another.
        for old in &resolver.installed {
            if new().any(|choice| choice.distribution.name == old.name) {
                old.uninstall(site)?;
                installed.notices.push(replaced(&old.name.to_string(), &old.version));
            }
        }
        for choice in new() {
            let wheel = &choice.distribution;
            wheel.install(site)?;
            installed
                .added
                .push(Release { name: wheel.name.to_string(), version: wheel.version.to_string() });
            installed.notices.extend(resolver.passed_over(choice));
        }
        Ok(installed)
    }
}
