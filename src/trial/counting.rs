//! Which trials count in a score, and how each question came to be run. Neither depends on how a trial turned out.
//!
//! A question counts the trials of the run that first ran the variant on it. Later samples count once every
//! question of the variant has them, so drawing more of the failures alone moves nothing.

use std::collections::{BTreeSet, HashMap};

use super::{Digest, Pick, Results, RunRecord, Summary, identity};

/// How one of a variant's questions came to be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Never `Unknown`: such a pick is taken for blind or by hand, as its questions look.
    pub pick: Pick,
    /// When the question's first run began, if the store says.
    pub began: Option<i64>,
}

/// One variant's trials on one question.
struct Cell<'a> {
    question: usize,
    trials: &'a [Summary],
    first_run: Option<&'a RunRecord>,
}

impl Cell<'_> {
    /// How the first run picked the question, if the store says so for this set.
    fn known_pick(&self) -> Option<Pick> {
        let run = self.first_run?;
        match run.pick {
            Pick::Unknown => None,
            Pick::Blind if run.is_of_other_set => None,
            pick => Some(pick),
        }
    }
}

struct Decision {
    is_counted: bool,
    origin: Origin,
}

impl Results {
    /// Sets `repeats`, and `is_counted` and `origin` in every trial.
    pub fn decide_what_counts(&mut self) {
        self.repeats = crate::question::repeats(self.questions.iter().map(|question| &**question));
        let decisions: Vec<_> = (0..self.variants.len()).flat_map(|variant| self.decide(variant)).collect();
        for (trial, decision) in self.trials.iter_mut().zip(decisions) {
            trial.is_counted = decision.is_counted;
            trial.origin = decision.origin;
        }
    }

    fn is_finished(&self, run: &RunRecord) -> bool {
        self.trials_done(run) == self.trials_asked(run)
    }

    /// The number of trials that `run` asked for.
    pub fn trials_asked(&self, run: &RunRecord) -> usize {
        let rotations: usize =
            run.questions.iter().map(|&question| self.rotations(run.variant, question)).sum();
        rotations * run.samples as usize
    }

    /// The number of stored trials among those that `run` asked for.
    pub fn trials_done(&self, run: &RunRecord) -> usize {
        let trials = run.questions.iter().flat_map(|&question| self.cell(run.variant, question));
        trials.filter(|trial| trial.sample < run.samples).count()
    }

    /// The most samples that a finished, blind run asked for on all of `questions` on which the variant has trials.
    pub fn samples_asked_on(&self, variant: usize, questions: &[usize]) -> u32 {
        let mut most = 0;
        for run in self.runs.iter().filter(|run| run.variant == variant && run.samples > 1) {
            let is_blind = run.pick == Pick::Blind && !run.is_of_other_set;
            let is_covered = |&question: &usize| run.has(question) || self.cell(variant, question).is_empty();
            if is_blind && questions.iter().all(is_covered) && self.is_finished(run) {
                most = most.max(run.samples);
            }
        }
        most
    }

    fn rotations(&self, variant: usize, question: usize) -> usize {
        self.questions[question].arrangements(self.variants[variant].variant.order).max(1) as usize
    }

    /// Decides on each of the variant's trials, in their order.
    fn decide(&self, variant: usize) -> Vec<Decision> {
        let runs: HashMap<Digest, &RunRecord> =
            self.runs.iter().filter(|run| run.variant == variant).map(|run| (run.id, run)).collect();
        let mut cells = Vec::new();
        for trials in self.cells(variant) {
            let first_run = trials[0].run.and_then(|id| runs.get(&id).copied());
            cells.push(Cell { question: trials[0].question, trials, first_run });
        }
        let blind_runs: Vec<&RunRecord> =
            runs.values().copied().filter(|run| run.pick == Pick::Blind).collect();
        let finished: Vec<&RunRecord> =
            blind_runs.iter().copied().filter(|run| self.is_finished(run)).collect();
        let for_all: Vec<&RunRecord> =
            finished.iter().copied().filter(|run| covers_earlier_questions(run, &cells)).collect();
        let origins = self.origins(variant, &cells, &blind_runs, &finished);

        let whole_samples = |cell: &Cell| {
            let rotations = self.rotations(variant, cell.question);
            samples(cell.trials).filter(|sample| sample.len() == rotations).count()
        };
        let mut shared_by_all = cells.iter().map(whole_samples).min().unwrap_or(0);
        if !self.variants[variant].scores_elsewhere.is_empty() {
            // The variant has further questions, which need not have as many.
            shared_by_all = shared_by_all.min(1);
        }
        // Where the store has no record of the first run, as many samples count as all such questions have.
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
                    decisions.push(Decision { is_counted, origin });
                }
            }
        }
        decisions
    }

    /// The origin of each cell. `finished` are the `blind_runs` whose every trial is stored.
    fn origins(
        &self,
        variant: usize,
        cells: &[Cell],
        blind_runs: &[&RunRecord],
        finished: &[&RunRecord],
    ) -> Vec<Origin> {
        let unknown: Vec<usize> =
            cells.iter().filter(|cell| cell.known_pick().is_none()).map(|cell| cell.question).collect();
        let guessed_pick = if self.looks_blind(variant, &unknown) { Pick::Blind } else { Pick::Hand };
        let first_pick = |cell: &Cell| cell.known_pick().unwrap_or(guessed_pick);
        // Until it is finished, a run that fills in around picked questions has only added their opposites.
        let fills_in = |run: &RunRecord| {
            cells.iter().any(|cell| run.has(cell.question) && first_pick(cell) != Pick::Blind)
        };
        let filling_in: Vec<Digest> =
            blind_runs.iter().filter(|run| fills_in(run)).map(|run| run.id).collect();

        let mut origins = Vec::new();
        for cell in cells {
            let pick = if finished.iter().any(|run| !run.is_of_other_set && run.has(cell.question)) {
                Pick::Blind
            } else if cell.first_run.is_some_and(|run| filling_in.contains(&run.id)) {
                Pick::Hand
            } else {
                first_pick(cell)
            };
            let began = cell.first_run.filter(|run| run.pick != Pick::Unknown).map(|run| run.began);
            origins.push(Origin { pick, began });
        }
        origins
    }

    /// Whether `chosen`, which ascend, are what `--subject`, `--type`, `--limit` or `--random` would give.
    fn looks_blind(&self, variant: usize, chosen: &[usize]) -> bool {
        let subjects: BTreeSet<_> = chosen.iter().map(|&index| &self.questions[index].subject).collect();
        let types: BTreeSet<_> = chosen.iter().map(|&index| self.questions[index].kind.name()).collect();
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
