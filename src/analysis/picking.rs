//! Finds the questions of a comparison that were picked by stored trials on which only one of its sides rests.
//!
//! A variant's trials are biased on the questions that they picked, such as its failures. They are also biased on the
//! questions that a third variant picked, if they reuse replies of that variant and the other side does not.
//! In both cases, the variant whose trials picked the questions is called the *picker*.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::{Pairing, ScoredTrials};
use super::split::Split;
use super::statistics::{ALPHA, Bounded, Interval, Shortfall, mean};
use super::variant_trials::mean_score;
use crate::trial::{Origin, Pick};

/// One variant of a comparison, seen against the other.
pub struct PairedSide<'a> {
    pub own: &'a ScoredTrials<'a>,
    pub other: &'a ScoredTrials<'a>,
    pub is_old: bool,
    pub split: &'a Split<'a>,
    /// The pairing of the stored trials, whether or not they are biased.
    pub stored: &'a Pairing,
}

/// A question that both sides have, and that at least one of them did not come to blindly.
struct ChosenQuestion {
    question: usize,
    own: Origin,
    other: Origin,
}

impl PairedSide<'_> {
    /// This side's score on each question in its reruns beside the other side.
    pub fn rerun_scores(&self) -> BTreeMap<usize, Bounded> {
        let mut scores: BTreeMap<usize, Vec<Option<f64>>> = BTreeMap::new();
        let (own, other) = (self.own.trials.variant_index, self.other.trials.variant_index);
        for trial in self.split.results.reruns_beside(own, other) {
            scores.entry(trial.question).or_default().push(trial.score);
        }
        let scores = scores.into_iter();
        scores.filter_map(|(question, scores)| Some((question, Bounded::of(scores.into_iter())?))).collect()
    }

    /// The questions on which this side's stored trials are biased, or seem to be.
    pub fn picked_questions(&self, reruns: &BTreeMap<usize, Bounded>) -> BTreeSet<usize> {
        let results = self.split.results;
        let chosen: Vec<_> = self.stored.questions().filter_map(|question| self.chosen(question)).collect();
        let is_shared = if chosen.is_empty() { Vec::new() } else { self.shared_questions() };
        let mut picked = BTreeSet::new();
        for picker in 0..results.variants.len() {
            let questions = if self.has_picked_the_slice(picker) || self.has_picked_the_set(picker) {
                self.stored.questions().collect()
            } else if chosen.is_empty()
                || results.of_variant(picker).iter().all(|one| is_shared[one.question])
            {
                // A variant with no further question picked none, which spares most pairs the test.
                continue;
            } else {
                self.picked_by(picker, &chosen, reruns)
            };
            if !questions.is_empty() && self.alone_rests_on(picker) {
                picked.extend(questions);
            }
        }
        picked
    }

    fn chosen(&self, question: usize) -> Option<ChosenQuestion> {
        let (own, other) = (self.own.asked(question)?.origin, self.other.asked(question)?.origin);
        let is_chosen = own.pick != Pick::Blind || other.pick != Pick::Blind;
        is_chosen.then_some(ChosenQuestion { question, own, other })
    }

    /// For each question of the set, whether both sides have a trial on it.
    fn shared_questions(&self) -> Vec<bool> {
        let results = self.split.results;
        let has =
            |side: &ScoredTrials, question| !results.cell(side.trials.variant_index, question).is_empty();
        (0..results.questions.len()).map(|index| has(self.own, index) && has(self.other, index)).collect()
    }

    /// Whether this side has replies of `picker` that the other side has not.
    fn alone_rests_on(&self, picker: usize) -> bool {
        if picker == self.own.trials.variant_index {
            return true;
        }
        let picker = &self.split.results.variants[picker].variant;
        let own_stages = self.own.trials.variant().stages_reused_from(picker);
        let other_stages = self.other.trials.variant().stages_reused_from(picker);
        own_stages.iter().any(|stage| !other_stages.contains(stage))
    }

    /// The `chosen` questions that the trials of `picker` picked, or seem to have picked.
    fn picked_by(
        &self,
        picker: usize,
        chosen: &[ChosenQuestion],
        reruns: &BTreeMap<usize, Bounded>,
    ) -> Vec<usize> {
        let results = self.split.results;
        if picker == self.other.trials.variant_index {
            return Vec::new();
        }
        let cells = results.cells(picker).filter(|cell| self.split.has_question(cell[0].question));
        let scores: BTreeMap<usize, f64> =
            cells.filter_map(|cell| Some((cell[0].question, mean_score(cell)?))).collect();
        if scores.keys().all(|&index| self.own.asked(index).is_some() && self.other.asked(index).is_some()) {
            return Vec::new();
        }

        let mut picked = Vec::new();
        // These were chosen in some other way while the picker's trials were there to be seen.
        let mut suspects = BTreeSet::new();
        for &ChosenQuestion { question, own, other } in chosen {
            let Some(stored) = results.cell(picker, question).first() else { continue };
            let origins = if picker == self.own.trials.variant_index { &[other][..] } else { &[own, other] };
            for origin in origins.iter().filter(|origin| origin.pick != Pick::Blind) {
                let picker_came_later = origin.began.is_some() && stored.origin.began >= origin.began;
                if origin.pick == Pick::Outcome(results.variants[picker].id) || reruns.contains_key(&question)
                {
                    picked.push(question);
                } else if !picker_came_later {
                    suspects.insert(question);
                }
            }
        }
        let (mut on_suspects, mut on_others) = (Vec::new(), Vec::new());
        for (question, score) in scores {
            if suspects.contains(&question) { on_suspects.push(score) } else { on_others.push(score) }
        }
        if self.look_picked(&on_suspects, &on_others) {
            picked.extend(suspects);
        }
        picked
    }

    fn has_picked_the_slice(&self, picker: usize) -> bool {
        self.split.scope.picked().is_some_and(|picked| picked.by.contains(&picker))
    }

    /// Whether `picker` scores otherwise here than on the rest of a larger set, as in a file of its failures. A set
    /// that is about as much harder for the other side is merely hard.
    fn has_picked_the_set(&self, picker: usize) -> bool {
        let results = self.split.results;
        let elsewhere = |variant: usize| &results.variants[variant].scores_elsewhere;
        let here = |variant: usize| -> Vec<f64> { results.cells(variant).filter_map(mean_score).collect() };
        if elsewhere(picker).is_empty() || !self.look_picked(&here(picker), elsewhere(picker)) {
            return false;
        }
        let gap = |variant| Some((mean(here(variant))? - mean(elsewhere(variant).iter().copied())?).abs());
        match (gap(picker), gap(self.other.trials.variant_index)) {
            (Some(pickers_gap), Some(others_gap)) => pickers_gap > 2.0 * others_gap,
            _ => true,
        }
    }

    /// Whether the scores on the `chosen` questions are far from the scores on the `others`, or off by enough to have
    /// made the verdict that the stored trials give.
    fn look_picked(&self, chosen: &[f64], others: &[f64]) -> bool {
        let Some(shortfall) = Shortfall::of(chosen, others) else { return false };
        if shortfall.is_far() {
            return true;
        }
        if !shortfall.is_notable() {
            return false;
        }
        let test = self.stored.unchecked_test();
        let Some(Interval { low, high }) = test.interval else { return false };
        let regression = shortfall.size * chosen.len().min(test.n) as f64 / test.n as f64;
        let bias = if self.is_old { regression } else { -regression };
        let accounts_for_difference =
            if test.difference > 0.0 { bias > 0.0 && low <= bias } else { bias < 0.0 && high >= bias };
        test.p < ALPHA && accounts_for_difference
    }
}
