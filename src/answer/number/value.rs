//! Reads one number in its surroundings: a unit may follow it, but no variable or second number.

use std::ops::Range;

use super::expression::evaluate;
use crate::answer::pattern::pattern;
use crate::answer::plain::Plain;
use crate::answer::score::is_close;
use crate::answer::statement::Found;
use crate::answer::{Answer, sentence};

pattern!(
    FILLER = r#"^(?:[ \n,:="'≈€£₹✅👉•#]|\b(?:approximately|approx\.?|about|around|roughly|nearly|exactly"#,
    r"|just|only|simply|equal to|close to|therefore|thus|then|indeed|still|actually|also|a total of",
    r"|not \d+(?:\.\d+)?,? but|rs\.?|given by|found to be",
    r"|aproximadamente|environ|etwa|ungefähr|circa)\b|约为?|約)*",
);
pattern!(
    /// What follows these qualifies the result and is not part of it.
    REMARK = r"[,;] | \([a-z]{2,}[ .]",
    r"|\b(?:at|when|for|where|if|since|because|as|with|which|after|in|and|or|using|from|is|are)\b",
);
pattern!(
    /// Leads to a second number, offered beside the first.
    RIVAL = r"^ ?[a-z°%/]{0,8}(?:,? (?:\(?or|to|and)(?: maybe| possibly| perhaps)? |[,;] |[a-z] )",
    r"(?:[a-z\\_0-9]{1,8} ?= ?)?",
);
pattern!(
    /// After a number, these show that it is only part of a formula, a bound or a name.
    UNFINISHED = r"^(?:[_(^]|-[A-Za-z]|:\d|\.?\\| \\[A-Za-z]|(?:st|nd|rd|th)\b",
    // An operator.
    r"| ?[+×/<>≤≥^√]| ?- ?(?:[a-z]\b|\\)|(?: ?[^ ,.]{1,3}){1,4}\+| ?(?:ln|log|sin|cos|tan)(?:\b|_)",
    // A letter that is no unit.
    r"|[a-fi-kn-rt-z]\b|[α-λν-ω]| [abcknpqrt-zα-λν-ω](?:\.?$|[,^_(]| ?[+=-])",
    r"| (?:decimal|significant|squared|cubed|factorial|over \d|divided|plus|minus|times (?:the|\d)",
    r"|or (?:more|less|fewer))\b)",
);
pattern!(
    /// These only look unfinished: 6-fold, 5/s.
    HARMLESS = r"^(?:-fold|/(?:s|min|h|mol|c?m|kg|L)\b)",
);
pattern!(SECOND_TERM = r"^(?::| : )([1-9]\d*(?:\.\d+)?)(?:\.?$|,? [^:]|\.\s)");
pattern!(RANGE = r"^\d+(?:\.\d+)?-\d+(?:\.\d+)?$");
pattern!(ITEM = r"^\d{1,2}[.)] [^ ]");
pattern!(NUMERAL = r"(?:^|[ \n(])-?(?:\d|\\frac|√)");

/// The number that `range` starts with, and the unit or words after it.
pub fn quantity(plain: &Plain, range: Range<usize>) -> Option<(f64, &str)> {
    let (number, place) = leading(plain, range.clone())?;
    let rest = plain.text(place.end..range.end);
    (!UNFINISHED.is_match(rest)).then_some((number, rest.trim_matches([' ', '.', '\n', '"'])))
}

/// The numbers of `range` that stand free, unlike those in H2O, x^2 or 1/3.
pub fn numerals(plain: &Plain, range: Range<usize>) -> impl Iterator<Item = (f64, Range<usize>)> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        loop {
            let numeral = NUMERAL.find(plain.text(at..range.end))?;
            let start = at + numeral.end() - numeral.as_str().trim_start_matches([' ', '\n', '(']).len();
            let read = leading(plain, start..range.end);
            let word = plain.text(start..range.end).split([' ', '\n']).next().unwrap_or("");
            at = read.as_ref().map_or(0, |(_, place)| place.end).max(start + word.len());
            if read.is_some() {
                return read;
            }
        }
    })
}

