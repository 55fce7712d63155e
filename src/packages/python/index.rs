//! The user's package index, as pip shows it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::rc::Rc;

use pep440_rs::Version;

use super::distribution::Distribution;
use super::marker::PYTHON_VERSION;
use super::requirement::{Name, Requirement};
use crate::bundle::fetch::Client;
use crate::packages::{Failure, Result, Site};

const LOG: &str = "pip.log";
const OPTIONS: [&str; 21] = [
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
    "--python-version",
    PYTHON_VERSION,
    "--no-input",
    "--disable-pip-version-check",
    "--progress-bar",
    "off",
    "--log",
    LOG,
    "--dest",
    ".",
    "--",
];
/// Keeps the command line short enough for every system.
const BATCH: usize = 20;

/// The most usable kind of file that a version is published as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Source,
    Native,
    Pure,
}

impl Form {
    /// Why pip would not take such a version.
    pub(super) fn obstacle(self) -> &'static str {
        match self {
            Self::Source => "is published only as source, which would have to be built",
            Self::Native => "has native code",
            Self::Pure => "was withdrawn or is not for this version of Python",
        }
    }
}

#[derive(Default)]
pub(super) struct Index {
    pub(super) wheels: Vec<Rc<Distribution>>,
    /// Every version that pip has seen, usable or not.
    listed: BTreeMap<Name, BTreeMap<Version, Form>>,
}

impl Index {
    /// Downloads the newest pure wheel for each requirement, or gives the name of one that has none.
    pub(super) fn fetch(
        &mut self,
        site: &Site<'_>,
        wanted: &[Requirement],
    ) -> Result<Option<Name>> {
        for batch in wanted.chunks(BATCH) {
            let batch: Vec<String> = batch.iter().map(ToString::to_string).collect();
            let download = site.download(Client::Pip, &OPTIONS, &batch)?;
            let unreachable = self.read_log(File::open(download.folder.join(LOG)).ok())?;
            if let Some(complaint) = download.complaint {
                let missing = complaint.split_once("No matching distribution found for ");
                return match (missing.and_then(|(_, rest)| Name::leading(rest)), unreachable) {
                    (Some((name, _)), None) => Ok(Some(name)),
                    (_, Some(why)) => Err(Failure::Client(format!("pip failed: {why}"))),
                    (None, None) => Err(Failure::Client(complaint)),
                };
            }
            for file in download.files("whl")? {
                self.wheels.push(Rc::new(Distribution::of_wheel(site, &file)?));
            }
        }
        Ok(None)
    }

    /// The newest listed version that meets `requirement`. A pre-release comes after any other.
    pub(super) fn newest(&self, requirement: &Requirement) -> Option<(&Version, Form)> {
        let versions = self.listed.get(&requirement.name)?.iter();
        let fitting = versions.filter(|(version, _)| requirement.versions.contains(version));
        fitting
            .max_by_key(|(version, _)| !version.any_prerelease())
            .map(|(version, form)| (version, *form))
    }

    /// pip settles for an old version in silence, but its log names every file that it considered.
    /// Gives the first failure to reach an index, which pip also reports as a missing package.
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
            for (name, version, form) in line.split_whitespace().filter_map(published_file) {
                let known = self.listed.entry(name).or_default().entry(version).or_insert(form);
                *known = form.max(*known);
            }
        }
        Ok(unreachable)
    }
}

/// What a URL's file name tells, if it is that of a wheel or a source archive.
fn published_file(url: &str) -> Option<(Name, Version, Form)> {
    let file = url.split(['#', '?']).next()?.rsplit_once('/')?.1.trim_end_matches([',', ')']);
    let (name, version, form) = if let Some(wheel) = file.strip_suffix(".whl") {
        let mut parts = wheel.split('-');
        (
            parts.next()?,
            parts.next()?,
            if wheel.ends_with("-none-any") { Form::Pure } else { Form::Native },
        )
    } else {
        let stem = [".tar.gz", ".zip", ".tar.bz2"].iter().find_map(|end| file.strip_suffix(end))?;
        let (name, version) = stem.rsplit_once('-')?;
        (name, version, Form::Source)
    };
    Some((Name::parse(name)?, version.parse().ok()?, form))
}
