//! What is known of a file without reading it.

use std::path::Path;
use std::time::UNIX_EPOCH;

use cap_fs_ext::MetadataExt;
use cap_std::fs::{Dir, FileType, Metadata};
use cap_std::time::SystemTime;

use super::escapes::from_host;
use super::{Errno, permissions};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    /// Such as `/dev/null`.
    Device,
    Pipe,
    /// A standard stream, or a special file that a guest may not open.
    #[default]
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        if kind.is_file() {
            Self::File
        } else if kind.is_dir() {
            Self::Folder
        } else if kind.is_symlink() {
            Self::Link
        } else {
            Self::Other
        }
    }
}

/// A file's attributes. Times are nanoseconds since 1970.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stat {
    pub(crate) kind: Kind,
    pub(crate) size: u64,
    /// The low nine bits of a mode.
    pub(crate) permissions: u32,
    pub(crate) device: u64,
    pub(crate) inode: u64,
    /// How many names it has.
    pub(crate) links: u64,
    pub(crate) accessed: u64,
    pub(crate) modified: u64,
    /// When its contents, its name or its permissions last changed. On Windows, only the first.
    pub(crate) changed: u64,
    /// Zero where the file system does not record it.
    pub(crate) created: u64,
}

impl Stat {
    /// Tells this file from another that has taken its name.
    pub(super) fn identity(&self) -> u64 {
        // Linux uses an inode number again at once. APFS and NTFS do not, and there a file's time
        // of creation can change: macOS moves it back with the modification time.
        let created = if cfg!(any(windows, target_os = "macos")) { 0 } else { self.created };
        self.inode.rotate_left(32) ^ created
    }

    pub(super) fn is_same_file(&self, other: &Self) -> bool {
        // Some file systems have no inode numbers, and give every file one of these.
        !matches!(self.inode, 0 | u64::MAX)
            && (self.device, self.identity()) == (other.device, other.identity())
    }
}

impl From<Metadata> for Stat {
    fn from(metadata: Metadata) -> Self {
        let nanoseconds = |time: std::io::Result<SystemTime>| {
            let since = time.ok().and_then(|time| time.into_std().duration_since(UNIX_EPOCH).ok());
            since.map_or(0, |since| u64::try_from(since.as_nanos()).unwrap_or(u64::MAX))
        };
        let changed = cfg_select! {
            unix => {{
                use cap_std::fs::MetadataExt as Unix;
                let seconds = u64::try_from(Unix::ctime(&metadata)).unwrap_or(0);
                let rest = Unix::ctime_nsec(&metadata).unsigned_abs();
                seconds.saturating_mul(1_000_000_000).saturating_add(rest)
            }}
            _ => nanoseconds(metadata.modified()),
        };
        Self {
            kind: metadata.file_type().into(),
            size: metadata.len(),
            permissions: permissions::of(&metadata),
            device: metadata.dev(),
            inode: metadata.ino(),
            links: metadata.nlink(),
            accessed: nanoseconds(metadata.accessed()),
            modified: nanoseconds(metadata.modified()),
            changed,
            created: nanoseconds(metadata.created()),
        }
    }
}

/// One name in a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    /// As [escaped](super::escapes) text.
    pub(crate) name: String,
    pub(crate) kind: Kind,
}

/// The names in `folder`, sorted.
pub(super) fn list(dir: &Dir, folder: &Path) -> Result<Vec<Entry>, Errno> {
    let mut entries = Vec::new();
    for entry in dir.read_dir(folder)? {
        let entry = entry?;
        entries.push(Entry { name: from_host(entry.file_name()), kind: entry.file_type()?.into() });
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}
