//! `std::process`, on the host's process layer.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

pub use std::process::{ExitCode, Termination, abort, exit};

use crate::host::{self, Events, Pid};

const SIGKILL: i32 = 9;

pub type ChildStdin = crate::io::PipeWriter;
pub type ChildStdout = crate::io::PipeReader;
pub type ChildStderr = crate::io::PipeReader;

pub fn id() -> u32 {
    host::this_process().map_or(0, |process| process.pid)
}

#[derive(Debug)]
pub struct Stdio(Source);

#[derive(Debug)]
enum Source {
    Inherit,
    Null,
    Piped,
    Borrowed(RawFd),
    Owned(OwnedFd),
}

impl Stdio {
    pub fn inherit() -> Self {
        Self(Source::Inherit)
    }

    pub fn null() -> Self {
        Self(Source::Null)
    }

    pub fn piped() -> Self {
        Self(Source::Piped)
    }

    /// A descriptor that stays open until the command has been started.
    pub fn borrowed(fd: RawFd) -> Self {
        Self(Source::Borrowed(fd))
    }
}

impl<T: Into<OwnedFd>> From<T> for Stdio {
    fn from(file: T) -> Self {
        Self(Source::Owned(file.into()))
    }
}

#[derive(Debug)]
pub struct Command {
    program: OsString,
    /// With the program's own name first.
    arguments: Vec<OsString>,
    environment: BTreeMap<OsString, OsString>,
    folder: Option<PathBuf>,
    descriptors: BTreeMap<RawFd, Stdio>,
}

impl Command {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            program: program.as_ref().into(),
            arguments: vec![program.as_ref().into()],
            environment: std::env::vars_os().collect(),
            folder: None,
            descriptors: BTreeMap::new(),
        }
    }

    pub fn arg0(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.arguments[0] = name.as_ref().into();
        self
    }

    pub fn arg(&mut self, argument: impl AsRef<OsStr>) -> &mut Self {
        self.args([argument])
    }

    pub fn args(&mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> &mut Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }

    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.envs([(name, value)])
    }

    pub fn envs(
        &mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> &mut Self {
        for (name, value) in variables {
            self.environment.insert(name.as_ref().into(), value.as_ref().into());
        }
        self
    }

    pub fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.environment.remove(name.as_ref());
        self
    }

    pub fn env_clear(&mut self) -> &mut Self {
        self.environment.clear();
        self
    }

    pub fn current_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.folder = Some(folder.as_ref().into());
        self
    }

    /// Gives the child the descriptor `number`.
    pub fn descriptor(&mut self, number: RawFd, stdio: impl Into<Stdio>) -> &mut Self {
        self.descriptors.insert(number, stdio.into());
        self
    }

    pub fn stdin(&mut self, stdio: impl Into<Stdio>) -> &mut Self {
        self.descriptor(0, stdio)
    }

    pub fn stdout(&mut self, stdio: impl Into<Stdio>) -> &mut Self {
        self.descriptor(1, stdio)
    }

    pub fn stderr(&mut self, stdio: impl Into<Stdio>) -> &mut Self {
        self.descriptor(2, stdio)
    }

    pub fn get_program(&self) -> &OsStr {
        &self.program
    }

    pub fn get_args(&self) -> impl ExactSizeIterator<Item = &OsStr> {
        self.arguments[1..].iter().map(OsString::as_os_str)
    }

    pub fn spawn(&mut self) -> io::Result<Child> {
        let mut child = Child { pid: 0, status: None, stdin: None, stdout: None, stderr: None };
        // What is opened for the child stays open here until it has started.
        let (mut opened, mut pairs) = (Vec::new(), BTreeMap::new());
        for number in inherited()? {
            let own: OwnedFd = match number {
                3 => File::open("/dev/fd/3")?.into(),
                _ => match host::dup(number) {
                    Ok(copy) => copy,
                    Err(_) => continue,
                },
            };
            pairs.insert(number, own.as_raw_fd());
            opened.push(own);
        }
        for (&number, Stdio(source)) in &self.descriptors {
            let mut keep = |fd: OwnedFd| (fd.as_raw_fd(), opened.push(fd)).0;
            let own = match source {
                Source::Inherit => continue,
                Source::Borrowed(fd) => *fd,
                Source::Owned(fd) => fd.as_raw_fd(),
                Source::Null => {
                    keep(File::options().read(true).write(true).open("/dev/null")?.into())
                }
                Source::Piped => keep(child.connect(number)?),
            };
            pairs.insert(number, own);
        }
        let folder = std::env::current_dir()?.join(self.folder.as_deref().unwrap_or(".".as_ref()));
        let environment: Vec<OsString> = (self.environment.iter())
            .map(|(name, value)| [name, OsStr::new("="), value].into_iter().collect())
            .collect();
        let pairs = Vec::from_iter(pairs);
        let start = |program: &OsStr, arguments: &[OsString]| {
            host::start(program, folder.as_ref(), arguments, &environment, &pairs)
        };
        child.pid = match start(&self.program, &self.arguments) {
            // As with `execvp`, the shell runs a script that has no `#!`.
            Err(error) if error.raw_os_error() == Some(host::ENOEXEC) => {
                let shell = ["sh".into(), "--".into(), self.program.clone()];
                start("/bin/sh".as_ref(), &[&shell, &self.arguments[1..]].concat())
            }
            started => started,
        }?;
        Ok(child)
    }

    pub fn status(&mut self) -> io::Result<ExitStatus> {
        self.spawn()?.wait()
    }

    pub fn output(&mut self) -> io::Result<Output> {
        for (number, stdio) in [(0, Stdio::null()), (1, Stdio::piped()), (2, Stdio::piped())] {
            self.descriptors.entry(number).or_insert(stdio);
        }
        self.spawn()?.wait_with_output()
    }
}

