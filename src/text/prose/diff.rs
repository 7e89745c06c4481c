//! Which words differ between two texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

/// The time after which the rest is marked more coarsely: still rightly, but with more than is needed.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordDiff {
    /// Bytes of the old text, in order.
    pub removed: Vec<Range<usize>>,
    /// Bytes of the new text, in order.
    pub added: Vec<Range<usize>>,
}

/// Compares words and punctuation; white space is not compared. Neighbouring changes are one range.
pub fn word_diff(old: &str, new: &str) -> WordDiff {
    let (old, new) = (Words::of(old), Words::of(new));
    let deadline = Instant::now() + PATIENCE;
    let mut diff = WordDiff::default();
    for change in capture_diff_slices_deadline(Algorithm::Myers, &old.words, &new.words, Some(deadline)) {
        if change.tag() != DiffTag::Equal {
            diff.removed.extend(old.bytes(change.old_range()));
            diff.added.extend(new.bytes(change.new_range()));
        }
    }
    diff
}

/// A text's words and punctuation, and where each starts.
struct Words<'a> {
    starts: Vec<usize>,
    words: Vec<&'a str>,
}

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let (starts, words) =
            text.split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty()).unzip();
        Self { starts, words }
    }

    /// The bytes of the words with these indices, if there are any.
    fn bytes(&self, indices: Range<usize>) -> Option<Range<usize>> {
        let last = indices.clone().next_back()?;
        Some(self.starts[indices.start]..self.starts[last] + self.words[last].len())
    }
}
