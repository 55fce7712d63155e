//! A request's body, whose large files are read only as it is sent.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::PIECE_BYTES;
use crate::console::Standard;

#[derive(Default)]
pub struct Body(Vec<Part>);

enum Part {
    Bytes(Vec<u8>),
    File {
        path: PathBuf,
        length: u64,
    },
    /// A pipe, which can be read only once.
    Stream(Cell<Option<Box<dyn Read>>>),
}

impl Body {
    /// The content of a file, or for `-` of standard input, which is sent as it comes.
    pub fn streamed(path: &Path) -> io::Result<Self> {
        let stream: Box<dyn Read> = if path == "-" {
            Box::new(Standard::new(0))
        } else if path.is_file() || path.is_dir() {
            return Self::of_file(path);
        } else {
            Box::new(File::open(path)?)
        };
        Ok(Self(vec![Part::Stream(Cell::new(Some(stream)))]))
    }

    /// As [`Self::streamed`], but with a known length, so a pipe is read at once.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        // The offset of an inherited file is shared, so that too can be read only once.
        if path != "-" && !path.starts_with("/dev") {
            let about = File::open(path)?.metadata()?;
            if about.is_file() && about.len() > PIECE_BYTES {
                return Ok(Self(vec![Part::File { path: path.into(), length: about.len() }]));
            }
        }
        Self::read(path).map(Self::from)
    }

    /// All of a file, or for `-` of standard input.
    pub fn read(path: &Path) -> io::Result<Vec<u8>> {
        if path != "-" {
            return std::fs::read(path);
        }
        let mut bytes = Vec::new();
        Standard::new(0).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        for part in more.into().0 {
            match (self.0.last_mut(), part) {
                (Some(Part::Bytes(last)), Part::Bytes(bytes)) => last.extend(bytes),
                (_, part) => self.0.push(part),
            }
        }
    }

    pub fn length(&self) -> Option<u64> {
        let length = |part: &Part| match part {
            Part::Bytes(bytes) => Some(bytes.len() as u64),
            Part::File { length, .. } => Some(*length),
            Part::Stream(_) => None,
        };
        self.0.iter().map(length).sum()
    }

    pub fn reader(&self) -> io::Result<Box<dyn Read + '_>> {
        let mut whole: Box<dyn Read> = Box::new(io::empty());
        for part in &self.0 {
            let next: Box<dyn Read> = match part {
                Part::Bytes(bytes) => Box::new(&bytes[..]),
                Part::File { path, length } => Box::new(File::open(path)?.take(*length)),
                Part::Stream(stream) => stream.take().ok_or_else(|| {
                    io::Error::other("a pipe cannot be sent again, so save it to a file first")
                })?,
            };
            whole = Box::new(whole.chain(next));
        }
        Ok(whole)
    }
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self(vec![Part::Bytes(bytes)])
    }
}

impl From<&str> for Body {
    fn from(text: &str) -> Self {
        text.as_bytes().to_vec().into()
    }
}
