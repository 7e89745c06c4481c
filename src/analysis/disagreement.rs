//! How far the variants disagree on each question, by which the explorer's grid can be sorted.

use super::mean_score;
use super::statistics::variance;
use crate::trial::Results;

/// For each question, the variance of the scores of the variants that are not hidden.
/// A held-out question gets zero, so that the order gives nothing away.
pub fn disagreement(results: &Results) -> Vec<f64> {
    let mut variances = vec![0.0; results.questions.len()];
    for (index, question) in results.questions.iter().enumerate() {
        if results.held_out.has(question) {
            continue;
        }
        let shown = (0..results.variants.len()).filter(|&variant| !results.variants[variant].hidden);
        let scores: Vec<f64> = shown.filter_map(|variant| mean_score(results.cell(variant, index))).collect();
        variances[index] = variance(&scores).unwrap_or(0.0);
    }
    variances
}
