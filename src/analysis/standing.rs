//! One variant's score in a few words, for choosing among wordings.

use super::cell::{p_text, points};
use super::pairing::{Pairing, Scored, Untested};
use super::selection::Split;
use super::statistics::score_interval;
use super::{Cell, Scope};
use crate::trial::Results;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The questions that it has a score for.
    pub n: usize,
    /// Such as `61.0%`.
    pub score: String,
    /// Such as `[54.2, 67.6]`.
    pub interval: String,
    /// Such as `+3.5 [-1.0, +8.0] p 0.2100, n 198`: paired on the shared questions, and not corrected.
    pub difference: Option<String>,
}

/// On the tuning questions of the scope's slice, for hidden variants too. `None` where it has no score there.
pub fn standing(
    results: &Results,
    scope: &Scope,
    variant: usize,
    against: Option<usize>,
) -> Option<Standing> {
    let scope =
        Scope { variants: vec![variant], baseline: against, slice: scope.slice.clone(), short_names: false };
    let labels = scope.labels(results);
    let [tuning, _] = Split::both(results, &scope, &labels);
    let scored = |variant| Scored::of(&tuning, variant);
    let own = scored(variant).filter(|own| own.scores.n() > 0)?;
    let old = against.filter(|&other| other != variant).and_then(scored);
    let difference = match old.map(|old| Pairing::new(&old, &own, &scope).test()) {
        None | Some(Err(Untested::NothingShared)) => None,
        Some(Err(Untested::Picked)) => Some("picked questions; it needs a plain rerun".into()),
        Some(Err(Untested::UnevenErrors)) => Some("uneven errors; retry them".into()),
        Some(Ok(test)) => {
            let interval = Cell::points_interval("difference", test.interval).text;
            Some(format!("{} {interval} p {}, n {}", points(test.difference), p_text(test.p), test.n))
        }
    };
    let scores = own.scores;
    Some(Standing {
        n: scores.n(),
        score: Cell::score(scores.mean()).text,
        interval: Cell::score_interval(score_interval(&scores.values)).text,
        difference,
    })
}

/// Each variant's score on the tuning questions in scope, as reports give it.
pub fn scores(results: &Results, scope: &Scope) -> Vec<Option<f64>> {
    let labels = scope.labels(results);
    let [tuning, _] = Split::both(results, scope, &labels);
    let mut scores = vec![None; results.variants.len()];
    for selection in &tuning.selections {
        scores[selection.variant] = selection.scores().mean();
    }
    scores
}
