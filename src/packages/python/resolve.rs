//! Chooses one version of each Python package, so that every requirement is met.
//!
//! PubGrub does the search. This tells it which versions there are, which to try first, and what
//! each needs. A release that cannot run in the guest is simply unavailable, so whatever depends on
//! it gives way to an older release too.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use pep440_rs::{Version, VersionSpecifiers};
use pubgrub::{
    Dependencies, DependencyProvider, PackageResolutionStatistics, PubGrubError, Ranges,
};

use super::distribution::{Distribution, Origin};
use super::explain::Explainer;
use super::marker::Environment;
use super::project::Project;
use super::requirement::{ProjectName, Requirement};
use super::{GuestPython, PythonRequest, misbehaving};
use crate::packages::{Cause, Chain, Result};

/// A release, or why it cannot be used.
pub(super) type Verdict = Result<Rc<Distribution>, Chain>;
pub(super) type Solution = BTreeMap<ProjectName, Rc<Distribution>>;

/// Where releases come from. An error of any method ends the install.
pub(super) trait Catalog {
    fn check_stop(&self) -> Result<()>;
    fn project(&self, name: &ProjectName) -> Result<Rc<Project>>;
    /// May give only the release's metadata.
    fn describe(&self, name: &ProjectName, version: &Version) -> Result<Verdict>;
    /// Gets the release's wheel. From then on `describe` gives this verdict.
    fn fetch(&self, name: &ProjectName, version: &Version) -> Result<Verdict>;
}

/// What PubGrub chooses a version of.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    /// It has one version, which needs what was asked for and what is installed.
    Request,
    /// With an extra, it needs the plain package at the same version. The empty string is none.
    Package { name: ProjectName, extra: String },
}

impl Node {
    /// The package that `requirement` names, and then each of its extras.
    pub(super) fn all_of(requirement: &Requirement) -> impl Iterator<Item = Self> {
        let extras = [String::new()].into_iter().chain(requirement.extras.iter().cloned());
        extras.map(|extra| Self::Package { name: requirement.name.clone(), extra })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request => f.write_str("the request"),
            Self::Package { name, extra } if extra.is_empty() => name.fmt(f),
            Self::Package { name, extra } => write!(f, "{name}[{extra}]"),
        }
    }
}

/// What is known of one project from the requirements that have named it so far.
struct Demand {
    /// How many projects were named before it.
    rank: usize,
    /// Those whose candidates are not in `candidates` yet, since the project has not been listed.
    requirements: Vec<Requirement>,
    project: Option<Rc<Project>>,
    /// Whether a release is too old, or a pre-release will do, depends on who asks. These are the
    /// releases that any requirement would take.
    candidates: BTreeSet<Version>,
}

impl Demand {
    /// Gives whether there are new candidates.
    fn update_candidates(&mut self) -> bool {
        let Some(project) = &self.project else { return false };
        let before = self.candidates.len();
        for requirement in self.requirements.drain(..) {
            self.candidates.extend(project.candidates(&requirement).versions.into_iter().cloned());
        }
        self.candidates.len() > before
    }
}

/// What each release that has been tried needs, or why it cannot be used.
pub(super) type Tried = BTreeMap<Node, BTreeMap<Version, Result<Vec<Requirement>, Chain>>>;

