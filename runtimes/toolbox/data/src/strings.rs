//! `strings`: prints the runs of text in any file.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, Write};

use lexopt::prelude::*;

use crate::Outcome;
use crate::files::{self, Input, Output};

const USAGE: &str = "strings [-afow] [-n LENGTH] [-t d|o|x] [-e s|S|b|l|B|L] [-s TEXT] [FILE...]";

struct Options {
    shortest: usize,
    /// The letter of the base in which offsets are printed.
    radix: Option<char>,
    /// The letter of the size and byte order of a character.
    encoding: char,
    with_name: bool,
    with_whitespace: bool,
    separator: OsString,
}

pub fn run(mut arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let mut options = Options {
        shortest: 4,
        radix: None,
        encoding: 's',
        with_name: false,
        with_whitespace: false,
        separator: "\n".into(),
    };
    let mut names = Vec::new();
    while let Some(argument) = arguments.next()? {
        match argument {
            // The whole file is always searched.
            Short('a') | Long("all") => {}
            Short('f') | Long("print-file-name") => options.with_name = true,
            Short('n') | Long("bytes") => options.shortest = arguments.value()?.parse()?,
            Short(first @ '0'..='9') => {
                let rest = arguments.optional_value().unwrap_or_default().string()?;
                options.shortest = format!("{first}{rest}").parse()?;
            }
            Short('o') => options.radix = Some('o'),
            Short('t') | Long("radix") => options.radix = Some(letter(&mut arguments, "dox")?),
            Short('e') | Long("encoding") => options.encoding = letter(&mut arguments, "sSblBL")?,
            Short('w') | Long("include-all-whitespace") => options.with_whitespace = true,
            Short('s') | Long("output-separator") => options.separator = arguments.value()?,
            Short('h') | Long("help") => return files::help(output, USAGE),
            Value(name) => names.push(name),
            other => return Err(other.unexpected().into()),
        }
    }
    if options.shortest == 0 {
        return Err("invalid minimum string length 0".into());
    }
    files::each("strings", &names, |name, input| options.search(name, input, output))
}

fn letter(arguments: &mut lexopt::Parser, allowed: &str) -> Outcome<char> {
    let letter = arguments.value()?.parse()?;
    if allowed.contains(letter) { Ok(letter) } else { Err(format!("usage: {USAGE}").into()) }
}

impl Options {
    /// The text that a character of the file stands for, if it is printable.
    fn printable(&self, unit: &[u8]) -> Option<u8> {
        let (byte, rest) = match self.encoding {
            'b' | 'B' => unit.split_last()?,
            _ => unit.split_first()?,
        };
        let is_text = match byte {
            b' '..=b'~' | b'\t' => true,
            b'\n'..=b'\r' => self.with_whitespace,
            _ => *byte > 127 && self.encoding == 'S',
        };
        (is_text && rest.iter().all(|byte| *byte == 0)).then_some(*byte)
    }

    fn search(&self, name: &OsStr, mut input: Input, output: &mut Output) -> Outcome<()> {
        let size = match self.encoding {
            'b' | 'l' => 2,
            'B' | 'L' => 4,
            _ => 1,
        };
        // `run` holds text until it is long enough to print. `offset` is that of `block`.
        let (mut block, mut run, mut offset, mut length) = (Vec::new(), Vec::new(), 0, 0);
        loop {
            let count = input.fill_buf()?.len();
            files::fill(&mut block, count + size, &mut input)?;
            let mut at = 0;
            while let Some(unit) = block.get(at..at + size) {
                if let Some(byte) = self.printable(unit) {
                    run.push(byte);
                    (at, length) = (at + size, length + 1);
                    if length == self.shortest as u64 {
                        self.label(name, offset + at as u64 - length * size as u64, output)?;
                    }
                    continue;
                }
                self.end(&run, length, output)?;
                run.clear();
                // A wide character may begin at any byte.
                (at, length) = (at + 1, 0);
            }
            if count == 0 {
                return self.end(&run, length, output);
            }
            if length >= self.shortest as u64 {
                output.write_all(&std::mem::take(&mut run))?;
            }
            block.drain(..at);
            offset += at as u64;
        }
    }

    fn label(&self, name: &OsStr, offset: u64, output: &mut Output) -> std::io::Result<()> {
        if self.with_name {
            let name = if name == "-" { b"{standard input}" } else { name.as_encoded_bytes() };
            output.write_all(&[name, b": "].concat())?;
        }
        match self.radix {
            Some('o') => write!(output, "{offset:7o} "),
            Some('x') => write!(output, "{offset:7x} "),
            Some(_) => write!(output, "{offset:7} "),
            None => Ok(()),
        }
    }

    fn end(&self, rest: &[u8], length: u64, output: &mut Output) -> Outcome<()> {
        if length >= self.shortest as u64 {
            output.write_all(rest)?;
            output.write_all(self.separator.as_encoded_bytes())?;
        }
        Ok(())
    }
}
