//! A guest's arguments and environment: its process's, or else its runtime's.

use std::sync::Arc;

use wasmtime::Linker;

use super::abi::WasiCall;
use super::define;
use crate::sandbox::{Host, Invocation};
use crate::workspace::Errno;

type List = fn(&Invocation) -> &[Vec<u8>];

const ARGUMENTS: List = |invocation| &invocation.arguments;
const ENVIRONMENT: List = |invocation| &invocation.environment;

pub(super) fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define! { linker,
        args_sizes_get(count: u32, size: u32) => |call| measure(call, ARGUMENTS, count, size);
        args_get(pointers: u32, buffer: u32) => |call| copy(call, ARGUMENTS, pointers, buffer);
        environ_sizes_get(count: u32, size: u32) => |call| measure(call, ENVIRONMENT, count, size);
        environ_get(pointers: u32, buffer: u32) => |call| copy(call, ENVIRONMENT, pointers, buffer);
    }
    Ok(())
}

fn invocation(call: &WasiCall<'_>) -> Arc<Invocation> {
    call.cell.invocation.clone().unwrap_or_else(|| {
        let variables = call.launch.environment.iter();
        Arc::new(Invocation {
            arguments: call.launch.argv.iter().map(|word| format!("{word}\0").into()).collect(),
            environment: variables
                .map(|(name, value)| format!("{name}={value}\0").into())
                .collect(),
        })
    })
}

fn measure(call: &mut WasiCall<'_>, list: List, count: u32, size: u32) -> Result<(), Errno> {
    let invocation = invocation(call);
    call.memory.put_size(count, list(&invocation).len())?;
    call.memory.put_size(size, list(&invocation).iter().map(Vec::len).sum())
}

fn copy(call: &mut WasiCall<'_>, list: List, pointers: u32, buffer: u32) -> Result<(), Errno> {
    let invocation = invocation(call);
    let (mut addresses, mut next) = (Vec::new(), buffer as usize);
    for string in list(&invocation) {
        addresses.extend(u32::try_from(next).map_err(|_| Errno::Fault)?.to_le_bytes());
        next += string.len();
    }
    call.memory.put(buffer, &list(&invocation).concat())?;
    call.memory.put(pointers, &addresses)
}
