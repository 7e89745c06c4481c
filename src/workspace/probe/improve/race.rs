//! A race of candidate wordings against the present one: who takes part, and on which questions.
//!
//! [`Contest`] has the statistics, which decide after each round who goes on.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{RacePlan, Rejected, Share};
use crate::analysis::{Contest, RaceVerdict};
use crate::question::Question;
use crate::trial::{Candidate, Digest, Job, StageName, Variant, identity};
use crate::workspace::probe::scoreboard::{RaceCell, Scoreboard};
use crate::workspace::{Error, Workspace};

/// The roll of the present wording's trials. It is far above any that a user reaches by hand, and above blame's.
const PRESENT_ROLL: u32 = 1 << 21;

/// The roll of a candidate's trials, where its ordinary ones would not be fresh.
pub(super) const CANDIDATE_ROLL: u32 = PRESENT_ROLL + 1;

/// A candidate that takes part.
#[derive(Clone)]
pub struct RaceEntry {
    /// An index into [`Race::candidates`].
    pub candidate: usize,
    pub variant: Arc<Variant>,
}

#[derive(Clone)]
pub struct Race {
    pub plan: Arc<RacePlan>,
    /// The variant with the present wording.
    pub present: Arc<Variant>,
    /// Every candidate for this prompt, entered or not.
    pub candidates: Vec<Candidate>,
    /// The entered candidates, in the order of the contest's lanes.
    pub entries: Vec<RaceEntry>,
    pub board: Scoreboard,
    /// The questions of the contest, then those that are held out.
    pub questions: Vec<Arc<Question>>,
    /// How many questions are left out because a candidate was written from them.
    pub left_out: usize,
    /// How often the set's held-out questions have been used for a winner.
    pub held_out_openings: usize,
    /// The edits of the latest proposal that may not race.
    pub rejected: Vec<Rejected>,
    /// Trials that will be run before the race. Its estimate includes them, since they share calls with it.
    pub jobs_before: Vec<Job>,
    /// The edited stage and those that depend on it.
    pub(super) rolled_stages: Vec<StageName>,
}

impl Workspace {
    /// The candidates that are stored for the plan's prompt and variant.
    pub fn candidates(&self, plan: &RacePlan) -> Result<Vec<Candidate>, Error> {
        Ok(self.store().candidates(&plan.set, plan.setup.variant().id(), plan.stage.name)?)
    }

    pub fn save_candidates(&self, race: &Race) -> Result<(), Error> {
        let plan = &race.plan;
        Ok(self.store().save_candidates(&plan.set, race.present.id(), plan.stage.name, &race.candidates)?)
    }
}

impl Race {
    /// The race of these candidates, as far as the stored calls go.
    pub fn load(
        workspace: &Workspace,
        plan: Arc<RacePlan>,
        mut candidates: Vec<Candidate>,
    ) -> Result<Self, Error> {
        let present = Arc::new(plan.setup.variant());
        let mut entries = Vec::new();
        let mut seen = BTreeSet::new();
        let mut rolled_stages = BTreeSet::from([plan.stage.name]);
        rolled_stages.extend(present.dependents(plan.stage.name));
        for (index, candidate) in candidates.iter_mut().enumerate().filter(|(_, one)| one.is_entered) {
            let variant = Arc::new(plan.setup_with(&candidate.wording)?.variant());
            let has_raced = candidate.rivals > 0;
            if !has_raced {
                candidate.run_before = questions_run(workspace, &plan, &variant)?;
            }
            seen.extend(candidate.seen.iter().copied());
            rolled_stages.extend(variant.dependents(plan.stage.name));
            entries.push(RaceEntry { candidate: index, variant });
        }

        let is_unseen = |question: &Arc<Question>| !seen.contains(&identity::content(question));
        let (mut questions, left_out): (Vec<_>, Vec<_>) =
            plan.share(Share::Tuning).into_iter().partition(is_unseen);
        questions.truncate(plan.limit.unwrap_or(usize::MAX));
        let rivals = entries.iter().map(|entry| candidates[entry.candidate].rivals.max(entries.len()));
        let contest = Contest::new(rivals, questions.len());
        questions.extend(plan.share(Share::HeldOut).into_iter().filter(is_unseen));

        let trials =
            |question: &Arc<Question>| [(plan.samples * question.arrangements(present.order)) as usize; 2];
        let board = Scoreboard::new(contest, questions.iter().map(trials).collect());
        let mut race = Self {
            held_out_openings: workspace.store().held_out_openings(&plan.set)?,
            plan,
            present,
            candidates,
            entries,
            board,
            questions,
            left_out: left_out.len(),
            rejected: Vec::new(),
            jobs_before: Vec::new(),
            rolled_stages: rolled_stages.into_iter().collect(),
        };
        workspace.resume_probe(&mut race)?;
        Ok(race)
    }

    pub fn candidate(&self, entry: usize) -> &Candidate {
        &self.candidates[self.entries[entry].candidate]
    }

    /// Whether some entered candidate was proposed by the analyst.
    pub fn has_proposals(&self) -> bool {
        (0..self.entries.len()).any(|entry| self.candidate(entry).proposer.is_some())
    }

    /// The jobs of a cell, which all give fresh trials.
    pub fn jobs(&self, cell: RaceCell) -> Vec<Job> {
        let question = &self.questions[cell.question];
        let fresh = |variant, roll, label: &str| {
            let jobs = self.plan.jobs(variant, question).into_iter();
            jobs.map(|job| job.with_fresh(&self.rolled_stages, roll).labelled(label)).collect()
        };
        // The present wording is always rolled afresh, since its stored results are what led to the edit.
        let Some(entry) = cell.entry else {
            return fresh(&self.present, PRESENT_ROLL, "current version, fresh");
        };
        let variant = &self.entries[entry].variant;
        if self.candidate(entry).run_before.contains(&identity::content(question)) {
            return fresh(variant, CANDIDATE_ROLL, "new version, fresh");
        }
        // A candidate's first trials are fresh as they are, and so serve a later run of it too.
        self.plan.jobs(variant, question)
    }

    /// The smallest gain that the race can be expected to show, if its questions can show any.
    pub fn smallest_gain(&self) -> Option<f64> {
        self.board.contest.smallest_gain(self.plan.samples, self.plan.noise)
    }

    /// The indices of the held-out questions.
    pub fn held_out(&self) -> Range<usize> {
        self.board.contest.questions..self.questions.len()
    }

    /// The entry that has won, if one has.
    pub fn winner(&self) -> Option<usize> {
        if let Some(RaceVerdict::Better(entry)) = self.board.contest.verdict() { Some(entry) } else { None }
    }
}

/// The set's questions on which a variant has a stored trial, listed or not.
fn questions_run(
    workspace: &Workspace,
    plan: &RacePlan,
    variant: &Arc<Variant>,
) -> Result<BTreeSet<Digest>, Error> {
    let mut found = BTreeSet::new();
    for question in &plan.whole_set {
        for job in plan.jobs(variant, question) {
            if workspace.is_stored(job)? {
                found.insert(identity::content(question));
            }
        }
    }
    Ok(found)
}
