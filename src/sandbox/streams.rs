//! A cell's input, output and figures, which all its processes share.

use std::io::{Cursor, Read};
use std::sync::Arc;

use parking_lot::Mutex;

use super::console::save_figure;
use super::{Console, Output, Stop, Stream};
use crate::workspace::{Errno, FdTable};

const MAX_FIGURE_BYTES: usize = 4 << 20;

pub(crate) struct Streams {
    stdin: Mutex<Cursor<Vec<u8>>>,
    output: Arc<Output>,
    /// Takes the place of `stdin`, `output` and `figures`.
    console: Option<Arc<dyn Console>>,
    figure_limit: usize,
    figures: Mutex<Figures>,
}

#[derive(Default)]
pub(crate) struct Figures {
    /// PNG images for the reply.
    pub(crate) kept: Vec<Vec<u8>>,
    /// How many were too many or too large.
    pub(crate) dropped: usize,
    /// The number in the name of the last one that was saved for the console.
    last_saved: u64,
}

impl Streams {
    pub(crate) fn new(stdin: Vec<u8>, output: Arc<Output>, figure_limit: usize) -> Self {
        let stdin = Cursor::new(stdin).into();
        Self { stdin, output, console: None, figure_limit, figures: Mutex::default() }
    }

    pub(crate) fn with_console(self, console: Option<Arc<dyn Console>>) -> Self {
        Self { console, ..self }
    }

    pub(super) fn read(&self, buffer: &mut [u8], stop: &Stop) -> Result<usize, Errno> {
        match &self.console {
            Some(console) if !buffer.is_empty() => console.read(buffer, stop),
            _ => Ok(self.stdin.lock().read(buffer)?),
        }
    }

    pub(super) fn write(&self, stream: Stream, bytes: &[u8], stop: &Stop) -> Result<(), Errno> {
        match &self.console {
            Some(console) => console.write(stream, bytes, stop)?,
            None => self.output.write(stream, bytes),
        }
        Ok(())
    }

    pub(crate) fn has_room_for_figure(&self) -> bool {
        self.console.is_some() || self.figures.lock().kept.len() < self.figure_limit
    }

    pub(super) fn add_figure(&self, png: &[u8], fds: &FdTable) {
        let figures = &mut *self.figures.lock();
        if let Some(console) = &self.console {
            let name = save_figure(fds, &mut figures.last_saved, png);
            console.note_figure(name.as_deref().map_err(|errno| *errno));
        } else if figures.kept.len() < self.figure_limit && png.len() <= MAX_FIGURE_BYTES {
            figures.kept.push(png.to_vec());
        } else {
            figures.dropped += 1;
        }
    }

    pub(crate) fn take_figures(&self) -> Figures {
        std::mem::take(&mut self.figures.lock())
    }
}
