//! Names, and the requirements that a wheel's metadata lists.

use std::fmt;

use pep440_rs::{Operator, Version, VersionSpecifier, VersionSpecifiers};
use pubgrub::Ranges;

use super::marker::Environment;
use crate::packages::{Cause, Constraint, MAX_REQUIREMENT_LENGTH, Result};

/// A wheel's file name holds this and more, and most disks allow 255 bytes.
const MAX_NAME_LENGTH: usize = 200;

/// A project's name in its one normal form: lower-case letters, digits and inner hyphens. pip
/// cannot take it for an option, a file or a URL.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// The name that `text` begins with, and the rest.
    fn leading(text: &str) -> Option<(Self, &str)> {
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

pub(in crate::packages) fn normalise(name: &str) -> String {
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

    /// The versions that meet it, in the form that the resolver reasons with.
    pub(super) fn range(&self) -> Ranges<Version> {
        let each = self.versions.iter().map(range_of);
        each.fold(Ranges::full(), |all, one| all.intersection(&one))
    }

    /// How it is told of. `required_by` is absent if the user asked for it.
    pub(super) fn constraint(&self, required_by: Option<String>) -> Constraint {
        Constraint { requirement: self.to_string(), required_by }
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

/// pep440_rs's own ranges forget that `1.0` in a specifier also stands for `1.0+local`.
fn range_of(specifier: &VersionSpecifier) -> Ranges<Version> {
    let (range, version) = (Ranges::from(specifier.clone()), specifier.version());
    let next = match (version.dev(), version.post()) {
        _ if version.is_local() => return range,
        (Some(dev), _) => version.clone().with_dev(Some(dev.saturating_add(1))),
        (None, post) => {
            let post = post.map_or(0, |post| post.saturating_add(1));
            version.clone().with_post(Some(post)).with_dev(Some(0))
        }
    };
    let with_locals = Ranges::from_range_bounds(version.clone()..next);
    match specifier.operator() {
        Operator::Equal | Operator::LessThanEqual => range.union(&with_locals),
        Operator::NotEqual | Operator::GreaterThan => range.intersection(&with_locals.complement()),
        _ => range,
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let versions: Vec<String> = self.versions.iter().map(ToString::to_string).collect();
        match self.extras.join(",") {
            extras if extras.is_empty() => write!(f, "{}{}", self.name, versions.join(",")),
            extras => write!(f, "{}[{extras}]{}", self.name, versions.join(",")),
        }
    }
}
