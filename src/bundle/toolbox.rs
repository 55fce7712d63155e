//! Gets the toolbox's modules: from beside this program, or else by building them with the user's cargo.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wasmtime::error::Context;
use wasmtime::{Result, ensure};

use super::fetch::{CLIENT_LOG, Running};
use super::{Step, installation, sources};

const TARGET: &str = "wasm32-wasip1";
/// Where the runtime folder keeps the modules that setup has built.
const BUILT: &str = "toolbox";
const LOG_LINES: usize = 20;

#[derive(Debug, thiserror::Error)]
#[error(
    "it is built with Rust for WebAssembly, which was not found. Install Rust, run `rustup target \
     add {TARGET}`, and then `cellkeep setup bash`; or take cellkeep's wheel or archive, which carry it"
)]
struct NoToolchain;

/// The name of a module outside the installation, where it may be of another release.
pub(super) fn file_name(module: &str) -> String {
    format!("{module}-{}.wasm", sources::toolbox_hash())
}

/// The module, from the installation, from the folder `from`, or built into the runtime `folder`.
pub(super) fn obtain(
    module: &str,
    (folder, from): (&Path, Option<&Path>),
    staging: &Path,
    cargo: &Running,
    report: &dyn Fn(Step),
) -> Result<PathBuf> {
    let (built, name) = (folder.join(BUILT), file_name(module));
    let elsewhere = [from, Some(&built)].into_iter().flatten().map(|place| place.join(&name));
    if let Some(found) =
        installation::module(module).into_iter().chain(elsewhere).find(|path| path.is_file())
    {
        return Ok(found);
    }
    if let Some(from) = from {
        wasmtime::bail!("{} is missing", from.join(name).display());
    }
    ensure!(has_toolchain(), NoToolchain);
    report(Step::Building);
    let made = build(&std::path::absolute(staging)?, cargo)?;
    let _ = fs::remove_dir_all(&built);
    fs::create_dir_all(&built)?;
    for entry in fs::read_dir(made)? {
        let path = entry?.path();
        let module = path.file_stem().unwrap_or_default().to_string_lossy();
        fs::rename(&path, built.join(file_name(&module)))?;
    }
    Ok(built.join(name))
}

fn has_toolchain() -> bool {
    let mut rustc = Command::new("rustc");
    let asked = rustc.args(["--print", "target-libdir", "--target", TARGET]).stdin(Stdio::null());
    asked
        .output()
        .is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir())
}

/// Builds every module in `staging`, and gives the folder that holds them.
fn build(staging: &Path, running: &Running) -> Result<PathBuf> {
    let [source, work, made, log] =
        ["source", "work", "modules", CLIENT_LOG].map(|name| staging.join(name));
    for (path, bytes) in sources::toolbox() {
        let path = source.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&source))?;
        fs::write(path, bytes)?;
    }
    let output = File::create(&log)?;
    let mut cargo = Command::new("cargo");
    cargo.current_dir(source.join("builder")).args(["run", "--locked", "--target-dir"]);
    cargo.arg(work.join("builder")).arg("--").args([&work, &made]);
    cargo.args(["build", "--release", "--locked"]);
    cargo.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let status = running.run(&mut cargo).context("cannot run cargo")?;
    let said = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    let lines: Vec<&str> = said.lines().collect();
    let last = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
    ensure!(status.success(), "cargo failed ({status}):\n{last}");
    Ok(made)
}
