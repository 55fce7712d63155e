//! Chooses one version of each Python package, so that every requirement is met.
//!
//! Each attempt walks the dependencies from the top, and takes what is built in, else what is
//! installed, else the newest wheel. A requirement that an earlier choice breaks is remembered for
//! the next attempt. One that cannot be met rules out the version that has it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pep440_rs::{VersionSpecifier, VersionSpecifiers};

use super::GuestPython;
use super::distribution::{Distribution, Origin};
use super::index::Index;
use super::marker::Environment;
use super::requirement::{ProjectName, Requirement};
use crate::packages::{
    Cause, Conflict, Constraint, InstallContext, InstallNotice, MAX_PACKAGES, Obstacle, Release,
    Result,
};

/// How many times the walk may start again. Requirements that undo each other would never settle.
const MAX_ATTEMPTS: usize = 100;
/// How many versions may be ruled out. Each costs a download, and a much older version is rarely
/// the one that was wanted.
const MAX_RULED_OUT: usize = 10;
/// Packages that many others depend on, each with its versions from before it needed native code,
/// and the name of that code. Without this, none of those others could be installed.
const CEILINGS: [(&str, &str, &str); 2] =
    [("ipython", "<9.13", "psutil"), ("jsonschema", "<4.18", "rpds-py")];

/// An edge of the dependency graph.
#[derive(Clone)]
struct Edge {
    requirement: Requirement,
    /// The package that has the requirement. Absent if the user asked for it, now or earlier.
    by: Option<Rc<Distribution>>,
    /// For one of the [`CEILINGS`], the native package that it avoids.
    avoids: Option<&'static str>,
}

impl Edge {
    fn new(requirement: Requirement, by: Option<Rc<Distribution>>) -> Self {
        Self { requirement, by, avoids: None }
    }

    fn ceiling((name, versions, native): (&str, &str, &'static str)) -> Option<Self> {
        let requirement = Requirement::new(ProjectName::parse(name)?, versions.parse().ok()?);
        Some(Self { requirement, by: None, avoids: Some(native) })
    }

    fn constraint(&self) -> Constraint {
        let sandbox = self.avoids.map(|native| format!("this sandbox, which cannot run {native},"));
        Constraint {
            requirement: self.requirement.to_string(),
            required_by: self.by.as_ref().map(ToString::to_string).or(sandbox),
        }
    }

    /// The downloaded wheel that has this requirement. Ruling it out would remove the requirement.
    fn culprit(&self) -> Option<Rc<Distribution>> {
        self.by.clone().filter(|by| matches!(by.origin, Origin::Wheel(_)))
    }
}

/// The version that an attempt has chosen for one package.
pub(super) struct Choice {
    pub(super) distribution: Rc<Distribution>,
    /// The first requirement that named it.
    wanted: Requirement,
    /// The extras whose dependencies have been followed. The empty string is the package itself.
    extras: BTreeSet<String>,
}

/// Why one attempt ended without a solution.
enum AttemptError {
    /// A version that was chosen earlier in the attempt does not meet this requirement.
    ChosenTooSoon(Edge),
    Conflict {
        culprit: Option<Rc<Distribution>>,
        conflict: Conflict,
    },
    /// Another attempt would not help.
    Fatal(Cause),
}

impl From<Cause> for AttemptError {
    fn from(cause: Cause) -> Self {
        Self::Fatal(cause)
    }
}

pub(super) struct Resolver<'a> {
    context: &'a InstallContext<'a>,
    python: &'a GuestPython,
    pub(super) installed: Vec<Rc<Distribution>>,
    index: Index,
    /// The ceilings, and requirements that ended an earlier attempt. Each attempt applies them all.
    remembered: Vec<Edge>,
    ruled_out: Vec<(Rc<Distribution>, Conflict)>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(context: &'a InstallContext<'a>, python: &'a GuestPython) -> Result<Self> {
        Ok(Self {
            context,
            python,
            installed: Distribution::installed(&context.packages)?
                .into_values()
                .map(Rc::new)
                .collect(),
            index: Index::default(),
            remembered: CEILINGS.into_iter().filter_map(Edge::ceiling).collect(),
            ruled_out: Vec::new(),
        })
    }

