//! The user's package index, as pip shows it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::rc::Rc;

use pep440_rs::Version;

use super::distribution::Distribution;
use super::requirement::{ProjectName, Requirement};
use crate::bundle::fetch::Client;
use crate::packages::{Cause, FileKind, InstallContext, Result};

const LOG: &str = "pip.log";
const OPTIONS: [&str; 18] = [
    "download",
    "--no-deps",
    "--only-binary",
    ":all:",
    "--platform",
    "any",
    "--abi",
    "none",
    "--implementation",
    "cp",
    "--no-input",
    "--disable-pip-version-check",
    "--progress-bar",
    "off",
    "--log",
    LOG,
    "--dest",
    ".",
];
/// Keeps the command line short enough for every system.
const PACKAGES_PER_RUN: usize = 20;

#[derive(Default)]
pub(super) struct Index {
    pub(super) wheels: Vec<Rc<Distribution>>,
    /// Every version that pip has seen, usable or not.
    listed: BTreeMap<ProjectName, BTreeMap<Version, FileKind>>,
}

impl Index {
    /// Downloads the newest pure wheel for each requirement, or gives the name of one that has none.
    pub(super) fn fetch(
        &mut self,
        context: &InstallContext<'_>,
        python_version: &str,
        wanted: &[Requirement],
    ) -> Result<Option<ProjectName>> {
        let options = [&OPTIONS[..], &["--python-version", python_version, "--"]].concat();
        for batch in wanted.chunks(PACKAGES_PER_RUN) {
            let batch: Vec<String> = batch.iter().map(ToString::to_string).collect();
            let download = context.download(Client::Pip, &options, &batch)?;
            let unreachable = self.read_log(File::open(download.folder.join(LOG)).ok())?;
            if let Some(error_output) = download.error_output {
                let missing = error_output.split_once("No matching distribution found for ");
                return match (missing.and_then(|(_, rest)| ProjectName::leading(rest)), unreachable)
                {
                    (Some((name, _)), None) => Ok(Some(name)),
                    (_, Some(why)) => Err(Cause::IndexUnreachable(why)),
                    (None, None) => Err(Cause::ClientFailed(error_output)),
                };
            }
            for file in download.files("whl")? {
                self.wheels.push(Rc::new(Distribution::of_wheel(context, &file)?));
            }
        }
        Ok(None)
    }

    /// The newest listed version that meets `requirement`. A pre-release is taken only if no other fits.
    pub(super) fn newest(&self, requirement: &Requirement) -> Option<(&Version, FileKind)> {
        let versions = self.listed.get(&requirement.name)?.iter();
        let fitting = versions.filter(|(version, _)| requirement.versions.contains(version));
        fitting
            .max_by_key(|(version, _)| !version.any_prerelease())
            .map(|(version, kind)| (version, *kind))
    }

    /// Records every version that the log names, since pip falls back to an older one without saying
    /// so. Gives the first failure to reach an index, which pip itself reports as a missing package.
    fn read_log(&mut self, log: Option<File>) -> Result<Option<String>> {
        let mut unreachable = None;
        for line in log.into_iter().flat_map(|log| BufReader::new(log).split(b'\n')) {
            let line = String::from_utf8_lossy(&line?).into_owned();
            if let Some(start) =
                line.find("Could not fetch URL").filter(|_| !line.contains(": 404 "))
            {
                unreachable.get_or_insert_with(|| {
                    line[start..].trim_end().trim_end_matches(" - skipping").into()
                });
            }
            for (name, version, kind) in line.split_whitespace().filter_map(published_file) {
                let known = self.listed.entry(name).or_default().entry(version).or_insert(kind);
                *known = kind.max(*known);
            }
        }
        Ok(unreachable)
    }
}

/// What a URL's file name tells, if it is that of a wheel or a source archive.
fn published_file(url: &str) -> Option<(ProjectName, Version, FileKind)> {
    let file = url.split(['#', '?']).next()?.rsplit_once('/')?.1.trim_end_matches([',', ')']);
    let (name, version, kind) = if let Some(wheel) = file.strip_suffix(".whl") {
        let mut parts = wheel.split('-');
        (
            parts.next()?,
            parts.next()?,
            if wheel.ends_with("-none-any") { FileKind::PureWheel } else { FileKind::NativeWheel },
        )
    } else {
        let stem = [".tar.gz", ".zip", ".tar.bz2"].iter().find_map(|end| file.strip_suffix(end))?;
        let (name, version) = stem.rsplit_once('-')?;
        (name, version, FileKind::Source)
    };
    Some((ProjectName::parse(name)?, version.parse().ok()?, kind))
}
