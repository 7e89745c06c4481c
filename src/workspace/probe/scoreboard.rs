//! The scores of a race or a check, question by question, and the rounds that they decide.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::analysis::{self, Bounded, Contest, Paired, counted};
use crate::question::Question;
use crate::trial::{Job, Trial, identity};

/// One side on one question. It takes a trial for each sample and each order of the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RaceCell {
    pub question: usize,
    /// The index of a lane of the contest, or `None` for the side that all lanes are compared with.
    pub entry: Option<usize>,
}

/// A trial that a round needs.
pub(super) struct DueTrial {
    pub cell: RaceCell,
    /// The trial's position among the jobs of its cell.
    pub position: usize,
    pub job: Job,
}

impl DueTrial {
    pub fn all(cells: BTreeSet<RaceCell>, jobs: impl Fn(RaceCell) -> Vec<Job>) -> Vec<Self> {
        let of_cell = |cell| {
            jobs(cell).into_iter().enumerate().map(move |(position, job)| Self { cell, position, job })
        };
        cells.into_iter().flat_map(of_cell).collect()
    }
}

/// Keeps the questions that can be scored, each once, in an order that owes nothing to how they went. Those for
/// which `comes_last` holds follow the others.
pub(super) fn racing_order(
    mut questions: Vec<Arc<Question>>,
    seed: u64,
    comes_last: impl Fn(&Question) -> bool,
) -> Vec<Arc<Question>> {
    questions.retain(|question| question.gold.is_some());
    questions.sort_by_cached_key(|question| (comes_last(question), identity::race_rank(question, seed)));
    // A repeated question would share its twin's calls, and so count one lucky roll twice.
    let mut contents = HashSet::new();
    questions.retain(|question| contents.insert(identity::content(question)));
    questions
}

#[derive(Clone)]
pub struct Scoreboard {
    pub contest: Contest,
    /// How many trials each question takes of the side that the lanes are compared with, and of a lane.
    trials_needed: Vec<[usize; 2]>,
    /// The scores of each cell's trials that have ended, by their position among its jobs. `None` for an error.
    scores: BTreeMap<RaceCell, BTreeMap<usize, Option<f64>>>,
    /// Why the latest trial that ended in error did so.
    latest_error: Option<String>,
}

impl Scoreboard {
    pub(super) fn new(contest: Contest, trials_needed: Vec<[usize; 2]>) -> Self {
        Self { contest, trials_needed, scores: BTreeMap::new(), latest_error: None }
    }

    /// Takes a trial's score, and decides each round that is then whole. Returns false for a trial that has not ended.
    pub(super) fn record(&mut self, due: &DueTrial, trial: &Trial) -> bool {
        let Some(score) = trial.sure_score() else { return false };
        if let Err(why) = &score {
            self.latest_error = Some(why.clone());
        }
        self.scores.entry(due.cell).or_default().insert(due.position, score.ok());
        while self.contest.verdict().is_none() && self.due_cells().is_empty() {
            let mut contest = self.contest.clone();
            contest.take_round(|entry, question| self.bounded_pair(entry, question));
            self.contest = contest;
        }
        true
    }

    /// The cells of these questions that have not ended, for one lane and for the side that it is compared with.
    pub(super) fn open_cells(&self, entry: usize, questions: Range<usize>) -> Vec<RaceCell> {
        let mut cells = Vec::new();
        for question in questions {
            cells.extend([RaceCell { question, entry: None }, RaceCell { question, entry: Some(entry) }]);
        }
        cells.retain(|&cell| self.score(cell).is_none());
        cells
    }

    /// The cells that this round still needs.
    pub(super) fn due_cells(&self) -> BTreeSet<RaceCell> {
        let lanes = 0..self.contest.lanes.len();
        lanes.flat_map(|entry| self.open_cells(entry, self.contest.next_round(entry))).collect()
    }

    /// A cell's score, once all its trials have ended. If one ended in error, only the score's bounds are known.
    fn score(&self, cell: RaceCell) -> Option<Bounded> {
        let scores = self.scores.get(&cell)?;
        if scores.len() < self.trials_needed[cell.question][usize::from(cell.entry.is_some())] {
            return None;
        }
        let mut score = Bounded::of(scores.values().copied())?;
        if scores.values().any(Option::is_none) {
            score.seen = None;
        }
        Some(score)
    }

    fn bounded_pair(&self, entry: usize, question: usize) -> Option<(Bounded, Bounded)> {
        Some((
            self.score(RaceCell { question, entry: None })?,
            self.score(RaceCell { question, entry: Some(entry) })?,
        ))
    }

    /// The old score on a question and then the lane's, if no trial of either failed or is missing.
    pub fn pair(&self, entry: usize, question: usize) -> Option<(f64, f64)> {
        let (old, new) = self.bounded_pair(entry, question)?;
        Some((old.seen?, new.seen?))
    }

    /// A lane's comparison on these questions. Its interval and p do not allow for stopping early.
    pub fn paired(&self, entry: usize, questions: Range<usize>) -> Paired {
        analysis::paired(&Vec::from_iter(questions.filter_map(|question| self.pair(entry, question))))
    }

    /// How many trials ended in error.
    pub fn errors(&self) -> usize {
        self.scores.values().flat_map(BTreeMap::values).filter(|score| score.is_none()).count()
    }

    pub fn trials_ended(&self) -> usize {
        self.scores.values().map(BTreeMap::len).sum()
    }

    pub fn warning_of_errors(&self) -> Option<String> {
        let (why, trials) = (self.latest_error.as_ref()?, counted(self.errors(), "trial"));
        Some(format!("{trials} ended in error, and their questions are left out: {why}"))
    }
}
