//! Reads a command line as `getopt_long` does.

use std::ffi::OsString;
use std::os::wasi::ffi::OsStringExt;
use std::process::exit;
use std::str::FromStr;

use lexopt::{Arg, Parser};

use crate::Result;

pub struct Arguments {
    parser: Parser,
    /// What `--help` prints.
    usage: &'static str,
    pub operands: Vec<OsString>,
}

impl Arguments {
    pub fn new(usage: &'static str) -> Self {
        let mut parser = Parser::from_env();
        parser.set_short_equals(false);
        Self { parser, usage, operands: Vec::new() }
    }

    /// The next option with its dashes. The operands on the way are kept.
    pub fn next_option(&mut self) -> Result<Option<String>> {
        loop {
            match self.parser.next()? {
                Some(Arg::Value(operand)) => self.operands.push(operand),
                Some(Arg::Long("help")) => {
                    println!("Usage: {}", self.usage);
                    exit(0)
                }
                Some(Arg::Long("version")) => {
                    println!("{} (cellkeep toolbox), with GNU's options", support::util_name());
                    exit(0)
                }
                Some(Arg::Short(letter)) => return Ok(Some(format!("-{letter}"))),
                Some(Arg::Long(name)) => return Ok(Some(format!("--{name}"))),
                None => return Ok(None),
            }
        }
    }

    /// Whether more letters follow in the same word as the last option.
    pub fn is_within_word(&mut self) -> bool {
        self.parser.try_raw_args().is_none()
    }

    pub fn value(&mut self) -> Result<OsString> {
        Ok(self.parser.value()?)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        Ok(self.value()?.into_vec())
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(self.value()?.to_string_lossy().into())
    }

    /// A value that is in the same word as its option, if there is one.
    pub fn attached(&mut self) -> Option<String> {
        self.parser.optional_value().map(|value| value.to_string_lossy().into())
    }

    /// `meaning` names the number in an error.
    pub fn number<T: FromStr>(&mut self, meaning: &str) -> Result<T> {
        parse_number(&self.text()?, meaning)
    }
}

pub fn parse_number<T: FromStr>(text: &str, meaning: &str) -> Result<T> {
    text.parse().map_err(|_| format!("invalid {meaning} '{text}'").into())
}

pub fn unknown<T>(option: &str) -> Result<T> {
    let command = support::util_name();
    Err(format!("unrecognized option '{option}'\nTry '{command} --help' for more information.")
        .into())
}

/// The lines of a file that an option names, without their ends.
pub fn lines_of(path: &OsString) -> Result<Vec<Vec<u8>>> {
    let text =
        support::stdio::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let lines = text.split_inclusive(|byte| *byte == b'\n');
    Ok(lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line).into()).collect())
}
