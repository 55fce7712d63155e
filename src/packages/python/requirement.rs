//! Names, and the requirements that a wheel's metadata lists.

use std::fmt;

use pep440_rs::VersionSpecifiers;

use super::marker::Environment;
use crate::packages::{Cause, MAX_REQUIREMENT_LENGTH, Result};

/// A wheel's file name holds this and more, and most disks allow 255 bytes.
const MAX_NAME_LENGTH: usize = 200;

/// A project's name in its one normal form: lower-case letters, digits and inner hyphens. pip
/// cannot take it for an option, a file or a URL.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ProjectName(String);

impl ProjectName {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric();
        let is_valid = text.len() <= MAX_NAME_LENGTH
            && text.starts_with(is_plain)
            && text.ends_with(is_plain)
            && text.chars().all(is_in_name);
        is_valid.then(|| Self(normalise(text)))
    }

    /// The name that `text` begins with, and the rest.
    pub(super) fn leading(text: &str) -> Option<(Self, &str)> {
        let (name, rest) =
            text.split_at(text.find(|letter| !is_in_name(letter)).unwrap_or(text.len()));
        Some((Self::parse(name)?, rest))
    }
}

impl fmt::Display for ProjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-_.".contains(letter)
}

pub(super) fn normalise(name: &str) -> String {
    let words: Vec<&str> =
        name.trim().split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

#[derive(Debug, Clone)]
pub(super) struct Requirement {
    pub(super) name: ProjectName,
    pub(super) extras: Vec<String>,
    pub(super) versions: VersionSpecifiers,
}

impl Requirement {
    pub(super) fn new(name: ProjectName, versions: VersionSpecifiers) -> Self {
        Self { name, extras: Vec::new(), versions }
    }

    /// Parses a `Requires-Dist` line of `package`. Gives `None` if the line does not apply in the
    /// environment, or if an extra is asked for and the line applies even without it.
    pub(super) fn parse(
        line: &str,
        package: &str,
        environment: Environment<'_>,
    ) -> Result<Option<Self>> {
        let malformed =
            || Cause::UnreadableRequirement { package: package.into(), line: line.into() };
        if line.len() > MAX_REQUIREMENT_LENGTH {
            return Err(malformed());
        }
        let (wanted, marker) =
            line.split_once(';').map_or((line, None), |(wanted, marker)| (wanted, Some(marker)));
        let applies_with = |extra| match marker {
            Some(marker) => {
                Environment { extra, ..environment }.evaluate(marker).ok_or_else(malformed)
            }
            None => Ok(true),
        };
        let extra = environment.extra;
        if !applies_with(extra)? || (!extra.is_empty() && applies_with("")?) {
            return Ok(None);
        }
        if wanted.contains(['@', '/', '\\', ':']) {
            return Err(Cause::ExternalDependency {
                package: package.into(),
                dependency: wanted.trim().into(),
            });
        }
        Self::parse_without_marker(wanted.trim()).map(Some).ok_or_else(malformed)
    }

    fn parse_without_marker(text: &str) -> Option<Self> {
        let (name, rest) = ProjectName::leading(text)?;
        let (extras, rest) = match rest.trim_start().strip_prefix('[') {
            Some(rest) => rest.split_once(']')?,
            None => ("", rest),
        };
        let extras = extras.split(',').map(normalise).filter(|extra| !extra.is_empty()).collect();
        let versions =
            rest.trim().trim_start_matches('(').trim_end_matches([')', ',']).parse().ok()?;
        Some(Self { name, extras, versions })
    }
}

/// The form that pip is given. It omits the extras, since pip follows no dependencies.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let versions: Vec<String> = self.versions.iter().map(ToString::to_string).collect();
        write!(f, "{}{}", self.name, versions.join(","))
    }
}
