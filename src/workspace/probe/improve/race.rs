//! Candidates against the present wording: the trials of each round, and their scores.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::RacePlan;
use crate::analysis::{Bounded, Contest, LaneState, RaceVerdict};
use crate::question::Question;
use crate::trial::{Candidate, Job, Stage, StageName, Trial, Variant, identity};

/// Far above any roll that a user reaches by hand, and above blame's.
const RACE_ROLLS: u32 = 1 << 21;

#[derive(Clone, Debug)]
pub struct Rejected {
    pub what: String,
    pub why: String,
}

/// One wording on one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// An index into `Race::questions`.
    pub question: usize,
    /// An index into `Race::entries`; `None` for the present wording.
    pub entry: Option<usize>,
}

/// A candidate that takes part.
#[derive(Clone)]
pub struct Entry {
    /// An index into `Race::candidates`.
    pub candidate: usize,
    pub variant: Arc<Variant>,
}

#[derive(Clone)]
pub struct Race {
    pub plan: Arc<RacePlan>,
    pub present: Arc<Variant>,
    /// Entered or not.
    pub candidates: Vec<Candidate>,
    /// Each has the lane of the same index.
    pub entries: Vec<Entry>,
    pub contest: Contest,
    /// Those of the contest, then those that are held out.
    pub questions: Vec<Arc<Question>>,
    /// How many questions are left out, since a candidate was written from them.
    pub seen: usize,
    /// The edited stage and those after it.
    rolled: Vec<StageName>,
    /// Those of each slot's trials that have ended. `None` for an error.
    scores: BTreeMap<Slot, Vec<Option<f64>>>,
    /// How often the set's held-out questions have been used for a winner.
    pub openings: usize,
    pub rejected: Vec<Rejected>,
    /// The latest error of a trial.
    pub error: Option<String>,
}

impl Race {
    pub fn new(plan: Arc<RacePlan>, candidates: Vec<Candidate>) -> Result<Self, String> {
        let entered = || candidates.iter().enumerate().filter(|(_, one)| one.is_entered);
        let entry = |(candidate, one): (usize, &Candidate)| {
            Ok(Entry { candidate, variant: plan.setup_with(&one.wording)?.variant().into() })
        };
        let entries = entered().map(entry).collect::<Result<Vec<_>, String>>()?;

        let seen: BTreeSet<_> = entered().flat_map(|(_, one)| &one.seen).collect();
        let is_unseen = |question: &Arc<Question>| !seen.contains(&identity::content(question));
        let (mut questions, left_out): (Vec<_>, Vec<_>) = plan.share(false).into_iter().partition(is_unseen);
        questions.truncate(plan.limit.unwrap_or(usize::MAX));
        let contest = Contest::new(entered().map(|(_, one)| one.rivals.max(entries.len())), questions.len());
        questions.extend(plan.share(true).into_iter().filter(is_unseen));

        let (present, stage) = (Arc::new(plan.setup.variant()), plan.stage.name);
        let variants = entries.iter().map(|entry| &entry.variant).chain([&present]);
        let rolled =
            BTreeSet::from_iter(variants.flat_map(|variant| variant.dependents(stage)).chain([stage]));
        Ok(Self {
            plan,
            present,
            candidates,
            entries,
            contest,
            questions,
            seen: left_out.len(),
            rolled: rolled.into_iter().collect(),
            scores: BTreeMap::new(),
            openings: 0,
            rejected: Vec::new(),
            error: None,
        })
    }

    /// Once it runs, its candidates have had these rivals for good.
    pub fn count_rivals(&mut self) {
        for entry in &self.entries {
            let rivals = &mut self.candidates[entry.candidate].rivals;
            *rivals = self.entries.len().max(*rivals);
        }
    }

    pub fn candidate(&self, entry: usize) -> &Candidate {
        &self.candidates[self.entries[entry].candidate]
    }

    pub fn has_proposals(&self) -> bool {
        (0..self.entries.len()).any(|entry| self.candidate(entry).proposer.is_some())
    }

    /// The present wording is always rolled afresh, since its stored results are what led to the edit. A
    /// candidate's first trials are fresh as they are, and so serve a later run of it too.
    pub fn jobs(&self, slot: Slot) -> impl Iterator<Item = Job> {
        let question = &self.questions[slot.question];
        let has_run = |entry| self.candidate(entry).run_before.contains(&identity::content(question));
        let (variant, roll) = match slot.entry {
            None => (&self.present, Some((RACE_ROLLS, "present wording, fresh"))),
            Some(entry) => (
                &self.entries[entry].variant,
                has_run(entry).then_some((RACE_ROLLS + 1, "new wording, fresh")),
            ),
        };
        self.plan.jobs(variant, question).map(move |job| match roll {
            Some((roll, label)) => job.with_fresh(&self.rolled, roll).labelled(label),
            None => job,
        })
    }

    /// The rolled stages other than the edited one.
    fn later_stages(&self) -> Vec<StageName> {
        self.rolled.iter().copied().filter(|&name| name != self.plan.stage.name).collect()
    }

    /// A candidate's plain trial is not fresh where the edited stage wrote what it did in the present wording's
    /// plain trial, `old`, since the later calls are then the same. This is the job that rolls those.
    pub fn fresh_in_place_of(&self, new: &Trial, old: &Trial) -> Option<Job> {
        let later = self.later_stages();
        let is_shared = |stage: &Stage| {
            later.contains(&stage.id.name)
                && stage.key.is_some()
                && old.stages.iter().any(|one| one.key == stage.key)
        };
        new.stages.iter().any(is_shared).then(|| new.job.clone().with_fresh(&later, RACE_ROLLS + 1))
    }

