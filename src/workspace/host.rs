//! Work on the host's own folders that differs between Linux, macOS and Windows.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use cap_fs_ext::MetadataExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use tempfile::TempPath;

use super::Errno;
use super::walk::{if_present, walk};

/// How long Windows is given to let go of a file. A flush, a reader or a virus scanner does so soon.
const PATIENCE: Duration = Duration::from_secs(5);
/// The longest that a retry sleeps on after the file has become free.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_LOCK_VIOLATION: i32 = 33;
const ERROR_USER_MAPPED_FILE: i32 = 1224;

/// Makes a folder, and any above it, that only its owner can read. On Windows it has the
/// permissions of the folder above, which within the user's profile comes to the same.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The full path of a folder that guests will use, without links, and as other programs take it.
pub(crate) fn real_folder(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    match real.to_str() {
        Some(text) if cfg!(windows) => on_a_drive(text).map(PathBuf::from),
        _ => Ok(real),
    }
}

/// Takes the `\\?\` off one of Windows' canonical paths, since cmd.exe and others refuse it.
fn on_a_drive(canonical: &str) -> io::Result<&str> {
    match canonical.strip_prefix(r"\\?\") {
        Some(plain) if plain.get(1..3) == Some(r":\") => Ok(plain),
        // cap-std takes it off any path, and would then list and rename in the wrong place.
        _ => Err(io::Error::new(
            ErrorKind::Unsupported,
            "on Windows cellkeep can use only a local disk with a drive letter, not a network share",
        )),
    }
}

/// Renames a file or a folder of our own.
pub(crate) fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    when_free(|| fs::rename(&from, &to))
}

/// Gives a temporary file its name. On Windows, tempfile's `persist` fails if the old file is open.
pub(crate) fn persist(file: TempPath, to: &Path) -> io::Result<()> {
    let file = file.keep()?;
    rename(&file, to).inspect_err(|_| drop(fs::remove_file(&file)))
}

/// Runs `work`. Windows refuses to move a folder while anything in it is open, and to open a file
/// that is being deleted, so there it is tried again for a while.
pub(crate) fn when_free<T>(mut work: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    if cfg!(windows) { retry_while_in_use(PATIENCE, work) } else { work() }
}

fn retry_while_in_use<T>(
    patience: Duration,
    mut work: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(1));
    loop {
        match work() {
            Err(error) if error.raw_os_error().is_some_and(may_be_in_use) => {
                if started.elapsed() >= patience {
                    let why = format!("another program may have a file there open: {error}");
                    return Err(io::Error::new(ErrorKind::ResourceBusy, why));
                }
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(2 * pause);
            }
            ended => return ended,
        }
    }
}

fn may_be_in_use(windows_error: i32) -> bool {
    windows_error == ERROR_ACCESS_DENIED || is_in_use(windows_error)
}

fn is_in_use(windows_error: i32) -> bool {
    matches!(windows_error, ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION | ERROR_USER_MAPPED_FILE)
}

/// Flushes a file, or the names in a folder, to the disk.
fn flush(path: &Path) -> io::Result<()> {
    if cfg!(not(windows)) {
        File::open(path)?.sync_all()
    } else if path.is_dir() {
        // NTFS keeps names in its journal, which goes to the disk with the next file's flush.
        Ok(())
    } else {
        when_free(|| File::options().write(true).open(path))?.sync_all()
    }
}

/// Flushes many files, and the names in many folders, that all lie on one disk. Those that have
/// gone meanwhile are passed over.
pub(crate) fn flush_all(paths: &[PathBuf]) -> io::Result<()> {
    /// Beyond this many, one flush of the whole disk is quicker, though it takes others' files too.
    #[cfg(target_os = "linux")]
    const FEW: usize = 200;
    // A person may have put a FIFO in a file's place, and opening that would wait for ever.
    let is_ordinary = |path: &&PathBuf| {
        path.symlink_metadata().is_ok_and(|found| found.is_file() || found.is_dir())
    };
    #[cfg(target_os = "linux")]
    if paths.len() > FEW
        && let Some(any) = paths.iter().filter(is_ordinary).find_map(|path| File::open(path).ok())
    {
        return Ok(rustix::fs::syncfs(any)?);
    }
    let mut first_failure = Ok(());
    for path in paths.iter().filter(is_ordinary) {
        first_failure = first_failure.and(if_present(flush(path)).map(drop));
    }
    first_failure
}

