//! Follows a path that a guest gave, as Linux does.
//!
//! Tidying the text is not enough. `missing/..` names nothing, `link/..` is the folder above the
//! link's target, and a call that removes or renames treats `d/.` differently from `d`.

use super::{Errno, Files, GuestPath, Kind, Links};

/// What a call will do with the last name in its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Open, read or change what is there.
    Find,
    CreateFile,
    CreateFolder,
    RemoveFile,
    RemoveFolder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Name,
    /// A name and then a slash, which demands a folder.
    Slash,
    Dot,
    DotDot,
}

impl Ending {
    fn of(text: &[u8]) -> Self {
        match text.rsplit(|byte| *byte == b'/').find(|part| !part.is_empty()) {
            Some(b".") | None => Self::Dot,
            Some(b"..") => Self::DotDot,
            Some(_) if text.ends_with(b"/") => Self::Slash,
            Some(_) => Self::Name,
        }
    }

    fn is_dots(self) -> bool {
        matches!(self, Self::Dot | Self::DotDot)
    }
}

impl Files {
    /// Resolves `text` from `folder`, or gives the error that its form causes in such a call.
    pub(crate) fn resolve(
        &self,
        folder: &GuestPath,
        text: &[u8],
        purpose: Purpose,
    ) -> Result<GuestPath, Errno> {
        let (path, ending) = self.follow(folder, text)?;
        match (purpose, ending) {
            (Purpose::Find, Ending::Slash) => self.enter(path),
            (Purpose::CreateFile, Ending::Slash) => {
                self.enter(path.parent()).and(Err(Errno::IsFolder))
            }
            (Purpose::RemoveFile, Ending::Slash)
                if self.stat(&path, Links::NoFollow)?.kind != Kind::Folder =>
            {
                Err(Errno::NotFolder)
            }
            (Purpose::RemoveFolder, Ending::DotDot) => Err(Errno::NotEmpty),
            (Purpose::RemoveFolder, _) if path == GuestPath::root() => Err(Errno::Busy),
            (Purpose::RemoveFolder, Ending::Dot) => Err(Errno::Invalid),
            _ => Ok(path),
        }
    }

    /// Resolves the two paths of a rename, each from its folder.
    pub(crate) fn resolve_move(
        &self,
        from: (&GuestPath, &[u8]),
        to: (&GuestPath, &[u8]),
    ) -> Result<(GuestPath, GuestPath), Errno> {
        let follow = |(folder, text)| {
            let (path, ending) = self.follow(folder, text)?;
            self.enter(path.parent()).map(|_| (path, ending))
        };
        let ((from, from_ending), (to, to_ending)) = (follow(from)?, follow(to)?);
        if from_ending.is_dots() || to_ending.is_dots() {
            return Err(Errno::Busy);
        }
        let demands_folder = from_ending == Ending::Slash || to_ending == Ending::Slash;
        if demands_folder && self.stat(&from, Links::NoFollow)?.kind != Kind::Folder {
            return Err(Errno::NotFolder);
        }
        Ok((from, to))
    }

    /// The path without links of something that exists.
    pub(crate) fn real_path(&self, path: &GuestPath) -> Result<GuestPath, Errno> {
        self.routes.without_links(path)
    }

    fn follow(&self, folder: &GuestPath, text: &[u8]) -> Result<(GuestPath, Ending), Errno> {
        let (path, ending) = (folder.join_with(text, |left| self.enter(left))?, Ending::of(text));
        Ok((if ending.is_dots() { self.enter(path)? } else { path }, ending))
    }

    /// Checks that `path` leads to a folder, and gives a path for it whose last name is no link.
    fn enter(&self, path: GuestPath) -> Result<GuestPath, Errno> {
        match self.stat(&path, Links::NoFollow)?.kind {
            Kind::Folder => Ok(path),
            Kind::Link if self.stat(&path, Links::Follow)?.kind == Kind::Folder => {
                self.real_path(&path)
            }
            _ => Err(Errno::NotFolder),
        }
    }
}
