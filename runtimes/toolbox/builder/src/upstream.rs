//! Gets the published source of a port through cargo, so that the user's mirror and cache apply.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::port::Port;
use crate::{cargo, write_if_changed};

/// Gives the folder of the port's source, which is kept in `cache`.
pub fn source(port: &Port, cache: &Path) -> Result<PathBuf> {
    let Port { name, version, sha256, .. } = port;
    let kept = cache.join(format!("{name}-{version}-{sha256:.16}"));
    if kept.exists() {
        return Ok(kept);
    }
    // Cargo hands out sources only as the dependencies of some package.
    let package = cache.join("fetch");
    let _ = fs::remove_dir_all(&package);
    let manifest = format!(
        "[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'Cargo.toml'\n[workspace]\n\
         [dependencies]\n{name} = {{ version = '={version}', default-features = false }}\n"
    );
    write_if_changed(&package.join("Cargo.toml"), manifest.as_bytes())?;
    let mut vendor = cargo();
    vendor.current_dir(&package).args(["vendor", "--versioned-dirs", "--respect-source-config"]);
    let vendored = vendor.output().context("cannot run cargo")?;
    let said = String::from_utf8_lossy(&vendored.stderr);
    ensure!(vendored.status.success(), "cannot get {name} {version}: {said}");

    let source = package.join("vendor").join(format!("{name}-{version}"));
    let checksums = fs::read_to_string(source.join(".cargo-checksum.json"))?;
    let found = checksums.split("\"package\":\"").nth(1).and_then(|rest| rest.split('"').next());
    ensure!(
        found == Some(sha256),
        "{name} {version} has the checksum {}, and its port names {sha256}",
        found.unwrap_or("none")
    );
    fs::rename(source, &kept)?;
    fs::remove_dir_all(package)?;
    Ok(kept)
}
