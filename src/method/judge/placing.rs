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

pub struct Sentences<'a> {
    text: &'a str,
    pub bytes: Vec<Range<usize>>,
}

/// Indices of sentences, and the words in them that were quoted.
pub struct Place {
    sentences: Range<usize>,
    /// The sentences that the judge copied.
    pub copied: Option<Range<usize>>,
    quote: Option<Range<usize>>,
    /// The sentences that its numbers give.
    numbered: Option<Range<usize>>,
}

impl<'a> Sentences<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, bytes: text::sentences(text) }
    }

    pub fn text(&self, index: usize) -> &'a str {
        &self.text[self.bytes[index].clone()]
    }

    /// `next` is the sentence after the last that the judge copied.
    pub fn place(&self, entry: &Entry, next: usize) -> Option<Place> {
        let numbered = entry.numbers.and_then(|(first, last)| {
            let start = first.min(last).checked_sub(1).filter(|&start| start < self.bytes.len())?;
            Some(start..first.max(last).min(self.bytes.len()))
        });
        let copied = entry.copied.as_ref().and_then(|copied| {
            let found = self.find(copied, &(next..next + 1)).map(|bytes| self.around(&bytes));
            found.or_else(|| self.most_like(copied, &(next..next + 1)))
        });
        let numbered = numbered.filter(|_| copied.is_none());
        let named = copied.clone().or(numbered.clone());
        let expected = named.clone().unwrap_or(next..next + 1);
        let quote = self.find(&entry.quote, &expected).map(|quote| self.without_gap(quote, &entry.quote));
        let reworded = || self.most_like(&entry.quote, &expected).filter(|_| copied.is_none());
        let few = numbered.clone().filter(|numbered| numbered.len() <= MOST_NAMED);
        let sentences = match (quote.as_ref().map(|quote| self.around(quote)).or_else(reworded), few) {
            (Some(found), Some(few)) if few.start <= found.start && found.end <= few.end => few,
            (Some(found), _) => found,
            (None, _) => named.map(|all| all.start..all.end.min(all.start + MOST_NAMED))?,
        };
        Some(Place { sentences, copied, quote, numbered })
    }

    /// A quote that leaps over many sentences with `...` keeps to its first.
    fn without_gap(&self, found: Range<usize>, quote: &str) -> Range<usize> {
        let around = self.around(&found);
        let leaps = around.len() > MOST_NAMED && found.len() > 2 * quote.len();
        if leaps { found.start..self.bytes[around.start].end } else { found }
    }

    pub fn span(&self, technique: Technique, place: &Place, reason: &str) -> Span {
        let long = place.numbered.as_ref().filter(|numbered| numbered.len() > MOST_NAMED);
        let story = long.filter(|_| is_of_whole_story(&technique));
        let sentences = story.map_or(place.sentences.clone(), |story| {
            story.start.min(place.sentences.start)..story.end.max(place.sentences.end)
        });
        Span {
            technique,
            sentences: self.span_of(&sentences),
            quote: place.quote.clone(),
            reason: reason.into(),
            whole_story: story.is_some(),
        }
    }

    fn span_of(&self, sentences: &Range<usize>) -> Range<usize> {
        self.bytes[sentences.start].start..self.bytes[sentences.end - 1].end
    }

    /// The sentences that a quote touches.
    fn around(&self, quote: &Range<usize>) -> Range<usize> {
        let first = self.bytes.partition_point(|one| one.end <= quote.start).min(self.bytes.len() - 1);
        first..self.bytes.partition_point(|one| one.start < quote.end).max(first + 1)
    }

    /// Every sentence: those `expected` first, and then the nearest to them.
    fn nearest(&self, expected: &Range<usize>) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.bytes.len()).collect();
        order.sort_by_key(|&index| {
            expected.start.saturating_sub(index).max((index + 1).saturating_sub(expected.end))
        });
        order
    }

    fn find(&self, quote: &str, expected: &Range<usize>) -> Option<Range<usize>> {
        let each = self.nearest(expected).into_iter().map(|index| self.bytes[index].clone());
        let all = self.bytes.first()?.start..self.bytes.last()?.end;
        each.chain([all]).find_map(|within| text::find_quote(self.text, within, quote))
    }

    /// The sentence that a reworded quote is from.
    fn most_like(&self, quote: &str, expected: &Range<usize>) -> Option<Range<usize>> {
        let words = |text: &str| -> HashSet<String> {
            text.split(|c: char| !c.is_alphanumeric())
                .filter(|word| word.len() > 2)
                .map(str::to_lowercase)
                .collect()
        };
        let wanted = Some(words(quote)).filter(|wanted| wanted.len() >= 3)?;
        let shared = |&index: &usize| words(self.text(index)).intersection(&wanted).count();
        let best = self.nearest(expected).into_iter().rev().max_by_key(shared)?;
        (shared(&best) as f64 >= LEAST_OVERLAP * wanted.len() as f64).then_some(best..best + 1)
    }
}
