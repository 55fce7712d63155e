//! The environment variables that the operator gives to code.

use std::collections::BTreeMap;

use jiff::tz::{self, TimeZone, TimeZoneDatabase};
use serde::{Deserialize, Deserializer};

use super::SettingError;

/// Names and values together. Every interpreter and every process holds a copy.
const MOST_BYTES: usize = 128 << 10;

/// Every interpreter starts from an image, in which these have been read already.
const READ_AT_START: &str = "\
    BASH_ENV MATPLOTLIBRC MPLBACKEND MPLCONFIGDIR NODE_NO_WARNINGS NODE_OPTIONS NODE_V8_COVERAGE \
    PANDAS_FUTURE_INFER_STRING PYTHONCASEOK PYTHONCOERCECLOCALE PYTHONDEBUG PYTHONDEVMODE \
    PYTHONEXECUTABLE PYTHONFAULTHANDLER PYTHONHASHSEED PYTHONHOME PYTHONINSPECT \
    PYTHONINTMAXSTRDIGITS PYTHONMALLOC PYTHONMALLOCSTATS PYTHONNODEBUGRANGES PYTHONOPTIMIZE \
    PYTHONPERFSUPPORT PYTHONPLATLIBDIR PYTHONPROFILEIMPORTTIME PYTHONPYCACHEPREFIX PYTHONSAFEPATH \
    PYTHONSTARTUP PYTHONTRACEMALLOC PYTHONTZPATH PYTHONUSERBASE PYTHONVERBOSE \
    PYTHONWARNDEFAULTENCODING PYTHONWARNINGS PYTHON_CONTEXT_AWARE_WARNINGS PYTHON_CPU_COUNT \
    PYTHON_FROZEN_MODULES PYTHON_GIL PYTHON_JIT PYTHON_LAZY_IMPORTS PYTHON_THREAD_INHERIT_CONTEXT \
    RUBYOPT";
/// pytest and minitest fail with other values than the drivers give these.
const SET_BY_DRIVERS: &str = "MT_CPU PYTEST_ADDOPTS";
const SET_BY_THE_SHELL: &str = "\
    _ BASH BASHOPTS BASHPID BASH_ALIASES BASH_ARGC BASH_ARGV BASH_ARGV0 BASH_CMDS BASH_COMMAND \
    BASH_LINENO BASH_REMATCH BASH_SOURCE BASH_SUBSHELL BASH_VERSINFO BASH_VERSION DIRSTACK \
    EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD IFS LINENO OLDPWD OPTARG OPTIND \
    PIPESTATUS PPID PWD RANDOM SECONDS SHELLOPTS SHLVL SRANDOM UID";
/// These are read in either case, and by the host, which does all requests and installs.
const FOR_THE_HOST: &str = "\
    ALL_PROXY CURL_CA_BUNDLE HTTPS_PROXY HTTP_PROXY NODE_EXTRA_CA_CERTS NO_PROXY \
    NPM_CONFIG_REGISTRY PIP_EXTRA_INDEX_URL PIP_INDEX_URL REQUESTS_CA_BUNDLE SSL_CERT_DIR \
    SSL_CERT_FILE";
const LOCALE_SETTINGS: &str =
    "LANG LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME";
const LOCALES: &str = "C C.UTF-8 C.utf8 POSIX";
/// Where the sandbox's commands are. Cells of awk and jq, and `%pip`, look for theirs in `PATH`.
const COMMAND_FOLDERS: [&str; 2] = ["/packages/bin", "/usr/bin"];

#[derive(Debug, Clone, Default)]
pub(crate) struct Variables(BTreeMap<String, String>);

impl Variables {
    /// Refuses any variable that would not have its usual effect in every language.
    pub(crate) fn new(variables: BTreeMap<String, String>) -> Result<Self, SettingError> {
        for (name, value) in &variables {
            if let Some(cause) = objection(name, value) {
                let message = format!("the variable {name:?} cannot be given to code: {cause}");
                return Err(SettingError(message));
            }
        }
        let bytes: usize = variables.iter().map(|(name, value)| name.len() + value.len()).sum();
        if bytes > MOST_BYTES {
            return Err(SettingError(format!(
                "the variables for code take {bytes} bytes, and may take {MOST_BYTES}: put large \
                 values in a file, and mount its folder"
            )));
        }
        Ok(Self(variables))
    }

    /// Reads a table of the configuration, in which a whole number or a boolean needs no quotes.
    pub(crate) fn read_table<'de, D: Deserializer<'de>>(
        table: D,
    ) -> Result<BTreeMap<String, String>, D::Error> {
        let values = BTreeMap::<String, Text>::deserialize(table)?;
        Ok(values.into_iter().map(|(name, Text(value))| (name, value)).collect())
    }

    pub(crate) fn by_name(&self) -> &BTreeMap<String, String> {
        &self.0
    }
}

#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Text(String);

impl TryFrom<toml::Value> for Text {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value {
            toml::Value::String(text) => Ok(Self(text)),
            toml::Value::Integer(number) => Ok(Self(number.to_string())),
            toml::Value::Boolean(flag) => Ok(Self(flag.to_string())),
            // `1.10` would come out as `1.1`.
            _ => Err("a variable's value is text: put it in quotes"),
        }
    }
}

/// Why a variable cannot be given. A value is quoted only where it can be no secret.
fn objection(name: &str, value: &str) -> Option<String> {
    let cause = match name {
        _ if !is_portable(name) => {
            "a name has only the letters A to Z, digits and `_`, and does not begin with a digit"
        }
        _ if value.contains('\0') => "its value holds a NUL character",
        "TZ" => return objection_to_zone(value),
        "PATH" if !COMMAND_FOLDERS.iter().all(|own| value.split(':').any(|one| one == *own)) => {
            "it must keep the folders of the sandbox's commands, as in /mine:/packages/bin:/usr/bin"
        }
        "PYTHONUTF8" if value != "1" => "Python always uses UTF-8 here",
        "PYTHONIOENCODING" if !is_listed("utf-8 utf8", &value.to_lowercase()) => {
            "a cell's streams are always UTF-8"
        }
        _ if is_listed(LOCALE_SETTINGS, name) && !is_listed(LOCALES, value) => {
            "the sandbox's only locales are C.UTF-8 and C"
        }
        _ if is_listed(READ_AT_START, name) => {
            "it is read only as an interpreter starts, and each is started once, by `cellkeep setup`"
        }
        _ if is_listed(SET_BY_DRIVERS, name) => "the sandbox needs its own value there",
        _ if is_listed(SET_BY_THE_SHELL, name) => "bash sets it itself. Choose another name",
        _ if is_listed(FOR_THE_HOST, &name.to_uppercase()) => {
            "cellkeep makes the code's requests and installs, so configure that in its own environment"
        }
        _ => return None,
    };
    Some(cause.into())
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether the shell can read a variable of this name, as every other language can.
fn is_portable(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

/// The languages agree only on a zone's exact name. JavaScript takes most else for UTC, as Node does.
fn objection_to_zone(value: &str) -> Option<String> {
    let wanted = value.trim().trim_start_matches(':');
    // Guests use both databases. The system's also has files that are no zone, such as `localtime`.
    let zone = tz::db().get(wanted).and(TimeZoneDatabase::bundled().get(wanted)).ok();
    match zone.as_ref().and_then(TimeZone::iana_name) {
        Some(name) if name == value => None,
        Some(name) => Some(format!("write {value:?} as {name:?}")),
        None => Some(format!(
            "{value:?} is not the name of a time zone, such as \"Europe/Paris\" or \"UTC\""
        )),
    }
}
