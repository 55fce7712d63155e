//! The user's npm registry.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use super::spec::Spec;
use crate::bundle::client_settings::NPM_FLAGS;
use crate::bundle::fetch::{CLIENT_LOG, Client};
use crate::packages::unpack::{damaged, read_manifest, visit_tarball};
use crate::packages::{Failure, MOST_PACKAGES, Result, Site};

/// Keeps the command line short enough for every system.
const BATCH: usize = 50;

pub(super) struct Tarball {
    pub(super) manifest: Manifest,
    file: PathBuf,
}

impl Tarball {
    /// Reads a download, and refuses one with native code.
    fn read(site: &Site<'_>, file: &Path) -> Result<Self> {
        let label = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut manifest = None;
        visit_tarball(site, file, &label, &mut |member| {
            member.refuse_native()?;
            if member.path == "package.json" {
                manifest = Manifest::parse(&member.text()?);
            }
            Ok(())
        })?;
        let manifest = manifest
            .ok_or_else(|| damaged(&label, "it has no package.json with a name and a version"))?;
        Ok(Self { manifest, file: file.into() })
    }

    pub(super) fn unpack(&self, site: &Site<'_>, folder: &str) -> Result<()> {
        visit_tarball(site, &self.file, &self.manifest.to_string(), &mut |member| {
            let path = format!("{folder}/{}", member.path);
            member.write(site, &path)
        })
    }
}

#[derive(Default)]
pub(super) struct Registry(Vec<Tarball>);

impl Registry {
    /// The download that meets `spec`, which must have been fetched.
    pub(super) fn tarball(&self, spec: &Spec) -> Result<&Tarball> {
        self.find(spec).ok_or_else(|| {
            Failure::Malformed(format!(
                "the tarball that npm gave for {spec} describes another package"
            ))
        })
    }

    fn find(&self, spec: &Spec) -> Option<&Tarball> {
        let fitting = self.0.iter().filter(|tarball| spec.is_met_by(&tarball.manifest));
        fitting.max_by_key(|tarball| &tarball.manifest.version)
    }

    /// Downloads what `wanted` lacks, in as few runs of npm as can be.
    pub(super) fn fetch(&mut self, site: &Site<'_>, wanted: &[&Spec]) -> Result<()> {
        loop {
            // By the name that npm gives the file, which is the same for `@a/b` and `a-b`.
            let mut batch = BTreeMap::new();
            for spec in wanted.iter().filter(|spec| self.find(spec).is_none()).take(BATCH) {
                batch
                    .entry(
                        spec.name.as_str().trim_start_matches('@').replace('/', "-").to_lowercase(),
                    )
                    .or_insert(*spec);
            }
            if batch.is_empty() {
                return Ok(());
            } else if self.0.len() + batch.len() > MOST_PACKAGES {
                return Err(Failure::too_many());
            }
            let arguments: Vec<String> = batch.values().map(ToString::to_string).collect();
            // `pack` downloads the packages that it is given, and none of their dependencies.
            let options = [&["pack", "--ignore-scripts"][..], &NPM_FLAGS, &["--"]].concat();
            let download = site.download(Client::Npm, &options, &arguments)?;
            if let Some(complaint) = download.complaint {
                let said = File::open(download.folder.join(CLIENT_LOG))
                    .and_then(read_manifest)
                    .unwrap_or_default();
                return Err(explain(&said, &arguments).unwrap_or(Failure::Client(complaint)));
            }
            for file in download.files("tgz")? {
                self.0.push(Tarball::read(site, &file)?);
            }
            batch.values().try_for_each(|spec| self.tarball(spec).map(drop))?;
        }
    }
}

/// Finds which of the packages that npm was `asked` for does not exist.
fn explain(said: &str, asked: &[String]) -> Option<Failure> {
    ["code E404", "code ETARGET", "code ENOVERSIONS"].iter().find(|code| said.contains(*code))?;
    let named = asked
        .iter()
        .find(|spec| [' ', '\''].iter().any(|before| said.contains(&format!("{before}{spec}"))));
    Some(Failure::Missing(format!(
        "npm found no {}",
        named.cloned().unwrap_or_else(|| asked.join(" or no "))
    )))
}
