//! Which scores of two variants may be compared.
//!
//! On questions that were picked by a variant's stored trials, even a second run of that variant looks different.
//! There its [rerun](crate::trial::Rerun) is compared instead, and without one the question is left out.

use std::collections::BTreeMap;

use super::Scope;
use super::selection::{PerQuestion, Selection, mean_score};
use super::statistics::{ALPHA, Bounded, ErrorSides, Paired, Shortfall, paired};
use crate::trial::{Origin, Pick, Results, Summary};

/// So many questions that were not picked make a comparison, however many others were.
const ENOUGH_UNPICKED: usize = 20;

/// A selection with its scores, so that they are worked out once for all its pairs.
pub struct Scored<'a> {
    pub selection: Selection<'a>,
    pub scores: PerQuestion,
    /// Every question with a gold answer that it has a trial on, even an error. They ascend.
    asked: Vec<Asked>,
}

#[derive(Clone, Copy)]
struct Asked {
    question: usize,
    score: Bounded,
    origin: Origin,
}

impl<'a> Scored<'a> {
    pub fn new(selection: Selection<'a>) -> Self {
        let results = selection.results;
        let asked = |group: Selection| {
            let first = group.trials().next()?;
            results.questions[first.question].gold.as_ref()?;
            let scores: Vec<Option<f64>> = group.trials().map(|trial| trial.score).collect();
            Some(Asked {
                question: first.question,
                score: Bounded::of(scores.into_iter())?,
                origin: first.origin,
            })
        };
        let asked = selection.groups(|trial| trial.question).filter_map(asked).collect();
        Self { scores: selection.scores(), asked, selection }
    }

    fn on(&self, question: usize) -> Option<&Asked> {
        let index = self.asked.binary_search_by_key(&question, |asked| asked.question).ok()?;
        Some(&self.asked[index])
    }
}

/// Questions on which a variant's stored trials cannot be compared, and it has no rerun.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lack {
    /// An index into `Results::variants`, as is `beside`.
    pub variant: usize,
    pub beside: usize,
    pub questions: Vec<usize>,
}

/// Why a comparison has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untested {
    NothingShared,
    Picked,
    /// They fall mostly on one side, and the verdict would not survive them.
    UnevenErrors,
}

/// Both variants on one question.
#[derive(Clone, Copy)]
struct Pair {
    question: usize,
    old: Bounded,
    new: Bounded,
}

#[derive(Clone)]
pub struct Pairing {
    pairs: Vec<Pair>,
    /// On how many questions a rerun is compared in place of stored trials.
    pub reruns: usize,
    pub lacks: Vec<Lack>,
}

impl Pairing {
    pub fn new(old: &Scored, new: &Scored, scope: &Scope) -> Self {
        let pair = |asked: &Asked| {
            Some(Pair { question: asked.question, old: asked.score, new: new.on(asked.question)?.score })
        };
        let stored =
            Self { pairs: old.asked.iter().filter_map(pair).collect(), reruns: 0, lacks: Vec::new() };
        let old_side = Side { own: old, other: new, scope, is_old: true };
        let new_side = Side { own: new, other: old, scope, is_old: false };
        let mut pairing = stored.clone();
        for side in [old_side, new_side] {
            let reruns = side.reruns();
            let picked = side.picked(&stored, &reruns);
            pairing.replace(&side, &picked, &reruns);
        }
        pairing
    }

    /// Puts one side's reruns in place of its stored trials on the `picked` questions, which ascend.
    fn replace(&mut self, side: &Side, picked: &[usize], reruns: &BTreeMap<usize, Bounded>) {
        let mut lacking = Vec::new();
        self.pairs.retain_mut(|pair| {
            if picked.binary_search(&pair.question).is_err() {
                return true;
            }
            let Some(&rerun) = reruns.get(&pair.question) else {
                lacking.push(pair.question);
                return false;
            };
            *(if side.is_old { &mut pair.old } else { &mut pair.new }) = rerun;
            self.reruns += 1;
            true
        });
        if !lacking.is_empty() {
            let (variant, beside) = (side.own.selection.variant, side.other.selection.variant);
            self.lacks.push(Lack { variant, beside, questions: lacking });
        }
    }

    /// The questions that both have a score for, each with the old and the new score.
    pub fn scores(&self) -> (Vec<usize>, Vec<(f64, f64)>) {
        self.pairs.iter().filter_map(|pair| Some((pair.question, pair.old.seen.zip(pair.new.seen)?))).unzip()
    }

    /// Drops the scores on questions other than `kept`, which ascend. Its own errors still weigh on the verdict.
    pub fn keep_to(&mut self, kept: &[usize]) {
        let is_error = |pair: &Pair| pair.old.seen.is_none() || pair.new.seen.is_none();
        self.pairs.retain(|pair| is_error(pair) || kept.binary_search(&pair.question).is_ok());
    }

    /// The questions that are left out for want of a rerun.
    pub fn left_out(&self) -> usize {
        self.lacks.iter().map(|lack| lack.questions.len()).sum()
    }

    pub fn is_picked(&self) -> bool {
        self.pairs.len() < self.left_out().min(ENOUGH_UNPICKED)
    }

    pub fn errors(&self) -> ErrorSides {
        let mut errors = ErrorSides::default();
        self.pairs.iter().for_each(|pair| errors.add(pair.old, pair.new));
        errors
    }

