//! The pins and drivers under `runtimes/`, embedded at build time.

use serde::Deserialize;
use sha2::{Digest, Sha256};
use wasmtime::Result;

use super::Runtime;
use super::fetch::Pin;

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/runtimes.rs"));

/// Raise this when setup itself changes what it builds.
const SETUP_REVISION: u32 = 1;

/// The files of a runtime's folder whose paths there begin with `prefix`, less that prefix.
pub(crate) fn files(
    runtime: &dyn Runtime,
    prefix: &str,
) -> impl Iterator<Item = (&'static str, &'static [u8])> + use<> {
    let prefix = format!("{}/{prefix}", runtime.name());
    FILES.iter().filter_map(move |(path, bytes)| Some((path.strip_prefix(&prefix)?, *bytes)))
}

pub(crate) fn pins(runtime: &dyn Runtime) -> Result<Vec<Pin>> {
    #[derive(Deserialize)]
    struct Pins {
        package: Vec<Pin>,
    }
    match files(runtime, "pins.toml").next() {
        Some((_, bytes)) => Ok(toml::from_slice::<Pins>(bytes)?.package),
        None => Ok(Vec::new()),
    }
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
    for (path, bytes) in files(runtime, "") {
        hash.update(format!("{path}\0{}\0", bytes.len()));
        hash.update(bytes);
    }
    format!("{}-{}", runtime.name(), hex::encode(&hash.finalize()[..8]))
}
