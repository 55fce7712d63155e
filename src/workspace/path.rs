//! Paths as guests and clients write them.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BadName, Errno, check_names, escape, unescape};

/// The longest guest path, in bytes. Half of Linux's, to leave room for the state folder's own.
pub(super) const MAX_PATH: usize = 2048;

pub(super) const WORKSPACE: &str = "/workspace";
pub(super) const PACKAGES: &str = "/packages";

/// Begins the stored form of a path that is not UTF-8. No path holds this character.
const STORED_ESCAPED: char = '\0';

/// An absolute path in the guest's tree, without `.`, `..` or doubled slashes. It is held as
/// [escaped](super::escapes) text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GuestPath(String);

impl GuestPath {
    pub(crate) fn root() -> Self {
        Self("/".into())
    }

    pub(crate) fn workspace() -> Self {
        Self(WORKSPACE.into())
    }

    pub(crate) fn packages() -> Self {
        Self(PACKAGES.into())
    }

    /// Takes a path of our own, which is already in normal form.
    pub(super) fn known(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Resolves `text` from this folder. `..` is resolved by name, and stops at the root.
    pub(crate) fn join(&self, text: &str) -> Result<Self, Errno> {
        self.join_bytes(text.as_bytes())
    }

    pub(crate) fn join_bytes(&self, text: &[u8]) -> Result<Self, Errno> {
        self.join_with(text, Ok)
    }

    /// As `join`, but each path that a `..` leaves is first replaced with what `leave` gives for it.
    pub(super) fn join_with(
        &self,
        text: &[u8],
        leave: impl Fn(Self) -> Result<Self, Errno>,
    ) -> Result<Self, Errno> {
        if text.is_empty() {
            return Err(Errno::NotFound);
        }
        if text.len() > 2 * MAX_PATH {
            return Err(Errno::NameTooLong);
        }
        if text.contains(&0) {
            return Err(Errno::Invalid);
        }
        let mut path = if text.starts_with(b"/") { Self::root() } else { self.clone() };
        for part in escape(text).split('/') {
            match part {
                "" | "." => {}
                ".." => path = leave(path)?.parent(),
                name if path.0 == "/" => path.0.push_str(name),
                name => path.0.extend(["/", name]),
            }
        }
        if path.is_too_long() { Err(Errno::NameTooLong) } else { Ok(path) }
    }

    /// The folder that holds this path. That of the root is the root.
    pub(super) fn parent(&self) -> Self {
        self.0
            .rfind('/')
            .filter(|end| *end > 0)
            .map_or_else(Self::root, |end| Self::known(&self.0[..end]))
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.0.len() > MAX_PATH && self.to_bytes().len() > MAX_PATH
    }

    /// The path as a guest writes it.
    pub(crate) fn to_bytes(&self) -> Cow<'_, [u8]> {
        unescape(&self.0)
    }

    /// The rest of this path below `folder`: empty for the folder itself, `None` if outside it.
    pub(crate) fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(&folder.0)?;
        if rest.is_empty() || folder.0 == "/" { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// This path and each folder above it, short of the root.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = Self> {
        let above = self.0.rmatch_indices('/').map(|(end, _)| &self.0[..end]);
        std::iter::once(self.as_str()).chain(above).filter(|path| !path.is_empty()).map(Self::known)
    }

    /// Where this path is once `from` has been renamed to `to`, if that moves it.
    pub(super) fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        self.below(from)
            .map(|rest| if rest.is_empty() { to.clone() } else { Self(format!("{to}/{rest}")) })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

/// A path that is UTF-8 is stored, and sent to a driver, as the guest writes it.
impl Serialize for GuestPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(&self.to_bytes()) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => serializer.serialize_str(&format!("{STORED_ESCAPED}{self}")),
        }
    }
}

impl<'de> Deserialize<'de> for GuestPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = String::deserialize(deserializer)?;
        Ok(match stored.strip_prefix(STORED_ESCAPED) {
            Some(escaped) => Self::known(escaped),
            None => Self::known(escape(stored.as_bytes())),
        })
    }
}

impl fmt::Display for GuestPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Why a client's path cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PathError {
    #[error("is longer than {MAX_PATH} bytes")]
    TooLong,
    #[error("holds a NUL character")]
    Nul,
    #[error(transparent)]
    Name(#[from] BadName),
}

/// A path as a client gives and is given it: relative if it is in the workspace, else absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ClientPath(GuestPath);

