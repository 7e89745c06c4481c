//! Blame: whether an answer depends on a part of the story, or on an intervention.
//!
//! It compares fresh solves with fresh solves. Each way of solving is an *arm*: first the trial as it is, then the
//! trial without its story (or with the intervention), then the trial without each part. [`BlameSampling`] decides how
//! many solves each arm gets.

use std::ops::Range;
use std::sync::Arc;

use super::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::analysis::{BlameSampling, FIRST_PART, Solve, Tally, counted};
use crate::text;
use crate::trial::{Grader, Job, Span, StageId, StageName, StageSpec, Trial};
use crate::workspace::Error;
use crate::workspace::run::JudgeReuse;

/// The first roll of blame's solves. It is far above any that a user reaches by hand, so blame never reuses a
/// reply that was picked.
const FIRST_ROLL: u32 = 1 << 20;
const ROLLS_OF_AN_ARM: u32 = 1024;

const ORIGINAL_ARM: usize = 0;
/// The arm without the whole story, or with the intervention.
const CHANGED_ARM: usize = 1;

#[derive(Debug, thiserror::Error)]
pub enum BlameError {
    #[error("This needs a finished trial with a story, on a question with a right answer.")]
    NeedsScoredStory,
    #[error("The story has no such part to take out.")]
    NothingToCut,
    #[error("This needs a question with a right answer.")]
    NoGold,
    #[error("Only an experiment can be sampled beside its original.")]
    NotAnIntervention,
}

/// A piece of the story that one arm leaves out.
#[derive(Clone, Debug)]
pub struct StoryPart {
    /// What the finding calls the part, such as `sentence 3`.
    pub name: String,
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug)]
struct Arm {
    job: Job,
    /// The stages that are rolled afresh for each solve.
    stages: Vec<StageName>,
}

/// One solve: its arm, and how many solves of that arm come before it.
#[derive(Clone, Copy)]
struct SolveId {
    arm: usize,
    number: usize,
}

#[derive(Clone, Debug)]
pub struct Blame {
    /// What is being tested, for the title of a dialog.
    pub title: String,
    pub story: String,
    /// What the arms from [`FIRST_PART`] on leave out. Empty where an intervention is sampled.
    pub parts: Vec<StoryPart>,
    arms: Vec<Arm>,
    /// Each arm's solves in the rounds that have ended. Only these decide what is sampled next.
    solves: Vec<Vec<Solve>>,
    /// The solves of the round under way that have ended, each with its arm.
    this_round: Vec<(usize, Solve)>,
    /// How many times the user has asked for samples. Every pass adds as many as the first.
    passes: usize,
    /// Why the latest solve that ended in error did so.
    pub latest_error: Option<String>,
    /// The first solve without the story, or with the intervention.
    pub example: Option<Arc<Trial>>,
}

impl Blame {
    /// Blames the paragraphs of the story, or its sentences if it has only one.
    pub fn of_paragraphs(trial: &Trial) -> Result<Self, BlameError> {
        let story = trial.story().ok_or(BlameError::NeedsScoredStory)?.reply();
        let paragraphs = text::paragraphs(story);
        if paragraphs.len() < 2 {
            return Self::of_sentences(trial);
        }
        Self::of_ranges(trial, paragraphs, "paragraph")
    }

    pub fn of_sentences(trial: &Trial) -> Result<Self, BlameError> {
        let story = trial.story().ok_or(BlameError::NeedsScoredStory)?.reply();
        Self::of_ranges(trial, text::sentences(story), "sentence")
    }

