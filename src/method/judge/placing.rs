//! Where in a narrative an entry points. Judges copy words well and count badly, so words outrank numbers.

use std::collections::HashSet;
use std::ops::Range;

use super::entries::Entry;
use super::is_of_whole_story;
use crate::text;
use crate::trial::{Span, Technique};

/// The most sentences that a use covers beyond what its quote shows.
const MOST_NAMED: usize = 3;
/// The share of a reworded quote's words that a sentence must have to be taken for its source.
const LEAST_OVERLAP: f64 = 0.6;

/// A narrative, with the bytes of each of its sentences.
pub struct Sentences<'a> {
    pub text: &'a str,
    pub bytes: Vec<Range<usize>>,
}

/// The place that an entry points at. Ranges of sentences are of their indices.
pub struct Place {
    sentences: Range<usize>,
    /// The sentences that the judge copied.
    pub copied: Option<Range<usize>>,
    /// The sentences that the judge named by number, where it copied none.
    numbered: Option<Range<usize>>,
    /// The bytes that the judge quoted.
    quote: Option<Range<usize>>,
}

impl<'a> Sentences<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, bytes: text::sentences(text) }
    }

    pub fn text(&self, index: usize) -> &'a str {
        &self.text[self.bytes[index].clone()]
    }

    /// `next` is the sentence after the last that the judge copied. `None` if the entry points at no sentence.
    pub fn place(&self, entry: &Entry, next: usize) -> Option<Place> {
        let copied = self.copied(entry, next);
        let numbered = if copied.is_some() { None } else { self.numbered(entry) };
        let named = copied.clone().or(numbered.clone());
        let expected = named.clone().unwrap_or(next..next + 1);
        let quote = self.find(&entry.quote, &expected).map(|bytes| self.without_gap(bytes, &entry.quote));
        let quoted = match &quote {
            Some(bytes) => Some(self.around(bytes)),
            None if copied.is_none() => self.most_like(&entry.quote, &expected),
            None => None,
        };
        let surrounds =
            |outer: &Range<usize>, inner: &Range<usize>| outer.start <= inner.start && inner.end <= outer.end;
        let sentences = match (quoted, numbered.clone()) {
            (Some(quoted), Some(numbered))
                if numbered.len() <= MOST_NAMED && surrounds(&numbered, &quoted) =>
            {
                numbered
            }
            (Some(quoted), _) => quoted,
            (None, _) => {
                let named = named?;
                named.start..named.end.min(named.start + MOST_NAMED)
            }
        };
        Some(Place { sentences, copied, numbered, quote })
    }

    fn copied(&self, entry: &Entry, next: usize) -> Option<Range<usize>> {
        let (copy, expected) = (entry.copied.as_ref()?, next..next + 1);
        match self.find(copy, &expected) {
            Some(bytes) => Some(self.around(&bytes)),
            None => self.most_like(copy, &expected),
        }
    }

    fn numbered(&self, entry: &Entry) -> Option<Range<usize>> {
        let (first, last) = entry.numbers.clone()?.into_inner();
        let count = self.bytes.len();
        if (1..=count).contains(&first) { Some(first - 1..last.min(count)) } else { None }
    }

    /// Cuts the `bytes` of a quote that leaps over many sentences with `...` down to their first sentence.
    fn without_gap(&self, bytes: Range<usize>, quote: &str) -> Range<usize> {
        let around = self.around(&bytes);
        let leaps = around.len() > MOST_NAMED && bytes.len() > 2 * quote.len();
        if leaps { bytes.start..self.bytes[around.start].end } else { bytes }
    }

    /// The use of `technique` at `place`. Only the technique of the whole story may keep a long numbered range.
    pub fn span(&self, technique: &Technique, place: &Place, reason: &str) -> Span {
        let Range { mut start, mut end } = place.sentences;
        let mut whole_story = false;
        if let Some(numbered) = &place.numbered
            && numbered.len() > MOST_NAMED
            && is_of_whole_story(technique)
        {
            (start, end) = (start.min(numbered.start), end.max(numbered.end));
            whole_story = true;
        }
        let sentences = self.bytes[start].start..self.bytes[end - 1].end;
        Span {
            technique: technique.clone(),
            sentences,
            quote: place.quote.clone(),
            reason: reason.into(),
            whole_story,
        }
    }

    /// The sentences that these bytes touch.
    fn around(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.bytes.partition_point(|one| one.end <= bytes.start).min(self.bytes.len() - 1);
        first..self.bytes.partition_point(|one| one.start < bytes.end).max(first + 1)
    }

    /// The index of every sentence, by its distance from the `expected` sentences.
    fn nearest_first(&self, expected: &Range<usize>) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.bytes.len()).collect();
        order.sort_by_key(|&index| {
            expected.start.saturating_sub(index).max((index + 1).saturating_sub(expected.end))
        });
        order
    }

    /// The bytes of `quote`, in the nearest sentence that has it, or else across sentences.
    fn find(&self, quote: &str, expected: &Range<usize>) -> Option<Range<usize>> {
        let each = self.nearest_first(expected).into_iter().map(|index| self.bytes[index].clone());
        let all = self.bytes.first()?.start..self.bytes.last()?.end;
        each.chain([all]).find_map(|within| text::find_quote(self.text, within, quote))
    }

    /// The sentence that a reworded quote is from.
    fn most_like(&self, quote: &str, expected: &Range<usize>) -> Option<Range<usize>> {
        let quoted = long_words(quote);
        if quoted.len() < 3 {
            return None;
        }
        let shared = |&index: &usize| long_words(self.text(index)).intersection(&quoted).count();
        // Of equals, `max_by_key` takes the last.
        let best = self.nearest_first(expected).into_iter().rev().max_by_key(shared)?;
        if shared(&best) as f64 >= LEAST_OVERLAP * quoted.len() as f64 { Some(best..best + 1) } else { None }
    }
}

fn long_words(text: &str) -> HashSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).map(str::to_lowercase).collect()
}
