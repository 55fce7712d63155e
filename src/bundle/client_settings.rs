//! Which of the user's settings for pip, uv and npm apply to our downloads.
//!
//! The clients read their own configuration, so whatever says where packages come from applies:
//! mirrors, proxies, certificates and credentials. Whatever is about the user's own projects, or
//! changes what a client writes or prints, is overridden here.

use std::collections::BTreeMap;
use std::process::Command;

/// For `npm pack`. Flags outrank both the environment and the configuration files.
pub(crate) const NPM_FLAGS: [&str; 9] = [
    "--pack-destination=.",
    "--dry-run=false",
    "--global=false",
    "--location=user",
    "--tag=latest",
    "--json=false",
    "--loglevel=error",
    "--color=false",
    "--no-update-notifier",
];

/// pip ignores a variable that is empty, but reads a space as a list with no items.
const EMPTY_LIST: &str = " ";

/// Most of these have no flag that turns them off, but the environment outranks the files.
const PIP_VARIABLES: [(&str, &str); 23] = [
    // Rules for the user's own environments.
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_REQUIRE_VENV", "0"),
    ("PIP_REQUIRE_HASHES", "0"),
    ("PIP_CONSTRAINT", EMPTY_LIST),
    ("PIP_BUILD_CONSTRAINT", EMPTY_LIST),
    ("PIP_GLOBAL_OPTION", EMPTY_LIST),
    // These would download other files than the ones that we name.
    ("PIP_REQUIREMENT", EMPTY_LIST),
    ("PIP_REQUIREMENTS_FROM_SCRIPT", EMPTY_LIST),
    ("PIP_ONLY_DEPS", "0"),
    ("PIP_PLATFORM", EMPTY_LIST),
    ("PIP_ABI", EMPTY_LIST),
    ("PIP_IGNORE_REQUIRES_PYTHON", "0"),
    // We read what pip prints.
    ("PIP_QUIET", "0"),
    ("PIP_VERBOSE", "0"),
    ("PIP_DEBUG", "0"),
    ("PIP_NO_COLOR", "1"),
    ("PYTHONIOENCODING", "utf-8"),
    // Container images set this to a version number, which pip takes for its `--version` flag.
    ("PIP_VERSION", "0"),
    // These would make `pip config list` read only one file.
    ("PIP_USER", "0"),
    ("PIP_GLOBAL", "0"),
    ("PIP_SITE", "0"),
    // uv may be what starts pip, and must not choose the oldest one.
    ("UV_RESOLUTION", "highest"),
    ("UV_NO_ENV_FILE", "1"),
];

/// These choose a project or a version of pip, and have no value that means "none".
const REMOVED_VARIABLES: [&str; 9] = [
    "PIP_GROUP",
    "UV_PROJECT",
    "UV_WORKING_DIR",
    "UV_WORKING_DIRECTORY",
    "UV_ENV_FILE",
    "UV_CONSTRAINT",
    "UV_BUILD_CONSTRAINT",
    "UV_OVERRIDE",
    "UV_EXCLUDE",
];

/// The settings by which pip reaches a mirror.
const MIRROR_SETTINGS: [&str; 7] =
    ["index-url", "extra-index-url", "find-links", "trusted-host", "proxy", "cert", "client-cert"];

/// Overrides the settings that would break a download by pip, or by uv's copy of it.
pub(crate) fn override_for_pip(command: &mut Command) {
    command.envs(PIP_VARIABLES);
    for name in REMOVED_VARIABLES {
        command.env_remove(name);
    }
    // An interpreter such as `.venv` is not found from the folder that the download runs in.
    for name in ["PIP_PYTHON", "UV_PYTHON"] {
        if std::env::var(name).is_ok_and(|python| python.starts_with('.')) {
            command.env_remove(name);
        }
    }
}

/// The user's settings for pip, by names such as `global.index-url`.
pub(crate) struct PipConfig(BTreeMap<String, String>);

impl PipConfig {
    /// Reads the output of `pip config list`.
    pub(crate) fn parse(listing: &str) -> Self {
        let setting = |line: &str| {
            let (name, value) = line.split_once('=')?;
            Some((name.to_owned(), unquote(value)?))
        };
        Self(listing.lines().filter_map(setting).collect())
    }

    /// Many guides put a mirror's settings under `[install]`, which `pip download` does not read.
    /// Passes on those for which it has no value of its own.
    pub(crate) fn share_install_mirror(&self, command: &mut Command) {
        for name in MIRROR_SETTINGS.into_iter().filter(|name| !self.is_set_for_download(name)) {
            if let Some(value) = self.0.get(&format!("install.{name}")) {
                command.env(variable(name), value);
            }
        }
    }

    /// Lets pip take a release however new it is.
    pub(crate) fn lift_age_limit(&self, command: &mut Command) {
        const LIMIT: &str = "uploaded-prior-to";
        // Only if there is one, since pip then refuses an index that gives no dates.
        if self.is_set_for_download(LIMIT) {
            command.env(variable(LIMIT), "9999-01-01T00:00:00Z");
        }
    }

    fn is_set_for_download(&self, name: &str) -> bool {
        let is_in = |section| self.0.contains_key(&format!("{section}.{name}"));
        is_in("global")
            || is_in("download")
            || std::env::var_os(variable(name)).is_some_and(|value| !value.is_empty())
    }
}

/// The environment variable for one of pip's settings.
fn variable(setting: &str) -> String {
    format!("PIP_{}", setting.to_uppercase().replace('-', "_"))
}

/// The text of a Python string literal. Gives `None` if it escapes an unprintable character.
fn unquote(literal: &str) -> Option<String> {
    let quotes = ['\'', '"'];
    let mut characters = literal.strip_prefix(quotes)?.strip_suffix(quotes)?.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                escaped @ ('\\' | '\'') => escaped,
                _ => return None,
            },
            plain => plain,
        });
    }
    Some(text)
}
