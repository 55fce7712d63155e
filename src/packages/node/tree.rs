//! Fills `node_modules` so that Node's way of looking finds each dependency at a version that fits.
//!
//! A package goes at the top unless another version is there, and then inside the package that
//! needs it. A package's own needs are met before those of the packages inside it, so nothing that
//! is placed later can hide what was found earlier.

use std::collections::BTreeSet;
use std::io;

use super::package_json::{Dependency, DependencyKind, PackageJson};
use super::registry::NpmRegistry;
use super::spec::{NpmName, Spec};
use crate::packages::unpack::read_metadata;
use crate::packages::{Cause, InstallContext, InstallNotice, Installed, MAX_PACKAGES, Result};

/// Packages that need each other at versions that never agree would nest without end.
const MAX_DEPTH: usize = 12;

/// A package's folder, as the names that lead to it. The packages folder itself has none.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PackageFolder(Vec<NpmName>);

impl PackageFolder {
    pub(super) fn inner(&self, name: &NpmName) -> Self {
        Self([&self.0[..], std::slice::from_ref(name)].concat())
    }

    /// The path of this folder's file `rest`, from the top of the packages folder.
    fn path(&self, rest: &str) -> String {
        self.0.iter().map(|name| format!("node_modules/{name}/")).collect::<String>() + rest
    }
}

pub(super) struct Tree<'a> {
    context: &'a InstallContext<'a>,
    pub(super) registry: NpmRegistry,
    pub(super) installed: Installed,
    placed: BTreeSet<PackageFolder>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(context: &'a InstallContext<'a>) -> Self {
        Self {
            context,
            registry: NpmRegistry::default(),
            installed: Installed::default(),
            placed: BTreeSet::new(),
        }
    }

    pub(super) fn package_json(&self, folder: &PackageFolder) -> Option<PackageJson> {
        PackageJson::parse(
            &self
                .context
                .packages
                .open(folder.path("package.json"))
                .and_then(read_metadata)
                .ok()?,
        )
    }

    /// Unpacks the download that meets `spec`, in place of whatever is in `folder`.
    pub(super) fn place(&mut self, spec: &Spec, folder: PackageFolder) -> Result<()> {
        if self.placed.len() >= MAX_PACKAGES {
            return Err(Cause::TooManyPackages { limit: MAX_PACKAGES });
        } else if folder.0.len() > MAX_DEPTH {
            return Err(Cause::EndlessNesting { package: spec.name.to_string() });
        }
        let (tarball, path) = (self.registry.tarball(spec)?, folder.path(""));
        let path = path.trim_end_matches('/');
        if self.context.packages.exists(path) {
            self.context.remove_files(|packages| packages.remove_dir_all(path))?;
        }
        tarball.unpack(self.context, path)?;
        let package = &tarball.package_json;
        self.installed.added.push(package.release());
        if package.has_install_script() {
            self.installed.notices.push(InstallNotice::ScriptNotRun(package.release()));
        }
        self.placed.insert(folder);
        Ok(())
    }

    /// Installs the missing dependencies of every package. Packages from earlier installs are
    /// checked too, since one of their dependencies may just have been replaced.
    pub(super) fn install_dependencies(&mut self) -> Result<()> {
        let mut level = self.packages_in(&PackageFolder::default())?;
        while !level.is_empty() {
            let mut unmet = Vec::new();
            for folder in &level {
                self.context.check_stop()?;
                unmet
                    .extend(self.unmet(folder)?.into_iter().map(|dependency| (folder, dependency)));
            }
            let specs: Vec<&Spec> = unmet.iter().map(|(_, dependency)| &dependency.spec).collect();
            self.registry.fetch(self.context, &specs)?;
            let mut next = Vec::new();
            for (folder, Dependency { name, spec, .. }) in unmet {
                match self.look_up(folder, &name) {
                    Some(found) if spec.is_met_by(&found) => {}
                    Some(_) => self.place(&spec, folder.inner(&name))?,
                    None => {
                        let top = PackageFolder::default().inner(&name);
                        self.place(&spec, top.clone())?;
                        next.push(top);
                    }
                }
            }
            for folder in &level {
                next.extend(self.packages_in(folder)?);
            }
            level = next;
        }
        Ok(())
    }

    /// The dependencies to install for one package. Those that are left unmet get a notice.
    fn unmet(&mut self, folder: &PackageFolder) -> Result<Vec<Dependency>> {
        let Some(package) = self.package_json(folder) else { return Ok(Vec::new()) };
        let (mut unmet, mut left_out) = (Vec::new(), Vec::new());
        for dependency in package.dependencies()? {
            let Dependency { name, spec, kind } = &dependency;
            match (kind, self.look_up(folder, name)) {
                (_, Some(found)) if spec.is_met_by(&found) => {}
                (DependencyKind::Optional, _) => left_out.push(name.to_string()),
                (DependencyKind::Peer, Some(found)) => {
                    self.installed.notices.push(InstallNotice::WrongPeer {
                        package: package.release(),
                        expected: spec.to_string(),
                        found: found.release(),
                    });
                }
                _ => unmet.push(dependency),
            }
        }
        if !left_out.is_empty() && self.placed.contains(folder) {
            self.installed.notices.push(InstallNotice::OptionalLeftOut {
                package: package.release(),
                dependencies: left_out,
            });
        }
        Ok(unmet)
    }

    /// What `require(name)` finds from the package in `folder`.
    fn look_up(&self, folder: &PackageFolder, name: &NpmName) -> Option<PackageJson> {
        (0..=folder.0.len()).rev().find_map(|depth| {
            self.package_json(&PackageFolder(folder.0[..depth].into()).inner(name))
        })
    }

    /// The packages directly inside `folder`, which include those that it came bundled with.
    fn packages_in(&self, folder: &PackageFolder) -> io::Result<Vec<PackageFolder>> {
        Ok(self.names_in(folder)?.iter().map(|name| folder.inner(name)).collect())
    }

    /// The names of those packages, in order.
    pub(super) fn names_in(&self, folder: &PackageFolder) -> io::Result<Vec<NpmName>> {
        let list = |path: &str| -> io::Result<Vec<String>> {
            let entries = self.context.packages.read_dir(folder.path(path)).into_iter().flatten();
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        };
        let mut names = Vec::new();
        for name in list("node_modules")? {
            if name.starts_with('@') {
                names.extend(
                    list(&format!("node_modules/{name}"))?
                        .iter()
                        .map(|inner| format!("{name}/{inner}")),
                );
            } else {
                names.push(name);
            }
        }
        names.sort();
        Ok(names.iter().filter_map(|name| NpmName::parse(name)).collect())
    }
}
