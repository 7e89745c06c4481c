//! Which questions of a comparison were picked by stored trials that only one of its sides rests on.

use std::collections::{BTreeMap, BTreeSet};

use super::Scope;
use super::pairing::{Pairing, Scored};
use super::selection::mean_score;
use super::statistics::{ALPHA, Bounded, Interval, Shortfall, mean, paired};
use crate::trial::{Origin, Pick, Results, Summary, is_held_out};

/// One variant of a pair. Its trials are biased on questions that they picked, and on those picked by a third
/// variant whose replies it reuses and the other side does not, such as the stories of that variant's failures.
pub struct Side<'a> {
    pub own: &'a Scored<'a>,
    pub other: &'a Scored<'a>,
    pub is_old: bool,
    pub scope: &'a Scope,
    /// Of the stored trials, whether or not they are biased.
    pub stored: &'a Pairing,
}

/// A question that both sides have, and that at least one did not come to blindly.
struct Chosen {
    question: usize,
    own: Origin,
    other: Origin,
}

impl Side<'_> {
    fn results(&self) -> &Results {
        self.own.selection.results
    }

    /// Its score in its reruns beside the other variant, by question.
    pub fn reruns(&self) -> BTreeMap<usize, Bounded> {
        let mut by_question: BTreeMap<usize, Vec<&Summary>> = BTreeMap::new();
        for trial in self.results().reruns_beside(self.own.selection.variant, self.other.selection.variant) {
            by_question.entry(trial.question).or_default().push(trial);
        }
        let score = |(question, trials): (usize, Vec<&Summary>)| {
            Some((question, Bounded::of(trials.iter().map(|trial| trial.score))?))
        };
        by_question.into_iter().filter_map(score).collect()
    }

    /// The questions on which its stored trials are biased, or seem to be.
    pub fn picked(&self, reruns: &BTreeMap<usize, Bounded>) -> BTreeSet<usize> {
        let chosen = |question: usize| {
            let (own, other) = (self.own.origin(question)?, self.other.origin(question)?);
            (own.pick != Pick::Blind || other.pick != Pick::Blind).then_some(Chosen { question, own, other })
        };
        let chosen: Vec<Chosen> = self.stored.questions().filter_map(chosen).collect();
        let is_shared = if chosen.is_empty() { Vec::new() } else { self.shared_questions() };
        let mut picked = BTreeSet::new();
        for picker in 0..self.results().variants.len() {
            let has_others =
                || self.results().of_variant(picker).iter().any(|trial| !is_shared[trial.question]);
            let questions = if self.has_picked_the_slice(picker) || self.has_picked_the_set(picker) {
                self.stored.questions().collect()
            } else if !chosen.is_empty() && has_others() {
                self.picked_by(picker, &chosen, reruns)
            } else {
                continue;
            };
            if !questions.is_empty() && self.alone_rests_on(picker) {
                picked.extend(questions);
            }
        }
        picked
    }

    /// For each question of the set, whether both sides have a trial on it. A variant with no other question
    /// picked none, which spares most pairs the test.
    fn shared_questions(&self) -> Vec<bool> {
        let results = self.results();
        let has = |side: &Scored, question| !results.cell(side.selection.variant, question).is_empty();
        (0..results.questions.len())
            .map(|question| has(self.own, question) && has(self.other, question))
            .collect()
    }

    /// Whether it has replies of `picker` that the other side has not.
    fn alone_rests_on(&self, picker: usize) -> bool {
        if picker == self.own.selection.variant {
            return true;
        }
        let picker = &self.results().variants[picker].variant;
        let [own, other] =
            [self.own, self.other].map(|side| side.selection.named().variant.stages_reused_from(picker));
        own.iter().any(|stage| !other.contains(stage))
    }

    /// Those of `chosen` that the trials of `picker` picked, or seem to have.
    fn picked_by(&self, picker: usize, chosen: &[Chosen], reruns: &BTreeMap<usize, Bounded>) -> Vec<usize> {
        let (results, is_itself) = (self.results(), picker == self.own.selection.variant);
        let Some(first) = chosen.first().filter(|_| picker != self.other.selection.variant) else {
            return Vec::new();
        };
        let scores = self.scores_of(picker, first.question);
        if scores
            .keys()
            .all(|&question| self.own.origin(question).is_some() && self.other.origin(question).is_some())
        {
            return Vec::new();
        }
        let (mut picked, mut by_hand) = (Vec::new(), BTreeSet::new());
        for Chosen { question, own, other } in chosen {
            let Some(stored) = results.cell(picker, *question).first() else { continue };
            let origins = if is_itself { vec![other] } else { vec![own, other] };
            for origin in origins.into_iter().filter(|origin| origin.pick != Pick::Blind) {
                let came_later =
                    stored.origin.began.zip(origin.began).is_some_and(|(stored, run)| stored >= run);
                if origin.pick == Pick::Outcome(results.variants[picker].id) || reruns.contains_key(question)
                {
                    picked.push(*question);
                } else if !came_later {
                    by_hand.insert(*question);
                }
            }
        }
        let (mut there, mut others) = (Vec::new(), Vec::new());
        for (question, score) in scores {
            if by_hand.contains(&question) { there.push(score) } else { others.push(score) }
        }
        if self.look_picked(&there, &others) {
            picked.extend(by_hand);
        }
        picked
    }

    /// A variant's score on each question of the slice that is held out if `like` is, and else is not.
    fn scores_of(&self, variant: usize, like: usize) -> BTreeMap<usize, f64> {
        let results = self.results();
        let is_held = |question: usize| is_held_out(&results.questions[question], results.held_out);
        let wanted = is_held(like);
        let cells = results.cells(variant);
        let cells = cells
            .filter(|cell| self.scope.has_question(cell[0].question) && is_held(cell[0].question) == wanted);
        cells.filter_map(|cell| Some((cell[0].question, mean_score(cell)?))).collect()
    }

    fn has_picked_the_slice(&self, picker: usize) -> bool {
        let picked = self.scope.slice.as_ref().and_then(|slice| slice.picked.as_ref());
        picked.is_some_and(|picked| picked.by.contains(&picker))
    }

    /// Whether `picker` scores otherwise here than on the rest of a larger set, as in a file of its failures. A set
    /// that is about as much harder for the other side is merely hard.
    fn has_picked_the_set(&self, picker: usize) -> bool {
        let results = self.results();
        let elsewhere = |variant: usize| &results.variants[variant].scores_elsewhere;
        let here = |variant: usize| -> Vec<f64> { results.cells(variant).filter_map(mean_score).collect() };
        if elsewhere(picker).is_empty() || !self.look_picked(&here(picker), elsewhere(picker)) {
            return false;
        }
        let gap =
            |variant: usize| Some((mean(here(variant))? - mean(elsewhere(variant).iter().copied())?).abs());
        gap(picker).zip(gap(self.other.selection.variant)).is_none_or(|(own, other)| own > 2.0 * other)
    }

    /// Whether the scores on the `chosen` questions are far from those on the `others`, or off by enough to have made
    /// the verdict that the stored trials give.
    fn look_picked(&self, chosen: &[f64], others: &[f64]) -> bool {
        let Some(shortfall) = Shortfall::of(chosen, others).filter(|shortfall| shortfall.is_notable()) else {
            return false;
        };
        if shortfall.is_far() {
            return true;
        }
        let test = paired(&self.stored.scores().1);
        let Some(Interval { low, high }) = test.interval.filter(|_| test.p < ALPHA) else { return false };
        let made_up = shortfall.size * chosen.len().min(test.n) as f64 / test.n as f64;
        let bias = if self.is_old { made_up } else { -made_up };
        if test.difference > 0.0 { bias > 0.0 && low <= bias } else { bias < 0.0 && high >= bias }
    }
}
