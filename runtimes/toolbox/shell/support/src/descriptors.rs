//! The shell's table of descriptors. A script's numbers are not the host's, so a redirection only
//! changes this table.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::{self, ManuallyDrop};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::sync::{Arc, Mutex, OnceLock};

use posix::host;

use crate::{bytes, lock, signals};

/// A number as the script knows it.
pub type Number = i32;

#[derive(Clone)]
pub struct Descriptor(Arc<Open>, Sharing);

/// Which children get a descriptor.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    All,
    /// The pipe of a process substitution, which `exec` does not keep.
    Substitution,
    /// A pipe of a coprocess, until a redirection makes a copy of it.
    None,
}

struct Open {
    file: ManuallyDrop<File>,
    /// A cell's own three streams belong to the host.
    is_owned: bool,
    is_file: OnceLock<bool>,
}

impl Drop for Open {
    fn drop(&mut self) {
        if self.is_owned {
            // SAFETY: the file is not used again.
            unsafe { ManuallyDrop::drop(&mut self.file) }
        }
    }
}

impl Descriptor {
    pub fn new(file: impl Into<OwnedFd>) -> Self {
        let file = ManuallyDrop::new(file.into().into());
        Self(Arc::new(Open { file, is_owned: true, is_file: OnceLock::new() }), Sharing::All)
    }

    /// # Safety
    ///
    /// `fd` must be open, and nothing else may close it.
    unsafe fn from_raw(fd: RawFd, is_owned: bool) -> Self {
        // SAFETY: as the caller promises.
        let file = ManuallyDrop::new(unsafe { File::from_raw_fd(fd) });
        Self(Arc::new(Open { file, is_owned, is_file: OnceLock::new() }), Sharing::All)
    }

    /// Makes it one that children do not get.
    pub fn private(self) -> Self {
        Self(self.0, Sharing::None)
    }

    pub fn file(&self) -> &File {
        &self.0.file
    }

    pub fn raw(&self) -> RawFd {
        self.0.file.as_raw_fd()
    }

    /// Whether it is a regular file, in which a reader can go back.
    pub fn is_file(&self) -> bool {
        let is_file = || self.file().metadata().is_ok_and(|about| about.is_file());
        self.0.is_owned && *self.0.is_file.get_or_init(is_file)
    }

    /// Writes bytes in which there are no stand-ins.
    pub fn write_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        let mut rest = bytes;
        while !rest.is_empty() {
            match self.file().write(rest) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => rest = &rest[count..],
                Err(error) if signals::may_retry(&error) => {}
                Err(error) => {
                    if error.kind() == io::ErrorKind::BrokenPipe {
                        signals::raise(signals::PIPE);
                    }
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

impl Read for Descriptor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // One who reads byte by byte waits once a line.
        if buffer.len() > 1 && !self.is_file() {
            signals::await_input(self.raw())?;
        }
        loop {
            match self.file().read(buffer) {
                Err(error) if signals::may_retry(&error) => {}
                // Rust's readers would try again without end.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                    return Err(io::Error::other(error));
                }
                result => return result,
            }
        }
    }
}

