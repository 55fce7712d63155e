//! One version of a Python package: built in, installed, or downloaded as a wheel.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use pep440_rs::Version;

use super::requirement::{Name, Requirement};
use crate::bundle::Loaded;
use crate::language::python::STANDARD_LIBRARY;
use crate::packages::unpack::{damaged, read_manifest, visit_wheel};
use crate::packages::{Result, Site};
use crate::workspace::Usage;

/// In the packages area.
const FOLDER: &str = "python";
/// Our list of a package's files, beside its metadata. The wheel's own list could name any file.
const FILE_LIST: &str = "CELLKEEP_FILES";

#[derive(Debug)]
pub(super) struct Distribution {
    pub(super) name: Name,
    pub(super) version: Version,
    requires: Vec<String>,
    pub(super) origin: Origin,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Origin {
    BuiltIn,
    /// The name of its `.dist-info` folder.
    Installed(String),
    Wheel(PathBuf),
}

/// The packages that are part of the interpreter.
pub(crate) struct BuiltIn(pub(super) Vec<Distribution>);

impl BuiltIn {
    pub(crate) fn of(python: &Loaded) -> io::Result<Self> {
        let file = python.libraries.iter().find_map(|library| library.open(STANDARD_LIBRARY).ok());
        let mut zip = zip::ZipArchive::new(BufReader::new(file.ok_or(ErrorKind::NotFound)?))?;
        let mut found = Vec::new();
        for index in 0..zip.len() {
            if matches!(zip.name_for_index(index), Some(Ok(path)) if is_metadata(&path)) {
                found.extend(Distribution::read(
                    &read_manifest(zip.by_index(index)?)?,
                    Origin::BuiltIn,
                ));
            }
        }
        Ok(Self(found))
    }
}

fn is_metadata(path: &str) -> bool {
    path.strip_suffix(".dist-info/METADATA").is_some_and(|folder| !folder.contains('/'))
}

impl Distribution {
    fn read(metadata: &str, origin: Origin) -> Option<Self> {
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
            name: Name::parse(values("name").next()?)?,
            version: values("version").next()?.parse().ok()?,
            requires: values("requires-dist").cloned().collect(),
            origin,
        })
    }

    /// Reads a download, and refuses one with native code.
    pub(super) fn of_wheel(site: &Site<'_>, file: &Path) -> Result<Self> {
        let label = file.file_name().unwrap_or_default().to_string_lossy();
        let mut metadata = None;
        visit_wheel(site, file, &label, &mut |member| {
            member.refuse_native()?;
            if is_metadata(member.path) && metadata.replace(member.text()?).is_some() {
                return Err(damaged(&label, "it has two .dist-info folders"));
            }
            Ok(())
        })?;
        let read = metadata.and_then(|metadata| Self::read(&metadata, Origin::Wheel(file.into())));
        read.ok_or_else(|| damaged(&label, "its metadata gives no name and version"))
    }

    /// What the session has already.
    pub(super) fn installed(site: &Site<'_>) -> Result<BTreeMap<Name, Self>> {
        let mut found = BTreeMap::new();
        let Some(folder) = site.area.open_dir(FOLDER).ok() else { return Ok(found) };
        for entry in folder.entries()? {
            let info = entry?.file_name().to_string_lossy().into_owned();
            let path = format!("{info}/METADATA");
            if is_metadata(&path) && folder.exists(format!("{info}/{FILE_LIST}")) {
                let read = Self::read(&read_manifest(folder.open(path)?)?, Origin::Installed(info));
                found.extend(read.map(|distribution| (distribution.name.clone(), distribution)));
            }
        }
        Ok(found)
    }

    /// What `extra` adds to its needs, or with no extra, what it always needs.
    pub(super) fn requirements(&self, extra: &str) -> Result<Vec<Requirement>> {
        let label = self.to_string();
        self.requires
            .iter()
            .filter_map(|line| Requirement::parse(line, &label, extra).transpose())
            .collect()
    }

    /// Unpacks a wheel's importable files. Its scripts, headers and shared data are left out.
    pub(super) fn install(&self, site: &Site<'_>) -> Result<()> {
        let Origin::Wheel(file) = &self.origin else { return Ok(()) };
        let (mut written, mut list) = (Vec::new(), None);
        visit_wheel(site, file, &self.to_string(), &mut |member| {
            let path = match member.path.split_once('/') {
                Some((top, rest)) if top.ends_with(".data") => {
                    rest.strip_prefix("purelib/").or(rest.strip_prefix("platlib/"))
                }
                _ => Some(member.path),
            };
            let Some(path) = path.map(|path| format!("{FOLDER}/{path}")) else { return Ok(()) };
            if is_metadata(member.path) {
                list = Some(Path::new(&path).with_file_name(FILE_LIST));
            }
            member.write(site, &path)?;
            written.push(path);
            Ok(())
        })?;
        let list = list.ok_or_else(|| damaged(&self.to_string(), "it has no metadata"))?;
        let written = serde_json::to_vec(&written).map_err(io::Error::from)?;
        site.take(Usage { bytes: written.len() as u64, files: 1 })?;
        Ok(site.area.write(list, written)?)
    }

    /// Removes an installed package's files, and the folders that this leaves empty: Python would
    /// import those as namespace packages.
    pub(super) fn uninstall(&self, site: &Site<'_>) -> Result<()> {
        let Origin::Installed(info) = &self.origin else { return Ok(()) };
        site.removing(|area| {
            let list = format!("{FOLDER}/{info}/{FILE_LIST}");
            let files: Vec<String> = serde_json::from_slice(&area.read(&list)?)?;
            for file in files.iter().chain([&list]) {
                match area.remove_file(file) {
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                    _ => drop(
                        Path::new(file)
                            .ancestors()
                            .skip(1)
                            .try_for_each(|folder| area.remove_dir(folder)),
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
