//! What every archiver does with files.

use std::ffi::{CString, OsString};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::wasi::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use posix::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::time::Seconds;

pub const TYPE_BITS: u32 = 0o170_000;
pub const FOLDER: u32 = 0o040_000;
pub const REGULAR: u32 = 0o100_000;
pub const SYMLINK: u32 = 0o120_000;

pub const NO_LINKS: &str = "links cannot be made in this sandbox";

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn modified(metadata: &Metadata) -> Seconds {
    metadata.mtime()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode & 0o7777))
}

/// WASI has no times before 1970 or after 2554, so those are rounded.
pub fn set_modified(path: &Path, time: Seconds) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let times = [libc::timespec { tv_sec: time.clamp(0, 1 << 33), tv_nsec: 0 }; 2];
    // SAFETY: `path` is a C string, and there are two times.
    match unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), times.as_ptr(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// What tells one file from another.
pub fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

pub fn same(one: &Path, other: &Path) -> bool {
    matches!((one.metadata(), other.metadata()), (Ok(a), Ok(b)) if identity(&a) == identity(&b))
}

/// Sorted, so that the same files always make the same archive.
pub fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// File names here must be UTF-8, so any other byte is taken for Latin-1.
pub fn name_from_bytes(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| {
            chunk.valid().chars().chain(chunk.invalid().iter().map(|byte| char::from(*byte)))
        })
        .collect()
}

/// The name without the parts that could lead out of a folder.
pub fn confined(name: &str) -> String {
    let parts = name.split('/').filter(|part| !matches!(*part, "" | "." | ".."));
    parts.collect::<Vec<_>>().join("/")
}

/// Makes a file and its folders. One that is there is replaced, so a link is never written through.
pub fn replace(path: &Path) -> io::Result<File> {
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(path.parent().ok_or(error)?)?
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            fs::remove_file(path).or_else(|_| fs::remove_dir(path)).map_err(|_| error)?;
        }
        Err(_) if path.is_dir() => fs::remove_dir(path)?,
        made => return made,
    }
    File::create_new(path)
}

/// What an archive records of a file besides its content.
#[derive(Clone, Copy)]
pub struct Attributes {
    pub mode: Option<u32>,
    pub modified: Option<Seconds>,
}

impl Attributes {
    pub fn apply(self, path: &Path) -> io::Result<()> {
        self.modified.map_or(Ok(()), |time| set_modified(path, time))?;
        self.mode.map_or(Ok(()), |mode| set_mode(path, mode))
    }
}

/// Folders whose attributes are set last, since making a file in one changes its time.
#[derive(Default)]
pub struct Folders(Vec<(PathBuf, Attributes)>);

impl Folders {
    pub fn make(&mut self, path: &Path, attributes: Attributes) -> io::Result<()> {
        let path: PathBuf = path.components().collect();
        fs::create_dir_all(&path)?;
        self.0.push((path, attributes));
        Ok(())
    }

    /// Gives the folders that refused.
    pub fn finish(&mut self) -> Vec<(PathBuf, io::Error)> {
        // A mount's own folder, which `./` names, has attributes that are not ours to set.
        let is_ours = |path: &Path| path.file_name().is_some();
        let failures = self.0.drain(..).rev().filter_map(|(path, attributes)| {
            attributes.apply(&path).err().filter(|_| is_ours(&path)).map(|error| (path, error))
        });
        failures.collect()
    }
}

/// As `rwxr-xr-x`.
pub fn mode_letters(mode: u32) -> String {
    let letters = |(shift, special, marks): (u32, u32, [char; 2])| {
        let has = |bit: u32| mode >> shift & bit != 0;
        let plain = if has(1) { 'x' } else { '-' };
        let execute = if mode & special == 0 { plain } else { marks[usize::from(has(1))] };
        [if has(4) { 'r' } else { '-' }, if has(2) { 'w' } else { '-' }, execute]
    };
    let classes = [(6, 0o4000, ['S', 's']), (3, 0o2000, ['S', 's']), (0, 0o1000, ['T', 't'])];
    classes.into_iter().flat_map(letters).collect()
}
