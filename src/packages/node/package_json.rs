//! What a `package.json` says.

use std::fmt;

use nodejs_semver::{Range, Version};
use serde_json::Value;

use super::spec::{NpmName, Spec};
use crate::packages::{Cause, Release, Result};

/// What the driver gives as `process.version`.
const NODE: (u64, u64, u64) = (20, 20, 2);
const SYSTEMS: [&str; 3] = ["linux", "darwin", "win32"];
const PROCESSORS: [&str; 2] = ["x64", "arm64"];

pub(super) struct PackageJson {
    pub(super) name: NpmName,
    pub(super) version: Version,
    fields: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DependencyKind {
    Required,
    /// The package must share one copy of it with whatever depends on the package.
    Peer,
    Optional,
}

pub(super) struct Dependency {
    /// The name that code imports it by. For an alias this is not the name in `spec`.
    pub(super) name: NpmName,
    pub(super) spec: Spec,
    pub(super) kind: DependencyKind,
}

impl PackageJson {
    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::of(serde_json::from_str(text).ok()?)
    }

    pub(super) fn of(fields: Value) -> Option<Self> {
        let name = NpmName::parse(fields["name"].as_str()?)?;
        Some(Self { name, version: Version::parse(fields["version"].as_str()?).ok()?, fields })
    }

    /// Fails if any dependency, even one that would not be installed, is not a registry package.
    pub(super) fn dependencies(&self) -> Result<Vec<Dependency>> {
        let is_in = |field: &str, name: &str| self.fields[field].get(name).is_some();
        let mut found = Vec::new();
        for (field, kind) in [
            ("dependencies", DependencyKind::Required),
            ("peerDependencies", DependencyKind::Peer),
            ("optionalDependencies", DependencyKind::Optional),
        ] {
            for (name, value) in self.fields[field].as_object().into_iter().flatten() {
                let dependency = self.dependency(name, value, kind)?;
                let is_overridden = match kind {
                    DependencyKind::Required => is_in("optionalDependencies", name),
                    DependencyKind::Peer => {
                        is_in("dependencies", name)
                            || self.fields["peerDependenciesMeta"][name]["optional"] == true
                    }
                    DependencyKind::Optional => false,
                };
                found.extend((!is_overridden).then_some(dependency));
            }
        }
        Ok(found)
    }

    fn dependency(&self, name: &str, value: &Value, kind: DependencyKind) -> Result<Dependency> {
        let read = NpmName::parse(name).and_then(|name| {
            Some(Dependency { spec: Spec::of_dependency(&name, value.as_str()?)?, name, kind })
        });
        let dependency = read.ok_or_else(|| Cause::ExternalDependency {
            package: self.to_string(),
            dependency: format!("{name}: {value}"),
        })?;
        // Tools such as esbuild list a binary for each platform as optional, and need one of them.
        let has_any = |words: &[&str]| name.split(['-', '/']).any(|word| words.contains(&word));
        if kind == DependencyKind::Optional && has_any(&SYSTEMS) && has_any(&PROCESSORS) {
            return Err(Cause::NativeDependency {
                package: self.to_string(),
                dependency: name.into(),
            });
        }
        Ok(dependency)
    }

    pub(super) fn release(&self) -> Release {
        Release::new(&self.name, &self.version)
    }

    /// Each command's name, and its file within the package.
    pub(super) fn commands(&self) -> Vec<(&str, &str)> {
        let named = match &self.fields["bin"] {
            Value::String(file) => vec![(self.name.as_str(), file.as_str())],
            Value::Object(all) => {
                all.iter().filter_map(|(name, file)| Some((&**name, file.as_str()?))).collect()
            }
            _ => Vec::new(),
        };
        // As in npm, a name loses its scope.
        let unscoped = named.into_iter().filter_map(|(name, file)| {
            Some((name.rsplit('/').next()?, file.trim_start_matches("./")))
        });
        unscoped.collect()
    }

    /// The range in `engines`, if it leaves out the Node whose modules the sandbox has.
    pub(super) fn other_node(&self) -> Option<&str> {
        let wanted = self.fields["engines"]["node"].as_str()?;
        (!Range::parse(wanted).ok()?.satisfies(&NODE.into())).then_some(wanted)
    }

    /// The registry says so of a release that has a `binding.gyp`.
    pub(super) fn is_built_by_gyp(&self) -> bool {
        self.fields["gypfile"] == true
    }

    pub(super) fn has_install_script(&self) -> bool {
        ["preinstall", "install", "postinstall"]
            .iter()
            .any(|name| self.fields["scripts"][name].is_string())
    }
}

impl fmt::Display for PackageJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}
