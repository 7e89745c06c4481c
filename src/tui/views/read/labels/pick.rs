//! What is selected while labelling, and how it moves.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::text;
use crate::trial::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Selected {
    Span(Span),
    /// Bytes of the story that are yet to be marked.
    Words(Range<usize>),
}

impl Selected {
    pub fn bytes(&self) -> Range<usize> {
        match self {
            Self::Span(span) => span.highlight(),
            Self::Words(bytes) => bytes.clone(),
        }
    }

    pub fn span(&self) -> Option<&Span> {
        if let Self::Span(span) = self { Some(span) } else { None }
    }

    /// Orders picks as they are read. A property of the whole story comes last.
    pub fn place(&self) -> (bool, usize, usize, usize) {
        self.span().map_or((false, self.bytes().start, self.bytes().end, usize::MAX), Span::place)
    }
}

/// Every span, and every sentence in which none begins, in order.
pub fn stops(story: &str, spans: &[&Span]) -> Vec<Selected> {
    let is_bare = |sentence: &Range<usize>| {
        spans.iter().all(|span| span.whole_story || !sentence.contains(&span.highlight().start))
    };
    let bare = text::sentences(story).into_iter().filter(is_bare).map(Selected::Words);
    let mut stops: Vec<Selected> =
        bare.chain(spans.iter().map(|&span| Selected::Span(span.clone()))).collect();
    stops.sort_by_key(Selected::place);
    stops
}

fn words(story: &str) -> impl DoubleEndedIterator<Item = Range<usize>> {
    story.unicode_word_indices().map(|(start, word)| start..start + word.len())
}

/// `bytes` with its start a word further `by`, as long as a word is left.
pub fn with_start_moved(story: &str, bytes: Range<usize>, by: isize) -> Option<Range<usize>> {
    let mut starts = words(story).map(|word| word.start).filter(|&start| start < bytes.end);
    let start = if by > 0 {
        starts.find(|&start| start > bytes.start)
    } else {
        starts.rfind(|&start| start < bytes.start)
    };
    Some(start?..bytes.end)
}

pub fn with_end_moved(story: &str, bytes: Range<usize>, by: isize) -> Option<Range<usize>> {
    let mut ends = words(story).map(|word| word.end).filter(|&end| end > bytes.start);
    let end = if by > 0 { ends.find(|&end| end > bytes.end) } else { ends.rfind(|&end| end < bytes.end) };
    Some(bytes.start..end?)
}

/// The whole words from one place to another, in either order.
pub fn between(story: &str, one: &Range<usize>, other: &Range<usize>) -> Option<Range<usize>> {
    let (start, end) = (one.start.min(other.start), one.end.max(other.end));
    let mut touched = words(story).filter(|word| word.start < end && start < word.end);
    let first = touched.next()?;
    Some(first.start..touched.next_back().unwrap_or(first).end)
}

/// If `at` is on the first or the last word of `bytes`, the word at the other end.
pub fn far_end(story: &str, bytes: &Range<usize>, at: usize) -> Option<Range<usize>> {
    let inside: Vec<_> =
        words(story).filter(|word| word.start < bytes.end && bytes.start < word.end).collect();
    let (first, last) = (inside.first()?, inside.last()?);
    [(last, first), (first, last)]
        .into_iter()
        .find(|(held, _)| held.contains(&at))
        .map(|(_, far)| far.clone())
}
