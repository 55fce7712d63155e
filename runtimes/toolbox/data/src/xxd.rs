//! `xxd`: writes bytes as hexadecimal digits, and reads them back.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};

use crate::Outcome;
use crate::files::{self, Input, Output};

const USAGE: &str =
    "xxd [-a] [-b | -e | -i | -p] [-u] [-d] [-C] [-c COLUMNS] [-g BYTES] [-l LENGTH]
           [-s [-]OFFSET] [-o OFFSET] [-n NAME] [INPUT [OUTPUT]]
       xxd -r [-p] [-c COLUMNS] [-s OFFSET] [INPUT [OUTPUT]]";

#[derive(Clone, Copy, Default, PartialEq)]
enum Style {
    #[default]
    Hexadecimal,
    Bits,
    LittleEndian,
    Include,
    Plain,
}

#[derive(Default)]
struct Options {
    style: Style,
    revert: bool,
    skip_zeros: bool,
    upper: bool,
    decimal: bool,
    capitalize: bool,
    columns: Option<usize>,
    group: Option<usize>,
    length: Option<u64>,
    /// A negative offset counts from the end.
    seek: i64,
    shown_offset: u64,
    variable: Option<String>,
    names: Vec<OsString>,
}

pub fn run(mut arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let Some(options) = Options::parse(arguments.raw_args()?)? else {
        return files::help(output, USAGE);
    };
    let standard = OsString::from("-");
    let mut input = match files::open(options.names.first().unwrap_or(&standard)) {
        Ok(input) => input,
        Err(message) => {
            eprintln!("xxd: {message}");
            return Ok(2);
        }
    };
    let target = options.names.get(1).filter(|name| **name != standard);
    if let Some(name) = target {
        // A dump that is read back patches the file.
        let file = File::options().write(true).create(true).truncate(!options.revert).open(name);
        *output = files::output(file.map_err(|error| files::about(name, &error))?);
    }
    if options.revert {
        return options.read_back(input, output).map(|()| 0);
    }
    let offset = match u64::try_from(options.seek) {
        Ok(offset) => files::skip(&mut input, offset).map(|_| offset)?,
        Err(_) => input.seek(SeekFrom::End(options.seek)).map_err(|_| "Sorry, cannot seek.")?,
    };
    let mut input = input.take(options.length.unwrap_or(u64::MAX));
    match options.style {
        Style::Plain => options.write_plain(&mut input, output)?,
        Style::Include => options.write_include(&mut input, output)?,
        _ => options.write_dump(&mut input, offset, output)?,
    }
    Ok(0)
}

