//! The calls on an open file or folder. Each takes its key in the cell's table, which an
//! [`FdTable`](super::FdTable) finds from a guest's descriptor.

use std::cmp::Reverse;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use cap_std::fs::{File, OpenOptions};

use super::files::open_regular;
use super::routes::Access;
use super::table::{Descriptor, OpenFile};
use super::{Entry, Errno, Fd, Files, GuestPath, Links, OpenMode, Stat, Usage};

/// Host descriptors that one running cell may hold. The rest of its open files are reopened as
/// they are used, which keeps the whole server within a small, fixed budget.
const MAX_HANDLES: usize = 4;
const MAX_LISTINGS: usize = 4;

/// The host's open files, most recently used last.
#[derive(Default)]
pub(super) struct Handles(Vec<(Fd, Arc<File>, Access)>);

impl Handles {
    pub(super) fn keep(&mut self, fd: Fd, file: impl Into<Arc<File>>, access: Access) {
        if self.0.len() == MAX_HANDLES {
            self.0.remove(0);
        }
        self.0.push((fd, file.into(), access));
    }

    fn take(&mut self, fd: Fd) -> Option<(Arc<File>, Access)> {
        let (_, file, access) = self.0.remove(self.0.iter().position(|(held, ..)| *held == fd)?);
        Some((file, access))
    }
}

/// The folders that the guest is reading through, so that a long listing is made only once, even
/// if the guest looks into other folders on its way.
#[derive(Default)]
pub(super) struct Listings(Vec<Listing>);

impl Listings {
    fn keep(&mut self, listing: Listing) {
        // The shortest is the cheapest to make again.
        self.0.sort_by_key(|kept| Reverse(kept.entries.len()));
        self.0.truncate(MAX_LISTINGS - 1);
        self.0.push(listing);
    }

    fn take(&mut self, fd: Fd) -> Option<Listing> {
        Some(self.0.swap_remove(self.0.iter().position(|kept| kept.fd == fd)?))
    }
}

struct Listing {
    fd: Fd,
    /// The position of the first of `entries` in the whole listing.
    first: u64,
    entries: Vec<Entry>,
}

impl Files {
    /// The path of an open folder.
    pub(super) fn folder(&mut self, fd: Fd) -> Result<GuestPath, Errno> {
        if fd == Fd::ROOT {
            return Ok(GuestPath::root());
        }
        match self.table.get(fd)? {
            Descriptor::Folder(folder) => Ok(folder.path.clone()),
            _ => Err(Errno::NotFolder),
        }
    }

    /// How a descriptor was opened.
    pub(super) fn mode(&mut self, fd: Fd) -> Result<OpenMode, Errno> {
        if self.folder(fd).is_ok() {
            return Ok(OpenMode { read: true, folder: true, ..OpenMode::default() });
        }
        let &mut OpenFile { read, write, append, .. } = self.file(fd)?;
        Ok(OpenMode { read, write, append, ..OpenMode::default() })
    }

    pub(super) fn set_append(&mut self, fd: Fd, append: bool) -> Result<(), Errno> {
        if self.folder(fd).is_err() {
            self.file(fd)?.append = append;
        }
        Ok(())
    }

    /// As in POSIX, a lock belongs to the file, whichever descriptor takes or releases it.
    pub(crate) fn set_locked(&mut self, fd: Fd, locked: bool) -> Result<(), Errno> {
        let path = self.file(fd)?.path.clone();
        self.table.files_at(&path).for_each(|file| file.locked = locked);
        Ok(())
    }

    pub(super) fn close(&mut self, fd: Fd) -> Result<(), Errno> {
        let closed = self.table.descriptors.remove(&fd).ok_or(Errno::BadDescriptor)?;
        self.handles.take(fd);
        self.listings.take(fd);
        if let Descriptor::File(file) = closed {
            self.release_unlinked(&file.path);
        }
        Ok(())
    }

    /// Reads at `position`, or else at the descriptor's offset, which then moves on.
    pub(super) fn read(
        &mut self,
        fd: Fd,
        buffer: &mut [u8],
        position: Option<u64>,
    ) -> Result<usize, Errno> {
        let &mut OpenFile { read: true, offset, .. } = self.file(fd)? else {
            return Err(Errno::BadDescriptor);
        };
        let (handle, _) = self.handle(fd)?;
        let mut handle = &*handle;
        handle.seek(SeekFrom::Start(position.unwrap_or(offset)))?;
        let count = handle.read(buffer)?;
        if position.is_none() {
            self.file(fd)?.offset += count as u64;
        }
        Ok(count)
    }

    /// Writes all of `bytes` at `position`, or else at the descriptor's offset, which then moves on.
    pub(super) fn write(
        &mut self,
        fd: Fd,
        bytes: &[u8],
        position: Option<u64>,
    ) -> Result<(), Errno> {
        let &mut OpenFile { write: true, offset, append, .. } = self.file(fd)? else {
            return Err(Errno::BadDescriptor);
        };
        if bytes.is_empty() {
            return Ok(());
        }
        let (handle, access) = self.handle(fd)?;
        let mut handle = &*handle;
        let size = handle.seek(SeekFrom::End(0))?;
        let start = if append { size } else { position.unwrap_or(offset) };
        let end = start.checked_add(bytes.len() as u64).ok_or(Errno::TooBig)?;
        self.note_written(fd)?;
        self.growing(access, Usage::bytes(end.saturating_sub(size)), || {
            if start != size {
                handle.seek(SeekFrom::Start(start))?;
            }
            Ok(handle.write_all(bytes)?)
        })?;
        if position.is_none() {
            self.file(fd)?.offset = end;
        }
        Ok(())
    }

