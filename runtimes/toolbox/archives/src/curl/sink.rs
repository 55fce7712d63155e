//! Where a response goes: standard output, or a file that is made only when it is needed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::failure::{Failure, Result, status};
use crate::console::{Standard, reason};

#[derive(Default)]
pub struct Sink {
    /// `None` is standard output.
    pub path: Option<PathBuf>,
    pub opening: Opening,
    /// The folder in which the response may name the file, if it may.
    pub named_by_header_in: Option<PathBuf>,
    file: Option<File>,
    /// How long the file was once it had been opened.
    first_length: u64,
    /// Why writing failed, which a decoder's error would not tell.
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Opening {
    #[default]
    Replace,
    Append,
    OnlyNew,
}

impl Sink {
    /// `-` is standard output.
    pub fn new(path: &Path) -> Self {
        Self { path: (path != "-").then(|| path.into()), ..Self::default() }
    }

    /// Takes the file's name from a `Content-Disposition`, if it may. A server never chooses the
    /// folder, and never replaces a file.
    pub fn take_name(&mut self, disposition: &str) {
        let Some(folder) = &self.named_by_header_in else { return };
        let Some((_, value)) = disposition.split_once("filename=") else { return };
        let name = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].split(quote).next(),
            _ => value.split(';').next(),
        };
        let name = name.and_then(|name| name.rsplit(['/', '\\']).next());
        if let Some(name) = name.filter(|name| !matches!(*name, "" | "." | "..")) {
            (self.path, self.opening) = (Some(folder.join(name)), Opening::OnlyNew);
            self.named_by_header_in = None;
        }
    }

    pub fn open(&mut self) -> Result<()> {
        let Some(path) = self.path.as_ref().filter(|_| self.file.is_none()) else { return Ok(()) };
        let mut options = File::options();
        match self.opening {
            Opening::Replace => options.write(true).create(true).truncate(true),
            Opening::Append => options.append(true).create(true),
            Opening::OnlyNew => options.write(true).create_new(true),
        };
        let file = options.open(path).map_err(|error| {
            let words = format!("Failed to open the file {}: {}", path.display(), reason(&error));
            Failure::new(status::WRITE_ERROR, words)
        })?;
        self.first_length = file.metadata().map_or(0, |about| about.len());
        self.file = Some(file);
        Ok(())
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.open()?;
        let written = match &mut self.file {
            Some(file) => file.write_all(bytes),
            None => Standard::new(1).write_all(bytes),
        };
        written.map_err(|error| unwritable(&error))
    }

    /// Takes back what was written, before another try. What went to a pipe stays, as in curl.
    pub fn rewind(&mut self) -> Result<()> {
        let Some(file) = self.file.take_if(|_| is_ours(self.path.as_deref())) else {
            return Ok(());
        };
        self.opening = Opening::Append;
        file.set_len(self.first_length).map_err(|error| unwritable(&error))
    }

    /// Removes the file, if anything was written to it.
    pub fn remove(&mut self) {
        if self.file.take().is_some() && is_ours(self.path.as_deref()) {
            // The transfer's own failure is the one to report.
            let _ = self.path.as_ref().map(fs::remove_file);
        }
    }
}

/// Whether this is a file, and not a stream's name such as `/dev/stdout`.
fn is_ours(path: Option<&Path>) -> bool {
    path.is_some_and(|path| path.is_file() && !path.starts_with("/dev"))
}

fn unwritable(error: &io::Error) -> Failure {
    const WORDS: &str = "Failure writing output to destination";
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::new(status::WRITE_ERROR, WORDS),
        // Such as the quota.
        _ => Failure::refusal(status::WRITE_ERROR, format!("{WORDS}: {}", reason(error))),
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.failure = self.put(bytes).err();
        if self.failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
