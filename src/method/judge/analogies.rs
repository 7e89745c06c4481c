//! An analogy that goes on for several sentences is one use.

use std::ops::Range;

use super::ANALOGY;
use crate::trial::Span;

/// Joins the analogies of neighbouring sentences, and puts all `spans` in order.
pub fn joined(mut spans: Vec<Span>, story: &str) -> Vec<Span> {
    let mut analogies: Vec<Span> = spans.extract_if(.., |span| span.technique.name() == ANALOGY).collect();
    analogies.sort_by_key(|span| span.sentences.start);
    analogies.dedup_by(|next, first| {
        let goes_on = follows(story, &first.sentences, &next.sentences);
        if goes_on {
            first.sentences.end = next.sentences.end;
            first.quote = None;
        }
        goes_on
    });
    spans.extend(analogies);
    spans.sort_by_key(Span::place);
    spans
}

/// Whether the bytes `next` come straight after `first`, on the same line.
pub fn follows(story: &str, first: &Range<usize>, next: &Range<usize>) -> bool {
    let between = story.get(first.end..next.start);
    between.is_some_and(|between| !between.contains(|c: char| c == '\n' || c.is_alphanumeric()))
}
