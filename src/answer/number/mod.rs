//! Reads a numeric answer out of a statement or a closing sentence.

mod expression;

use std::ops::Range;

use super::pattern::pattern;
use super::plain::Plain;
use super::score::is_close;
use super::statement::{Content, Force, Found, Statement};
use super::{Answer, only, sentence};
use crate::question::Question;
use expression::evaluate;

/// How many closing remarks may follow the sentence with the result.
const REMARKS: usize = 3;

pattern!(
    FILLER = r#"^(?:[ \n,:="'≈€£✅👉•#]|\b(?:approximately|approx\.?|about|around|roughly|nearly|exactly|just|only|simply"#,
    r"|equal to|close to|therefore|thus|then|indeed|still|actually|also|a total of|given by|found to be",
    r"|aproximadamente|environ|etwa|ungefähr|circa)\b,?|约为?|約)*",
);
pattern!(
    REFUSAL =
        r"\b(?:cannot|can't|unable|impossible|undefined|indeterminate|infinit[ey]|insufficient|contradiction",
    r"|no (?:such|solution|value|answer|real|valid|unique)|not (?:possible|enough|defined|valid|exist|an? )",
    r"|error in the (?:problem|question|given)|unknown|don't know|sorry|(?:i|we) need|please)",
);
pattern!(
    VERB = r"\b(?:is|are|be|was|were|equals?|get|gives?|obtain|yields?|has|have|becomes|to|by)\b|:|[是为は]"
);
pattern!(
    /// What follows these qualifies the result and is not part of it.
    REMARK = r"[,;] |\b(?:at|when|for|where|if|since|because|as|with|which|after|in|and|or|using|from|is|are)\b",
    r"| \([a-z]{2,}[ .]",
);
pattern!(
    REASON = r"\b(?:since|because|which|where|when|if|while|whereas|although|assuming|given that|as (?:the|we|it))\b| \([a-z]{2,}[ .]"
);
pattern!(PAIRED = r"^(?: ?[^ ]+)? (?:and|or) ");
pattern!(
    INFERENCE = r"\b(?:so|therefore|thus|hence|finally|in (?:total|conclusion|summary)|consequently|it(?:'s| should be))\b|因此|所以|∴"
);
pattern!(WORKING = r"^(?:given|step|first|let|we |to |using|from|since)");
pattern!(ASIDE = r"^\(?(?:note|explanation|check|verif|let me know|i hope|hope )");
pattern!(
    /// A second number, offered beside the first.
    RIVAL = r"^ ?[a-z°%/]{0,8}(?:,? (?:\(?or|to|and)(?: maybe| possibly| perhaps)? |[,;] |[a-z] )(?:[a-z\\_0-9]{1,8} ?= ?)?",
);
pattern!(
    /// After a number, these show that it is only part of a formula, a bound or a name.
    UNFINISHED = r"^(?:[_(^]|-[A-Za-z]|\.\\|[a-fi-knopqrtuvwxyz]\b|[α-λν-ω]|:\d| ?[+×/<>≤≥^√]| ?\\[a-zA-Z]| ?- ?(?:[a-z]\b|\\)",
    r"| [a-z] ?[+^(_-] ?[a-z0-9]*(?: ?[+=-]|\.?$)| [abknpqrxyzα-λν-ω](?:\.?$|[,^_])| ?(?:ln|log|sin|cos|tan)(?:\b|_)|(?:st|nd|rd|th)\b|(?: ?[^ ,.]{1,3}){1,4}\+",
    r"| (?:decimal|significant|squared|cubed|factorial|over \d|divided|plus|minus|times (?:the|\d)|or (?:more|less|fewer))\b)",
);
pattern!(HARMLESS = r"^(?::1(?:\.?$| )|-fold|/(?:s|min|h|mol|c?m|kg|L)\b)");
pattern!(RANGE = r"^(\d+(?:\.\d+)?)-(\d+(?:\.\d+)?)$");
pattern!(ITEM = r"^\d{1,2}[.)] [^ ]");
pattern!(
    OPERAND =
        r"[=<>≤≥±+×/\\^(\[|]|(?:- |\b(?:log|ln|sin|cos|tan|twice|(?:root|half|square|cube|power) of) )$"
);
pattern!(NUMERAL = r"(?:^|[ (])(-?(?:\d|\\frac|√))");
pattern!(NEGATION = r"\b(?:not|no|never|than|least|most|between)\b|n't");

