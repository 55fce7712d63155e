//! WASI preview 1.
//!
//! wasmtime-wasi serves randomness and the socket calls, which find no socket. The rest is ours: its
//! descriptor table cannot be checkpointed, its sleep cannot be woken, and its arguments must be text.

mod abi;
mod arguments;
mod descriptors;
pub(crate) mod extensions;
mod paths;
mod time;

use wasmtime::{Linker, Result};

use super::{Ended, Host};

/// WASI has no locks, so a guest tells of one through `fd_advise`: with the length of the range,
/// and as advice this plus POSIX's `F_RDLCK`, `F_WRLCK` or `F_UNLCK`. Part of the stored format.
pub(crate) const LOCK_ADVICE: u32 = 256;

const MODULE: &str = "wasi_snapshot_preview1";

/// Defines imports that take an [`abi::WasiCall`] and return an error number.
macro_rules! define {
    ($linker:ident, $($name:ident($($argument:ident: $type:ty),*) => |$call:ident| $body:expr;)*) => {$(
        $linker.func_wrap(
            super::MODULE,
            stringify!($name),
            |mut caller: wasmtime::Caller<'_, crate::sandbox::Host>, $($argument: $type),*| {
                super::abi::serve(&mut crate::sandbox::Guest::of(&mut caller), |$call| $body)
            },
        )?;
    )*};
}
use define;

pub(super) fn link(linker: &mut Linker<Host>) -> Result<()> {
    wasmtime_wasi::p1::add_to_linker_sync(linker, |host| &mut host.wasi)?;
    linker.allow_shadowing(true);
    arguments::link(linker)?;
    descriptors::link(linker)?;
    paths::link(linker)?;
    time::link(linker)?;
    linker.func_wrap(MODULE, "proc_exit", |status: i32| -> Result<()> {
        Err(Ended::Exited(status).into())
    })?;
    Ok(())
}
