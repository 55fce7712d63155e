//! Checks the state folder's format, and brings an older one up to date.
//!
//! An empty file named `format-N` marks the format, since an empty file cannot be torn. A step from
//! N to N+1 adds the new mark, changes the folder, and then removes the old mark. So the highest
//! mark keeps older releases out from the first change on, and the lowest tells where to go on
//! after a crash.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{FORMAT, LOCKS, StoreError, lock, names};
use crate::workspace::{create_private_folder, flush_all, if_present};

/// Changes the state folder at this path from one format to the next.
///
/// After a crash it runs again, so it must accept a folder that it has changed in part or in full.
/// It must flush its changes before it returns. `docs/format.md` tells how to add one.
pub(super) type MigrationStep = fn(&Path) -> io::Result<()>;

/// The step from format 1 to 2, then that from 2 to 3, and so on.
pub(super) const STEPS: &[MigrationStep] = &[];
const _: () = assert!(STEPS.len() + 1 == FORMAT as usize, "each new format needs one step");

const FIRST_FORMAT: u32 = 1;
const MARK_PREFIX: &str = "format-";
const LOCK: &str = "migration";
/// How long to wait for another process's migration, which may have to visit every session.
const LOCK_PATIENCE: Duration = Duration::from_secs(300);

/// Runs those of `steps` that the folder `root` has not had, or marks it if it is new. A folder whose
/// format is newer than the last step's is refused, and nothing in it is touched.
///
/// The mark of a new folder is left to `flush_soon`, so that a first start does not wait for the disk.
pub(super) fn bring_up_to_date(
    root: &Path,
    steps: &[MigrationStep],
    flush_soon: impl FnOnce(),
) -> Result<(), StoreError> {
    let latest = steps.iter().fold(FIRST_FORMAT, |format, _| format + 1);
    match completed_format(root, latest)? {
        None => return Ok(add_mark(root, latest).map(|()| flush_soon())?),
        Some(format) if format == latest => return Ok(()),
        Some(_) => {}
    }
    create_private_folder(&root.join(LOCKS))?;
    let _lock = lock::acquire_within(&root.join(LOCKS).join(LOCK), LOCK_PATIENCE)?;
    // Another process may have run some steps while this one waited.
    let completed = completed_format(root, latest)?.unwrap_or(latest);
    for (from, step) in (FIRST_FORMAT..).zip(steps).filter(|(from, _)| *from >= completed) {
        run_step(root, from, *step).map_err(|error| {
            let why = format!("it could not be migrated from format {from}: {error}");
            io::Error::new(error.kind(), why)
        })?;
    }
    Ok(())
}

/// The last format that the folder has reached in full, or `None` if it has no mark.
fn completed_format(root: &Path, latest: u32) -> Result<Option<u32>, StoreError> {
    let marks: Vec<u32> = names(root)?
        .iter()
        .filter_map(|name| name.strip_prefix(MARK_PREFIX)?.parse().ok())
        .filter(|format| *format >= FIRST_FORMAT)
        .collect();
    match marks.iter().max() {
        Some(&found) if found > latest => Err(StoreError::Newer { folder: root.into(), found }),
        _ => Ok(marks.into_iter().min()),
    }
}

fn run_step(root: &Path, from: u32, step: MigrationStep) -> io::Result<()> {
    add_mark(root, from + 1)?;
    flush_all(&[mark(root, from + 1), root.into()])?;
    step(root)?;
    if_present(fs::remove_file(mark(root, from)))?;
    flush_all(&[root.into()])
}

fn add_mark(root: &Path, format: u32) -> io::Result<()> {
    fs::write(mark(root, format), [])
}

