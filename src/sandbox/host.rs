//! What the host keeps beside a guest, and the limits that it enforces from there.

use std::any::Any;
use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wasmtime::{Instance, Memory, ResourceLimiter};
use wasmtime_wasi::p1::WasiP1Ctx;

use super::account::Account;
use super::alarm::Alarm;
use super::budget::Charge;
use super::clock::Running;
use super::console::save_figure;
use super::{Console, Guest, Output, Reason, Shortage, Stop, Stream};
use crate::workspace::{Device, Errno, Fd, Files};

/// How long a cell has to stop by itself before it is trapped.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// The exception heap grows through the same limiter as linear memory. It stays below this size,
/// and a guest that has run out of memory must still be able to throw.
const EXCEPTION_HEAP_ALLOWANCE: usize = 1 << 20;
/// How far an adapter may take memory past the limit, so that a full guest can run at all.
pub(super) const OVERDRAFT: u64 = 4 << 20;
const MAX_FIGURE_BYTES: usize = 4 << 20;

/// One request's surroundings, and what it left behind.
pub(crate) struct CellContext {
    pub(crate) files: Files,
    stdin: Cursor<Vec<u8>>,
    output: Arc<Output>,
    /// Takes the place of `stdin`, `output` and `figures`.
    console: Option<Arc<dyn Console>>,
    /// The number in the name of the last figure that was saved for the console.
    last_figure: u64,
    pub(crate) stop: Arc<Stop>,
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
    /// What adapters and services keep for this request, at most one value of each type.
    pub(super) scratch: Vec<Box<dyn Any + Send>>,
}

impl CellContext {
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
            scratch: Vec::new(),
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
    pub(super) cell: Option<CellContext>,
    /// Absent between cells too.
    pub(super) alarm: Option<Arc<Alarm>>,
    pub(super) account: Account,
    pub(super) charge: Charge,
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        // Outside a cell memory is only being restored, and has been paid for.
        let Some(cell) = &mut self.cell else { return Ok(true) };
        if desired <= EXCEPTION_HEAP_ALLOWANCE {
            return Ok(true);
        }
        let more = (desired - current) as u64;
        let grown = self.account.grow_linear(more, cell.memory_limit, &mut self.charge);
        Ok(grown.inspect_err(|shortage| cell.shortage = Some(*shortage)).is_ok())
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
