//! What npm may be asked for: a registry package, by its name and a range or a tag.

use std::fmt;

use nodejs_semver::Range;

use super::package_json::PackageJson;
use crate::packages::MAX_REQUIREMENT_LENGTH;

/// npm's own limit.
const MAX_NAME_LENGTH: usize = 214;

/// A name that is safe as a folder, and that npm cannot take for an option, a file or a repository.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NpmName(String);

impl NpmName {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let is_word = |word: &str| {
            !matches!(word, "" | "node_modules")
                && !word.starts_with('.')
                && word
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        let is_valid = match text.strip_prefix('@') {
            Some(scoped) => {
                scoped.split_once('/').is_some_and(|(scope, name)| is_word(scope) && is_word(name))
            }
            None => is_word(text) && !text.starts_with(['-', '_']),
        };
        (is_valid && text.len() <= MAX_NAME_LENGTH && !looks_like_archive(text))
            .then(|| Self(text.into()))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for NpmName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// npm takes a name or version that ends in `.tgz`, `.tar` or `.tar.gz` for a file. Its pattern for
/// `.tar.gz` accepts any character in place of the second dot.
fn looks_like_archive(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let last = text.rsplit_once(".t").map_or("", |(_, last)| last);
    matches!(last.as_bytes(), b"gz" | b"ar" | [b'a', b'r', _, b'g', b'z'])
}

#[derive(Debug, Clone)]
pub(super) struct Spec {
    pub(super) name: NpmName,
    text: String,
    /// Absent for a tag, such as `latest`.
    range: Option<Range>,
}

impl Spec {
    pub(super) fn new(name: NpmName, versions: &str) -> Option<Self> {
        let text = Some(versions.trim()).filter(|text| !text.is_empty()).unwrap_or("*");
        let is_made_of = |signs: &str| {
            text.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
        };
        if text.len() > MAX_REQUIREMENT_LENGTH
            || !is_made_of(".-+*^~<>=| ")
            || text.starts_with('.')
            || text.split(' ').any(|word| word.starts_with('-') && word != "-")
            || looks_like_archive(text)
        {
            return None;
        }
        let range = Range::parse(text).ok();
        (range.is_some() || is_made_of(".-")).then(|| Self { name, text: text.into(), range })
    }

    /// Reads an entry of `dependencies`, which may be an alias such as `npm:other@^2`.
    pub(super) fn of_dependency(name: &NpmName, value: &str) -> Option<Self> {
        let Some(target) = value.strip_prefix("npm:") else {
            return Self::new(name.clone(), value);
        };
        let (name, versions) =
            target.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((target, ""));
        Self::new(NpmName::parse(name)?, versions)
    }

    pub(super) fn is_tag(&self) -> bool {
        self.range.is_none()
    }

    /// Whether an earlier release than npm's choice may be taken. Other tags name one release.
    pub(super) fn allows_earlier(&self) -> bool {
        !self.is_tag() || self.text == "latest"
    }

    /// Only the registry knows what a tag stands for, so any version meets one.
    pub(super) fn is_met_by(&self, package: &PackageJson) -> bool {
        package.name == self.name
            && (self.text == "*"
                || self.range.as_ref().is_none_or(|range| range.satisfies(&package.version)))
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name, self.text)
    }
}
