//! Reads single fields of a record, which is cheaper than making a value of each.

use super::interp::{Interp, Splitter};
use super::io::RsMode;
use super::value::Value;

impl Interp {
    /// Gives false if the separator is not one of the simple kinds.
    pub(super) fn find_spans(&mut self) -> bool {
        match (&self.splitter, &self.rs) {
            (Splitter::Space, _) => self.spans.between_blanks(&self.record),
            (_, RsMode::Paragraph) => return false,
            (&Splitter::Char(c), _) if c.is_ascii() => self.spans.between(c as u8, &self.record),
            _ => return false,
        }
        true
    }

    pub(super) fn unsplit_field(&mut self, number: usize) -> Option<Value> {
        self.find_spans().then(|| Value::from_input(self.record[self.spans.get(number)].into()))
    }
}