/// Whether `range` starts as mathematics does, with a number or an equation.
pub fn is_formula(plain: &Plain, range: Range<usize>) -> bool {
    leading(plain, range.clone()).is_some() || last_member(plain, range).is_some()
}

fn after_filler(plain: &Plain, range: Range<usize>) -> usize {
    range.start + FILLER.find(plain.lower(range)).map_or(0, |filler| filler.end())
}

fn leading(plain: &Plain, range: Range<usize>) -> Option<(f64, Range<usize>)> {
    let start = after_filler(plain, range.clone());
    let (number, length) = evaluate(plain.text(start..range.end))?;
    Some((number, start..start + length))
}

/// The number at the start of `range`, unless it is part of a formula, a range or a list.
pub fn value(plain: &Plain, range: Range<usize>) -> Option<Found> {
    let (mut number, mut place) = leading(plain, range.clone())?;
    // The ratio 3:2 is 1.5.
    if let Some(term) = SECOND_TERM.captures(plain.text(place.end..range.end)).and_then(|ratio| ratio.get(1))
    {
        number /= term.as_str().parse::<f64>().ok()?;
        place.end += term.end();
    }
    let rest = plain.text(place.end..range.end);
    let rest = rest.get(HARMLESS.find(rest).map_or(0, |suffix| suffix.end())..)?;
    let rival = RIVAL.find(plain.lower(place.end..range.end)).and_then(|link| {
        let (rival, _) = leading(plain, place.end + link.end()..range.end)?;
        Some(rival).filter(|rival| !is_close(*rival, number) && !is_close(*rival, number * 100.0))
    });
    let is_range = number < 0.0 && RANGE.is_match(plain.text(place.clone()));
    // A letter right after a fraction or a root is a variable.
    let has_variable = plain.text(place.clone()).ends_with(['}', 'π'])
        && rest.starts_with(|c: char| c.is_ascii_alphabetic());
    // At the start of a line, "1. " numbers an item and "- " may be a bullet.
    let is_marker = sentence::opens_line(plain, place.start)
        && (plain.text(place.clone()).starts_with("- ") || ITEM.is_match(plain.text(place.start..range.end)));
    (rival.is_none() && !is_range && !has_variable && !is_marker && !UNFINISHED.is_match(rest))
        .then_some(Found { answer: Answer::Number(number), range: place })
}

/// The offsets in `text` of the characters that are outside all brackets.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |(_, c)| {
        let is_outside = depth == 0;
        depth = (depth + usize::from("({[".contains(*c))).saturating_sub(usize::from(")}]".contains(*c)));
        is_outside
    })
}

/// The offsets after each = or ≈ in `text`.
pub fn relations(text: &str) -> impl Iterator<Item = usize> {
    let is_bound = |at: usize| text.get(..at).is_some_and(|before| before.ends_with(['<', '>']));
    outside_brackets(text)
        .filter(move |&(at, c)| "=≈".contains(c) && !is_bound(at))
        .map(|(at, c)| at + c.len_utf8())
}

/// Where the last member of `x = 1/4 ≈ 0.25 m` starts, if `range` opens with such a chain.
fn last_member(plain: &Plain, range: Range<usize>) -> Option<usize> {
    let start = after_filler(plain, range.clone());
    let text = plain.lower(start..range.end);
    let remarks: Vec<usize> = REMARK.find_iter(text).map(|remark| remark.start()).collect();
    let end = outside_brackets(text).find(|(at, _)| remarks.contains(at)).map_or(text.len(), |(at, _)| at);
    relations(text.get(..end)?).last().map(|at| start + at)
}

/// The number at the start of `range`, or at the end of the chain there.
pub fn chain(plain: &Plain, range: Range<usize>) -> Option<Found> {
    value(plain, last_member(plain, range.clone()).unwrap_or(range.start)..range.end)
}

/// A sentence that is a number and at most a unit.
pub fn bare(plain: &Plain, sentence: Range<usize>) -> Option<Found> {
    let found = value(plain, sentence.clone())?;
    let rest = plain.text(found.range.end..sentence.end);
    (rest.split_whitespace().count() <= 2 && !rest.contains(['=', '≈'])).then_some(found)
}