impl Options {
    /// Gives `None` for a request for help. Long options have one dash, and can be cut short.
    fn parse(mut words: impl Iterator<Item = OsString>) -> Outcome<Option<Self>> {
        let mut options = Self::default();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let name = text.trim_start_matches('-');
            if name.is_empty() || name.len() == text.len() {
                options.names.extend((text != "--").then_some(word));
                options.names.extend(&mut words);
                break;
            }
            let is = |long: &str| long.starts_with(name);
            let mut value = |long| match name.get(1..).filter(|_| !is(long)) {
                Some(attached) => Ok(attached.to_owned()),
                None => {
                    words.next().and_then(|it| it.into_string().ok()).ok_or("a value is missing")
                }
            };
            match name.as_bytes()[0] {
                _ if is("autoskip") => options.skip_zeros = true,
                _ if is("bits") => options.style = Style::Bits,
                _ if is("e") => options.style = Style::LittleEndian,
                _ if is("include") => options.style = Style::Include,
                _ if is("plain") || is("postscript") || is("ps") => options.style = Style::Plain,
                _ if is("revert") => options.revert = true,
                _ if is("upper") => options.upper = true,
                _ if is("decimal") => options.decimal = true,
                _ if is("C") || name == "capitalize" => options.capitalize = true,
                _ if is("help") => return Ok(None),
                b'c' => options.columns = Some(files::number(&value("cols")?)?.try_into()?),
                b'g' => options.group = Some(files::number(&value("groupsize")?)?.try_into()?),
                b'l' => options.length = Some(files::number(&value("len")?)?),
                b'o' => options.shown_offset = files::number(&value("offset")?)?,
                b'n' => options.variable = Some(value("name")?),
                b's' => {
                    let offset = value(if name == "skip" { "skip" } else { "seek" })?;
                    let size =
                        i64::try_from(files::number(offset.trim_start_matches(['+', '-']))?)?;
                    options.seek = if offset.contains('-') { -size } else { size };
                }
                _ => return Err(format!("invalid option '{text}'\nUsage: {USAGE}").into()),
            }
        }
        if options.names.len() > 2 {
            return Err(format!("too many files\nUsage: {USAGE}").into());
        }
        Ok(Some(options))
    }

    fn columns(&self, default: usize) -> usize {
        self.columns.filter(|count| *count > 0).unwrap_or(default)
    }

    fn digits(&self, byte: u8) -> [u8; 2] {
        let digits = if self.upper { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        [digits[usize::from(byte >> 4)], digits[usize::from(byte & 15)]]
    }

    fn write_plain(&self, input: &mut impl BufRead, output: &mut Output) -> io::Result<()> {
        let (columns, mut column) = (self.columns.unwrap_or(30), 0);
        for byte in input.bytes() {
            output.write_all(&self.digits(byte?))?;
            column += 1;
            if column == columns {
                output.write_all(b"\n")?;
                column = 0;
            }
        }
        if column > 0 || columns == 0 { writeln!(output) } else { Ok(()) }
    }

    fn write_include(&self, input: &mut impl BufRead, output: &mut Output) -> io::Result<()> {
        let file = self.names.first().filter(|name| *name != "-");
        let name =
            self.variable.as_ref().map(String::as_bytes).or(file.map(|it| it.as_encoded_bytes()));
        let cased = |text: String| if self.capitalize { text.to_uppercase() } else { text };
        let variable = name.map(|name| {
            let prefix = if name.first().is_some_and(u8::is_ascii_digit) { "__" } else { "" };
            let letter = |byte: &u8| if byte.is_ascii_alphanumeric() { *byte as char } else { '_' };
            cased(prefix.chars().chain(name.iter().map(letter)).collect())
        });
        if let Some(variable) = &variable {
            writeln!(output, "unsigned char {variable}[] = {{")?;
        }
        let mut count = 0;
        for byte in input.bytes() {
            let before = match count {
                0 => "  ",
                _ if count % self.columns(12) == 0 => ",\n  ",
                _ => ", ",
            };
            write!(output, "{before}0{}", if self.upper { 'X' } else { 'x' })?;
            output.write_all(&self.digits(byte?))?;
            count += 1;
        }
        if count > 0 {
            writeln!(output)?;
        }
        let Some(variable) = variable else { return Ok(()) };
        writeln!(output, "}};\nunsigned int {} = {count};", cased(variable + "_len"))
    }

    fn write_dump(&self, input: &mut impl BufRead, start: u64, output: &mut Output) -> Outcome<()> {
        let (columns, group, digits) = match self.style {
            Style::Bits => (self.columns(6), 1, 8),
            Style::LittleEndian => (self.columns(16), 4, 2),
            _ => (self.columns(16), 2, 2),
        };
        let group = Some(self.group.unwrap_or(group)).filter(|it| (1..=columns).contains(it));
        let group = group.unwrap_or(columns);
        if columns > 256 {
            return Err("invalid number of columns (max. 256).".into());
        }
        if self.style == Style::LittleEndian && !(group.is_power_of_two() && columns % group == 0) {
            return Err("with -e, a group must be a power of 2 that divides the columns.".into());
        }
        let mut area = vec![b' '; columns * digits + columns.div_ceil(group) + 1];
        let mut write_line = |offset: u64, block: &[u8], output: &mut Output| {
            area.fill(b' ');
            for (index, byte) in block.iter().enumerate() {
                let place = index ^ if self.style == Style::LittleEndian { group - 1 } else { 0 };
                let cell = &mut area[place * digits + place / group..][..digits];
                match self.style {
                    Style::Bits => cell.copy_from_slice(format!("{byte:08b}").as_bytes()),
                    _ => cell.copy_from_slice(&self.digits(*byte)),
                }
            }
            if self.decimal {
                write!(output, "{offset:08}: ")?
            } else {
                write!(output, "{offset:08x}: ")?
            }
            output.write_all(&area)?;
            output.write_all(&Vec::from_iter(
                block.iter().copied().map(files::visible).chain([b'\n']),
            ))
        };
        // Of a run of lines of zeros the first is printed, and the rest wait to be counted.
        let (mut block, mut offset, mut zero_lines) = (Vec::new(), start + self.shown_offset, 0);
        let zeros = vec![0; columns];
        loop {
            block.clear();
            files::fill(&mut block, columns, input)?;
            let is_zero = self.skip_zeros && block == zeros;
            if !is_zero && zero_lines > 1 {
                // The last line of a dump is always printed.
                let ending = u64::from(block.is_empty());
                match zero_lines - 1 - ending {
                    0 => {}
                    1 => write_line(offset - (1 + ending) * columns as u64, &zeros, output)?,
                    _ => writeln!(output, "*")?,
                }
                if block.is_empty() {
                    write_line(offset - columns as u64, &zeros, output)?;
                }
            }
            zero_lines = if is_zero { zero_lines + 1 } else { 0 };
            if block.is_empty() {
                return Ok(());
            } else if zero_lines < 2 {
                write_line(offset, &block, output)?;
            }
            offset += columns as u64;
        }
    }

    fn read_back(&self, input: Input, output: &mut Output) -> Outcome<()> {
        let mut position = 0;
        if self.style == Style::Plain {
            move_to(self.seek, &mut position, output)?;
            let mut high = None;
            for byte in input.bytes() {
                let byte = byte?;
                match (high, digit(byte)) {
                    _ if byte.is_ascii_whitespace() => {}
                    (Some(first), Some(second)) => {
                        output.write_all(&[first << 4 | second])?;
                        high = None;
                    }
                    (_, next) => high = next,
                }
            }
            return Ok(());
        } else if self.style != Style::Hexadecimal {
            return Err("Sorry, cannot revert this type of hexdump".into());
        }
        for line in input.split(b'\n') {
            let line = line?;
            let Some(start) = line.iter().position(u8::is_ascii_hexdigit) else { continue };
            let length = line[start..].iter().take_while(|it| it.is_ascii_hexdigit()).count();
            let (offset, mut rest) = line[start..].split_at(length);
            let offset = i64::from_str_radix(str::from_utf8(offset)?, 16)?;
            move_to(offset.saturating_add(self.seek), &mut position, output)?;
            rest = rest.get(1..).unwrap_or_default().trim_ascii_start();
            for _ in 0..self.columns(16) {
                let [first, second, after @ ..] = rest else { break };
                let Some((first, second)) = digit(*first).zip(digit(*second)) else { break };
                output.write_all(&[first << 4 | second])?;
                position += 1;
                // Two spaces end the digits.
                rest = after.strip_prefix(b" ").unwrap_or(after);
            }
        }
        Ok(())
    }
}

fn digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|value| value as u8)
}

/// An output that cannot seek gets zeros for a gap.
fn move_to(offset: i64, position: &mut i64, output: &mut Output) -> Outcome<()> {
    let distance = offset - std::mem::replace(position, offset);
    if distance != 0 && output.seek(SeekFrom::Current(distance)).is_err() {
        let gap = u64::try_from(distance).map_err(|_| "Sorry, cannot seek backwards.")?;
        io::copy(&mut io::repeat(0).take(gap), output)?;
    }
    Ok(())
}
