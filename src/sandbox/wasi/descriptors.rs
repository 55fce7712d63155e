//! The `fd_*` calls.

use std::io::SeekFrom;

use wasmtime::{Caller, Linker};

use super::abi::{self, FLAG_APPEND, FLAG_NON_BLOCKING, RIGHT_TO_READ, RIGHT_TO_WRITE, WasiCall};
use super::extensions::PERMISSIONS_ADVICE;
use super::{LOCK_ADVICE, MODULE, define};
use crate::sandbox::{Guest, Host};
use crate::workspace::{Errno, Fd, Files, Kind, OpenMode, unescape};

const ALL_RIGHTS: u64 = (1 << 30) - 1;
/// POSIX's `IOV_MAX`.
const MAX_BUFFERS: u32 = 1024;
/// A longer transfer is cut short, as POSIX allows, so that the guest can be stopped between two.
const MAX_TRANSFER: u32 = 256 << 20;
/// The positions in a listing after `.` and after `..`, which come first. Every other position is a
/// count of names without those two, as in stored sessions. C keeps a position in 31 bits.
const AFTER_DOT: u64 = (1 << 31) - 2;
const AFTER_DOTS: u64 = AFTER_DOT + 1;

pub(super) fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    for (name, way) in [("fd_read", Way::In), ("fd_write", Way::Out)] {
        let serve = move |mut caller: Caller<'_, Host>, fd, buffers, count, out| {
            let guest = &mut Guest::of(&mut caller);
            let errno =
                abi::serve(guest, |call| transfer(call, way, fd, buffers, count, None, out))?;
            guest.notice_stop_after_pipe(Fd(fd))?;
            wasmtime::Result::<u32>::Ok(errno)
        };
        linker.func_wrap(MODULE, name, serve)?;
    }
    define! { linker,
        fd_pread(fd: u32, buffers: u32, count: u32, at: u64, out: u32) => |call| transfer(call, Way::In, fd, buffers, count, Some(at), out);
        fd_pwrite(fd: u32, buffers: u32, count: u32, at: u64, out: u32) => |call| transfer(call, Way::Out, fd, buffers, count, Some(at), out);
        fd_seek(fd: u32, offset: i64, whence: u32, out: u32) => |call| seek(call, fd, offset, whence, out);
        fd_tell(fd: u32, out: u32) => |call| seek(call, fd, 0, 1, out);
        fd_close(fd: u32) => |call| call.cell.fds.close(Fd(fd));
        fd_renumber(from: u32, to: u32) => |call| call.cell.fds.renumber(Fd(from), Fd(to));
        fd_sync(fd: u32) => |call| call.cell.fds.with_file(Fd(fd), Files::sync);
        fd_datasync(fd: u32) => |call| call.cell.fds.with_file(Fd(fd), Files::sync);
        fd_advise(fd: u32, offset: u64, length: u64, advice: u32) => |call| advise(call, Fd(fd), offset, length, advice);
        fd_allocate(_fd: u32, _offset: u64, _length: u64) => |_call| Err(Errno::Unsupported);
        fd_fdstat_get(fd: u32, out: u32) => |call| describe(call, Fd(fd), out);
        fd_fdstat_set_flags(fd: u32, flags: u32) => |call| {
            let (append, non_blocking) = (flags & FLAG_APPEND != 0, flags & FLAG_NON_BLOCKING != 0);
            call.cell.fds.set_flags(Fd(fd), OpenMode { append, non_blocking, ..OpenMode::default() })
        };
        fd_fdstat_set_rights(_fd: u32, _base: u64, _inheriting: u64) => |_call| Err(Errno::Unsupported);
        fd_filestat_get(fd: u32, out: u32) => |call| call.memory.put_stat(out, call.cell.fds.stat_open(Fd(fd))?);
        fd_filestat_set_size(fd: u32, size: u64) => |call| call.cell.fds.with_file(Fd(fd), |files, key| files.set_size(key, size));
        fd_filestat_set_times(fd: u32, accessed: u64, modified: u64, flags: u32) => |call| {
            let (accessed, modified) = abi::times(accessed, modified, flags);
            call.cell.fds.with_file(Fd(fd), |files, key| files.set_open_times(key, accessed, modified))
        };
        fd_readdir(fd: u32, buffer: u32, length: u32, from: u64, out: u32) => |call| read_folder(call, Fd(fd), buffer, length, from, out);
        // A folder (tag 0) whose name is one byte long.
        fd_prestat_get(fd: u32, out: u32) => |call| preopened(fd).and_then(|()| call.memory.put_words(out, [1 << 32]));
        fd_prestat_dir_name(fd: u32, out: u32, _length: u32) => |call| preopened(fd).and_then(|()| call.memory.put(out, b"/"));
    }
    Ok(())
}

