//! The copies of a bundle that a session needs: one that is kept with it, and one to run from.
//!
//! The state folder keeps each bundle that its sessions began on. Where it can, it holds hard links
//! to the installed files, so that a new state folder costs no time or space. But a backup that is
//! copied over one such folder writes through the links, and cuts each file short as it does so.
//! So guests never run from linked files. They run from a working copy in the runtime folder, which
//! has no other name, and from which the linked files are mended.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::manifest::{Bundle, IMAGE, MendError, Transfer};
use super::seal::Check;
use super::{BundleId, Runtime, Unavailable};
use crate::workspace::{if_present, is_hard_linked};

/// The folder of working copies in the runtime folder. Like compiled code, they are only a cache.
pub(super) const WORKING: &str = "working";

pub(super) fn working_folder(runtimes: &Path, id: BundleId) -> PathBuf {
    runtimes.join(WORKING).join(id.to_string())
}

/// The bundle in `folder`, if it is the one with this id.
fn bundle_at(folder: &Path, id: BundleId) -> Option<Bundle> {
    Bundle::read(folder).ok().filter(|bundle| bundle.id == id)
}

/// Makes the state folder's copy of the bundle `id` in `folder`, or mends it.
pub(super) fn keep(
    runtime: &dyn Runtime,
    id: BundleId,
    folder: &Path,
    installed: &Path,
    working: &Path,
) -> Result<Bundle, Unavailable> {
    let (installed, working) = (Bundle::read(installed).ok(), bundle_at(working, id));
    let donors = [(&installed, Transfer::Link), (&working, Transfer::Copy)];
    let donors: Vec<_> =
        donors.into_iter().filter_map(|(donor, how)| Some((donor.as_ref()?, how))).collect();
    let bundle = match (Bundle::read(folder), donors.iter().find(|(donor, _)| donor.id == id)) {
        (Err(_), Some((donor, _))) => donor.begin_copy(folder).map_err(Unavailable::CannotKeep)?,
        (read, _) => read.map_err(|damage| Unavailable::KeptDamaged(damage.to_string()))?,
    };
    if bundle.id != id || bundle.manifest.runtime != runtime.name() {
        return Err(Unavailable::KeptDamaged(format!(
            "{} holds another runtime",
            folder.display()
        )));
    }
    if bundle.manifest.protocol > runtime.protocol() {
        return Err(Unavailable::Newer);
    }
    match bundle.mend(&donors) {
        Ok(()) => Ok(bundle),
        Err(MendError::Damaged(damage)) => Err(Unavailable::KeptDamaged(damage.to_string())),
        Err(MendError::Io(error)) => Err(Unavailable::CannotKeep(error)),
    }
}

/// The copy of `kept` that guests should run from. That is itself, if it shares no files.
pub(super) fn runnable(kept: Bundle, working: &Path) -> Bundle {
    let copy = || {
        let copy = match bundle_at(working, kept.id) {
            Some(copy) => copy,
            None if is_hard_linked(&kept.folder.join(IMAGE))? => kept.begin_copy(working)?,
            None => return Ok(None),
        };
        copy.mend(&[(&kept, Transfer::Copy)]).map_err(io::Error::other)?;
        io::Result::Ok(Some(copy))
    };
    // Without the copy, a change to the linked files is still noticed, and ends the running cells.
    let warn = |error: &_| tracing::warn!("cannot make {}: {error}", working.display());
    copy().inspect_err(warn).ok().flatten().unwrap_or(kept)
}

/// Removes the files of a working copy that fail their hashes, so that its next use mends it.
pub(super) fn drop_damaged_files(working: &Path) -> io::Result<()> {
    let Ok(copy) = Bundle::read(working) else { return Ok(()) };
    let mut damaged = copy.damaged(Check::Thorough).map(|(name, _)| working.join(name));
    damaged.try_for_each(|file| if_present(fs::remove_file(file)).map(drop))
}

/// Checks an installed bundle, and undoes the damage that has reached it through a state folder.
pub(super) fn check_installed(installed: &Bundle, working: &Path) -> Result<(), Unavailable> {
    let Err(damage) = installed.verify(Check::Quick) else { return Ok(()) };
    let donor = bundle_at(working, installed.id)
        .filter(|_| is_hard_linked(&damage.0).is_ok_and(|linked| linked));
    donor
        .and_then(|donor| installed.mend(&[(&donor, Transfer::Copy)]).ok())
        .ok_or_else(|| Unavailable::InstalledDamaged(damage.to_string()))
}
