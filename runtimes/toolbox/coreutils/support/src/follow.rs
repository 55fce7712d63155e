//! `tail -f`, which looks at its files again and again because nothing tells of a change.

use std::fs::{File, Metadata};
use std::io::{self, Read, Result, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use posix::os::unix::fs::MetadataExt;

use crate::files::BUFFER_BYTES;

/// GNU's tail hears of a change at once, whatever its interval.
const LONGEST_PAUSE: Duration = Duration::from_millis(25);

pub struct Followed {
    path: PathBuf,
    name: String,
    /// With what the path last led to.
    open: Option<(Box<dyn Read>, Option<Metadata>)>,
}

pub struct Options {
    /// Whether to follow the name when it comes to mean another file.
    pub by_name: bool,
    pub retry: bool,
    pub headers: bool,
    pub interval: Duration,
    /// The process whose end is also ours.
    pub pid: Option<u32>,
}

impl Followed {
    /// `reader` has reached the end of the file, if that could be opened.
    pub fn new(path: PathBuf, name: String, reader: Option<Box<dyn Read>>) -> Self {
        Self { open: reader.map(|reader| (reader, path.metadata().ok())), path, name }
    }

    /// Starts again if the file has been cut short, replaced or made.
    fn check(&mut self, options: &Options) {
        let (name, now) = (&self.name, self.path.metadata().ok().filter(|now| !now.is_dir()));
        let news = match (&mut self.open, &now) {
            (None, Some(_)) if options.retry => {
                format!("'{name}' has appeared;  following new file")
            }
            (Some((_, Some(old))), Some(now)) if old.ino() == now.ino() => {
                if std::mem::replace(old, now.clone()).len() <= now.len() {
                    return;
                }
                format!("{name}: file truncated")
            }
            (Some(_), Some(_)) if options.by_name => {
                format!("'{name}' has been replaced;  following new file")
            }
            (Some(_), None) if options.by_name => {
                format!("'{name}' has become inaccessible: No such file or directory")
            }
            _ => return,
        };
        eprintln!("tail: {news}");
        // Standard input is opened where it had got to.
        let file = File::open(&self.path).ok().inspect(|mut file| drop(file.rewind()));
        self.open = file.map(|file| (Box::new(file) as _, now));
    }
}

pub fn follow(mut files: Vec<Followed>, options: &Options) -> Result<()> {
    let mut last_shown = files.iter().rposition(|file| file.open.is_some());
    let (mut buffer, mut out) = (vec![0; BUFFER_BYTES], io::stdout().lock());
    loop {
        if !options.retry && files.iter().all(|file| file.open.is_none()) {
            return Err(io::Error::other("no files remaining"));
        }
        // What the process wrote before it ended is still to be shown.
        let ended = options.pid.is_some_and(|pid| posix::host::kill(pid, 0).is_err());
        for (index, file) in files.iter_mut().enumerate() {
            // The old file is read to its end before a new one takes its place.
            for check_first in [false, true] {
                if check_first {
                    file.check(options);
                }
                let Some((reader, _)) = &mut file.open else { continue };
                while let count @ 1.. = reader.read(&mut buffer)? {
                    if options.headers && last_shown.replace(index) != Some(index) {
                        writeln!(out, "\n==> {} <==", file.name)?;
                    }
                    out.write_all(&buffer[..count])?;
                }
            }
        }
        out.flush()?;
        if ended {
            return Ok(());
        }
        // An empty write shows whether the reader of a pipe has gone.
        // SAFETY: no bytes are read.
        unsafe { libc::write(1, buffer.as_ptr().cast(), 0) };
        std::thread::sleep(options.interval.min(LONGEST_PAUSE));
    }
}
