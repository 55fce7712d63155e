//! Which of the state folder's bundles its sessions still need.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{INTERPRETERS, LOG, OpenTo, open};
use crate::store::sessions::CONTENTS;
use crate::store::snapshots::SNAPSHOTS;
use crate::store::{RUNTIMES, SESSIONS, names};

/// The folders of the bundles that sessions and snapshots in the state folder `root` began on.
///
/// No lock is taken, so the answer may lag a running server, and must decide only about caches.
pub(crate) fn bundles_in_use(root: &Path) -> io::Result<Vec<PathBuf>> {
    let below = |folder: PathBuf| {
        let names = names(&folder).or_else(|error| match error.kind() {
            io::ErrorKind::NotADirectory => Ok(Vec::new()),
            _ => Err(error),
        })?;
        io::Result::Ok(names.iter().map(|name| folder.join(name)).collect::<Vec<_>>())
    };
    let mut used = BTreeSet::new();
    for session in below(root.join(SESSIONS))? {
        let mut holders = below(session.join(SNAPSHOTS))?;
        holders.push(session);
        for holder in holders {
            for interpreter in below(holder.join(CONTENTS).join(INTERPRETERS))? {
                // A log that cannot be read resumes on no bundle.
                if let Ok((_, header)) = open(&interpreter.join(LOG), OpenTo::Mark) {
                    used.insert(root.join(RUNTIMES).join(header.bundle.to_string()));
                }
            }
        }
    }
    Ok(used.into_iter().collect())
}
