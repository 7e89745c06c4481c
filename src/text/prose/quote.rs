//! Finding a quote that was not copied exactly.

use std::ops::Range;

use crate::text::fold::Folded;

/// Quote marks and markup, which a model adds and drops freely.
const IGNORED: &str = "\"'`‘’“”„«»「」*_~#$\\{}";
const STOPS: [char; 9] = ['.', ',', ';', ':', '!', '?', '。', '，', '…'];

/// Where `quote` stands in the part `within` of `text`, allowing for spacing, case, quote marks, Markdown,
/// a changed last stop, and words left out with `...`. A reworded quote is not found.
pub fn find_quote(text: &str, within: Range<usize>, quote: &str) -> Option<Range<usize>> {
    let within = text.floor_char_boundary(within.start)..text.floor_char_boundary(within.end);
    let find = |from: usize, quote: &str| find_whole(text, from..within.end, quote);
    let loosely = |from: usize, quote: &str| {
        find(from, quote).or_else(|| find(from, quote.trim_matches(|c| STOPS.contains(&c) || is_ignored(c))))
    };
    loosely(within.start, quote).or_else(|| {
        let quote = quote.replace('…', "...").replace("[...]", "...");
        let mut parts = quote.split("...").filter(|part| part.contains(char::is_alphanumeric));
        let first = loosely(within.start, parts.next()?)?;
        parts.try_fold(first, |so_far, part| Some(so_far.start..loosely(so_far.end, part)?.end))
    })
}

fn find_whole(text: &str, within: Range<usize>, quote: &str) -> Option<Range<usize>> {
    let wanted = Some(fold(quote, 0)).filter(|wanted| wanted.text().contains(char::is_alphanumeric))?;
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
        folded.push(c, &(offset + at..offset + at + c.len_utf8()));
    }
    folded
}

fn is_ignored(c: char) -> bool {
    c.is_whitespace() || IGNORED.contains(c)
}
