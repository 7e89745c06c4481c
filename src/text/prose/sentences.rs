//! Sentences and paragraphs. Formulas and code are never split.

use std::ops::Range;

use crate::text::parse::{Fence, Lookahead, code_span, delimited, heading, label};

const STOPS: &str = ".!?…";
/// Stops that need no space after them.
const FULL_STOPS: &str = "。！？।";
const CLOSERS: &str = "\"')]”’»*_」』）";
/// Words whose dot never ends a sentence.
const ABBREVIATIONS: &str =
    "Dr Mr Mrs Ms Prof St Mt e.g E.g i.e I.e vs cf Cf viz approx Approx ca resp conc dil";
/// Words whose dot does not end a sentence when a number follows.
const COUNTERS: &str = "No no Fig fig Figs Eq eq Eqs Eqn eqn Ref Sec Ch Vol p pp al";
/// Words that show that the capital before them was no initial.
const OPENERS: &str = "A An The This That These Those It Its In If So Then Thus Hence Therefore Now But And As At \
    We You I He She They There Here When What Why How For Since Because However Each Imagine Think Let Next To";

/// The sentences of `text`, trimmed and in order. A heading, a list item or a table row ends one, and
/// a code block is one. An item's marker is part of its first sentence; rules belong to none.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let source = Lookahead::new(text);
    let mut found = Vec::new();
    let mut start = 0;
    loop {
        start = source.skip(start, usize::MAX, char::is_whitespace);
        if start >= text.len() {
            return found;
        }
        let end = code_block_end(&source, start).unwrap_or_else(|| sentence_end(text, &source, start));
        let sentence = source.slice(start..end).trim_end();
        if !sentence.chars().all(|c| "-*_=|:#>".contains(c) || c.is_whitespace()) {
            found.push(start..start + sentence.len());
        }
        start = end;
    }
}

/// Runs of sentences between blank lines. A heading stays with the paragraph after it.
pub fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let source = Lookahead::new(text);
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut only_headings = false;
    for sentence in sentences(text) {
        let Some(last) = found.last_mut() else {
            only_headings = is_title(text, &source, sentence.start);
            found.push(sentence);
            continue;
        };
        let between = &text[last.end..sentence.start];
        let lines: Vec<&str> = between.split('\n').collect();
        let apart = match &lines[..] {
            [_, whole_lines @ .., _] => {
                whole_lines.iter().any(|line| line.trim().is_empty())
                    || heading(&source, sentence.start).is_some()
            }
            _ => false,
        };
        let title =
            if between.contains('\n') { is_title(text, &source, sentence.start) } else { only_headings };
        if apart && !only_headings {
            found.push(sentence);
            only_headings = title;
        } else {
            last.end = sentence.end;
            only_headings &= title;
        }
    }
    found
}

/// Whether the line from `at` is a heading, or all bold as models write one.
fn is_title(text: &str, source: &Lookahead<'_>, at: usize) -> bool {
    let line = text[at..].lines().next().unwrap_or_default().trim_end().trim_end_matches(':');
    let bold = line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    heading(source, at).is_some()
        || bold.is_some_and(|inside| !inside.contains("**") && !inside.ends_with('.'))
}

fn code_block_end(source: &Lookahead<'_>, start: usize) -> Option<usize> {
    let fence = Fence::at(source, start)?;
    let mut end = fence.line_end;
    while source.has(end, "\n") {
        if let Some(closed) = fence.closed_at(source, end + 1) {
            return Some(closed);
        }
        end = source.skip(end + 1, usize::MAX, |c| c != '\n');
    }
    Some(end)
}

fn sentence_end(text: &str, source: &Lookahead<'_>, start: usize) -> usize {
    let begins_line =
        text[..start].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
    let whole_line = begins_line && (heading(source, start).is_some() || source.has(start, "|"));
    let unmarked = source.skip(start, 8, |c| "*_> ".contains(c));
    let mut at = if begins_line { label(source, unmarked).unwrap_or(start) } else { start };
    while let Some(c) = source.peek(at) {
        let next = at + c.len_utf8();
        at = match c {
            '\n' if whole_line || !runs_on(&text[start..at], source, next) => return at,
            '$' | '\\' if let Some(maths) = delimited(source, at) => maths.end,
            '\\' if source.has(next, "$") => next + 1,
            '`' if let Some(code) = code_span(source, at) => code.end,
            _ if !whole_line && (STOPS.contains(c) || FULL_STOPS.contains(c)) => {
                let stops = source.skip(at, usize::MAX, |c| STOPS.contains(c) || FULL_STOPS.contains(c));
                let end = source.skip(stops, usize::MAX, |c| CLOSERS.contains(c));
                if FULL_STOPS.contains(c) || is_end(&text[start..at], &text[at..end], &text[end..]) {
                    return end;
                }
                end
            }
            _ => next,
        };
    }
    at
}

/// Whether a line was only wrapped, and its sentence goes on at `next`.
fn runs_on(so_far: &str, source: &Lookahead<'_>, next: usize) -> bool {
    let next = source.skip(next, 80, |c| c == ' ');
    let word = source.slice(next..source.skip(next, 2, char::is_lowercase));
    let goes_on = word.len() > 1 || word == "a";
    goes_on
        && so_far.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && label(source, next).is_none()
}

/// Whether `stop`, which is one or more marks such as `.` or `?!`, ends the sentence between `before` and `after`.
fn is_end(before: &str, stop: &str, after: &str) -> bool {
    if !after.starts_with(char::is_whitespace) {
        return false;
    }
    let listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    let mut words =
        before.rsplit(char::is_whitespace).map(|word| word.trim_start_matches(['(', '"', '*', '“']));
    let word = words.next().unwrap_or_default();
    let next = after.split_whitespace().next().unwrap_or_default();
    // `pH` and `α` can begin a sentence.
    let lower = next.starts_with(|c: char| c.is_ascii_lowercase()) && !next.contains(char::is_uppercase);
    if stop != "." {
        // `5! = 120` and `1, 2, ... 9` go on.
        let operator = next.len() == 1 && "=+/<>".contains(next);
        let series = word.is_empty() && next.starts_with(|c: char| !c.is_alphabetic());
        return !lower && !operator && !series;
    }
    if listed(ABBREVIATIONS, word)
        || (listed(COUNTERS, word) && next.starts_with(|c: char| c.is_ascii_digit() || c == '('))
    {
        return false;
    }
    if lower {
        return word.len() > 4 && word.chars().all(char::is_alphabetic);
    }
    let initial =
        word.rsplit('.').all(|part| part.len() == 1 && part.chars().all(|c| c.is_ascii_uppercase()));
    let is_value =
        words.next().is_some_and(|word| word == "is" || word.ends_with(|c: char| c.is_ascii_digit()));
    let name = next.starts_with(char::is_uppercase) && !listed(OPENERS, next.trim_end_matches(','));
    !(initial && name && !is_value)
}
