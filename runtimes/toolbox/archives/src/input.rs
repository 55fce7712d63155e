//! A buffered reader that can look ahead, and a writer that counts.

use std::io::{self, BufRead, Read, Write};

use crate::console::BUFFER_BYTES;

pub struct Input<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// How many bytes have been taken.
    pub position: u64,
}

impl<'a> Input<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self {
            source: Box::new(source),
            buffer: vec![0; BUFFER_BYTES],
            start: 0,
            end: 0,
            position: 0,
        }
    }

    /// Gives the next `count` bytes, or all that are left, without taking them.
    pub fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        if self.end - self.start < count {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            while self.end < count {
                match self.source.read(&mut self.buffer[self.end..])? {
                    0 => break,
                    length => self.end += length,
                }
            }
        }
        Ok(&self.buffer[self.start..self.end.min(self.start + count)])
    }
}

impl BufRead for Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)?;
        Ok(&self.buffer[self.start..self.end])
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
        self.position += count as u64;
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

/// Passes bytes on, and keeps their number and checksum.
pub struct Measured<W> {
    inner: W,
    pub length: u64,
    pub crc: flate2::Crc,
}

impl<W> Measured<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, length: 0, crc: flate2::Crc::new() }
    }
}

impl<W: Write> Write for Measured<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.inner.write(bytes)?;
        self.length += length as u64;
        self.crc.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// As `io::copy`, whose buffer is an eighth of this one.
pub fn copy(from: &mut dyn Read, to: &mut dyn Write) -> io::Result<u64> {
    let (mut buffer, mut total) = (vec![0; BUFFER_BYTES], 0);
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(total),
            length => {
                to.write_all(&buffer[..length])?;
                total += length as u64;
            }
        }
    }
}
