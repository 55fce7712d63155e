//! The user's package index. It fetches no more than the resolver asks about, and nothing twice.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use pep440_rs::Version;

use super::distribution::{Distribution, Origin};
use super::marker::Environment;
use super::pip::{ListedFile, Pip};
use super::project::{Files, Project, admits};
use super::requirement::{ProjectName, Requirement};
use super::resolve::{Catalog, Resolver, Verdict};
use super::source::{self, BuildOptions, SourceRelease};
use super::{GuestPython, PythonRequest, wheels};
use crate::packages::{Cause, Chain, Ecosystem, InstallContext, MAX_PACKAGES, Release, Result};

/// The most releases whose metadata is fetched at once, while going back through a project's.
const MAX_BATCH: usize = 16;
/// For each project. A build takes seconds, and one that fails rules out the project's others.
const MAX_BUILDS: usize = 3;

pub(super) struct Index<'a> {
    context: &'a InstallContext<'a>,
    python: &'a GuestPython,
    python_version: Version,
    /// Started when it is first needed.
    pip: RefCell<Option<Pip<'a>>>,
    projects: RefCell<BTreeMap<ProjectName, Rc<Project>>>,
    verdicts: RefCell<BTreeMap<ProjectName, BTreeMap<Version, Verdict>>>,
    builds: RefCell<BTreeMap<ProjectName, Builds>>,
}

/// What has come of building a project's source releases.
#[derive(Default, Clone)]
struct Builds {
    begun: usize,
    is_under_way: bool,
    failure: Option<Chain>,
}

impl Catalog for Index<'_> {
    fn check_stop(&self) -> Result<()> {
        self.context.check_stop()
    }

    fn project(&self, name: &ProjectName) -> Result<Rc<Project>> {
        if let Some(project) = self.projects.borrow().get(name) {
            return Ok(project.clone());
        } else if self.projects.borrow().len() >= MAX_PACKAGES {
            return Err(Cause::TooManyPackages { limit: MAX_PACKAGES });
        }
        self.context.report(format!("Fetching {name}"));
        let listing = self.with_pip(|pip| pip.list(name))?;
        let project = Rc::new(Project::new(name, listing, &self.python_version));
        if let Some(why) = project.unreachable.as_ref().filter(|_| project.releases.is_empty()) {
            return Err(Cause::IndexUnreachable(why.clone()));
        }
        self.projects.borrow_mut().insert(name.clone(), project.clone());
        Ok(project)
    }

    fn describe(&self, name: &ProjectName, version: &Version) -> Result<Verdict> {
        if let Err(cause) = Ecosystem::Python.check(&name.to_string()) {
            return Ok(Err(cause.into()));
        } else if self.verdict(name, version).is_none() {
            self.fetch_metadata(name, version)?;
        }
        self.verdict(name, version).map_or_else(|| self.fetch(name, version), Ok)
    }

    fn fetch(&self, name: &ProjectName, version: &Version) -> Result<Verdict> {
        let (project, release) = (self.project(name)?, Release::new(name, version));
        let none = Files::default();
        let files = project.releases.get(version).unwrap_or(&none);
        let verdict = match (self.check_python(&release, &files.requires_python), files) {
            (Err(cause), _) => Err(cause.into()),
            (_, Files { wheel: Some(wheel), .. }) => {
                self.read(name, version, &self.download(wheel)?)?
            }
            (_, Files { source: Some(source), .. }) => self.build(name, version, files, source)?,
            (_, Files { has_native_wheels: true, .. }) => Err(Cause::NativeRelease(release).into()),
            _ => Err(self.other_python(&release, None).into()),
        };
        self.record(name, version, verdict.clone());
        Ok(verdict)
    }
}

impl<'a> Index<'a> {
    pub(super) fn new(context: &'a InstallContext<'a>, python: &'a GuestPython) -> Self {
        let numbers = python.version.split('.').map(|number| number.parse().unwrap_or(0));
        Self {
            context,
            python,
            python_version: Version::new(numbers),
            pip: RefCell::default(),
            projects: RefCell::default(),
            verdicts: RefCell::default(),
            builds: RefCell::default(),
        }
    }

