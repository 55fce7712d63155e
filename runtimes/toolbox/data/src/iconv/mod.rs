//! `iconv`: converts text from one encoding to another.

mod charset;
mod transliterate;

use std::fs::File;
use std::io::{BufRead, Write};

use lexopt::prelude::*;

use self::charset::{Charset, Decoded};
use crate::Outcome;
use crate::files::{self, Input, Output};

const USAGE: &str = "iconv [-c] [-f FROM] [-t TO[//TRANSLIT][//IGNORE]] [-o OUTPUT] [FILE...]
       iconv -l";

struct Conversion {
    from: Charset,
    to: Charset,
    transliterate: bool,
    /// Whether what cannot be converted is left out.
    omit: bool,
    has_omitted: bool,
}

pub fn run(mut arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let (mut from, mut to) = (String::new(), String::new());
    let (mut names, mut target, mut omit_quietly) = (Vec::new(), None, false);
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('f') | Long("from-code") => from = arguments.value()?.string()?.to_uppercase(),
            Short('t') | Long("to-code") => to = arguments.value()?.string()?.to_uppercase(),
            Short('o') | Long("output") => target = Some(arguments.value()?),
            Short('c') => omit_quietly = true,
            // There are no warnings to silence.
            Short('s') | Long("silent") => {}
            Short('l') | Long("list") => {
                charset::names().try_for_each(|name| writeln!(output, "{name}//"))?;
                return Ok(0);
            }
            Long("help") => return files::help(output, USAGE),
            Value(name) => names.push(name),
            other => return Err(other.unexpected().into()),
        }
    }
    let find = |name: &str| {
        let name = name.split('/').next().filter(|name| !name.is_empty()).unwrap_or("UTF-8");
        Charset::named(name).ok_or(format!("the encoding `{name}' is not supported: see iconv -l"))
    };
    let mut conversion = Conversion {
        from: find(&from)?,
        to: find(&to)?,
        transliterate: to.contains("TRANSLIT"),
        omit: omit_quietly || to.contains("IGNORE"),
        has_omitted: false,
    };
    if let Some(name) = target.filter(|name| name != "-") {
        let real = std::fs::canonicalize(&name).ok();
        if real.is_some() && names.iter().any(|input| std::fs::canonicalize(input).ok() == real) {
            return Err(format!("{} is both an input and the output", name.display()).into());
        }
        *output = files::output(File::create(&name).map_err(|error| files::about(&name, &error))?);
    }
    let status = files::each("iconv", &names, |_, input| conversion.convert(input, output))?;
    if conversion.has_omitted && !omit_quietly {
        return Err("illegal input sequence".into());
    }
    Ok(status)
}

impl Conversion {
    fn convert(&mut self, mut input: Input, output: &mut Output) -> Outcome<()> {
        // Each file has its own mark of the byte order.
        let (mut from, mut to) = (self.from.clone(), self.to.clone());
        let (mut block, mut converted, mut offset) = (Vec::new(), Vec::new(), 0);
        loop {
            let count = input.fill_buf()?.len();
            block.extend_from_slice(input.buffer());
            input.consume(count);
            if count == 0 && block.is_empty() {
                return Ok(());
            } else if count == 0 {
                return Err("incomplete character or shift sequence at end of buffer".into());
            }
            let mut at = 0;
            while let Some((decoded, length)) = from.decode(&block[at..]) {
                let is_converted = match decoded {
                    Decoded::Char(c) => {
                        to.encode(c, &mut converted) || self.replace(c, &mut to, &mut converted)
                    }
                    Decoded::Mark => true,
                    Decoded::Invalid => false,
                };
                if !is_converted && !self.omit {
                    output.write_all(&converted)?;
                    let position = offset + at as u64;
                    return Err(format!("illegal input sequence at position {position}").into());
                }
                self.has_omitted |= !is_converted;
                at += length;
            }
            output.write_all(&converted)?;
            converted.clear();
            block.drain(..at);
            offset += at as u64;
        }
    }

    /// Writes something like `c`, if that was asked for.
    fn replace(&self, c: char, to: &mut Charset, converted: &mut Vec<u8>) -> bool {
        self.transliterate && transliterate::ascii(c).chars().all(|c| to.encode(c, converted))
    }
}
