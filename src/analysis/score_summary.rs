//! Variants' scores in brief, for the explorer's lists.

use super::cell::{p_text, points};
use super::pairing::{Pairing, Untested};
use super::split::Split;
use super::statistics::{ALPHA, score_interval};
use super::{Cell, Scope};
use crate::trial::Results;

/// One variant's score in a few words, for choosing among wordings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScoreSummary {
    /// The number of questions that the variant has a score for.
    pub n: usize,
    /// The score, such as `61.0%`.
    pub score: String,
    /// The score's interval, such as `[54.2, 67.6]`.
    pub interval: String,
    /// The uncorrected paired difference from another variant, such as `better: +5.5 [+1.0, +10.0] p 0.0210, n 198`.
    pub difference: Option<String>,
}

/// Sums up a variant, even a hidden one, on the tuning questions of the scope's slice.
/// Returns `None` if the variant has no score there.
pub fn score_summary(
    results: &Results,
    scope: &Scope,
    variant: usize,
    against: Option<usize>,
) -> Option<ScoreSummary> {
    let scope = Scope { variants: vec![variant], baseline: against, ..scope.clone() };
    let [tuning, _] = Split::both(results, &scope);
    let own = tuning.scored(variant).filter(|own| own.scores.n() > 0)?;
    let old = against.filter(|&other| other != variant).and_then(|other| tuning.scored(other));
    Some(ScoreSummary {
        n: own.scores.n(),
        score: Cell::score(own.scores.mean()).text,
        interval: Cell::score_interval(score_interval(&own.scores.values)).text,
        difference: old.and_then(|old| difference_words(&Pairing::new(&old, &own, &tuning))),
    })
}

fn difference_words(pairing: &Pairing) -> Option<String> {
    match pairing.test() {
        Err(Untested::NothingShared) => None,
        Err(Untested::Picked) => Some("picked questions; it needs a plain rerun".into()),
        Err(Untested::UnevenErrors) => Some("uneven errors; retry them".into()),
        Ok(test) => {
            let interval = Cell::points_interval("difference", test.interval).text;
            let verdict = match test.difference {
                _ if test.p >= ALPHA => "no clear difference",
                gain if gain > 0.0 => "better",
                _ => "worse",
            };
            Some(format!(
                "{verdict}: {} {interval} p {}, n {}",
                points(test.difference),
                p_text(test.p),
                test.n
            ))
        }
    }
}

/// Each variant's score on the tuning questions in scope, as reports give it.
pub fn scores(results: &Results, scope: &Scope) -> Vec<Option<f64>> {
    let [tuning, _] = Split::both(results, scope);
    let mut scores = vec![None; results.variants.len()];
    for trials in &tuning.by_variant {
        scores[trials.variant_index] = trials.scores().mean();
    }
    scores
}
