//! Finds releases that need no native code, themselves or through any dependency.
//!
//! Each package gets its own copy of a dependency if it must, so versions never conflict, and a
//! release is usable if each of its dependencies has a usable release within its range. npm chooses
//! first. Where its choice is not usable, or is for another Node, earlier releases are tried.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::history::History;
use super::package_json::{DependencyKind, PackageJson};
use super::registry::{NpmRegistry, Tarball};
use super::spec::{NpmName, Spec};
use crate::packages::{
    Cause, Constraint, InstallContext, InstallNotice, Obstacle, OlderReleases, Release, Result,
};

/// How many earlier releases of one package may be downloaded. Most that would not do are ruled
/// out by their descriptions, so a package that goes beyond this has native code throughout.
const MAX_DOWNLOADS: usize = 8;

/// The package at the top of the session's `node_modules` that has this name.
pub(super) type LookUp<'a> = dyn Fn(&NpmName) -> Option<PackageJson> + 'a;

/// A dependency, and the release that has it unless the user asked for it.
struct Need {
    spec: Spec,
    by: Option<Release>,
}

pub(super) struct Chooser<'a> {
    context: &'a InstallContext<'a>,
    registry: &'a mut NpmRegistry,
    installed: &'a LookUp<'a>,
    histories: BTreeMap<NpmName, History>,
    /// The earlier versions of each package that npm has been asked for.
    asked_for: BTreeMap<NpmName, BTreeSet<String>>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(
        context: &'a InstallContext<'a>,
        registry: &'a mut NpmRegistry,
        installed: &'a LookUp<'a>,
    ) -> Self {
        Self {
            context,
            registry,
            installed,
            histories: BTreeMap::new(),
            asked_for: BTreeMap::new(),
        }
    }

    /// Downloads until the registry has a usable release for `wanted` and for all that it needs.
    /// Tells of each release that was passed over.
    pub(super) fn choose(mut self, wanted: &Spec) -> Result<Vec<InstallNotice>> {
        loop {
            self.context.check_stop()?;
            let needs = self.needs(wanted)?;
            if self.fetch_for_this_node(&needs)? {
                continue;
            }
            let unmet = || needs.iter().filter(|need| self.registry.usable(&need.spec).is_none());
            if unmet().next().is_none() {
                return Ok(self.notices(&needs));
            }
            // A fault is dealt with first, since it may make the other downloads needless.
            let faulty = unmet().find_map(|need| Some((need, self.registry.newest(&need.spec)?)));
            let Some((need, Tarball { fault: Some(fault), .. })) = faulty else {
                let specs: Vec<&Spec> = unmet().map(|need| &need.spec).collect();
                self.registry.fetch(self.context, &specs)?;
                continue;
            };
            let (chain, Need { spec, by }) = (fault.clone(), need);
            match (self.go_back(spec)?, by) {
                (None, _) => {}
                (Some(older), None) => return Err(Cause::Blocked { chain, older }),
                (Some(_), Some(by)) => {
                    let (requirement, required_by) = (spec.to_string(), Some(by.to_string()));
                    self.registry
                        .rule_out(by, &chain.after(Constraint { requirement, required_by }));
                }
            }
        }
    }

    /// What `wanted` leads to, as far as usable releases have been downloaded.
    fn needs(&self, wanted: &Spec) -> Result<Vec<Need>> {
        let mut queue = VecDeque::from([Need { spec: wanted.clone(), by: None }]);
        let (mut needs, mut followed) = (Vec::new(), BTreeSet::new());
        while let Some(need) = queue.pop_front() {
            let tarball = self.registry.usable(&need.spec);
            needs.push(need);
            let Some(Tarball { package_json: package, bundled, .. }) = tarball else { continue };
            if !followed.insert((&package.name, &package.version)) {
                continue;
            }
            for dependency in package.dependencies()? {
                let (name, installed) = (&dependency.name, (self.installed)(&dependency.name));
                let is_there = match dependency.kind {
                    DependencyKind::Optional => true,
                    DependencyKind::Peer => {
                        installed.is_some()
                            || needs.iter().chain(&queue).any(|need| need.spec.name == *name)
                    }
                    DependencyKind::Required => {
                        installed.is_some_and(|found| dependency.spec.is_met_by(&found))
                    }
                };
                if !is_there && !bundled.contains(name) {
                    queue.push_back(Need { spec: dependency.spec, by: Some(package.release()) });
                }
            }
        }
        Ok(needs)
    }

    /// Downloads an earlier release in place of one that is for another Node, and tells if it did.
    fn fetch_for_this_node(&mut self, needs: &[Need]) -> Result<bool> {
        for Need { spec, .. } in needs.iter().filter(|need| need.spec.allows_earlier()) {
            let chosen = self.registry.usable(spec).map(|tarball| &tarball.package_json);
            let Some(chosen) = chosen.filter(|chosen| chosen.other_node().is_some()) else {
                continue;
            };
            let limit = chosen.version.clone();
            self.fetch_history(&spec.name)?;
            let (recent, _) = self.histories[&spec.name].candidates(spec, Some(&limit));
            let mut known = BTreeMap::new();
            let suits =
                |it: &&PackageJson| it.other_node().is_none() && self.may_do(it, &mut known);
            if let Some(version) = recent.into_iter().find(suits).map(|it| it.version.to_string())
                && !self.asked_for.get(&spec.name).is_some_and(|asked| asked.contains(&version))
            {
                self.fetch_earlier(&spec.name, version)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Downloads the next release that may do for `spec`, or says what was tried if there is none.
    fn go_back(&mut self, spec: &Spec) -> Result<Option<OlderReleases>> {
        if !spec.allows_earlier() {
            return Ok(Some(OlderReleases::default()));
        }
        self.fetch_history(&spec.name)?;
        let newest = self.registry.newest(spec).map(|tarball| &tarball.package_json.version);
        let (recent, ancient) = self.histories[&spec.name].candidates(spec, newest);
        let mut known = BTreeMap::new();
        let next = recent.iter().find(|release| self.may_do(release, &mut known));
        let Some(version) = next.map(|release| release.version.to_string()) else {
            let oldest = recent.last().map(|it| &it.version).filter(|it| Some(*it) != newest);
            return Ok(Some(match self.is_given_up(&spec.name) {
                true => OlderReleases::default(),
                false => OlderReleases {
                    tried_back_to: oldest.map(ToString::to_string),
                    has_ancient: !ancient.is_empty(),
                },
            }));
        };
        self.fetch_earlier(&spec.name, version)?;
        Ok(None)
    }

    fn fetch_history(&mut self, name: &NpmName) -> Result<()> {
        if !self.histories.contains_key(name) {
            self.histories.insert(name.clone(), History::fetch(self.context, name)?);
        }
        Ok(())
    }

    fn fetch_earlier(&mut self, name: &NpmName, version: String) -> Result<()> {
        let exact = Spec::new(name.clone(), &version);
        self.asked_for.entry(name.clone()).or_default().insert(version);
        match self.registry.fetch(self.context, &Vec::from_iter(&exact)) {
            // The user's limit on how new a release may be can hide it.
            Ok(()) | Err(Cause::NotInRegistry(_)) => Ok(()),
            Err(cause) => Err(cause),
        }
    }

    fn is_given_up(&self, name: &NpmName) -> bool {
        self.asked_for.get(name).is_some_and(|versions| versions.len() >= MAX_DOWNLOADS)
    }

    /// False if what is known already rules the release out. `known` keeps the answers.
    fn may_do(&self, release: &PackageJson, known: &mut BTreeMap<String, bool>) -> bool {
        if let Some(answer) = known.get(&release.to_string()) {
            return *answer;
        } else if let Some(tarball) = self.registry.download_of(release) {
            return tarball.fault.is_none();
        }
        // A cycle of dependencies comes back to this entry.
        known.insert(release.to_string(), true);
        let asked_for = self.asked_for.get(&release.name);
        let is_ruled_out = self.is_given_up(&release.name)
            || asked_for.is_some_and(|versions| versions.contains(&release.version.to_string()))
            || release.is_built_by_gyp()
            || self.registry.fetches_native_code(release);
        let answer = !is_ruled_out
            && release.dependencies().is_ok_and(|all| {
                let mut required = all.iter().filter(|it| it.kind == DependencyKind::Required);
                required.all(|dependency| {
                    self.histories.get(&dependency.spec.name).is_none_or(|history| {
                        let (recent, _) = history.candidates(&dependency.spec, None);
                        recent.iter().any(|release| self.may_do(release, known))
                    })
                })
            });
        known.insert(release.to_string(), answer);
        answer
    }

    fn notices(&self, needs: &[Need]) -> Vec<InstallNotice> {
        let mut told = BTreeSet::new();
        let notice = |Need { spec, .. }: &Need| {
            let (newest, chosen) = (self.registry.newest(spec)?, self.registry.usable(spec)?);
            let (fault, newest) = (newest.fault.clone(), &newest.package_json);
            let chosen = chosen.package_json.version.to_string();
            let obstacle = Obstacle::Unusable(fault.or_else(|| {
                let wanted = newest.other_node()?.to_owned();
                Some(Cause::OtherNode { release: newest.release(), wanted }.into())
            })?);
            let is_news = chosen != newest.version.to_string()
                && told.insert((newest.to_string(), chosen.clone()));
            is_news.then(|| InstallNotice::PassedOver {
                newest: newest.release(),
                chosen,
                obstacle,
            })
        };
        needs.iter().filter_map(notice).collect()
    }
}
