//! Writes lines, and keeps back the end of one that had none until more follows.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Space, line_end};
use crate::error::{UResult, USimpleError};
use crate::stdio::{BUFFER_BYTES, Stdout};

thread_local! {
    /// The files of `w` commands. Those that name the same file share it.
    static NAMED: RefCell<BTreeMap<PathBuf, Rc<RefCell<Output>>>> = RefCell::default();
}

pub struct Output {
    out: Box<dyn Write>,
    owes_line_end: bool,
}

impl Output {
    pub fn new(out: impl Write + 'static) -> Self {
        Self { out: Box::new(out), owes_line_end: false }
    }

    pub fn to_file(file: File) -> Self {
        Self::new(BufWriter::with_capacity(BUFFER_BYTES, file))
    }

    pub fn named(path: PathBuf) -> UResult<Rc<RefCell<Self>>> {
        if let Some(known) = NAMED.with_borrow(|named| named.get(&path).cloned()) {
            return Ok(known);
        }
        let output = match path.to_str() {
            Some("/dev/stdout") => Self::new(Stdout),
            Some("/dev/stderr") => Self::new(io::stderr()),
            _ => Self::to_file(File::create(&path).map_err(|error| {
                USimpleError::new(4, format!("couldn't open file {}: {error}", path.display()))
            })?),
        };
        let output = Rc::new(RefCell::new(output));
        NAMED.with_borrow_mut(|named| named.insert(path, output.clone()));
        Ok(output)
    }

    pub fn flush_named() -> io::Result<()> {
        NAMED.with_borrow(|named| named.values().try_for_each(|out| out.borrow_mut().flush()))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn flush_pending_newline(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.owes_line_end) {
            self.out.write_all(&[line_end()])?;
        }
        Ok(())
    }

    pub fn write_raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.flush_pending_newline()?;
        self.out.write_all(bytes)
    }

    pub fn write_line_bytes(&mut self, line: &[u8], is_ended: bool) -> io::Result<()> {
        self.write_raw(line)?;
        self.owes_line_end = true;
        if is_ended { self.flush_pending_newline() } else { Ok(()) }
    }

    pub fn write_chunk(&mut self, space: &Space) -> io::Result<()> {
        if space.is_deleted() {
            return Ok(());
        }
        self.write_line_bytes(space.as_bytes(), space.is_newline_terminated())
    }

    /// Writes text that is empty or ends with a newline, for which it puts the end of a line.
    pub fn write_bytes(&mut self, text: &[u8]) -> io::Result<()> {
        text.split_last().map_or(Ok(()), |(_, line)| self.write_line_bytes(line, true))
    }

    pub fn write_str(&mut self, text: impl AsRef<str>) -> io::Result<()> {
        self.write_bytes(text.as_ref().as_bytes())
    }

    /// A file that cannot be opened counts as empty.
    pub fn copy_file(&mut self, path: &Path) -> io::Result<()> {
        self.flush_pending_newline()?;
        match File::open(path) {
            Ok(mut file) => io::copy(&mut file, &mut self.out).map(drop),
            Err(_) => Ok(()),
        }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Output")
    }
}
