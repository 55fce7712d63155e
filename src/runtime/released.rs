//! Corrections to the modules that stored sessions keep.
//!
//! A session keeps its module for life, but its state is only memory. So a correction that needs no
//! data of its own can be made as the module is compiled, as the checks for stopping are.

use wasmtime::Result;

use super::libc::Age;
use super::rewrite::Rewrite;
use super::{python, ruby};

/// Raise this when the corrections change, so that these modules are compiled again.
const REVISION: u64 = 2;

/// A module as the setup of an earlier release made it.
pub(super) struct Released {
    pub(super) sha256: &'static str,
    /// The functions that `mend` names. A stored module has lost its names.
    pub(super) functions: &'static [(u32, &'static str)],
    pub(super) mend: fn(&mut Rewrite<'_>, Age) -> Result<()>,
}

fn find(sha256: &str) -> Option<&'static Released> {
    [&python::libc::RELEASED, &ruby::libc::RELEASED]
        .into_iter()
        .find(|known| known.sha256 == sha256)
}

/// Tells a module's compiled code from code with other corrections. It is zero if there are none.
pub(super) fn revision(sha256: &str) -> u64 {
    find(sha256).map_or(0, |_| REVISION)
}

/// The module to compile in place of `wasm`, whose hash is `sha256`.
pub(super) fn corrected(wasm: Vec<u8>, sha256: &str) -> Result<Vec<u8>> {
    let Some(released) = find(sha256) else { return Ok(wasm) };
    let mut module = Rewrite::parse(&wasm)?.with_names(released.functions);
    (released.mend)(&mut module, Age::Released)?;
    Ok(module.finish().wasm)
}
