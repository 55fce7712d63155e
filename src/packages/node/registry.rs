//! The user's npm registry.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use super::package_json::PackageJson;
use super::spec::{NpmName, Spec};
use crate::bundle::client_settings::NPM_FLAGS;
use crate::bundle::fetch::{CLIENT_LOG, Client};
use crate::packages::unpack::{read_metadata, visit_tarball};
use crate::packages::{
    Cause, Chain, Defect, InstallContext, MAX_PACKAGES, OlderReleases, Release, Result,
};

/// Keeps the command line short enough for every system.
const PACKAGES_PER_RUN: usize = 50;

pub(super) struct Tarball {
    pub(super) package_json: PackageJson,
    /// The dependencies that it holds itself.
    pub(super) bundled: BTreeSet<NpmName>,
    /// Why it cannot be used.
    pub(super) fault: Option<Chain>,
    file: PathBuf,
}

impl Tarball {
    fn read(context: &InstallContext<'_>, file: &Path) -> Result<Self> {
        let label = file.file_stem().unwrap_or_default().to_string_lossy();
        let (mut package_json, mut native, mut bundled) = (None, None, BTreeSet::new());
        visit_tarball(context, file, &label, &mut |member| {
            if member.refuse_native().is_err() {
                native.get_or_insert_with(|| member.path.to_owned());
            }
            let inner = member.path.strip_prefix("node_modules/");
            bundled.extend(inner.and_then(|it| NpmName::parse(it.strip_suffix("/package.json")?)));
            if member.path == "package.json" {
                package_json = PackageJson::parse(&member.text()?);
            }
            Ok(())
        })?;
        let package_json =
            package_json.ok_or_else(|| Cause::malformed(&label, Defect::NoPackageJson))?;
        let fault = match (native, package_json.dependencies()) {
            (Some(path), _) => Some(Cause::NativeFile { package: package_json.to_string(), path }),
            (None, Err(cause @ Cause::NativeDependency { .. })) => Some(cause),
            _ => None,
        };
        Ok(Self { package_json, bundled, fault: fault.map(Chain::from), file: file.into() })
    }

    pub(super) fn unpack(&self, context: &InstallContext<'_>, folder: &str) -> Result<()> {
        visit_tarball(context, &self.file, &self.package_json.to_string(), &mut |member| {
            let path = format!("{folder}/{}", member.path);
            member.write(context, &path)
        })
    }
}

#[derive(Default)]
pub(super) struct NpmRegistry(Vec<Tarball>);

impl NpmRegistry {
    /// The download to install for `spec`, which must have been fetched.
    pub(super) fn tarball(&self, spec: &Spec) -> Result<&Tarball> {
        self.usable(spec).ok_or_else(|| match self.newest(spec).and_then(|it| it.fault.clone()) {
            Some(chain) => Cause::Blocked { chain, older: OlderReleases::default() },
            None => Cause::WrongTarball { spec: spec.to_string() },
        })
    }

    /// The newest download that meets `spec`, whether or not it can be used.
    pub(super) fn newest(&self, spec: &Spec) -> Option<&Tarball> {
        self.meeting(spec).max_by_key(|tarball| &tarball.package_json.version)
    }

    /// As in npm, a release for another Node is taken only for want of any other.
    pub(super) fn usable(&self, spec: &Spec) -> Option<&Tarball> {
        let usable = self.meeting(spec).filter(|tarball| tarball.fault.is_none());
        usable.max_by_key(|it| (it.package_json.other_node().is_none(), &it.package_json.version))
    }

    fn meeting<'a>(&'a self, spec: &Spec) -> impl Iterator<Item = &'a Tarball> {
        self.0.iter().filter(|tarball| spec.is_met_by(&tarball.package_json))
    }

    pub(super) fn download_of(&self, release: &PackageJson) -> Option<&Tarball> {
        let is_it = |it: &PackageJson| it.name == release.name && it.version == release.version;
        self.0.iter().find(|tarball| is_it(&tarball.package_json))
    }

    pub(super) fn rule_out(&mut self, release: &Release, why: &Chain) {
        for tarball in self.0.iter_mut().filter(|it| it.package_json.release() == *release) {
            tarball.fault = Some(why.clone());
        }
    }

    /// Where one release of a package holds native code, the install script of another is there to
    /// download or compile it.
    pub(super) fn fetches_native_code(&self, release: &PackageJson) -> bool {
        let holds_it = |tarball: &Tarball| {
            tarball.package_json.name == release.name
                && tarball.fault.as_ref().is_some_and(|chain| chain.needs.is_empty())
        };
        release.has_install_script() && self.0.iter().any(holds_it)
    }

    /// Downloads each of `wanted` that no earlier download meets, in as few runs of npm as possible.
    pub(super) fn fetch(&mut self, context: &InstallContext<'_>, wanted: &[&Spec]) -> Result<()> {
        loop {
            // npm gives `@a/b` and `a-b` the same file name, so they must not be in one batch.
            let mut batch = BTreeMap::new();
            for spec in
                wanted.iter().filter(|spec| self.newest(spec).is_none()).take(PACKAGES_PER_RUN)
            {
                batch
                    .entry(
                        spec.name.as_str().trim_start_matches('@').replace('/', "-").to_lowercase(),
                    )
                    .or_insert(*spec);
            }
            if batch.is_empty() {
                return Ok(());
            } else if self.0.len() + batch.len() > MAX_PACKAGES {
                return Err(Cause::TooManyPackages { limit: MAX_PACKAGES });
            }
            let arguments: Vec<String> = batch.values().map(ToString::to_string).collect();
            // `pack` downloads the packages that it is given, and none of their dependencies.
            let options = [&["pack", "--ignore-scripts"][..], &NPM_FLAGS, &["--"]].concat();
            let options =
                Vec::from_iter(options.into_iter().chain(arguments.iter().map(|it| &**it)));
            let step = format!("Fetching {}", arguments.join(", "));
            let download = context.run_client(Client::Npm, &options, step)?;
            if let Some(error_output) = download.error_output {
                let log = File::open(download.folder.join(CLIENT_LOG))
                    .and_then(read_metadata)
                    .unwrap_or_default();
                return Err(
                    missing_package(&log, &arguments).unwrap_or(Cause::ClientFailed(error_output))
                );
            }
            for file in download.files("tgz")? {
                self.0.push(Tarball::read(context, &file)?);
            }
            if let Some(spec) = batch.values().find(|spec| self.newest(spec).is_none()) {
                return Err(Cause::WrongTarball { spec: spec.to_string() });
            }
        }
    }
}

/// If npm's log says that a package does not exist, finds which of those `asked` for it is.
fn missing_package(log: &str, asked: &[String]) -> Option<Cause> {
    ["code E404", "code ETARGET", "code ENOVERSIONS"].iter().find(|code| log.contains(*code))?;
    let named = asked
        .iter()
        .find(|spec| [' ', '\''].iter().any(|before| log.contains(&format!("{before}{spec}"))));
    Some(Cause::NotInRegistry(named.map_or_else(|| asked.to_vec(), |spec| vec![spec.clone()])))
}
