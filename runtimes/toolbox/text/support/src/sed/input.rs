//! Reads the lines of a list of files, as one stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::vec;

use super::line_end;
use crate::error::{UResult, USimpleError, complain};
use crate::stdio::{self, BUFFER_BYTES};

/// The pattern space.
#[derive(Default)]
pub struct Space {
    text: Vec<u8>,
    /// The last line of a file may have no end.
    is_ended: bool,
    is_deleted: bool,
}

impl Space {
    /// Deletes it, so that the end of the cycle prints nothing.
    pub fn clear(&mut self) {
        self.is_deleted = true;
    }

    pub fn is_deleted(&self) -> bool {
        self.is_deleted
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn is_newline_terminated(&self) -> bool {
        self.is_ended
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.text
    }

    pub fn as_str(&self) -> UResult<&str> {
        str::from_utf8(&self.text).map_err(|error| USimpleError::new(1, error.to_string()))
    }

    pub fn set_to_bytes(&mut self, text: Vec<u8>, is_ended: bool) {
        (self.text, self.is_ended) = (text, is_ended);
    }

    pub fn fields_mut(&mut self) -> UResult<(&mut Vec<u8>, &mut bool)> {
        Ok((&mut self.text, &mut self.is_ended))
    }
}

pub struct Input {
    waiting: vec::IntoIter<PathBuf>,
    reader: Option<BufReader<File>>,
    name: PathBuf,
    unbuffered: bool,
    /// The status for files that could not be read, or 0.
    pub status: i32,
}

impl Input {
    pub fn new(paths: Vec<PathBuf>, unbuffered: bool) -> Self {
        let (waiting, name) = (paths.into_iter(), PathBuf::new());
        Self { waiting, reader: None, name, unbuffered, status: 0 }
    }

    /// The file that was tried last. As in GNU's sed, a look for the last line can move it on.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Whether no line is left in any file.
    pub fn last_line(&mut self) -> io::Result<bool> {
        loop {
            if let Some(reader) = &mut self.reader
                && !reader.fill_buf()?.is_empty()
            {
                return Ok(false);
            }
            self.reader = None;
            let Some(path) = self.waiting.next() else { return Ok(true) };
            self.name.clone_from(&path);
            match stdio::open(&path) {
                Ok(file) if file.metadata().is_ok_and(|about| about.is_dir()) => {
                    let message = format!("read error on {}: Is a directory", path.display());
                    return Err(io::Error::other(message));
                }
                Ok(file) => {
                    let room = if self.unbuffered { 1 } else { BUFFER_BYTES };
                    self.reader = Some(BufReader::with_capacity(room, file));
                }
                Err(error) => {
                    complain(format_args!("can't read {}: {error}", path.display()));
                    self.status = 2;
                }
            }
        }
    }

    /// Puts the next line in the place of `space`. Gives false if there is none.
    pub fn read(&mut self, space: &mut Space) -> io::Result<bool> {
        space.text.clear();
        space.is_deleted = false;
        self.append(space)
    }

    /// Adds the next line to `space`. Gives false if there is none.
    pub fn append(&mut self, space: &mut Space) -> io::Result<bool> {
        let is_done = self.last_line()?;
        let Some(reader) = self.reader.as_mut().filter(|_| !is_done) else { return Ok(false) };
        loop {
            let buffer = reader.fill_buf()?;
            let end = memchr::memchr(line_end(), buffer);
            let length = end.unwrap_or(buffer.len());
            space.text.extend_from_slice(&buffer[..length]);
            space.is_ended = end.is_some();
            reader.consume(length + usize::from(space.is_ended));
            if space.is_ended || length == 0 {
                return Ok(true);
            }
        }
    }
}

/// What was read ahead goes back to a file that the next command may share. A pipe refuses.
impl Drop for Input {
    fn drop(&mut self) {
        if let Some(reader) = &mut self.reader {
            let unread = reader.buffer().len() as i64;
            let _ = reader.get_mut().seek(SeekFrom::Current(-unread));
        }
    }
}
