//! Which scores of two variants may be compared.
//!
//! On questions that were picked by a variant's stored trials, even a second run of that variant looks different.
//! There its [rerun](crate::trial::Rerun) is compared instead, and without a rerun the question is left out.

use std::collections::BTreeMap;

use super::picking::PairedSide;
use super::split::Split;
use super::statistics::{ALPHA, Bounded, ErrorSides, Paired, mean, paired};
use super::variant_trials::{PerQuestion, VariantTrials};
use crate::trial::Origin;

/// This many questions that were not picked make a comparison, however many others were picked.
const ENOUGH_UNPICKED: usize = 20;

/// A variant's trials with their scores, which are worked out once for all its pairings.
#[derive(Clone)]
pub struct ScoredTrials<'a> {
    pub trials: VariantTrials<'a>,
    pub scores: PerQuestion,
    /// Every question that has a gold answer and a trial, even an error, in ascending order.
    asked: Vec<AskedQuestion>,
}

#[derive(Clone)]
pub struct AskedQuestion {
    question: usize,
    score: Bounded,
    pub origin: Origin,
}

impl<'a> ScoredTrials<'a> {
    pub fn new(trials: VariantTrials<'a>) -> Self {
        let all = &trials.results.trials;
        let mut asked = Vec::new();
        for chunk in trials.indices.chunk_by(|&a, &b| all[a].question == all[b].question) {
            let first = &all[chunk[0]];
            if trials.results.questions[first.question].gold.is_some()
                && let Some(mut score) = Bounded::of(chunk.iter().map(|&index| all[index].score))
            {
                // Like an error, an unsettled trial might have been right, and no verdict may rest on its 0.
                score.most += chunk.iter().filter(|&&index| all[index].is_unsettled).count() as f64
                    / chunk.len() as f64;
                asked.push(AskedQuestion { question: first.question, score, origin: first.origin });
            }
        }
        Self { scores: trials.scores(), asked, trials }
    }

    /// Returns `None` unless the question has a gold answer and a trial.
    pub fn asked(&self, question: usize) -> Option<&AskedQuestion> {
        let index = self.asked.binary_search_by_key(&question, |asked| asked.question).ok()?;
        Some(&self.asked[index])
    }
}

/// Questions on which the stored trials of `variant` cannot be compared with those of `beside`, and no rerun is stored.
/// Both variants are indices into `Results::variants`.
#[derive(Clone)]
pub struct MissingReruns {
    pub variant: usize,
    pub beside: usize,
    pub questions: Vec<usize>,
}

/// Why a comparison has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untested {
    NothingShared,
    Picked,
    /// The errors fall mostly on one side, and could account for the verdict.
    UnevenErrors,
}

/// Both variants' scores on one question.
#[derive(Clone, Copy)]
pub struct Pair<Score> {
    pub question: usize,
    pub old: Score,
    pub new: Score,
}

impl Pair<Bounded> {
    /// The mean of `pairs`, which all stand for one `question`.
    fn mean(question: usize, pairs: &[Self]) -> Self {
        if let [only] = pairs {
            return Self { question, ..*only };
        }
        let mean_of = |side: fn(&Self) -> Bounded| {
            // A pair with an error on one side says nothing of the difference.
            let whole = pairs.iter().filter(|pair| pair.old.seen.is_some() && pair.new.seen.is_some());
            Bounded {
                seen: mean(whole.filter_map(|pair| side(pair).seen)),
                least: mean(pairs.iter().map(|pair| side(pair).least)).unwrap_or(0.0),
                most: mean(pairs.iter().map(|pair| side(pair).most)).unwrap_or(1.0),
            }
        };
        Self { question, old: mean_of(|pair| pair.old), new: mean_of(|pair| pair.new) }
    }
}

/// The scores of an old and a new variant, question by question, on which a comparison rests.
#[derive(Clone, Default)]
pub struct Pairing {
    pairs: Vec<Pair<Bounded>>,
    /// On how many questions a rerun is compared in place of stored trials.
    pub reruns: usize,
    pub missing: Vec<MissingReruns>,
}

impl Pairing {
    pub fn new(old: &ScoredTrials, new: &ScoredTrials, split: &Split) -> Self {
        let mut stored = Self::default();
        for &AskedQuestion { question, score, .. } in &old.asked {
            if let Some(asked) = new.asked(question) {
                stored.pairs.push(Pair { question, old: score, new: asked.score });
            }
        }
        let mut pairing = stored.clone();
        pairing.use_reruns(&PairedSide { own: old, other: new, is_old: true, split, stored: &stored });
        pairing.use_reruns(&PairedSide { own: new, other: old, is_old: false, split, stored: &stored });
        for pair in &mut pairing.pairs {
            pair.question = split.results.counts_as(pair.question);
        }
        pairing.pairs.sort_by_key(|pair| pair.question);
        let repeats = pairing.pairs.chunk_by(|a, b| a.question == b.question);
        pairing.pairs = repeats.map(|pairs| Pair::mean(pairs[0].question, pairs)).collect();
        pairing
    }

