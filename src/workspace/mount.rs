//! Host folders that are shown to guests: a runtime's library, and the operator's own.

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use serde::Deserialize;

use super::{GuestPath, Stat, real_folder};

/// The guest's own folders, which a mount may neither hide nor lie within.
const RESERVED: [&str; 5] = ["/workspace", "/tmp", "/packages", "/dev", "/usr"];

const MACOS_DATA_VOLUME: &str = "/System/Volumes/Data";

/// Why a mount was refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MountError {
    #[error("{0:?} is not a mount: write HOST:GUEST or HOST:GUEST:rw, as in ./data:/data")]
    Malformed(String),
    #[error("cannot mount at {0:?}: choose an absolute path such as /data")]
    NotAbsolute(String),
    #[error(
        "cannot mount at {guest}: it overlaps the guest's own {own}; choose a path such as /data"
    )]
    Reserved { guest: GuestPath, own: &'static str },
    #[error("cannot mount {} at {}: {problem}", spec.host.display(), spec.guest)]
    Unusable { spec: MountSpec, problem: MountProblem },
}

/// Why a well-formed mount could not be opened.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MountProblem {
    /// What the host said when it was asked for the folder.
    #[error("{0}")]
    Unopenable(String),
    #[error("it is not a folder; mount the folder that holds it")]
    NotFolder,
    #[error("it overlaps the {name} {}", path.display())]
    OverlapsProtected { name: String, path: PathBuf },
    #[error("it overlaps the mount at {0}")]
    OverlapsMount(GuestPath),
    #[error(
        "code could change what the server {server:?} runs on this machine, through {}; mount it read-only, or move that",
        path.display()
    )]
    HoldsProgram { server: Box<str>, path: Box<Path> },
}

/// An open host folder, and where the guest sees it.
#[derive(Debug, Clone)]
pub(crate) struct Mount {
    pub(crate) at: GuestPath,
    pub(crate) writable: bool,
    pub(super) dir: Arc<Dir>,
}

impl Mount {
    /// Opens one of its files for the host to read.
    pub(crate) fn open(&self, path: &str) -> io::Result<cap_std::fs::File> {
        self.dir.open(path)
    }

    pub(crate) fn read_only(host: &Path, at: GuestPath) -> io::Result<Self> {
        Ok(Self {
            at,
            writable: false,
            dir: Arc::new(Dir::open_ambient_dir(host, ambient_authority())?),
        })
    }

    pub(crate) fn into_writable(self) -> Self {
        Self { writable: true, ..self }
    }

    /// Opens the operator's mounts. None may overlap a path in `protected`, each given with the
    /// name that the refusal calls it by.
    pub(crate) fn open_all(
        specs: &[MountSpec],
        protected: &[(&str, &Path)],
    ) -> Result<Vec<Self>, MountError> {
        let mut mounts = Vec::<Self>::new();
        for spec in specs {
            let refuse = |problem| MountError::Unusable { spec: spec.clone(), problem };
            let unopenable = |error: io::Error| refuse(MountProblem::Unopenable(error.to_string()));
            let host = real_folder(&spec.host).map_err(unopenable)?;
            if !host.is_dir() {
                return Err(refuse(MountProblem::NotFolder));
            }
            for (name, path) in protected {
                // Both where a protected path leads and where it stands: a guest could replace a link.
                let overlaps = |real: &PathBuf| lies_in(real, &host) || lies_in(&host, real);
                if [real_path(path), real_place(path)].iter().any(overlaps) {
                    let (name, path) = (name.to_string(), path.to_path_buf());
                    return Err(refuse(MountProblem::OverlapsProtected { name, path }));
                }
            }
            if let Some(other) = mounts.iter().find(|other| nested(&other.at, &spec.guest)) {
                return Err(refuse(MountProblem::OverlapsMount(other.at.clone())));
            }
            let mount = Self::read_only(&host, spec.guest.clone()).map_err(unopenable)?;
            mounts.push(Self { writable: spec.writable, ..mount });
        }
        Ok(mounts)
    }
}

fn nested(a: &GuestPath, b: &GuestPath) -> bool {
    a.below(b).is_some() || b.below(a).is_some()
}

/// Whether `path` is `folder` or lies below it. Folders are told apart by what they are, since
/// case, bind mounts and substituted drives give one folder several paths.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let stat = |folder: &Path| {
        let dir = Dir::open_ambient_dir(folder, ambient_authority()).ok()?;
        dir.dir_metadata().ok().map(Stat::from)
    };
    // macOS shows `/Users` and others in a second place too, under different parents.
    let twin = path.strip_prefix("/").map(|rest| Path::new(MACOS_DATA_VOLUME).join(rest));
    let twin = twin.ok().filter(|_| cfg!(target_os = "macos"));
    let mut above = path.ancestors().chain(twin.iter().flat_map(|twin| twin.ancestors()));
    path.starts_with(folder)
        || stat(folder).is_some_and(|folder| {
            above.any(|above| stat(above).is_some_and(|above| above.is_same_file(&folder)))
        })
}

