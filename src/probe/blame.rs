//! Which part of a narrative an answer depends on.

use std::ops::Range;

use super::Ending;
use crate::analysis::{self, Blame, Tally};
use crate::text;
use crate::trial::{Job, Outcome, Trial};

/// Far above any roll that a user reaches by hand, so a probe never reuses a reply that was picked.
const BLAME_ROLLS: u32 = 1 << 20;

/// Solves again without each part of a narrative in turn, beside fresh samples of the whole.
#[derive(Clone, Debug, PartialEq)]
pub struct BlamePlan {
    pub narrative: String,
    pub parts: Vec<Range<usize>>,
    pub samples: u32,
    /// `samples` on the whole narrative, then as many without each part.
    pub jobs: Vec<Job>,
}

impl BlamePlan {
    pub fn new(trial: &Trial, parts: Vec<Range<usize>>, samples: u32) -> Option<Self> {
        let (narrative, stage) = (trial.narrative()?, trial.job.variant.method.narrative?);
        let later = &trial.job.variant.dependents(stage);
        let cut = |part: &Range<usize>| {
            let rest = text::without(narrative, std::slice::from_ref(part));
            trial.job.edited(stage.into(), rest, "a part cut".into())
        };
        let arms = [trial.job.clone()].into_iter().chain(parts.iter().map(cut));
        // Each arm has rolls of its own, so that two arms with one text are still independent.
        let rolls = (0..).zip(arms).flat_map(|(arm, job)| {
            (0..samples).map(move |sample| job.clone().with_fresh(later, BLAME_ROLLS + arm * 1024 + sample))
        });
        Some(Self { jobs: rolls.collect(), narrative: narrative.into(), parts, samples })
    }

    /// What the trials that have ended show. `ended` is in the order of the jobs.
    pub fn finding(&self, ended: &[Ending]) -> Option<BlameFinding> {
        let tallies: Vec<Tally> = ended.chunks(self.samples as usize).map(tally).collect();
        let (&whole, without) = tallies.split_first()?;
        let done = ended.iter().flatten().count();
        let errors = done - tallies.iter().map(|tally| tally.of as usize).sum::<usize>();
        Some(BlameFinding {
            whole,
            without: without.into(),
            blames: analysis::blame(whole, without),
            done,
            errors,
        })
    }
}

/// An error says nothing about the narrative, so it is left out.
fn tally(arm: &[Ending]) -> Tally {
    let scored = arm.iter().flatten().filter(|(_, score)| score.is_some());
    Tally {
        right: scored.clone().filter(|(outcome, _)| *outcome == Outcome::Correct).count() as u32,
        of: scored.count() as u32,
    }
}

pub struct BlameFinding {
    pub whole: Tally,
    /// One for each part, as in `blames`.
    pub without: Vec<Tally>,
    pub blames: Vec<Blame>,
    pub done: usize,
    pub errors: usize,
}

impl BlameFinding {
    /// Names the parts whose effect can be told from noise, if any can.
    pub fn words(&self) -> Option<String> {
        let sure = (1..).zip(&self.blames).filter(|(_, blame)| blame.significant);
        let each = sure.map(|(number, blame)| {
            format!("Part {number} {} the model.", if blame.change > 0.0 { "misleads" } else { "helps" })
        });
        Some(each.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }
}
