//! Ranges of addresses, each with a value, that a fault handler can look up.
//!
//! A handler can take no lock, so the entries form a list that only grows. They are used again, and
//! never freed.

use std::ops::Deref;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;

pub(super) struct Registry<T: 'static> {
    first: AtomicPtr<Entry<T>>,
    free: Mutex<Vec<&'static Entry<T>>>,
}

pub(super) struct Entry<T: 'static> {
    start: AtomicPtr<u8>,
    /// Zero while the entry is not in use.
    length: AtomicUsize,
    next: Option<&'static Self>,
    pub(super) value: T,
}

/// Keeps a range in its registry until it is dropped.
pub(super) struct Registered<T: 'static> {
    registry: &'static Registry<T>,
    entry: &'static Entry<T>,
}

impl<T: Default> Registry<T> {
    pub(super) const fn new() -> Self {
        Self { first: AtomicPtr::new(ptr::null_mut()), free: Mutex::new(Vec::new()) }
    }

    /// Adds a range that overlaps no other. Its value is new, or as an earlier range left it.
    pub(super) fn add(&'static self, range: &[u8]) -> Registered<T> {
        let mut free = self.free.lock();
        let entry = free.pop().unwrap_or_else(|| {
            let (start, length, value) = Default::default();
            let entry = &*Box::leak(Box::new(Entry { start, length, next: self.first(), value }));
            self.first.store(ptr::from_ref(entry).cast_mut(), SeqCst);
            entry
        });
        entry.start.store(range.as_ptr().cast_mut(), SeqCst);
        entry.set_length(range.len());
        Registered { registry: self, entry }
    }

    /// The entry whose range holds `address`, which the calling thread must be using.
    pub(super) fn find(&self, address: usize) -> Option<&'static Entry<T>> {
        std::iter::successors(self.first(), |entry| entry.next).find(|entry| {
            let (start, length) = (entry.start(), entry.length());
            // Another thread may have given the entry a new range between those two reads.
            address.wrapping_sub(start.addr()) < length && entry.start() == start
        })
    }

    fn first(&self) -> Option<&'static Entry<T>> {
        // SAFETY: entries are never freed.
        unsafe { self.first.load(SeqCst).as_ref() }
    }
}

impl<T> Entry<T> {
    pub(super) fn start(&self) -> *mut u8 {
        self.start.load(SeqCst)
    }

    pub(super) fn length(&self) -> usize {
        self.length.load(SeqCst)
    }

    pub(super) fn set_length(&self, length: usize) {
        self.length.store(length, SeqCst);
    }
}

impl<T> Deref for Registered<T> {
    type Target = Entry<T>;

    fn deref(&self) -> &Entry<T> {
        self.entry
    }
}

impl<T> Drop for Registered<T> {
    fn drop(&mut self) {
        self.entry.set_length(0);
        self.registry.free.lock().push(self.entry);
    }
}