/// `path` without links, as far as it exists.
fn real_path(path: &Path) -> PathBuf {
    real_folder(path).unwrap_or_else(|_| real_place(path))
}

/// `path` without links, except in its last part.
fn real_place(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path,
    }
}

/// A mount as the operator writes it: `HOST:GUEST`, then `:ro` or `:rw` if wanted.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct MountSpec {
    pub(crate) host: PathBuf,
    pub(crate) guest: GuestPath,
    writable: bool,
}

impl MountSpec {
    /// Refuses a mount through which code could change `path`, which a lent server is run from.
    pub(crate) fn keep_from_program(&self, server: &str, path: &Path) -> Result<(), MountError> {
        let host = real_path(&self.host);
        let holds = |real: &PathBuf| lies_in(real, &host);
        if self.writable && [real_path(path), real_place(path)].iter().any(holds) {
            let problem = MountProblem::HoldsProgram { server: server.into(), path: path.into() };
            return Err(MountError::Unusable { spec: self.clone(), problem });
        }
        Ok(())
    }

    pub(crate) fn new(host: PathBuf, guest: &str, writable: bool) -> Result<Self, MountError> {
        let guest = GuestPath::root()
            .join(guest)
            .ok()
            .filter(|_| guest.starts_with('/'))
            .ok_or_else(|| MountError::NotAbsolute(guest.into()))?;
        if let Some(own) = RESERVED.iter().find(|own| nested(&GuestPath::known(**own), &guest)) {
            return Err(MountError::Reserved { guest, own });
        }
        Ok(Self { host, guest, writable })
    }

    /// A writable folder that takes the place of the session's own workspace.
    pub(crate) fn workspace(host: PathBuf) -> Self {
        Self { host, guest: GuestPath::workspace(), writable: true }
    }
}

impl FromStr for MountSpec {
    type Err = MountError;

    fn from_str(text: &str) -> Result<Self, MountError> {
        let malformed = || MountError::Malformed(text.into());
        let (paths, writable) = match text.strip_suffix(":rw") {
            Some(paths) => (paths, true),
            None => (text.strip_suffix(":ro").unwrap_or(text), false),
        };
        // From the right, since the host's part may hold a drive letter.
        let (host, guest) = paths.rsplit_once(':').ok_or_else(malformed)?;
        let is_drive = cfg!(windows) && matches!(host.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z']);
        if host.is_empty() || is_drive || !guest.starts_with('/') {
            return Err(malformed());
        }
        Self::new(host.into(), guest, writable)
    }
}

impl TryFrom<String> for MountSpec {
    type Error = MountError;

    fn try_from(text: String) -> Result<Self, MountError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_path_may_hold_a_drive_letter() {
        for (text, host, guest, writable) in [
            (r"C:\Users\me\data:/data", r"C:\Users\me\data", "/data", false),
            ("C:/data:/in/:rw", "C:/data", "/in", true),
            (r"\\?\D:\data:/data:rw", r"\\?\D:\data", "/data", true),
            (r"C:\:/c", r"C:\", "/c", false),
            ("./a:/b/c:ro", "./a", "/b/c", false),
        ] {
            assert_eq!(
                text.parse(),
                Ok(MountSpec { host: host.into(), guest: GuestPath::known(guest), writable })
            );
        }
    }

    #[test]
    fn on_windows_a_drive_letter_alone_is_not_a_host_path() {
        assert_eq!("C:/data".parse::<MountSpec>().is_err(), cfg!(windows));
    }

    #[test]
    fn a_folder_is_known_under_any_of_its_paths() {
        let home = tempfile::tempdir().unwrap();
        let at = |path: &str| home.path().join(path);
        for folder in ["state/sessions", "statement"] {
            std::fs::create_dir_all(at(folder)).unwrap();
        }
        assert!(lies_in(&at("state/sessions/new"), &at("statement/../state")));
        assert!(!lies_in(&at("statement"), &at("state")));
        assert!(!lies_in(&at("state"), &at("state/sessions")));
        assert_eq!(lies_in(&at("state/sessions"), &at("STATE")), at("STATE").exists());
    }

    #[test]
    fn a_malformed_or_reserved_guest_path_is_refused() {
        for text in [
            "data",
            r"C:\data",
            "a:b",
            ":/data",
            "a:/data:rx",
            "a:/",
            "a:/workspace/in",
            "a:/x/../tmp",
        ] {
            assert!(text.parse::<MountSpec>().is_err(), "{text}");
        }
    }
}
