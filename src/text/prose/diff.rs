//! Which words differ between two texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

/// After this the rest is marked more coarsely: still right, but no longer the least.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordDiff {
    /// In the old text, in order.
    pub removed: Vec<Range<usize>>,
    /// In the new text, in order.
    pub added: Vec<Range<usize>>,
}

/// Compares words and punctuation; white space is not compared. Neighbouring changes are one range.
pub fn word_diff(old: &str, new: &str) -> WordDiff {
    let ((old_starts, old_words), (new_starts, new_words)) = (words(old), words(new));
    let deadline = Instant::now() + PATIENCE;
    let mut diff = WordDiff::default();
    for change in capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, Some(deadline)) {
        if change.tag() != DiffTag::Equal {
            diff.removed.extend(bytes(&old_starts, &old_words, change.old_range()));
            diff.added.extend(bytes(&new_starts, &new_words, change.new_range()));
        }
    }
    diff
}

fn words(text: &str) -> (Vec<usize>, Vec<&str>) {
    text.split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty()).unzip()
}

fn bytes(starts: &[usize], words: &[&str], range: Range<usize>) -> Option<Range<usize>> {
    let last = range.clone().next_back()?;
    Some(*starts.get(range.start)?..starts.get(last)? + words.get(last)?.len())
}
