//! Says why a request cannot be met, and why a newer release was passed over.
//!
//! PubGrub's own report goes through every version that it tried. This follows only the newest, to
//! the one fault or the two requirements that are to blame. It fetches nothing.

use std::cell::Ref;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use pep440_rs::Version;
use pubgrub::{DerivationTree, External, NoSolutionError};

use super::distribution::Distribution;
use super::requirement::{ProjectName, Requirement};
use super::resolve::{Node, Resolver, Solution, Tried};
use crate::packages::{
    Cause, Chain, Conflict, Constraint, InstallNotice, Obstacle, OlderReleases, Release,
};

/// The most requirements that a refusal lists.
const MAX_LISTED: usize = 10;

/// A requirement, and the release that has it unless the user asked for it.
#[derive(Clone)]
struct Edge {
    requirement: Requirement,
    by: Option<String>,
}

impl Edge {
    fn constraint(&self) -> Constraint {
        self.requirement.constraint(self.by.clone())
    }

    fn excludes(&self, other: &Self) -> bool {
        self.requirement.name == other.requirement.name
            && self.requirement.range().is_disjoint(&other.requirement.range())
    }
}

pub(super) struct Explainer<'a> {
    resolver: &'a Resolver<'a>,
    tried: Ref<'a, Tried>,
    /// The results of [`Self::fault_of`].
    faults: BTreeMap<(Node, Version), Option<Chain>>,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(resolver: &'a Resolver<'a>) -> Self {
        Self { resolver, tried: resolver.tried.borrow(), faults: BTreeMap::new() }
    }

    pub(super) fn refusal(mut self, proof: &NoSolutionError<Resolver<'_>>) -> Cause {
        for edge in self.asked() {
            if let Some(chain) = self.why_unmet(&edge) {
                let older = match chain.cause.root() {
                    Cause::IndexUnreachable(why) => return Cause::IndexUnreachable(why.clone()),
                    // The earlier releases were not built, so nothing is known of them.
                    Cause::NotBuilt { .. } => OlderReleases::default(),
                    _ => self.older_releases(&edge.requirement),
                };
                return Cause::Blocked { chain, older };
            }
        }
        let edges = self.edges_in(proof);
        let mut pairs = edges.iter().flat_map(|one| edges.iter().map(move |other| (one, other)));
        Cause::Conflict(match pairs.find(|(one, other)| one.excludes(other)) {
            Some((one, other)) => Conflict::Between(one.constraint(), other.constraint()),
            None => Conflict::Among(edges.iter().take(MAX_LISTED).map(Edge::constraint).collect()),
        })
    }

    /// Tells of each release that was passed over, and of each extra that does not exist.
    pub(super) fn notices(mut self, solution: &Solution) -> Vec<InstallNotice> {
        let (edges, mut told) = (self.edges_of_solution(solution), BTreeSet::new());
        let mut notices = Vec::new();
        for edge in &edges {
            let Requirement { name, extras, .. } = &edge.requirement;
            let Some(chosen) = solution.get(name) else { continue };
            if told.insert(name) {
                notices.extend(self.passed_over(chosen, &edge.requirement, &edges, solution));
            }
            let unknown = extras.iter().filter(|extra| !chosen.extras.contains(extra));
            for extra in unknown.filter(|_| edge.by.is_none()) {
                let (package, extra) = (chosen.release(), extra.clone());
                notices.push(InstallNotice::UnknownExtra { package, extra });
            }
        }
        notices
    }

    fn asked(&self) -> Vec<Edge> {
        let requirements = self.resolver.requests.iter().map(|it| it.requirement.clone());
        requirements.map(|requirement| Edge { requirement, by: None }).collect()
    }

    /// None, unless the release has been tried and is usable in itself.
    fn edges_of(&self, node: &Node, version: &Version) -> Vec<Edge> {
        let needs = self.tried.get(node).and_then(|versions| versions.get(version)?.as_ref().ok());
        let by = Some(format!("{node} {version}"));
        let edge = |it: &Requirement| Edge { requirement: it.clone(), by: by.clone() };
        needs.into_iter().flatten().map(edge).collect()
    }

    /// Why a release cannot be used whatever else is chosen, if the search has shown that.
    fn fault_of(&mut self, node: Node, version: &Version) -> Option<Chain> {
        let key = (node, version.clone());
        if let Some(known) = self.faults.get(&key) {
            return known.clone();
        }
        // A cycle of dependencies comes back to this entry.
        self.faults.insert(key.clone(), None);
        let fault = match self.tried.get(&key.0)?.get(version)? {
            Err(chain) => Some(chain.clone()),
            Ok(_) => self.edges_of(&key.0, version).iter().find_map(|edge| self.why_unmet(edge)),
        };
        self.faults.insert(key, fault.clone());
        fault
    }

    fn fault_with_extras(&mut self, requirement: &Requirement, version: &Version) -> Option<Chain> {
        Node::all_of(requirement).find_map(|node| self.fault_of(node, version))
    }

    /// If no usable release meets the requirement, what is wrong with the newest.
    fn why_unmet(&mut self, edge: &Edge) -> Option<Chain> {
        let (requirement, constraint) = (&edge.requirement, edge.constraint());
        let (name, range) = (&requirement.name, requirement.range());
        let lead_to = |chain: Chain| match edge.by {
            Some(_) => chain.after(edge.constraint()),
            None => chain,
        };
        if let Some(built_in) = self.resolver.built_in(name) {
            if range.contains(&built_in.version) {
                return self.fault_with_extras(requirement, &built_in.version).map(lead_to);
            }
            let conflict = Conflict::WithBuiltIn { constraint, built_in: built_in.release() };
            return Some(Cause::Conflict(conflict).into());
        }
        let project = self.resolver.listed(name)?;
        let installed = self.resolver.installed(name).map(|installed| &installed.version);
        let mut versions = project.candidates(requirement).versions;
        versions.extend(installed.filter(|version| range.contains(version)));
        let faults = versions.iter().map(|version| self.fault_with_extras(requirement, version));
        if let Some(newest) = faults.collect::<Option<Vec<_>>>()?.into_iter().next() {
            return Some(lead_to(newest));
        }
        let mut listed = project.releases.keys().rev();
        Some(match (&project.unreachable, listed.clone().find(|it| range.contains(it))) {
            (Some(why), _) => Cause::IndexUnreachable(why.clone()).into(),
            (None, Some(yanked)) => lead_to(Cause::Withdrawn(Release::new(name, yanked)).into()),
            (None, None) => {
                let newest = listed.clone().find(|it| !it.any_prerelease()).or(listed.next());
                Cause::NotInIndex { constraint, newest: newest.map(ToString::to_string) }.into()
            }
        })
    }

    fn older_releases(&self, requirement: &Requirement) -> OlderReleases {
        let project = self.resolver.listed(&requirement.name);
        let candidates = project.as_ref().map(|project| project.candidates(requirement));
        candidates.map_or_else(OlderReleases::default, |candidates| OlderReleases {
            tried_back_to: candidates.versions.iter().skip(1).last().map(ToString::to_string),
            has_ancient: candidates.has_ancient,
        })
    }

    /// The requirements that the proof rests on. Of a package's releases, only the newest speaks.
    fn edges_in(&self, proof: &NoSolutionError<Resolver<'_>>) -> Vec<Edge> {
        let mut newest = BTreeMap::<(&Node, &ProjectName), &Version>::new();
        let (mut steps, mut seen) = (vec![proof], BTreeSet::new());
        while let Some(step) = steps.pop() {
            match step {
                DerivationTree::Derived(derived) => {
                    if derived.shared_id.is_none_or(|id| seen.insert(id)) {
                        steps.extend([&*derived.cause1, &*derived.cause2]);
                    }
                }
                DerivationTree::External(External::FromDependencyOf(
                    by,
                    range,
                    Node::Package { name, .. },
                    _,
                )) => {
                    let tried = self.tried.get(by).into_iter().flat_map(BTreeMap::keys);
                    if let Some(version) = tried.rev().find(|version| range.contains(version)) {
                        let known = newest.entry((by, name)).or_insert(version);
                        *known = Ord::max(version, known);
                    }
                }
                DerivationTree::External(_) => {}
            }
        }
        let edges = newest.into_iter().flat_map(|((by, name), version)| {
            let all = if *by == Node::Request { self.asked() } else { self.edges_of(by, version) };
            all.into_iter().filter(move |edge| edge.requirement.name == *name)
        });
        edges.collect()
    }

    /// The requirements in force, from what was asked for outwards, and then the other packages'.
    fn edges_of_solution(&self, solution: &Solution) -> Vec<Edge> {
        let plain = |name: &ProjectName| Node::Package { name: name.clone(), extra: String::new() };
        let (mut edges, mut seen) = (self.asked(), BTreeSet::new());
        let mut queue: VecDeque<_> =
            edges.iter().flat_map(|edge| Node::all_of(&edge.requirement)).collect();
        let mut others = solution.keys().map(plain);
        while let Some(node) = queue.pop_front().or_else(|| others.next()) {
            if let Node::Package { name, .. } = &node
                && let Some(chosen) = solution.get(name)
                && seen.insert(node.clone())
            {
                let more = self.edges_of(&node, &chosen.version);
                queue.extend(more.iter().flat_map(|edge| Node::all_of(&edge.requirement)));
                edges.extend(more);
            }
        }
        edges
    }

    /// `wanted` is the first requirement that named the package.
    fn passed_over(
        &mut self,
        chosen: &Distribution,
        wanted: &Requirement,
        edges: &[Edge],
        solution: &Solution,
    ) -> Option<InstallNotice> {
        let project = self.resolver.listed(&chosen.name)?;
        let candidates = project.candidates(wanted).versions;
        let newest =
            candidates.into_iter().find(|it| !it.any_prerelease() && **it > chosen.version)?;
        let mut rivals = edges.iter().filter(|edge| edge.requirement.name == chosen.name);
        let obstacle = if let Some(chain) = self.fault_with_extras(wanted, newest) {
            Obstacle::Unusable(chain)
        } else if let Some(rival) = rivals.find(|it| !it.requirement.range().contains(newest)) {
            Obstacle::ExcludedBy(rival.constraint())
        } else {
            let mut own = Node::all_of(wanted).flat_map(|node| self.edges_of(&node, newest));
            let clash = own.find_map(|edge| clash(&edge, chosen, edges, solution));
            clash.map_or(Obstacle::DoesNotFit, |it| Obstacle::Unusable(Cause::Conflict(it).into()))
        };
        let newest = Release::new(&chosen.name, newest);
        Some(InstallNotice::PassedOver { newest, chosen: chosen.version.to_string(), obstacle })
    }
}

/// How the solution, which has `edges`, breaks a requirement of a newer release than `chosen`.
fn clash(
    edge: &Edge,
    chosen: &Distribution,
    edges: &[Edge],
    solution: &Solution,
) -> Option<Conflict> {
    let other = solution.get(&edge.requirement.name)?;
    if edge.requirement.range().contains(&other.version) {
        return None;
    }
    let own = Some(chosen.to_string());
    Some(match edges.iter().find(|rival| rival.by != own && rival.excludes(edge)) {
        Some(rival) => Conflict::Between(edge.constraint(), rival.constraint()),
        None => Conflict::WithChosen { constraint: edge.constraint(), chosen: other.release() },
    })
}
