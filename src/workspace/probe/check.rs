//! The check: whether a variant is no worse than another. It is a race of one candidate, which wins by losing less
//! than a margin.

use std::sync::Arc;

use super::scoreboard::{DueTrial, RaceCell, Scoreboard, racing_order};
use super::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::analysis::{Contest, LaneState, Paired, counted, points};
use crate::question::Question;
use crate::trial::{Job, Pick, StageName, Variant};
use crate::workspace::run::JudgeReuse;
use crate::workspace::{Error, SetRun, Workspace};

/// The roll of every stage of both sides. No stored trial has it, so both are fresh, and they share each call that
/// the change leaves as it was. The same check again gets the same replies, so it cannot be repeated until it passes.
const CHECK_ROLL: u32 = 5 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckVerdict {
    NoWorse,
    Worse,
    CannotTell,
}

impl CheckVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoWorse => "no-worse",
            Self::Worse => "worse",
            Self::CannotTell => "cannot-tell",
        }
    }
}

#[derive(Clone)]
pub struct Check {
    /// The loss that must be ruled out, as a fraction.
    pub margin: f64,
    pub board: Scoreboard,
    /// Whether both sides are one variant, which needs no call to be no worse than itself.
    pub is_unchanged: bool,
    /// Whether the questions were picked by how the old side's trials went.
    pub is_picked: bool,
    /// For each question, the jobs of the old side and those of the new.
    jobs: Arc<Vec<[Vec<Job>; 2]>>,
}

impl Check {
    /// Checks the one variant of `sets` against `old`, on their questions that are not held out.
    pub fn new(
        workspace: &Workspace,
        sets: &[SetRun],
        old: Arc<Variant>,
        margin: f64,
    ) -> Result<Self, Error> {
        let mut questions: Vec<(Arc<Question>, &SetRun)> = Vec::new();
        for set in sets {
            let held_out = workspace.held_out(&set.spec, None)?;
            let tuning = set.spec.donors.preferred.iter().filter(|question| !held_out.has(question));
            questions.extend(tuning.map(|question| (question.clone(), set)));
        }
        let SetRun { spec, jobs } = &sets[0];
        let new = spec.variants[0].clone();
        let samples = jobs.iter().map(|job| job.sample + 1).max().unwrap_or(1);
        let grader = spec.setup.grader_of(&new);

        let mut jobs = Vec::new();
        for question in
            racing_order(questions.iter().map(|(one, _)| one.clone()).collect(), new.seed, |_| false)
        {
            let Some((_, set)) = questions.iter().find(|(one, _)| Arc::ptr_eq(one, &question)) else {
                continue;
            };
            jobs.push([&old, &new].map(|variant| {
                let mut stages = Vec::from_iter(variant.method.stages.iter().map(|stage| stage.name));
                stages.extend([StageName::CONTROL, StageName::FOLLOW_UP]);
                let ordinary = Job::all(vec![variant.clone()], vec![question.clone()], samples);
                let fresh = ordinary.map(|job| job.with_fresh(&stages, CHECK_ROLL).labelled("check"));
                // One grader serves both sides, or a difference could be the graders'.
                Vec::from_iter(fresh.map(|job| set.spec.donors.assign(job).graded_by(grader.clone())))
            }));
        }
        let is_unchanged = old.id() == new.id();
        let contest = Contest::of_check(margin, if is_unchanged { 0 } else { jobs.len() });
        let trials_needed = jobs.iter().map(|sides| [sides[0].len(), sides[1].len()]).collect();
        Ok(Self {
            margin,
            board: Scoreboard::new(contest, trials_needed),
            is_unchanged,
            is_picked: sets.iter().any(|set| matches!(set.spec.pick, Pick::Outcome(_))),
            jobs: Arc::new(jobs),
        })
    }

    pub fn questions(&self) -> usize {
        self.jobs.len()
    }

