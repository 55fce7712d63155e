//! The characters of a pattern, which need not be UTF-8.

use std::fmt::Write;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Unit {
    Char(char),
    /// A byte above 127 that is not part of a character.
    Byte(u8),
}

impl Unit {
    /// Appends what matches just this, inside brackets or outside.
    pub fn write(self, out: &mut String) {
        let _ = match self {
            Self::Char(c) if c.is_ascii_alphanumeric() || !c.is_ascii() => out.write_char(c),
            Self::Char(c) => write!(out, r"\x{:02X}", u32::from(c)),
            Self::Byte(byte) => write!(out, r"\x{byte:02X}"),
        };
    }

    /// Appends what matches just this, outside brackets.
    pub fn write_alone(self, out: &mut String, bytes: bool) {
        if let (Self::Byte(byte), false) = (self, bytes) {
            let _ = write!(out, r"(?-u:\x{byte:02X})");
        } else {
            self.write(out);
        }
    }
}

/// The character that `text` begins with, unless it begins with a stray byte.
pub fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

pub struct Cursor {
    units: Vec<Unit>,
    pub position: usize,
}

impl Cursor {
    pub fn new(pattern: &[u8], bytes: bool) -> Self {
        let single = |&b: &u8| if b.is_ascii() { Unit::Char(b.into()) } else { Unit::Byte(b) };
        let mut units = Vec::new();
        for chunk in pattern.utf8_chunks() {
            if bytes {
                units.extend(chunk.valid().as_bytes().iter().map(single));
            } else {
                units.extend(chunk.valid().chars().map(Unit::Char));
            }
            units.extend(chunk.invalid().iter().map(single));
        }
        Self { units, position: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.position == self.units.len()
    }

    pub fn take(&mut self) -> Option<Unit> {
        let unit = *self.units.get(self.position)?;
        self.position += 1;
        Some(unit)
    }

    pub fn sees(&self, text: &str) -> bool {
        let mut rest = self.units[self.position..].iter();
        text.chars().all(|c| rest.next() == Some(&Unit::Char(c)))
    }

    /// Skips `text`, which is ASCII, if that comes next.
    pub fn skip(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        self.position += if seen { text.len() } else { 0 };
        seen
    }

    pub fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> String {
        let mut taken = String::new();
        while let Some(&Unit::Char(c)) = self.units.get(self.position)
            && wanted(c)
        {
            taken.push(c);
            self.position += 1;
        }
        taken
    }
}