    pub fn test(&self) -> Result<Paired, Untested> {
        let (_, scores) = self.scores();
        if self.is_picked() {
            return Err(Untested::Picked);
        }
        if scores.is_empty() {
            return Err(Untested::NothingShared);
        }
        let test = paired(&scores);
        if test.p < ALPHA && self.errors().are_uneven() {
            let is_gain = test.difference > 0.0;
            let against = |pair: &Pair| {
                if is_gain { (pair.old.most, pair.new.least) } else { (pair.old.least, pair.new.most) }
            };
            let worst = paired(&self.pairs.iter().map(against).collect::<Vec<_>>());
            if worst.p >= ALPHA || (worst.difference > 0.0) != is_gain {
                return Err(Untested::UnevenErrors);
            }
        }
        Ok(test)
    }
}

/// One variant of a pair, whose stored trials may have picked the questions.
struct Side<'a> {
    own: &'a Scored<'a>,
    other: &'a Scored<'a>,
    scope: &'a Scope,
    is_old: bool,
}

impl Side<'_> {
    fn results(&self) -> &Results {
        self.own.selection.results
    }

    /// Its score in its reruns beside the other variant, by question.
    fn reruns(&self) -> BTreeMap<usize, Bounded> {
        let (own, other) = (self.own.selection.variant, self.other.selection.variant);
        let mut by_question: BTreeMap<usize, Vec<&Summary>> = BTreeMap::new();
        for trial in self.results().reruns_beside(own, other) {
            by_question.entry(trial.question).or_default().push(trial);
        }
        let score = |(question, trials): (usize, Vec<&Summary>)| {
            Some((question, Bounded::of(trials.iter().map(|trial| trial.score))?))
        };
        by_question.into_iter().filter_map(score).collect()
    }

    /// The questions, ascending, that its stored trials picked or seem to have picked.
    fn picked(&self, stored: &Pairing, reruns: &BTreeMap<usize, Bounded>) -> Vec<usize> {
        if self.has_picked_the_slice() || self.has_picked_the_set(stored) {
            return stored.pairs.iter().map(|pair| pair.question).collect();
        }
        let itself = Pick::Outcome(self.own.selection.named().id);
        let is_on_all = self.own.asked.iter().all(|own| self.other.on(own.question).is_some());
        let (mut picked, mut by_hand) = (Vec::new(), Vec::new());
        for own in &self.own.asked {
            let Some(other) = self.other.on(own.question) else { continue };
            let came_later =
                own.origin.began.zip(other.origin.began).is_some_and(|(own, other)| own >= other);
            if own.origin.pick == itself {
                // A bundle of its failures holds no others to show that they were picked.
                picked.push(own.question);
            } else if is_on_all || other.origin.pick == Pick::Blind {
                continue;
            } else if other.origin.pick == itself || reruns.contains_key(&own.question) {
                picked.push(own.question);
            } else if !came_later {
                by_hand.push(own.question);
            }
        }
        let (mut chosen, mut others) = (Vec::new(), Vec::new());
        for (question, &score) in self.own.scores.questions.iter().zip(&self.own.scores.values) {
            if by_hand.binary_search(question).is_ok() { chosen.push(score) } else { others.push(score) }
        }
        if self.look_picked(&chosen, &others, stored) {
            picked.extend(by_hand);
            picked.sort_unstable();
        }
        picked
    }

    /// Whether it scores otherwise here than on the rest of a larger set that it ran on, as in a file of its failures.
    fn has_picked_the_set(&self, stored: &Pairing) -> bool {
        let (own, other, runs) =
            (self.own.selection.variant, self.other.selection.variant, &self.results().runs);
        let is_shared = |id| runs.iter().any(|run| run.id == id && run.variant == other);
        let larger =
            runs.iter().filter(|run| run.variant == own && run.is_of_other_set && !is_shared(run.id));
        let elsewhere: Vec<f64> = larger.flat_map(|run| run.scores_elsewhere.iter().copied()).collect();
        if elsewhere.is_empty() {
            return false;
        }
        let cells = self.results().of_variant(own).chunk_by(|a, b| a.question == b.question);
        self.look_picked(&cells.filter_map(mean_score).collect::<Vec<_>>(), &elsewhere, stored)
    }

    /// A slice that a third variant picked counts against the old side, which may share calls with that one.
    fn has_picked_the_slice(&self) -> bool {
        let Some(picked) = self.scope.slice.as_ref().and_then(|slice| slice.picked.as_ref()) else {
            return false;
        };
        let has_picked = |side: &Scored| picked.by.contains(&side.selection.variant);
        has_picked(self.own) || (self.is_old && !has_picked(self.other))
    }

    /// Whether its scores on the `chosen` questions are far from those on the `others`, or off by enough to have made
    /// the verdict that the stored trials give.
    fn look_picked(&self, chosen: &[f64], others: &[f64], stored: &Pairing) -> bool {
        let Some(shortfall) = Shortfall::of(chosen, others).filter(|shortfall| shortfall.is_notable()) else {
            return false;
        };
        if shortfall.is_far() {
            return true;
        }
        let test = paired(&stored.scores().1);
        let Some((low, high)) = test.interval.filter(|_| test.p < ALPHA) else { return false };
        let made_up = shortfall.size * chosen.len().min(test.n) as f64 / test.n as f64;
        let bias = if self.is_old { made_up } else { -made_up };
        if test.difference > 0.0 { bias > 0.0 && low <= bias } else { bias < 0.0 && high >= bias }
    }
}

impl Lack {
    /// The command that makes the missing reruns, quoted for a POSIX shell.
    pub fn command(&self, results: &Results, scope: &Scope) -> String {
        let name = |variant: usize| results.variants[variant].name.as_str();
        let mut words = vec!["sot", "rerun", "--set", &results.set];
        words.extend(["--variant", name(self.variant), "--beside", name(self.beside)]);
        if let Some(picked) = scope.slice.as_ref().and_then(|slice| slice.picked.as_ref()) {
            words.extend(["--filter", &picked.query]);
        }
        shlex::try_join(words).unwrap_or_default()
    }
}