    pub(super) fn resolve(
        &mut self,
        wanted: &Requirement,
    ) -> Result<BTreeMap<ProjectName, Choice>> {
        for _ in 0..MAX_ATTEMPTS {
            match self.attempt(wanted) {
                Ok(chosen) => return Ok(chosen),
                Err(AttemptError::Fatal(cause)) => return Err(cause),
                Err(AttemptError::ChosenTooSoon(edge)) => {
                    let Requirement { name, versions, .. } = &edge.requirement;
                    self.forget_edges_from(|by| {
                        by.name == *name && !versions.contains(&by.version)
                    });
                    self.remembered.push(edge);
                }
                Err(AttemptError::Conflict { culprit: Some(culprit), conflict })
                    if self.ruled_out.len() < MAX_RULED_OUT =>
                {
                    self.forget_edges_from(|by| std::ptr::eq(by, &*culprit));
                    self.ruled_out.push((culprit, conflict));
                }
                Err(AttemptError::Conflict { conflict, .. }) => {
                    return Err(Cause::Conflict(
                        self.ruled_out.first().map_or(conflict, |(_, first)| first.clone()),
                    ));
                }
            }
        }
        Err(Cause::NoSolution)
    }

    /// If a newer version than `choice` exists, a notice of why it was not chosen.
    pub(super) fn passed_over(&self, choice: &Choice) -> Option<InstallNotice> {
        let Distribution { name, version, .. } = &*choice.distribution;
        let (newest, published_as) =
            self.index.newest(&choice.wanted).filter(|(newest, _)| *newest > version)?;
        let ruled_out =
            self.ruled_out.iter().find(|(out, _)| out.name == *name && out.version == *newest);
        let excluding =
            self.remembered_for(name).find(|edge| !edge.requirement.versions.contains(newest));
        let obstacle = match (ruled_out, excluding) {
            (Some((_, conflict)), _) => Obstacle::Conflict(conflict.clone()),
            (None, Some(edge)) => Obstacle::ExcludedBy(edge.constraint()),
            (None, None) => Obstacle::PublishedAs(published_as),
        };
        Some(InstallNotice::PassedOver {
            newest: Release::new(name, newest),
            chosen: version.to_string(),
            obstacle,
        })
    }

    fn forget_edges_from(&mut self, is_gone: impl Fn(&Distribution) -> bool) {
        self.remembered.retain(|edge| !edge.by.as_deref().is_some_and(&is_gone));
    }

    fn remembered_for(&self, name: &ProjectName) -> impl Iterator<Item = &Edge> {
        self.remembered.iter().filter(move |edge| edge.requirement.name == *name)
    }

    fn attempt(
        &mut self,
        wanted: &Requirement,
    ) -> Result<BTreeMap<ProjectName, Choice>, AttemptError> {
        let asked = |requirement| Edge::new(requirement, None);
        let any_version = |kept: &Rc<Distribution>| {
            asked(Requirement::new(kept.name.clone(), VersionSpecifiers::empty()))
        };
        let mut chosen = BTreeMap::new();
        // Installed packages are walked second, so that the new request can replace them.
        for mut level in
            [vec![asked(wanted.clone())], self.installed.iter().map(any_version).collect()]
        {
            while !level.is_empty() {
                self.fetch(&level, &chosen)?;
                let mut next = Vec::new();
                for edge in level {
                    self.context.check_stop()?;
                    next.extend(self.meet(edge, &mut chosen)?);
                }
                level = next;
            }
        }
        Ok(chosen)
    }

    /// `requirement` without the versions that earlier attempts have excluded.
    fn narrowed(&self, requirement: &Requirement) -> Requirement {
        let name = &requirement.name;
        let remembered =
            self.remembered_for(name).flat_map(|edge| edge.requirement.versions.iter());
        let ruled_out = self.ruled_out.iter().filter(|(out, _)| out.name == *name);
        let excluded =
            ruled_out.map(|(out, _)| VersionSpecifier::not_equals_version(out.version.clone()));
        Requirement::new(
            name.clone(),
            requirement.versions.iter().chain(remembered).cloned().chain(excluded).collect(),
        )
    }

