//! Corrections to the modules that stored sessions keep.
//!
//! A session keeps its module for life, but its state is only memory. So a correction that needs no
//! data of its own can be made as the module is compiled, as the checks for stopping are.

use wasmtime::Result;

use super::Runtime;
use super::rewrite::Rewrite;

/// Raise this when the corrections change, so that these modules are compiled again.
const REVISION: u64 = 2;

/// A module as the setup of an earlier release made it.
pub(crate) struct Released {
    pub(crate) sha256: &'static str,
    /// The functions that `mend` names. A stored module has lost its names.
    pub(crate) functions: &'static [(u32, &'static str)],
    pub(crate) mend: fn(&mut Rewrite<'_>) -> Result<()>,
}

fn find(runtime: &dyn Runtime, sha256: &str) -> Option<&'static Released> {
    runtime.released().iter().find(|known| known.sha256 == sha256)
}

/// Tells a module's compiled code from code with other corrections. It is zero if there are none.
pub(super) fn revision(runtime: &dyn Runtime, sha256: &str) -> u64 {
    find(runtime, sha256).map_or(0, |_| REVISION)
}

/// The module to compile in place of `wasm`, whose hash is `sha256`.
pub(super) fn corrected(runtime: &dyn Runtime, wasm: Vec<u8>, sha256: &str) -> Result<Vec<u8>> {
    let Some(released) = find(runtime, sha256) else { return Ok(wasm) };
    let mut module = Rewrite::parse(&wasm)?.with_names(released.functions);
    (released.mend)(&mut module)?;
    Ok(module.finish()?.wasm)
}
