//! Input and output with large buffers, since each read or write is a call to the host.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::os::fd::FromRawFd;

use crate::Outcome;

const BUFFER: usize = 64 << 10;

pub type Input = BufReader<File>;
pub type Output = BufWriter<File>;

/// Call this once. Rust's own handle would write each line by itself.
pub fn stdout() -> Output {
    // SAFETY: nothing else uses the descriptor.
    output(unsafe { File::from_raw_fd(1) })
}

pub fn output(file: File) -> Output {
    BufWriter::with_capacity(BUFFER, file)
}

/// Puts the name of a file before an error.
pub fn about(name: &OsStr, error: &io::Error) -> String {
    format!("{}: {}", name.display(), support::reason(error))
}

/// `-` is the standard input.
pub fn open(name: &OsStr) -> Result<Input, String> {
    let file = if name == "-" { posix::host::dup(0).map(File::from) } else { File::open(name) };
    let file = file.map_err(|error| about(name, &error))?;
    if file.metadata().is_ok_and(|about| about.is_dir()) {
        return Err(format!("{}: Is a directory", name.display()));
    }
    Ok(BufReader::with_capacity(BUFFER, file))
}

/// Calls `work` on each file, or on the standard input if none is named. Gives 1 if a file could
/// not be opened, and otherwise 0.
pub fn each(
    command: &str,
    names: &[OsString],
    mut work: impl FnMut(&OsStr, Input) -> Outcome<()>,
) -> Outcome {
    let mut status = 0;
    let standard = names.is_empty().then_some(OsStr::new("-"));
    for name in names.iter().map(OsString::as_os_str).chain(standard) {
        match open(name) {
            Ok(input) => work(name, input)?,
            Err(message) => {
                eprintln!("{command}: {message}");
                status = 1;
            }
        }
    }
    Ok(status)
}

/// Passes over `count` bytes, and gives how many there were.
pub fn skip(input: &mut Input, count: u64) -> io::Result<u64> {
    match input.get_ref().metadata() {
        Ok(about) if about.is_file() && count > 0 => {
            let count = count.min(about.len().saturating_sub(input.stream_position()?));
            input.seek(SeekFrom::Current(count as i64)).map(|_| count)
        }
        _ => io::copy(&mut input.take(count), &mut io::sink()),
    }
}

/// Adds to `block` until it has `size` bytes or the input ends.
pub fn fill(block: &mut Vec<u8>, size: usize, input: &mut impl BufRead) -> io::Result<()> {
    while block.len() < size {
        let ready = input.fill_buf()?;
        let count = ready.len().min(size - block.len());
        if count == 0 {
            break;
        }
        block.extend_from_slice(&ready[..count]);
        input.consume(count);
    }
    Ok(())
}

/// Reads a number as C writes it: decimal, octal after `0`, or hexadecimal after `0x`.
pub fn number(word: &str) -> Result<u64, String> {
    let read = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(word, if word.starts_with('0') { 8 } else { 10 }),
    };
    read.map_err(|_| format!("invalid number: '{word}'"))
}

/// The byte itself if it is printable ASCII, and otherwise a dot.
pub fn visible(byte: u8) -> u8 {
    if matches!(byte, b' '..=b'~') { byte } else { b'.' }
}

/// Prints a command's help.
pub fn help(output: &mut Output, usage: &str) -> Outcome {
    io::Write::write_all(output, format!("Usage: {usage}\n").as_bytes())?;
    Ok(0)
}
