//! Chooses one version of each Python package, so that every requirement is met.
//!
//! Each attempt walks the dependencies from the top, and takes what is built in, else what is
//! installed, else the newest wheel. A requirement that an earlier choice breaks is remembered for
//! the next attempt. One that cannot be met rules out the version that has it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pep440_rs::{VersionSpecifier, VersionSpecifiers};

use super::distribution::{BuiltIn, Distribution, Origin};
use super::index::{Form, Index};
use super::requirement::{Name, Requirement};
use crate::packages::{Failure, MOST_PACKAGES, Result, Site};

const MOST_ATTEMPTS: usize = 100;
/// Each costs a download, and an answer much further back is rarely the one that was wanted.
const MOST_RULED_OUT: usize = 10;

#[derive(Clone)]
struct Need {
    requirement: Requirement,
    /// Absent for what was asked for, now or earlier.
    by: Option<Rc<Distribution>>,
}

impl Need {
    fn describe(&self) -> String {
        match &self.by {
            Some(by) => format!("{by} needs {}", self.requirement),
            None => format!("{} was asked for", self.requirement),
        }
    }

    /// The download that could be given up to be rid of this need.
    fn culprit(&self) -> Option<Rc<Distribution>> {
        self.by.clone().filter(|by| matches!(by.origin, Origin::Wheel(_)))
    }
}

pub(super) struct Choice {
    pub(super) distribution: Rc<Distribution>,
    /// The first requirement that named it.
    wanted: Requirement,
    /// Those whose dependencies have been followed. The empty one stands for the package itself.
    extras: BTreeSet<String>,
}

enum Setback {
    ChosenTooSoon(Need),
    Conflict { culprit: Option<Rc<Distribution>>, why: String },
    Failed(Failure),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub(super) struct Resolver<'a> {
    site: &'a Site<'a>,
    built_in: Vec<Rc<Distribution>>,
    pub(super) installed: Vec<Rc<Distribution>>,
    index: Index,
    remembered: Vec<Need>,
    ruled_out: Vec<(Rc<Distribution>, String)>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(site: &'a Site<'a>, built_in: BuiltIn) -> Result<Self> {
        Ok(Self {
            site,
            built_in: built_in.0.into_iter().map(Rc::new).collect(),
            installed: Distribution::installed(site)?.into_values().map(Rc::new).collect(),
            index: Index::default(),
            remembered: Vec::new(),
            ruled_out: Vec::new(),
        })
    }

    pub(super) fn resolve(&mut self, wanted: &Requirement) -> Result<BTreeMap<Name, Choice>> {
        for _ in 0..MOST_ATTEMPTS {
            match self.attempt(wanted) {
                Ok(chosen) => return Ok(chosen),
                Err(Setback::Failed(failure)) => return Err(failure),
                Err(Setback::ChosenTooSoon(need)) => {
                    let Requirement { name, versions, .. } = &need.requirement;
                    self.forget_needs_of(|by| by.name == *name && !versions.contains(&by.version));
                    self.remembered.push(need);
                }
                Err(Setback::Conflict { culprit: Some(culprit), why })
                    if self.ruled_out.len() < MOST_RULED_OUT =>
                {
                    self.forget_needs_of(|by| std::ptr::eq(by, &*culprit));
                    self.ruled_out.push((culprit, why));
                }
                Err(Setback::Conflict { why, .. }) => {
                    return Err(Failure::Conflict(
                        self.ruled_out.first().map_or(why, |(_, first)| first.clone()),
                    ));
                }
            }
        }
        Err(Failure::Conflict(
            "no versions of its dependencies were found that fit together".into(),
        ))
    }

    /// A sentence on the newer version that `choice` stands in for, if there is one.
    pub(super) fn passed_over(&self, choice: &Choice) -> Option<String> {
        let Distribution { name, version, .. } = &*choice.distribution;
        let (newest, form) =
            self.index.newest(&choice.wanted).filter(|(newest, _)| *newest > version)?;
        let ruled_out =
            self.ruled_out.iter().find(|(out, _)| out.name == *name && out.version == *newest);
        let excluding =
            self.remembered_for(name).find(|need| !need.requirement.versions.contains(newest));
        let why = match (ruled_out, excluding) {
            (Some((_, why)), _) => why.clone(),
            (None, Some(need)) => need.describe(),
            (None, None) => format!("it {}", form.obstacle()),
        };
        Some(format!("{name} {newest} was passed over for {version}: {why}."))
    }

    fn forget_needs_of(&mut self, is_gone: impl Fn(&Distribution) -> bool) {
        self.remembered.retain(|need| !need.by.as_deref().is_some_and(&is_gone));
    }

    fn remembered_for(&self, name: &Name) -> impl Iterator<Item = &Need> {
        self.remembered.iter().filter(move |need| need.requirement.name == *name)
    }

