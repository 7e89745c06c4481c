//! JEEBench's scoring, which for one right option is also every other set's.

use super::Answer;
use crate::question::{Gold, Kind, Question};

const TOLERANCE: f64 = 0.01;
const CREDIT_PER_LETTER: f64 = 0.25;
/// With more than four right options, four letters would otherwise earn as much as all of them.
const MOST_PARTIAL_CREDIT: f64 = 0.75;

/// From 0 to 1, or `None` for a question without a gold answer.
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

/// Zero and every tiny number are close to a tiny gold, so that is compared by its own size.
fn meets(number: f64, gold: f64) -> bool {
    let is_tiny = gold != 0.0 && is_close(gold, 0.0);
    if is_tiny { is_close(number / gold, 1.0) } else { is_close(number, gold) }
}

/// The slack covers binary rounding, in which 1.01 - 1.00 is more than 0.01.
pub(super) fn is_close(number: f64, gold: f64) -> bool {
    (number - gold).abs() <= TOLERANCE + 4.0 * f64::EPSILON * gold.abs().max(1.0)
}