    /// Blames the sentences of each of the narrative's `highlights`.
    pub fn of_highlights<'a>(
        trial: &Trial,
        highlights: impl Iterator<Item = &'a Span>,
    ) -> Result<Self, BlameError> {
        let mut ranges = Vec::new();
        // A control may have put another text in place of the narrative that was marked.
        if trial.story().map(|story| story.reply()) == trial.narrative() {
            ranges.extend(highlights.filter(|span| !span.whole_story).map(|span| span.sentences.clone()));
        }
        Self::of_ranges(trial, ranges, "highlight")
    }

    /// Blames these byte ranges of the story, numbered in its order. `unit` says what each is.
    fn of_ranges(trial: &Trial, mut ranges: Vec<Range<usize>>, unit: &str) -> Result<Self, BlameError> {
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.dedup();
        let mut parts = Vec::new();
        for bytes in ranges {
            parts.push(StoryPart { name: format!("part {}", parts.len() + 1), bytes });
        }
        Self::of_parts(trial, &counted(parts.len(), unit), parts)
    }

    /// Blames `parts` of the story. `what` describes them for the title.
    pub fn of_parts(trial: &Trial, what: &str, parts: Vec<StoryPart>) -> Result<Self, BlameError> {
        let story = trial.story().ok_or(BlameError::NeedsScoredStory)?;
        let is_scored = trial.verdict.as_ref().is_some_and(|verdict| verdict.score.is_some());
        let story_is_solution = trial.solution_stage().is_some_and(|stage| stage.id.name == story.id.name);
        if !is_scored || story_is_solution {
            return Err(BlameError::NeedsScoredStory);
        }
        if parts.is_empty() {
            return Err(BlameError::NothingToCut);
        }

        let later = trial.job.variant.dependents(story.id.name);
        let arm = |job: Job| Arm { job: job.with_fresh(&later, 0), stages: later.clone() };
        let arm_without = |bytes: Range<usize>| {
            let rest = text::without(story.reply(), &[bytes]);
            arm(trial.job.edited(story.id, rest, "a part cut".into()))
        };
        let mut arms = vec![arm(trial.job.clone()), arm_without(0..story.reply().len())];
        for part in &parts {
            arms.push(arm_without(part.bytes.clone()));
        }
        let title = format!("Sample without {what}, and without the whole story");
        Ok(Self { story: story.reply().into(), parts, ..Self::new(title, arms) })
    }

    /// Samples the intervention of `job` beside the original. Both roll all that follows the first changed stage.
    pub fn of_intervention(job: &Job) -> Result<Self, BlameError> {
        let change = job.intervention.as_ref().ok_or(BlameError::NotAnIntervention)?;
        let method = &job.variant.method;
        let first_changed = change
            .stages()
            .min_by_key(|&name| (method.rank(method.source_of(name)), name == StageName::CONTROL))
            .ok_or(BlameError::NotAnIntervention)?;
        if job.question.gold.is_none() {
            return Err(BlameError::NoGold);
        }

        let mut later = job.variant.dependents(first_changed);
        if first_changed == method.last().name {
            later.push(first_changed);
        }
        // A forked stage is rolled too, and goes on from its given start each time.
        let mut later_and_forked = later.clone();
        later_and_forked.extend(change.starts.keys().map(|stage| stage.name));
        let original = Arm { job: job.parent(), stages: later };
        let changed = Arm { job: job.clone(), stages: later_and_forked };
        Ok(Self::new("Sample the experiment and the original".into(), vec![original, changed]))
    }

    /// Samples the fork of `job` at the call `forked`, which is written anew each time even where nothing of it is kept.
    pub fn of_fork(job: &Job, forked: StageId) -> Result<Self, BlameError> {
        let mut blame = Self::of_intervention(job)?;
        blame.arms[CHANGED_ARM].stages.push(forked.name);
        Ok(blame)
    }

    fn new(title: String, arms: Vec<Arm>) -> Self {
        Self {
            title,
            story: String::new(),
            parts: Vec::new(),
            solves: vec![Vec::new(); arms.len()],
            this_round: Vec::new(),
            arms,
            passes: 1,
            latest_error: None,
            example: None,
        }
    }

    pub fn graded_by(mut self, grader: Option<Grader>) -> Self {
        for arm in &mut self.arms {
            arm.job = arm.job.clone().graded_by(grader.clone());
        }
        self
    }

    /// The same blame with more to do: the rest of its pass if that was stopped, and otherwise another pass.
    pub fn with_more_samples(&self) -> Self {
        let passes = if self.is_finished() { self.passes + 1 } else { self.passes };
        Self { title: "More samples".into(), passes, ..self.clone() }
    }

    /// The trial without its story, or with the intervention.
    pub fn changed_job(&self) -> &Job {
        &self.arms[CHANGED_ARM].job
    }

    pub fn is_finished(&self) -> bool {
        self.next_round().is_empty()
    }

    /// The solves that are due. The arms take turns, so that a run cut short has some of each.
    fn next_round(&self) -> Vec<SolveId> {
        let mut round = Vec::new();
        for (arm, wanted) in BlameSampling::of(&self.solves, self.passes).wanted.into_iter().enumerate() {
            for number in self.solves[arm].len()..wanted {
                round.push(SolveId { arm, number });
            }
        }
        round.sort_by_key(|solve| solve.number);
        round
    }

    /// Each arm has rolls of its own, so that two arms with one text are still independent.
    fn job(&self, solve: SolveId) -> Job {
        // Stored calls are found by these numbers, so they must not change.
        let block = match solve.arm {
            ORIGINAL_ARM => 0,
            CHANGED_ARM => ROLLS_OF_AN_ARM - 1,
            part => (part - FIRST_PART) as u32 + 1,
        };
        let arm = &self.arms[solve.arm];
        arm.job.clone().resampled(&arm.stages, FIRST_ROLL + block * ROLLS_OF_AN_ARM + solve.number as u32)
    }

    pub fn finding(&self) -> BlameFinding {
        let mut solves = self.solves.clone();
        for &(arm, solve) in &self.this_round {
            solves[arm].push(solve);
        }
        BlameFinding {
            tallies: solves.iter().map(|arm| Tally::of(arm)).collect(),
            sampling: BlameSampling::of(&self.solves, self.passes),
            solves: solves.iter().map(Vec::len).sum(),
            errors: solves.iter().flatten().filter(|solve| solve.is_none()).count(),
        }
    }
}