    /// Pools `pairings`, each with its split's key of every question. A question then has the mean of its scores in
    /// all the pairings, and so counts once however many models have answered it.
    pub fn pooled<'a, Key: Ord + 'a>(pairings: impl Iterator<Item = (&'a Self, &'a [Key])>) -> Self {
        let mut by_question: BTreeMap<&Key, Vec<Pair<Bounded>>> = BTreeMap::new();
        for (pairing, keys) in pairings {
            for pair in &pairing.pairs {
                by_question.entry(&keys[pair.question]).or_default().push(*pair);
            }
        }
        let means =
            by_question.into_values().enumerate().map(|(question, pairs)| Pair::mean(question, &pairs));
        Self { pairs: means.collect(), ..Self::default() }
    }

    /// Puts one side's reruns in place of its biased trials, and leaves out the questions where it has no rerun.
    fn use_reruns(&mut self, side: &PairedSide) {
        let reruns = side.rerun_scores();
        let picked = side.picked_questions(&reruns);
        let mut missing = Vec::new();
        for pair in self.pairs.iter_mut().filter(|pair| picked.contains(&pair.question)) {
            let Some(&rerun) = reruns.get(&pair.question) else {
                missing.push(pair.question);
                continue;
            };
            let score = if side.is_old { &mut pair.old } else { &mut pair.new };
            *score = rerun;
            self.reruns += 1;
        }
        if !missing.is_empty() {
            self.pairs.retain(|pair| missing.binary_search(&pair.question).is_err());
            let (variant, beside) = (side.own.trials.variant_index, side.other.trials.variant_index);
            self.missing.push(MissingReruns { variant, beside, questions: missing });
        }
    }

    /// The questions on which both variants have a trial, even an error.
    pub fn questions(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().map(|pair| pair.question)
    }

    /// The scores on the questions where both variants have a score.
    pub fn scores(&self) -> impl Iterator<Item = Pair<f64>> {
        let pairs = self.pairs.iter();
        pairs.filter_map(|pair| {
            Some(Pair { question: pair.question, old: pair.old.seen?, new: pair.new.seen? })
        })
    }

    /// Drops the scores on all but the `kept` questions, which must ascend. Errors stay, to weigh on the verdict.
    pub fn keep_to(&mut self, kept: &[usize]) {
        self.pairs.retain(|pair| {
            pair.old.seen.is_none() || pair.new.seen.is_none() || kept.binary_search(&pair.question).is_ok()
        });
    }

    /// How many questions are left out for want of a rerun.
    pub fn left_out(&self) -> usize {
        self.missing.iter().map(|missing| missing.questions.len()).sum()
    }

    /// Whether so many questions are left out that the rest make no comparison.
    pub fn is_picked(&self) -> bool {
        self.pairs.len() < self.left_out().min(ENOUGH_UNPICKED)
    }

    pub fn errors(&self) -> ErrorSides {
        let mut errors = ErrorSides::default();
        for pair in &self.pairs {
            errors.add(pair.old, pair.new);
        }
        errors
    }

    /// Tests the scores as they are, whether or not the result can be trusted.
    pub fn unchecked_test(&self) -> Paired {
        paired(&self.scores().map(|pair| (pair.old, pair.new)).collect::<Vec<_>>())
    }

    pub fn test(&self) -> Result<Paired, Untested> {
        if self.is_picked() {
            return Err(Untested::Picked);
        }
        let test = self.unchecked_test();
        if test.n == 0 {
            return Err(Untested::NothingShared);
        }
        if test.p < ALPHA && self.errors().are_uneven() && !self.survives_errors(test) {
            return Err(Untested::UnevenErrors);
        }
        Ok(test)
    }

    /// Whether the verdict of `test` would stand if every error had gone against it.
    fn survives_errors(&self, test: Paired) -> bool {
        let is_gain = test.difference > 0.0;
        let against = |Pair { old, new, .. }: &Pair<Bounded>| {
            if is_gain { (old.most, new.least) } else { (old.least, new.most) }
        };
        let worst = paired(&self.pairs.iter().map(against).collect::<Vec<_>>());
        worst.p < ALPHA && (worst.difference > 0.0) == is_gain
    }
}

impl MissingReruns {
    /// The command that makes the reruns, quoted for a POSIX shell.
    pub fn command(&self, split: &Split) -> String {
        let name = |variant: usize| split.results.variants[variant].name.as_str();
        let mut words = vec!["sot", "rerun", "--set", &split.results.set];
        words.extend(["--variant", name(self.variant), "--beside", name(self.beside)]);
        if let Some(picked) = split.scope.picked() {
            words.extend(["--filter", &picked.query]);
        }
        shlex::try_join(words).unwrap_or_default()
    }
}
