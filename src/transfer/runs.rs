//! The runs that go with a variant's trials into another store, so that the same trials count there.

use crate::analysis::Scope;
use crate::trial::{Digest, Pick, Results, RunRecord, RunRequest, Summary, identity};

pub struct Runs {
    pub requests: Vec<RunRequest>,
    /// The one run of every counted trial, where the variant's own trials picked the slice.
    picking: Option<Digest>,
}

impl Runs {
    /// For the variant at `index`, whose id in the other store is `new_id`, and whose set is there called `set`.
    pub fn new(results: &Results, scope: &Scope, index: usize, new_id: Digest, set: &str) -> Self {
        let is_kept = |question: &&usize| {
            scope.slice.as_ref().is_none_or(|slice| slice.questions.binary_search(question).is_ok())
        };
        let request = |run: &RunRecord| RunRequest {
            id: run.id,
            set: if run.is_of_other_set { String::new() } else { set.into() },
            pick: run.pick,
            variants: [new_id].into(),
            stems: run
                .questions
                .iter()
                .filter(is_kept)
                .map(|&at| identity::stem(&results.questions[at]))
                .collect(),
            samples: run.samples,
            began: run.began,
        };
        let Some(slice) =
            scope.slice.as_ref().filter(|slice| slice.picked.iter().any(|picked| picked.by.contains(&index)))
        else {
            let own = results.runs.iter().filter(|run| run.variant == index);
            return Self {
                requests: own.map(request).filter(|run| !run.stems.is_empty()).collect(),
                picking: None,
            };
        };
        // The receiver gets none of the other questions, which alone would show that these were picked.
        let counted = results.of_variant(index).iter().filter(|trial| scope.counts(results, trial));
        let picking = RunRecord {
            id: identity::run(&(new_id, &slice.label, &slice.questions)),
            variant: index,
            pick: Pick::Outcome(new_id),
            samples: 1,
            began: 0,
            questions: counted.map(|trial| trial.question).collect(),
            is_of_other_set: false,
            scores_elsewhere: Vec::new(),
        };
        Self { requests: vec![request(&picking)], picking: Some(picking.id) }
    }

    pub fn of_trial(&self, trial: &Summary) -> Option<Digest> {
        match self.picking {
            Some(picking) => trial.is_counted.then_some(picking),
            None => trial.run,
        }
    }
}
