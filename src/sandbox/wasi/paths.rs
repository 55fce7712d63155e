//! The `path_*` calls.

use wasmtime::Linker;

use super::abi::{self, FLAG_APPEND, RIGHT_TO_READ, RIGHT_TO_WRITE};
use super::define;
use super::extensions::{self, ACCESS_SHIFT, REAL_PATH, TIDY_PATH};
use crate::sandbox::Host;
use crate::workspace::{Fd, Links, OpenMode, Purpose};

const FOLLOW_LINKS: u32 = 1;

pub(super) fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define! { linker,
        path_open(fd: u32, lookup: u32, path: u32, length: u32, how: u32, rights: u64, _inherited: u64, flags: u32, out: u32) => |call| {
            let mode = open_mode(lookup, how, rights, flags);
            let path = call.path(fd, path, length, if mode.create { Purpose::CreateFile } else { Purpose::Find })?;
            call.memory.slice(out, 4)?;
            call.memory.put(out, &call.cell.fds.open(&path, mode)?.0.to_le_bytes())
        };
        path_filestat_get(fd: u32, lookup: u32, path: u32, length: u32, out: u32) => |call| {
            let path = call.path(fd, path, length, Purpose::Find)?;
            if lookup >> ACCESS_SHIFT != 0 {
                call.cell.fds.check_access(&path, lookup >> ACCESS_SHIFT)?;
            }
            call.memory.put_stat(out, call.cell.fds.stat(&path, links(lookup))?)
        };
        path_filestat_set_times(fd: u32, lookup: u32, path: u32, length: u32, accessed: u64, modified: u64, flags: u32) => |call| {
            let (path, (accessed, modified)) = (call.path(fd, path, length, Purpose::Find)?, abi::times(accessed, modified, flags));
            call.cell.fds.files().set_times(&path, links(lookup), accessed, modified)
        };
        path_create_directory(fd: u32, path: u32, length: u32) => |call| {
            call.path(fd, path, length, Purpose::CreateFolder).and_then(|path| call.cell.fds.files().create_folder(&path))
        };
        path_remove_directory(fd: u32, path: u32, length: u32) => |call| {
            call.path(fd, path, length, Purpose::RemoveFolder).and_then(|path| call.cell.fds.files().remove_folder(&path))
        };
        path_unlink_file(fd: u32, path: u32, length: u32) => |call| {
            call.path(fd, path, length, Purpose::RemoveFile).and_then(|path| call.cell.fds.files().remove_file(&path))
        };
        path_rename(fd: u32, path: u32, length: u32, to_fd: u32, to_path: u32, to_length: u32) => |call| {
            let from = (&call.cell.fds.folder(Fd(fd))?, call.memory.read(path, length)?);
            let to = (&call.cell.fds.folder(Fd(to_fd))?, call.memory.read(to_path, to_length)?);
            let mut files = call.cell.fds.files();
            let (from, to) = files.resolve_move(from, to)?;
            files.rename(&from, &to)
        };
        path_readlink(fd: u32, path: u32, length: u32, buffer: u32, room: u32, out: u32) => |call| {
            if matches!(fd, REAL_PATH | TIDY_PATH) {
                return extensions::rewrite_path(call, fd, (path, length), (buffer, room));
            }
            let path = call.path(fd, path, length, Purpose::Find)?;
            let target = call.cell.fds.files().read_link(&path)?;
            let fits = target.len().min(room as usize);
            call.memory.put(buffer, &target[..fits])?;
            call.memory.put_size(out, fits)
        };
        // A link would let one file be counted, copied or checkpointed under two names.
        path_link(_a: u32, _b: u32, _c: u32, _d: u32, _e: u32, _f: u32, _g: u32) => |call| Err(call.cell.fds.files().refuse_link());
        path_symlink(_a: u32, _b: u32, _c: u32, _d: u32, _e: u32) => |call| Err(call.cell.fds.files().refuse_link());
    }
    Ok(())
}

fn links(lookup: u32) -> Links {
    if lookup & FOLLOW_LINKS == 0 { Links::NoFollow } else { Links::Follow }
}

fn open_mode(lookup: u32, how: u32, rights: u64, flags: u32) -> OpenMode {
    OpenMode {
        read: rights & RIGHT_TO_READ != 0,
        write: rights & RIGHT_TO_WRITE != 0,
        append: flags & FLAG_APPEND != 0,
        create: how & 1 != 0,
        folder: how & 2 != 0,
        exclusive: how & 4 != 0,
        truncate: how & 8 != 0,
        no_follow: lookup & FOLLOW_LINKS == 0,
        non_blocking: false,
    }
}