/// What `statement` holds.
pub fn stated(plain: &Plain, statement: &Statement) -> Content {
    let content = statement.content.clone();
    let text = plain.lower(content.clone());
    if statement.is_inverted() {
        return bare(plain, content.clone()).or_else(|| only_number(plain, content)).into();
    }
    if statement.is_box() && text.ends_with('!') {
        // In a box, this is a factorial for certain.
        let factorial = evaluate(&format!("({text})"));
        return factorial.map(|(number, _)| Found { answer: Answer::Number(number), range: content }).into();
    }
    if heads_working(plain, statement) {
        return Content::Nothing;
    }
    let is_formula =
        || leading(plain, content.clone()).is_some() || last_member(plain, content.clone()).is_some();
    let may_be_prose = statement.force == Force::Final || text.starts_with("that ");
    match chain(plain, content.clone()) {
        Some(found) => Content::Answer(signed(plain, found, statement)),
        None if REFUSAL.is_match(text) || text.contains(" or ") => Content::Undecided,
        None if may_be_prose && !is_formula() => {
            in_prose(plain, content.clone()).or_else(|| only_number(plain, content)).into()
        }
        None => Content::Nothing,
    }
}

/// Whether "Answer:" stands over the whole working, so that its first number is not the result.
fn heads_working(plain: &Plain, statement: &Statement) -> bool {
    let content = statement.content.clone();
    let after = plain.lower(content.end..plain.len());
    let is_label = statement.force == Force::Final
        && !statement.is_box()
        && !plain.just_before(statement.cue.end).contains("final");
    is_label
        && (sentence::opens_line(plain, content.start) || WORKING.is_match(plain.lower(content.clone())))
        && value(plain, content).is_none()
        && after.contains(|c: char| c.is_ascii_digit())
        && !ASIDE.is_match(after.trim_start_matches(|c: char| !c.is_alphanumeric()))
}

/// The result that the closing sentence of `range` arrives at.
pub fn concluded(plain: &Plain, range: Range<usize>, question: &Question) -> Option<Found> {
    // After a retraction or a refusal, or before further remarks, only an inference is a result.
    let mut needs_inference = range.start > 0;
    for last in sentence::backwards(plain, range).take(REMARKS + 1) {
        let text = plain.lower(last.clone());
        if ASIDE.is_match(text) {
            continue;
        }
        let inference = INFERENCE.find_iter(text).last();
        let clause = last.start + inference.map_or(0, |word| word.end())..last.end;
        if REFUSAL.is_match(plain.lower(clause.clone())) || text.ends_with('?') {
            return None;
        }
        if let Some(found) = bare(plain, last.clone()).filter(|_| sentence::opens_line(plain, last.start)) {
            return Some(found);
        }
        if inference.is_some() {
            return chain(plain, clause.clone())
                .filter(|found| plain.text(found.range.end..clause.end).split_whitespace().count() <= 2)
                .or_else(|| in_prose(plain, clause.clone()))
                .or_else(|| only_number(plain, clause));
        }
        if text.contains(|c: char| c.is_ascii_digit()) {
            let is_alone = last == plain.trim(plain.all());
            let found =
                in_prose(plain, last.clone()).or_else(|| only_number(plain, last).filter(|_| is_alone))?;
            let is_formula = sentence::opens_line(plain, found.range.start)
                || text.contains(['=', '≈'])
                || text.contains("value");
            let repeats_question = || is_given(question, |number| Answer::Number(number) == found.answer);
            return (!needs_inference && (is_formula || is_alone || !repeats_question())).then_some(found);
        }
        needs_inference = true;
    }
    None
}

/// Whether the question's own text has a number that is `wanted`.
pub fn is_given(question: &Question, wanted: impl Fn(f64) -> bool) -> bool {
    let text = Plain::new(&question.text);
    numerals(&text, text.all()).any(|(number, _)| wanted(number))
}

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
            let start = at + NUMERAL.captures(plain.text(at..range.end))?.get(1)?.start();
            let read = leading(plain, start..range.end);
            let word = plain.text(start..range.end).split([' ', '\n']).next().unwrap_or("");
            at = read.as_ref().map_or(0, |(_, place)| place.end).max(start + word.len());
            if read.is_some() {
                return read;
            }
        }
    })
}

