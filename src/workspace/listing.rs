//! Lists a workspace a page at a time, at a cost that follows the page and not the workspace.
//!
//! A folder must be read whole to be sorted. So the names of a large one are kept from page to
//! page, for as long as its modification time shows that they still hold.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use cap_std::fs::Dir;
use parking_lot::Mutex;

use super::errno::unless_absent;
use super::escapes::to_host;
use super::folder::WORKSPACE_AREA;
use super::routes::open_area;
use super::{Entry, Errno, Kind, Workspace, WorkspacePath, stat};

/// A smaller folder costs no more to read again than a page of it does to send.
const WORTH_KEEPING: usize = 256;
/// For the whole server. The latest folder is kept whatever its size.
const MOST_NAMES: usize = 400_000;
const KEPT_FOR: Duration = Duration::from_secs(60);

/// One page of a listing.
pub(crate) struct FilePage<T> {
    /// Each with its size.
    pub(crate) items: Vec<(T, u64)>,
    pub(crate) has_more: bool,
}

/// A number that any later change to a folder's names will alter, given when it was `modified`.
/// There is none just after a change, since the file system's clock may not have moved on.
pub(crate) fn folder_version(modified: SystemTime) -> Option<u64> {
    let time = modified.duration_since(UNIX_EPOCH).ok()?;
    let tick = Duration::from_millis(if time.subsec_nanos() == 0 { 2000 } else { 20 });
    u64::try_from(time.as_nanos()).ok().filter(|_| modified.elapsed().is_ok_and(|age| age > tick))
}

/// The large folders that are being listed, least recently used first.
static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());

struct Kept {
    key: (PathBuf, Order),
    version: u64,
    entries: Arc<[Entry]>,
    used: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    ByName,
    /// Each folder's name has its slash, which puts it where the paths within it belong.
    ByPath,
}

/// One page's access to a workspace.
struct Reader<'a> {
    workspace: &'a Workspace,
    top: Dir,
}

/// Up to `count` entries of `folder` that sort after `after`. No other folder has the same `key`.
pub(super) fn page_of_folder(
    folder: &Dir,
    key: PathBuf,
    after: &str,
    count: usize,
) -> Result<FilePage<Entry>, Errno> {
    let entries = Order::ByName.entries(folder, key, after)?;
    let rest = &entries[entries.partition_point(|entry| entry.name.as_str() <= after)..];
    let sized = |entry: &Entry| {
        Ok(match unless_absent(folder.metadata(to_host(&entry.name)))? {
            Some(found) => (Entry { kind: found.file_type().into(), ..entry.clone() }, found.len()),
            None => (entry.clone(), 0),
        })
    };
    let items = rest.iter().take(count).map(sized).collect::<Result<_, Errno>>()?;
    Ok(FilePage { items, has_more: rest.len() > count })
}

impl Workspace {
    /// Up to `count` files at any depth whose paths sort after `after`. Links are not followed.
    pub(crate) fn page_of_files(
        &self,
        after: &str,
        count: usize,
    ) -> Result<FilePage<WorkspacePath>, Errno> {
        let reader = Reader { workspace: self, top: open_area(&self.root, WORKSPACE_AREA)? };
        let mut files = Vec::new();
        // The guest chooses the depth, so this neither recurses nor holds a descriptor a level.
        let mut open = vec![reader.enter(String::new(), after)?];
        while let Some((folder, entries, next)) = open.last_mut() {
            let Some(entry) = entries.get(*next) else {
                open.pop();
                continue;
            };
            *next += 1;
            let (path, kind) = (format!("{folder}{}", entry.name), entry.kind);
            match kind {
                Kind::Folder => match reader.enter(path, after) {
                    Ok(inner) => open.push(inner),
                    // A running cell has removed it.
                    Err(Errno::NotFound | Errno::NotFolder) => {}
                    Err(errno) => return Err(errno),
                },
                Kind::File if files.len() == count => {
                    return Ok(FilePage { items: files, has_more: true });
                }
                Kind::File => {
                    let found = unless_absent(reader.top.symlink_metadata(to_host(&path)))?;
                    files.push((WorkspacePath::known(path), found.map_or(0, |found| found.len())));
                }
                _ => {}
            }
        }
        Ok(FilePage { items: files, has_more: false })
    }

    /// Drops the folders whose listings seem to be over.
    pub(crate) fn forget_idle_listings() {
        KEPT.lock().retain(|kept| kept.used.elapsed() < KEPT_FOR);
    }
}

impl Kept {
    fn find(key: &(PathBuf, Order), version: u64) -> Option<Arc<[Entry]>> {
        let all = KEPT.lock();
        let found = all.iter().find(|kept| kept.key == *key && kept.version == version);
        found.map(|kept| kept.entries.clone())
    }

    fn keep(self) {
        let mut all = KEPT.lock();
        all.retain(|kept| kept.key != self.key);
        let mut names: usize = all.iter().chain([&self]).map(|kept| kept.entries.len()).sum();
        while names > MOST_NAMES && !all.is_empty() {
            names -= all.remove(0).entries.len();
        }
        all.push(self);
    }
}

impl Reader<'_> {
    /// The folder `path`, which is empty or ends with a slash: its entries, and the place of the
    /// first that may hold a path after `after`.
    fn enter(&self, path: String, after: &str) -> Result<(String, Arc<[Entry]>, usize), Errno> {
        let name = path.strip_suffix('/').unwrap_or(".");
        let done = after.strip_prefix(&path).unwrap_or("");
        let (folder, key) = (self.top.open_dir(to_host(name))?, self.workspace.root.join(name));
        let entries = Order::ByPath.entries(&folder, key, done)?;
        let first = entries.partition_point(|Entry { name, kind }| {
            name.as_str() <= done && !(*kind == Kind::Folder && done.starts_with(name))
        });
        Ok((path, entries, first))
    }
}

impl Order {
    /// The first page of a listing, for which `after` is empty, always reads the folder afresh.
    fn entries(self, folder: &Dir, key: PathBuf, after: &str) -> Result<Arc<[Entry]>, Errno> {
        let key = (key, self);
        let modified = folder.dir_metadata()?.modified().ok();
        let version = modified.and_then(|time| folder_version(time.into_std()));
        let known = version.filter(|_| !after.is_empty()).and_then(|now| Kept::find(&key, now));
        let entries = known.map_or_else(|| self.read(folder), Ok)?;
        if let Some(version) = version.filter(|_| entries.len() >= WORTH_KEEPING) {
            let used = Instant::now();
            Kept { key, version, entries: entries.clone(), used }.keep();
        }
        Ok(entries)
    }

    fn read(self, folder: &Dir) -> Result<Arc<[Entry]>, Errno> {
        let mut entries = stat::list(folder, Path::new("."))?;
        if self == Self::ByPath {
            for Entry { name, kind } in &mut entries {
                // Some file systems do not give kinds along with names.
                if *kind == Kind::Other
                    && let Some(found) = unless_absent(folder.symlink_metadata(to_host(name)))?
                {
                    *kind = found.file_type().into();
                }
                if *kind == Kind::Folder {
                    name.push('/');
                }
            }
            entries.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(entries.into())
    }
}
