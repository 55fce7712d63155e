//! Files and the standard streams.

use std::time::Duration;

use serde_json::json;

use super::{Function, HostCall, Returned, STEP, resolve};
use crate::language::javascript::quickjs::{Fault, JsResult};
use crate::sandbox::{CellContext, Guest};
use crate::workspace::{
    Errno, Fd, FdTable, Files, GuestPath, Kind, Links, OpenMode, Purpose, Stat, Transfer, unescape,
};

const LONGEST_READ: usize = 16 << 20;
/// More than any path that the files accept.
const LONGEST_PATH: u32 = 1 << 16;
const NANOSECONDS_PER_MS: f64 = 1e6;

pub(super) const FUNCTIONS: &[Function] = &[
    ("write", write),
    ("writeSome", write_some),
    ("read", read),
    ("open", |call| open(call).map(|fd| Returned::Number(fd.0.into()))),
    ("borrow", |call| {
        let fd = open(call)?;
        call.js.guest.scratch::<Borrowed>()?.0.push(fd);
        Ok(Returned::Number(fd.0.into()))
    }),
    ("close", |call| {
        let closed = Fd(call.integer(0)?);
        call.js.guest.scratch::<Borrowed>()?.0.retain(|fd| *fd != closed);
        with_fds(call, |fds| fds.close(closed)).map(|()| Returned::Nothing)
    }),
    ("sync", |call| on_open(call, Files::sync).map(|()| Returned::Nothing)),
    ("fstat", |call| {
        let fd = Fd(call.integer(0)?);
        describe(with_fds(call, |fds| fds.stat_open(fd))?)
    }),
    ("truncate", |call| {
        let size = call.integer(1)?;
        on_open(call, |files, fd| files.set_size(fd, size)).map(|()| Returned::Nothing)
    }),
    ("stat", |call| {
        describe(on_descriptor_path(call, Purpose::Find, |fds, path| {
            fds.stat(path, Links::Follow)
        })?)
    }),
    ("lstat", |call| {
        describe(on_descriptor_path(call, Purpose::Find, |fds, path| {
            fds.stat(path, Links::NoFollow)
        })?)
    }),
    ("readdir", read_folder),
    ("readlink", |call| {
        on_path(call, Purpose::Find, |files, path| files.read_link(path)).map(Returned::Bytes)
    }),
    ("realpath", |call| {
        let real = on_path(call, Purpose::Find, |files, path| files.real_path(path))?;
        Ok(Returned::Bytes(real.to_bytes().into()))
    }),
    ("access", |call| {
        let wanted = call.integer(1)?;
        on_descriptor_path(call, Purpose::Find, |fds, path| fds.check_access(path, wanted))?;
        Ok(Returned::Nothing)
    }),
    ("chmod", |call| {
        let mode = call.integer(1)?;
        change(call, Purpose::Find, |files, path| files.set_permissions(path, mode))
    }),
    ("fchmod", |call| {
        let mode = call.integer(1)?;
        on_open(call, |files, fd| files.set_open_permissions(fd, mode)).map(|()| Returned::Nothing)
    }),
    ("mkdir", |call| change(call, Purpose::CreateFolder, Files::create_folder)),
    ("rmdir", |call| change(call, Purpose::RemoveFolder, Files::remove_folder)),
    ("unlink", |call| change(call, Purpose::RemoveFile, Files::remove_file)),
    ("rename", |call| {
        let (root, from, to) = (GuestPath::root(), path_bytes(call, 0)?, path_bytes(call, 1)?);
        resolve::forget(call.js.guest)?;
        with_fds(call, |fds| {
            let mut files = fds.files();
            let (from, to) = files.resolve_move((&root, &from), (&root, &to))?;
            files.rename(&from, &to).map(|()| Returned::Nothing)
        })
    }),
    ("utimes", |call| set_times(call, Links::Follow)),
    ("lutimes", |call| set_times(call, Links::NoFollow)),
    ("futimes", |call| {
        let (accessed, modified) = (time(call, 1)?, time(call, 2)?);
        on_open(call, |files, fd| files.set_open_times(fd, accessed, modified))?;
        Ok(Returned::Nothing)
    }),
    ("statfs", |call| {
        let amounts = on_path(call, Purpose::Find, |files, path| files.capacity(path))?;
        Returned::json(&amounts.map(|usage| [usage.bytes, usage.files]))
    }),
];

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self::error(errno.name(), errno)
    }
}

/// A path is a string or, if it is not UTF-8, a `Uint8Array`.
fn path_bytes(call: &mut HostCall<'_, '_, '_>, index: usize) -> JsResult<Vec<u8>> {
    if call.js.is("qjs_is_string", call.value(index)?)? {
        return Ok(call.text(index)?.into_bytes());
    }
    let (address, length) = call.view(index)?;
    Ok(call.js.guest.bytes(address, length.min(LONGEST_PATH))?.to_vec())
}

