//! The earlier releases of an npm package, as the registry describes them.
//!
//! They are asked for only when a release cannot be used, and spare the download of others like it.

use std::collections::BTreeMap;
use std::fs;

use nodejs_semver::Version;
use serde_json::Value;

use super::package_json::PackageJson;
use super::spec::{NpmName, Spec};
use crate::bundle::client_settings::NPM_FLAGS;
use crate::bundle::fetch::{CLIENT_LOG, Client};
use crate::packages::{Cause, InstallContext, Result, fallback};

/// What tells whether a release needs native code, or another Node.
const FIELDS: [&str; 9] = [
    "name",
    "version",
    "dependencies",
    "peerDependencies",
    "peerDependenciesMeta",
    "optionalDependencies",
    "scripts",
    "gypfile",
    "engines",
];

/// Pre-releases are left out.
pub(super) struct History(BTreeMap<Version, PackageJson>);

impl History {
    pub(super) fn fetch(context: &InstallContext<'_>, name: &NpmName) -> Result<Self> {
        // For `*` npm would describe only the latest.
        let all = format!("{name}@>=0.0.0");
        let options = [&["view"][..], &NPM_FLAGS, &["--json", "--", &all], &FIELDS].concat();
        let step = format!("Looking for an earlier {name}");
        let download = context.run_client(Client::Npm, &options, step)?;
        let printed = fs::read(download.folder.join(CLIENT_LOG))?;
        let printed = String::from_utf8_lossy(&printed);
        match download.error_output {
            // It has only pre-releases.
            Some(_) if printed.contains("code E404") => return Ok(Self(BTreeMap::new())),
            Some(error_output) => return Err(Cause::ClientFailed(error_output)),
            None => {}
        }
        // Node's warnings are in the same file.
        let is_warning = |line: &&str| !line.starts_with(['[', ']', '{', '}', ' ']);
        let json: String = printed.lines().filter(|line| !is_warning(line)).collect();
        let releases = match serde_json::from_str(&json).unwrap_or_default() {
            Value::Array(several) => several,
            one => vec![one],
        };
        let releases = releases.into_iter().filter_map(PackageJson::of);
        Ok(Self(releases.map(|release| (release.version.clone(), release)).collect()))
    }

    /// The releases that meet `spec`, from the newest that is not above `limit`. The first list has
    /// those that may stand in for that one, and the second those that are too old.
    pub(super) fn candidates(
        &self,
        spec: &Spec,
        limit: Option<&Version>,
    ) -> (Vec<&PackageJson>, Vec<&PackageJson>) {
        let is_within = |release: &PackageJson| limit.is_none_or(|limit| release.version <= *limit);
        let all = self.0.values().rev();
        let mut recent: Vec<_> =
            all.skip_while(|it| !is_within(it) || !spec.is_met_by(it)).collect();
        let numbers = recent.iter().map(|it| [it.version.major(), it.version.minor()]);
        let mut ancient = recent.split_off(fallback::reach(&Vec::from_iter(numbers)));
        recent.retain(|release| spec.is_met_by(release));
        ancient.retain(|release| spec.is_met_by(release));
        (recent, ancient)
    }
}
