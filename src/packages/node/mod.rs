//! Pure JavaScript packages, for `/packages/node_modules`.

mod choose;
mod history;
mod launchers;
mod package_json;
mod registry;
mod spec;
mod tree;

use std::io;

use cap_std::fs::Dir;

use self::choose::Chooser;
use self::package_json::PackageJson;
use self::registry::NpmRegistry;
use self::spec::{NpmName, Spec};
use self::tree::{PackageFolder, Tree};
use super::unpack::read_metadata;
use super::{Ecosystem, InstallContext, InstallNotice, Installed, Invalid, Release, Result};
use crate::bundle::Description;
use crate::workspace::if_present;

/// The packages at the top of `node_modules`, by name.
pub(super) fn list(packages: &Dir) -> io::Result<Vec<Release>> {
    let (mut found, mut folders) = (Vec::new(), vec![String::from("node_modules")]);
    while let Some(folder) = folders.pop() {
        for entry in if_present(packages.read_dir(&folder))?.into_iter().flatten() {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}/{name}");
            if name.starts_with('@') {
                folders.push(path);
            } else if let Ok(text) = packages.open(path + "/package.json").and_then(read_metadata) {
                found.extend(PackageJson::parse(&text).map(|package| package.release()));
            }
        }
    }
    found.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(found)
}

/// Installs each in turn. `node` describes the session's own interpreter.
pub(crate) fn install(
    context: &InstallContext<'_>,
    node: &Description,
    requests: &[NodeRequest],
) -> Result<Installed> {
    // In a project's list, one that installs and is never used must not hold up the rest.
    if let [request] = requests {
        Ecosystem::Node.check(request.spec.name.as_str())?;
    }
    let mut all = Installed::default();
    for request in requests {
        let Installed { version, added, notices } = request.install(context, node)?;
        all.version = all.version.or(version);
        all.added.extend(added);
        all.notices.extend(notices);
    }
    Ok(all)
}

pub(crate) struct NodeRequest {
    spec: Spec,
    /// Whether the request named no version, so that any installed one will do.
    accepts_any_version: bool,
}

impl NodeRequest {
    pub(super) fn new(name: &str, version: Option<&str>) -> Result<Self, Invalid> {
        let name = NpmName::parse(name).ok_or(Invalid::Name)?;
        // The default is a tag, since within a range npm prefers a version that suits the host's Node.
        let spec = Spec::new(name, version.unwrap_or("latest")).ok_or(Invalid::Version)?;
        Ok(Self { spec, accepts_any_version: version.is_none() })
    }

    /// npm's package of the same name as a built-in module is installed only if a version is named.
    fn install(&self, context: &InstallContext<'_>, node: &Description) -> Result<Installed> {
        let (spec, name) = (&self.spec, &self.spec.name);
        if self.accepts_any_version && node.packages.iter().any(|module| module == name.as_str()) {
            return Ok(Installed {
                notices: vec![InstallNotice::BuiltInModule(name.to_string())],
                ..Installed::default()
            });
        }
        let (mut tree, folder) = (Tree::new(context), PackageFolder::default().inner(name));
        let old = tree.package_json(&folder);
        let fitting = old
            .as_ref()
            .filter(|old| spec.is_met_by(old) && (self.accepts_any_version || !spec.is_tag()));
        let version = match fitting {
            Some(old) => old.version.clone(),
            None => {
                let mut registry = NpmRegistry::default();
                let installed = |name: &_| tree.package_json(&PackageFolder::default().inner(name));
                let notices = Chooser::new(context, &mut registry, &installed).choose(spec)?;
                (tree.registry, tree.installed.notices) = (registry, notices);
                tree.registry.tarball(spec)?.package_json.version.clone()
            }
        };
        match old {
            // Earlier versions wrote no launchers, so a package may have been there without them.
            Some(old) if old.name == *name && old.version == version => {
                if launchers::update(context, &tree, name)? {
                    tree.installed.added.push(old.release());
                } else {
                    tree.installed.notices.push(InstallNotice::AlreadyInstalled(old.release()));
                }
            }
            old => {
                tree.installed
                    .notices
                    .extend(old.map(|old| InstallNotice::Replaced(old.release())));
                tree.place(spec, folder)?;
                tree.install_dependencies()?;
                launchers::update(context, &tree, name)?;
            }
        }
        Ok(Installed { version: Some(version.to_string()), ..tree.installed })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::packages::{Cause, InstallLimits};
    use crate::sandbox::Stop;
    use crate::workspace::{FileLimits, Usage};

    #[test]
    fn what_is_built_in_depends_on_the_sessions_interpreter() {
        let (folder, stop) = (tempfile::tempdir().unwrap(), Stop::default());
        // An install that needs npm then ends just before it would start it.
        stop.cancel();
        let files = FileLimits { bytes: 0, files: 0, open_files: 0, free_disk: 0 };
        let limits = InstallLimits { files, room: Usage::default(), time: Duration::MAX };
        let context =
            InstallContext::new(folder.path(), folder.path(), limits, &stop, &drop).unwrap();
        let node = Description::new("1", "node_modules", &["retired"]);
        let install = |name| NodeRequest::new(name, None).ok().unwrap().install(&context, &node);

        let notices = install("retired").unwrap().notices;
        assert!(matches!(&notices[..], [InstallNotice::BuiltInModule(name)] if name == "retired"));
        assert!(matches!(install("zlib"), Err(Cause::Cancelled)));
    }
}
