//! A runtime as setup leaves it: a folder of sealed files, and a manifest that lists them.
//!
//! An image cannot be built twice byte for byte, and checkpoints are differences from one. So the
//! state folder keeps its own copy of each bundle that a session has used.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempPath};

use super::Description;
use super::compiled::TEMPORARY;
use super::seal::{Check, Seal};
use crate::sandbox::Machine;
use crate::workspace::{GuestPath, Mount, OpenFiles, persist};

pub(super) const MODULE: &str = "module.wasm";
pub(super) const IMAGE: &str = "image";
pub(super) const MANIFEST: &str = "manifest.json";

/// The hash of a bundle's manifest, and so of everything in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BundleId(pub(crate) [u8; 16]);

impl fmt::Display for BundleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Part of the stored format.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub(super) runtime: String,
    pub(super) protocol: u32,
    /// Absent in bundles of protocol 1.
    #[serde(default)]
    pub(super) description: Option<Description>,
    pub(super) machine: Machine,
    /// Library files that the driver keeps open.
    pub(super) open_files: OpenFiles,
    pub(super) libraries: Vec<Library>,
    pub(super) files: BTreeMap<String, Seal>,
}

/// A folder of the bundle, and where guests see it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Library {
    pub(super) folder: String,
    pub(super) at: GuestPath,
}

/// The file of a bundle that is not as it should be.
#[derive(Debug, thiserror::Error)]
#[error("{} is missing or damaged", .0.display())]
pub(super) struct Damage(pub(super) PathBuf);

#[derive(Debug, thiserror::Error)]
pub(super) enum MendError {
    #[error(transparent)]
    Damaged(#[from] Damage),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// How a file is taken from another bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Transfer {
    /// By a hard link, or by a copy where there can be none.
    Link,
    Copy,
}

pub(super) struct Bundle {
    pub(super) folder: PathBuf,
    pub(super) id: BundleId,
    pub(super) manifest: Manifest,
}

impl Manifest {
    /// Writes the manifest, with a second copy of its hash by which to check it.
    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let text = serde_json::to_string(self)?;
        fs::write(
            folder.join(MANIFEST),
            format!("{{\"id\":\"{}\",\"bundle\":{text}}}", id_of(&text)),
        )?;
        Seal::apply(&folder.join(MANIFEST)).map(drop)
    }
}

fn id_of(manifest: &str) -> BundleId {
    let mut id = [0; 16];
    id.copy_from_slice(&Sha256::digest(manifest)[..16]);
    BundleId(id)
}

impl Bundle {
    /// Reads the manifest, and nothing else.
    pub(super) fn read(folder: &Path) -> Result<Self, Damage> {
        #[derive(Deserialize)]
        struct Envelope<'a> {
            id: &'a str,
            #[serde(borrow)]
            bundle: &'a serde_json::value::RawValue,
        }
        let path = folder.join(MANIFEST);
        let read = || {
            let text = fs::read_to_string(&path).ok()?;
            let envelope: Envelope<'_> = serde_json::from_str(&text).ok()?;
            let id =
                Some(id_of(envelope.bundle.get())).filter(|id| id.to_string() == envelope.id)?;
            Some(Self {
                folder: folder.into(),
                id,
                manifest: serde_json::from_str(envelope.bundle.get()).ok()?,
            })
        };
        read().ok_or(Damage(path))
    }

    pub(super) fn verify(&self, check: Check) -> Result<(), Damage> {
        self.damaged(check).next().map_or(Ok(()), |(name, _)| Err(Damage(self.folder.join(name))))
    }

    pub(super) fn damaged(&self, check: Check) -> impl Iterator<Item = (&String, &Seal)> {
        self.manifest
            .files
            .iter()
            .filter(move |(name, seal)| !seal.holds(&self.folder.join(name), check))
    }

    /// Begins a copy of this bundle in `folder`. [`Self::mend`] brings the files.
    pub(super) fn begin_copy(&self, folder: &Path) -> io::Result<Self> {
        let (copy, _) = sealed_copy(&self.folder.join(MANIFEST), folder)?;
        persist(copy, &folder.join(MANIFEST))?;
        Self::read(folder).map_err(io::Error::other)
    }

    /// Takes each missing or damaged file from the first of `donors` that has the very same one.
    pub(super) fn mend(&self, donors: &[(&Self, Transfer)]) -> Result<(), MendError> {
        'files: for (name, seal) in self.damaged(Check::Quick) {
            let target = self.folder.join(name);
            for (donor, how) in donors {
                let source = donor.folder.join(name);
                if donor.manifest.files.get(name) == Some(seal)
                    && seal.holds(&source, Check::Quick)
                    && transfer(&source, &target, seal, *how)?
                {
                    continue 'files;
                }
            }
            return Err(Damage(target).into());
        }
        Ok(())
    }

    pub(super) fn module_hash(&self) -> &str {
        self.manifest.files.get(MODULE).map_or("", |seal| &seal.sha256)
    }
}

pub(super) fn mount_libraries(folder: &Path, libraries: &[Library]) -> io::Result<Vec<Mount>> {
    let mount = |library: &Library| {
        // Only files are copied, so a library that has none must be made.
        fs::create_dir_all(folder.join(&library.folder))?;
        Mount::read_only(&folder.join(&library.folder), library.at.clone())
    };
    libraries.iter().map(mount).collect()
}

/// Gives `to` the contents of `from` in one step, and gives whether they proved to match `seal`.
fn transfer(from: &Path, to: &Path, seal: &Seal, how: Transfer) -> io::Result<bool> {
    let folder = to.parent().unwrap_or(to);
    let link = || fs::hard_link(from, to);
    if how == Transfer::Link
        && link().or_else(|_| fs::create_dir_all(folder).and_then(|()| link())).is_ok()
    {
        return Ok(true);
    }
    // Another server may have been quicker, and be running from its file by now.
    let is_there = || seal.holds(to, Check::Quick);
    if is_there() {
        return Ok(true);
    }
    let (copy, found) = sealed_copy(from, folder)?;
    if found == *seal && !is_there() {
        persist(copy, to)?;
    }
    Ok(found == *seal)
}

/// Copies a file into `folder` under a temporary name, by reflink where the file system has them.
fn sealed_copy(from: &Path, folder: &Path) -> io::Result<(TempPath, Seal)> {
    fs::create_dir_all(folder)?;
    let (mut copy, path) = NamedTempFile::with_prefix_in(TEMPORARY, folder)?.into_parts();
    let mut source = fs::File::open(from)?;
    if reflink_copy::reflink_file(&source, &copy).is_err() {
        io::copy(&mut source, &mut copy)?;
    }
    drop(copy);
    Seal::apply(&path).map(|seal| (path, seal))
}
