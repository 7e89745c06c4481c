//! The words that differ between two texts, kept from frame to frame.

use crate::text::{self, WordDiff};
use crate::trial::{Digest, identity};

/// With the digests of the two texts that it is of.
#[derive(Default)]
pub struct KeptDiff(Option<([Digest; 2], WordDiff)>);

impl KeptDiff {
    /// The differences, and whether they are new.
    pub fn of(&mut self, old: &str, new: &str) -> (&WordDiff, bool) {
        let texts = [old, new].map(identity::text);
        self.0.take_if(|(digests, _)| *digests != texts);
        let is_new = self.0.is_none();
        (&self.0.get_or_insert_with(|| (texts, text::word_diff(old, new))).1, is_new)
    }
}
