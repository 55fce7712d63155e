//! A first-come, first-served queue that can be joined without waiting.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

#[derive(Clone, Default)]
pub(crate) struct Queue(Arc<Mutex<BTreeMap<u64, Arc<Notify>>>>);

/// Dropping an entry leaves the queue, whether or not it had reached the front.
pub(crate) struct QueueEntry {
    queue: Queue,
    number: u64,
    /// Notified when an entry leaves and this one is then the first.
    wake: Arc<Notify>,
}

impl Queue {
    pub(crate) fn join(&self) -> QueueEntry {
        let mut entries = self.0.lock();
        let number = entries.last_key_value().map_or(0, |(last, _)| last + 1);
        let wake = entries.entry(number).or_default().clone();
        QueueEntry { queue: self.clone(), number, wake }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }
}

impl QueueEntry {
    pub(crate) async fn wait_until_first(&self) {
        while !self.is_first() {
            self.wake.notified().await;
        }
    }

    pub(super) fn is_first(&self) -> bool {
        self.queue.0.lock().first_key_value().is_some_and(|(first, _)| *first == self.number)
    }
}

impl Drop for QueueEntry {
    fn drop(&mut self) {
        let mut entries = self.queue.0.lock();
        entries.remove(&self.number);
        if let Some((_, first)) = entries.first_key_value() {
            first.notify_one();
        }
    }
}
