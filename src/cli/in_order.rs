//! Putting output in the order of the file, whichever work ends first, so that two runs print the same.

use std::collections::BTreeMap;

/// Holds back items that arrive before their turn.
pub struct InOrder<T> {
    next: usize,
    early: BTreeMap<usize, T>,
}

impl<T> InOrder<T> {
    pub fn new() -> Self {
        Self { next: 0, early: BTreeMap::new() }
    }

    /// Takes the item at `position`, and returns the items whose turn has come.
    pub fn add(&mut self, position: usize, item: T) -> Vec<T> {
        self.early.insert(position, item);
        let mut due = Vec::new();
        while let Some(item) = self.early.remove(&self.next) {
            self.next += 1;
            due.push(item);
        }
        due
    }

    /// Returns the items that wait behind work that was never done.
    pub fn into_rest(self) -> impl Iterator<Item = T> {
        self.early.into_values()
    }
}
