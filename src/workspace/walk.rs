//! Work on a whole tree of files: visit it, measure it, copy it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_fs_ext::DirExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};

use super::{Usage, permissions};

/// Visits everything below `top`, a folder before its contents, without following links.
/// The guest chooses the depth, so this neither recurses nor holds a descriptor for each level.
pub(super) fn walk(
    dir: &Dir,
    top: impl AsRef<Path>,
    mut visit: impl FnMut(&Path, &Metadata) -> io::Result<()>,
) -> io::Result<()> {
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        // A running cell may remove what the walk is about to reach.
        let Some(entries) = if_present(dir.read_dir(top.as_ref().join(&folder)))? else {
            continue;
        };
        for entry in entries {
            let entry = entry?;
            let Some(metadata) = if_present(entry.metadata())? else { continue };
            let path = folder.join(entry.file_name());
            visit(&path, &metadata)?;
            if metadata.is_dir() {
                folders.push(path);
            }
        }
    }
    Ok(())
}

/// A host's path as guests and clients write it.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Gives `None` for a file that is not there.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Every file below `folder`, sorted, with its size.
pub(crate) fn sized_files(folder: &Path) -> io::Result<Vec<(String, u64)>> {
    let mut files = Vec::new();
    walk(&Dir::open_ambient_dir(folder, ambient_authority())?, ".", |path, metadata| {
        files.extend(metadata.is_file().then(|| (with_slashes(path), metadata.len())));
        Ok(())
    })?;
    files.sort_unstable();
    Ok(files)
}

pub(crate) fn files_below(folder: &Path) -> io::Result<Vec<String>> {
    Ok(sized_files(folder)?.into_iter().map(|(name, _)| name).collect())
}

/// The bytes and names below `folder`, which need not exist.
pub(crate) fn measure(folder: &Path) -> io::Result<Usage> {
    let mut usage = Usage::default();
    if let Some(dir) = if_present(Dir::open_ambient_dir(folder, ambient_authority()))? {
        walk(&dir, ".", |_, metadata| {
            usage.files += 1;
            usage.bytes += if metadata.is_file() { metadata.len() } else { 0 };
            Ok(())
        })?;
    }
    Ok(usage)
}

/// The bytes below `folder`, and the latest time that anything there was changed.
pub(crate) fn survey(folder: &Path) -> io::Result<(u64, SystemTime)> {
    let dir = Dir::open_ambient_dir(folder, ambient_authority())?;
    let (mut bytes, mut latest) = (0, dir.dir_metadata()?.modified()?.into_std());
    walk(&dir, ".", |_, metadata| {
        bytes += if metadata.is_file() { metadata.len() } else { 0 };
        // A guest can date a file in the future.
        let changed = metadata.modified()?.into_std();
        if changed <= SystemTime::now() {
            latest = latest.max(changed);
        }
        Ok(())
    })?;
    Ok((bytes, latest))
}

/// Copies the contents of `from` into the empty folder `to`, by reflink where the file system has
/// them. Permissions are kept, and so are modification times, by which checkpoints know open files.
pub(crate) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let from = Dir::open_ambient_dir(from, ambient_authority())?;
    let to = Dir::open_ambient_dir(to, ambient_authority())?;
    let mut reflinks = true;
    walk(&from, ".", |path, metadata| {
        if metadata.is_dir() {
            to.create_dir(path)?;
            permissions::copy(metadata, &to, path)
        } else if metadata.is_symlink() {
            // Guests make no links, but a person may have put one in the workspace.
            copy_link(&from, &to, path)
        } else if metadata.is_file() {
            let (mut source, mut copy) = (from.open(path)?.into_std(), to.create(path)?.into_std());
            reflinks = reflinks && reflink_copy::reflink_file(&source, &copy).is_ok();
            if !reflinks {
                io::copy(&mut source, &mut copy)?;
            }
            copy.set_modified(metadata.modified()?.into_std())?;
            permissions::copy(metadata, &to, path)
        } else {
            Ok(())
        }
    })
}

fn copy_link(from: &Dir, to: &Dir, path: &Path) -> io::Result<()> {
    let target = from.read_link_contents(path)?;
    #[cfg(unix)]
    if target.has_root() {
        return to.symlink_contents(target, path);
    }
    DirExt::symlink(to, target.as_path(), path)
}