fn mark(root: &Path, format: u32) -> PathBuf {
    root.join(format!("{MARK_PREFIX}{format}"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::sync::Barrier;
    use std::thread;

    use tempfile::TempDir;

    use super::*;
    use crate::store::Store;

    const TO_THREE: &[MigrationStep] = &[|root| record(root, "1>2 "), |root| record(root, "2>3 ")];

    fn record(root: &Path, text: &str) -> io::Result<()> {
        let mut file = fs::File::options().create(true).append(true).open(root.join("ran"))?;
        file.write_all(text.as_bytes())
    }

    fn ran(root: &Path) -> String {
        fs::read_to_string(root.join("ran")).unwrap_or_default()
    }

    fn marks(root: &Path) -> Vec<String> {
        names(root).unwrap().into_iter().filter(|name| name.starts_with(MARK_PREFIX)).collect()
    }

    fn marked(formats: &[u32]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        formats.iter().for_each(|format| add_mark(folder.path(), *format).unwrap());
        folder
    }

    #[test]
    fn a_folder_gets_each_step_that_it_lacks_once_and_in_order() {
        let cases: [(&[u32], &str); 6] = [
            (&[], ""),
            (&[1], "1>2 2>3 "),
            (&[1, 2], "1>2 2>3 "),
            (&[2], "2>3 "),
            (&[2, 3], "2>3 "),
            (&[3], ""),
        ];
        for (formats, expected) in cases {
            let folder = marked(formats);
            for _ in 0..2 {
                Store::open_with(folder.path(), TO_THREE).unwrap();
                assert_eq!(ran(folder.path()), expected, "{formats:?}");
                assert_eq!(marks(folder.path()), ["format-3"], "{formats:?}");
            }
        }
    }

    #[test]
    fn a_newer_format_is_refused_and_not_touched() {
        for formats in [&[4][..], &[3, 4], &[1, 4]] {
            let folder = marked(formats);
            let opened = Store::open_with(folder.path(), TO_THREE);
            assert!(matches!(opened, Err(StoreError::Newer { found: 4, .. })));
            assert_eq!(names(folder.path()).unwrap().len(), formats.len());
        }
    }

    #[test]
    fn a_step_that_was_cut_short_keeps_older_releases_out_and_runs_again() {
        const CUT_SHORT: &[MigrationStep] = &[TO_THREE[0], |root| {
            record(root, "half ")?;
            Err(io::Error::other("the power failed"))
        }];
        let folder = marked(&[1]);
        let error = Store::open_with(folder.path(), CUT_SHORT).err().unwrap();
        assert_eq!(error.to_string(), "it could not be migrated from format 2: the power failed");

        let older = Store::open_with(folder.path(), &TO_THREE[..1]);
        assert!(matches!(older, Err(StoreError::Newer { found: 3, .. })));

        Store::open_with(folder.path(), TO_THREE).unwrap();
        assert_eq!(ran(folder.path()), "1>2 half 2>3 ");
        assert_eq!(marks(folder.path()), ["format-3"]);
    }

    #[test]
    fn of_servers_that_start_together_one_migrates_and_the_others_wait() {
        const SERVERS: usize = 4;
        const SLOW: &[MigrationStep] = &[|root| {
            record(root, "begun ")?;
            thread::sleep(Duration::from_millis(200));
            record(root, "ended")
        }];
        let (folder, start) = (marked(&[1]), Barrier::new(SERVERS));
        thread::scope(|scope| {
            for _ in 0..SERVERS {
                scope.spawn(|| {
                    start.wait();
                    Store::open_with(folder.path(), SLOW).unwrap();
                    assert_eq!(ran(folder.path()), "begun ended");
                });
            }
        });
    }

    #[test]
    fn an_older_backup_that_takes_the_place_of_an_open_folder_is_migrated() {
        let (folder, backup) = (marked(&[3]), marked(&[2]));
        let store = Store::open_with(folder.path(), TO_THREE).unwrap();
        // The store notices a change by the folder's time, and the clock may not have ticked.
        *store.laid_out.lock() = Some(std::time::SystemTime::UNIX_EPOCH);
        fs::remove_dir_all(folder.path()).unwrap();
        fs::rename(backup.path(), folder.path()).unwrap();
        store.scratch().unwrap();
        assert_eq!(ran(folder.path()), "2>3 ");
    }
}
