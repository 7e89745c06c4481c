//! Whether an answer depends on a part of the story, or on an intervention: fresh solves against fresh solves.

use std::ops::Range;

use super::Ending;
use crate::analysis::{FIRST_PART, Sampling, Solve, Tally};
use crate::text;
use crate::trial::{Job, Outcome, StageName, StageSpec, Trial};

/// Far above any roll that a user reaches by hand, so a probe never reuses a reply that was picked.
const BLAME_ROLLS: u32 = 1 << 20;
const ROLLS_OF_AN_ARM: u32 = 1024;

/// One way of solving.
#[derive(Clone, Debug)]
struct Arm {
    job: Job,
    /// What is rolled for each solve.
    stages: Vec<StageName>,
    /// Each arm has rolls of its own, so that two arms with one text are still independent.
    first_roll: u32,
}

/// Its arms are those of [`Sampling`].
#[derive(Clone, Debug)]
pub struct Blame {
    pub story: String,
    /// What the arms from [`FIRST_PART`] on leave out. There are none where an intervention is sampled.
    pub parts: Vec<Range<usize>>,
    arms: Vec<Arm>,
    solves: Vec<Vec<Solve>>,
    pub passes: usize,
}

impl Blame {
    /// The second arm is without the whole story.
    pub fn of_parts(trial: &Trial, parts: Vec<Range<usize>>) -> Option<Self> {
        let story = trial.story()?;
        let later = trial.job.variant.dependents(story.id.name);
        let without = |cut: &Range<usize>| {
            trial.job.edited(
                story.id,
                text::without(story.reply(), std::slice::from_ref(cut)),
                "a part cut".into(),
            )
        };
        let whole = 0..story.reply().len();
        let jobs = [trial.job.clone(), without(&whole)].into_iter().chain(parts.iter().map(without));
        let arms = jobs.map(|job| (job.with_fresh(&later, 0), later.clone())).collect();
        Some(Self::new(story.reply().into(), parts, arms))
    }

    /// The second arm is the intervention. Both roll all that comes after the first stage that it changes.
    pub fn of_intervention(job: &Job) -> Option<Self> {
        let (change, method) = (job.intervention.as_ref()?, &job.variant.method);
        let first = change
            .stages()
            .min_by_key(|&name| (method.rank(method.source_of(name)), name == StageName::CONTROL))?;
        let mut later = job.variant.dependents(first);
        later.extend((first == method.last().name).then_some(first));
        let with_forks = later.iter().copied().chain(change.starts.keys().map(|part| part.name)).collect();
        Some(Self::new(String::new(), Vec::new(), vec![(job.parent(), later), (job.clone(), with_forks)]))
    }

    fn new(story: String, parts: Vec<Range<usize>>, arms: Vec<(Job, Vec<StageName>)>) -> Self {
        // The parts keep the numbers that they have in stored calls.
        let numbers = [0, ROLLS_OF_AN_ARM - 1].into_iter().chain(1..);
        let arm =
            |((job, stages), number)| Arm { job, stages, first_roll: BLAME_ROLLS + number * ROLLS_OF_AN_ARM };
        let arms: Vec<Arm> = arms.into_iter().zip(numbers).map(arm).collect();
        Self { story, parts, solves: vec![Vec::new(); arms.len()], arms, passes: 1 }
    }

    /// The trial with the second arm's change.
    pub fn changed(&self) -> &Job {
        &self.arms[1].job
    }

    pub fn sampling(&self) -> Sampling {
        Sampling::of(&self.solves, self.passes)
    }

    /// Each missing solve's arm and number. The arms take turns, so that a run cut short has some of each.
    fn missing(&self, wanted: &[usize]) -> Vec<(usize, usize)> {
        let of_arm = |arm: usize| (self.solves[arm].len()..wanted[arm]).map(move |number| (arm, number));
        let mut missing: Vec<_> = (0..wanted.len()).flat_map(of_arm).collect();
        missing.sort_by_key(|&(_, number)| number);
        missing
    }

    fn jobs(&self, wanted: &[usize]) -> Vec<Job> {
        let job = |(arm, number): (usize, usize)| {
            let Arm { job, stages, first_roll } = &self.arms[arm];
            job.clone().resampled(stages, first_roll + number as u32)
        };
        self.missing(wanted).into_iter().map(job).collect()
    }

    /// Empty once the pass has ended.
    pub fn next_round(&self) -> Vec<Job> {
        self.jobs(&self.sampling().wanted)
    }

    /// As many as the rest of the pass can take.
    pub fn most_jobs(&self) -> Vec<Job> {
        self.jobs(&Sampling::most(&self.solves, self.passes))
    }

    /// Each arm's solves, with those of the next round that have `ended`.
    fn solves_with(&self, ended: &[Ending]) -> Vec<Vec<Solve>> {
        let mut solves = self.solves.clone();
        for ((arm, _), ending) in self.missing(&self.sampling().wanted).into_iter().zip(ended) {
            solves[arm].extend(ending.map(|(outcome, score)| score.map(|_| outcome == Outcome::Correct)));
        }
        solves
    }

    /// Takes the endings of the whole of the next round.
    pub fn take_round(&mut self, ended: &[Ending]) {
        self.solves = self.solves_with(ended);
    }

    /// `ended` are those of the next round, so far.
    pub fn finding(&self, ended: &[Ending]) -> BlameFinding {
        let solves = self.solves_with(ended);
        BlameFinding {
            tallies: solves.iter().map(|arm| Tally::of(arm)).collect(),
            sampling: self.sampling(),
            solves: solves.iter().map(Vec::len).sum(),
            errors: solves.iter().flatten().filter(|solve| solve.is_none()).count(),
        }
    }
}

pub struct BlameFinding {
    /// One for each arm.
    pub tallies: Vec<Tally>,
    pub sampling: Sampling,
    pub solves: usize,
    pub errors: usize,
}

impl BlameFinding {
    pub fn change(&self, arm: usize) -> f64 {
        self.tallies[arm].change_from(self.tallies[0])
    }

    /// The arms of the parts: those with an effect, then those that were tested, each by the size of its change.
    pub fn ranked(&self) -> Vec<usize> {
        let mut arms: Vec<usize> = (FIRST_PART..self.tallies.len()).collect();
        arms.sort_by(|&a, &b| self.change(b).abs().total_cmp(&self.change(a).abs()));
        arms.sort_by_key(|&arm| (!self.sampling.is_found(arm), self.sampling.p[arm].is_none()));
        arms
    }

    /// Names the changes whose effect can be told from noise. `names` has one for each part.
    pub fn words(&self, names: &[String]) -> String {
        let is_found = |arm: &usize| self.sampling.is_found(*arm);
        if names.is_empty() {
            return match (is_found(&1), self.change(1) > 0.0) {
                (false, _) => "The intervention's effect cannot be told from noise.",
                (true, true) => "The intervention helps.",
                (true, false) => "The intervention does harm.",
            }
            .into();
        }
        let effect = |arm: usize| if self.change(arm) > 0.0 { "misleads" } else { "helps" };
        let part = |arm: usize| {
            format!("{} {} the model.", StageSpec::heading(&names[arm - FIRST_PART]), effect(arm))
        };
        let mut said: Vec<String> = self.ranked().into_iter().filter(is_found).map(part).collect();
        if said.is_empty() {
            said.push(format!(
                "No part's effect can be told from noise, allowing for the {} tried.",
                names.len()
            ));
        }
        said.extend(is_found(&1).then(|| format!("The story as a whole {} it.", effect(1))));
        said.join(" ")
    }
}
