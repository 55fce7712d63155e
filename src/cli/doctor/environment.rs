//! The variables that a host must pass for its server to find what this command finds. Most hosts
//! start a server with only a few of their own, and a desktop program has none of the shell's.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use url::Url;

use crate::api::folders::{self, RUNTIMES_VARIABLE, STATE_VARIABLE};
use crate::cli::CommandError;

/// Stands for a password, since this output is often pasted where others can read it.
pub(super) const PASSWORD: &str = "YOUR_PASSWORD";

/// What tells pip and npm where their mirrors are and how to reach them. Case does not matter.
const MIRRORS: [&str; 27] = [
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "PIP_NO_INDEX",
    "PIP_TRUSTED_HOST",
    "PIP_PROXY",
    "PIP_CERT",
    "PIP_CLIENT_CERT",
    "PIP_CONFIG_FILE",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "NPM_CONFIG_REGISTRY",
    "NPM_CONFIG_USERCONFIG",
    "NPM_CONFIG_CAFILE",
    "NPM_CONFIG_PROXY",
    "NPM_CONFIG_HTTPS_PROXY",
    "NPM_CONFIG_NOPROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "XDG_CONFIG_HOME",
    "NETRC",
];
/// The programs that setup and `install_package` look for.
const CLIENTS: [&str; 7] = ["pip", "pip3", "python3", "python", "uv", "npm", "node"];
/// Every host on Unix has these on its `PATH`.
const SYSTEM_PATH: [&str; 2] = ["/usr/bin", "/bin"];

pub(super) fn to_pass_on() -> Result<BTreeMap<String, String>, CommandError> {
    let mut variables: Vec<(String, OsString)> = Vec::new();
    let has_moved_data = folders::given("XDG_DATA_HOME").is_some();
    for (name, folder) in
        [(STATE_VARIABLE, folders::state()), (RUNTIMES_VARIABLE, folders::runtimes())]
    {
        let folder = folder.ok().filter(|_| has_moved_data || folders::given(name).is_some());
        variables.extend(folder.map(|folder| (name.into(), folder.into())));
    }
    variables.extend(env::vars_os().filter_map(|(name, value)| {
        let name = name.into_string().ok()?;
        (MIRRORS.contains(&&*name.to_ascii_uppercase()) && !value.is_empty())
            .then_some((name, value))
    }));
    variables.extend(path_to_clients().map(|path| ("PATH".into(), path)));
    let as_text = |(name, value): (String, OsString)| match value.into_string() {
        Ok(value) => Ok((name, without_passwords(&value))),
        Err(value) => {
            Err(format!("hosts cannot be given {name}={value:?}, which is not UTF-8").into())
        }
    };
    variables.into_iter().map(as_text).collect()
}

/// A `PATH` with the folders of the package clients, unless they are where every host looks.
fn path_to_clients() -> Option<OsString> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH")?).collect();
    let home_of = |client: &str| folders.iter().find(|folder| folder.join(client).is_file());
    let homes = CLIENTS.map(home_of);
    let system = SYSTEM_PATH.map(Path::new);
    let mut needed: Vec<&Path> = Vec::new();
    for folder in folders.iter().filter(|folder| homes.contains(&Some(folder))) {
        if !needed.contains(&folder.as_path()) {
            needed.push(folder);
        }
    }
    if !cfg!(unix) || needed.iter().all(|folder| system.contains(folder)) {
        return None;
    }
    let missing = system.into_iter().filter(|folder| !needed.contains(folder));
    env::join_paths(needed.iter().copied().chain(missing)).ok()
}

fn without_passwords(value: &str) -> String {
    let hide = |word: &str| match Url::parse(word) {
        Ok(mut url) if url.password().is_some() => {
            url.set_password(Some(PASSWORD)).map(|()| url.into())
        }
        // A name alone is a token.
        Ok(mut url) if !url.username().is_empty() => {
            url.set_username(PASSWORD).map(|()| url.into())
        }
        _ => Ok(word.to_owned()),
    };
    value.split(' ').map(|word| hide(word).unwrap_or_default()).collect::<Vec<_>>().join(" ")
}
