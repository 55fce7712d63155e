//! The calls that work on any descriptor, whether it is a file, a device or a pipe.

use std::io::SeekFrom;

use super::fd_table::Open;
use super::pipe::PipeEnd;
use super::{Device, Errno, Fd, FdTable, Kind, OpenMode, Stat};

const ENDED_PIPE: &str = "A pipe from an earlier cell was used, but processes and their pipes end with the cell that made them: start the program again.";

/// What came of a read or a write.
pub(crate) enum Transfer {
    Done(usize),
    /// The descriptor is a standard stream, which the caller serves.
    Stream(Device),
    /// It is a pipe that has to be waited for. This thread is unparked when it may be ready.
    Wait,
}

impl FdTable {
    /// Reads at `position`, or else at the descriptor's offset, which then moves on.
    pub(crate) fn read(
        &self,
        fd: Fd,
        buffer: &mut [u8],
        position: Option<u64>,
    ) -> Result<Transfer, Errno> {
        match &*self.get(fd)? {
            Open::File(file) => self.files().read(file.key, buffer, position).map(Transfer::Done),
            Open::Device(device) if !device.is_stream() => device.read(buffer).map(Transfer::Done),
            _ if position.is_some() => Err(Errno::NotSeekable),
            Open::Device(stream) => Ok(Transfer::Stream(*stream)),
            Open::Pipe(end) => through_pipe(end, end.read(buffer)),
            Open::EndedPipe => Err(self.ended_pipe()),
        }
    }

    /// Writes likewise. Only a pipe may take less than all of `bytes`.
    pub(crate) fn write(
        &self,
        fd: Fd,
        bytes: &[u8],
        position: Option<u64>,
    ) -> Result<Transfer, Errno> {
        let all = Transfer::Done(bytes.len());
        match &*self.get(fd)? {
            Open::File(file) => self.files().write(file.key, bytes, position).map(|()| all),
            Open::Device(device) if !device.is_stream() => Ok(all),
            _ if position.is_some() => Err(Errno::NotSeekable),
            Open::Device(stream) => Ok(Transfer::Stream(*stream)),
            Open::Pipe(end) => through_pipe(end, end.write(bytes)),
            Open::EndedPipe => Err(self.ended_pipe()),
        }
    }

    fn ended_pipe(&self) -> Errno {
        self.files().notice(ENDED_PIPE.into());
        Errno::Io
    }

    /// Whether a read or a write would not wait. If it would, this thread is unparked when it may not.
    pub(crate) fn is_ready(&self, fd: Fd) -> bool {
        match self.get(fd).as_deref() {
            Ok(Open::Pipe(end)) => end.is_ready(),
            _ => true,
        }
    }

    pub(crate) fn is_pipe(&self, fd: Fd) -> bool {
        matches!(self.get(fd).as_deref(), Ok(Open::Pipe(_)))
    }

    pub(crate) fn seek(&self, fd: Fd, to: SeekFrom) -> Result<u64, Errno> {
        match &*self.get(fd)? {
            Open::File(file) => self.files().seek(file.key, to),
            Open::Device(device) if !device.is_stream() => Ok(0),
            _ => Err(Errno::NotSeekable),
        }
    }

    pub(crate) fn stat_open(&self, fd: Fd) -> Result<Stat, Errno> {
        self.stat_of(&*self.get(fd)?)
    }

    pub(super) fn stat_of(&self, open: &Open) -> Result<Stat, Errno> {
        let pipe = |inode| Stat { kind: Kind::Pipe, inode, permissions: 0o600, ..Stat::default() };
        match open {
            Open::File(file) => self.files().stat_open(file.key),
            Open::Device(device) => Ok(device.stat()),
            Open::Pipe(end) => Ok(pipe(end.number())),
            Open::EndedPipe => Ok(pipe(0)),
        }
    }

    /// How a descriptor was opened.
    pub(crate) fn mode(&self, fd: Fd) -> Result<OpenMode, Errno> {
        let (read, write, non_blocking) = match &*self.get(fd)? {
            Open::File(file) => return self.files().mode(file.key),
            Open::Device(Device::Stdin) => (true, false, false),
            Open::Device(device) => (!device.is_stream(), true, false),
            Open::Pipe(end) => (!end.is_for_writing, end.is_for_writing, end.is_non_blocking()),
            Open::EndedPipe => (true, true, false),
        };
        Ok(OpenMode { read, write, non_blocking, ..OpenMode::default() })
    }

    /// Takes up the parts of `mode` that can be changed.
    pub(crate) fn set_flags(&self, fd: Fd, mode: OpenMode) -> Result<(), Errno> {
        match &*self.get(fd)? {
            Open::File(file) => self.files().set_append(file.key, mode.append)?,
            Open::Pipe(end) => end.set_non_blocking(mode.non_blocking),
            Open::Device(_) | Open::EndedPipe => {}
        }
        Ok(())
    }
}

fn through_pipe(end: &PipeEnd, moved: Result<usize, Errno>) -> Result<Transfer, Errno> {
    match moved {
        Err(Errno::WouldBlock) if !end.is_non_blocking() => Ok(Transfer::Wait),
        moved => moved.map(Transfer::Done),
    }
}