    /// The best version that needs no new download. A built-in one is taken whether or not it fits.
    fn available_locally(&self, requirement: &Requirement) -> Option<Rc<Distribution>> {
        let Requirement { name, versions, .. } = self.narrowed(requirement);
        let fits =
            |known: &&Rc<Distribution>| known.name == name && versions.contains(&known.version);
        let built_in = self.python.built_in.iter().find(|known| known.name == name);
        let downloaded =
            || self.index.wheels.iter().filter(fits).max_by_key(|wheel| &wheel.version);
        built_in.or_else(|| self.installed.iter().find(fits)).or_else(downloaded).cloned()
    }

    /// Downloads the wheels that one level of the walk lacks, in as few runs of pip as possible.
    fn fetch(
        &mut self,
        level: &[Edge],
        chosen: &BTreeMap<ProjectName, Choice>,
    ) -> Result<(), AttemptError> {
        let mut first = BTreeMap::new();
        for edge in level.iter().filter(|edge| !chosen.contains_key(&edge.requirement.name)) {
            first.entry(&edge.requirement.name).or_insert(edge);
        }
        first.retain(|_, edge| self.available_locally(&edge.requirement).is_none());
        if self.index.wheels.len() + first.len() > MAX_PACKAGES {
            return Err(Cause::TooManyPackages { limit: MAX_PACKAGES }.into());
        }
        let wanted: Vec<_> = first.values().map(|edge| self.narrowed(&edge.requirement)).collect();
        let Some(name) = self.index.fetch(self.context, &self.python.version, &wanted)? else {
            return Ok(());
        };
        Err(match first.get(&name) {
            Some(edge) => self.explain_missing(edge),
            None => {
                Cause::NotInIndex(Constraint { requirement: name.to_string(), required_by: None })
                    .into()
            }
        })
    }

    fn explain_missing(&self, edge: &Edge) -> AttemptError {
        let (name, constraint) = (&edge.requirement.name, edge.constraint());
        let Some((version, published_as)) = self.index.newest(&edge.requirement) else {
            return Cause::NotInIndex(constraint).into();
        };
        let rivals: Vec<&Edge> = self.remembered_for(name).collect();
        if rivals.is_empty() && self.ruled_out.iter().all(|(out, _)| out.name != *name) {
            let release = Release::new(name, version);
            return Cause::NoUsableWheel { constraint, release, published_as }.into();
        }
        let all = || rivals.iter().copied().chain([edge]);
        AttemptError::Conflict {
            culprit: all().find_map(Edge::culprit),
            conflict: Conflict::Between(all().map(Edge::constraint).collect()),
        }
    }

    /// Chooses a version for one requirement, and gives the dependencies that this adds.
    fn meet(
        &self,
        edge: Edge,
        chosen: &mut BTreeMap<ProjectName, Choice>,
    ) -> Result<Vec<Edge>, AttemptError> {
        let Requirement { name, extras, versions } = &edge.requirement;
        let known = chosen.get(name).map(|choice| choice.distribution.clone());
        let distribution = known
            .or_else(|| self.available_locally(&edge.requirement))
            .ok_or_else(|| Cause::WrongWheel { requirement: edge.requirement.to_string() })?;
        let is_built_in = distribution.origin == Origin::BuiltIn;
        if !versions.contains(&distribution.version) {
            return Err(if is_built_in {
                let conflict = Conflict::WithBuiltIn {
                    constraint: edge.constraint(),
                    built_in: distribution.release(),
                };
                AttemptError::Conflict { culprit: edge.culprit(), conflict }
            } else {
                AttemptError::ChosenTooSoon(edge)
            });
        }
        let choice = chosen.entry(name.clone()).or_insert_with(|| Choice {
            distribution: distribution.clone(),
            wanted: edge.requirement.clone(),
            // A built-in package's own dependencies are built in too.
            extras: is_built_in.then(String::new).into_iter().collect(),
        });
        let mut edges = Vec::new();
        for extra in extras.iter().map(String::as_str).chain([""]) {
            if choice.extras.insert(extra.into()) {
                let environment = Environment { python_version: &self.python.version, extra };
                let requirements = distribution.requirements(environment)?.into_iter();
                edges.extend(
                    requirements
                        .map(|requirement| Edge::new(requirement, Some(distribution.clone()))),
                );
            }
        }
        Ok(edges)
    }
}
