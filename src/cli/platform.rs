//! What the commands do differently on each system.

#[cfg(unix)]
pub(super) use unix::{access_of_others, listen, quote, read_input};
#[cfg(windows)]
pub(super) use windows::{access_of_others, listen, quote, read_input};

/// A request that the process stop, by its POSIX number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    HangUp = 1,
    Interrupt = 2,
    Terminate = 15,
}

/// What users other than its owner may do with a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(windows, expect(dead_code, reason = "access lists are not examined"))]
pub(super) enum OthersAccess {
    Nothing,
    /// Some of them may read it.
    Read,
    /// Any of them may write to it.
    Write,
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::io::Errno;
    use tokio::signal::unix::{SignalKind, signal};

    use super::{OthersAccess, Signal};

    /// Calls `heard` each time that `which` comes. Must be called within a tokio runtime.
    pub(in crate::cli) fn listen(
        which: Signal,
        heard: impl Fn() + Send + 'static,
    ) -> io::Result<()> {
        // Once handled, a file-size limit fails the write as a full disk does, and ends nothing.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        let mut signals = signal(SignalKind::from_raw(which as i32))?;
        tokio::spawn(async move {
            while signals.recv().await.is_some() {
                heard();
            }
        });
        Ok(())
    }

    /// Reads standard input, with no buffer between. Gives `None` if nothing came in time.
    pub(in crate::cli) fn read_input(
        buffer: &mut [u8],
        patience: Duration,
    ) -> io::Result<Option<usize>> {
        let input = io::stdin();
        let ready =
            poll(&mut [PollFd::new(&input, PollFlags::IN)], patience.try_into().ok().as_ref());
        match ready
            .and_then(|ready| (ready > 0).then(|| rustix::io::read(&input, buffer)).transpose())
        {
            Err(Errno::INTR | Errno::AGAIN) => Ok(None),
            other => Ok(other?),
        }
    }

    pub(in crate::cli) fn access_of_others(folder: &Path) -> OthersAccess {
        let mode = folder.metadata().map_or(0, |metadata| metadata.permissions().mode());
        if mode & 0o002 != 0 {
            OthersAccess::Write
        } else if mode & 0o044 != 0 {
            OthersAccess::Read
        } else {
            OthersAccess::Nothing
        }
    }

    /// `text` as one word for the system's shell.
    pub(in crate::cli) fn quote(text: &str) -> String {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(windows)]
mod windows {
    use std::io::{self, Read};
    use std::path::Path;
    use std::sync::mpsc::{self, Receiver};
    use std::time::Duration;

    use parking_lot::Mutex;
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    use super::{OthersAccess, Signal};

    /// Ctrl-Break stands for a request to end, and the closing of the console for a hang-up.
    pub(in crate::cli) fn listen(
        which: Signal,
        heard: impl Fn() + Send + 'static,
    ) -> io::Result<()> {
        // Each kind of event has a type of its own.
        macro_rules! forward {
            ($events:expr) => {{
                let mut events = $events;
                tokio::spawn(async move {
                    while events.recv().await.is_some() {
                        heard();
                    }
                })
            }};
        }
        match which {
            Signal::Interrupt => forward!(ctrl_c()?),
            Signal::Terminate => forward!(ctrl_break()?),
            Signal::HangUp => forward!(ctrl_close()?),
        };
        Ok(())
    }

    /// A read cannot be timed here, so a thread does it, and a later call takes what it gets.
    pub(in crate::cli) fn read_input(
        buffer: &mut [u8],
        patience: Duration,
    ) -> io::Result<Option<usize>> {
        static READING: Mutex<Option<Receiver<io::Result<Vec<u8>>>>> = Mutex::new(None);
        static UNREAD: Mutex<Vec<u8>> = Mutex::new(Vec::new());
        let (mut reading, mut unread) = (READING.lock(), UNREAD.lock());
        if unread.is_empty() {
            let answer = reading.get_or_insert_with(|| {
                let ((sender, answer), mut bytes) = (mpsc::channel(), vec![0; 64 << 10]);
                std::thread::spawn(move || {
                    sender.send(io::stdin().read(&mut bytes).map(|count| bytes[..count].to_vec()))
                });
                answer
            });
            let Ok(read) = answer.recv_timeout(patience) else { return Ok(None) };
            *reading = None;
            *unread = read?;
        }
        let count = unread.as_slice().read(buffer)?;
        unread.drain(..count);
        Ok(Some(count))
    }

    /// Folders inherit the access list of the user's profile, which is not examined.
    pub(in crate::cli) fn access_of_others(_: &Path) -> OthersAccess {
        OthersAccess::Nothing
    }

    /// Both cmd and PowerShell take double quotes, which no path can hold.
    pub(in crate::cli) fn quote(text: &str) -> String {
        format!("\"{text}\"")
    }
}
