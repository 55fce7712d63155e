//! Gets the published sources of the ports through cargo, so that the user's mirror and cache apply.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::port::Port;
use crate::{cargo, write_if_changed};

/// Where [`fetch`] puts the port's source.
pub fn source(Port { name, version, sha256, .. }: &Port, cache: &Path) -> PathBuf {
    cache.join(format!("{name}-{version}-{sha256:.16}"))
}

/// Gets the sources that are not yet in `cache`.
pub fn fetch(ports: &[Port], cache: &Path) -> Result<()> {
    let missing = Vec::from_iter(ports.iter().filter(|port| !source(port, cache).exists()));
    if missing.is_empty() {
        return Ok(());
    }
    // Cargo hands out sources only as the dependencies of some package.
    let package = cache.join("fetch");
    let _ = fs::remove_dir_all(&package);
    let mut manifest = String::from(
        "[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'Cargo.toml'\n[workspace]\n\
         [dependencies]\n",
    );
    for Port { name, version, .. } in &missing {
        manifest += &format!("{name} = {{ version = '={version}', default-features = false }}\n");
    }
    write_if_changed(&package.join("Cargo.toml"), manifest.as_bytes())?;
    let mut vendor = cargo();
    vendor.current_dir(&package).args(["vendor", "--versioned-dirs", "--respect-source-config"]);
    let vendored = vendor.output().context("cannot run cargo")?;
    let said = String::from_utf8_lossy(&vendored.stderr);
    ensure!(vendored.status.success(), "cannot get the crates in ports/: {said}");

    for port @ Port { name, version, sha256, .. } in missing {
        let folder = package.join("vendor").join(format!("{name}-{version}"));
        let checksums = fs::read_to_string(folder.join(".cargo-checksum.json"))?;
        let rest = checksums.split("\"package\":\"").nth(1);
        let found = rest.and_then(|rest| rest.split('"').next()).unwrap_or("none");
        ensure!(found == sha256, "{name} {version} has the checksum {found}, not {sha256}");
        fs::rename(folder, source(port, cache))?;
    }
    Ok(fs::remove_dir_all(package)?)
}
