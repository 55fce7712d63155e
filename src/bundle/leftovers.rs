//! Finds what earlier releases have left in the runtime folder.
//!
//! All of it can be made or fetched again, and sessions have their own copies of their bundles. So
//! the worst that a removal can cost, say to another state folder's old sessions, is a compile.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use wasmtime::Result;
use wasmtime::error::Context;

use super::compiled::{Compiled, TEMPORARY};
use super::manifest::Bundle;
use super::setup::{self, PACKAGES};
use super::shelf::{WORKING, working_folder};
use super::{Runtime, Step, sources};
use crate::sandbox::Engine;
use crate::workspace::{if_present, measure, rename};

/// Bundles, working copies, packages and compiled code that neither this release nor a stored session uses.
pub(crate) struct Leftovers(Vec<PathBuf>);

impl Leftovers {
    /// Looks through the runtime `folder`. `kept` are the folders of stored sessions' bundles.
    pub(crate) fn find(
        engine: &Engine,
        folder: &Path,
        runtimes: &[&dyn Runtime],
        kept: &[PathBuf],
    ) -> Result<Self> {
        let (mut paths, mut wanted) = (Vec::new(), HashSet::new());
        let mut bundles = kept.to_vec();
        for &runtime in runtimes {
            let current = folder.join(sources::recipe(runtime));
            paths
                .extend(setup::bundles(folder, runtime)?.into_iter().filter(|old| *old != current));
            bundles.push(current);
            let pins = sources::pins(runtime)?;
            wanted.extend(pins.iter().map(|pin| folder.join(PACKAGES).join(&pin.file)));
        }
        for bundle in bundles.iter().filter_map(|bundle| Bundle::read(bundle).ok()) {
            for &runtime in runtimes.iter().filter(|known| known.name() == bundle.manifest.runtime)
            {
                wanted.extend(Compiled::new(engine, folder, runtime, bundle.module_hash()).files());
            }
            wanted.insert(working_folder(folder, bundle.id));
        }
        for (cache, kinds) in [("compiled", ["cwasm", "json"]), (PACKAGES, ["whl", "tgz"])] {
            let files = own_files(&folder.join(cache), kinds)?;
            paths.extend(files.into_iter().filter(|file| !wanted.contains(file)));
        }
        for copy in if_present(fs::read_dir(folder.join(WORKING)))?.into_iter().flatten() {
            paths.extend(Some(copy?.path()).filter(|copy| !wanted.contains(copy)));
        }
        paths.extend(remains(folder)?);
        Ok(Self(paths))
    }

    pub(crate) fn bytes(&self) -> u64 {
        let size = |path: &PathBuf| match path.metadata() {
            Ok(metadata) if metadata.is_file() => metadata.len(),
            _ => measure(path).map_or(0, |usage| usage.bytes),
        };
        self.0.iter().map(size).sum()
    }

    /// Removes what [`Self::find`] finds, and gives its size.
    pub(crate) fn prune(
        engine: &Engine,
        folder: &Path,
        runtimes: &[&dyn Runtime],
        kept: &[PathBuf],
        report: &dyn Fn(Step),
    ) -> Result<u64> {
        // A setup that is under way has compiled code that no bundle names yet.
        let lock = |runtime| setup::lock(folder, runtime, report);
        let _locks = runtimes.iter().copied().map(lock).collect::<Result<Vec<_>>>()?;
        let leftovers = Self::find(engine, folder, runtimes, kept)?;
        let bytes = leftovers.bytes();
        for path in &leftovers.0 {
            let removed = if path.is_dir() {
                // Moved first, since its release would take half a bundle for a damaged one.
                tempfile::Builder::new().prefix(TEMPORARY).tempdir_in(folder).and_then(|bin| {
                    rename(path, bin.path().join("discarded")).and_then(|()| bin.close())
                })
            } else {
                fs::remove_file(path)
            };
            removed.with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(bytes)
    }
}

/// What a killed process left of a compile for an old session, or of a removal.
fn remains(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in if_present(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

/// The files of these `kinds` in `folder`. A linked folder may serve others too, and gives none.
fn own_files(folder: &Path, kinds: [&str; 2]) -> io::Result<Vec<PathBuf>> {
    if !folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_file() && path.extension().is_some_and(|kind| kinds.iter().any(|k| kind == *k)) {
            files.push(path);
        }
    }
    Ok(files)
}
