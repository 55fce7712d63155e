//! Standard input and output, with a buffer large enough to make host calls rare.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufWriter, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, RawFd};

/// The size of a pipe.
pub const BUFFER_BYTES: usize = 64 << 10;

/// As `println!`, but buffered.
macro_rules! say {
    ($($words:tt)*) => { $crate::console::print(format_args!("{}\n", format_args!($($words)*))) };
}

/// As `eprintln!`, but after what `say!` has said.
macro_rules! warn {
    ($($words:tt)*) => { $crate::console::warn(&(format!($($words)*) + "\n")) };
}

thread_local! {
    static STDOUT: RefCell<BufWriter<Standard>> =
        RefCell::new(BufWriter::with_capacity(BUFFER_BYTES, Standard::new(1)));
}

/// A standard descriptor, without the small buffer that `std` gives it.
pub struct Standard(ManuallyDrop<File>);

impl Standard {
    pub fn new(fd: RawFd) -> Self {
        // SAFETY: nothing in this program closes a standard descriptor, and neither does this.
        Self(ManuallyDrop::new(unsafe { File::from_raw_fd(fd) }))
    }

    pub fn file(&self) -> &File {
        &self.0
    }
}

impl io::Read for Standard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Standard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        STDOUT.with_borrow_mut(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        STDOUT.with_borrow_mut(Write::flush)
    }
}

pub fn print(words: std::fmt::Arguments) {
    written(Stdout.write_fmt(words));
}

pub fn warn(words: &str) {
    // A failure of standard output is reported by the last flush.
    let _ = Stdout.flush();
    let _ = io::stderr().write_all(words.as_bytes());
}

/// Ends the process if its output was lost.
pub fn written(result: io::Result<()>) {
    if let Err(error) = result {
        let _ = writeln!(io::stderr(), "write error: {}", reason(&error));
        std::process::exit(2);
    }
}

/// Gives a line of standard input, or nothing at its end.
pub fn ask(question: &str) -> Option<String> {
    warn(question);
    io::stdin().lock().lines().next()?.ok()
}

/// The error's words, without the number that Rust adds.
pub fn reason(error: &io::Error) -> String {
    let words = error.to_string();
    words.split(" (os error").next().unwrap_or_default().into()
}

/// The ending of a counted noun.
pub fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
