//! Ranges of bytes in a text: how they overlap, and how their ends move by whole words.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

fn words(text: &str) -> impl DoubleEndedIterator<Item = Range<usize>> {
    text.unicode_word_indices().map(|(start, word)| start..start + word.len())
}

/// `bytes` with its start a word further `by`, as long as a word is left.
pub fn with_start_moved(text: &str, bytes: Range<usize>, by: isize) -> Option<Range<usize>> {
    let mut starts = words(text).map(|word| word.start).filter(|&start| start < bytes.end);
    let start = if by > 0 {
        starts.find(|&start| start > bytes.start)
    } else {
        starts.rfind(|&start| start < bytes.start)
    };
    Some(start?..bytes.end)
}

pub fn with_end_moved(text: &str, bytes: Range<usize>, by: isize) -> Option<Range<usize>> {
    let mut ends = words(text).map(|word| word.end).filter(|&end| end > bytes.start);
    let end = if by > 0 { ends.find(|&end| end > bytes.end) } else { ends.rfind(|&end| end < bytes.end) };
    Some(bytes.start..end?)
}

/// The whole words from one place to another, in either order.
pub fn between(text: &str, one: &Range<usize>, other: &Range<usize>) -> Option<Range<usize>> {
    let both = one.start.min(other.start)..one.end.max(other.end);
    let mut touched = words(text).filter(|word| overlap(word, &both));
    let first = touched.next()?;
    Some(first.start..touched.next_back().unwrap_or(first).end)
}

/// If `at` is on the first or the last word of `bytes`, the word at the other end.
pub fn far_end(text: &str, bytes: &Range<usize>, at: usize) -> Option<Range<usize>> {
    let inside: Vec<_> = words(text).filter(|word| overlap(word, bytes)).collect();
    let (first, last) = (inside.first()?, inside.last()?);
    [(last, first), (first, last)]
        .into_iter()
        .find(|(held, _)| held.contains(&at))
        .map(|(_, far)| far.clone())
}

/// Whether two ranges of a text have a byte in common.
pub fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

/// Where `bytes` of a text are once its first `dropped` bytes are gone.
pub fn shifted_back(bytes: &Range<usize>, dropped: usize) -> Range<usize> {
    bytes.start.saturating_sub(dropped)..bytes.end.saturating_sub(dropped)
}
