//! Finds where a narrative states an answer, although told not to.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::choice::OptionTexts;
use super::number::{self, numerals};
use super::pattern::patterns;
use super::plain_text::PlainText;
use super::reader::ReplyReader;
use super::reply::outside_thinking;
use super::statement::{Content, Statement};
use super::{Answer, only, sentence};
use crate::question::{Gold, Layout, Question};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeakKind {
    Phrase,
    OptionText,
    GoldNumber,
    GoldText,
}

impl std::fmt::Display for LeakKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Phrase => "a final-answer phrase",
            Self::OptionText => "one option's text",
            Self::GoldNumber => "the right number",
            Self::GoldText => "the right answer's words",
        })
    }
}

/// The bytes of a narrative that seem to state an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    pub source: Range<usize>,
    pub kind: LeakKind,
}

patterns! {
    WITHHELD = r"\b(?:not|left|yours|up to|for you|within|waiting|hidden|yet|beyond|near|close",
        r"|out of|found|obtained|reached)\b|n't";
    ORDINAL =
        r"\b(?:step|part|chapter|act|scene|stage|phase|path|case|figure|equation|option|day|number) \(?$";
}

/// Where `narrative` states an answer, right or wrong. A heuristic: show its words rather than trust it.
pub fn leak(narrative: &str, question: &Question) -> Option<Leak> {
    let spoken = outside_thinking(narrative);
    let reader = ReplyReader::new(narrative.get(spoken.clone())?, question)?;
    let (range, kind) = match (phrase(&reader), &reader.options) {
        (Some(range), _) => (range, LeakKind::Phrase),
        (None, Some(options)) => (option_text(&reader.plain, options)?, LeakKind::OptionText),
        (None, None) => match question.gold.as_ref()? {
            Gold::Number(gold) => (gold_number(&reader.plain, gold.value(), question)?, LeakKind::GoldNumber),
            gold => (gold_text(&reader.plain, &gold.to_string(), question)?, LeakKind::GoldText),
        },
    };
    let source = reader.plain.source(range);
    Some(Leak { source: spoken.start + source.start..spoken.start + source.end, kind })
}

/// The last statement that gives a result. The narrator seldom sees the options, so any result counts.
fn phrase(reader: &ReplyReader<'_>) -> Option<Range<usize>> {
    let plain = &reader.plain;
    let gives_result = |statement: &Statement| {
        let is_announced =
            plain.lower(0..statement.cue.start).ends_with("final ") && !statement.is_inverted();
        statement.is_box()
            || reader.content(statement, plain.len()).found().is_some_and(|found| {
                // A story's "the answer is hidden in the lattice" is no answer in words.
                !matches!(found.answer, Answer::Written(_))
            })
            || matches!(number::stated(plain, statement), Content::Answer(_))
            || is_announced && !WITHHELD.is_match(plain.lower(statement.content.clone()))
    };
    let statement = reader.statements(plain.all()).find(gives_result)?;
    Some(statement.range())
}

/// The text of the one option that the narrative names and the question does not. Naming several is only a survey.
fn option_text(plain: &PlainText, options: &OptionTexts<'_>) -> Option<Range<usize>> {
    if options.question.layout == Layout::InText {
        return None;
    }
    let mut found = options.occurrences(plain, plain.all());
    found.retain(|occurrence| is_telling(plain, &occurrence.range));
    if found.is_empty() {
        return None;
    }
    let asked = PlainText::new(&options.question.text);
    let given = options.occurrences(&asked, asked.all());
    found.retain(|occurrence| given.iter().all(|other| other.index != occurrence.index));
    found.dedup_by_key(|occurrence| occurrence.index);
    Some(only(found)?.range)
}

fn gold_number(plain: &PlainText, gold: f64, question: &Question) -> Option<Range<usize>> {
    // Among large numbers, a story's own would often come within a hundredth of the gold.
    let widest = if gold.abs() < 1e4 { 0.01 * gold.abs().min(1.0) } else { 1e-3 * gold.abs() };
    let is_gold = |number: f64| (number - gold).abs() <= widest * (1.0 + 1e-9);
    let found = numerals(plain, plain.all())
        .find(|number| is_gold(number.value) && is_telling(plain, &number.range))?;
    if number::is_given(question, is_gold) { None } else { Some(found.range) }
}

/// The first place where the narrative has the words of the gold, unless the question has them too.
fn gold_text(plain: &PlainText, gold: &str, question: &Question) -> Option<Range<usize>> {
    let gold = PlainText::of(gold).to_ascii_lowercase();
    let text = plain.lower(plain.all());
    let is_whole = |place: &Range<usize>| {
        !text[..place.start].ends_with(char::is_alphanumeric)
            && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    let mut places = text.match_indices(&gold).map(|(at, _)| at..at + gold.len());
    let found = places.find(|place| place.len() > 2 && is_whole(place) && is_telling(plain, place))?;
    if PlainText::of(&question.text).to_ascii_lowercase().contains(&gold) { None } else { Some(found) }
}

/// Whether the words at `place` give something away, unlike the number of a step or a word that any story has.
fn is_telling(plain: &PlainText, place: &Range<usize>) -> bool {
    let text = plain.lower(place.clone());
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        let is_item = sentence::opens_line(plain, place.start)
            && plain.text(place.end..plain.len()).starts_with(['.', ')', ':']);
        return !is_item && !ORDINAL.is_match(plain.lower(sentence::start(plain, place.start)..place.start));
    }
    text.chars().count() > 1
        && !["yes", "no", "none", "all", "both", "one", "two", "true", "false"].contains(&text)
}
