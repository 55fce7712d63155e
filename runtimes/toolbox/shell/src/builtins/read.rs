//! `read` and `mapfile`. They take no more than they use, since other commands share their input.

use std::io::{self, Read, Seek};
use std::time::{Duration, Instant};

use brush_core::ExecutionResult;
use brush_core::port::{Result, check_stop, fail};
use brush_core::variables::{ArrayLiteral, ShellValueLiteral};
use posix::host::{self, Events};
use shell_support::descriptors::{self, Descriptor};
use shell_support::{bytes, fields, reason, signals};

use super::options::Options;
use super::{Call, succeed_if};

const TIMED_OUT: u8 = 142;
/// Most lines fit in this, and what is left over has been read in vain.
const FIRST_READ: usize = 256;
const LARGEST_READ: usize = 64 << 10;

/// Reads a pipe one byte at a time. It reads ahead in a file, and goes back when it is dropped.
pub struct Input {
    source: Descriptor,
    buffer: Vec<u8>,
    used: usize,
    reads_ahead: bool,
    deadline: Option<Instant>,
}

impl Input {
    pub fn new(source: Descriptor) -> Self {
        Self { reads_ahead: source.is_file(), source, buffer: Vec::new(), used: 0, deadline: None }
    }

    fn chosen_by(options: &Options) -> Result<Self> {
        let number = options.number('u')?.unwrap_or(0);
        let source = descriptors::require(number);
        Ok(Self::new(source.map_err(|error| fail(1, format!("{number}: {}", reason(&error))))?))
    }

    fn is_ready(&self, patience: Duration) -> io::Result<bool> {
        let wanted = Events { read: vec![self.source.raw()], ..Events::default() };
        Ok(self.source.is_file() || !host::poll(&wanted, Some(patience))?.read.is_empty())
    }

    fn byte(&mut self) -> io::Result<Option<u8>> {
        if self.used == self.buffer.len() {
            if let Some(deadline) = self.deadline
                && !self.is_ready(deadline.saturating_duration_since(Instant::now()))?
            {
                return Err(io::ErrorKind::TimedOut.into());
            }
            if self.buffer.is_empty() && !self.reads_ahead {
                signals::await_input(self.source.raw())?;
            }
            let room =
                if self.reads_ahead { (self.used * 4).clamp(FIRST_READ, LARGEST_READ) } else { 1 };
            self.buffer.resize(room, 0);
            let count = self.source.read(&mut self.buffer);
            self.buffer.truncate(*count.as_ref().unwrap_or(&0));
            self.used = 0;
            count?;
        }
        Ok(self.buffer.get(self.used).copied().inspect(|_| self.used += 1))
    }

    /// The bytes up to and including `delimiter`. There are none at the end of the input.
    pub fn record(&mut self, delimiter: u8) -> io::Result<Vec<u8>> {
        let mut record = Vec::new();
        while record.last() != Some(&delimiter)
            && let Some(byte) = self.byte()?
        {
            record.push(byte);
        }
        Ok(record)
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        if let Ok(unused @ 1..) = i64::try_from(self.buffer.len() - self.used) {
            let _ = self.source.file().seek_relative(-unused);
        }
    }
}

fn delimiter(options: &Options) -> u8 {
    options.value('d').map_or(b'\n', |text| bytes::encode(text).first().copied().unwrap_or(0))
}

/// A line's characters, each marked as escaped or not.
type Line = Vec<(char, bool)>;