fn position(call: &mut HostCall<'_, '_, '_>, index: usize) -> JsResult<Option<u64>> {
    Ok(call.integer::<i64>(index)?.try_into().ok())
}

/// Takes milliseconds since 1970 and gives nanoseconds. As in Node, microseconds are kept.
fn time(call: &mut HostCall<'_, '_, '_>, index: usize) -> JsResult<Option<u64>> {
    let since = Duration::try_from_secs_f64((call.number(index)? * 1e3).round() / 1e6);
    let microseconds = (since.map_err(|_| Errno::Invalid)?.as_nanos() + 500) / 1000;
    Ok(Some(u64::try_from(microseconds * 1000).unwrap_or(u64::MAX)))
}

fn set_times(call: &mut HostCall<'_, '_, '_>, links: Links) -> JsResult<Returned> {
    let (accessed, modified) = (time(call, 1)?, time(call, 2)?);
    change(call, Purpose::Find, |files, path| files.set_times(path, links, accessed, modified))
}

fn on_open<T>(
    call: &mut HostCall<'_, '_, '_>,
    work: impl FnOnce(&mut Files, Fd) -> Result<T, Errno>,
) -> JsResult<T> {
    let fd = Fd(call.integer(0)?);
    with_fds(call, |fds| fds.with_file(fd, work))
}

fn on_path<T>(
    call: &mut HostCall<'_, '_, '_>,
    purpose: Purpose,
    work: impl FnOnce(&mut Files, &GuestPath) -> Result<T, Errno>,
) -> JsResult<T> {
    on_descriptor_path(call, purpose, |fds, path| work(&mut fds.files(), path))
}

/// For the calls in which a path such as `/dev/stdin` stands for a descriptor.
fn on_descriptor_path<T>(
    call: &mut HostCall<'_, '_, '_>,
    purpose: Purpose,
    work: impl FnOnce(&FdTable, &GuestPath) -> Result<T, Errno>,
) -> JsResult<T> {
    let text = path_bytes(call, 0)?;
    with_fds(call, |fds| {
        let path = fds.files().resolve(&GuestPath::root(), &text, purpose)?;
        work(fds, &path)
    })
}

fn with_fds<T>(
    call: &mut HostCall<'_, '_, '_>,
    work: impl FnOnce(&FdTable) -> Result<T, Errno>,
) -> JsResult<T> {
    call.js.guest.require_alive()?;
    let fds = &call.js.guest.cell()?.fds;
    Ok(work(fds).inspect_err(|errno| fds.files().explain(*errno))?)
}

fn change(
    call: &mut HostCall<'_, '_, '_>,
    purpose: Purpose,
    work: impl FnOnce(&mut Files, &GuestPath) -> Result<(), Errno>,
) -> JsResult<Returned> {
    resolve::forget(call.js.guest)?;
    on_path(call, purpose, work).map(|()| Returned::Nothing)
}

/// Gives each name as Node shows it, its kind, and if it is not UTF-8 its bytes in hexadecimal.
fn read_folder(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let entries = on_path(call, Purpose::Find, |files, path| files.list(path))?;
    let mut names: Vec<_> =
        entries.iter().map(|entry| (unescape(&entry.name), entry.kind)).collect();
    names.sort_by(|(a, _), (b, _)| a.cmp(b));
    let rows = names.iter().map(|(name, kind)| {
        let exact = str::from_utf8(name).is_err().then(|| hex::encode(name));
        (String::from_utf8_lossy(name), kind_name(*kind), exact)
    });
    Returned::json(&rows.collect::<Vec<_>>())
}

/// The files that the driver has open for one operation. An interrupt can come between any two of
/// its steps and passes over `finally`, so only the host can be sure to know of them all.
#[derive(Default)]
struct Borrowed(Vec<Fd>);

/// Closes what an interrupt has kept the driver from closing.
pub(in crate::language::javascript) fn close_borrowed(
    guest: &mut Guest<'_>,
) -> wasmtime::Result<()> {
    for fd in std::mem::take(guest.scratch::<Borrowed>()?).0 {
        // The operation has been abandoned, so there is no one to tell of a failure.
        let _ = guest.cell()?.fds.close(fd);
    }
    Ok(())
}

