//! Reads and writes the structures that WASI calls pass through guest memory.

use super::extensions::PERMISSIONS_GIVEN;
use crate::sandbox::guest::span;
use crate::sandbox::guest_memory::GuestMemory;
use crate::sandbox::{CellContext, Guest, Launch, clock};
use crate::workspace::{Errno, Fd, GuestPath, Kind, Purpose, Stat};

pub(super) const RIGHT_TO_READ: u64 = 1 << 1;
pub(super) const RIGHT_TO_WRITE: u64 = 1 << 6;
pub(super) const FLAG_APPEND: u32 = 1;
pub(super) const FLAG_NON_BLOCKING: u32 = 4;

/// One call from the guest. A bad address is the guest's error, EFAULT, as it is natively.
pub(super) struct WasiCall<'a> {
    pub(super) memory: Bytes<'a>,
    pub(super) cell: &'a mut CellContext,
    pub(super) clock: &'a clock::Running,
    pub(super) launch: &'a Launch,
}

pub(super) struct Bytes<'a>(GuestMemory<'a>);

/// Runs `body` and gives the error number for the guest.
pub(super) fn serve(
    guest: &mut Guest<'_>,
    body: impl FnOnce(&mut WasiCall<'_>) -> Result<(), Errno>,
) -> wasmtime::Result<u32> {
    let served = with_call(guest, |call| {
        body(call).inspect_err(|errno| call.cell.fds.files().explain(*errno))
    })?;
    Ok(served.err().map_or(0, |errno| errno as u32))
}

pub(super) fn with_call<T>(
    guest: &mut Guest<'_>,
    body: impl FnOnce(&mut WasiCall<'_>) -> Result<T, Errno>,
) -> wasmtime::Result<Result<T, Errno>> {
    guest.require_alive()?;
    let (memory, host) = guest.memory_and_host()?;
    let (clock, launch) = (&host.clock, &host.program.launch);
    Ok(host
        .cell
        .as_mut()
        .ok_or(Errno::Io)
        .and_then(|cell| body(&mut WasiCall { memory: Bytes(memory), cell, clock, launch })))
}

impl Bytes<'_> {
    pub(super) fn slice(&mut self, address: u32, length: u32) -> Result<&mut [u8], Errno> {
        self.0.reborrow().lend(span(address, length)).ok_or(Errno::Fault)
    }

    pub(super) fn read(&self, address: u32, length: u32) -> Result<&[u8], Errno> {
        self.0.get(span(address, length)).ok_or(Errno::Fault)
    }

    /// Copies out the `index`th of an array of `N`-byte structures.
    pub(super) fn element<const N: usize>(&self, array: u32, index: u32) -> Result<[u8; N], Errno> {
        let rest = self.0.get(array as usize + index as usize * N..);
        rest.and_then(|rest| rest.first_chunk()).copied().ok_or(Errno::Fault)
    }

    pub(super) fn put(&mut self, address: u32, bytes: &[u8]) -> Result<(), Errno> {
        self.slice(address, bytes.len().try_into().map_err(|_| Errno::Fault)?)?
            .copy_from_slice(bytes);
        Ok(())
    }

    /// Writes a structure whose fields are each eight bytes wide, padding included.
    pub(super) fn put_words<const N: usize>(
        &mut self,
        address: u32,
        words: [u64; N],
    ) -> Result<(), Errno> {
        self.put(address, words.map(u64::to_le_bytes).as_flattened())
    }

    pub(super) fn put_size(&mut self, address: u32, size: usize) -> Result<(), Errno> {
        self.put(address, &u32::try_from(size).map_err(|_| Errno::Invalid)?.to_le_bytes())
    }

    pub(super) fn put_stat(&mut self, address: u32, stat: Stat) -> Result<(), Errno> {
        let Stat { kind, size, permissions, device, inode, accessed, modified, .. } = stat;
        let mode = file_type(kind) | u64::from(PERMISSIONS_GIVEN | permissions) << 16;
        self.put_words(address, [device, inode, mode, 1, size, accessed, modified, modified])
    }
}

impl WasiCall<'_> {
    /// Resolves a path argument from the open folder `fd`.
    pub(super) fn path(
        &mut self,
        fd: u32,
        address: u32,
        length: u32,
        purpose: Purpose,
    ) -> Result<GuestPath, Errno> {
        let folder = self.cell.fds.folder(Fd(fd))?;
        self.cell.fds.files().resolve(&folder, self.memory.read(address, length)?, purpose)
    }
}

pub(super) fn file_type(kind: Kind) -> u64 {
    match kind {
        Kind::Other => 0,
        Kind::Device => 2,
        Kind::Folder => 3,
        Kind::File => 4,
        // WASI has no type for a pipe, and this is the nearest: a stream socket.
        Kind::Pipe => 6,
        Kind::Link => 7,
    }
}

/// The access and modification times that a `set_times` call asks for. Each has two bits of
/// `flags`: use the given time, or use the present.
pub(super) fn times(accessed: u64, modified: u64, flags: u32) -> (Option<u64>, Option<u64>) {
    let choose = |given, bits: u32| match bits & 3 {
        0 => None,
        1 => Some(given),
        _ => Some(clock::wall()),
    };
    (choose(accessed, flags), choose(modified, flags >> 2))
}