/// Flushes `folder` and everything below it.
pub(crate) fn flush_tree(folder: &Path) -> io::Result<()> {
    let mut paths = vec![folder.to_owned()];
    walk(&Dir::open_ambient_dir(folder, ambient_authority())?, ".", |path, _| {
        paths.push(folder.join(path));
        Ok(())
    })?;
    flush_all(&paths)
}

/// Which file something is, and enough of its state to tell that it has been written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileVersion {
    /// The device and the inode.
    pub(crate) identity: (u64, u64),
    pub(crate) length: u64,
    modified: SystemTime,
}

impl FileVersion {
    pub(crate) fn of(file: &File) -> io::Result<Self> {
        let metadata = Metadata::from_file(file)?;
        Ok(Self {
            identity: (metadata.dev(), metadata.ino()),
            length: metadata.len(),
            modified: metadata.modified()?.into_std(),
        })
    }

    /// Opens the file, since Windows tells its identity in no other way.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        Self::of(&File::open(path)?)
    }
}

/// Whether the file at `path` also has another name.
pub(crate) fn is_hard_linked(path: &Path) -> io::Result<bool> {
    Ok(Metadata::from_file(&File::open(path)?)?.nlink() > 1)
}

/// The guest's error for a host's error that has no [`ErrorKind`].
pub(super) fn unclassified(error: &io::Error) -> Option<Errno> {
    cfg_select! {
        unix => match rustix::io::Errno::from_io_error(error)? {
            rustix::io::Errno::LOOP => Some(Errno::Loop),
            rustix::io::Errno::MFILE | rustix::io::Errno::NFILE => Some(Errno::TooManyOpen),
            rustix::io::Errno::ILSEQ => Some(Errno::NotUtf8),
            _ => None,
        },
        _ => match error.raw_os_error()? {
            // Windows calls it ERROR_NO_UNICODE_TRANSLATION.
            1113 => Some(Errno::NotUtf8),
            // ERROR_NOT_A_REPARSE_POINT. `realpath` tries to read each part of a path as a link.
            4390 => Some(Errno::Invalid),
            code => is_in_use(code).then_some(Errno::Busy),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fails with each of `errors`, and then succeeds. Gives how it ended and the number of tries.
    fn tried(patience: Duration, errors: &[i32]) -> (io::Result<()>, usize) {
        let mut tries = 0;
        let ended = retry_while_in_use(patience, || {
            tries += 1;
            errors.get(tries - 1).map_or(Ok(()), |code| Err(io::Error::from_raw_os_error(*code)))
        });
        (ended, tries)
    }

    #[test]
    fn on_windows_a_folder_must_be_on_a_local_drive() {
        assert_eq!(on_a_drive(r"\\?\C:\Users\é").unwrap(), r"C:\Users\é");
        for elsewhere in [r"\\?\UNC\server\share\a", r"\\?\Volume{0}\a"] {
            assert!(on_a_drive(elsewhere).unwrap_err().to_string().contains("network share"));
        }
    }

    #[test]
    fn only_a_file_in_use_is_waited_for() {
        let in_use = [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION];
        assert!(matches!(tried(Duration::MAX, &in_use), (Ok(()), 3)));
        let (missing, tries) = tried(Duration::MAX, &[2]);
        assert_eq!((missing.unwrap_err().kind(), tries), (ErrorKind::NotFound, 1));
        let held = tried(Duration::ZERO, &in_use).0.unwrap_err();
        assert!(held.to_string().starts_with("another program may have a file there open"));
    }

    #[test]
    fn a_file_is_replaced_while_a_reader_has_it_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        fs::write(&path, "old").unwrap();
        let reader = File::open(&path).unwrap();
        let new = tempfile::NamedTempFile::new_in(&folder).unwrap().into_temp_path();
        fs::write(&new, "new").unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                std::thread::sleep(LONGEST_PAUSE);
                assert_eq!(io::read_to_string(reader).unwrap(), "old");
            });
            persist(new, &path).unwrap();
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
