//! The tuning questions and the held-out questions, which no figure mixes.

use super::pairing::ScoredTrials;
use super::variant_trials::VariantTrials;
use super::{Scope, ScopedResults, Table, caveats};
use crate::trial::{Results, Summary};

/// The trials in a scope that count, on either its tuning questions or its held-out questions.
#[derive(Clone)]
pub struct Split<'a> {
    pub results: &'a Results,
    pub scope: &'a Scope,
    pub is_held_out: bool,
    /// An entry for each variant in scope that has a trial in the split.
    pub by_variant: Vec<VariantTrials<'a>>,
    /// For each question of the set, whether it is in scope and in the split.
    has_question: Vec<bool>,
}

impl<'a> Split<'a> {
    /// Returns the tuning split, and then the held-out split.
    pub fn both(results: &'a Results, scope: &'a Scope) -> [Self; 2] {
        let labels = scope.labels(results);
        let counted = scope.counted(results);
        [false, true].map(|is_held_out| {
            let is_inside = |index: usize| {
                results.held_out.has(&results.questions[index]) == is_held_out && scope.has_question(index)
            };
            let has_question: Vec<bool> = (0..results.questions.len()).map(is_inside).collect();
            let mut by_variant: Vec<VariantTrials> =
                (0..labels.len()).map(|index| VariantTrials::empty(results, index, &labels[index])).collect();
            for &index in &counted {
                let trial = &results.trials[index];
                if has_question[trial.question] {
                    by_variant[trial.variant].indices.push(index);
                }
            }
            by_variant.retain(|trials| !trials.indices.is_empty());
            Self { results, scope, is_held_out, by_variant, has_question }
        })
    }

    /// Makes a report's tables for each split, and adds the caveats to them.
    pub fn report(results: &Results, scope: &Scope, make: impl Fn(&Split) -> Vec<Table>) -> Vec<Table> {
        let with_caveats = |split| caveats::add(std::slice::from_ref(split), make(split));
        Split::both(results, scope).iter().flat_map(with_caveats).collect()
    }

    /// Returns the tuning split of each set, and then the held-out split of each set that has one.
    pub fn of_study(study: &'a [ScopedResults]) -> [Vec<Self>; 2] {
        let (mut tuning, mut held_out) = (Vec::new(), Vec::new());
        for set in study {
            let [first, second] = Self::both(&set.results, &set.scope);
            tuning.push(first);
            held_out.extend((set.results.held_out.share > 0.0).then_some(second));
        }
        [tuning, held_out]
    }

    pub fn has_question(&self, question: usize) -> bool {
        self.has_question[question]
    }

    pub fn trials(&self) -> impl Iterator<Item = &'a Summary> {
        self.by_variant.iter().flat_map(VariantTrials::iter)
    }

    /// The trials that `keep` accepts, for each variant that has any.
    pub fn filter(&self, keep: impl Fn(&Summary) -> bool) -> Vec<VariantTrials<'a>> {
        let kept = self.by_variant.iter().map(|trials| trials.filter(&keep));
        kept.filter(|trials| !trials.indices.is_empty()).collect()
    }

    /// Scores one variant's trials. Returns `None` if the variant has none in the split.
    pub fn scored(&self, variant: usize) -> Option<ScoredTrials<'a>> {
        let trials = self.by_variant.iter().find(|trials| trials.variant_index == variant)?;
        Some(ScoredTrials::new(trials.clone()))
    }

    /// Scores every variant's trials, and leaves out the variants without a score.
    pub fn all_scored(&self) -> Vec<ScoredTrials<'a>> {
        let all = self.by_variant.iter().cloned().map(ScoredTrials::new);
        all.filter(|scored| scored.scores.n() > 0).collect()
    }
}
