//! `hexdump`: shows bytes through formats, its own or the user's.

mod format;

use std::io::{Read, Write};

use lexopt::prelude::*;

use self::format::Format;
use crate::Outcome;
use crate::files::{self, Output};

const USAGE: &str = "hexdump [-bcCdovx] [-e FORMAT] [-n LENGTH] [-s OFFSET] [FILE...]";
const CANONICAL: [&str; 3] =
    [r#""%08_Ax\n""#, r#""%08_ax  " 8/1 "%02x " "  " 8/1 "%02x ""#, r#""  |" 16/1 "%_p" "|\n""#];

pub fn run(arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    dump(arguments, Vec::new(), output)
}

pub fn run_canonical(arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    dump(arguments, CANONICAL.map(String::from).into(), output)
}

/// The formats of an option that shows a line's offset and then `units`.
fn with_offsets(units: &str) -> [String; 2] {
    [r#""%07_Ax\n""#.into(), format!(r#""%07_ax " {units} "\n""#)]
}

fn size(word: &str) -> Outcome<u64> {
    for (power, letter) in (1..).zip(["K", "M", "G"]) {
        for (unit, base) in [("", 1024_u64), ("iB", 1024), ("B", 1000)] {
            if let Some(count) = word.replace('k', "K").strip_suffix(&format!("{letter}{unit}")) {
                return Ok(files::number(count)?.saturating_mul(base.pow(power)));
            }
        }
    }
    Ok(files::number(word)?)
}

fn dump(mut arguments: lexopt::Parser, mut formats: Vec<String>, output: &mut Output) -> Outcome {
    let (mut names, mut squeeze, mut to_skip, mut left) = (Vec::new(), true, 0, u64::MAX);
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('b') | Long("one-byte-octal") => formats.extend(with_offsets(r#"16/1 "%03o ""#)),
            Short('c') | Long("one-byte-char") => formats.extend(with_offsets(r#"16/1 "%3_c ""#)),
            Short('d') | Long("two-bytes-decimal") => {
                formats.extend(with_offsets(r#"8/2 "  %05u ""#))
            }
            Short('o') | Long("two-bytes-octal") => formats.extend(with_offsets(r#"8/2 " %06o ""#)),
            Short('x') | Long("two-bytes-hex") => formats.extend(with_offsets(r#"8/2 "   %04x ""#)),
            Short('C') | Long("canonical") => formats.extend(CANONICAL.map(String::from)),
            Short('e') | Long("format") => formats.push(arguments.value()?.string()?),
            Short('n') | Long("length") => left = size(&arguments.value()?.string()?)?,
            Short('s') | Long("skip") => to_skip = size(&arguments.value()?.string()?)?,
            Short('v') | Long("no-squeezing") => squeeze = false,
            Short('h') | Long("help") => return files::help(output, USAGE),
            Value(name) => names.push(name),
            other => return Err(other.unexpected().into()),
        }
    }
    if formats.is_empty() {
        formats.extend(with_offsets(r#"8/2 "%04x ""#));
    }
    let mut formats: Vec<Format> = formats.iter().map(|it| it.parse()).collect::<Result<_, _>>()?;
    let block_size = formats.iter().map(Format::size).max().unwrap_or(0);
    formats.iter_mut().for_each(|format| format.stretch(block_size));

    let (mut block, mut previous, mut offset, mut is_repeating) =
        (Vec::new(), Vec::new(), 0, false);
    let status = files::each("hexdump", &names, |_, mut input| {
        let skipped = files::skip(&mut input, to_skip)?;
        (to_skip, offset) = (to_skip - skipped, offset + skipped);
        let mut input = input.take(left);
        loop {
            files::fill(&mut block, block_size, &mut input)?;
            if block.len() < block_size.max(1) {
                left = input.limit();
                return Ok(());
            }
            let repeats = squeeze && block == previous;
            if !repeats {
                formats.iter().try_for_each(|format| format.write(&block, offset, output))?;
            } else if !is_repeating {
                output.write_all(b"*\n")?;
            }
            (is_repeating, offset) = (repeats, offset + block_size as u64);
            std::mem::swap(&mut block, &mut previous);
            block.clear();
        }
    })?;
    if !block.is_empty() {
        formats.iter().try_for_each(|format| format.write(&block, offset, output))?;
    }
    let end = offset + block.len() as u64;
    if let Some(format) = formats.iter().rfind(|format| format.has_ending()).filter(|_| end > 0) {
        format.write_ending(end, output)?;
    }
    Ok(status)
}
