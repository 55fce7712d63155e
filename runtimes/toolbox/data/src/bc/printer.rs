//! bc's output, which breaks long lines with a backslash.

use std::io::{self, Write};

use crate::files::Output;

pub struct Printer<'a> {
    pub output: &'a mut Output,
    /// The most bytes before a backslash.
    width: usize,
    column: usize,
}

impl<'a> Printer<'a> {
    pub fn new(output: &'a mut Output) -> Self {
        let width = match std::env::var("BC_LINE_LENGTH").map(|it| it.parse().unwrap_or(0)) {
            Ok(0) => usize::MAX,
            Ok(length @ 3..) => length - 2,
            _ => 68,
        };
        Self { output, width, column: 0 }
    }

    pub fn print(&mut self, text: &[u8]) -> io::Result<()> {
        for &byte in text {
            if byte != b'\n' && self.column == self.width {
                self.output.write_all(b"\\\n")?;
                self.column = 0;
            }
            self.output.write_all(&[byte])?;
            self.column = if byte == b'\n' { 0 } else { self.column + 1 };
        }
        Ok(())
    }
}
