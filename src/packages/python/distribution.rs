//! One version of a Python package: built in, installed, or downloaded as a wheel.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use pep440_rs::Version;

use super::marker::Environment;
use super::requirement::{ProjectName, Requirement, normalise};
use super::scripts;
use crate::packages::unpack::{read_metadata, visit_wheel};
use crate::packages::{Cause, Defect, InstallContext, Release, Result, commands};
use crate::workspace::Usage;

/// Python's folder within the packages folder.
const FOLDER: &str = "python";
/// Our list of a package's files, beside its metadata. The wheel's own list could name any file.
const FILE_LIST: &str = "CELLKEEP_FILES";

#[derive(Debug)]
pub(super) struct Distribution {
    pub(super) name: ProjectName,
    pub(super) version: Version,
    requires: Vec<String>,
    pub(super) requires_python: Option<String>,
    /// Their names, in normal form.
    pub(super) extras: Vec<String>,
    pub(super) origin: Origin,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Origin {
    BuiltIn,
    /// The name of its `.dist-info` folder.
    Installed(String),
    /// Only its metadata has been fetched.
    Index,
    Wheel(PathBuf),
}

pub(super) fn is_metadata(path: &str) -> bool {
    path.strip_suffix(".dist-info/METADATA").is_some_and(|folder| !folder.contains('/'))
}

impl Distribution {
    pub(super) fn read(metadata: &str, origin: Origin) -> Option<Self> {
        let mut headers: Vec<(String, String)> = Vec::new();
        for line in metadata.lines().take_while(|line| !line.is_empty()) {
            if line.starts_with([' ', '\t']) {
                headers.last_mut()?.1.push_str(line);
            } else if let Some((name, value)) = line.split_once(':') {
                headers.push((name.to_ascii_lowercase(), value.trim().into()));
            }
        }
        let values =
            |wanted| headers.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value);
        Some(Self {
            name: ProjectName::parse(values("name").next()?)?,
            version: values("version").next()?.parse().ok()?,
            requires: values("requires-dist").cloned().collect(),
            requires_python: values("requires-python").next().cloned(),
            extras: values("provides-extra").map(|extra| normalise(extra)).collect(),
            origin,
        })
    }

    /// Reads a download, and refuses one with native code.
    pub(super) fn of_wheel(context: &InstallContext<'_>, file: &Path, label: &str) -> Result<Self> {
        let mut metadata = None;
        visit_wheel(context, file, label, &mut |member| {
            member.refuse_native()?;
            if is_metadata(member.path) && metadata.replace(member.text()?).is_some() {
                return Err(Cause::malformed(label, Defect::TwoDistInfoFolders));
            }
            Ok(())
        })?;
        let read = metadata.and_then(|metadata| Self::read(&metadata, Origin::Wheel(file.into())));
        read.ok_or_else(|| Cause::malformed(label, Defect::NoNameAndVersion))
    }

    /// The packages that earlier installs have put in the session.
    pub(super) fn installed(packages: &Dir) -> io::Result<BTreeMap<ProjectName, Self>> {
        let mut found = BTreeMap::new();
        let Some(folder) = packages.open_dir(FOLDER).ok() else { return Ok(found) };
        for entry in folder.entries()? {
            let info = entry?.file_name().to_string_lossy().into_owned();
            let path = format!("{info}/METADATA");
            if is_metadata(&path) && folder.exists(format!("{info}/{FILE_LIST}")) {
                let read = Self::read(&read_metadata(folder.open(path)?)?, Origin::Installed(info));
                found.extend(read.map(|distribution| (distribution.name.clone(), distribution)));
            }
        }
        Ok(found)
    }

    pub(super) fn release(&self) -> Release {
        Release::new(&self.name, &self.version)
    }

    /// The requirements that the environment's extra adds. With no extra, those that always apply.
    pub(super) fn requirements(&self, environment: Environment<'_>) -> Result<Vec<Requirement>> {
        let label = self.to_string();
        self.requires
            .iter()
            .filter_map(|line| Requirement::parse(line, &label, environment).transpose())
            .collect()
    }

    /// Unpacks a wheel's importable files and its scripts. Its headers and shared data are left out.
    pub(super) fn install(&self, context: &InstallContext<'_>) -> Result<()> {
        let Origin::Wheel(file) = &self.origin else { return Ok(()) };
        let (mut written, mut list) = (Vec::new(), None);
        let label = self.to_string();
        visit_wheel(context, file, &label, &mut |member| {
            let path = match member.path.split_once('/') {
                Some((top, rest)) if top.ends_with(".data") => {
                    if let Some(name) = rest.strip_prefix("scripts/") {
                        // One that is too long to read is a native program too.
                        if let Some(script) =
                            member.text().ok().as_deref().and_then(scripts::of_file)
                        {
                            written.extend(commands::add(
                                context,
                                &label,
                                name,
                                script.as_bytes(),
                            )?);
                        }
                        return Ok(());
                    }
                    rest.strip_prefix("purelib/").or(rest.strip_prefix("platlib/"))
                }
                _ => Some(member.path),
            };
            let Some(path) = path.map(|path| format!("{FOLDER}/{path}")) else { return Ok(()) };
            if is_metadata(member.path) {
                list = Some(Path::new(&path).with_file_name(FILE_LIST));
            }
            member.write(context, &path)?;
            written.push(path);
            Ok(())
        })?;
        let list = list.ok_or_else(|| Cause::malformed(&label, Defect::NoMetadata))?;
        let written = serde_json::to_vec(&written).map_err(io::Error::from)?;
        context.reserve(Usage { bytes: written.len() as u64, files: 1 })?;
        Ok(context.packages.write(list, written)?)
    }

    /// Writes those of an installed package's entry points that have no command yet, and gives
    /// whether there were any.
    pub(super) fn add_commands(&self, context: &InstallContext<'_>) -> Result<bool> {
        let Origin::Installed(info) = &self.origin else { return Ok(false) };
        let entry_points = context.packages.open(format!("{FOLDER}/{info}/entry_points.txt"));
        let Ok(entry_points) = entry_points.and_then(read_metadata) else { return Ok(false) };
        let mut added = Vec::new();
        for (name, script) in scripts::of_entry_points(&entry_points) {
            added.extend(commands::add(context, &self.to_string(), name, script.as_bytes())?);
        }
        if added.is_empty() {
            return Ok(false);
        }
        let list = format!("{FOLDER}/{info}/{FILE_LIST}");
        let old = context.packages.read(&list)?;
        let mut files: Vec<String> = serde_json::from_slice(&old).map_err(io::Error::from)?;
        files.extend(added);
        let new = serde_json::to_vec(&files).map_err(io::Error::from)?;
        context.reserve(Usage { bytes: new.len().saturating_sub(old.len()) as u64, files: 0 })?;
        context.packages.write(list, new)?;
        Ok(true)
    }

    /// Removes an installed package's files, and the folders that this leaves empty: Python would
    /// import those as namespace packages.
    pub(super) fn uninstall(&self, context: &InstallContext<'_>) -> Result<()> {
        let Origin::Installed(info) = &self.origin else { return Ok(()) };
        context.remove_files(|packages| {
            let list = format!("{FOLDER}/{info}/{FILE_LIST}");
            let files: Vec<String> = serde_json::from_slice(&packages.read(&list)?)?;
            for file in files.iter().chain([&list]) {
                match packages.remove_file(file) {
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                    _ => drop(
                        Path::new(file)
                            .ancestors()
                            .skip(1)
                            .try_for_each(|folder| packages.remove_dir(folder)),
                    ),
                }
            }
            Ok(())
        })
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}
