//! Which scores of two variants may be compared.
//!
//! On questions that were picked by a variant's stored trials, even a second run of that variant looks different.
//! There its [rerun](crate::trial::Rerun) is compared instead, and without one the question is left out.

use std::collections::{BTreeMap, BTreeSet};

use super::Scope;
use super::picking::Side;
use super::selection::{PerQuestion, Selection, Split};
use super::statistics::{ALPHA, Bounded, ErrorSides, Paired, paired};
use crate::trial::{Origin, Results};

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

    /// `None` unless the split has this variant.
    pub fn of(split: &Split<'a>, variant: usize) -> Option<Self> {
        Some(Self::new(split.selections.iter().find(|one| one.variant == variant)?.clone()))
    }

    /// `None` unless it has a trial on the question.
    pub fn origin(&self, question: usize) -> Option<Origin> {
        Some(self.on(question)?.origin)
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
        let old_side = Side { own: old, other: new, is_old: true, scope, stored: &stored };
        let new_side = Side { own: new, other: old, is_old: false, ..old_side };
        let mut pairing = stored.clone();
        for side in [old_side, new_side] {
            let reruns = side.reruns();
            pairing.replace(&side, &side.picked(&reruns), &reruns);
        }
        pairing
    }

    /// Puts one side's reruns in place of its stored trials on the `picked` questions.
    fn replace(&mut self, side: &Side, picked: &BTreeSet<usize>, reruns: &BTreeMap<usize, Bounded>) {
        let mut lacking = Vec::new();
        self.pairs.retain_mut(|pair| {
            if !picked.contains(&pair.question) {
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

    /// The questions that both have a trial on, even an error.
    pub fn questions(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().map(|pair| pair.question)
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
