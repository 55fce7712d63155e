//! Fills `node_modules` so that Node's way of looking finds each dependency at a version that fits.
//!
//! A package goes at the top unless another version is there, and then inside the package that
//! needs it. A package's own needs are met before those of the packages inside it, so nothing that
//! is placed later can hide what was found earlier.

use std::collections::BTreeSet;
use std::io;

use super::manifest::{Dependency, Kind, Manifest};
use super::registry::Registry;
use super::spec::{Name, Spec};
use crate::packages::unpack::read_manifest;
use crate::packages::{Failure, Installed, MOST_PACKAGES, Release, Result, Site};

/// Packages that need each other at versions that never agree would nest without end.
const DEEPEST: usize = 12;

/// A package's folder, as the names that lead to it. The packages area itself has none.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Folder(Vec<Name>);

impl Folder {
    pub(super) fn inner(&self, name: &Name) -> Self {
        Self([&self.0[..], std::slice::from_ref(name)].concat())
    }

    /// The path in the area of `rest` within this folder.
    fn path(&self, rest: &str) -> String {
        self.0.iter().map(|name| format!("node_modules/{name}/")).collect::<String>() + rest
    }
}

pub(super) struct Tree<'a> {
    site: &'a Site<'a>,
    pub(super) registry: Registry,
    pub(super) installed: Installed,
    placed: BTreeSet<Folder>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(site: &'a Site<'a>) -> Self {
        Self {
            site,
            registry: Registry::default(),
            installed: Installed::default(),
            placed: BTreeSet::new(),
        }
    }

    pub(super) fn manifest(&self, folder: &Folder) -> Option<Manifest> {
        Manifest::parse(
            &self.site.area.open(folder.path("package.json")).and_then(read_manifest).ok()?,
        )
    }

    /// Unpacks the download that meets `spec`, in place of whatever is in `folder`.
    pub(super) fn place(&mut self, spec: &Spec, folder: Folder) -> Result<()> {
        if self.placed.len() >= MOST_PACKAGES {
            return Err(Failure::too_many());
        } else if folder.0.len() > DEEPEST {
            return Err(Failure::Conflict(format!(
                "its dependencies need ever more versions of {}",
                spec.name
            )));
        }
        let (tarball, path) = (self.registry.tarball(spec)?, folder.path(""));
        let path = path.trim_end_matches('/');
        if self.site.area.exists(path) {
            self.site.removing(|area| area.remove_dir_all(path))?;
        }
        tarball.unpack(self.site, path)?;
        let package = &tarball.manifest;
        self.installed
            .added
            .push(Release { name: package.name.to_string(), version: package.version.to_string() });
        self.installed.notices.extend(
            package
                .has_install_script()
                .then(|| format!("{package} has an install script, which was not run.")),
        );
        self.placed.insert(folder);
        Ok(())
    }

    /// Meets the needs of every package. Old ones are checked too, since what they used may just
    /// have been replaced.
    pub(super) fn complete(&mut self) -> Result<()> {
        let mut level = self.packages_in(&Folder::default())?;
        while !level.is_empty() {
            let mut unmet = Vec::new();
            for folder in &level {
                self.site.go_on()?;
                unmet
                    .extend(self.unmet(folder)?.into_iter().map(|dependency| (folder, dependency)));
            }
            let specs: Vec<&Spec> = unmet.iter().map(|(_, dependency)| &dependency.spec).collect();
            self.registry.fetch(self.site, &specs)?;
            let mut next = Vec::new();
            for (folder, Dependency { name, spec, .. }) in unmet {
                match self.look_up(folder, &name) {
                    Some(found) if spec.is_met_by(&found) => {}
                    Some(_) => self.place(&spec, folder.inner(&name))?,
                    None => {
                        let top = Folder::default().inner(&name);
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
    fn unmet(&mut self, folder: &Folder) -> Result<Vec<Dependency>> {
        let Some(package) = self.manifest(folder) else { return Ok(Vec::new()) };
        let (mut unmet, mut left_out) = (Vec::new(), Vec::new());
        for dependency in package.dependencies()? {
            let Dependency { name, spec, kind } = &dependency;
            match (kind, self.look_up(folder, name)) {
                (_, Some(found)) if spec.is_met_by(&found) => {}
                (Kind::Optional, _) => left_out.push(name.to_string()),
                (Kind::Peer, Some(found)) => {
                    self.installed.notices.push(format!(
                        "{package} expects {spec} beside it, but {found} is installed."
                    ));
                }
                _ => unmet.push(dependency),
            }
        }
        if !left_out.is_empty() && self.placed.contains(folder) {
            self.installed.notices.push(format!(
                "The optional dependencies of {package} were left out: {}.",
                left_out.join(", ")
            ));
        }
        Ok(unmet)
    }

    /// What `require(name)` finds from the package in `folder`.
    fn look_up(&self, folder: &Folder, name: &Name) -> Option<Manifest> {
        (0..=folder.0.len())
            .rev()
            .find_map(|depth| self.manifest(&Folder(folder.0[..depth].into()).inner(name)))
    }

    /// The packages directly inside `folder`, which include those that it came bundled with.
    fn packages_in(&self, folder: &Folder) -> io::Result<Vec<Folder>> {
        let list = |path: &str| -> io::Result<Vec<String>> {
            let entries = self.site.area.read_dir(folder.path(path)).into_iter().flatten();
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
        Ok(names
            .iter()
            .filter_map(|name| Name::parse(name))
            .map(|name| folder.inner(&name))
            .collect())
    }
}
