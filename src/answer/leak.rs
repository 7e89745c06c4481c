//! Finds where a narrative states an answer, although told not to.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::choice::OptionTexts;
use super::number::{self, numerals};
use super::pattern::patterns;
use super::plain_text::PlainText;
use super::reader::ReplyReader;
use super::reply::outside_thinking;
use super::score::is_close;
use super::statement::{Content, Statement};
use super::{only, sentence};
use crate::question::{Gold, Layout, Question};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeakKind {
    Phrase,
    OptionText,
    GoldNumber,
}

impl std::fmt::Display for LeakKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Phrase => "a final-answer phrase",
            Self::OptionText => "one option's text",
            Self::GoldNumber => "the gold number",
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
        (None, None) => (gold_number(&reader.plain, question)?, LeakKind::GoldNumber),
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
            || matches!(reader.content(statement, plain.len()), Content::Answer(_))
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

fn gold_number(plain: &PlainText, question: &Question) -> Option<Range<usize>> {
    let Some(Gold::Number(gold)) = &question.gold else { return None };
    let gold: f64 = gold.parse().ok()?;
    // Scoring's tolerance alone would take every small number for a gold of 0.01.
    let is_gold = |number: f64| is_close(number, gold) && (number - gold).abs() <= 0.01 * gold.abs();
    let found = numerals(plain, plain.all())
        .find(|number| is_gold(number.value) && is_telling(plain, &number.range))?;
    if number::is_given(question, is_gold) { None } else { Some(found.range) }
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
