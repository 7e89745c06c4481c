//! Which scores of two variants may be compared.
//!
//! On questions that were picked by a variant's stored trials, even a second run of that variant looks different.
//! There its [rerun](crate::trial::Rerun) is compared instead, and without one the question is left out.

use std::collections::BTreeMap;

use super::Scope;
use super::selection::{PerQuestion, Selection};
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
    /// Its trials were run on another set, which shares the question.
    is_from_other_set: bool,
}

impl<'a> Scored<'a> {
    pub fn new(selection: Selection<'a>) -> Self {
        let results = selection.results;
        let other_sets: Vec<_> =
            results.runs.iter().filter(|run| run.is_of_other_set).map(|run| run.id).collect();
        let asked = |group: Selection| {
            let first = group.trials().next()?;
            results.questions[first.question].gold.as_ref()?;
            let scores: Vec<Option<f64>> = group.trials().map(|trial| trial.score).collect();
            Some(Asked {
                question: first.question,
                score: Bounded::of(scores.into_iter())?,
                origin: first.origin,
                is_from_other_set: first.run.is_some_and(|run| other_sets.contains(&run)),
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
        if self.has_picked_the_slice() {
            return stored.pairs.iter().map(|pair| pair.question).collect();
        }
        let (itself, passed_over) = (Pick::Outcome(self.own.selection.named().id), self.passed_over());
        let (mut picked, mut by_hand) = (Vec::new(), Vec::new());
        for own in &self.own.asked {
            let Some(other) = self.other.on(own.question) else { continue };
            let came_later =
                own.origin.began.zip(other.origin.began).is_some_and(|(own, other)| own >= other);
            let is_blind = other.origin.pick == Pick::Blind && !own.is_from_other_set;
            if own.origin.pick == itself {
                // A bundle of its failures holds no others to show that they were picked.
                picked.push(own.question);
            } else if passed_over.is_empty() || is_blind {
                continue;
            } else if other.origin.pick == itself || reruns.contains_key(&own.question) {
                picked.push(own.question);
            } else if !came_later {
                by_hand.push(own);
            }
        }
        let scores: Vec<f64> = by_hand.iter().filter_map(|asked| asked.score.seen).collect();
        if let Some(shortfall) = Shortfall::of(&scores, &passed_over)
            && (shortfall.is_far() || self.could_explain(shortfall, scores.len(), stored))
        {
            picked.extend(by_hand.iter().map(|asked| asked.question));
            picked.sort_unstable();
        }
        picked
    }

    /// A slice that a third variant picked counts against the old side, which may share calls with that one.
    fn has_picked_the_slice(&self) -> bool {
        let Some(picked) = self.scope.slice.as_ref().and_then(|slice| slice.picked.as_ref()) else {
            return false;
        };
        let has_picked = |side: &Scored| picked.by.contains(&side.selection.variant);
        has_picked(self.own) || (self.is_old && !has_picked(self.other))
    }

    /// Its scores on the questions that the other variant was not run on, in this set or beyond it.
    fn passed_over(&self) -> Vec<f64> {
        let here = self.own.asked.iter().filter(|asked| self.other.on(asked.question).is_none());
        let runs_of = |side: &Scored| {
            let variant = side.selection.variant;
            self.results().runs.iter().filter(move |run| run.variant == variant)
        };
        let is_shared = |id| runs_of(self.other).any(|run| run.id == id);
        let elsewhere = runs_of(self.own).filter(|run| run.is_of_other_set && !is_shared(run.id));
        let elsewhere = elsewhere.flat_map(|run| run.scores_elsewhere.iter().copied());
        here.filter_map(|asked| asked.score.seen).chain(elsewhere).collect()
    }

    /// Whether the stored trials give a verdict that a shortfall on `questions` of them would be enough to make.
    fn could_explain(&self, shortfall: Shortfall, questions: usize, stored: &Pairing) -> bool {
        if !shortfall.is_notable() {
            return false;
        }
        let test = paired(&stored.scores().1);
        let Some((low, high)) = test.interval.filter(|_| test.p < ALPHA) else { return false };
        let made_up = shortfall.size * questions as f64 / test.n as f64;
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