impl Probe for Blame {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        loop {
            let round = self.next_round();
            if round.is_empty() {
                return Ok(());
            }
            self.this_round.clear();
            // Solves end in any order, but are kept in the round's, so that the finding owes nothing to timing.
            let mut in_order: Vec<Solve> = vec![None; round.len()];
            let jobs = round.iter().map(|&solve| self.job(solve)).collect();
            lab.solve(jobs, |position, trial| {
                match trial.sure_score() {
                    Some(Ok(score)) => in_order[position] = Some(score == 1.0),
                    Some(Err(why)) => self.latest_error = Some(why),
                    None => return Ok(()),
                }
                let id = round[position];
                if (id.arm, id.number) == (CHANGED_ARM, 0) {
                    self.example = Some(trial.into());
                }
                self.this_round.push((id.arm, in_order[position]));
                on_finding(self);
                Ok(())
            })
            .await?;
            self.this_round.clear();
            for (id, solve) in round.iter().zip(in_order) {
                self.solves[id.arm].push(solve);
            }
        }
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        if self.is_finished() {
            return Ok(());
        }
        for (arm, most) in BlameSampling::most(&self.solves, self.passes).into_iter().enumerate() {
            for number in self.solves[arm].len()..most {
                forecast.likely.add_job(self.job(SolveId { arm, number }), None, JudgeReuse::default())?;
            }
        }
        if !self.parts.is_empty() {
            forecast.note("It may take fewer: parts that do nothing are dropped early.");
        }
        Ok(())
    }
}

/// The rates of right answers that blame has measured so far.
pub struct BlameFinding {
    /// How many solves were right, for each arm.
    pub tallies: Vec<Tally>,
    pub sampling: BlameSampling,
    pub solves: usize,
    pub errors: usize,
}

impl BlameFinding {
    /// An arm's rate of right answers less the original's.
    pub fn change(&self, arm: usize) -> f64 {
        self.tallies[arm].change_from(self.tallies[ORIGINAL_ARM])
    }

    /// The arms of the parts: first those with an effect, then those that were tested, each by the size of its change.
    pub fn ranked(&self) -> Vec<usize> {
        let mut arms: Vec<usize> = (FIRST_PART..self.tallies.len()).collect();
        arms.sort_by(|&a, &b| self.change(b).abs().total_cmp(&self.change(a).abs()));
        arms.sort_by_key(|&arm| (!self.sampling.is_found(arm), self.sampling.p[arm].is_none()));
        arms
    }

    /// Says which changes have an effect that can be told from noise. `parts` are those of the blame.
    pub fn summary(&self, parts: &[StoryPart]) -> String {
        if parts.is_empty() {
            return self.intervention_summary().into();
        }
        // An arm is the trial without a part, so a higher rate means that the part does harm.
        let effect = |arm: usize| if self.change(arm) > 0.0 { "misleads" } else { "helps" };
        let mut sentences = Vec::new();
        for arm in self.ranked() {
            if self.sampling.is_found(arm) {
                let name = StageSpec::heading(&parts[arm - FIRST_PART].name);
                sentences.push(format!("{name} {} the model.", effect(arm)));
            }
        }
        if sentences.is_empty() {
            let tried = parts.len();
            sentences
                .push(format!("No part's effect can be told from noise, allowing for the {tried} tried."));
        }
        if self.sampling.is_found(CHANGED_ARM) {
            sentences.push(format!("The story as a whole {} it.", effect(CHANGED_ARM)));
        }
        sentences.join(" ")
    }

    fn intervention_summary(&self) -> &'static str {
        if !self.sampling.is_found(CHANGED_ARM) {
            "The change's effect cannot be told from noise."
        } else if self.change(CHANGED_ARM) > 0.0 {
            "The change helps."
        } else {
            "The change does harm."
        }
    }
}
