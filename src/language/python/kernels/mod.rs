//! Hands heavy numerical work to the host.

use wasmtime::{Linker, Result};

use crate::bundle::rewrite::Rewrite;
use crate::sandbox::Host;

pub(super) fn apply(_: &mut Rewrite<'_>) -> Result<()> {
    Ok(())
}

pub(super) fn define(_: &mut Linker<Host>) -> Result<()> {
    Ok(())
}
