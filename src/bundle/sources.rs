//! The pins and drivers under `runtimes/`, embedded at build time.

use std::sync::LazyLock;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use wasmtime::Result;

use super::fetch::Pin;
use super::{Runtime, fonts, installation};

/// Raise this when setup itself changes what it builds.
const SETUP_REVISION: u32 = 1;

/// Each file's path under `runtimes/`, and its bytes.
fn embedded() -> &'static [(&'static str, &'static [u8])] {
    include!(concat!(env!("OUT_DIR"), "/runtimes.rs"))
}

/// The files of a runtime's folder whose paths there begin with `prefix`, less that prefix.
pub(crate) fn files(
    runtime: &dyn Runtime,
    prefix: &str,
) -> impl Iterator<Item = (&'static str, &'static [u8])> + use<> {
    match runtime.toolbox_module() {
        Some(module) => below(format!("toolbox/{module}/{prefix}")),
        None => below(format!("{}/{prefix}", runtime.name())),
    }
}

/// All that the toolbox's modules are built from.
pub(super) fn toolbox() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    below("toolbox/".into())
}

pub(super) fn toolbox_hash() -> &'static str {
    static HASH: LazyLock<String> = LazyLock::new(|| hash_of(Sha256::new(), toolbox()));
    &HASH
}

fn below(prefix: String) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    embedded().iter().filter_map(move |(path, bytes)| Some((path.strip_prefix(&prefix)?, *bytes)))
}

/// The names under which a runtime can be started as a program.
pub(crate) fn commands(runtime: &dyn Runtime) -> impl Iterator<Item = &'static str> + use<> {
    let lists = files(runtime, "commands.txt").filter_map(|(_, list)| str::from_utf8(list).ok());
    lists.flat_map(str::lines)
}

pub(crate) fn pins(runtime: &dyn Runtime) -> Result<Vec<Pin>> {
    #[derive(Deserialize)]
    struct Pins {
        package: Vec<Pin>,
    }
    let mut pins = match files(runtime, "pins.toml").next() {
        Some((_, bytes)) => toml::from_slice::<Pins>(bytes)?.package,
        None => Vec::new(),
    };
    pins.extend(fonts::pins(font_list(runtime))?);
    Ok(pins)
}

/// The text of `fonts.toml`, or none for a runtime without fonts.
pub(super) fn font_list(runtime: &dyn Runtime) -> &'static [u8] {
    let list = below("fonts.toml".into()).next().filter(|_| runtime.has_fonts());
    list.map_or(&[], |(_, bytes)| bytes)
}

/// The text of `packages.toml`.
pub(crate) fn package_table() -> &'static [u8] {
    below("packages.toml".into()).next().map_or(&[], |(_, bytes)| bytes)
}

/// Names everything that a runtime's bundle is built from. An installed bundle is current if it
/// was built from the same recipe.
pub(crate) fn recipe(runtime: &dyn Runtime) -> String {
    let mut hash = Sha256::new();
    hash.update(
        [SETUP_REVISION, runtime.revision(), runtime.protocol()]
            .map(u32::to_le_bytes)
            .as_flattened(),
    );
    hash.update(font_list(runtime));
    if let Some(module) = runtime.toolbox_module() {
        hash.update(toolbox_hash());
        // In a checkout the module may have been built before or after this program.
        let carried = installation::module(module).and_then(|path| std::fs::read(path).ok());
        hash.update(crc32fast::hash(&carried.unwrap_or_default()).to_le_bytes());
    }
    format!("{}-{}", runtime.name(), hash_of(hash, files(runtime, "")))
}

fn hash_of<'a>(mut hash: Sha256, files: impl Iterator<Item = (&'a str, &'a [u8])>) -> String {
    for (path, bytes) in files {
        hash.update(format!("{path}\0{}\0", bytes.len()));
        hash.update(bytes);
    }
    hex::encode(&hash.finalize()[..8])
}
