//! A project, a wheel or a source archive that `pip install` has read from the session's files.

use std::fs;

use bytes::Bytes;
use pep440_rs::VersionSpecifier;
use serde::Deserialize;

use super::distribution::Distribution;
use super::index::Index;
use super::requirement::{Requirement, normalise};
use super::source::{self, BuildOptions, SourceRelease};
use super::{GuestPython, PythonRequest};
use crate::packages::{Cause, InstallContext, Release, Result};
use crate::workspace::Exceeded;

#[derive(Deserialize)]
pub(crate) struct LocalProject {
    /// Its path, as the user wrote it. It is only shown.
    pub(crate) label: String,
    is_wheel: bool,
    #[serde(default)]
    pub(crate) extras: Vec<String>,
    #[serde(default)]
    options: BuildOptions,
    /// The wheel, or an archive of the source.
    #[serde(skip)]
    pub(crate) contents: Bytes,
}

impl LocalProject {
    /// Its wheel, built if need be and checked, and a request for exactly that.
    pub(super) fn prepare(
        &self,
        context: &InstallContext<'_>,
        python: &GuestPython,
        index: &Index<'_>,
    ) -> Result<(Distribution, PythonRequest)> {
        let (limits, size) = (context.limits.files, self.contents.len() as u64);
        if size > limits.bytes {
            return Err(Exceeded::Bytes(limits.bytes).into());
        }
        let folder = context.scratch()?;
        limits.check_disk(&folder, size)?;
        let mut file = folder.join("project");
        fs::write(&file, &self.contents)?;
        if !self.is_wheel {
            // Its name and version are known only once it is built.
            let release = Release::new(&"the", &"project");
            let source = SourceRelease { release: release.clone(), file: &file };
            let install_tools = |lines: &[String]| index.install_tools(&release, lines);
            let built = source::build(context, python, &source, &self.options, &install_tools);
            file = built.map_err(|cause| match cause {
                Cause::NotBuilt { why, .. } => Cause::ProjectNotBuilt(why),
                other => other,
            })?;
        }
        let wheel = Distribution::of_wheel(context, &file, "the project")?;
        index.check_python(&wheel.release(), &wheel.requires_python)?;
        if let Some(built_in) = python.built_in.iter().find(|known| known.name == wheel.name) {
            return Err(Cause::ProjectIsBuiltIn(built_in.release()));
        }
        let requirement = Requirement {
            name: wheel.name.clone(),
            extras: self.extras.iter().map(|extra| normalise(extra)).collect(),
            versions: VersionSpecifier::equals_version(wheel.version.clone()).into(),
        };
        Ok((wheel, PythonRequest { requirement, upgrades: false }))
    }
}
