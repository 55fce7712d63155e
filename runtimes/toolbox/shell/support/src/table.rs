//! An associative array, whose keys come in the order that bash's hash table gives them.

use std::collections::BTreeMap;

const FIRST_BUCKETS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Each value has a rank, and the lowest rank comes first in its bucket.
    entries: BTreeMap<String, (String, i64)>,
    additions: i64,
    growths: u32,
}

impl Table {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&String> {
        self.entries.get(key).map(|(value, _)| value)
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.entries.remove(key).map(|(value, _)| value)
    }

    /// bash puts a new key at the head of its bucket, and reverses each bucket when it grows.
    pub fn insert(&mut self, key: String, value: String) {
        if let Some((old, _)) = self.entries.get_mut(&key) {
            *old = value;
            return;
        }
        if self.len() >= self.buckets() * 2 {
            self.growths += 1;
            self.entries.values_mut().for_each(|(_, rank)| *rank = -*rank);
        }
        self.additions += 1;
        self.entries.insert(key, (value, -self.additions));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by_cached_key(|(key, (_, rank))| (hash(key) % self.buckets(), *rank));
        entries.into_iter().map(|(key, (value, _))| (key, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.iter().map(|(_, value)| value)
    }

    fn buckets(&self) -> usize {
        FIRST_BUCKETS << (2 * self.growths)
    }
}

/// FNV-1, over signed bytes.
fn hash(key: &str) -> usize {
    let mix = |hash: u32, byte: &u8| {
        hash.wrapping_mul(16_777_619) ^ i32::from(byte.cast_signed()).cast_unsigned()
    };
    crate::bytes::encode(key).iter().fold(2_166_136_261, mix) as usize
}
