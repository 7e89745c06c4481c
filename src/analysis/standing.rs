//! One variant's score in a few words, for choosing among wordings.

use super::cell::{p_text, points};
use super::selection::Split;
use super::statistics::{paired, score_interval};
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
    let scores_of = |variant| Some(tuning.selections.iter().find(|one| one.variant == variant)?.scores());
    let scores = scores_of(variant).filter(|scores| scores.n() > 0)?;
    let pairs =
        against.filter(|&other| other != variant).and_then(scores_of).map(|old| old.beside(&scores).1);
    let difference = pairs.filter(|pairs| !pairs.is_empty()).map(|pairs| {
        let test = paired(&pairs);
        let interval = Cell::points_interval("difference", test.interval).text;
        format!("{} {interval} p {}, n {}", points(test.difference), p_text(test.p), test.n)
    });
    Some(Standing {
        n: scores.n(),
        score: Cell::score(scores.mean()).text,
        interval: Cell::score_interval(score_interval(&scores.values)).text,
        difference,
    })
}