    fn attempt(
        &mut self,
        wanted: &Requirement,
    ) -> std::result::Result<BTreeMap<Name, Choice>, Setback> {
        let asked = |requirement| Need { requirement, by: None };
        let any_version = |kept: &Rc<Distribution>| {
            asked(Requirement::new(kept.name.clone(), VersionSpecifiers::empty()))
        };
        let mut chosen = BTreeMap::new();
        // What is installed comes second, so that it makes way for what is asked for now.
        for mut level in
            [vec![asked(wanted.clone())], self.installed.iter().map(any_version).collect()]
        {
            while !level.is_empty() {
                self.fetch(&level, &chosen)?;
                let mut next = Vec::new();
                for need in level {
                    self.site.go_on()?;
                    next.extend(self.meet(need, &mut chosen)?);
                }
                level = next;
            }
        }
        Ok(chosen)
    }

    /// `requirement`, with all that earlier attempts have shown.
    fn narrowed(&self, requirement: &Requirement) -> Requirement {
        let name = &requirement.name;
        let remembered =
            self.remembered_for(name).flat_map(|need| need.requirement.versions.iter());
        let ruled_out = self.ruled_out.iter().filter(|(out, _)| out.name == *name);
        let excluded =
            ruled_out.map(|(out, _)| VersionSpecifier::not_equals_version(out.version.clone()));
        Requirement::new(
            name.clone(),
            requirement.versions.iter().chain(remembered).cloned().chain(excluded).collect(),
        )
    }

    /// The version to take that needs no download. A built-in one is taken whether or not it fits.
    fn at_hand(&self, requirement: &Requirement) -> Option<Rc<Distribution>> {
        let Requirement { name, versions, .. } = self.narrowed(requirement);
        let fits =
            |known: &&Rc<Distribution>| known.name == name && versions.contains(&known.version);
        let built_in = self.built_in.iter().find(|known| known.name == name);
        let downloaded =
            || self.index.wheels.iter().filter(fits).max_by_key(|wheel| &wheel.version);
        built_in.or_else(|| self.installed.iter().find(fits)).or_else(downloaded).cloned()
    }

    /// Downloads all that one level of the walk lacks, in as few runs of pip as can be.
    fn fetch(
        &mut self,
        level: &[Need],
        chosen: &BTreeMap<Name, Choice>,
    ) -> std::result::Result<(), Setback> {
        let mut first = BTreeMap::new();
        for need in level.iter().filter(|need| !chosen.contains_key(&need.requirement.name)) {
            first.entry(&need.requirement.name).or_insert(need);
        }
        first.retain(|_, need| self.at_hand(&need.requirement).is_none());
        if self.index.wheels.len() + first.len() > MOST_PACKAGES {
            return Err(Failure::too_many().into());
        }
        let wanted: Vec<_> = first.values().map(|need| self.narrowed(&need.requirement)).collect();
        let Some(name) = self.index.fetch(self.site, &wanted)? else { return Ok(()) };
        Err(match first.get(&name) {
            Some(need) => self.explain_missing(need),
            None => Failure::Missing(format!("pip found no {name}")).into(),
        })
    }

    fn explain_missing(&self, need: &Need) -> Setback {
        let Need { requirement, by } = need;
        let name = &requirement.name;
        let context = by.as_ref().map_or(String::new(), |_| format!("{}, and ", need.describe()));
        let Some((version, form)) = self.index.newest(requirement) else {
            return Failure::Missing(format!("{context}pip found no {requirement}")).into();
        };
        let rivals: Vec<&Need> = self.remembered_for(name).collect();
        if rivals.is_empty() && self.ruled_out.iter().all(|(out, _)| out.name != *name) {
            let why = format!("{context}{name} {version} {}", form.obstacle());
            return if form == Form::Native { Failure::Native(why) } else { Failure::Missing(why) }
                .into();
        }
        let all = || rivals.iter().copied().chain([need]);
        Setback::Conflict {
            culprit: all().find_map(Need::culprit),
            why: all().map(Need::describe).collect::<Vec<_>>().join(", but "),
        }
    }

    /// Meets one need, and gives those that follow from it.
    fn meet(
        &self,
        need: Need,
        chosen: &mut BTreeMap<Name, Choice>,
    ) -> std::result::Result<Vec<Need>, Setback> {
        let Requirement { name, extras, versions } = &need.requirement;
        let known = chosen.get(name).map(|choice| choice.distribution.clone());
        let distribution = known.or_else(|| self.at_hand(&need.requirement)).ok_or_else(|| {
            Failure::Malformed(format!(
                "the wheel that pip gave for {} describes another package",
                need.requirement
            ))
        })?;
        let is_built_in = distribution.origin == Origin::BuiltIn;
        if !versions.contains(&distribution.version) {
            let why = format!(
                "{}, but {distribution} is built in and cannot be replaced",
                need.describe()
            );
            return Err(if is_built_in {
                Setback::Conflict { culprit: need.culprit(), why }
            } else {
                Setback::ChosenTooSoon(need)
            });
        }
        let choice = chosen.entry(name.clone()).or_insert_with(|| Choice {
            distribution: distribution.clone(),
            wanted: need.requirement.clone(),
            // A built-in package has what it needs.
            extras: is_built_in.then(String::new).into_iter().collect(),
        });
        let mut needs = Vec::new();
        for extra in extras.iter().map(String::as_str).chain([""]) {
            if choice.extras.insert(extra.into()) {
                let requirements = distribution.requirements(extra)?.into_iter();
                needs.extend(
                    requirements
                        .map(|requirement| Need { requirement, by: Some(distribution.clone()) }),
                );
            }
        }
        Ok(needs)
    }
}
