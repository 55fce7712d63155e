//! A first-come, first-served queue whose places are taken without waiting.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

#[derive(Clone, Default)]
pub(crate) struct Line(Arc<Mutex<BTreeMap<u64, Arc<Notify>>>>);

/// Dropping a place leaves the line, whether or not it had reached the front.
pub(crate) struct Place {
    line: Line,
    number: u64,
    called: Arc<Notify>,
}

impl Line {
    pub(crate) fn join(&self) -> Place {
        let mut places = self.0.lock();
        let number = places.last_key_value().map_or(0, |(last, _)| last + 1);
        let called = places.entry(number).or_default().clone();
        Place { line: self.clone(), number, called }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }
}

impl Place {
    pub(crate) async fn reached(&self) {
        while !self.is_first() {
            self.called.notified().await;
        }
    }

    pub(super) fn is_first(&self) -> bool {
        self.line.0.lock().first_key_value().is_some_and(|(first, _)| *first == self.number)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut places = self.line.0.lock();
        places.remove(&self.number);
        if let Some((_, first)) = places.first_key_value() {
            first.notify_one();
        }
    }
}
