//! hexdump's formats, such as `"%07_ax " 8/2 "%04x " "\n"`.

use std::io::{self, Write};
use std::str::FromStr;

use crate::files::{self, Output};

pub struct Format(Vec<Unit>);

struct Unit {
    /// `None` means once, or for the last unit as often as the block allows.
    repeats: Option<usize>,
    pieces: Vec<Piece>,
}

enum Piece {
    Text(String),
    Conversion(Conversion),
}

struct Conversion {
    source: Source,
    /// One of `diouxX`, `c`, `p` for a printable character, or `e` for an escaped one.
    letter: char,
    width: usize,
    /// The fewest digits.
    precision: usize,
    zeros: bool,
    left: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Bytes(usize),
    Offset,
    /// The offset after the last byte.
    End,
}

fn leading_number(text: &mut &str) -> Option<usize> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = text[..text.len() - rest.len()].parse().ok();
    *text = rest;
    number
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut units, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let unit = Unit::take(&mut rest);
            units.push(unit.ok_or_else(|| format!("bad or unsupported format {{{text}}}"))?);
            rest = rest.trim_start();
        }
        Ok(Self(units))
    }
}

impl Unit {
    fn take(rest: &mut &str) -> Option<Self> {
        let repeats = leading_number(rest);
        *rest = rest.trim_start().trim_start_matches('/').trim_start();
        let size = leading_number(rest);
        let (mut quoted, after) = rest.trim_start().strip_prefix('"')?.split_once('"')?;
        *rest = after;
        let mut pieces = Vec::new();
        while !quoted.is_empty() {
            pieces.push(match quoted.strip_prefix('%') {
                Some(after) => {
                    quoted = after;
                    Piece::Conversion(Conversion::take(&mut quoted, size)?)
                }
                None => {
                    let text;
                    (text, quoted) = quoted.split_at(quoted.find('%').unwrap_or(quoted.len()));
                    Piece::Text(support::awk::escapes::in_argument(text))
                }
            });
        }
        Some(Self { repeats, pieces })
    }

    fn sources(&self) -> impl Iterator<Item = Source> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Conversion(conversion) => Some(conversion.source),
            Piece::Text(_) => None,
        })
    }

    fn size(&self) -> usize {
        self.sources().map(|source| if let Source::Bytes(size) = source { size } else { 0 }).sum()
    }

    fn is_ending(&self) -> bool {
        self.sources().any(|source| source == Source::End)
    }
}

impl Conversion {
    fn take(rest: &mut &str, size: Option<usize>) -> Option<Self> {
        let (flags, after) = rest.split_at(rest.find(|c| !matches!(c, '0' | '-'))?);
        *rest = after;
        let width = leading_number(rest).unwrap_or(0);
        *rest = rest.trim_start_matches('.');
        let precision = leading_number(rest);
        let one = Some(Source::Bytes(1)).filter(|_| size.unwrap_or(1) == 1);
        let (source, letter, length) = match rest.as_bytes() {
            [b'_', b'a', letter @ (b'd' | b'o' | b'x'), ..] => (Source::Offset, *letter, 3),
            [b'_', b'A', letter @ (b'd' | b'o' | b'x'), ..] => (Source::End, *letter, 3),
            [b'_', b'p', ..] => (one?, b'p', 2),
            [b'_', b'c', ..] => (one?, b'e', 2),
            [b'c', ..] => (one?, b'c', 1),
            [letter @ (b'd' | b'i' | b'o' | b'u' | b'x' | b'X'), ..] => {
                let size = Some(size.unwrap_or(4)).filter(|size| matches!(size, 1 | 2 | 4 | 8))?;
                (Source::Bytes(size), *letter, 1)
            }
            _ => return None,
        };
        *rest = &rest[length..];
        let (zeros, left) = (flags.contains('0') && precision.is_none(), flags.contains('-'));
        Some(Self {
            source,
            letter: letter.into(),
            width,
            precision: precision.unwrap_or(0),
            zeros,
            left,
        })
    }

