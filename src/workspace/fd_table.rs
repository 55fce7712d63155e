//! One process's descriptors: which open file, device or pipe each number stands for.
//!
//! All the processes of a cell share one [`Files`], so they share its offsets, its quota and its
//! list of changes. Between cells only the interpreter's own descriptors are left, as [`OpenFiles`].

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::files::Opened;
use super::pipe::PipeEnd;
use super::routes::Routes;
use super::table::Descriptor;
use super::{
    Activity, Device, Errno, Fd, Files, GuestPath, Links, Mount, OpenFiles, OpenMode, Stat,
};

const STANDARD: [(Fd, Device); 3] =
    [(Fd(0), Device::Stdin), (Fd(1), Device::Stdout), (Fd(2), Device::Stderr)];
/// Where a process keeps the descriptor that it inherited as 3, since that number is `/`.
const INHERITED_3: Fd = Fd(1003);

pub(crate) struct FdTable {
    files: Arc<Mutex<Files>>,
    /// Its own view of the tree, since each runtime has another library at the same path.
    routes: Arc<Routes>,
    slots: Mutex<Slots>,
    /// Whether its standard streams stay open when closed, for the next cell.
    outlives_cell: bool,
}

type Slots = BTreeMap<Fd, Arc<Open>>;

/// What a descriptor and its duplicates share.
pub(super) enum Open {
    File(SharedFile),
    Device(Device),
    Pipe(PipeEnd),
    EndedPipe,
}

/// A file or a folder that is open in [`Files`] under `key`. Never drop one while that is locked.
pub(super) struct SharedFile {
    pub(super) key: Fd,
    files: Arc<Mutex<Files>>,
}

impl Drop for SharedFile {
    fn drop(&mut self) {
        // It fails only if the cell has ended, and its table has been taken away.
        let _ = self.files.lock().close(self.key);
    }
}

impl FdTable {
    /// The descriptors of a cell's own interpreter.
    pub(crate) fn new(mut files: Files) -> Self {
        let mut stored = std::mem::take(&mut files.table.descriptors);
        stored.append(&mut files.table.newer);
        let routes = files.routes.clone();
        let files = Arc::new(Mutex::new(files));
        let table = Self { files, routes, slots: Mutex::default(), outlives_cell: true };
        let mut slots = table.root_only();
        slots.extend(STANDARD.map(|(fd, device)| (fd, Arc::new(Open::Device(device)))));
        for (fd, descriptor) in stored {
            let open = match descriptor {
                Descriptor::Device(device) => Some(Arc::new(Open::Device(device))),
                Descriptor::EndedPipe => Some(Arc::new(Open::EndedPipe)),
                Descriptor::SameAs(lower) => slots.get(&lower).cloned(),
                _ => {
                    table.files.lock().table.descriptors.insert(fd, descriptor);
                    Some(table.shared(fd))
                }
            };
            slots.extend(open.map(|open| (fd, open)));
        }
        Self { slots: slots.into(), ..table }
    }

    /// The descriptors of a new process. Each pair is a number there, and one here. It sees
    /// `libraries` in place of this one's, if they are given.
    pub(crate) fn for_child(
        &self,
        pairs: &[(Fd, Fd)],
        libraries: Option<&[Mount]>,
    ) -> Result<Self, Errno> {
        self.files().check_room_for(pairs.len())?;
        let mut slots = self.root_only();
        for &(theirs, ours) in pairs.iter().filter(|(_, ours)| *ours != Fd::ROOT) {
            slots.insert(if theirs == Fd::ROOT { INHERITED_3 } else { theirs }, self.get(ours)?);
        }
        let routes = libraries.map(|libraries| Arc::new(self.routes.with_libraries(libraries)));
        let routes = routes.unwrap_or_else(|| self.routes.clone());
        Ok(Self { files: self.files.clone(), routes, slots: slots.into(), outlives_cell: false })
    }

