//! How far the variants disagree on each question.

use super::selection::mean_score;
use super::statistics::mean;
use crate::trial::{Results, is_held_out};

/// The variance of the scores of the variants that are not hidden. A held-out question gives nothing away.
pub fn disagreement(results: &Results) -> Vec<f64> {
    let on = |question: usize| {
        let shown = (0..results.variants.len()).filter(|&variant| !results.variants[variant].hidden);
        let score = |variant| mean_score(results.cell(variant, question));
        let scores: Vec<f64> = shown.filter_map(score).collect();
        let middle = mean(scores.iter().copied())
            .filter(|_| !is_held_out(&results.questions[question], results.held_out))?;
        mean(scores.iter().map(|score| (score - middle).powi(2)))
    };
    (0..results.questions.len()).map(|question| on(question).unwrap_or(0.0)).collect()
}
