//! Pure JavaScript packages, for `/packages/node_modules`.

mod manifest;
mod registry;
mod spec;
mod tree;

use self::spec::{Name, Spec};
use self::tree::{Folder, Tree};
use super::{Failure, Installed, Result, Site, replaced};
use crate::language::javascript::NODE;

pub(crate) struct Order {
    spec: Spec,
    any_version: bool,
}

impl Order {
    pub(super) fn new(name: &str, version: Option<&str>) -> Result<Self> {
        let name = Name::parse(name).ok_or(Failure::Name)?;
        // Given a range, npm would prefer a version that suits the host's Node.
        let spec = Spec::new(name, version.unwrap_or("latest")).ok_or(Failure::Version)?;
        Ok(Self { spec, any_version: version.is_none() })
    }

    pub(crate) fn install(&self, site: &Site<'_>) -> Result<Installed> {
        let (spec, name) = (&self.spec, &self.spec.name);
        if NODE.support.is_some_and(|node| node.packages.contains(&name.as_str())) {
            return Ok(Installed {
                notices: vec![format!("{name} is built in.")],
                ..Installed::default()
            });
        }
        let (mut tree, folder) = (Tree::new(site), Folder::default().inner(name));
        let old = tree.manifest(&folder);
        let fitting =
            old.as_ref().filter(|old| spec.is_met_by(old) && (self.any_version || !spec.is_tag()));
        let version = match fitting {
            Some(old) => old.version.clone(),
            None => {
                tree.registry.fetch(site, &[spec])?;
                tree.registry.tarball(spec)?.manifest.version.clone()
            }
        };
        match old {
            Some(old) if old.name == *name && old.version == version => {
                tree.installed.notices.push(format!("{old} was installed already."));
            }
            old => {
                tree.installed
                    .notices
                    .extend(old.map(|old| replaced(old.name.as_str(), &old.version)));
                tree.place(spec, folder)?;
                tree.complete()?;
            }
        }
        Ok(Installed { version: Some(version.to_string()), ..tree.installed })
    }
}