/// As on Unix, a child gets every descriptor that this process was started with.
fn inherited() -> io::Result<Vec<RawFd>> {
    Ok(host::this_process()?.descriptors)
}

#[derive(Debug)]
pub struct Child {
    pid: Pid,
    status: Option<ExitStatus>,
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl Child {
    /// Makes a pipe for one of the child's streams, and gives the child's end.
    fn connect(&mut self, number: RawFd) -> io::Result<OwnedFd> {
        let (reader, writer) = host::pipe(&[])?;
        if number == 0 {
            self.stdin = Some(writer.into());
            return Ok(reader);
        }
        *(if number == 1 { &mut self.stdout } else { &mut self.stderr }) = Some(reader.into());
        Ok(writer)
    }

    pub fn id(&self) -> u32 {
        self.pid
    }

    pub fn kill(&mut self) -> io::Result<()> {
        if self.status.is_some() { Ok(()) } else { host::kill(self.pid, SIGKILL) }
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.wait_timeout(Some(std::time::Duration::ZERO))
    }

    /// Gives `None` if `timeout` passes first.
    pub fn wait_timeout(
        &mut self,
        timeout: Option<std::time::Duration>,
    ) -> io::Result<Option<ExitStatus>> {
        if self.status.is_none() {
            self.status = host::wait(Some(self.pid), timeout)?.map(ExitStatus::from);
        }
        Ok(self.status)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.stdin = None;
        loop {
            match self.wait_timeout(None) {
                Ok(Some(status)) => return Ok(status),
                Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
        }
    }

    pub fn wait_with_output(mut self) -> io::Result<Output> {
        self.stdin = None;
        let mut streams = [self.stdout.take(), self.stderr.take()].map(|pipe| (pipe, Vec::new()));
        let mut buffer = vec![0; 64 << 10];
        while streams.iter().any(|(pipe, _)| pipe.is_some()) {
            let read = streams.iter().flat_map(|(pipe, _)| pipe).map(AsRawFd::as_raw_fd).collect();
            let ready = host::poll(&Events { read, ..Events::default() }, None)?.read;
            for (pipe, bytes) in &mut streams {
                if let Some(open) = pipe.as_mut().filter(|open| ready.contains(&open.as_raw_fd())) {
                    match open.read(&mut buffer)? {
                        0 => *pipe = None,
                        count => bytes.extend(&buffer[..count]),
                    }
                }
            }
        }
        let [(_, stdout), (_, stderr)] = streams;
        Ok(Output { status: self.wait()?, stdout, stderr })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExitStatus {
    code: Option<i32>,
    signal: Option<i32>,
}

impl From<host::Exit> for ExitStatus {
    fn from(host::Exit { code, signal, .. }: host::Exit) -> Self {
        Self { code, signal }
    }
}

impl ExitStatus {
    pub fn success(&self) -> bool {
        self.code == Some(0)
    }

    pub fn code(&self) -> Option<i32> {
        self.code
    }

    pub fn signal(&self) -> Option<i32> {
        self.signal
    }

    /// The status as a shell gives it.
    pub fn in_shell(&self) -> i32 {
        self.code.unwrap_or(128 + self.signal.unwrap_or(0))
    }
}

impl fmt::Display for ExitStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.signal {
            Some(signal) => write!(f, "signal: {signal}"),
            None => write!(f, "exit status: {}", self.in_shell()),
        }
    }
}