/// The minus sign of `-\boxed{5}` belongs to the answer.
fn signed(plain: &Plain, found: Found, statement: &Statement) -> Found {
    let before = plain.text(0..found.range.start).strip_suffix('-');
    match (found.answer.clone(), before) {
        (Answer::Number(number), Some(before))
            if statement.is_box() && before.trim_end().ends_with(['=', '≈']) =>
        {
            Found { answer: Answer::Number(0.0 - number), range: before.len()..found.range.end }
        }
        _ => found,
    }
}

fn leading(plain: &Plain, range: Range<usize>) -> Option<(f64, Range<usize>)> {
    let start = range.start + FILLER.find(plain.lower(range.clone())).map_or(0, |filler| filler.end());
    let (number, length) = evaluate(plain.text(start..range.end))?;
    Some((number, start..start + length))
}

/// The number at the start of `range`, unless it is part of a formula, a range or a list.
fn value(plain: &Plain, range: Range<usize>) -> Option<Found> {
    let (number, place) = leading(plain, range.clone())?;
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
fn relations(text: &str) -> impl Iterator<Item = usize> {
    let is_bound = |at: usize| text.get(..at).is_some_and(|before| before.ends_with(['<', '>']));
    outside_brackets(text)
        .filter(move |&(at, c)| "=≈".contains(c) && !is_bound(at))
        .map(|(at, c)| at + c.len_utf8())
}

/// Where the last member of `x = 1/4 ≈ 0.25 m` starts, if `range` opens with such a chain.
fn last_member(plain: &Plain, range: Range<usize>) -> Option<usize> {
    let start = range.start + FILLER.find(plain.lower(range.clone())).map_or(0, |filler| filler.end());
    let text = plain.lower(start..range.end);
    let remarks: Vec<usize> = REMARK.find_iter(text).map(|remark| remark.start()).collect();
    let end = outside_brackets(text).find(|(at, _)| remarks.contains(at)).map_or(text.len(), |(at, _)| at);
    relations(text.get(..end)?).last().map(|at| start + at)
}

/// The number at the start of `range`, or at the end of the chain there.
fn chain(plain: &Plain, range: Range<usize>) -> Option<Found> {
    value(plain, last_member(plain, range.clone()).unwrap_or(range.start)..range.end)
}

/// A sentence that is a number and at most a unit.
fn bare(plain: &Plain, sentence: Range<usize>) -> Option<Found> {
    let found = value(plain, sentence.clone())?;
    let rest = plain.text(found.range.end..sentence.end);
    (rest.split_whitespace().count() <= 2 && !rest.contains(['=', '≈'])).then_some(found)
}

/// The value that a sentence gives to something: "the speed at 2 s is 5 m/s", "we get v = 5".
fn in_prose(plain: &Plain, range: Range<usize>) -> Option<Found> {
    let text = plain.lower(range.clone());
    let after = |at: usize| chain(plain, range.start + at..range.end);
    let mut found: Option<Found> = None;
    for verb in VERB.find_iter(text) {
        let since =
            found.as_ref().map_or("", |found| plain.lower(found.range.end..range.start + verb.start()));
        if found.is_some() && (REASON.is_match(since) || ["to", "by"].contains(&verb.as_str())) {
            break;
        }
        let Some(next) =
            after(verb.end()).filter(|_| !plain.lower(0..range.start + verb.start()).ends_with("not "))
        else {
            continue;
        };
        // "x is 3 and y is 4" gives two results.
        if found.is_some_and(|found| found.answer != next.answer) && PAIRED.is_match(since) {
            return None;
        }
        found = Some(next);
    }
    let last = range.start + relations(text).last().unwrap_or(0);
    found.or_else(|| after(relations(text).next()?).filter(|found| found.range.start >= last))
}

/// The one number of a sentence such as "the ball travels 5 m".
fn only_number(plain: &Plain, range: Range<usize>) -> Option<Found> {
    let (_, place) = only(numerals(plain, range.clone()))?;
    let before = plain.text(range.start..place.start);
    let is_plain = !NEGATION.is_match(plain.lower(range.clone())) && !OPERAND.is_match(before);
    value(plain, place.start..range.end).filter(|_| is_plain)
}