impl Write for Descriptor {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        match self.write_bytes(&bytes::encode(text)) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                Err(io::Error::other(error))
            }
            result => result.map(|()| text.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Table {
    open: BTreeMap<Number, Descriptor>,
    /// What the redirections in force have replaced, the oldest first.
    replaced: Vec<(Number, Option<Descriptor>)>,
    /// Where the innermost [`Scope`] begins in `replaced`.
    scope: usize,
}

static TABLE: Mutex<Table> =
    Mutex::new(Table { open: BTreeMap::new(), replaced: Vec::new(), scope: 0 });

pub fn get(number: Number) -> Option<Descriptor> {
    lock(&TABLE).open.get(&number).map(|open| Descriptor(open.0.clone(), Sharing::All))
}

pub fn require(number: Number) -> io::Result<Descriptor> {
    get(number).ok_or_else(|| io::Error::from_raw_os_error(host::EBADF))
}

/// Opens or closes `number` for good, and gives what it was.
pub fn set(number: Number, descriptor: Option<Descriptor>) -> Option<Descriptor> {
    let open = &mut lock(&TABLE).open;
    match descriptor {
        Some(descriptor) => open.insert(number, descriptor),
        None => open.remove(&number),
    }
}

/// Opens or closes `number` until the innermost [`Scope`] ends.
pub fn redirect(number: Number, descriptor: Option<Descriptor>) {
    let old = set(number, descriptor);
    lock(&TABLE).replaced.push((number, old));
}

/// Makes the redirections of the innermost [`Scope`] last, as `exec` does.
pub fn keep_redirections() {
    let mut table = lock(&TABLE);
    let scope = table.scope.min(table.replaced.len());
    for (number, _) in table.replaced.split_off(scope) {
        if table.open.get(&number).is_some_and(|open| open.1 == Sharing::Substitution) {
            table.open.remove(&number);
        }
    }
}

/// Undoes the redirections that were made while it lived.
pub struct Scope {
    outer: usize,
}

impl Scope {
    pub fn begin() -> Self {
        let mut table = lock(&TABLE);
        let start = table.replaced.len();
        Self { outer: mem::replace(&mut table.scope, start) }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        let mut table = lock(&TABLE);
        let start = mem::replace(&mut table.scope, self.outer).min(table.replaced.len());
        let replaced = table.replaced.split_off(start);
        drop(table);
        for (number, descriptor) in replaced.into_iter().rev() {
            set(number, descriptor);
        }
    }
}

/// The first of `numbers` that is not open.
pub fn unused(mut numbers: impl Iterator<Item = Number>) -> io::Result<Number> {
    let table = lock(&TABLE);
    (numbers.find(|number| !table.open.contains_key(number)))
        .ok_or_else(|| io::Error::other("Too many open files"))
}

/// Opens the pipe of a process substitution until the innermost [`Scope`] ends.
pub fn add_substitution(pipe: Descriptor) -> io::Result<Number> {
    let number = unused((10..64).rev().chain(64..1024))?;
    redirect(number, Some(Descriptor(pipe.0, Sharing::Substitution)));
    Ok(number)
}

/// Each number that a child gets, with the host's number for it.
pub fn pairs() -> Vec<(Number, RawFd)> {
    let table = lock(&TABLE);
    let shared = table.open.iter().filter(|(_, open)| open.1 != Sharing::None);
    shared.map(|(number, open)| (*number, open.raw())).collect()
}

/// The number that a path such as `/dev/fd/3` or `/dev/stdin` names.
pub fn named_by(path: &str) -> Option<Number> {
    match path.strip_prefix("/dev/")? {
        "stdin" => Some(0),
        "stdout" => Some(1),
        "stderr" => Some(2),
        rest => rest.strip_prefix("fd/")?.parse().ok(),
    }
}

/// A pipe's reading and writing ends.
pub fn pipe(content: &[u8]) -> io::Result<(Descriptor, Descriptor)> {
    host::pipe(content).map(|(reader, writer)| (Descriptor::new(reader), Descriptor::new(writer)))
}

/// Starts the table anew, with `pairs` that a new process has been given. What the table held
/// belongs to another process, and so must not be closed.
pub(crate) fn inherit(pairs: &[(Number, RawFd)]) {
    let mut owners = BTreeMap::new();
    let open = pairs.iter().map(|&(number, fd)| {
        // SAFETY: the process has the descriptor, and only this owner is ever dropped.
        let owner = owners.entry(fd).or_insert_with(|| unsafe { Descriptor::from_raw(fd, true) });
        (number, owner.clone())
    });
    let table = Table { open: open.collect(), replaced: Vec::new(), scope: 0 };
    mem::forget(mem::replace(&mut *lock(&TABLE), table));
}

/// Takes up the descriptors that the shell was started with as a program.
pub fn begin_program(numbers: &[Number]) -> io::Result<()> {
    let others: Vec<_> = numbers.iter().filter(|fd| **fd != 3).map(|&fd| (fd, fd)).collect();
    inherit(&others);
    if numbers.contains(&3) {
        set(3, Some(Descriptor::new(File::open("/dev/fd/3")?)));
    }
    Ok(())
}

/// Closes everything, so that the other ends of pipes see only a child that has them too.
pub fn close_all() {
    let mut table = lock(&TABLE);
    table.open.clear();
    table.replaced.clear();
}

/// Closes all but the regular files and the cell's own streams, since no pipe outlives its cell.
/// A stream that is then closed is the cell's own again.
pub fn end_cell() {
    let mut table = lock(&TABLE);
    table.open.retain(|number, open| {
        use posix::os::unix::fs::FileTypeExt;
        let is_device =
            || open.file().metadata().is_ok_and(|about| about.file_type().is_char_device());
        !open.0.is_owned || open.is_file() || (*number > 2 && is_device())
    });
    for fd in 0..3 {
        // SAFETY: the host gives each request these three.
        table.open.entry(fd).or_insert_with(|| unsafe { Descriptor::from_raw(fd, false) });
    }
}