    fn with_pip<T>(&self, ask: impl FnOnce(&mut Pip<'a>) -> Result<T>) -> Result<T> {
        match &mut *self.pip.borrow_mut() {
            Some(pip) => ask(pip),
            slot => ask(slot.insert(Pip::start(self.context)?)),
        }
    }

    fn verdict(&self, name: &ProjectName, version: &Version) -> Option<Verdict> {
        self.verdicts.borrow().get(name)?.get(version).cloned()
    }

    fn record(&self, name: &ProjectName, version: &Version, verdict: Verdict) {
        self.verdicts
            .borrow_mut()
            .entry(name.clone())
            .or_default()
            .insert(version.clone(), verdict);
    }

    /// A project's first wheel is likely to be the one installed, so it is left to be downloaded.
    /// After that, the further the resolver has gone back, the more releases are read ahead.
    fn fetch_metadata(&self, name: &ProjectName, from: &Version) -> Result<()> {
        let project = self.project(name)?;
        let read = self.verdicts.borrow().get(name).map_or(0, |all| all.values().flatten().count());
        if project.releases.get(from).is_none_or(|files| files.wheel.is_none()) {
            return Ok(());
        }
        let (versions, files): (Vec<_>, Vec<_>) = (project.releases.range(..=from).rev())
            .filter(|(version, files)| {
                (*version == from || !(version.any_prerelease() || files.is_yanked))
                    && admits(files.requires_python.as_deref(), &self.python_version)
                    && self.verdict(name, version).is_none()
            })
            .filter_map(|(version, files)| Some((version, files.wheel.as_ref()?.id)))
            .take(read.min(MAX_BATCH))
            .unzip();
        if versions.first() != Some(&from) {
            return Ok(());
        }
        self.context.report(format!("Looking at {name} {from} and earlier"));
        for (version, text) in versions.into_iter().zip(self.with_pip(|pip| pip.metadata(&files))?)
        {
            if let Some(described) = text.and_then(|text| Distribution::read(&text, Origin::Index))
            {
                self.record(
                    name,
                    version,
                    self.check(name, version, described).map_err(Into::into),
                );
            }
        }
        Ok(())
    }

    fn download(&self, file: &ListedFile) -> Result<PathBuf> {
        self.context.report(format!("Fetching {}", file.name));
        let path = self.context.scratch()?.join(&file.name);
        self.with_pip(|pip| pip.download(file.id, &path))?;
        Ok(path)
    }

    fn read(&self, name: &ProjectName, version: &Version, wheel: &Path) -> Result<Verdict> {
        let read = Distribution::of_wheel(self.context, wheel, &format!("{name} {version}"));
        match read.and_then(|read| self.check(name, version, read)) {
            Err(cause) if cause.is_fatal() => Err(cause),
            checked => Ok(checked.map_err(Into::into)),
        }
    }

    /// Checks that metadata is that of the release, and suits the guest.
    fn check(
        &self,
        name: &ProjectName,
        version: &Version,
        found: Distribution,
    ) -> Result<Rc<Distribution>> {
        if found.name != *name || found.version != *version {
            return Err(Cause::WrongWheel { requirement: format!("{name} {version}") });
        }
        self.check_python(&found.release(), &found.requires_python)?;
        Ok(Rc::new(found))
    }

    pub(super) fn check_python(&self, release: &Release, wanted: &Option<String>) -> Result<()> {
        let suits = admits(wanted.as_deref(), &self.python_version);
        if suits { Ok(()) } else { Err(self.other_python(release, wanted.clone())) }
    }

    fn other_python(&self, release: &Release, wanted: Option<String>) -> Cause {
        Cause::OtherPython { release: release.clone(), wanted, python: self.python.version.clone() }
    }

    fn build(
        &self,
        name: &ProjectName,
        version: &Version,
        files: &Files,
        archive: &ListedFile,
    ) -> Result<Verdict> {
        let (release, has_native_wheels) = (Release::new(name, version), files.has_native_wheels);
        // Native wheels tell better why a release is of no use than the end of a failed build does.
        let failed = |chain: Chain| match has_native_wheels {
            true => Cause::NativeRelease(release.clone()).into(),
            false => chain,
        };
        let not_built = |why: &str| Cause::NotBuilt { release: release.clone(), why: why.into() };
        let before = self.builds.borrow().get(name).cloned().unwrap_or_default();
        if let Some(failure) = before.failure {
            return Ok(Err(failed(failure)));
        } else if before.is_under_way {
            return Ok(Err(not_built("its build needs the package itself").into()));
        } else if before.begun >= MAX_BUILDS {
            return Ok(Err(not_built("several later releases were built to no avail").into()));
        }
        let builds = Builds { begun: before.begun + 1, is_under_way: true, failure: None };
        self.builds.borrow_mut().insert(name.clone(), builds.clone());
        let file = &self.download(archive)?;
        let source = SourceRelease { release: release.clone(), file };
        let install_tools = |lines: &[String]| self.install_tools(&release, lines);
        let verdict = match source::build(
            self.context,
            self.python,
            &source,
            &BuildOptions::default(),
            &install_tools,
        ) {
            Ok(wheel) => self.read(name, version, &wheel)?,
            Err(cause) if cause.is_fatal() => return Err(cause),
            Err(cause) => Err(cause.into()),
        };
        let verdict = verdict.map_err(failed);
        let builds = Builds { is_under_way: false, failure: verdict.clone().err(), ..builds };
        self.builds.borrow_mut().insert(name.clone(), builds);
        Ok(verdict)
    }

    /// Unpacks what the build of `release` requires into a throwaway folder, and gives that.
    pub(super) fn install_tools(&self, release: &Release, lines: &[String]) -> Result<PathBuf> {
        let environment = Environment { python_version: &self.python.version, extra: "" };
        let mut requests = Vec::new();
        for line in lines {
            let requirement = Requirement::parse(line, &release.to_string(), environment)?;
            requests.extend(
                requirement.map(|requirement| PythonRequest { requirement, upgrades: false }),
            );
        }
        let solution = match Resolver::new(self, self.python, &[], &requests).resolve() {
            Err(cause) if !cause.is_fatal() => {
                let why = format!("a tool for its build cannot be had, since {cause}");
                return Err(Cause::NotBuilt { release: release.clone(), why });
            }
            solution => solution?,
        };
        let folder = self.context.scratch()?;
        let context = self.context.aside(&folder)?;
        wheels(&solution).try_for_each(|wheel| wheel.install(&context))?;
        drop(context);
        Ok(folder)
    }
}
