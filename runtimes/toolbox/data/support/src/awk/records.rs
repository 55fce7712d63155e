//! Cuts a stream into records, and holds little more than the current one.

use std::fs::File;
use std::io::{self, Read};

use super::text;

const CHUNK: usize = 64 << 10;

/// Gives the ends of the first match in a text, at an offset or after it.
pub type Find<'a> = &'a dyn Fn(&str, usize) -> Option<(usize, usize)>;

#[derive(Clone, Copy)]
pub enum Separator<'a> {
    Char(char),
    /// One or more empty lines.
    Paragraph,
    Pattern(Find<'a>),
    /// The end of a line, outside quotes.
    Csv,
}

pub struct Records {
    source: Box<dyn Read>,
    /// Room for a read. Its first `undecoded` bytes are the beginning of a character.
    bytes: Vec<u8>,
    undecoded: usize,
    text: String,
    /// Where the next record begins in `text`.
    start: usize,
    has_ended: bool,
}

impl Records {
    pub fn new(source: impl Read + 'static) -> Self {
        let (source, bytes) = (Box::new(source), vec![0; CHUNK]);
        Self { source, bytes, undecoded: 0, text: String::new(), start: 0, has_ended: false }
    }

    pub fn open(name: &str) -> io::Result<Self> {
        if matches!(name, "-" | "/dev/stdin") {
            return Ok(Self::new(io::stdin()));
        }
        let file = File::open(text::for_system(name))?;
        if file.metadata().is_ok_and(|about| about.is_dir()) {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "Is a directory"));
        }
        Ok(Self::new(file))
    }

    /// Gives the next record, and what ended it.
    pub fn read(&mut self, separator: Separator) -> io::Result<Option<(&str, &str)>> {
        // So many bytes of the record are known to hold no separator.
        let mut searched = 0;
        let (end, next) = loop {
            if let Separator::Paragraph = separator {
                self.start =
                    self.text.len() - self.text[self.start..].trim_start_matches('\n').len();
            }
            let found = self.find(separator, self.start + searched);
            // Such a separator may go on in what has not been read.
            let can_grow = matches!(separator, Separator::Paragraph | Separator::Pattern(_));
            let held = self.text.len() - self.start;
            match found {
                Some(span) if self.has_ended || !can_grow || span.1 < self.text.len() => {
                    break span;
                }
                None if self.has_ended && held == 0 => return Ok(None),
                None if self.has_ended => {
                    let is_paragraph = matches!(separator, Separator::Paragraph);
                    let line_end = usize::from(is_paragraph && self.text.ends_with('\n'));
                    break (self.text.len() - line_end, self.text.len());
                }
                _ => self.fill()?,
            }
            if let Separator::Char(_) = separator {
                searched = held;
            }
            // The other searches begin again, so a long record must double between them.
            while searched < held && held > CHUNK && !self.has_ended {
                if self.text.len() - self.start >= 2 * held {
                    break;
                }
                self.fill()?;
            }
        };
        let start = std::mem::replace(&mut self.start, next);
        Ok(Some((&self.text[start..end], &self.text[end..next])))
    }

    fn find(&self, separator: Separator, from: usize) -> Option<(usize, usize)> {
        let rest = &self.text[from..];
        let (at, length) = match separator {
            Separator::Char(c) if c.is_ascii() => (memchr::memchr(c as u8, rest.as_bytes())?, 1),
            Separator::Char(c) => (rest.find(c)?, c.len_utf8()),
            Separator::Paragraph => {
                let at = rest.find("\n\n")?;
                (at, rest[at..].bytes().take_while(|byte| *byte == b'\n').count())
            }
            Separator::Csv => {
                let mut quoted = false;
                let at = rest.bytes().position(|byte| {
                    quoted ^= byte == b'"';
                    byte == b'\n' && !quoted
                })?;
                if rest[..at].ends_with('\r') { (at - 1, 2) } else { (at, 1) }
            }
            Separator::Pattern(find) => {
                let mut from = from;
                loop {
                    let (start, end) = find(&self.text, from)?;
                    if start < end {
                        return Some((start, end));
                    }
                    from = start + self.text[start..].chars().next()?.len_utf8();
                }
            }
        };
        Some((from + at, from + at + length))
    }

    fn fill(&mut self) -> io::Result<()> {
        // One character stays before the record, so that `^` matches only where the stream begins.
        let done = self.text.floor_char_boundary(self.start.saturating_sub(1));
        self.text.drain(..done);
        self.start -= done;
        let count = self.source.read(&mut self.bytes[self.undecoded..])?;
        self.has_ended = count == 0;
        let filled = self.undecoded + count;
        self.undecoded = if self.has_ended { 0 } else { unfinished(&self.bytes[..filled]) };
        text::decode_onto(&mut self.text, &self.bytes[..filled - self.undecoded]);
        self.bytes.copy_within(filled - self.undecoded..filled, 0);
        Ok(())
    }
}

/// How many of the last bytes begin a character and do not finish it.
fn unfinished(bytes: &[u8]) -> usize {
    let lead = bytes.iter().rev().zip(1..4).find(|(byte, _)| byte.leading_ones() != 1);
    lead.filter(|(byte, count)| byte.leading_ones() as usize > *count).map_or(0, |(_, count)| count)
}