/// Also gives the status.
fn read_line(input: &mut Input, options: &Options, counts_bytes: bool) -> Result<(Line, u8)> {
    let limit = options.number('N')?.or(options.number('n')?).unwrap_or(usize::MAX);
    let delimiter = (!options.has('N')).then(|| delimiter(options));
    let (is_raw, mut is_escaped) = (options.has('r'), false);
    let (mut line, mut partial) = (Line::new(), Vec::new());
    let mut status = 0;
    while line.len() < limit && status == 0 {
        match input.byte() {
            Ok(Some(b'\n')) if is_escaped => is_escaped = false,
            Ok(Some(b'\\')) if !is_raw && !is_escaped => is_escaped = true,
            Ok(Some(byte)) if Some(byte) == delimiter && !is_escaped => break,
            Ok(Some(0)) => {}
            Ok(Some(byte)) if (byte.is_ascii() || counts_bytes) && partial.is_empty() => {
                line.push((bytes::stand_in(byte), std::mem::take(&mut is_escaped)));
            }
            Ok(Some(byte)) => {
                partial.push(byte);
                if !str::from_utf8(&partial).is_err_and(|error| error.error_len().is_none()) {
                    line.extend(bytes::decode(&partial).chars().map(|c| (c, is_escaped)));
                    (partial, is_escaped) = (Vec::new(), false);
                }
            }
            Ok(None) => status = 1,
            Err(error) if error.kind() == io::ErrorKind::TimedOut => status = TIMED_OUT,
            Err(error) => return Err(fail(1, format!("read error: {}", reason(&error)))),
        }
    }
    line.extend(partial.into_iter().map(|byte| (bytes::stand_in(byte), false)));
    Ok((line, status))
}

pub fn read(call: &mut Call<'_>) -> Result {
    // The options for a terminal do nothing without one, as in bash.
    let options = Options::take(&mut call.words, "a:d:ei:n:N:p:rst:u:")?;
    let mut input = Input::chosen_by(&options)?;
    if let Some(seconds) = options.number('t')? {
        let patience = Duration::try_from_secs_f64(seconds)
            .map_err(|_| fail(1, "invalid timeout specification"))?;
        if patience.is_zero() {
            return succeed_if(input.is_ready(patience)?);
        }
        input.deadline = Instant::now().checked_add(patience);
    }
    let counts_bytes = (options.has('n') || options.has('N')) && call.shell.is_c_locale();
    let (line, status) = read_line(&mut input, &options, counts_bytes)?;
    check_stop()?;
    let ifs = if options.has('N') { String::new() } else { call.shell.ifs().into() };
    if let Some(name) = options.value('a') {
        call.shell.assign(name, None, array(fields::split_line(&line, &ifs, usize::MAX)), false)?;
    } else if call.words.is_empty() {
        let text = line.iter().map(|(character, _)| character).collect();
        call.shell.assign_text("REPLY", bytes::rejoin(text))?;
    } else {
        let mut fields = fields::split_line(&line, &ifs, call.words.len()).into_iter();
        for name in &call.words {
            call.shell.assign_text(name, bytes::rejoin(fields.next().unwrap_or_default()))?;
        }
    }
    Ok(ExecutionResult::new(status))
}

fn array(values: Vec<String>) -> ShellValueLiteral {
    ShellValueLiteral::Array(ArrayLiteral(
        values.into_iter().map(|value| (None, bytes::rejoin(value))).collect(),
    ))
}

pub fn mapfile(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "d:n:O:s:tu:")?;
    let name = call.words.first().map_or("MAPFILE", String::as_str);
    if call.shell.is_associative(name) {
        return Err(fail(1, format!("{name}: not an indexed array")));
    }
    let (mut input, delimiter) = (Input::chosen_by(&options)?, delimiter(&options));
    let limit = options.number('n')?.filter(|limit| *limit > 0);
    input.reads_ahead |= limit.is_none();
    for _ in 0..options.number('s')?.unwrap_or(0_usize) {
        input.record(delimiter)?;
    }
    let mut lines = Vec::new();
    while Some(lines.len()) != limit {
        let mut record = input.record(delimiter)?;
        if record.is_empty() {
            break;
        }
        record.pop_if(|last| options.has('t') && *last == delimiter);
        lines.push(bytes::decode(record.split(|byte| *byte == 0).next().unwrap_or_default()));
    }
    check_stop()?;
    let mut value = array(lines);
    if let (ShellValueLiteral::Array(ArrayLiteral(lines)), Some(origin)) =
        (&mut value, options.number::<u64>('O')?)
    {
        lines.iter_mut().take(1).for_each(|(index, _)| *index = Some(origin.to_string()));
    }
    call.shell.assign(name, None, value, options.has('O'))?;
    succeed_if(true)
}