    /// The scores of a slot's trials, once they have all ended.
    fn ended(&self, slot: Slot) -> Option<&[Option<f64>]> {
        let trials = self.plan.samples * self.questions[slot.question].arrangements(self.present.order);
        self.scores.get(&slot).map(Vec::as_slice).filter(|scores| scores.len() >= trials as usize)
    }

    /// The present wording's score and the candidate's, if no trial of either failed or is missing.
    pub fn pair(&self, entry: usize, question: usize) -> Option<(f64, f64)> {
        let (old, new) = self.bounded_pair(entry, question)?;
        old.seen.zip(new.seen)
    }

    /// Like [`Self::pair`], with what errors leave open.
    fn bounded_pair(&self, entry: usize, question: usize) -> Option<(Bounded, Bounded)> {
        let score = |entry| {
            let scores = self.ended(Slot { question, entry })?;
            let score = Bounded::of(scores.iter().copied())?;
            Some(if scores.contains(&None) { Bounded { seen: None, ..score } } else { score })
        };
        score(None).zip(score(Some(entry)))
    }

    pub fn held_out(&self) -> Range<usize> {
        self.contest.questions..self.questions.len()
    }

    pub fn winner(&self) -> Option<usize> {
        if let Some(RaceVerdict::Better(entry)) = self.contest.verdict() { Some(entry) } else { None }
    }

    /// Both sides of these questions, as far as they have not ended.
    fn open_slots(&self, spans: impl Iterator<Item = (usize, Range<usize>)>) -> BTreeSet<Slot> {
        let sides = |(entry, questions): (usize, Range<usize>)| {
            questions.flat_map(move |question| [None, Some(entry)].map(|entry| Slot { question, entry }))
        };
        spans.flat_map(sides).filter(|&slot| self.ended(slot).is_none()).collect()
    }

    /// What this round still needs. After a win, that is the held-out questions. Empty once it is over.
    pub fn wanted(&self) -> BTreeSet<Slot> {
        let rounds = (0..self.entries.len()).map(|entry| (entry, self.contest.next_round(entry)));
        self.open_slots(rounds.chain(self.winner().map(|entry| (entry, self.held_out()))))
    }

    pub fn is_over(&self) -> bool {
        self.wanted().is_empty()
    }

    /// All that the rest of it can take.
    pub fn most_jobs(&self) -> Vec<Job> {
        let lanes = self.contest.lanes.iter().enumerate();
        let open = lanes.filter(|(_, lane)| matches!(lane.state, LaneState::Racing | LaneState::Behind));
        let rest = open.clone().map(|(entry, lane)| (entry, lane.done..self.contest.questions));
        let slots = match self.contest.verdict() {
            None => self.open_slots(rest.chain(open.take(1).map(|(entry, _)| (entry, self.held_out())))),
            Some(_) => self.wanted(),
        };
        slots.into_iter().flat_map(|slot| self.jobs(slot)).collect()
    }

    /// [`Self::most_jobs`], with the held-out questions for whichever candidate wins, and with the job that
    /// [`Self::fresh_in_place_of`] may add to each plain trial.
    pub fn worst_case_jobs(&self) -> Vec<Job> {
        let mut jobs = self.most_jobs();
        if self.contest.verdict().is_none() {
            let lanes = self.contest.lanes.iter().enumerate();
            let open = lanes.filter(|(_, lane)| matches!(lane.state, LaneState::Racing | LaneState::Behind));
            let slots = self.open_slots(open.skip(1).map(|(entry, _)| (entry, self.held_out())));
            jobs.extend(
                slots.into_iter().filter(|slot| slot.entry.is_some()).flat_map(|slot| self.jobs(slot)),
            );
        }
        let later = self.later_stages();
        if !later.is_empty() {
            let plain = jobs.iter().filter(|job| job.intervention.is_none());
            let fresh = Vec::from_iter(plain.map(|job| job.clone().with_fresh(&later, RACE_ROLLS + 1)));
            jobs.extend(fresh);
        }
        jobs
    }

    /// Takes the score of one of a slot's trials, and decides each round that is whole.
    pub fn take(&mut self, slot: Slot, score: Option<f64>) {
        self.scores.entry(slot).or_default().push(score);
        while self.contest.verdict().is_none() && self.wanted().is_empty() {
            let mut contest = self.contest.clone();
            contest.take_round(|entry, question| self.bounded_pair(entry, question));
            self.contest = contest;
        }
    }

    pub fn errors(&self) -> usize {
        self.scores.values().flatten().filter(|score| score.is_none()).count()
    }

    pub fn trials_ended(&self) -> usize {
        self.scores.values().map(Vec::len).sum()
    }

    /// The trials that count for a candidate's own variant, being just what a plain run would have made: those
    /// of a user's wording that went through every question without an error. A part at which the race chose to stop would
    /// flatter it, and so would the questions that are left once a proposer has taken out failures.
    pub fn unbiased_jobs(&self) -> impl Iterator<Item = Job> {
        let is_whole = |entry: &usize| self.contest.lanes[*entry].done == self.contest.questions;
        let entries = (0..self.entries.len())
            .filter(move |entry| !self.has_proposals() && self.errors() == 0 && is_whole(entry));
        let slots = entries.flat_map(|entry| {
            (0..self.contest.questions).map(move |question| Slot { question, entry: Some(entry) })
        });
        slots.flat_map(|slot| self.jobs(slot)).filter(|job| job.intervention.is_none())
    }
}
