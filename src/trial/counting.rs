//! Which trials count in a score, and how each question came to be run. Neither depends on how a trial turned out.
//!
//! A question counts the trials of the run that first ran the variant on it. Later samples count once every
//! question of the variant has them, so drawing more of the failures alone moves nothing.

use std::collections::{BTreeSet, HashMap};

use super::{Digest, Pick, Results, RunRecord, Summary, identity};
use crate::question::Question;

/// How one of a variant's questions came to be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Never `Unknown`: such a pick is taken for blind or by hand, as its questions look.
    pub pick: Pick,
    /// When its first run began, if the store says.
    pub began: Option<i64>,
}

/// One variant's trials on one question.
struct Cell<'a> {
    question: usize,
    trials: &'a [Summary],
    first_run: Option<&'a RunRecord>,
}

impl Results {
    /// Sets `is_counted` and `origin` in every trial.
    pub fn decide_what_counts(&mut self) {
        let decisions: Vec<_> = (0..self.variants.len()).flat_map(|variant| self.decide(variant)).collect();
        for (trial, (is_counted, origin)) in self.trials.iter_mut().zip(decisions) {
            trial.is_counted = is_counted;
            trial.origin = origin;
        }
    }

    fn is_finished(&self, run: &RunRecord) -> bool {
        self.trials_done(run) == self.trials_asked(run)
    }

    /// The trials that `run` asked for.
    pub fn trials_asked(&self, run: &RunRecord) -> usize {
        run.questions
            .iter()
            .map(|&question| run.samples as usize * self.rotations(run.variant, question))
            .sum()
    }

    /// Of the trials that `run` asked for, those that are stored.
    pub fn trials_done(&self, run: &RunRecord) -> usize {
        let trials = run.questions.iter().flat_map(|&question| self.cell(run.variant, question));
        trials.filter(|trial| trial.sample < run.samples).count()
    }

    /// The most samples that a finished, blind run of the variant asked for on all of `questions` that it has.
    pub fn samples_asked_on(&self, variant: usize, questions: &[usize]) -> u32 {
        let runs = self.runs.iter().filter(|run| run.variant == variant && run.samples > 1);
        let has_all = |run: &&RunRecord| {
            questions.iter().all(|&one| run.has(one) || self.cell(variant, one).is_empty())
        };
        let blind = runs.filter(|run| run.pick == Pick::Blind && !run.is_of_other_set).filter(has_all);
        blind.filter(|run| self.is_finished(run)).map(|run| run.samples).max().unwrap_or(0)
    }

    fn rotations(&self, variant: usize, question: usize) -> usize {
        self.questions[question].arrangements(self.variants[variant].variant.order).max(1) as usize
    }

    /// For each of the variant's trials, whether it counts, and the origin of its question.
    fn decide(&self, variant: usize) -> Vec<(bool, Origin)> {
        let runs: HashMap<Digest, &RunRecord> =
            self.runs.iter().filter(|run| run.variant == variant).map(|run| (run.id, run)).collect();
        let cells = self.cells(variant);
        let cells: Vec<Cell> = cells
            .map(|trials| Cell {
                question: trials[0].question,
                trials,
                first_run: trials[0].run.and_then(|id| runs.get(&id).copied()),
            })
            .collect();
        let blind_runs: Vec<&RunRecord> =
            runs.values().copied().filter(|run| run.pick == Pick::Blind).collect();
        let finished: Vec<&RunRecord> =
            blind_runs.iter().copied().filter(|run| self.is_finished(run)).collect();
        let for_all: Vec<&RunRecord> =
            finished.iter().copied().filter(|run| covers_earlier_questions(run, &cells)).collect();
        let origins = self.origins(variant, &cells, &blind_runs, &finished);

        let whole_samples = |cell: &Cell| {
            samples(cell.trials)
                .filter(|sample| sample.len() == self.rotations(variant, cell.question))
                .count()
        };
        let mut shared_by_all = cells.iter().map(whole_samples).min().unwrap_or(0);
        if !self.variants[variant].scores_elsewhere.is_empty() {
            // The variant has further questions, which need not have as many.
            shared_by_all = shared_by_all.min(1);
        }
        let unrecorded =
            |cell: &Cell| samples(cell.trials).filter(|sample| sample[0].run == cell.trials[0].run).count();
        let shared_by_unrecorded = cells.iter().filter(|cell| cell.first_run.is_none()).map(unrecorded).min();

        let mut decisions = Vec::new();
        for (cell, origin) in cells.iter().zip(origins) {
            let first_samples = match cell.first_run {
                Some(_) => shared_by_all,
                None => shared_by_all.max(shared_by_unrecorded.unwrap_or(0)),
            };
            let asked_for_all =
                for_all.iter().filter(|run| run.has(cell.question)).map(|run| run.samples).max();
            for (rank, sample) in samples(cell.trials).enumerate() {
                for trial in sample {
                    let is_counted = rank < first_samples
                        || trial.sample < asked_for_all.unwrap_or(0)
                        || cell.first_run.is_some_and(|run| trial.run == Some(run.id));
                    decisions.push((is_counted, origin));
                }
            }
        }
        decisions
    }

