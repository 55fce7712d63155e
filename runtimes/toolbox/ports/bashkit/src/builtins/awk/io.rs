//! Joins the interpreter to files, pipes and the clock.

use std::io;
use std::sync::Arc;

use support::awk::escapes;
use support::awk::options::assignment;
use support::awk::records::{Records, Separator};
use support::awk::streams::{Environment, Kind, Streams};
use support::clock::{self, Zone};

use super::ast::{Expr, GetlineSrc, Redirect, VarRef, special};
use super::interp::{AwkArray, Cell, Elem, Interp, R, Unwind};
use super::regex::AwkRegex;
use super::value::Value;

#[derive(Clone)]
pub(super) enum RsMode {
    Newline,
    Char(char),
    Paragraph,
    Regex(Arc<AwkRegex>),
}

#[derive(Default)]
pub(super) struct Io {
    pub streams: Streams,
    /// With `-i inplace`, the suffix of the backups.
    pub in_place: Option<String>,
    /// The operand that is being read.
    current: Option<Records>,
    /// The index in `ARGV` of the last operand that was taken.
    operand: usize,
    /// Until a file is named, the input is the standard one.
    has_begun: bool,
}

/// Reads a record, and puts what ended it into `RT`.
fn read(
    input: &mut Records,
    mode: &RsMode,
    csv: bool,
    rt: &mut Cell,
) -> io::Result<Option<String>> {
    let find;
    let separator = match mode {
        _ if csv => Separator::Csv,
        RsMode::Newline => Separator::Char('\n'),
        RsMode::Char(c) => Separator::Char(*c),
        RsMode::Paragraph => Separator::Paragraph,
        RsMode::Regex(regex) => {
            find = |text: &str, from| regex.find_at(text, from);
            Separator::Pattern(&find)
        }
    };
    Ok(input.read(separator)?.map(|(record, end)| {
        if !matches!(rt, Cell::Val(Value::Str(last)) if last == end) {
            *rt = Cell::Val(Value::Str(end.into()));
        }
        record.into()
    }))
}

impl Interp {
    fn set(&mut self, variable: u32, value: Value) {
        self.globals[variable as usize] = Cell::Val(value);
    }

    fn special_array(&self, variable: u32) -> Option<&AwkArray> {
        match self.globals[variable as usize] {
            Cell::Arr(id) => self.array(id),
            Cell::Val(_) => None,
        }
    }

    fn element(&self, variable: u32, key: &str) -> Option<String> {
        match self.special_array(variable)?.get(key)? {
            Elem::Val(value) => Some(self.to_str(value)),
            Elem::Arr(_) => None,
        }
    }

    fn environment(&self) -> Environment {
        let names = self.special_array(special::ENVIRON).map(AwkArray::keys).unwrap_or_default();
        let pair = |name: String| Some((name.clone(), self.element(special::ENVIRON, &name)?));
        names.into_iter().filter_map(pair).collect()
    }

    fn or_fatal<T>(&mut self, result: io::Result<T>) -> R<T> {
        result.map_err(|error| self.fatal_at(&support::reason(&error)))
    }

    /// Notes why `getline` or `close` failed, and gives what they then return.
    fn failed(&mut self, reason: String) -> f64 {
        self.set(special::ERRNO, Value::Str(reason));
        -1.
    }

    pub(super) fn next_main_record(&mut self) -> R<Option<String>> {
        loop {
            let Some(input) = &mut self.io.current else {
                match self.next_operand()? {
                    Some(name) => self.begin_file(name)?,
                    None => return Ok(None),
                }
                continue;
            };
            let record = read(input, &self.rs, self.csv, &mut self.globals[special::RT as usize]);
            if let Some(record) = self.or_fatal(record)? {
                (self.nr, self.fnr) = (self.nr + 1., self.fnr + 1.);
                self.set(special::NR, Value::Num(self.nr));
                self.set(special::FNR, Value::Num(self.fnr));
                return Ok(Some(record));
            }
            self.skip_file()?;
        }
    }

    /// Carries out assignments up to the next name of a file.
    fn next_operand(&mut self) -> R<Option<String>> {
        while (self.io.operand + 1) as f64
            <= self.get_var(VarRef::Global(special::ARGC))?.to_num() - 1.
        {
            self.io.operand += 1;
            let word =
                self.element(special::ARGV, &self.io.operand.to_string()).unwrap_or_default();
            self.assign_by_name("ARGIND", Value::Num(self.io.operand as f64))?;
            if let Some((name, value)) = assignment(&word) {
                self.assign_by_name(name, Value::from_input(escapes::in_argument(value)))?;
            } else if !word.is_empty() {
                self.io.has_begun = true;
                return Ok(Some(word));
            }
        }
        Ok((!std::mem::replace(&mut self.io.has_begun, true)).then(|| "-".into()))
    }

