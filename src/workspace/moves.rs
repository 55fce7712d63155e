//! The guest's `rename`, which ends as it does on Linux whatever the host.

use std::sync::Arc;

use super::descriptors::Handles;
use super::errno::unless_absent;
use super::escapes::from_host;
use super::routes::{Access, Location};
use super::{Errno, Files, GuestPath, Kind, Links, Stat, Usage, walk};

impl Files {
    pub(crate) fn rename(&mut self, from: &GuestPath, to: &GuestPath) -> Result<(), Errno> {
        let moving = self.stat(from, Links::NoFollow)?;
        self.check_new(to)?;
        let (source, target) = (self.removable(from)?, self.removable(to)?);
        if !Arc::ptr_eq(&source.dir, &target.dir) {
            return Err(Errno::CrossDevice);
        }
        if from == to {
            return Ok(());
        }
        // Where names ignore case, the target may be the source under another spelling.
        let replaced = unless_absent(self.stat(to, Links::NoFollow))?
            .filter(|stat| !stat.is_same_file(&moving));
        self.check_move(from, &moving, to, replaced.as_ref())?;
        if moving.kind == Kind::Folder {
            self.respell_folder(from, &moving)?;
            return self.move_folder((from, &source), (to, &target), replaced);
        }
        let from = self.known_spelling(from, &moving)?;
        let replaced = match replaced {
            Some(stat) => Some((self.known_spelling(to, &stat)?, stat)),
            None => None,
        };
        match &replaced {
            Some((old, stat)) if self.table.holds(old) => {
                self.hold_unlinked(old, &target, *stat, Some(&source))?
            }
            _ => {
                source.dir.rename(&source.path, &target.dir, &target.path)?;
                if let Some((_, stat)) = &replaced {
                    let size = if stat.kind == Kind::File { stat.size } else { 0 };
                    self.shrink(target.access, Usage::file(size));
                }
            }
        }
        self.table.rename(&from, to);
        for gone in replaced.iter().map(|(old, _)| old).chain([&from]) {
            self.activity.note_gone(gone);
        }
        self.activity.note_written(to, Some(moving.identity()));
        Ok(())
    }

    fn move_folder(
        &mut self,
        (from, source): (&GuestPath, &Location<'_>),
        (to, target): (&GuestPath, &Location<'_>),
        mut replaced: Option<Stat>,
    ) -> Result<(), Errno> {
        let contents = contents_after_move(source, to)?;
        if cfg!(windows) {
            // Windows neither moves a folder while a file in it is open, nor replaces an empty one.
            self.handles = Handles::default();
            if replaced.take().is_some() {
                self.remove_folder(to)?;
            }
        }
        source.dir.rename(&source.path, &target.dir, &target.path)?;
        self.shrink(target.access, Usage { bytes: 0, files: replaced.is_some().into() });
        self.table.rename(from, to);
        for path in contents {
            let identity = path.moved(to, from).and_then(|was| self.activity.note_gone(&was));
            self.activity.note_written(&path, identity);
        }
        Ok(())
    }

    /// Makes Linux's checks, in its order. Windows would let a folder destroy a file, and gives
    /// one error for all the rest.
    fn check_move(
        &self,
        from: &GuestPath,
        moving: &Stat,
        to: &GuestPath,
        replaced: Option<&Stat>,
    ) -> Result<(), Errno> {
        let is_folder = moving.kind == Kind::Folder;
        if is_folder && to.below(from).is_some() {
            // The folder that would hold it is looked for first.
            let holder = self.stat(&to.parent(), Links::Follow)?;
            return Err(if holder.kind == Kind::Folder {
                Errno::Invalid
            } else {
                Errno::NotFolder
            });
        }
        match replaced.map(|stat| stat.kind == Kind::Folder) {
            Some(true) if from.below(to).is_some() => Err(Errno::NotEmpty),
            Some(true) if !is_folder => Err(Errno::IsFolder),
            Some(false) if is_folder => Err(Errno::NotFolder),
            _ => Ok(()),
        }
    }
}

/// The paths that a folder's files would have at `to`. A move may not push any past the longest
/// path, or the session could no longer be copied. Mounts are never copied, and may be vast.
fn contents_after_move(source: &Location<'_>, to: &GuestPath) -> Result<Vec<GuestPath>, Errno> {
    let (mut files, mut is_too_long) = (Vec::new(), false);
    if source.access == Access::Counted {
        walk::walk(&source.dir, &source.path, |path, metadata| {
            let moved = GuestPath::known(format!("{to}/{}", from_host(path)));
            is_too_long |= moved.is_too_long();
            files.extend(metadata.is_file().then_some(moved));
            Ok(())
        })?;
    }
    if is_too_long { Err(Errno::NameTooLong) } else { Ok(files) }
}