fn advise(
    call: &mut WasiCall<'_>,
    fd: Fd,
    offset: u64,
    length: u64,
    advice: u32,
) -> Result<(), Errno> {
    const UNLOCK: u32 = 2;
    if advice == PERMISSIONS_ADVICE {
        let mode = offset.try_into().map_err(|_| Errno::Invalid)?;
        return call.cell.fds.with_file(fd, |files, key| files.set_open_permissions(key, mode));
    }
    match advice.checked_sub(LOCK_ADVICE) {
        Some(..UNLOCK) => call.cell.fds.with_file(fd, |files, key| files.set_locked(key, true)),
        // A length of zero is the whole file.
        Some(UNLOCK) if length == 0 => {
            call.cell.fds.with_file(fd, |files, key| files.set_locked(key, false))
        }
        _ => call.cell.fds.mode(fd).map(drop),
    }
}

fn preopened(fd: u32) -> Result<(), Errno> {
    if Fd(fd) == Fd::ROOT { Ok(()) } else { Err(Errno::BadDescriptor) }
}

#[derive(Clone, Copy)]
enum Way {
    In,
    Out,
}

fn transfer(
    call: &mut WasiCall<'_>,
    way: Way,
    fd: u32,
    buffers: u32,
    count: u32,
    position: Option<u64>,
    out: u32,
) -> Result<(), Errno> {
    if count > MAX_BUFFERS {
        return Err(Errno::Invalid);
    }
    let mut done = 0;
    for index in 0..count {
        // A read that has something must not wait for more.
        if done > 0 && matches!(way, Way::In) && !call.cell.fds.is_ready(Fd(fd)) {
            break;
        }
        let [a, b, c, d, length @ ..] = call.memory.element::<8>(buffers, index)?;
        let wanted = u32::from_le_bytes(length);
        let buffer =
            call.memory.slice(u32::from_le_bytes([a, b, c, d]), wanted.min(MAX_TRANSFER))?;
        let position = position.map(|position| position.saturating_add(done as u64));
        let moved = match way {
            Way::In => call.cell.read(Fd(fd), buffer, position),
            Way::Out => call.cell.write(Fd(fd), buffer, position),
        };
        match moved {
            Ok(moved) => done += moved,
            Err(error) if done == 0 => return Err(error),
            // The bytes so far have moved; the guest meets the error on its next call.
            Err(_) => break,
        }
        if moved != Ok(wanted as usize) || done >= MAX_TRANSFER as usize {
            break;
        }
    }
    call.memory.put_size(out, done)
}

fn seek(call: &mut WasiCall<'_>, fd: u32, offset: i64, whence: u32, out: u32) -> Result<(), Errno> {
    let to = match whence {
        0 => SeekFrom::Start(offset.try_into().map_err(|_| Errno::Invalid)?),
        1 => SeekFrom::Current(offset),
        2 => SeekFrom::End(offset),
        _ => return Err(Errno::Invalid),
    };
    call.memory.put_words(out, [call.cell.fds.seek(Fd(fd), to)?])
}

/// wasi-libc derives a descriptor's access mode from its rights, which are otherwise unused.
fn describe(call: &mut WasiCall<'_>, fd: Fd, out: u32) -> Result<(), Errno> {
    let (mode, kind) = (call.cell.fds.mode(fd)?, call.cell.fds.stat_open(fd)?.kind);
    const RIGHT_TO_LIST: u64 = 1 << 14;
    let mut rights = ALL_RIGHTS;
    if !mode.read {
        rights &= !(RIGHT_TO_READ | RIGHT_TO_LIST);
    }
    // `access` judges a path by the rights of the folder that it is looked up from.
    if !mode.write && !mode.folder {
        rights &= !RIGHT_TO_WRITE;
    }
    let flags = [(mode.append, FLAG_APPEND), (mode.non_blocking, FLAG_NON_BLOCKING)];
    let flags: u64 =
        flags.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| u64::from(*bit)).sum();
    call.memory.put_words(out, [abi::file_type(kind) | flags << 16, rights, ALL_RIGHTS])
}

/// Fills the buffer with entries. One that is cut off by its end tells the guest that more follow.
fn read_folder(
    call: &mut WasiCall<'_>,
    fd: Fd,
    buffer: u32,
    length: u32,
    from: u64,
    out: u32,
) -> Result<(), Errno> {
    let buffer = call.memory.slice(buffer, length)?;
    let mut used = 0;
    let mut put = |next: u64, inode: u64, name: &[u8], kind: Kind| {
        let header = [next, inode, name.len() as u64 | abi::file_type(kind) << 32];
        let record = [header.map(u64::to_le_bytes).as_flattened(), name].concat();
        let fits = record.len().min(buffer.len() - used);
        buffer[used..used + fits].copy_from_slice(&record[..fits]);
        used += fits;
        fits == record.len()
    };
    if from == 0 {
        put(AFTER_DOT, 1, b".", Kind::Folder);
    }
    if matches!(from, 0 | AFTER_DOT) {
        put(AFTER_DOTS, 1, b"..", Kind::Folder);
    }
    let mut next = if matches!(from, AFTER_DOT | AFTER_DOTS) { 0 } else { from };
    call.cell.fds.folder(fd)?;
    call.cell.fds.with_file(fd, |files, key| {
        files.read_folder(key, next, |entry| {
            next += 1;
            // With no inode number given, wasi-libc looks it up.
            put(next, 0, &unescape(&entry.name), entry.kind)
        })
    })?;
    call.memory.put_size(out, used)
}
