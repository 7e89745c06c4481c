//! Finding the rows of a list that match what the user has typed.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

/// Returns the indices of the texts that have the letters of every word of `query`, the best first.
pub fn fuzzy_matches(query: &str, texts: impl Iterator<Item = String>) -> Vec<usize> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
    let mut scored = Vec::new();
    for (index, text) in texts.enumerate() {
        if let Some(score) = pattern.score(Utf32Str::new(&text, &mut buffer), &mut matcher) {
            scored.push((score, index));
        }
    }
    scored.sort_by_key(|&(score, index)| (Reverse(score), index));
    // In a long text the letters of any word can be found somewhere, far apart.
    let best = scored.first().map_or(0, |(score, _)| *score);
    scored.into_iter().take_while(|(score, _)| 4 * score >= 3 * best).map(|(_, index)| index).collect()
}

/// Returns the indices of the texts in which a word begins as one of `query` does. Those with the most such words
/// come first, and among them those that have one soonest. Words that say little, such as "the", are passed over.
pub fn word_matches(query: &str, texts: &[String]) -> Vec<usize> {
    let query = query.to_lowercase();
    let is_filler =
        |word: &&str| ["a", "an", "the", "this", "to", "of", "my", "it", "as", "is"].contains(word);
    // A plural finds its singular too.
    let wanted = query.split_whitespace().filter(|word| !is_filler(word));
    let wanted: Vec<&str> =
        wanted.map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)).collect();
    let mut found = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let text = text.to_lowercase();
        let place_of = |word: &&str| text.split_whitespace().position(|own| own.starts_with(word));
        let places: Vec<usize> = wanted.iter().filter_map(place_of).collect();
        if let Some(&first) = places.iter().min() {
            found.push((Reverse(places.len()), first, index));
        }
    }
    found.sort();
    found.into_iter().map(|(.., index)| index).collect()
}
