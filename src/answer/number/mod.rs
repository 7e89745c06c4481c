//! Reads a numeric answer out of a statement or a closing sentence.

mod expression;
mod form;
mod value;

use std::ops::Range;

use super::pattern::pattern;
use super::plain::Plain;
use super::statement::{Content, Force, Found, Statement};
use super::{Answer, only, sentence};
use crate::question::Question;
use expression::evaluate;
pub use form::{in_asked_form, power_length};
use value::{bare, chain, is_formula, relations, value};
pub use value::{numerals, quantity};

/// How many closing remarks may follow the sentence with the result.
const REMARKS: usize = 3;

pattern!(
    REFUSAL = r"\b(?:cannot|can't|unable|impossible|undefined|indeterminate|infinit[ey]|insufficient",
    r"|contradiction|no (?:such|solution|value|answer|real|valid|unique)",
    r"|not (?:possible|enough|defined|valid|exist|an? )|error in the (?:problem|question|given)",
    r"|unknown|don't know|sorry|(?:i|we) need|please)",
);
pattern!(
    VERB = r"\b(?:is|are|be|was|were|equals?|get|gives?|obtain|yields?|has|have|becomes|to|by)\b",
    r"|:|[是为は]",
);
pattern!(
    REASON = r"\b(?:since|because|which|where|when|if|while|whereas|although|assuming|given that",
    r"|as (?:the|we|it))\b| \([a-z]{2,}[ .]",
);
pattern!(PAIRED = r"^(?: ?[^ ]+)? (?:and|or) ");
pattern!(
    INFERENCE = r"\b(?:so|therefore|thus|hence|finally|in (?:total|conclusion|summary)|consequently",
    r"|it(?:'s| should be)|that makes it|the correct (?:value|result))\b|因此|所以|∴",
);
pattern!(SETS_TASK = r"\b(?:solve|equation)\b.*= ?0\.?$");
pattern!(GIVES_UP = r"\b(?:cannot|can't|unable to) (?:be )?(?:find|found|determine|calculate|solve|answer)");
pattern!(WORKING = r"^(?:given|step|first|let|we |to |using|from|since)");
pattern!(ASIDE = r"^\(?(?:note|explanation|check|verif|let me know|i hope|hope )");
pattern!(
    /// Before a number, these show that it is only part of a formula.
    OPERAND = r"[=<>≤≥±+×/\\^(\[|]",
    r"|(?:- |\b(?:log|ln|sin|cos|tan|twice|(?:root|half|square|cube|power) of) )$",
);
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
    let may_be_prose = statement.force == Force::Final || text.starts_with("that ");
    match chain(plain, content.clone()) {
        Some(found) => Content::Answer(signed(plain, found, statement)),
        None if REFUSAL.is_match(text) || text.contains(" or ") => Content::Undecided,
        None if may_be_prose && !is_formula(plain, content.clone()) => {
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
            let earlier = sentence::backwards(plain, 0..last.start).next().unwrap_or_default();
            if SETS_TASK.is_match(text) || GIVES_UP.is_match(plain.lower(earlier)) {
                return None;
            }
            let is_alone = last == plain.trim(plain.all());
            let found =
                in_prose(plain, last.clone()).or_else(|| only_number(plain, last).filter(|_| is_alone))?;
            let is_derived = sentence::opens_line(plain, found.range.start)
                || text.contains(['=', '≈'])
                || text.contains("value");
            let repeats_question = || is_given(question, |number| Answer::Number(number) == found.answer);
            return (!needs_inference && (is_derived || is_alone || !repeats_question())).then_some(found);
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

/// The value that a sentence gives to something: "the speed at 2 s is 5 m/s", "we get v = 5".
fn in_prose(plain: &Plain, range: Range<usize>) -> Option<Found> {
    let text = plain.lower(range.clone());
    let after = |at: usize| chain(plain, range.start + at..range.end);
    let mut found: Option<Found> = None;
    let is_ratio = |verb: &regex::Match<'_>| {
        let is_digit = |c: char| c.is_ascii_digit();
        text[..verb.start()].trim_end().ends_with(is_digit)
            && text[verb.end()..].trim_start().starts_with(is_digit)
    };
    for verb in VERB.find_iter(text).filter(|verb| verb.as_str() != ":" || !is_ratio(verb)) {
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
