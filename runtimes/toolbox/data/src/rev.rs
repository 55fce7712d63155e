//! `rev`: reverses the characters of each line.

use std::io::{BufRead, Write};

use lexopt::prelude::*;

use crate::Outcome;
use crate::files::{self, Output};

pub fn run(mut arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let mut names = Vec::new();
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return files::help(output, "rev [FILE...]"),
            Value(name) => names.push(name),
            other => return Err(other.unexpected().into()),
        }
    }
    let mut line = Vec::new();
    files::each("rev", &names, |_, mut input| {
        while input.read_until(b'\n', &mut line)? > 0 {
            let length = line.len() - usize::from(line.ends_with(b"\n"));
            reverse(&mut line[..length]);
            output.write_all(&line)?;
            line.clear();
        }
        Ok(())
    })
}

/// A byte that is no part of a character counts as one.
fn reverse(line: &mut [u8]) {
    if !line.is_ascii() {
        // Each character is turned twice, and so ends as it began.
        let mut start = 0;
        for chunk in line.to_vec().utf8_chunks() {
            for (at, c) in chunk.valid().char_indices() {
                line[start + at..][..c.len_utf8()].reverse();
            }
            start += chunk.valid().len() + chunk.invalid().len();
        }
    }
    line.reverse();
}