pub(super) struct Resolver<'a> {
    catalog: &'a dyn Catalog,
    python: &'a GuestPython,
    installed: &'a [Rc<Distribution>],
    pub(super) requests: &'a [PythonRequest],
    demands: RefCell<BTreeMap<ProjectName, Demand>>,
    /// Whether a project has gained candidates since the search began, which may have missed them.
    has_new_candidates: Cell<bool>,
    pub(super) tried: RefCell<Tried>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        catalog: &'a dyn Catalog,
        python: &'a GuestPython,
        installed: &'a [Rc<Distribution>],
        requests: &'a [PythonRequest],
    ) -> Self {
        let (demands, has_new_candidates, tried) = Default::default();
        Self { catalog, python, installed, requests, demands, has_new_candidates, tried }
    }

    /// Each package of the solution is built in, installed, or a wheel that has been checked.
    pub(super) fn resolve(&self) -> Result<Solution> {
        loop {
            self.has_new_candidates.set(false);
            let chosen = match pubgrub::resolve(self, Node::Request, Version::new([0])) {
                Ok(chosen) => chosen,
                Err(PubGrubError::NoSolution(_)) if self.has_new_candidates.get() => continue,
                Err(PubGrubError::NoSolution(proof)) => {
                    return Err(Explainer::new(self).refusal(&proof));
                }
                Err(
                    PubGrubError::ErrorRetrievingDependencies { source, .. }
                    | PubGrubError::ErrorChoosingVersion { source, .. }
                    | PubGrubError::ErrorInShouldCancel(source),
                ) => return Err(source),
            };
            let (mut solution, mut is_final) = (Solution::new(), true);
            for (node, version) in chosen {
                let Node::Package { name, .. } = node else { continue };
                match self.describe(&name, &version)? {
                    Ok(found) if found.origin != Origin::Index => {
                        drop(solution.insert(name, found))
                    }
                    // The wheel may hold what its metadata did not tell, such as native code.
                    _ => {
                        is_final = false;
                        self.catalog.fetch(&name, &version).map(drop)?;
                    }
                }
            }
            if is_final {
                return Ok(solution);
            }
        }
    }

    pub(super) fn built_in(&self, name: &ProjectName) -> Option<&Rc<Distribution>> {
        self.python.built_in.iter().find(|known| known.name == *name)
    }

    pub(super) fn installed(&self, name: &ProjectName) -> Option<&Rc<Distribution>> {
        self.installed.iter().find(|known| known.name == *name)
    }

    /// The project's listing, if the search has needed it.
    pub(super) fn listed(&self, name: &ProjectName) -> Option<Rc<Project>> {
        self.demands.borrow().get(name)?.project.clone()
    }

    fn requests_for(&self, name: &ProjectName) -> impl Iterator<Item = &PythonRequest> {
        self.requests.iter().filter(move |request| request.requirement.name == *name)
    }

    fn describe(&self, name: &ProjectName, version: &Version) -> Result<Verdict> {
        if let Err(cause) = misbehaving::check(name, version, &self.python.version) {
            return Ok(Err(cause.into()));
        }
        let present = self.built_in(name).or(self.installed(name));
        match present.filter(|present| present.version == *version) {
            Some(present) => Ok(Ok(present.clone())),
            None => self.catalog.describe(name, version),
        }
    }

    fn requirements(
        &self,
        node: &Node,
        version: &Version,
    ) -> Result<Result<Vec<Requirement>, Chain>> {
        let Node::Package { name, extra } = node else {
            let asked = self.requests.iter().map(|request| request.requirement.clone());
            // One that misbehaves is replaced if it is needed, but holds up no other install.
            let kept = (self.installed.iter())
                .filter(|it| {
                    misbehaving::check(&it.name, &it.version, &self.python.version).is_ok()
                })
                .map(|it| Requirement::new(it.name.clone(), VersionSpecifiers::empty()));
            return Ok(Ok(asked.chain(kept).collect()));
        };
        Ok(self.describe(name, version)?.and_then(|found| {
            // A built-in package's own dependencies are built in too.
            if found.origin == Origin::BuiltIn && extra.is_empty() {
                return Ok(Vec::new());
            }
            Ok(found.requirements(Environment { python_version: &self.python.version, extra })?)
        }))
    }

    fn note_demand(&self, requirement: &Requirement) {
        let mut demands = self.demands.borrow_mut();
        let (rank, (requirements, project, candidates)) = (demands.len(), Default::default());
        let new = Demand { rank, requirements, project, candidates };
        let demand = demands.entry(requirement.name.clone()).or_insert(new);
        demand.requirements.push(requirement.clone());
        if demand.update_candidates() {
            self.has_new_candidates.set(true);
        }
    }

    /// The newest candidate within `range`. A final release that is not yanked comes before any other.
    fn newest(&self, name: &ProjectName, range: &Ranges<Version>) -> Result<Option<Version>> {
        let project = self.catalog.project(name)?;
        let mut demands = self.demands.borrow_mut();
        let Some(demand) = demands.get_mut(name) else { return Ok(None) };
        demand.project = Some(project.clone());
        demand.update_candidates();
        let mut fitting = demand.candidates.iter().rev().filter(|version| range.contains(version));
        let is_plain = |version: &&Version| {
            !version.any_prerelease()
                && project.releases.get(version).is_some_and(|it| !it.is_yanked)
        };
        Ok(fitting.clone().find(is_plain).or_else(|| fitting.next()).cloned())
    }
}