    fn jobs(&self, cell: RaceCell) -> Vec<Job> {
        self.jobs[cell.question][usize::from(cell.entry.is_some())].clone()
    }

    /// The comparison on the questions of the rounds that have ended.
    pub fn paired(&self) -> Paired {
        self.board.paired(0, 0..self.board.contest.lanes[0].done)
    }

    /// The least and the most that the difference can be. `None` before the first round has ended.
    pub fn bounds(&self) -> Option<(f64, f64)> {
        let lane = &self.board.contest.lanes[0];
        if lane.done > 0 { Some(lane.bounds()) } else { None }
    }

    /// A variant is worse if it loses more than the margin, or if it clearly loses and the margin cannot be ruled out.
    pub fn verdict(&self) -> CheckVerdict {
        let lane = &self.board.contest.lanes[0];
        match lane.state {
            _ if self.is_unchanged => CheckVerdict::NoWorse,
            LaneState::Better => CheckVerdict::NoWorse,
            LaneState::NoBetter => CheckVerdict::Worse,
            LaneState::Undecided if lane.is_ruled_out(0.0) => CheckVerdict::Worse,
            _ => CheckVerdict::CannotTell,
        }
    }

    pub fn verdict_words(&self) -> String {
        let margin = format!("{} points", points(self.margin).trim_start_matches('+').trim_end_matches(".0"));
        let Some((least, most)) = self.bounds() else {
            return if self.is_unchanged {
                "No worse: it is the same variant."
            } else {
                "There is no verdict yet."
            }
            .into();
        };
        let Paired { n, difference, .. } = self.paired();
        let (least, most) = (points(least), points(most));
        let figures = format!("{} points on {}", points(difference), counted(n, "question"))
            + if self.is_picked { " that were picked by outcome, and say nothing of the others" } else { "" };
        let samples = if self.warning_of_size().is_none() { ", more --samples" } else { "" };
        match self.verdict() {
            CheckVerdict::NoWorse => {
                format!("No worse: {figures}, and at least {least}. A loss of {margin} is ruled out.")
            }
            CheckVerdict::Worse => format!("Worse: {figures}, and {most} at best."),
            CheckVerdict::CannotTell if self.board.contest.lanes[0].errors.are_uneven() => {
                format!(
                    "Cannot tell: {figures}, but the errors fall mostly on one side. The same command tries them again."
                )
            }
            CheckVerdict::CannotTell => format!(
                "Cannot tell: {figures}, from {least} to {most}, so a loss of {margin} is not ruled out. \
                 More questions{samples} or a wider --margin can decide it."
            ),
        }
    }

    /// Warns where not even a variant that scores just the same on every question could pass.
    pub fn warning_of_size(&self) -> Option<String> {
        let needed = Contest::fewest_to_pass(self.margin);
        let questions = counted(self.questions(), "question");
        (self.questions() < needed && !self.is_unchanged).then(|| {
            format!("on {questions}, only a variant that is better can pass; an equal one needs {needed} questions at this margin, however many samples each has")
        })
    }
}

impl Probe for Check {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        loop {
            let round = DueTrial::all(self.board.due_cells(), |cell| self.jobs(cell));
            if round.is_empty() {
                return Ok(());
            }
            let jobs = round.iter().map(|due| due.job.clone()).collect();
            lab.solve(jobs, |index, trial| {
                if self.board.record(&round[index], &trial) {
                    on_finding(self);
                }
                Ok(())
            })
            .await?;
        }
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        let contest = &self.board.contest;
        if contest.verdict().is_some() {
            return Ok(());
        }
        forecast.note("That is for all the questions: a check ends as soon as its verdict is clear.");
        for cell in self.board.open_cells(0, contest.lanes[0].done..contest.questions) {
            for job in self.jobs(cell) {
                forecast.likely.add_job(job, None, JudgeReuse::default())?;
            }
        }
        Ok(())
    }
}