    /// One for each cell. `finished` are those of the `blind_runs` whose every trial is stored.
    fn origins(
        &self,
        variant: usize,
        cells: &[Cell],
        blind_runs: &[&RunRecord],
        finished: &[&RunRecord],
    ) -> Vec<Origin> {
        let is_unknown = |cell: &&Cell| match cell.first_run {
            Some(run) => run.pick == Pick::Unknown || (run.pick == Pick::Blind && run.is_of_other_set),
            None => true,
        };
        let unknown: Vec<usize> = cells.iter().filter(is_unknown).map(|cell| cell.question).collect();
        let unknown_pick = if self.looks_blind(variant, &unknown) { Pick::Blind } else { Pick::Hand };
        let first_pick = |cell: &Cell| match cell.first_run {
            Some(run) if !is_unknown(&cell) => run.pick,
            _ => unknown_pick,
        };
        // Until it is finished, a run that fills in around picked questions has only added their opposites.
        let fills_in = |run: &&&RunRecord| {
            cells.iter().any(|cell| run.has(cell.question) && first_pick(cell) != Pick::Blind)
        };
        let filling_in: Vec<Digest> = blind_runs.iter().filter(fills_in).map(|run| run.id).collect();

        let origin = |cell: &Cell| {
            let pick = if finished.iter().any(|run| !run.is_of_other_set && run.has(cell.question)) {
                Pick::Blind
            } else if cell.first_run.is_some_and(|run| filling_in.contains(&run.id)) {
                Pick::Hand
            } else {
                first_pick(cell)
            };
            Origin {
                pick,
                began: cell.first_run.filter(|run| run.pick != Pick::Unknown).map(|run| run.began),
            }
        };
        cells.iter().map(origin).collect()
    }

    /// Whether `chosen`, which ascend, are what `--subject`, `--type`, `--limit` or `--random` would give.
    fn looks_blind(&self, variant: usize, chosen: &[usize]) -> bool {
        let kind_of = |question: &'_ Question| (question.subject.clone(), question.kind.name());
        let (subjects, types): (BTreeSet<_>, BTreeSet<_>) =
            chosen.iter().map(|&index| kind_of(&self.questions[index])).unzip();
        let is_alike = |&index: &usize| {
            let question = &self.questions[index];
            subjects.contains(&question.subject) && types.contains(question.kind.name())
        };
        let mut pool: Vec<usize> = (0..self.questions.len()).filter(is_alike).collect();
        if pool.starts_with(chosen) {
            return true;
        }
        let seed = self.variants[variant].variant.seed;
        pool.sort_by_cached_key(|&index| identity::random_rank(&self.questions[index], seed));
        pool[..chosen.len()].iter().all(|index| chosen.binary_search(index).is_ok())
    }
}

impl RunRecord {
    fn has(&self, question: usize) -> bool {
        self.questions.binary_search(&question).is_ok()
    }
}

/// Whether `run` asked for every question that the variant had when it began.
fn covers_earlier_questions(run: &RunRecord, cells: &[Cell]) -> bool {
    let is_later = |cell: &Cell| cell.first_run.is_some_and(|first| first.began > run.began);
    cells.iter().all(|cell| run.has(cell.question) || is_later(cell))
}

/// The rotations of each sample of one question.
fn samples(trials: &[Summary]) -> impl Iterator<Item = &[Summary]> {
    trials.chunk_by(|a, b| a.sample == b.sample)
}
