//! Where the fields of a record lie.

use std::ops::Range;

#[derive(Default)]
pub struct Spans {
    fields: Vec<Range<usize>>,
    are_known: bool,
}

impl Spans {
    /// Call this when the record changes. Until then, it is searched only once.
    pub fn forget(&mut self) {
        self.fields.clear();
        self.are_known = false;
    }

    pub fn between_blanks(&mut self, record: &str) {
        if std::mem::replace(&mut self.are_known, true) {
            return;
        }
        let mut start = 0;
        for end in memchr::memchr3_iter(b' ', b'\t', b'\n', record.as_bytes()).chain([record.len()])
        {
            if start < end {
                self.fields.push(start..end);
            }
            start = end + 1;
        }
    }

    pub fn between(&mut self, separator: u8, record: &str) {
        if std::mem::replace(&mut self.are_known, true) || record.is_empty() {
            return;
        }
        let mut start = 0;
        for end in memchr::memchr_iter(separator, record.as_bytes()).chain([record.len()]) {
            self.fields.push(start..end);
            start = end + 1;
        }
    }

    pub fn count(&self) -> usize {
        self.fields.len()
    }

    /// Fields count from 1, and one that is not there is empty.
    pub fn get(&self, number: usize) -> Range<usize> {
        self.fields.get(number.wrapping_sub(1)).cloned().unwrap_or_default()
    }
}
