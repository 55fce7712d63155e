//! Remembers parsed text, since a loop expands the same words again and again.

use std::cell::RefCell;
use std::collections::HashMap;

const LONGEST_TEXT: usize = 512;
const MOST_ENTRIES: usize = 512;

pub struct Cache<T>(RefCell<HashMap<String, T>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Cache<T> {
    pub fn get<E>(&self, text: &str, parse: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if text.len() > LONGEST_TEXT {
            return parse();
        }
        if let Some(known) = self.0.borrow().get(text) {
            return Ok(known.clone());
        }
        let parsed = parse()?;
        let mut entries = self.0.borrow_mut();
        if entries.len() == MOST_ENTRIES {
            entries.clear();
        }
        entries.insert(text.into(), parsed.clone());
        Ok(parsed)
    }
}
