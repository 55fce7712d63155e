//! Builds the toolbox: adapts the crates in `ports/`, and runs cargo for wasm32-wasip1.
//!
//! `builder WORK OUT COMMAND [ARGUMENT...]` keeps its files in the folder `WORK`, and passes the
//! rest to cargo. After `build` it copies the modules to the folder `OUT`.

mod port;
mod upstream;

use std::ffi::OsString;
use std::path::{Path, absolute};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use port::Port;

const TARGET: &str = "wasm32-wasip1";
/// A script's functions recurse on the stack in linear memory.
const STACK_BYTES: u32 = 8 << 20;
/// The functions of wasi-libc that `posix/src/libc.rs` corrects.
const WRAPPED: [&str; 9] = [
    "__wasilibc_find_relpath_alloc",
    "__wasilibc_nocwd_faccessat",
    "__wasilibc_nocwd_fstatat",
    "chdir",
    "chmod",
    "fchmod",
    "fchmodat",
    "fstat",
    "strerror",
];

fn main() -> Result<()> {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let [work, out, command, rest @ ..] = &arguments[..] else {
        bail!("usage: builder WORK OUT COMMAND [ARGUMENT...]")
    };
    let work = absolute(work)?;
    let toolbox = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no toolbox")?;
    let ports = Port::all(&toolbox.join("ports"))?;
    let cache = work.join("upstream");
    upstream::fetch(&ports, &cache)?;
    let mut patches = toml::Table::new();
    for port in &ports {
        let folder = work.join("ported").join(&port.name);
        port.apply(&upstream::source(port, &cache), &folder, toolbox)
            .with_context(|| format!("cannot port {}", port.name))?;
        let path = folder.to_string_lossy().into_owned();
        patches.insert(port.name.clone(), toml::toml! { path = path }.into());
    }
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned()];
    flags.push(format!("-Clink-arg=-zstack-size={STACK_BYTES}"));
    flags.extend(WRAPPED.map(|name| format!("-Clink-arg=--wrap={name}")));
    let target_folder = work.to_string_lossy().into_owned();
    let settings = toml::toml! {
        [build]
        target = TARGET
        target-dir = target_folder
        [target.wasm32-wasip1]
        rustflags = flags
        [patch]
        crates-io = patches
    };
    let settings_file = work.join("config.toml");
    write_if_changed(&settings_file, settings.to_string().as_bytes())?;

    let mut cargo = cargo();
    cargo.current_dir(toolbox).arg(command).arg("--config").arg(settings_file).args(rest);
    ensure!(cargo.status().context("cannot run cargo")?.success(), "cargo failed");
    if command == "build" {
        for entry in fs::read_dir(work.join(TARGET).join("release"))? {
            let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            if path.extension().is_some_and(|extension| extension == "wasm") {
                write_if_changed(&Path::new(out).join(name), &fs::read(path)?)?;
            }
        }
    }
    Ok(())
}

/// The user's own flags are for other programs, and would take the place of ours.
fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    for name in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR"] {
        cargo.env_remove(name);
    }
    cargo
}

/// Cargo builds again whatever has a newer file.
fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).ok().as_deref() != Some(bytes) {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
