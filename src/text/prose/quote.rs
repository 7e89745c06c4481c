//! Finding a quote that was not copied exactly.

use std::ops::Range;

use crate::text::folded::Folded;

/// Quote marks and markup, which a model adds and drops freely.
const IGNORED: &str = "\"'`‘’“”„«»「」*_~#$\\{}";
const STOPS: [char; 9] = ['.', ',', ';', ':', '!', '?', '。', '，', '…'];

/// Where `quote` stands in the part `within` of `text`, allowing for spacing, case, quote marks, Markdown,
/// a changed last stop, and words left out with `...`. A reworded quote is not found.
pub fn find_quote(text: &str, within: Range<usize>, quote: &str) -> Option<Range<usize>> {
    let within = text.floor_char_boundary(within.start)..text.floor_char_boundary(within.end);
    let find_from = |from: usize, quote: &str| {
        let without_stops = quote.trim_matches(|c| STOPS.contains(&c) || is_ignored(c));
        find_whole(text, from..within.end, quote)
            .or_else(|| find_whole(text, from..within.end, without_stops))
    };
    if let Some(whole) = find_from(within.start, quote) {
        return Some(whole);
    }
    let quote = quote.replace('…', "...").replace("[...]", "...");
    let mut parts = quote.split("...").filter(|part| part.contains(char::is_alphanumeric));
    let mut found = find_from(within.start, parts.next()?)?;
    for part in parts {
        found.end = find_from(found.end, part)?.end;
    }
    Some(found)
}

fn find_whole(text: &str, within: Range<usize>, quote: &str) -> Option<Range<usize>> {
    let wanted = fold(quote, 0);
    if !wanted.text().contains(char::is_alphanumeric) {
        return None;
    }
    let source = fold(text.get(within.clone())?, within.start);
    let is_word = |c: Option<char>| c.is_some_and(|c| c.is_ascii_alphanumeric());
    let splits_word =
        |at: usize| is_word(text[..at].chars().next_back()) && is_word(text[at..].chars().next());
    // Whole words are best, but a quote that stops in mid-word is still a quote.
    let found = source.find(wanted.text()).filter(|found| !splits_word(found.start));
    found.min_by_key(|found| splits_word(found.end))
}

fn fold(text: &str, offset: usize) -> Folded {
    let mut folded = Folded::default();
    for (at, c) in text.char_indices().filter(|&(_, c)| !is_ignored(c)) {
        folded.push(&text[at..at + c.len_utf8()], &(offset + at..offset + at + c.len_utf8()));
    }
    folded
}

fn is_ignored(c: char) -> bool {
    c.is_whitespace() || IGNORED.contains(c)
}
