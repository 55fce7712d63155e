//! The files and commands that a program has open, and its standard output.

use std::fs::File;
use std::io::{self, Error, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use foldhash::HashMap;
use posix::host::{self, Handling};
use posix::process::{Child, Command, ExitStatus, Stdio};

use super::in_place::Edit;
use super::records::Records;
use super::text;

const BUFFER: usize = 64 << 10;
/// A program may write to thousands of files, so each has a smaller buffer.
const FILE_BUFFER: usize = 8 << 10;
/// More files than this are closed, and opened again when there is more to write.
const MOST_OPEN_FILES: usize = 64;
const SIGPIPE: i32 = 13;

pub type Environment = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    FromFile,
    FromCommand,
    ToFile,
    ToEndOfFile,
    ToCommand,
}

impl Kind {
    pub fn is_command(self) -> bool {
        matches!(self, Self::FromCommand | Self::ToCommand)
    }

    /// One name can stand for a stream in each table.
    fn table(self) -> usize {
        match self {
            Self::FromFile => 0,
            Self::FromCommand => 1,
            Self::ToFile | Self::ToEndOfFile => 2,
            Self::ToCommand => 3,
        }
    }
}

enum End {
    Input(Records),
    Stdout,
    Stderr,
    /// The file is `None` while it is closed to save descriptors.
    Output {
        file: Option<File>,
        pending: Vec<u8>,
    },
}

struct Stream {
    name: String,
    end: End,
    child: Option<Child>,
}

#[derive(Default)]
pub struct Streams {
    stdout: Vec<u8>,
    /// While a file is edited in place, the standard output goes there.
    edit: Option<Edit>,
    /// By number, which grows with each that is opened.
    open: HashMap<usize, Stream>,
    numbers: [HashMap<String, usize>; 4],
    opened: usize,
}

impl Streams {
    pub fn find(&self, name: &str, kind: Kind) -> Option<usize> {
        self.numbers[kind.table()].get(name).copied()
    }

    /// Gives the stream's number. Only a command needs `environment`.
    pub fn open(
        &mut self,
        name: String,
        kind: Kind,
        environment: Environment,
    ) -> io::Result<usize> {
        let mut child = None;
        let end = match (kind, &name[..]) {
            (Kind::FromFile, _) => End::Input(Records::open(&name)?),
            (Kind::FromCommand, _) => {
                let started = start(self.shell(&name, environment).stdout(Stdio::piped()))?;
                let pipe = child.insert(started).stdout.take();
                End::Input(Records::new(pipe.ok_or(io::ErrorKind::BrokenPipe)?))
            }
            (Kind::ToCommand, _) => {
                self.flush("")?;
                let started = start(self.shell(&name, environment).stdin(Stdio::piped()))?;
                let file = child.insert(started).stdin.take().map(|it| OwnedFd::from(it).into());
                End::Output { file, pending: Vec::new() }
            }
            (_, "/dev/stdout" | "/dev/fd/1" | "-") => End::Stdout,
            (_, "/dev/stderr" | "/dev/fd/2") => End::Stderr,
            _ => {
                let append = kind == Kind::ToEndOfFile;
                let mut options = File::options();
                options.write(true).create(true).append(append).truncate(!append);
                let file = options.open(text::for_system(&name));
                let file = file.map_err(|error| explain("cannot redirect to", &name, &error))?;
                let file = (self.open.len() < MOST_OPEN_FILES).then_some(file);
                End::Output { file, pending: Vec::new() }
            }
        };
        self.opened += 1;
        self.numbers[kind.table()].insert(name.clone(), self.opened);
        self.open.insert(self.opened, Stream { name, end, child });
        Ok(self.opened)
    }

    pub fn input(&mut self, number: usize) -> io::Result<&mut Records> {
        match self.open.get_mut(&number) {
            Some(Stream { end: End::Input(records), .. }) => Ok(records),
            _ => Err(Error::from_raw_os_error(host::EBADF)),
        }
    }

    /// `None` is the standard output.
    pub fn write(&mut self, number: Option<usize>, text: &str) -> io::Result<()> {
        let bytes = text::encode(text);
        if let Some(stream) = number.and_then(|number| self.open.get_mut(&number)) {
            match &mut stream.end {
                End::Stderr => return io::stderr().write_all(&bytes),
                End::Output { pending, .. } => {
                    pending.extend_from_slice(&bytes);
                    return if pending.len() < FILE_BUFFER { Ok(()) } else { stream.flush() };
                }
                End::Stdout | End::Input(_) => {}
            }
        }
        self.stdout.extend_from_slice(&bytes);
        if self.stdout.len() < BUFFER { Ok(()) } else { self.flush_stdout() }
    }

    /// Writes a line to the standard error, after what has been printed.
    pub fn complain(&mut self, line: &str) {
        // If the output fails, this line is still the one to report.
        let _ = self.flush_stdout();
        let _ = io::stderr().write_all(&text::encode(&format!("{line}\n")));
    }