impl ClientPath {
    /// `text` may hold the [escapes](super::escapes) that listings give. If it is empty, it is the
    /// workspace.
    pub(crate) fn parse(text: &str) -> Result<Self, PathError> {
        let text = if text.is_empty() { "." } else { text };
        match GuestPath::workspace().join_bytes(&unescape(text)) {
            Ok(path) => Ok(check_names(path.0.trim_start_matches('/')).map(|()| Self(path))?),
            Err(Errno::NameTooLong) => Err(PathError::TooLong),
            Err(_) => Err(PathError::Nul),
        }
    }

    pub(crate) fn in_guest(&self) -> &GuestPath {
        &self.0
    }

    pub(crate) fn in_workspace(&self) -> Option<WorkspacePath> {
        WorkspacePath::of(&self.0)
    }

    pub(crate) fn is_utf8(&self) -> bool {
        str::from_utf8(&self.0.to_bytes()).is_ok()
    }
}

impl From<GuestPath> for ClientPath {
    fn from(path: GuestPath) -> Self {
        Self(path)
    }
}

impl fmt::Display for ClientPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.in_workspace().map_or(self.0.0.clone(), |path| path.to_string()).fmt(f)
    }
}

/// A path within a workspace, relative to it. The empty path is the workspace itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct WorkspacePath(String);

impl WorkspacePath {
    pub(super) fn of(path: &GuestPath) -> Option<Self> {
        path.below(&GuestPath::workspace()).map(|rest| Self(rest.into()))
    }

    pub(super) fn known(text: String) -> Self {
        Self(text)
    }

    pub(crate) fn in_guest(&self) -> GuestPath {
        if self.0.is_empty() {
            GuestPath::workspace()
        } else {
            GuestPath(format!("{WORKSPACE}/{}", self.0))
        }
    }

    /// The path as text; the workspace itself is `.`.
    pub(crate) fn as_str(&self) -> &str {
        if self.0.is_empty() { "." } else { &self.0 }
    }
}

impl fmt::Display for WorkspacePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn client_paths_are_relative_only_in_the_workspace() {
        for (text, expected) in [
            ("", Ok(".")),
            ("a//b/./c/", Ok("a/b/c")),
            ("/workspace/a/../b", Ok("b")),
            ("/workspace", Ok(".")),
            ("/workspaces/a", Ok("/workspaces/a")),
            ("a/../../b", Ok("/b")),
            ("/tmp/a", Ok("/tmp/a")),
            ("a\0b", Err(PathError::Nul)),
            (&"a/".repeat(MAX_PATH), Err(PathError::TooLong)),
        ] {
            assert_eq!(
                ClientPath::parse(text).map(|path| path.to_string()),
                expected.map(String::from),
                "{text}"
            );
        }
    }

    #[test]
    fn a_stored_path_is_read_back_whatever_its_bytes() {
        for (bytes, stored) in [
            ("/é".as_bytes(), r#""/é""#),
            (br"/\xe9", r#""/\\xe9""#),
            (b"/\xe9", r#""\u0000/\\xe9""#),
        ] {
            let path = GuestPath::root().join_bytes(bytes).unwrap();
            assert_eq!(serde_json::to_string(&path).unwrap(), stored);
            assert_eq!(serde_json::from_str::<GuestPath>(stored).unwrap().to_bytes(), bytes);
        }
    }

    #[test]
    fn any_text_joins_to_a_normal_path_or_is_refused() {
        crate::seeds::seeds(1..2).for_each(join_at_random);
    }

    fn join_at_random(seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let pieces = ["/", "//", ".", "..", "...", "a", "é", "workspace", " ", "\\", "\0"];
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Ok(path) = GuestPath::workspace().join(&text) else {
                assert!(text.contains('\0'), "{text:?}");
                continue;
            };
            let mut model = if text.starts_with('/') { vec![] } else { vec!["workspace"] };
            for part in text.split('/').filter(|part| !matches!(*part, "" | ".")) {
                if part == ".." {
                    model.pop();
                } else {
                    model.push(part);
                }
            }
            assert_eq!(path.0, format!("/{}", model.join("/")), "{text:?}");
            assert_eq!(GuestPath::root().join(path.as_str()).as_ref(), Ok(&path));
            let given = match ClientPath::parse(&text) {
                Err(PathError::Name(_)) if cfg!(windows) => continue,
                parsed => parsed.unwrap(),
            };
            assert_eq!(given.in_guest(), &path);
            let inside = given.in_workspace().map(|inside| inside.in_guest());
            assert_eq!(inside, (model.first() == Some(&"workspace")).then_some(path), "{text:?}");
        }
    }
}
