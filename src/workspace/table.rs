//! The guest's open files, as plain data that a checkpoint can hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Device, Errno, GuestPath, Stat};

/// A guest's file descriptor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Fd(pub(crate) u32);

impl Fd {
    /// The one preopened folder, `/`. It and the standard streams below it are always open.
    pub(crate) const ROOT: Self = Self(3);
    pub(super) const FIRST_FREE: Self = Self(4);

    pub(super) fn lowest_free<T>(taken: &BTreeMap<Self, T>) -> Self {
        let mut fd = Self::FIRST_FREE;
        while taken.contains_key(&fd) {
            fd.0 += 1;
        }
        fd
    }
}

/// Every descriptor that a guest has opened. Part of the stored format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OpenFiles {
    /// The identity of the session's folder. In a copy of it every file has a new identity.
    pub(super) home: u64,
    pub(super) descriptors: BTreeMap<Fd, Descriptor>,
    /// Those of the kinds that 0.1.0 does not know. It ignores this field, but would take such a
    /// descriptor in the other for damage.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) newer: BTreeMap<Fd, Descriptor>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Descriptor {
    File(OpenFile),
    Folder(OpenFolder),
    Device(Device),
    /// A file that changed behind the guest's back. All but closing it fails.
    Stale(GuestPath),
    /// A duplicate of the descriptor with this lower number.
    SameAs(Fd),
    /// A pipe, which ended with its cell.
    EndedPipe,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OpenFile {
    pub(super) path: GuestPath,
    pub(super) offset: u64,
    pub(super) read: bool,
    pub(super) write: bool,
    pub(super) append: bool,
    pub(super) stamp: Stamp,
    /// Whether the guest holds a lock on it, and so counts on no one else changing it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) locked: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OpenFolder {
    pub(super) path: GuestPath,
    /// How many names the guest has read and the last of them, so that a listing can go on in a
    /// later cell without skipping any.
    pub(super) reached: Option<(u64, String)>,
}

/// A file as it was when last seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) identity: u64,
    pub(super) size: u64,
    pub(super) modified: u64,
}

impl From<Stat> for Stamp {
    fn from(stat: Stat) -> Self {
        Self { identity: stat.identity(), size: stat.size, modified: stat.modified }
    }
}

impl OpenFiles {
    /// Adds a descriptor under a free key. While a cell runs, guests know it by other numbers.
    pub(super) fn insert(&mut self, descriptor: Descriptor) -> Fd {
        let fd = Fd::lowest_free(&self.descriptors);
        self.descriptors.insert(fd, descriptor);
        fd
    }

    /// Puts a descriptor where it is to be stored.
    pub(super) fn store(&mut self, fd: Fd, descriptor: Descriptor) {
        let is_newer = matches!(
            descriptor,
            Descriptor::SameAs(_)
                | Descriptor::EndedPipe
                | Descriptor::Device(Device::Zero | Device::Random)
        );
        if is_newer { &mut self.newer } else { &mut self.descriptors }.insert(fd, descriptor);
    }

    pub(super) fn get(&mut self, fd: Fd) -> Result<&mut Descriptor, Errno> {
        self.descriptors.get_mut(&fd).ok_or(Errno::BadDescriptor)
    }

    pub(super) fn holds(&self, path: &GuestPath) -> bool {
        self.descriptors
            .values()
            .any(|descriptor| matches!(descriptor, Descriptor::File(file) if file.path == *path))
    }

    /// The paths of the open files and folders.
    pub(super) fn paths(&self) -> impl Iterator<Item = &GuestPath> {
        self.descriptors.values().filter_map(|descriptor| match descriptor {
            Descriptor::File(OpenFile { path, .. })
            | Descriptor::Folder(OpenFolder { path, .. }) => Some(path),
            _ => None,
        })
    }

    pub(super) fn files_at(&mut self, path: &GuestPath) -> impl Iterator<Item = &mut OpenFile> {
        self.descriptors.values_mut().filter_map(move |descriptor| match descriptor {
            Descriptor::File(file) if file.path == *path => Some(file),
            _ => None,
        })
    }

    /// Follows a rename, of an open file or of a folder above it.
    pub(super) fn rename(&mut self, from: &GuestPath, to: &GuestPath) {
        for descriptor in self.descriptors.values_mut() {
            if let Descriptor::File(OpenFile { path, .. })
            | Descriptor::Folder(OpenFolder { path, .. }) = descriptor
                && let Some(moved) = path.moved(from, to)
            {
                *path = moved;
            }
        }
    }
}
