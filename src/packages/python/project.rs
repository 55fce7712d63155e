//! A project's releases, as the names of its files tell them, and which of those may be chosen.

use std::collections::BTreeMap;

use pep440_rs::{Operator, Version, VersionSpecifiers};

use super::pip::{ListedFile, Listing};
use super::requirement::{ProjectName, Requirement};
use crate::packages::fallback;

pub(super) struct Project {
    pub(super) releases: BTreeMap<Version, Files>,
    /// What pip said of an index that it could not reach, which may have more releases.
    pub(super) unreachable: Option<String>,
}

/// The files of one release.
#[derive(Default)]
pub(super) struct Files {
    /// One without native code, for the guest's Python.
    pub(super) wheel: Option<ListedFile>,
    pub(super) source: Option<ListedFile>,
    pub(super) has_native_wheels: bool,
    pub(super) requires_python: Option<String>,
    /// Whether all its files are yanked.
    pub(super) is_yanked: bool,
}

enum FileKind {
    PureWheel,
    /// It is pure, but only for other versions of Python.
    OtherPythonsWheel,
    NativeWheel,
    Source,
}

/// The versions that may be chosen for one requirement.
pub(super) struct Candidates<'a> {
    /// The newest comes first.
    pub(super) versions: Vec<&'a Version>,
    /// Whether others meet the requirement, but are too old to stand in for the newest.
    pub(super) has_ancient: bool,
}

impl Project {
    /// `python` is the guest's version.
    pub(super) fn new(name: &ProjectName, listing: Listing, python: &Version) -> Self {
        let Listing { mut files, unreachable } = listing;
        // The sort is stable, so among the rest pip's order of indexes holds.
        files.sort_by_key(|file| file.is_yanked);
        let mut releases = BTreeMap::<Version, Files>::new();
        for file in files {
            let Some((version, kind)) = read_file_name(&file.name, name, python) else { continue };
            let first = || Files { is_yanked: file.is_yanked, ..Files::default() };
            let release = releases.entry(version).or_insert_with(first);
            if file.is_yanked && !release.is_yanked {
                continue;
            }
            let is_chosen = matches!(kind, FileKind::PureWheel) && release.wheel.is_none();
            if is_chosen || (release.wheel.is_none() && release.requires_python.is_none()) {
                release.requires_python.clone_from(&file.requires_python);
            }
            match kind {
                FileKind::PureWheel => drop(release.wheel.get_or_insert(file)),
                FileKind::Source => drop(release.source.get_or_insert(file)),
                FileKind::NativeWheel => release.has_native_wheels = true,
                FileKind::OtherPythonsWheel => {}
            }
        }
        Self { releases, unreachable }
    }

    /// As in pip, a yanked release must be named exactly, and a pre-release is taken only if the
    /// requirement names one or nothing else meets it.
    pub(super) fn candidates(&self, requirement: &Requirement) -> Candidates<'_> {
        let (range, specifiers) = (requirement.range(), &requirement.versions);
        let is_exact = specifiers
            .iter()
            .any(|one| matches!(one.operator(), Operator::Equal | Operator::ExactEqual));
        let mut fitting: Vec<_> = (self.releases.iter().rev())
            .filter(|(version, files)| range.contains(version) && (is_exact || !files.is_yanked))
            .collect();
        let names_prerelease = specifiers
            .iter()
            .any(|one| one.any_prerelease() && *one.operator() != Operator::NotEqual);
        if !names_prerelease && fitting.iter().any(|(version, _)| !version.any_prerelease()) {
            fitting.retain(|(version, _)| !version.any_prerelease());
        }
        let reach = self.reach(fitting.iter().map(|(version, _)| *version));
        // A release from the time of Python 2 is seldom of use if the project has left that behind.
        let is_modern = |files: &Files| !admits(files.requires_python.as_deref(), &python_2());
        let has_moved_on = fitting.first().is_some_and(|(_, files)| is_modern(files));
        let versions: Vec<_> = (fitting.iter().take(reach).enumerate())
            .filter(|(age, (_, files))| {
                *age < fallback::RECENT || !has_moved_on || is_modern(files)
            })
            .map(|(_, (version, _))| *version)
            .collect();
        Candidates { has_ancient: versions.len() < fitting.len(), versions }
    }

    /// How many of `fitting`, which begins with the newest, are recent enough. History that the
    /// requirement leaves out with a lower bound still counts, or the bound would raise itself.
    fn reach<'a>(&self, fitting: impl Iterator<Item = &'a Version> + Clone) -> usize {
        let Some(oldest) = fitting.clone().last() else { return 0 };
        let number = |version: &Version| [0, 1].map(|at| *version.release().get(at).unwrap_or(&0));
        let earlier = self.releases.range(..oldest).rev().map(|(version, _)| version);
        let earlier = earlier.filter(|version| !version.any_prerelease()).map(number);
        fallback::reach(&Vec::from_iter(fitting.map(number).chain(earlier)))
    }
}

fn python_2() -> Version {
    Version::new([2, 7, 18])
}

/// Whether a `Requires-Python` admits `python`. As in pip, one that cannot be read does.
pub(super) fn admits(requires_python: Option<&str>, python: &Version) -> bool {
    let range = requires_python.and_then(|text| text.parse::<VersionSpecifiers>().ok());
    range.is_none_or(|range| range.contains(python))
}

/// Gives `None` unless `file` is a wheel or a source archive of `project`, and is safe as a name.
fn read_file_name(
    file: &str,
    project: &ProjectName,
    python: &Version,
) -> Option<(Version, FileKind)> {
    let is_project = |name: &str| ProjectName::parse(name).as_ref() == Some(project);
    if !file.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.+!".contains(letter)) {
        return None;
    }
    let Some(wheel) = file.strip_suffix(".whl") else {
        let stem = [".tar.gz", ".zip"].iter().find_map(|end| file.strip_suffix(end))?;
        let (end, _) = stem.match_indices('-').find(|(end, _)| is_project(&stem[..*end]))?;
        return Some((stem[end + 1..].parse().ok()?, FileKind::Source));
    };
    let parts: Vec<&str> = wheel.split('-').collect();
    let [name, version, .., pythons, abi, platform] = parts[..] else { return None };
    let kind = match (abi, platform) {
        ("none", "any") if pythons.split('.').any(|tag| suits(tag, python)) => FileKind::PureWheel,
        (_, "any") => FileKind::OtherPythonsWheel,
        _ => FileKind::NativeWheel,
    };
    is_project(name).then_some((version.replace('_', "-").parse().ok()?, kind))
}

/// Whether a wheel's tag, such as `py3` or `cp315`, includes `python`.
fn suits(tag: &str, python: &Version) -> bool {
    let own = python.release().get(1).copied().unwrap_or_default();
    let minor = |prefix| tag.strip_prefix(prefix).and_then(|minor| minor.parse::<u64>().ok());
    tag == "py3" || minor("py3").is_some_and(|minor| minor <= own) || minor("cp3") == Some(own)
}
