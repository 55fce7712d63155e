//! What is known of popular packages, from `runtimes/packages.toml`: which can never work here and
//! what does instead, and which package has a module.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Cause, Result};
use crate::bundle::sources;

const NATIVE: &str = "has native code and is not available in this sandbox";

static TABLE: LazyLock<Table> = LazyLock::new(|| read_table().unwrap_or_default());

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ecosystem {
    Python,
    Node,
}

/// Whether the code that failed to import a module could have it installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Installs {
    Possible,
    NotAllowed,
    NoSession,
}

/// What to say after a failed import.
#[derive(Debug, Serialize)]
pub(crate) struct ImportHint {
    /// Whole sentences, or nothing.
    text: String,
    /// The package to install, if that is possible and may help. The driver says how.
    install: Option<String>,
    /// False if the table has nothing on the module, and `install` is only its own name.
    is_known: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    python: Section,
    node: Section,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Section {
    unavailable: Vec<KnownPackage>,
    ineffective: Vec<KnownPackage>,
    optional: Vec<KnownPackage>,
    providers: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnownPackage {
    names: Vec<String>,
    #[serde(default)]
    modules: Vec<String>,
    cause: Option<String>,
    instead: String,
    with_install: Option<String>,
}

fn read_table() -> Result<Table, toml::de::Error> {
    toml::from_slice(sources::package_table())
}

impl KnownPackage {
    /// A clause that follows the package's name.
    pub(crate) fn cause(&self) -> &str {
        self.cause.as_deref().unwrap_or(NATIVE)
    }

    /// What to use in its place, in whole sentences.
    fn alternative(&self, installs: Installs) -> String {
        match self.with_install.as_ref().filter(|_| installs == Installs::Possible) {
            Some(more) => format!("{} {more}", self.instead),
            None => self.instead.clone(),
        }
    }
}

impl Ecosystem {
    fn section(self) -> &'static Section {
        match self {
            Self::Python => &TABLE.python,
            Self::Node => &TABLE.node,
        }
    }

    fn is_same_name(self, one: &str, other: &str) -> bool {
        match self {
            Self::Python => super::python::normalise(one) == super::python::normalise(other),
            Self::Node => one == other,
        }
    }

    /// The entry for the package or the module `name`.
    fn find(self, entries: &'static [KnownPackage], name: &str) -> Option<&'static KnownPackage> {
        entries.iter().find(|entry| {
            entry.names.iter().any(|known| self.is_same_name(known, name))
                || entry.modules.iter().any(|module| module == name)
        })
    }

    /// The entry for a package that can never work, by its own name or by its module's.
    fn unavailable(self, name: &str) -> Option<&'static KnownPackage> {
        self.find(&self.section().unavailable, name)
    }

    /// Fails for a package that can never work.
    pub(super) fn check(self, package: &str) -> Result<()> {
        let refusal = |entry| Err(Cause::Unavailable { package: package.into(), entry });
        self.unavailable(package).map_or(Ok(()), refusal)
    }

    /// The package that has `module`, if it goes by another name.
    fn provider(self, module: &str) -> Option<&'static str> {
        let section = self.section();
        let optional = self.find(&section.optional, module).filter(|e| !e.modules.is_empty());
        let name = section.providers.get(module).or(optional.and_then(|e| e.names.first()));
        name.map(String::as_str).filter(|name| !self.is_same_name(name, module))
    }

    pub(crate) fn hint(self, module: &str, installs: Installs) -> ImportHint {
        let section = self.section();
        let only_text = |text| ImportHint { text, install: None, is_known: true };
        let explain = |entry: &KnownPackage| {
            format!("{module} {}. {}", entry.cause(), entry.alternative(installs))
        };
        if let Some(entry) = self.unavailable(module) {
            return only_text(explain(entry));
        } else if let Some(entry) = self.find(&section.ineffective, module) {
            let limit = " Installing it helps only code that imports it and does without that.";
            return only_text(
                explain(entry) + if installs == Installs::Possible { limit } else { "" },
            );
        }
        let mut providers = section.providers.iter();
        let misnamed = providers
            .find(|(right, package)| self.is_same_name(package, module) && !right.contains('.'));
        if let Some((right, package)) = misnamed.filter(|_| !section.providers.contains_key(module))
        {
            return only_text(format!("The package {package} is imported as {right}."));
        }
        let (optional, provider) = (self.find(&section.optional, module), self.provider(module));
        let package = provider.unwrap_or(module);
        let sentences = [
            optional.map(|entry| format!("{module} is not built in. {}", entry.instead)),
            provider.map(|package| format!("{module} is a module of the package {package}.")),
            installs.obstacle().map(String::from),
        ];
        ImportHint {
            text: sentences.into_iter().flatten().collect::<Vec<_>>().join(" "),
            install: (installs == Installs::Possible).then(|| package.into()),
            is_known: optional.is_some() || provider.is_some(),
        }
    }
}

impl Cause {
    /// What the table says to do about this failure, in whole sentences.
    pub(crate) fn advice(&self) -> Option<String> {
        let first_word =
            |text: &str| text.split([' ', '<', '>', '=', '!', '~']).next().map(String::from);
        match self.root() {
            Self::Unavailable { entry, .. } => Some(entry.alternative(Installs::Possible)),
            // Python's packages of the table are refused before their files are looked at.
            Self::NativeFile { package, .. } | Self::NativeDependency { package, .. } => Some(
                Ecosystem::Node.unavailable(&first_word(package)?)?.alternative(Installs::Possible),
            ),
            Self::NotInIndex { constraint, .. } if constraint.required_by.is_none() => {
                let name = first_word(&constraint.requirement)?;
                let mut providers = TABLE.python.providers.iter();
                let (module, package) = providers.find(|(module, package)| {
                    let is_named = |other: &str| Ecosystem::Python.is_same_name(other, &name);
                    is_named(module) && !is_named(package)
                })?;
                Some(format!("{module} is a module of the package {package}: ask for that."))
            }
            _ => None,
        }
    }
}

impl Installs {
    fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Possible => None,
            Self::NotAllowed => Some(
                "No package can be installed unless the operator starts cellkeep with `--allow-install`.",
            ),
            Self::NoSession => {
                Some("Packages can be installed only in a session, and this code ran without one.")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_in_the_table_has_one_meaning() {
        let Table { python, node } = read_table().unwrap();
        for (ecosystem, section) in [(Ecosystem::Python, python), (Ecosystem::Node, node)] {
            let entries = [&section.unavailable, &section.ineffective, &section.optional];
            let named =
                entries.into_iter().flatten().flat_map(|e| e.names.iter().chain(&e.modules));
            let names: Vec<_> = named.chain(section.providers.keys()).collect();
            for (at, name) in names.iter().enumerate() {
                assert!(
                    !names[..at].iter().any(|other| ecosystem.is_same_name(name, other)),
                    "{name}"
                );
            }
            for package in section.providers.values() {
                assert!(ecosystem.unavailable(package).is_none(), "{package}");
            }
        }
    }
}