    fn write(&self, value: u64, output: &mut Output) -> io::Result<()> {
        let (byte, width) = (value as u8, self.width);
        let digits = if self.zeros && !self.left { width } else { self.precision };
        let unused_bits = if let Source::Bytes(size) = self.source { 64 - 8 * size } else { 0 };
        let mut text = Vec::with_capacity(24);
        match (self.letter, byte) {
            ('x', _) => write!(text, "{value:0digits$x}")?,
            ('X', _) => write!(text, "{value:0digits$X}")?,
            ('o', _) => write!(text, "{value:0digits$o}")?,
            ('u', _) => write!(text, "{value:0digits$}")?,
            ('p', _) => text.push(files::visible(byte)),
            ('c', _) | ('e', b' '..=b'~') => text.push(byte),
            ('e', 0) => text.extend(br"\0"),
            ('e', 7..=13) => text.extend([b'\\', b"abtnvfr"[usize::from(byte - 7)]]),
            ('e', _) => write!(text, "{byte:03o}")?,
            _ => write!(text, "{:0digits$}", (value << unused_bits) as i64 >> unused_bits)?,
        }
        let padding = b" ".repeat(width.saturating_sub(text.len()));
        let parts = if self.left { [text, padding] } else { [padding, text] };
        parts.iter().try_for_each(|part| output.write_all(part))
    }
}

impl Format {
    /// How many bytes it shows.
    pub fn size(&self) -> usize {
        self.0.iter().map(|unit| unit.size() * unit.repeats.unwrap_or(1)).sum()
    }

    /// Repeats a last unit that has no count, until the format shows a whole block.
    pub fn stretch(&mut self, block_size: usize) {
        let spare = block_size - self.size();
        if let Some(last) = self.0.last_mut().filter(|last| last.repeats.is_none()) {
            last.repeats = spare.checked_div(last.size()).map(|more| 1 + more);
        }
    }

    pub fn has_ending(&self) -> bool {
        self.0.iter().any(Unit::is_ending)
    }

    /// Shows the block that begins at `offset`. What a short block lacks is left blank.
    pub fn write(&self, block: &[u8], offset: u64, output: &mut Output) -> io::Result<()> {
        let mut at = 0;
        for unit in self.0.iter().take_while(|unit| !unit.is_ending()) {
            let repeats = unit.repeats.unwrap_or(1);
            for round in 1..=repeats {
                for (number, piece) in (1..).zip(&unit.pieces) {
                    let conversion = match piece {
                        Piece::Conversion(conversion) => conversion,
                        Piece::Text(text) => {
                            // The last of several rounds drops a last space.
                            let is_last =
                                round == repeats && round > 1 && number == unit.pieces.len();
                            let short = text.strip_suffix(char::is_whitespace).filter(|_| is_last);
                            output.write_all(short.unwrap_or(text).as_bytes())?;
                            continue;
                        }
                    };
                    if at >= block.len()
                        && (at > block.len() || conversion.source != Source::Offset)
                    {
                        write!(output, "{:1$}", "", conversion.width)?;
                    } else if let Source::Bytes(size) = conversion.source {
                        let bytes = block[at..].iter().take(size).rev();
                        let value = bytes.fold(0, |value, byte| value << 8 | u64::from(*byte));
                        conversion.write(value, output)?;
                    } else {
                        conversion.write(offset + at as u64, output)?;
                    }
                    if let Source::Bytes(size) = conversion.source {
                        at += size;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn write_ending(&self, end: u64, output: &mut Output) -> io::Result<()> {
        let pieces = self.0.iter().rfind(|unit| unit.is_ending()).map(|unit| &unit.pieces);
        pieces.into_iter().flatten().try_for_each(|piece| match piece {
            Piece::Text(text) => output.write_all(text.as_bytes()),
            Piece::Conversion(conversion) => conversion.write(end, output),
        })
    }
}
