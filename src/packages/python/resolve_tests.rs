//! The resolver against a search of every combination, on small random indexes.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use pep440_rs::{Version, VersionSpecifiers};

use super::distribution::{Distribution, Origin};
use super::explain::Explainer;
use super::marker::Environment;
use super::pip::{FileId, ListedFile, Listing};
use super::project::Project;
use super::requirement::{ProjectName, Requirement};
use super::resolve::{Catalog, Resolver, Verdict};
use super::{GuestPython, PythonRequest};
use crate::packages::{Cause, Conflict, Release, Result};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
/// Few enough that none is too old.
const VERSIONS: u64 = 3;
const PLAIN: Environment<'_> = Environment { python_version: "3.15.0", extra: "" };

/// The releases without native code. The others of `NAMES` and `VERSIONS` have it.
struct World(BTreeMap<(ProjectName, Version), Rc<Distribution>>);

impl Catalog for World {
    fn check_stop(&self) -> Result<()> {
        Ok(())
    }

    fn project(&self, name: &ProjectName) -> Result<Rc<Project>> {
        let file = |version| ListedFile {
            id: FileId(0),
            name: format!("{name}-{version}-py3-none-any.whl"),
            requires_python: None,
            is_yanked: false,
        };
        let listing = Listing { files: (1..=VERSIONS).map(file).collect(), unreachable: None };
        Ok(Rc::new(Project::new(name, listing, &Version::new([3, 15]))))
    }

    fn describe(&self, name: &ProjectName, version: &Version) -> Result<Verdict> {
        let found = self.0.get(&(name.clone(), version.clone())).cloned();
        Ok(found.ok_or_else(|| Cause::NativeRelease(Release::new(name, version)).into()))
    }

    fn fetch(&self, name: &ProjectName, version: &Version) -> Result<Verdict> {
        self.describe(name, version)
    }
}

fn random_requirement(random: &mut Rng) -> String {
    let (name, extra) = (NAMES[random.usize(..4)], ["", "", "[x]"][random.usize(..3)]);
    match ["", ">=", "<=", "==", "!=", "<"][random.usize(..6)] {
        "" => format!("{name}{extra}"),
        sign => format!("{name}{extra}{sign}{}", random.u64(1..=VERSIONS)),
    }
}

fn random_world(random: &mut Rng) -> World {
    let mut releases = BTreeMap::new();
    for (name, version) in NAMES.iter().flat_map(|name| (1..=VERSIONS).map(move |it| (name, it))) {
        let mut text = format!("Name: {name}\nVersion: {version}\n");
        for _ in 0..random.usize(..3) {
            let marker = ["", "", "; extra == 'x'"][random.usize(..3)];
            text += &format!("Requires-Dist: {}{marker}\n", random_requirement(random));
        }
        let release = Distribution::read(&text, Origin::Wheel("".into())).unwrap();
        if random.usize(..5) > 0 {
            releases.insert((release.name.clone(), release.version.clone()), Rc::new(release));
        }
    }
    World(releases)
}

fn meets(chosen: &[&Rc<Distribution>], requests: &[PythonRequest]) -> bool {
    let mut wanted: Vec<_> = requests.iter().map(|it| it.requirement.clone()).collect();
    let mut followed = Vec::new();
    while let Some(Requirement { name, extras, versions }) = wanted.pop() {
        let found = chosen.iter().find(|it| it.name == name && versions.contains(&it.version));
        let Some(found) = found else { return false };
        for extra in extras.into_iter().chain([String::new()]) {
            if !followed.contains(&(name.clone(), extra.clone())) {
                wanted.extend(found.requirements(Environment { extra: &extra, ..PLAIN }).unwrap());
                followed.push((name.clone(), extra));
            }
        }
    }
    true
}

#[test]
fn a_solution_is_found_if_there_is_one_and_has_the_newest_possible_version_of_the_first_request() {
    let python = GuestPython::bare(PLAIN.python_version);
    let (mut solved, mut refused) = (0, 0);
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let world = random_world(random);
        let requests = [(); 2].map(|()| PythonRequest {
            requirement: Requirement::parse(&random_requirement(random), "", PLAIN)
                .unwrap()
                .unwrap(),
            upgrades: false,
        });
        let first = &requests[0].requirement.name;
        let mut combinations = vec![Vec::new()];
        for name in NAMES {
            let releases = world.0.values().filter(|release| release.name.as_str() == name);
            let with = |one| combinations.iter().map(move |rest| [&rest[..], &[one]].concat());
            combinations = releases.flat_map(with).chain(combinations.clone()).collect();
        }
        let valid = combinations.iter().filter(|chosen| meets(chosen, &requests)).flatten();
        let best = valid.filter(|it| it.name == *first).map(|it| &it.version).max();

        let resolver = Resolver::new(&world, &python, &[], &requests);
        match resolver.resolve() {
            Ok(solution) => {
                assert!(meets(&Vec::from_iter(solution.values()), &requests), "seed {seed}");
                assert_eq!(Some(&solution[first].version), best, "seed {seed}");
                let is_newest = |version| requests[0].requirement.versions.contains(&version);
                let newest = (1..=VERSIONS)
                    .rev()
                    .map(|it| Version::new([it]))
                    .find(|it| is_newest(it.clone()));
                let notices = Explainer::new(&resolver).notices(&solution);
                let is_told = notices.iter().map(ToString::to_string).any(|notice| {
                    notice.starts_with(&format!("{first} ")) && notice.contains("passed over")
                });
                assert_eq!(is_told, newest.as_ref() != best, "seed {seed}");
                solved += 1;
            }
            Err(cause) => {
                assert_eq!(best, None, "seed {seed}: {cause}");
                let is_bare =
                    matches!(&cause, Cause::Conflict(Conflict::Among(all)) if all.is_empty());
                assert!(!is_bare, "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(solved > 100 && refused > 100, "{solved} were solved, and {refused} refused");
}

#[test]
fn a_range_holds_the_versions_that_its_specifier_does() {
    let bounds = ["1.0", "1.0.1", "1.1", "2"];
    let versions =
        ["0.9", "1", "1.0+wasi", "1.0.post1", "1.0.1", "1.1rc1", "1.1", "2.0.dev1", "2+a"];
    for sign in ["==", "!=", "<", "<=", ">", ">="] {
        for bound in bounds {
            let specifiers: VersionSpecifiers = format!("{sign}{bound}").parse().unwrap();
            let range =
                Requirement::new(ProjectName::parse("a").unwrap(), specifiers.clone()).range();
            for version in versions.map(|version| version.parse::<Version>().unwrap()) {
                assert_eq!(
                    range.contains(&version),
                    specifiers.contains(&version),
                    "{version} {sign}{bound}"
                );
            }
        }
    }
}
