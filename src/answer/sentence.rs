//! Where the sentences of a reply begin and end.

use std::ops::Range;

use super::plain_text::PlainText;

/// The longest sentence, in bytes. A longer one is taken in pieces, which keeps the work linear without full stops.
const LONGEST: usize = 1500;
const ABBREVIATIONS: [&str; 7] = ["i.e", "e.g", "approx", " vs", " eq", " ans", " rs"];

/// The end of the sentence that goes on at `from`, after its full stop.
pub fn end(plain: &PlainText, from: usize) -> usize {
    let rest = plain.text(from..plain.len());
    let stop = |&(offset, c): &(usize, char)| offset > LONGEST || is_stop(plain, from + offset, c);
    rest.char_indices().find(stop).map_or(plain.len(), |(offset, c)| from + offset + c.len_utf8())
}

/// The start of the sentence that reaches `to`.
pub fn start(plain: &PlainText, to: usize) -> usize {
    let stop = |&(at, c): &(usize, char)| to - at > LONGEST || is_stop(plain, at, c);
    plain.text(0..to).char_indices().rev().find(stop).map_or(0, |(at, c)| at + c.len_utf8())
}

/// The sentences of `range` that have a letter or a digit, last first.
pub fn backwards(plain: &PlainText, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut to = range.end;
    std::iter::from_fn(move || {
        let last = range.start + plain.text(range.start..to).rfind(|c: char| c.is_alphanumeric())?;
        let sentence = start(plain, last).max(range.start)..end(plain, last).min(to);
        to = sentence.start;
        Some(plain.trim(sentence))
    })
}

/// The lines of `range` that are not blank.
pub fn lines(plain: &PlainText, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = range.start;
    let locate = move |line: &str| {
        at += line.len();
        plain.trim(at - line.len()..at)
    };
    plain.text(range).split_inclusive('\n').map(locate).filter(|line| !line.is_empty())
}

/// Whether only bullets and the like stand between the start of the line and `at`.
pub fn opens_line(plain: &PlainText, at: usize) -> bool {
    plain.text(0..at).chars().rev().find(|c| c.is_alphanumeric() || *c == '\n').is_none_or(|c| c == '\n')
}

/// Whether the character `c`, which stands at `at`, ends a sentence.
fn is_stop(plain: &PlainText, at: usize, c: char) -> bool {
    if !matches!(c, '.' | '!' | '?' | '\n') {
        return false;
    }
    let (before, after) = (plain.lower(0..at), plain.lower(at + 1..plain.len()));
    if c == '\n' {
        // A displayed formula belongs to the words that lead up to it.
        let mut before = before.trim_end_matches(' ');
        for _ in 0..3 {
            before = before.strip_suffix('\n').unwrap_or(before).trim_end_matches(' ');
        }
        let leads_on = [":", "=", "≈", " is", " are", " be"].iter().any(|end| before.ends_with(end));
        return !leads_on && !after.trim_start_matches(' ').starts_with(['=', '≈']);
    }
    let factorial = c == '!' && after.trim_start_matches(' ').starts_with(['=', '×', '/']);
    // The dots of "1 + 2 + ... + 9" and "0.33... = 1/3" end nothing.
    let is_ellipsis = c == '.'
        && ([" +", "×"].iter().any(|sign| before.trim_end_matches(['.', ' ']).ends_with(sign))
            || (before.ends_with("..")
                && after.trim_start_matches(' ').starts_with(|c| "+-×/=≈0123456789".contains(c))));
    let is_item = after.starts_with(' ')
        && before.ends_with(|c: char| c.is_ascii_alphanumeric())
        && opens_line(plain, at - 1);
    after.chars().next().is_none_or(char::is_whitespace)
        && !is_item
        && !factorial
        && !is_ellipsis
        && !ABBREVIATIONS.iter().any(|short| before.ends_with(short))
}