    pub fn begin_edit(&mut self, name: &str) -> io::Result<()> {
        self.flush_stdout()?;
        self.edit = Some(Edit::begin(name).map_err(|error| explain("cannot edit", name, &error))?);
        Ok(())
    }

    pub fn finish_edit(&mut self, suffix: &str) -> io::Result<()> {
        self.flush_stdout()?;
        self.edit.take().map_or(Ok(()), |edit| edit.finish(suffix))
    }

    fn shell(&self, line: &str, environment: Environment) -> Command {
        let mut command = Command::new("/bin/sh");
        let variables =
            environment.iter().map(|(name, it)| (text::for_system(name), text::for_system(it)));
        command.arg0("sh").arg("-c").arg(text::for_system(line)).env_clear().envs(variables);
        if self.edit.is_some() {
            command.stdout(Stdio::borrowed(self.stdout_fd()));
        }
        command
    }

    fn stdout_fd(&self) -> i32 {
        self.edit.as_ref().map_or(1, |edit| edit.output.as_raw_fd())
    }

    fn flush_stdout(&mut self) -> io::Result<()> {
        // SAFETY: the descriptor is never closed. Rust's own handle would cut the text into lines.
        let mut stdout = ManuallyDrop::new(unsafe { File::from_raw_fd(self.stdout_fd()) });
        let written = stdout.write_all(&self.stdout);
        self.stdout.clear();
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                std::process::exit(128 + SIGPIPE)
            }
            other => other.map_err(|error| explain("cannot write to", "standard output", &error)),
        }
    }

    /// Flushes the output `name`, or all if that is empty. Gives whether there is such an output.
    pub fn flush(&mut self, name: &str) -> io::Result<bool> {
        let is_stdout = matches!(name, "" | "/dev/stdout");
        if is_stdout {
            self.flush_stdout()?;
        }
        let mut found = is_stdout || name == "/dev/stderr";
        for stream in self.open.values_mut().filter(|it| name.is_empty() || it.name == name) {
            found |= !matches!(stream.end, End::Input(_));
            stream.flush()?;
        }
        Ok(found)
    }

    /// Gives a command's status, 0 for a file, and `None` if nothing of that name is open.
    pub fn close(&mut self, name: &str) -> io::Result<Option<i32>> {
        let tables = self.numbers.iter_mut().filter(|table| table.contains_key(name));
        let number = tables.max_by_key(|table| table[name]).and_then(|table| table.remove(name));
        let Some(stream) = number.and_then(|number| self.open.remove(&number)) else {
            return Ok(None);
        };
        self.flush_stdout()?;
        stream.close().map(Some)
    }

    /// As in gawk, the newest is closed first, and the standard output is flushed last.
    pub fn close_all(&mut self) -> io::Result<()> {
        let mut streams = Vec::from_iter(self.open.drain());
        streams.sort_unstable_by_key(|(number, _)| *number);
        let closed = streams.into_iter().rev().map(|(_, stream)| stream.close().map(drop));
        closed.fold(Ok(()), Result::and).and(self.flush_stdout())
    }

    pub fn system(&mut self, command: &str, environment: Environment) -> io::Result<i32> {
        self.flush("")?;
        if command.is_empty() {
            return Ok(0);
        }
        Ok(status(start(&mut self.shell(command, environment))?.wait()?))
    }
}

impl Stream {
    fn flush(&mut self) -> io::Result<()> {
        let End::Output { file, pending } = &mut self.end else { return Ok(()) };
        let written = match file {
            _ if pending.is_empty() => Ok(()),
            Some(file) => file.write_all(pending),
            None => (File::options().append(true).open(text::for_system(&self.name)))
                .and_then(|mut file| file.write_all(pending)),
        };
        pending.clear();
        written.map_err(|error| explain("cannot write to", &self.name, &error))
    }

    fn close(mut self) -> io::Result<i32> {
        let flushed = self.flush();
        drop(self.end);
        let Some(mut child) = self.child else { return flushed.map(|()| 0) };
        // A command that has ended needs no more input, and its status tells the rest.
        Ok(status(child.wait()?))
    }
}

/// A command that stops reading must not end awk, and must not inherit that immunity.
fn start(command: &mut Command) -> io::Result<Child> {
    host::signals(Some(&Handling::default()))?;
    let child = command.spawn();
    host::signals(Some(&Handling { ignore: vec![SIGPIPE], ..Handling::default() }))?;
    child
}

fn status(status: ExitStatus) -> i32 {
    status.code().unwrap_or(256 + status.signal().unwrap_or(0))
}

fn explain(what: &str, name: &str, error: &Error) -> Error {
    Error::other(format!("{what} `{name}': {}", crate::reason(error)))
}