fn open(call: &mut HostCall<'_, '_, '_>) -> JsResult<Fd> {
    let flags: u32 = call.integer(1)?;
    let mode = OpenMode {
        read: flags & 0o3 != 0o1,
        write: flags & 0o3 != 0,
        create: flags & 0o100 != 0,
        exclusive: flags & 0o200 != 0,
        truncate: flags & 0o1000 != 0,
        append: flags & 0o2000 != 0,
        folder: flags & 0o200_000 != 0,
        no_follow: flags & 0o400_000 != 0,
        non_blocking: false,
    };
    if mode.write || mode.create {
        resolve::forget(call.js.guest)?;
    }
    let purpose = if mode.create { Purpose::CreateFile } else { Purpose::Find };
    on_descriptor_path(call, purpose, |fds, path| fds.open(path, mode))
}

fn read(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (fd, length, position) =
        (Fd(call.integer(0)?), call.integer::<usize>(1)?, position(call, 2)?);
    let mut bytes = vec![0; length.min(LONGEST_READ)];
    let count = call.js.guest.cell()?.read(fd, &mut bytes, position);
    if count == Err(Errno::Interrupted) || call.js.guest.cell()?.fds.is_pipe(fd) {
        call.check_stop()?;
    }
    bytes.truncate(count?);
    Ok(Returned::Bytes(bytes))
}

fn write(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (fd, position) = (Fd(call.integer(0)?), position(call, 2)?);
    call.js.guest.require_alive()?;
    let written = if call.js.is("qjs_is_string", call.value(1)?)? {
        let text = call.text(1)?;
        call.js.guest.cell()?.write(fd, text.as_bytes(), position)
    } else {
        write_view(call, fd, position)?
    };
    if call.js.guest.cell()?.fds.is_pipe(fd) {
        call.check_stop()?;
    }
    Ok(Returned::Number(written? as f64))
}

/// Writes what a pipe has room for, which may be nothing, and does not wait.
fn write_some(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (fd, (address, length)) = (Fd(call.integer(0)?), call.view(1)?);
    call.js.guest.require_alive()?;
    let (bytes, cell) = call.js.guest.bytes_and_cell(address, length)?;
    if !cell.fds.is_pipe(fd) {
        return Err(Errno::BadDescriptor.into());
    }
    Ok(Returned::Number(match cell.fds.write(fd, bytes, None)? {
        Transfer::Done(count) => count as f64,
        _ => 0.0,
    }))
}

fn write_view(
    call: &mut HostCall<'_, '_, '_>,
    fd: Fd,
    position: Option<u64>,
) -> JsResult<Result<usize, Errno>> {
    let (address, length) = call.view(1)?;
    for done in (0..length as usize).step_by(16 * STEP) {
        if done > 0 {
            call.check_stop()?;
        }
        let (bytes, cell) = call.js.guest.bytes_and_cell(address, length)?;
        let piece = &bytes[done..bytes.len().min(done + 16 * STEP)];
        match cell.write(fd, piece, position.map(|start| start.saturating_add(done as u64))) {
            Ok(count) if count == piece.len() => {}
            short => return Ok(short.map(|count| done + count)),
        }
    }
    Ok(Ok(length as usize))
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::File => "file",
        Kind::Folder => "directory",
        Kind::Link => "link",
        Kind::Device => "device",
        Kind::Pipe => "pipe",
        Kind::Other => "other",
    }
}

fn describe(stat: Stat) -> JsResult<Returned> {
    let milliseconds = |nanoseconds: u64| {
        (nanoseconds / 1_000_000) as f64 + (nanoseconds % 1_000_000) as f64 / NANOSECONDS_PER_MS
    };
    let created = if stat.created == 0 { stat.modified } else { stat.created };
    let times = [stat.accessed, stat.modified, stat.changed, created];
    Returned::json(&json!({
        "kind": kind_name(stat.kind),
        "size": stat.size,
        "permissions": stat.permissions,
        "device": stat.device,
        "inode": stat.inode,
        "accessed": milliseconds(stat.accessed),
        "modified": milliseconds(stat.modified),
        "changed": milliseconds(stat.changed),
        "created": milliseconds(created),
        // What the milliseconds above are too coarse to hold.
        "nanoseconds": times.map(|time| time % 1_000_000),
        "links": stat.links.max(1),
    }))
}

/// Reads a whole file of at most `limit` bytes, for the host's own use.
pub(in crate::language::javascript) fn read_file(
    cell: &mut CellContext,
    path: &GuestPath,
    limit: u64,
) -> Result<Vec<u8>, Errno> {
    let size = cell.fds.stat(path, Links::Follow)?.size;
    if size > limit {
        return Err(Errno::TooBig);
    }
    let mut bytes = vec![0; size.try_into().map_err(|_| Errno::TooBig)?];
    let fd = cell.fds.open(path, OpenMode { read: true, ..OpenMode::default() })?;
    let count = cell.read(fd, &mut bytes, None);
    cell.fds.close(fd)?;
    bytes.truncate(count?);
    Ok(bytes)
}
