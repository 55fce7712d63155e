//! What the host keeps beside a guest, and the limits that it enforces from there.

use std::any::Any;
use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wasmtime::{Instance, Memory, ResourceLimiter};
use wasmtime_wasi::p1::WasiP1Ctx;

use super::alarm::Alarm;
use super::budget::Charge;
use super::clock::Running;
use super::console::save_figure;
use super::{BLOCK, Console, Guest, Output, Reason, Shortage, Stop, Stream};
use crate::workspace::{Device, Errno, Fd, Files};

/// How long a cell has to stop by itself before it is trapped.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// The exception heap grows through the same limiter as linear memory. It stays below this size,
/// and a guest that has run out of memory must still be able to throw.
const EXCEPTION_HEAP_ALLOWANCE: usize = 1 << 20;
/// How far an adapter may take memory past the limit, so that a full guest can run at all.
pub(super) const OVERDRAFT: u64 = 4 << 20;
/// One block short of 4 GiB, since the end of the last block is the null pointer to an allocator.
const LARGEST_MEMORY: u64 = (1 << 32) - BLOCK as u64;
const MAX_FIGURE_BYTES: usize = 4 << 20;

/// One request's surroundings, and what it left behind.
pub(crate) struct Cell {
    pub(crate) files: Files,
    stdin: Cursor<Vec<u8>>,
    output: Arc<Output>,
    /// Takes the place of `stdin`, `output` and `figures`.
    console: Option<Arc<dyn Console>>,
    /// The number in the name of the last figure that was saved for the console.
    last_figure: u64,
    pub(super) stop: Arc<Stop>,
    pub(crate) memory_limit: u64,
    figure_limit: usize,
    /// PNG images for the reply.
    pub(crate) figures: Vec<Vec<u8>>,
    /// Figures that were too many or too large.
    pub(crate) figures_dropped: usize,
    /// The limit that last refused the cell memory.
    pub(crate) shortage: Option<Shortage>,
    /// Why and when the guest was asked to stop.
    pub(crate) interrupted: Option<(Reason, Instant)>,
    /// Memory that host work has taken for this cell.
    pub(super) host_work: u64,
    /// Linear memory that the guest is not using, and that host work may take the place of.
    pub(crate) unused_memory: u64,
    pub(super) scratch: Option<Box<dyn Any + Send>>,
}

impl Cell {
    pub(crate) fn new(
        files: Files,
        stdin: Vec<u8>,
        output: Arc<Output>,
        stop: Arc<Stop>,
        memory_limit: u64,
        figure_limit: usize,
    ) -> Self {
        Self {
            files,
            stdin: Cursor::new(stdin),
            output,
            console: None,
            last_figure: 0,
            stop,
            memory_limit,
            figure_limit,
            figures: Vec::new(),
            figures_dropped: 0,
            shortage: None,
            interrupted: None,
            host_work: 0,
            unused_memory: 0,
            scratch: None,
        }
    }

    pub(crate) fn with_console(self, console: Option<Arc<dyn Console>>) -> Self {
        Self { console, ..self }
    }

    /// Reads from a file or a stream, at `position` or else at the descriptor's offset.
    pub(crate) fn read(
        &mut self,
        fd: Fd,
        buffer: &mut [u8],
        position: Option<u64>,
    ) -> Result<usize, Errno> {
        match self.files.device(fd) {
            None => self.files.read(fd, buffer, position),
            Some(Device::Null) => Ok(0),
            Some(_) if position.is_some() => Err(Errno::NotSeekable),
            Some(Device::Stdin) => match &self.console {
                Some(console) if !buffer.is_empty() => console.read(buffer, &self.stop),
                _ => Ok(self.stdin.read(buffer)?),
            },
            Some(Device::Stdout | Device::Stderr) => Err(Errno::BadDescriptor),
        }
    }

    /// Writes all of `bytes` to a file or a stream.
    pub(crate) fn write(
        &mut self,
        fd: Fd,
        bytes: &[u8],
        position: Option<u64>,
    ) -> Result<(), Errno> {
        match self.files.device(fd) {
            None => self.files.write(fd, bytes, position)?,
            Some(Device::Null) => {}
            Some(_) if position.is_some() => return Err(Errno::NotSeekable),
            Some(Device::Stdin) => return Err(Errno::BadDescriptor),
            Some(Device::Stdout) => self.print(Stream::Stdout, bytes)?,
            Some(Device::Stderr) => self.print(Stream::Stderr, bytes)?,
        }
        Ok(())
    }

    /// Writes to a stream, even if the guest has closed its descriptor.
    pub(crate) fn print(&self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        match &self.console {
            Some(console) => console.write(stream, bytes, &self.stop)?,
            None => self.output.write(stream, bytes),
        }
        Ok(())
    }

    pub(crate) fn has_room_for_figure(&self) -> bool {
        self.console.is_some() || self.figures.len() < self.figure_limit
    }

    pub(crate) fn add_figure(&mut self, png: &[u8]) {
        if let Some(console) = &self.console {
            let name = save_figure(&mut self.files, &mut self.last_figure, png);
            console.note_figure(name.as_deref().map_err(|errno| *errno));
        } else if self.has_room_for_figure() && png.len() <= MAX_FIGURE_BYTES {
            self.figures.push(png.to_vec());
        } else {
            self.figures_dropped += 1;
        }
    }
}

/// The data of a guest's store. Adapters reach it through a [`Guest`].
pub(crate) struct Host {
    pub(super) wasi: WasiP1Ctx,
    pub(super) exports: Option<(Instance, Memory)>,
    pub(super) interrupt: fn(&mut Guest<'_>) -> wasmtime::Result<()>,
    pub(super) clock: Running,
    /// Absent between cells.
    pub(super) cell: Option<Cell>,
    /// Absent between cells too.
    pub(super) alarm: Option<Arc<Alarm>>,
    /// The size of linear memory.
    pub(super) memory_bytes: u64,
    pub(super) charge: Charge,
}

impl Host {
    /// Takes `more` bytes for the running cell, from its own limit and from the server's.
    pub(super) fn take_memory(&mut self, more: u64) -> Result<(), Shortage> {
        // Outside a cell memory is only being restored, and has been paid for.
        let Some(cell) = &mut self.cell else { return Ok(()) };
        let in_use = self.memory_bytes.saturating_sub(cell.unused_memory) + cell.host_work;
        let is_addressable = self.memory_bytes.saturating_add(more) <= LARGEST_MEMORY;
        let taken = if in_use.saturating_add(more) > cell.memory_limit || !is_addressable {
            Err(Shortage::Interpreter(cell.memory_limit))
        } else {
            self.charge.grow(more)
        };
        taken.inspect_err(|shortage| cell.shortage = Some(*shortage))
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired <= EXCEPTION_HEAP_ALLOWANCE || self.cell.is_none() {
            return Ok(true);
        }
        let more = (desired - current) as u64;
        let granted = self.take_memory(more).is_ok();
        if granted {
            self.memory_bytes += more;
        }
        Ok(granted)
    }

    fn table_growing(
        &mut self,
        current: usize,
        _: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        // A checkpoint does not hold tables, so they keep the size that they are made with.
        Ok(current == 0)
    }
}
