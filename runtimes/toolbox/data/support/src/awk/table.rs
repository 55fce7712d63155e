//! awk's arrays.

use foldhash::HashMap;

/// Remembers the order in which its keys came, since gawk's order follows from that.
pub struct Table<T> {
    entries: HashMap<Box<str>, (u64, T)>,
    insertions: u64,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: HashMap::default(), insertions: 0 }
    }
}

impl<T> Table<T> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn contains(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        self.entries.get(key).map(|(_, element)| element)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut T> {
        self.entries.get_mut(key).map(|(_, element)| element)
    }

    /// Gives the element that was replaced.
    pub fn insert(&mut self, key: String, element: T) -> Option<T> {
        if let Some(old) = self.get_mut(&key) {
            return Some(std::mem::replace(old, element));
        }
        self.insertions += 1;
        self.entries.insert(key.into(), (self.insertions, element));
        None
    }

    pub fn remove(&mut self, key: &str) -> Option<T> {
        self.entries.remove(key).map(|(_, element)| element)
    }

    /// Oldest first.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::from_iter(self.entries.iter().map(|(key, (age, _))| (*age, key)));
        keys.sort_unstable_by_key(|(age, _)| *age);
        keys.into_iter().map(|(_, key)| String::from(&**key)).collect()
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (String, T)> + use<T> {
        std::mem::take(&mut self.entries).into_iter().map(|(key, (_, it))| (key.into(), it))
    }
}
