//! The surroundings of one request to a guest: its descriptors, its streams and its limits.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::account::CellMemory;
use super::stop::wait_for;
use super::{Reason, Shortage, Signal, Stop, Stream, Streams};
use crate::workspace::{Device, Errno, Fd, FdTable, Files, Transfer};

/// What a process was started with. Each string ends with a NUL.
#[derive(Clone, Default)]
pub(crate) struct Invocation {
    pub(crate) arguments: Vec<Vec<u8>>,
    pub(crate) environment: Vec<Vec<u8>>,
}

/// One request's surroundings, and what it left behind.
pub(crate) struct CellContext {
    pub(crate) fds: Arc<FdTable>,
    pub(crate) shared: Shared,
    pub(crate) stop: Arc<Stop>,
    pub(crate) memory_limit: u64,
    /// Takes the place of the runtime's own arguments and environment.
    pub(super) invocation: Option<Arc<Invocation>>,
    /// The limit that last refused the cell memory.
    pub(crate) shortage: Option<Shortage>,
    /// Why and when the guest was asked to stop.
    pub(crate) interrupted: Option<(Reason, Instant)>,
    /// What adapters and services keep for this request, at most one value of each type.
    pub(super) scratch: Vec<Box<dyn Any + Send>>,
}

/// What a cell has in common with its processes.
#[derive(Clone)]
pub(crate) struct Shared {
    pub(crate) streams: Arc<Streams>,
    pub(crate) memory: CellMemory,
}

impl CellContext {
    pub(crate) fn new(files: Files, streams: Streams, stop: Arc<Stop>, memory_limit: u64) -> Self {
        let shared = Shared { streams: streams.into(), memory: CellMemory::new(memory_limit) };
        Self::sharing(shared, FdTable::new(files).into(), stop, None)
    }

    /// The surroundings of a process, in the cell that `shared` is from.
    pub(crate) fn sharing(
        shared: Shared,
        fds: Arc<FdTable>,
        stop: Arc<Stop>,
        invocation: Option<Arc<Invocation>>,
    ) -> Self {
        Self {
            fds,
            memory_limit: shared.memory.limit,
            shared,
            stop,
            invocation,
            shortage: None,
            interrupted: None,
            scratch: Vec::new(),
        }
    }

    /// Reads from a file, a stream or a pipe, at `position` or else at the descriptor's offset.
    pub(crate) fn read(
        &self,
        fd: Fd,
        buffer: &mut [u8],
        position: Option<u64>,
    ) -> Result<usize, Errno> {
        super::protection::open(buffer);
        self.waiting(|| match self.fds.read(fd, buffer, position)? {
            Transfer::Done(count) => Ok(Some(count)),
            Transfer::Stream(Device::Stdin) => {
                self.shared.streams.read(buffer, &self.stop).map(Some)
            }
            Transfer::Stream(_) => Err(Errno::BadDescriptor),
            Transfer::Wait => Ok(None),
        })
    }

    /// Writes likewise, and gives how much. That is all of `bytes`, unless a pipe would not take them.
    pub(crate) fn write(
        &self,
        fd: Fd,
        bytes: &[u8],
        position: Option<u64>,
    ) -> Result<usize, Errno> {
        let mut done = 0;
        let written = self.waiting(|| {
            loop {
                match self.fds.write(fd, &bytes[done..], position)? {
                    Transfer::Done(count) if done + count < bytes.len() => done += count,
                    Transfer::Done(_) => break,
                    Transfer::Stream(Device::Stdout) => break self.print(Stream::Stdout, bytes)?,
                    Transfer::Stream(Device::Stderr) => break self.print(Stream::Stderr, bytes)?,
                    Transfer::Stream(_) => return Err(Errno::BadDescriptor),
                    Transfer::Wait => return Ok(None),
                }
            }
            Ok(Some(bytes.len()))
        });
        if written == Err(Errno::BrokenPipe) {
            self.stop.signal(Signal::PIPE);
        }
        // The bytes so far have moved; the guest meets the error on its next call.
        written.or_else(|errno| if done > 0 { Ok(done) } else { Err(errno) })
    }

    /// Repeats `attempt` until it gives something, or the cell is to stop.
    fn waiting<T>(
        &self,
        mut attempt: impl FnMut() -> Result<Option<T>, Errno>,
    ) -> Result<T, Errno> {
        if let Some(done) = attempt()? {
            return Ok(done);
        }
        // Guests try again after EINTR, so one that has been told already gets another error.
        let stopped =
            if self.interrupted.is_none() { Errno::Interrupted } else { Errno::Cancelled };
        let ended = wait_for(Duration::MAX, || {
            let is_cut_short = || self.stop.reason().is_some() || self.stop.wants_interrupt();
            attempt().transpose().or_else(|| is_cut_short().then_some(Err(stopped)))
        });
        ended.unwrap_or(Err(stopped))
    }

    /// Writes to one of the cell's streams, whatever has become of its descriptor.
    pub(crate) fn print(&self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        self.shared.streams.write(stream, bytes, &self.stop)
    }

    pub(crate) fn add_figure(&self, png: &[u8]) {
        self.shared.streams.add_figure(png, &self.fds);
    }
}