    /// Adds the library files that an image holds open, under the numbers that it knows them by.
    pub(crate) fn with(self, image: &OpenFiles) -> Self {
        for (fd, descriptor) in &image.descriptors {
            let key = self.files().table.insert(descriptor.clone());
            self.slots.lock().insert(*fd, self.shared(key));
        }
        self
    }

    /// The pairs that give a copy of this process the descriptors `kept`.
    pub(crate) fn pairs_for_copy(&self, kept: &[Fd]) -> Vec<(Fd, Fd)> {
        let slots = self.slots.lock();
        kept.iter().filter(|fd| slots.contains_key(fd)).map(|fd| (*fd, *fd)).collect()
    }

    fn root_only(&self) -> Slots {
        [(Fd::ROOT, self.shared(Fd::ROOT))].into()
    }

    fn shared(&self, key: Fd) -> Arc<Open> {
        Arc::new(Open::File(SharedFile { key, files: self.files.clone() }))
    }

    /// The tree, for the calls that take a path.
    pub(crate) fn files(&self) -> MutexGuard<'_, Files> {
        let mut files = self.files.lock();
        if !Arc::ptr_eq(&files.routes, &self.routes) {
            files.routes = self.routes.clone();
        }
        files
    }

    pub(super) fn get(&self, fd: Fd) -> Result<Arc<Open>, Errno> {
        let open = self.slots.lock().get(&fd).cloned();
        open.ok_or(Errno::BadDescriptor)
    }

    /// Makes a call on an open file or folder. It is invalid on anything else.
    pub(crate) fn with_file<T>(
        &self,
        fd: Fd,
        work: impl FnOnce(&mut Files, Fd) -> Result<T, Errno>,
    ) -> Result<T, Errno> {
        let open = self.get(fd)?;
        let Open::File(file) = &*open else { return Err(Errno::Invalid) };
        work(&mut self.files(), file.key)
    }

    /// The path of an open folder.
    pub(crate) fn folder(&self, fd: Fd) -> Result<GuestPath, Errno> {
        let found = self.with_file(fd, Files::folder);
        found.map_err(|errno| if errno == Errno::Invalid { Errno::NotFolder } else { errno })
    }

    /// Adds a descriptor under the lowest free number, as POSIX does.
    fn insert(&self, open: Arc<Open>) -> Result<Fd, Errno> {
        let mut slots = self.slots.lock();
        self.files().check_room_for(slots.range(Fd::FIRST_FREE..).count() + 1)?;
        let fd = Fd::lowest_free(&slots);
        slots.insert(fd, open);
        Ok(fd)
    }

    /// The descriptor that a path such as `/dev/stdin` or `/dev/fd/63` stands for.
    fn named(&self, path: &GuestPath) -> Option<Result<Arc<Open>, Errno>> {
        let fd = match path.as_str().strip_prefix("/dev/")? {
            "stdin" => Fd(0),
            "stdout" => Fd(1),
            "stderr" => Fd(2),
            "fd/3" => INHERITED_3,
            name => Fd(name.strip_prefix("fd/")?.parse().ok().filter(|fd| *fd != Fd::ROOT.0)?),
        };
        Some(self.get(fd).map_err(|_| Errno::NotFound))
    }

    pub(crate) fn open(&self, path: &GuestPath, mode: OpenMode) -> Result<Fd, Errno> {
        let open = match self.named(path) {
            Some(Ok(_)) if mode.create && mode.exclusive => return Err(Errno::Exists),
            Some(Ok(_)) if mode.folder => return Err(Errno::NotFolder),
            Some(named) => named?,
            None => {
                let opened = self.files().open(path, mode)?;
                match opened {
                    Opened::File(key) => self.shared(key),
                    Opened::Device(device) => Arc::new(Open::Device(device)),
                }
            }
        };
        self.insert(open)
    }

    pub(crate) fn stat(&self, path: &GuestPath, links: Links) -> Result<Stat, Errno> {
        match self.named(path) {
            Some(named) => self.stat_of(&*named?),
            None => self.files().stat(path, links),
        }
    }

    /// Answers `access`.
    pub(crate) fn check_access(&self, path: &GuestPath, wanted: u32) -> Result<(), Errno> {
        match self.named(path) {
            Some(named) => named.map(drop),
            None => self.files().check_access(path, wanted),
        }
    }

    /// Makes a pipe that holds `content`, and gives its reading and writing ends.
    pub(crate) fn pipe(
        &self,
        content: Vec<u8>,
        reservation: impl Any + Send,
    ) -> Result<[Fd; 2], Errno> {
        let [reader, writer] = PipeEnd::pair(content, reservation).map(Open::Pipe).map(Arc::new);
        let reader = self.insert(reader)?;
        let writer = self.insert(writer).or_else(|errno| self.close(reader).and(Err(errno)))?;
        Ok([reader, writer])
    }

    /// Gives `fd` a second number: `to`, which is closed first, or else the lowest that is free.
    pub(crate) fn duplicate(&self, fd: Fd, to: Option<Fd>) -> Result<Fd, Errno> {
        let open = self.get(fd)?;
        let Some(to) = to else { return self.insert(open) };
        if to == Fd::ROOT {
            return Err(Errno::Busy);
        }
        let mut slots = self.slots.lock();
        if !slots.contains_key(&to) {
            self.files().check_room_for(slots.range(Fd::FIRST_FREE..).count() + 1)?;
        }
        slots.insert(to, open);
        Ok(to)
    }

    pub(crate) fn close(&self, fd: Fd) -> Result<(), Errno> {
        if fd == Fd::ROOT || (fd < Fd::ROOT && self.outlives_cell) {
            return Ok(());
        }
        self.slots.lock().remove(&fd).map(drop).ok_or(Errno::BadDescriptor)
    }

    /// Moves the descriptor `from` over `to`.
    pub(crate) fn renumber(&self, from: Fd, to: Fd) -> Result<(), Errno> {
        if from.min(to) <= Fd::ROOT {
            return Err(Errno::Unsupported);
        }
        self.get(to)?;
        self.duplicate(from, Some(to))?;
        if from == to { Ok(()) } else { self.close(from) }
    }

    /// Closes everything, for a process that has ended.
    pub(crate) fn close_all(&self) {
        self.slots.lock().clear();
    }

    /// Closes the pipes of an interpreter whose cell has ended, but keeps their numbers taken.
    pub(crate) fn end_pipes(&self) {
        for open in self.slots.lock().values_mut().filter(|open| matches!(***open, Open::Pipe(_))) {
            *open = Arc::new(Open::EndedPipe);
        }
    }

    /// Gives what is left open after a cell, whose processes must all have ended.
    pub(crate) fn detach(&self) -> (OpenFiles, Activity) {
        let slots = self.slots.lock().split_off(&Fd::FIRST_FREE);
        // A file that had taken the place of a standard stream is closed here.
        self.close_all();
        let mut files = self.files();
        let mut open = std::mem::take(&mut files.table.descriptors);
        let mut numbers = BTreeMap::new();
        for (fd, slot) in &slots {
            let descriptor = match &**slot {
                Open::File(SharedFile { key, .. }) => match *numbers.entry(*key).or_insert(*fd) {
                    lower if lower < *fd => Some(Descriptor::SameAs(lower)),
                    _ if *key == Fd::ROOT => Some(Descriptor::SameAs(Fd::ROOT)),
                    _ => open.remove(key),
                },
                Open::Device(device) => Some(Descriptor::Device(*device)),
                Open::Pipe(_) | Open::EndedPipe => Some(Descriptor::EndedPipe),
            };
            descriptor.into_iter().for_each(|descriptor| files.table.store(*fd, descriptor));
        }
        let detached = files.detach();
        drop(files);
        detached
    }

    /// Closes everything, for an interpreter that will not run again.
    pub(crate) fn abandon(&self) -> Activity {
        self.close_all();
        self.detach().1
    }
}
