//! Names, and the requirements that a wheel's metadata lists.

use std::fmt;

use pep440_rs::VersionSpecifiers;

use super::marker;
use crate::packages::{Failure, LONGEST_REQUIREMENT, Result};

/// A project's name in its one normal form: lower-case letters, digits and inner hyphens. pip
/// cannot take it for an option, a file or a URL.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name(String);

impl Name {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric();
        let is_valid = text.len() <= 200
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

impl fmt::Display for Name {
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
    pub(super) name: Name,
    pub(super) extras: Vec<String>,
    pub(super) versions: VersionSpecifiers,
}

impl Requirement {
    pub(super) fn new(name: Name, versions: VersionSpecifiers) -> Self {
        Self { name, extras: Vec::new(), versions }
    }

    /// Reads a `Requires-Dist` line of the package `by`. Gives it only if it is `extra` that brings
    /// it in, or with no extra, if it always applies in the guest.
    pub(super) fn parse(line: &str, by: &str, extra: &str) -> Result<Option<Self>> {
        let malformed = || {
            Failure::Malformed(format!(
                "{by} has the requirement {line:.200}, which cannot be read"
            ))
        };
        if line.len() > LONGEST_REQUIREMENT {
            return Err(malformed());
        }
        let (wanted, marker) =
            line.split_once(';').map_or((line, None), |(wanted, marker)| (wanted, Some(marker)));
        let holds = |extra| {
            marker.map_or(Some(true), |marker| marker::holds(marker, extra)).ok_or_else(malformed)
        };
        if !holds(extra)? || (!extra.is_empty() && holds("")?) {
            return Ok(None);
        }
        if wanted.contains(['@', '/', '\\', ':']) {
            return Err(Failure::Elsewhere { by: by.into(), dependency: wanted.trim().into() });
        }
        Self::plain(wanted.trim()).map(Some).ok_or_else(malformed)
    }

    fn plain(text: &str) -> Option<Self> {
        let (name, rest) = Name::leading(text)?;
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

/// Without the extras, whose dependencies are not pip's to follow.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let versions: Vec<String> = self.versions.iter().map(ToString::to_string).collect();
        write!(f, "{}{}", self.name, versions.join(","))
    }
}
