//! One file under several spellings.
//!
//! macOS and Windows take `Data.csv` and `data.csv` for one name, macOS also the two ways to write
//! `é`, and anywhere a link to a folder gives what is in it a second path. Open and changed files
//! are listed by path, so each keeps the spelling that it was first listed under. The file system
//! is asked which paths are the same: no rule for comparing names is right on all of them.

use std::collections::BTreeSet;
use std::io;

use cap_std::fs::Dir;

use super::errno::unless_absent;
use super::table::Descriptor;
use super::{Errno, Files, GuestPath, Links, Stat};

impl Files {
    /// The spelling under which the file at `path` is open or was changed, or else `path`.
    pub(super) fn known_spelling(&self, path: &GuestPath, stat: &Stat) -> Result<GuestPath, Errno> {
        let identity = stat.identity();
        let open = self.table.descriptors.values().filter_map(|descriptor| match descriptor {
            Descriptor::File(file) if file.stamp.identity == identity => Some(&file.path),
            _ => None,
        });
        for other in open.chain(self.activity.spelling_of(identity)) {
            // Hard links share a file but not a name: one of them can go while the others stay.
            if other == path || stat.links <= 1 && self.is_spelling(other, path, stat)? {
                return Ok(other.clone());
            }
        }
        Ok(path.clone())
    }

    /// Makes all that is open in the folder at `path` spell that folder so.
    pub(super) fn respell_folder(&mut self, path: &GuestPath, stat: &Stat) -> Result<(), Errno> {
        let open = self.table.paths().filter(|open| open.below(path).is_none());
        let above: BTreeSet<GuestPath> = open.flat_map(GuestPath::ancestors).collect();
        // The deepest first, since changing a folder's spelling changes the paths below it.
        for other in above.iter().rev() {
            if self.is_spelling(other, path, stat)? {
                self.table.rename(other, path);
            }
        }
        Ok(())
    }

    /// Whether `other` is `path`, whose attributes are `stat`. A folder that is mounted twice may
    /// allow different things in each place, so those stay apart.
    fn is_spelling(&self, other: &GuestPath, path: &GuestPath, stat: &Stat) -> Result<bool, Errno> {
        Ok(self.routes.are_together(other, path)
            && unless_absent(self.stat(other, Links::NoFollow))?
                .is_some_and(|other| other.is_same_file(stat)))
    }
}

/// Whether a path that exists is stored under these very names, and not only under ones that the
/// file system takes for the same. This lists every folder on the way.
pub(crate) fn is_stored_as(dir: &Dir, path: &str) -> io::Result<bool> {
    let mut rest = path;
    while rest != "." {
        let (folder, name) = rest.rsplit_once('/').unwrap_or((".", rest));
        let mut names = dir.read_dir(folder)?.map(|entry| entry.map(|entry| entry.file_name()));
        let found = names.find(|stored| !matches!(stored, Ok(stored) if stored != name));
        if found.transpose()?.is_none() {
            return Ok(false);
        }
        rest = folder;
    }
    Ok(true)
}
