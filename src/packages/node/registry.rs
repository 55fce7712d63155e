//! The user's npm registry.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::package_json::PackageJson;
use super::spec::Spec;
use crate::bundle::client_settings::NPM_FLAGS;
use crate::bundle::fetch::{CLIENT_LOG, Client};
use crate::packages::unpack::{read_metadata, visit_tarball};
use crate::packages::{Cause, Defect, InstallContext, MAX_PACKAGES, Result};

/// Keeps the command line short enough for every system.
const PACKAGES_PER_RUN: usize = 50;

pub(super) struct Tarball {
    pub(super) package_json: PackageJson,
    file: PathBuf,
}

impl Tarball {
    /// Reads a download, and refuses one with native code.
    fn read(context: &InstallContext<'_>, file: &Path) -> Result<Self> {
        let label = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut package_json = None;
        visit_tarball(context, file, &label, &mut |member| {
            member.refuse_native()?;
            if member.path == "package.json" {
                package_json = PackageJson::parse(&member.text()?);
            }
            Ok(())
        })?;
        let package_json =
            package_json.ok_or_else(|| Cause::malformed(&label, Defect::NoPackageJson))?;
        Ok(Self { package_json, file: file.into() })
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
    /// The download that meets `spec`, which must have been fetched.
    pub(super) fn tarball(&self, spec: &Spec) -> Result<&Tarball> {
        self.find(spec).ok_or_else(|| Cause::WrongTarball { spec: spec.to_string() })
    }

    fn find(&self, spec: &Spec) -> Option<&Tarball> {
        let fitting = self.0.iter().filter(|tarball| spec.is_met_by(&tarball.package_json));
        fitting.max_by_key(|tarball| &tarball.package_json.version)
    }

    /// Downloads each of `wanted` that no earlier download meets, in as few runs of npm as possible.
    pub(super) fn fetch(&mut self, context: &InstallContext<'_>, wanted: &[&Spec]) -> Result<()> {
        loop {
            // npm gives `@a/b` and `a-b` the same file name, so they must not be in one batch.
            let mut batch = BTreeMap::new();
            for spec in
                wanted.iter().filter(|spec| self.find(spec).is_none()).take(PACKAGES_PER_RUN)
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
            let download = context.download(Client::Npm, &options, &arguments)?;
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
            batch.values().try_for_each(|spec| self.tarball(spec).map(drop))?;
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
