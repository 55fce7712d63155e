//! Chooses the files that a patch is for, and writes the results.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use posix::os::unix::fs::PermissionsExt;
use support::quote;
use support::stdio::Stdout;

use super::apply::Patch;
use super::options::Options;
use crate::Result;

pub struct Paths {
    pub source: PathBuf,
    /// Differs from `source` in git's renames and copies.
    pub target: PathBuf,
}

/// Gives `None` if the patch names no file that exists, and creates none.
pub fn choose(patch: &Patch, options: &Options) -> io::Result<Option<Paths>> {
    let same = |path: &PathBuf| Paths { source: path.clone(), target: path.clone() };
    if let Some(file) = &options.file {
        return Ok(Some(same(file)));
    }
    let (header, mut names) = (&patch.header, Vec::new());
    let [old, new] = &header.sides;
    let index = header.index.iter().filter(|_| old.path.is_none() && new.path.is_none());
    for path in old.path.iter().chain(new.path.iter().filter(|_| new.path != old.path)).chain(index)
    {
        if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            names.push(path);
        } else {
            writeln!(Stdout, "Ignoring potentially dangerous file name {}", quote(path))?;
        }
    }
    if let [source, target] = names[..]
        && (header.is_rename || header.is_copy)
        && source.exists()
    {
        // To undo a copy leaves both files.
        let source = if header.is_copy && patch.is_reversed { target } else { source };
        return Ok(Some(Paths { source: source.clone(), target: target.clone() }));
    }
    // The name with the fewest folders is the best, and then the shortest.
    names.sort_by_key(|path| (path.components().count(), path.as_os_str().len()));
    let is_void = |side: usize| {
        header.sides[side].is_absent || patch.hunks.first().is_some_and(|hunk| hunk.is_void(side))
    };
    let new_name = names.first().filter(|_| is_void(0) || is_void(1));
    Ok(names.iter().find(|path| path.exists()).or(new_name).map(|path| same(path)))
}

pub fn with_suffix(path: &Path, suffix: impl AsRef<OsStr>) -> PathBuf {
    [path.as_os_str(), suffix.as_ref()].join(OsStr::new("")).into()
}

fn failed<'a>(action: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> String + 'a {
    move |error| format!("Can't {action} file {} : {error}", path.display())
}

/// An absent file is empty.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => Ok(read.map_err(failed("read", path))?),
    }
}

/// Makes the folders that it needs. The old file stays whole unless the new one is.
pub fn replace(path: &Path, text: &[u8], mode: Option<u32>) -> Result<()> {
    let temporary = with_suffix(path, format!(".{}.tmp", posix::process::id()));
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::create(&temporary)?;
        file.write_all(text)?;
        if let Some(mode) = mode {
            file.set_permissions(Permissions::from_mode(mode & 0o7777))?;
        }
        fs::rename(&temporary, path)
    };
    let written = write().inspect_err(|_| drop(fs::remove_file(&temporary)));
    Ok(written.map_err(failed("write", path))?)
}

/// Also removes the folders that this leaves empty.
pub fn remove(path: &Path) -> Result<()> {
    if path.exists() {
        fs::remove_file(path).map_err(failed("remove", path))?;
    }
    let mut folders = path.ancestors().skip(1).take_while(|folder| folder.file_name().is_some());
    let _ = folders.try_for_each(fs::remove_dir);
    Ok(())
}

/// The files that several patches may add to.
#[derive(Default)]
pub struct Collected(HashSet<PathBuf>);

impl Collected {
    /// Gives whether this is the first use of `path`.
    pub fn claim(&mut self, path: &Path) -> bool {
        self.0.insert(path.into())
    }

    pub fn append(&mut self, path: &Path, text: &[u8]) -> Result<()> {
        let is_first = self.claim(path);
        let mut options = File::options();
        let file = options.create(true).write(true).truncate(is_first).append(!is_first).open(path);
        Ok(file.and_then(|mut file| file.write_all(text)).map_err(failed("write", path))?)
    }
}
