//! zgrep: runs grep on each file, through `gzip -cdf`.

use std::ffi::OsString;
use std::io;

use lexopt::prelude::*;
use posix::process::{Command, Stdio};

use crate::Status;
use crate::console::reason;

#[derive(Default)]
struct Options {
    for_grep: Vec<OsString>,
    has_pattern: bool,
    hides_names: bool,
    files: Vec<OsString>,
}

pub fn run() -> Status {
    let searched = parse().map_err(io::Error::other).and_then(|options| {
        let statuses = options.files.iter().map(|file| search(&options, file));
        statuses.collect::<io::Result<Vec<_>>>()
    });
    match searched {
        Ok(statuses) if statuses.iter().any(|status| *status > 1) => 2,
        Ok(statuses) => Status::from(!statuses.contains(&0)),
        Err(error) => {
            warn!("zgrep: {}", reason(&error));
            2
        }
    }
}

fn parse() -> Result<Options, lexopt::Error> {
    let (mut options, mut parser) = (Options::default(), lexopt::Parser::from_env());
    parser.set_short_equals(false);
    while let Some(argument) = parser.next()? {
        options.has_pattern |= matches!(argument, Short('e' | 'f') | Long("regexp" | "file"));
        options.hides_names |= matches!(argument, Short('h') | Long("no-filename"));
        match argument {
            Short('d' | 'r' | 'R' | 'z' | 'Z') | Long("recursive") => {
                return Err(argument.unexpected());
            }
            Short(letter @ ('A' | 'B' | 'C' | 'e' | 'f' | 'm')) => {
                options.for_grep.extend([format!("-{letter}").into(), parser.value()?]);
            }
            Short(digit @ '0'..='9') => {
                let rest = parser.optional_value().unwrap_or_default();
                options.for_grep.push(format!("-{digit}{}", rest.display()).into());
            }
            Short(letter) => options.for_grep.push(format!("-{letter}").into()),
            Long(name) => {
                let mut option = OsString::from(format!("--{name}"));
                let needs_value =
                    matches!(name, "regexp" | "file" | "max-count") || name.ends_with("context");
                if let Some(value) =
                    if needs_value { Some(parser.value()?) } else { parser.optional_value() }
                {
                    option.extend(["=".into(), value]);
                }
                options.for_grep.push(option);
            }
            Value(file) => options.files.push(file),
        }
    }
    if !options.has_pattern {
        if options.files.is_empty() {
            return Err("missing pattern".into());
        }
        options.for_grep.extend(["-e".into(), options.files.remove(0)]);
    }
    if options.files.is_empty() {
        options.files.push("-".into());
    }
    Ok(options)
}

fn search(options: &Options, file: &OsString) -> io::Result<Status> {
    const SIGPIPE: i32 = 13;
    let mut gzip =
        Command::new("gzip").args(["-cdfq", "--"]).arg(file).stdout(Stdio::piped()).spawn()?;
    let mut grep = Command::new("grep");
    grep.args((options.files.len() > 1 && !options.hides_names).then_some("-H"));
    if file != "-" {
        grep.arg("--label").arg(file);
    }
    grep.args(&options.for_grep).stdin(gzip.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let found = grep.status()?.in_shell();
    // While the pipe is open here, gzip would wait for a grep that has stopped reading.
    drop(grep);
    let unpacked = gzip.wait()?;
    let is_whole = matches!(unpacked.code(), Some(0 | 2)) || unpacked.signal() == Some(SIGPIPE);
    Ok(if is_whole { found } else { 2 })
}
