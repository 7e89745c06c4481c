//! Which part of a narrative an answer depends on.

use std::ops::Range;

use crate::text;
use crate::trial::{Job, Trial};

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
}
