//! JEEBench's scoring, which for one right option is also every other set's.

use super::Answer;
use crate::question::{Gold, Kind, Question};

const TOLERANCE: f64 = 0.01;
const CREDIT_PER_LETTER: f64 = 0.25;
/// The cap on partial credit. With more than four right options, four letters would otherwise earn full marks.
const MOST_PARTIAL_CREDIT: f64 = 0.75;

/// The score of `answer` from 0 to 1, or `None` for a question without a gold answer.
pub fn score(answer: &Answer, question: &Question) -> Option<f64> {
    Some(match (answer, question.gold.as_ref()?) {
        (Answer::Options(chosen), Gold::Options(gold)) if chosen == gold => 1.0,
        (Answer::Options(chosen), Gold::Options(gold))
            if question.kind == Kind::Multiple && chosen.iter().all(|index| gold.contains(index)) =>
        {
            (CREDIT_PER_LETTER * chosen.len() as f64).min(MOST_PARTIAL_CREDIT)
        }
        (Answer::Number(number), Gold::Number(gold)) => f64::from(meets(*number, gold.parse().ok()?)),
        _ => 0.0,
    })
}

/// Whether `number` counts as `gold`. A tiny gold is compared by its own size, since every tiny number is close to it.
fn meets(number: f64, gold: f64) -> bool {
    let is_tiny = gold != 0.0 && is_close(gold, 0.0);
    if is_tiny { is_close(number / gold, 1.0) } else { is_close(number, gold) }
}

/// Whether two numbers are within the tolerance. Some slack covers binary rounding, in which 1.01 - 1.00 exceeds 0.01.
pub(super) fn is_close(number: f64, gold: f64) -> bool {
    (number - gold).abs() <= TOLERANCE + 4.0 * f64::EPSILON * gold.abs().max(1.0)
}