    fn begin_file(&mut self, name: String) -> R<()> {
        self.stop_editing()?;
        let opened = Records::open(&name);
        if self.io.in_place.is_some() && opened.is_ok() && name != "-" {
            let begun = self.io.streams.begin_edit(&name);
            self.or_fatal(begun)?;
        }
        let reason = opened.as_ref().err().map(support::reason).unwrap_or_default();
        self.set(special::ERRNO, Value::Str(reason.clone()));
        self.set(special::FILENAME, Value::Str(name.clone()));
        self.set_var(VarRef::Global(special::FNR), Value::Num(0.))?;
        match (self.run_blocks(&self.prog.clone().beginfile), opened) {
            (Err(Unwind::NextFile), Err(_)) => {}
            (Err(Unwind::NextFile), Ok(_)) => self.run_blocks(&self.prog.clone().endfile)?,
            (Err(other), _) => return Err(other),
            (Ok(()), Ok(input)) => self.io.current = Some(input),
            (Ok(()), Err(error)) if error.kind() == io::ErrorKind::IsADirectory => self.err_line(
                &format!("awk: warning: command line argument `{name}' is a directory: skipped"),
            ),
            (Ok(()), Err(_)) => {
                return Err(self.fatal(&format!("cannot open file `{name}' for reading: {reason}")));
            }
        }
        Ok(())
    }

    pub(super) fn stop_editing(&mut self) -> R<()> {
        let Some(suffix) = &self.io.in_place else { return Ok(()) };
        let finished = self.io.streams.finish_edit(suffix);
        self.or_fatal(finished)
    }

    pub(super) fn skip_file(&mut self) -> R<()> {
        match self.io.current.take() {
            Some(_) => self.run_blocks(&self.prog.clone().endfile),
            None => Ok(()),
        }
    }

    /// Gives the stream that a redirection names, which is opened at its first use.
    fn stream(&mut self, name: &Expr, kind: Kind) -> R<io::Result<usize>> {
        let name = self.eval(name)?;
        let name = self.text_of(name);
        if name.is_empty() {
            return Err(self.fatal_at("expression for redirection has null string value"));
        }
        Ok(match self.io.streams.find(&name, kind) {
            Some(stream) => Ok(stream),
            None => {
                let environment = if kind.is_command() { self.environment() } else { Vec::new() };
                self.io.streams.open(name, kind, environment)
            }
        })
    }

    pub(super) fn getline(&mut self, source: &GetlineSrc, target: Option<&Expr>) -> R<Value> {
        let stream = match source {
            GetlineSrc::Main => None,
            GetlineSrc::File(name) => Some(self.stream(name, Kind::FromFile)?),
            GetlineSrc::Cmd(command) => Some(self.stream(command, Kind::FromCommand)?),
        };
        let record = match stream {
            None => Ok(self.next_main_record()?),
            Some(stream) => stream.and_then(|stream| {
                let rt = &mut self.globals[special::RT as usize];
                read(self.io.streams.input(stream)?, &self.rs, self.csv, rt)
            }),
        };
        match (record, target) {
            (Err(error), _) => return Ok(Value::Num(self.failed(support::reason(&error)))),
            (Ok(None), _) => return Ok(Value::Num(0.)),
            (Ok(Some(record)), Some(target)) => self.assign(target, Value::from_input(record))?,
            (Ok(Some(record)), None) => self.set_record(record),
        }
        Ok(Value::Num(1.))
    }

    pub(super) fn write_out(&mut self, redirection: Option<&Redirect>, text: String) -> R<()> {
        let stream = match redirection {
            None => Ok(None),
            Some(Redirect::File(name)) => self.stream(name, Kind::ToFile)?.map(Some),
            Some(Redirect::Append(name)) => self.stream(name, Kind::ToEndOfFile)?.map(Some),
            Some(Redirect::Pipe(command)) => self.stream(command, Kind::ToCommand)?.map(Some),
        };
        let written = stream.and_then(|stream| self.io.streams.write(stream, &text));
        self.or_fatal(written)
    }

    pub(super) fn flush(&mut self, name: &str) -> R<f64> {
        let found = self.io.streams.flush(name);
        Ok(if self.or_fatal(found)? { 0. } else { -1. })
    }

    pub(super) fn close_stream(&mut self, name: &str) -> R<f64> {
        let status = self.io.streams.close(name);
        Ok(match self.or_fatal(status)? {
            Some(status) => status.into(),
            None => self.failed("close of redirection that was never opened".into()),
        })
    }

    pub(super) fn close_all(&mut self) {
        let closed = self.io.streams.close_all();
        let _ = self.or_fatal(closed);
    }

    pub(super) fn system(&mut self, command: &str) -> R<f64> {
        let status = self.io.streams.system(command, self.environment());
        Ok(self.or_fatal(status)?.into())
    }

    pub(super) fn format_time(&self, format: &str, seconds: Option<i64>, utc: bool) -> String {
        let local = self.element(special::ENVIRON, "TZ").unwrap_or_default();
        let zone = if utc { Zone::Utc } else { Zone::Named(&local) };
        clock::format(format, seconds.unwrap_or(clock::now() as i64), zone).unwrap_or_default()
    }

    pub(super) fn mktime(&self, date: &str, utc: bool) -> f64 {
        let local = self.element(special::ENVIRON, "TZ").unwrap_or_default();
        let zone = if utc { Zone::Utc } else { Zone::Named(&local) };
        support::awk::number::timestamp(date, zone).unwrap_or(-1) as f64
    }
}