/// Packages that are settled first get their best version. The least urgent sorts first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    NewDependency,
    Installed,
    AskedFor,
    /// There is nothing to choose, and it may show at no cost that a choice was wrong.
    BuiltIn,
}

impl DependencyProvider for Resolver<'_> {
    type P = Node;
    type V = Version;
    type VS = Ranges<Version>;
    /// Among equals, the one that was named first, and a package before its extras.
    type Priority = (Urgency, Reverse<usize>, bool);
    /// The reasons are kept in `tried`.
    type M = &'static str;
    type Err = Cause;

    fn prioritize(
        &self,
        node: &Node,
        _: &Self::VS,
        _: &PackageResolutionStatistics,
    ) -> Self::Priority {
        let Node::Package { name, extra } = node else {
            return (Urgency::BuiltIn, Reverse(0), true);
        };
        let urgency = if self.built_in(name).is_some() {
            Urgency::BuiltIn
        } else if self.requests_for(name).next().is_some() {
            Urgency::AskedFor
        } else if self.installed(name).is_some() {
            Urgency::Installed
        } else {
            Urgency::NewDependency
        };
        let rank = self.demands.borrow().get(name).map_or(0, |demand| demand.rank);
        (urgency, Reverse(rank), extra.is_empty())
    }

    fn choose_version(&self, node: &Node, range: &Self::VS) -> Result<Option<Version>> {
        let fitting = |version: &Version| Some(version.clone()).filter(|it| range.contains(it));
        let Node::Package { name, .. } = node else { return Ok(fitting(&Version::new([0]))) };
        if let Some(built_in) = self.built_in(name) {
            return Ok(fitting(&built_in.version));
        }
        let installed = self.installed(name).and_then(|installed| fitting(&installed.version));
        if installed.is_some() && !self.requests_for(name).any(|request| request.upgrades) {
            return Ok(installed);
        }
        Ok(self.newest(name, range)?.max(installed))
    }

    fn get_dependencies(
        &self,
        node: &Node,
        version: &Version,
    ) -> Result<Dependencies<Node, Self::VS, Self::M>> {
        let found = self.requirements(node, version)?;
        let mut tried = self.tried.borrow_mut();
        tried.entry(node.clone()).or_default().insert(version.clone(), found.clone());
        let Ok(requirements) = found else { return Ok(Dependencies::Unavailable("unusable")) };
        let mut needs = BTreeMap::new();
        if let Node::Package { name, .. } = node {
            let plain = Node::Package { name: name.clone(), extra: String::new() };
            needs.insert(plain, Ranges::singleton(version.clone()));
        }
        for requirement in &requirements {
            self.note_demand(requirement);
            for needed in Node::all_of(requirement) {
                let range = needs.entry(needed).or_insert_with(Ranges::full);
                *range = range.intersection(&requirement.range());
            }
        }
        Ok(match needs.remove(node) {
            Some(own) if !own.contains(version) => Dependencies::Unavailable("it excludes itself"),
            _ => Dependencies::Available(needs.into_iter().collect()),
        })
    }

    fn should_cancel(&self) -> Result<()> {
        self.catalog.check_stop()
    }
}
