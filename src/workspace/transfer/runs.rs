//! Copies the record of how a variant's questions were picked, which goes with its trials into another store.

use crate::analysis::{Scope, mean_score};
use crate::trial::{Digest, Results, RunRequest, identity};
use crate::workspace::store::{Store, StoreError};

/// Copies the runs of the variant at `index`. In the store `to`, its id is `new_id` and its set is called `set`.
pub fn copy(
    to: &Store,
    set: &str,
    results: &Results,
    scope: &Scope,
    index: usize,
    new_id: Digest,
) -> Result<(), StoreError> {
    let is_picked = scope.slice.as_ref().is_some_and(|slice| slice.picked.is_some());
    for run in results.runs.iter().filter(|run| run.variant == index) {
        let kept = run.questions.iter().filter(|&&question| scope.has_question(question));
        let request = RunRequest {
            id: run.id,
            // A run that was blind on the whole set is not so on a part that outcomes picked.
            set: if run.is_of_other_set || is_picked { String::new() } else { set.into() },
            pick: run.pick,
            variants: [new_id].into(),
            stems: kept.map(|&question| identity::stem(&results.questions[question])).collect(),
            samples: run.samples,
            began: run.began,
        };
        if !request.stems.is_empty() {
            to.save_run(&request)?;
        }
    }

    // The scores on the questions that stay behind show the receiver that the others were picked by outcome.
    let mut scores = results.variants[index].scores_elsewhere.clone();
    if is_picked {
        let cells = results.cells(index);
        scores.extend(cells.filter(|cell| !scope.has_question(cell[0].question)).filter_map(mean_score));
    }
    if scores.is_empty() {
        return Ok(());
    }
    // Their order would tell which question has which.
    scores.sort_by(f64::total_cmp);
    to.add_scores_elsewhere(new_id, set, &scores)
}