    pub(super) fn seek(&mut self, fd: Fd, to: SeekFrom) -> Result<u64, Errno> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.file(fd)?.offset.checked_add_signed(step),
            SeekFrom::End(step) => self.stat_open(fd)?.size.checked_add_signed(step),
        };
        let offset =
            offset.filter(|offset| i64::try_from(*offset).is_ok()).ok_or(Errno::Invalid)?;
        self.file(fd)?.offset = offset;
        Ok(offset)
    }

    pub(crate) fn set_size(&mut self, fd: Fd, size: u64) -> Result<(), Errno> {
        if !self.file(fd)?.write {
            return Err(Errno::Invalid);
        }
        let (handle, access) = self.handle(fd)?;
        let before = handle.metadata()?.len();
        self.growing(access, Usage::bytes(size.saturating_sub(before)), || {
            Ok(handle.set_len(size)?)
        })?;
        self.shrink(access, Usage::bytes(before.saturating_sub(size)));
        self.note_written(fd)
    }

    pub(super) fn stat_open(&mut self, fd: Fd) -> Result<Stat, Errno> {
        if let Ok(folder) = self.folder(fd) {
            self.stat(&folder, Links::Follow)
        } else {
            Ok(self.handle(fd)?.0.metadata()?.into())
        }
    }

    pub(crate) fn set_open_times(
        &mut self,
        fd: Fd,
        accessed: Option<u64>,
        modified: Option<u64>,
    ) -> Result<(), Errno> {
        let path = self.path_of(fd)?;
        self.set_times(&path, Links::Follow, accessed, modified)
    }

    pub(super) fn path_of(&mut self, fd: Fd) -> Result<GuestPath, Errno> {
        self.folder(fd).or_else(|_| self.file(fd).map(|file| file.path.clone()))
    }

    pub(crate) fn sync(&mut self, fd: Fd) -> Result<(), Errno> {
        if self.folder(fd).is_err() && self.file(fd)?.write {
            self.handle(fd)?.0.sync_data()?;
        }
        Ok(())
    }

    /// Offers an open folder's entries to `take`, from position `from`, until it declines one.
    pub(crate) fn read_folder(
        &mut self,
        fd: Fd,
        from: u64,
        mut take: impl FnMut(&Entry) -> bool,
    ) -> Result<(), Errno> {
        let listing = match self.listings.take(fd) {
            Some(listing) if from > 0 && from >= listing.first => listing,
            _ => self.list_again(fd, from)?,
        };
        let skipped = usize::try_from(from - listing.first).unwrap_or(usize::MAX);
        let last =
            listing.entries.iter().skip(skipped).take_while(|entry| take(entry)).zip(1..).last();
        if let (Some((entry, count)), Ok(Descriptor::Folder(folder))) = (last, self.table.get(fd)) {
            folder.reached = Some((from + count, entry.name.clone()));
        }
        self.listings.keep(listing);
        Ok(())
    }

    fn list_again(&mut self, fd: Fd, from: u64) -> Result<Listing, Errno> {
        let path = self.folder(fd)?;
        let mut listing = Listing { fd, first: 0, entries: self.list(&path)? };
        if let Ok(Descriptor::Folder(folder)) = self.table.get(fd)
            && let Some((count, name)) = &folder.reached
            && *count == from
        {
            listing.entries.retain(|entry| entry.name > *name);
            listing.first = from;
        }
        Ok(listing)
    }

    fn file(&mut self, fd: Fd) -> Result<&mut OpenFile, Errno> {
        if fd <= Fd::ROOT {
            return Err(Errno::Invalid);
        }
        match self.table.get(fd)? {
            Descriptor::File(file) => Ok(file),
            Descriptor::Folder(_) => Err(Errno::IsFolder),
            Descriptor::Device(_) | Descriptor::SameAs(_) | Descriptor::EndedPipe => {
                Err(Errno::Invalid)
            }
            Descriptor::Stale(path) => {
                self.activity.notice(super::recovery::stale_notice(path));
                Err(Errno::Io)
            }
        }
    }

    /// The host's file for a descriptor. Reopening never creates or truncates, and never takes
    /// another file for the one that the guest opened.
    fn handle(&mut self, fd: Fd) -> Result<(Arc<File>, Access), Errno> {
        let (handle, access) = match self.handles.take(fd) {
            Some(held) => held,
            None => self.reopen(fd)?,
        };
        self.handles.keep(fd, handle.clone(), access);
        Ok((handle, access))
    }

    fn reopen(&mut self, fd: Fd) -> Result<(Arc<File>, Access), Errno> {
        let file = self.file(fd)?.clone();
        let at = if file.write {
            self.routes.find_writable(&file.path)?
        } else {
            self.routes.find_readable(&file.path)?
        };
        match open_regular(&at, OpenOptions::new().read(file.read || !file.write).write(file.write))
        {
            Ok((handle, stat)) if stat.identity() == file.stamp.identity => {
                Ok((Arc::new(handle), at.access))
            }
            // Only this descriptor: another at the same path may be of the new file.
            Ok(_) | Err(Errno::NotFound) => {
                self.table.descriptors.insert(fd, Descriptor::Stale(file.path.clone()));
                self.activity.notice(super::recovery::stale_notice(&file.path));
                Err(Errno::Io)
            }
            Err(error) => Err(error),
        }
    }

    fn note_written(&mut self, fd: Fd) -> Result<(), Errno> {
        if let Descriptor::File(file) = self.table.get(fd)? {
            self.activity.note_written(&file.path, Some(file.stamp.identity));
        }
        Ok(())
    }
}
